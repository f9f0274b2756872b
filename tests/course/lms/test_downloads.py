import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.archives import list_files
from hingelab.course.lms import systems
from hingelab.course.lms.downloads import Download, Origin, is_safe, safe_id
from hingelab.errors import UserError
from support import lms_samples

STAMP = "2030-01-15-20-00-00"


def read_download(path, assignment, students=()):
    download = Download(is_slip=lambda files: False)
    ids = ["01_scores", assignment]
    systems.read_download(list_files(path), path.stem, assignment, ids, students, download)
    strays = [f"{file.name}: {reason}" for file, reason in download.strays]
    return download.deliveries, strays + download.passed_over


def summary(path, students=()):
    deliveries, unplaced = read_download(path, "02_svm", students)
    return {each.student: sorted(file.name for file in each.files) for each in deliveries}, unplaced


@pytest.fixture
def packed(tmp_path):
    return lambda *names: lms_samples.write_zip(tmp_path / "d.zip", dict.fromkeys(names, b"{}"))


@pytest.mark.parametrize("form", ["zip", "folder", "wrapped", "wrapped twice"])
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    ("pack", "student", "origin"),
    [
        (
            lms_samples.canvas_zip,
            "student001_1001",
            Origin("student001", "canvas", "1001", attempt=100001, reply_to="100001.ipynb"),
        ),
        (lms_samples.moodle_zip, "Student_001_5001", Origin("Student 001", "moodle", "5001")),
        (
            lms_samples.brightspace_zip,
            "Student_001_397001",
            Origin(
                "Student 001",
                "brightspace",
                "397001",
                local_time="2030-01-15T21:26:00",
                attempt=20300115212600,
                reply_to="397001-2557369 - Student 001 - Jan 15, 2030 926 PM/",
            ),
        ),
        (
            lms_samples.blackboard_zip,
            "s001",
            Origin(
                "Student 001",
                "blackboard",
                "s001",
                local_time="2030-01-15T20:00:00",
                attempt=20300115200000,
            ),
        ),
    ],
)
def test_each_lms_in_each_form(tmp_path, pack, student, origin, size, form):
    path = pack(tmp_path / "d.zip", {n: b"%d" % n for n in range(1, size + 1)})
    if form != "zip":
        shutil.unpack_archive(path, tmp_path / "all/outer/week 2")
        path = tmp_path / {"folder": "all/outer/week 2", "wrapped": "all/outer"}.get(form, "all")
    deliveries, unplaced = read_download(path, "02_svm")
    assert (len(deliveries), unplaced) == (size, [])
    assert (deliveries[0].student, deliveries[0].origin) == (student, origin)
    assert [(f.name, f.read()) for f in deliveries[0].files] == [("02_svm.ipynb", b"1")]


@pytest.mark.parametrize(
    ("name", "user", "late", "file"),
    [
        ("student_one_LATE_11_900_2_svm.ipynb", "11", True, "2_svm.ipynb"),
        ("छात्र_11_900_LATE_12_901_a b.ipynb", "11", False, "LATE_12_901_a b.ipynb"),
        ("2030_11_900_a.ipynb", "11", False, "a.ipynb"),
        ("anon_aB3xY_900_a.ipynb", "anon_aB3xY", False, "a.ipynb"),
        ("LATE_anon_12345_900_a.ipynb", "anon_12345", True, "a.ipynb"),
        ("student_11_text.html", "11", False, "text.html"),
        ("student_11_900_helper-2.py", "11", False, "helper.py"),
        ("a_11_900_helper-7c9e6679-7425-40de-944b-e07fc1f90ae7.py", "11", False, "helper.py"),
        ("team_1_1001_90001_02_svm.ipynb", "1001", False, "02_svm.ipynb"),
        ("team_1_LATE_1001_90001_02_svm.ipynb", "1001", True, "02_svm.ipynb"),
        ("team_1_1001_text.html", "1001", False, "text.html"),
        ("student_1001_90001_20301234_svm.ipynb", "1001", False, "20301234_svm.ipynb"),
    ],
)
def test_canvas_names(packed, name, user, late, file):
    [delivery], _ = read_download(packed(name), "02_svm")
    assert (delivery.origin.lms_id, delivery.origin.marked_late) == (user, late)
    assert delivery.files[0].name == file


def test_other_uploads_of_the_week_tell_which_number_is_the_attachment(packed):
    names = ["a_11_90000_20301234_x.ipynb", "lab_2030_12_90001_x.ipynb", "c_13_90002_x.ipynb"]
    assert summary(packed(*names))[0] == {
        "a_11": ["20301234_x.ipynb"],
        "c_13": ["x.ipynb"],
        "lab_2030_12": ["x.ipynb"],
    }


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_uploads_make_one_student_with_the_newest_notebook(packed, joint):
    def name(time, file):
        return f"397063-2557369 - A-B Student - {time}{joint}{file}"

    path = packed(
        name("Sep 24, 2024 1015 AM", "old.ipynb"),
        name("Sep 24, 2024 1015 AM", "helper.py"),
        name("Sep 24, 2024 926 PM", "new - final.ipynb"),
        "index.html",
    )
    [delivery], [passed_over] = read_download(path, "02_svm")
    assert sorted(file.name for file in delivery.files) == ["helper.py", "new - final.ipynb"]
    assert delivery.origin.local_time == "2024-09-24T21:26:00" and "old.ipynb" in passed_over


@pytest.mark.parametrize(
    ("time", "clock"),
    [
        ("Sep 4, 2024 1205 AM", "2024-09-04T00:05:00"),
        ("Sept. 4, 2024 115 p.m.", "2024-09-04T13:15:00"),
        ("4 September 2024 2126", "2024-09-04T21:26:00"),
        ("4 août 2024 2126", None),
    ],
)
def test_brightspace_times(packed, time, clock):
    [delivery], _ = read_download(packed(f"1-2 - A Student - {time}/a.ipynb"), "02_svm")
    assert (delivery.origin.local_time, bool(delivery.origin.unread_time)) == (clock, not clock)


def test_namesakes_stay_apart_and_strays_are_listed(packed):
    path = packed(
        "Student A_1_assignsubmission_file_/a.ipynb",
        "Student A_1_assignsubmission_onlinetext/onlinetext.html",
        "Student A_2_assignsubmission_file_a.ipynb",
        "notes.docx",
    )
    assert summary(path) == (
        {"Student_A_1": ["a.ipynb", "onlinetext.html"], "Student_A_2": ["a.ipynb"]},
        ["notes.docx: not named as in a Moodle download"],
    )


def test_the_newest_attempt_is_used_and_the_older_listed(packed):
    students, unplaced = summary(packed("a_1_99_x.ipynb", "a_1_100_x-1.ipynb", "a_1_98_y.ipynb"))
    assert students == {"a_1": ["x-1.ipynb", "y.ipynb"]}
    assert unplaced == ["a_1_99_x.ipynb: a later upload is used"]
    older = "HW_a_attempt_2030-01-14-23-00-00_old.ipynb"
    students, unplaced = summary(packed(older, f"HW_a_attempt_{STAMP}_new.ipynb"))
    assert (students, unplaced) == ({"a": ["new.ipynb"]}, [f"{older}: a later upload is used"])


@pytest.mark.parametrize("title", ["hw_2", "hw_1_2", "Homework 2"])
@pytest.mark.parametrize("users", [["301", "412"], ["a_one", "b_one"]])
def test_blackboard_titles_and_users_with_numbers_and_underscores(packed, title, users):
    names = [f"{title}_{user}_attempt_{STAMP}_a.ipynb" for user in users]
    assert list(summary(packed(*names))[0]) == users


@pytest.mark.parametrize("comment", ["", "Question 1:\r\n\tthe step crosses the kink."])
def test_words_typed_into_blackboard_are_part_of_the_work(tmp_path, comment):
    receipt = (
        "Name: Student A (a)\r\nCurrent Grade: 7\r\n\r\nSubmission Field:\r\n"
        "There is no student submission text data for this assignment.\r\n\r\nComments:\r\n"
        f"{comment or 'There are no student comments for this assignment.'}\r\n\r\n"
        "Files:\r\n\tOriginal filename: a.ipynb\r\n"
    )
    files = {f"HW_a_attempt_{STAMP}.txt": receipt.encode(), f"HW_a_attempt_{STAMP}_a.ipynb": b""}
    [delivery], _ = read_download(lms_samples.write_zip(tmp_path / "d.zip", files), "02_svm")
    assert b"".join(file.read() for file in delivery.files).decode() == comment.replace("\r", "")
    assert len(delivery.files) == (2 if comment else 1)


def test_the_receipt_settles_a_lone_blackboard_user(tmp_path):
    stem = f"hw_2_a_one_attempt_{STAMP}"
    files = {f"{stem}.txt": b"Name: Student A (a_one)\r\n", f"{stem}_a.ipynb": b""}
    assert list(summary(lms_samples.write_zip(tmp_path / "d.zip", files))[0]) == ["a_one"]


@pytest.mark.parametrize(
    ("prefix", "student"),
    [
        ("a_7_90{}_", "a_7"),
        ("A_7_assignsubmission_file/{}", "A_7"),
        ("A_7_assignsubmission_file_{}", "A_7"),
        (f"HW_a_attempt_{STAMP}_{{}}", "a"),
    ],
)
@pytest.mark.parametrize(
    "disguise",
    ["b_1001_5_x.ipynb", "B_1001_assignsubmission_file_x.ipynb", f"HW_b_attempt_{STAMP}_x.ipynb"],
)
def test_a_file_name_cannot_pass_for_another_student(packed, prefix, student, disguise):
    names = [prefix.format(number) + disguise for number in range(3)]
    assert list(summary(packed(*names))[0]) == [student]


def test_one_id_under_two_names_is_left_to_staff(packed):
    students, unplaced = summary(packed("a_1_5_x.ipynb", "b_1_7_9_x.ipynb", "c_2_6_x.ipynb"))
    assert list(students) == ["c_2"] and len(unplaced) == 2


@pytest.mark.parametrize("wrapper", ["", "week 2/", "Sheet 2/Abgaben/", "02_svm/", "a/b/c/"])
def test_plain_folders_and_loose_files(packed, wrapper):
    names = ["s 1/hw/a.ipynb", "s.2.ipynb", "s3.ZIP", "s_4_02_svm.ipynb", "list.csv"]
    students, unplaced = summary(packed(*(wrapper + name for name in names)))
    assert list(students) == ["s 1", "s.2", "s3", "s_4_02_svm"]
    assert students["s 1"] == ["hw/a.ipynb"]
    assert unplaced == ["list.csv: not a notebook, a zip or a student's folder"]


@pytest.mark.parametrize(
    "names",
    [
        ["s1/copy.ipynb"],
        ["s1/02_svm.ipynb", "s1/scratch.ipynb"],
        ["s1/02_svm/02_svm.ipynb", "s1/01_scores/01_scores.ipynb"],
        ["submitted/s1/02_svm/02_svm.ipynb"],
    ],
)
def test_a_class_of_one_is_not_taken_for_a_wrapper(packed, names):
    assert list(summary(packed(*names))[0]) == ["s1"]


@pytest.mark.parametrize("folder", ["Sheet 2/Abgaben/s1", "Sheet 2/s1", "s1/hw"])
def test_a_wrapped_class_of_one_is_found_by_a_known_name_or_refused(packed, folder):
    path = packed(f"{folder}/x.ipynb")
    assert list(summary(path, ["s1"])[0]) == ["s1"]
    with pytest.raises(UserError, match=r"which folder in .*s1/"):
        summary(path)


def test_the_downloads_of_two_sections_are_one_class(packed):
    names = [f"Section {n // 2}/A_{n}_assignsubmission_file/a.ipynb" for n in range(3)]
    assert list(summary(packed(*names))[0]) == ["A_0", "A_1", "A_2"]


def test_a_known_student_in_two_plain_sections_is_refused(packed):
    with pytest.raises(UserError, match="s1 is in both late and on time"):
        summary(packed("late/s1/a.ipynb", "on time/s1/a.ipynb"), ["s1"])


def test_students_folders_are_not_taken_for_sections(packed):
    names = [f"s{n}/hw_2_{k}_final.ipynb" for n in (1, 2) for k in (n, n + 2)]
    assert list(summary(packed(*names))[0]) == ["s1", "s2"]


@pytest.mark.parametrize(
    "layout",
    ["{}/hw/a.ipynb", "{0}/{0}.ipynb", "{0}/{0}_hw/a.ipynb", "{0}/02_svm{0}/a.ipynb", "{}+a+b.zip"],
)
def test_students_own_folders_and_names_raise_no_doubt(packed, layout):
    students, _ = summary(packed(*map(layout.format, ["s001", "s002"])))
    assert [name[:4] for name in students] == ["s001", "s002"]


def test_a_loose_file_named_after_the_assignment_is_nobody(packed):
    students, unplaced = summary(packed("02_svm.ipynb", "02_svm (1).ipynb", "s1.ipynb"))
    assert list(students) == ["s1"] and len(unplaced) == 2


def test_nbgraders_layout_ignores_other_assignments(packed):
    path = packed(
        "s1/02_svm/a.ipynb",
        "s1/01_scores/a.ipynb",
        "s2/ps1/a.ipynb",
        "s2/ps1/timestamp.txt",
        "s3/work/a.ipynb",
    )
    assert summary(path) == ({"s1": ["a.ipynb"], "s3": ["work/a.ipynb"]}, [])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("a_.'<*/\n é~") | st.text(min_size=60), unique=True).filter(all))
def test_ids_are_safe_and_never_collide(names):
    names = {*names, *map(safe_id, names)}
    ids = {safe_id(name) for name in names}
    assert len(ids) == len(names)
    assert all(is_safe(each) and not re.search(r"""^\.|['"<>*/\\\n]""", each) for each in ids)
