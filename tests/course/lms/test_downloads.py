import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.lms.downloads import Origin, is_safe, read_download, safe_id
from support import lms_samples

STAMP = "2030-01-15-20-00-00"


def summary(path):
    deliveries, unplaced = read_download(path, "02_svm")
    return {each.student: sorted(file.name for file in each.files) for each in deliveries}, unplaced


@pytest.fixture
def packed(tmp_path):
    return lambda *names: lms_samples.write_zip(tmp_path / "d.zip", dict.fromkeys(names, b"{}"))


@pytest.mark.parametrize("form", ["zip", "folder", "wrapped"])
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    ("pack", "student", "origin"),
    [
        (
            lms_samples.canvas_zip,
            "student001_1001",
            Origin("student001", "canvas", "1001", attempt=100001),
        ),
        (lms_samples.moodle_zip, "Student_001_5001", Origin("Student 001", "moodle", "5001")),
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
        shutil.unpack_archive(path, tmp_path / "outer/week 2")
        path = tmp_path / ("outer" if form == "wrapped" else "outer/week 2")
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
    ],
)
def test_canvas_names(packed, name, user, late, file):
    [delivery], _ = read_download(packed(name), "02_svm")
    assert (delivery.origin.lms_id, delivery.origin.marked_late) == (user, late)
    assert delivery.files[0].name == file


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
    assert unplaced == ["a_1_99_x.ipynb: a later upload of the same file is used"]
    older = "HW_a_attempt_2030-01-14-23-00-00_old.ipynb"
    students, unplaced = summary(packed(older, f"HW_a_attempt_{STAMP}_new.ipynb"))
    assert (students, unplaced) == ({"a": ["new.ipynb"]}, [f"{older}: a later attempt is used"])


@pytest.mark.parametrize("title", ["hw_2", "hw_1_2", "Homework 2"])
@pytest.mark.parametrize("users", [["301", "412"], ["a_one", "b_one"]])
def test_blackboard_titles_and_users_with_numbers_and_underscores(packed, title, users):
    names = [f"{title}_{user}_attempt_{STAMP}_a.ipynb" for user in users]
    assert list(summary(packed(*names))[0]) == users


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


@pytest.mark.parametrize("wrapper", ["", "week 2/"])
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
        ["s1/hw/02_svm.ipynb"],
        ["s1/02_svm.ipynb", "s1/scratch.ipynb"],
        ["s1/02_svm/02_svm.ipynb", "s1/01_scores/01_scores.ipynb"],
        ["submitted/s1/02_svm/02_svm.ipynb"],
    ],
)
def test_a_class_of_one_is_not_taken_for_a_wrapper(packed, names):
    assert list(summary(packed(*names))[0]) == ["s1"]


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
