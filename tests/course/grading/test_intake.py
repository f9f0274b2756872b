"""A download is judged whole, on real notebooks, before anything is stored."""

import io
import os
import re
import shutil
import zipfile
from datetime import datetime, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.course.grading import imports
from hingelab.course.grading.deadlines import Policy
from hingelab.course.grading.shelf import Shelf
from hingelab.course.grading.store import collect, stored
from hingelab.course.grading.unplaced import dismiss, unplaced
from hingelab.errors import UserError
from support.lms_samples import blackboard_zip, canvas_zip, moodle_zip, write_zip
from support.released import held_notebook
from support.synthetic import ROOT, blank, dumps, solved, student

OWN = [dumps(student(number)) for number in range(5)]
LAST_WEEK, NEXT_WEEK = dumps(solved("01_scores")), dumps(solved("04_softmax"))
CLASS = dict(enumerate(OWN[:3], 1))


@pytest.fixture
def root(tmp_path):
    (tmp_path / "course").mkdir()
    for folder in ("source", "assignments"):
        (tmp_path / "course" / folder).symlink_to(ROOT / folder)
    return tmp_path / "course"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "download.zip"


def tree(folder):
    return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def notebooks(root):
    return [next(each.folder.glob("*.ipynb")).read_bytes() for each in stored(root, "02_svm")]


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def refused(root, download, message):
    before = tree(root)
    with pytest.raises(UserError, match=f"(?s){message}.*Nothing was changed"):
        collect(root, "02_svm", download)
    assert tree(root) == before


@pytest.mark.parametrize(
    ("work", "name", "message"),
    [
        (NEXT_WEEK, "02_svm.ipynb", "3 of the 4 .* belong to 04_softmax"),
        (b'{"cells": [{"source": "x = 1"}]}', "a.ipynb", "no assignment of this course"),
        (zipped({"01.ipynb": LAST_WEEK, "02.ipynb": dumps(blank())}), "a.zip", "to 01_scores"),
    ],
    ids=["another week", "another course", "last week's course folders"],
)
def test_another_assignments_download_is_refused(root, path, work, name, message):
    collect(root, "02_svm", canvas_zip(path, CLASS))
    files = {f"student{n:03}_{1000 + n}_90000{n}_{name}": work for n in CLASS}
    refused(root, write_zip(path, files | {"student004_1004_900004_a.ipynb": OWN[3]}), message)


def test_a_later_weeks_course_folders_do_not_pass_for_this_weeks(root, path):
    def folders(week_4):
        work = {
            n: zipped({"1.ipynb": LAST_WEEK, "2.ipynb": OWN[n], "4.ipynb": week_4}) for n in CLASS
        }
        return write_zip(path, {f"s{n}.zip": data for n, data in work.items()})

    for handout in (dumps(blank("04_softmax")), held_notebook("04_softmax", "blank")):
        assert len(collect(root, "02_svm", folders(handout)).submissions) == 3
    refused(root, folders(NEXT_WEEK), "download of 04_softmax: 3 of the 3 .* --with-later-work")
    assert len(collect(root, "02_svm", path, with_later_work=True).submissions) == 3


def test_a_download_of_essays_or_of_nothing_is_refused(root, path):
    collect(root, "02_svm", moodle_zip(path, CLASS))
    essays = {f"Student {n:03}_{5000 + n}_assignsubmission_file/a.pdf": b"%PDF" for n in CLASS}
    refused(root, write_zip(path, essays), "has a notebook to read: a.pdf")
    refused(root, write_zip(path, {"grades.csv": b""}), "No submission was found")


@pytest.mark.parametrize(
    "files",
    [
        {f"Lab {n // 2}/s{n}.ipynb": OWN[n] for n in range(4)},
        {f"Sheet 2/02_svm_s{n}.ipynb": OWN[n] for n in range(3)},
        {"week 2.zip": zipped({f"a_{n}_9{n}_x.ipynb": OWN[n] for n in range(3)})},
        {f"Sheet 2/In/s{n}/a.ipynb": OWN[n] for n in range(2)} | {"Sheet 2/Key/a.ipynb": OWN[4]},
    ],
    ids=["pairs", "files named by staff", "a zip in a zip", "beside a solution"],
)
def test_a_class_is_never_taken_for_one_student(root, path, files):
    refused(root, write_zip(path, files), "would be one student, but holds different notebooks")


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize("layout", ["{}/02_svm.ipynb", "{}.ipynb", "{}.zip", "{}/02_svm/a.ipynb"])
def test_sections_are_refused_until_their_students_are_known(root, path, layout, size):
    names = [f"Section {n // size}/{layout.format(f's00{n}')}" for n in range(3)]
    files = dict(zip(names, OWN, strict=False))
    deeper = {name.replace("/", "/submitted/", 1): work for name, work in files.items()}
    for download in (files, deeper):
        refused(root, write_zip(path, download), "whether Section 0 or s000")
    collect(root, "02_svm", write_zip(path, {f"s00{n}/a.ipynb": OWN[4] for n in range(2)}))
    found = collect(root, "02_svm", write_zip(path, files)).submissions
    assert [each.student for each in found] == ["s000", "s001", "s002"]


@pytest.mark.parametrize("wrapper", ["", "inbound/", "exchange/hingelab/inbound/"])
@pytest.mark.parametrize("random", ["", "+aB-3_x"])
def test_the_exchanges_own_folders_are_left_to_nbgrader(root, path, wrapper, random):
    folder = wrapper + "s00{}+02_svm+2027-01-15 23:59:00.000000 UTC" + random
    files = {f"{folder.format(n)}/02_svm.ipynb": OWN[n] for n in range(2)}
    files["exchange/hingelab/outbound/02_svm/02_svm.ipynb"] = dumps(blank())
    refused(root, write_zip(path, files), "nbgrader collect 02_svm --update")


@pytest.mark.parametrize("folder", ["Student 001_5001_assignsubmission_file", "Student_001_5001"])
def test_one_students_own_folder_replaces_their_work(root, path, tmp_path, folder):
    collect(root, "02_svm", moodle_zip(path, CLASS))
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "mine.ipynb").write_bytes(OWN[4])
    collect(root, "02_svm", tmp_path / folder)
    assert notebooks(root) == [OWN[4], *OWN[1:3]]


def test_one_students_accidents_do_not_stop_the_class(root, path):
    files = {f"s{n}/a.ipynb": OWN[n] for n in range(4)} | {"wrong/a.ipynb": LAST_WEEK}
    files |= {f"untidy/{n}.ipynb": OWN[n] for n in range(3)}
    assert len(collect(root, "02_svm", write_zip(path, files)).submissions) == 6


@pytest.mark.parametrize(
    "names",
    [
        ["a_11_90_hw-2.ipynb", "a_11_91_hw-1.ipynb"],
        [f"HW_a_attempt_2030-01-{day}-10-00-00_hw.ipynb" for day in (14, 15)],
        [f"1-2 - A Student - Jan {day}, 2030 926 PM/hw.ipynb" for day in (14, 15)],
    ],
)
@pytest.mark.parametrize("slip", [LAST_WEEK, dumps(blank())], ids=["last week's", "blank"])
def test_a_slip_does_not_displace_this_weeks_notebook(root, path, names, slip):
    files = dict(zip(names, [OWN[0], slip], strict=True))
    collected = collect(root, "02_svm", write_zip(path, files))
    assert notebooks(root) == [OWN[0]] and "not this assignment's" in collected.unplaced[0]
    assert "01-15" not in (collected.submissions[0].origin.local_time or "")


def test_two_weeks_unpacked_into_one_folder_do_not_make_a_student_late(root, path):
    files = {"a_11_90_02_svm.ipynb": OWN[0], "a_LATE_11_95_04_softmax.ipynb": NEXT_WEEK}
    [submission] = collect(root, "02_svm", write_zip(path, files)).submissions
    assert (submission.origin.marked_late, submission.origin.reply_to) == (False, "90.ipynb")


def test_an_older_download_does_not_bring_back_a_late_mark(root, path):
    for name, day in [("a_LATE_11", 14), ("a_11", 18), ("a_LATE_11", 14), ("a_LATE_11", 18)]:
        collect(root, "02_svm", write_zip(path, {f"{name}_90_x.ipynb": OWN[0]}, day))
    assert not stored(root, "02_svm")[0].origin.marked_late


def test_an_unpacked_download_is_dated_by_its_files(root, path, tmp_path):
    shutil.unpack_archive(moodle_zip(path, {1: OWN[0]}), tmp_path / "monday")
    os.utime(next(tmp_path.glob("monday/*/*")), (10**9, 10**9))
    collect(root, "02_svm", moodle_zip(path, {1: OWN[1]}))
    refused(root, tmp_path / "monday", "seems older")


@pytest.mark.parametrize(
    ("name", "doubt"),
    [
        ("s/a.ipynb", True),
        ("A_1_assignsubmission_file/a.ipynb", True),
        ("a_LATE_1_90_a.ipynb", True),
        ("a_1_90_a.ipynb", False),
        ("HW_a_attempt_2030-01-14-10-00-00_a.ipynb", False),
    ],
)
def test_work_without_a_time_cannot_shed_the_lateness_of_what_it_replaces(root, path, name, doubt):
    policy = Policy(datetime(2030, 1, 15, tzinfo=timezone.utc), percent_per_day=10)

    def lateness(download=None):
        [submission] = collect(root, "02_svm", download).submissions
        return policy.lateness(submission.student, submission.origin)

    [first] = collect(root, "02_svm", write_zip(path, {name: OWN[0]})).submissions
    (first.folder / "timestamp.txt").write_text("2030-01-15 12:00:00 UTC")
    for work in (OWN[1], OWN[1], OWN[2]):
        assert ("2030-01-15 12:00" in lateness(write_zip(path, {name: work})).doubt) == doubt
    (first.folder / "timestamp.txt").write_text("2030-01-16 12:00:00 UTC")
    assert (lateness().fraction, lateness().doubt) == (0.2, "")


def test_last_weeks_notebook_in_a_later_download_displaces_nothing(root, path):
    collect(root, "02_svm", canvas_zip(path, CLASS))
    collect(root, "02_svm", canvas_zip(path, CLASS | {1: LAST_WEEK, 2: OWN[4]}, attempt=2))
    collect(root, "02_svm", canvas_zip(path, {2: dumps(blank())}, attempt=3))
    assert notebooks(root) == [OWN[0], OWN[4], OWN[2]]
    assert "another assignment's notebook" in collect(root, "02_svm", None).unplaced[0]
    [line] = collect(root, "02_svm", canvas_zip(path, {1: OWN[3]}, attempt=3)).unplaced
    assert "student002_1002: the download has the blank handout" in line


def test_a_resubmission_without_its_notebook_points_to_the_earlier_one(root, path):
    collect(root, "02_svm", write_zip(path, {"a_1_90_x.ipynb": OWN[0]}))
    [line] = collect(root, "02_svm", write_zip(path, {"a_1_91_x.pdf": b"%PDF"})).unplaced
    shutil.copy(root / re.search(r"from (\S+)", line)[1] / "x.ipynb", root / line.split()[-1])
    assert collect(root, "02_svm", path).unplaced == [] and notebooks(root) == [OWN[0]]


def test_the_right_work_replaces_the_wrong_weeks_even_if_it_is_older(root, path):
    collect(root, "02_svm", canvas_zip(path, CLASS | {1: NEXT_WEEK}, attempt=2))
    collect(root, "02_svm", canvas_zip(path, {1: OWN[0]}))
    assert notebooks(root) == OWN[:3]


@pytest.mark.parametrize("monday_was_graded", [True, False])
def test_mondays_moodle_zip_does_not_undo_fridays(root, tmp_path, monday_was_graded):
    days = (None, None) if monday_was_graded else (14, 18)
    monday = moodle_zip(tmp_path / "monday.zip", {1: OWN[0], 2: OWN[1]}, day=days[0])
    if monday_was_graded:
        collect(root, "02_svm", moodle_zip(tmp_path / "first.zip", {1: OWN[0]}))
    collect(root, "02_svm", moodle_zip(tmp_path / "friday.zip", {1: OWN[4]}, day=days[1]))
    refused(root, monday, "monday.zip seems older .* Student_001_5001")
    collect(root, "02_svm", monday, older="skip")
    assert notebooks(root) == [OWN[4], OWN[1]]
    collect(root, "02_svm", monday, older="use")
    assert notebooks(root) == OWN[:2]


def test_a_student_may_upload_their_earlier_work_again(root, path):
    for day, work in enumerate([OWN[0], OWN[1], OWN[0]], 1):
        collect(root, "02_svm", blackboard_zip(path, {1: work}, time=f"2030-01-0{day}-10-00-00"))
    assert notebooks(root) == [OWN[0]]


def test_work_sent_by_email_keeps_its_row_and_its_lateness(root, path, tmp_path):
    [before] = collect(root, "02_svm", canvas_zip(path, {1: b"broken"}, late=[1])).submissions
    emailed = write_zip(tmp_path / "mail.zip", {"student001_1001.ipynb": OWN[0]})
    assert collect(root, "02_svm", emailed).submissions[0].origin == before.origin
    collect(root, "02_svm", canvas_zip(path, {1: b"broken"}, late=[1]), older="skip")
    assert notebooks(root) == [OWN[0]]


def test_two_students_with_one_attachment_id_stay_apart(root, path):
    collect(root, "02_svm", write_zip(path, {"a_1_90_x.ipynb": OWN[0]}))
    collect(root, "02_svm", write_zip(path, {"b_2_90_x.ipynb": OWN[1]}))
    assert notebooks(root) == OWN[:2]


def test_lateness_outlasts_the_state_folder_and_a_copy_cannot_lose_it(root, path, tmp_path):
    before = collect(root, "02_svm", canvas_zip(path, CLASS, late=[1])).submissions
    shutil.rmtree(root / ".hingelab")
    assert stored(root, "02_svm") == before and before[0].origin.marked_late
    refused(root, shutil.copytree(root / "submitted", tmp_path / "copy"), "a copy of")


def test_a_warning_stays_until_the_file_is_placed_or_dismissed(root, path):
    with zipfile.ZipFile(canvas_zip(path, CLASS), "a") as archive:
        archive.writestr("from email.ipynb", OWN[4])
        archive.writestr("notes.docx", b"notes")
    first = collect(root, "02_svm", path).unplaced
    assert len(first) == 2 and collect(root, "02_svm", None).unplaced == first
    assert collect(root, "02_svm", canvas_zip(path.with_name("b.zip"), CLASS)).unplaced == first
    (root / "submitted/s009/02_svm").mkdir(parents=True)
    (root / "submitted/s009/02_svm/a.ipynb").write_bytes(OWN[4])
    assert collect(root, "02_svm", None).unplaced == unplaced(root, "02_svm") == first[1:]
    dismiss(root, "02_svm")
    assert collect(root, "02_svm", path).unplaced == []


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.dictionaries(st.integers(1, 3), st.binary(max_size=1), min_size=1), max_size=4))
def test_undoing_each_import_passes_through_every_earlier_state(tmp_path_factory, downloads):
    root, states = tmp_path_factory.mktemp("undo"), [{}]
    for attempt, work in enumerate(downloads, 1):
        download = canvas_zip(root / "d.zip", work, attempt=attempt, late=[attempt])
        collect(root, "02_svm", download)
        states.append(tree(root / "submitted"))
    while len(states) > 1:
        for step, state in [(imports.undo, -2), (imports.redo, -1), (imports.undo, -2)]:
            step(Shelf(root, "02_svm"))
            assert tree(root / "submitted") == states[state]
        states.pop()
    with pytest.raises(UserError, match="none can be undone"):
        imports.undo(Shelf(root, "02_svm"))
