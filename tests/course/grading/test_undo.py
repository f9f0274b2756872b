"""A TA's week through the real commands, on a course that version 0.1 graded and marked."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from hingelab.course import layout
from hingelab.course.grading.store import collect
from hingelab.course.grading.undo import undo
from support.lms_samples import canvas_gradebook, canvas_zip
from support.released import files, released_course
from support.synthetic import dumps, solved, student


def state(course):
    """All that staff and students can see."""
    folders = ("submitted", "autograded", "feedback", "reports")
    paths = [path for folder in folders for path in (course.root / folder).rglob("*")]
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        rows = sorted(line for line in database.iterdump() if "sqlite_sequence" not in line)
    return {path: path.is_file() and path.read_bytes() for path in paths}, rows, course.export()


def test_a_wrong_import_is_undone_and_an_undo_is_taken_back(tmp_path):
    course = released_course(tmp_path / "course")
    course.grade()
    before = state(course)
    wrong_week = canvas_zip(tmp_path / "4.zip", {1: dumps(solved("04_softmax"))}, attempt=5)
    refusal = course.run("hingelab", "grade", "02_svm", wrong_week, status=1).stderr
    assert "belong to 04_softmax" in refusal

    work = {number: dumps(student(number)) for number in (1, 2, 9)}
    course.grade(canvas_zip(tmp_path / "other section.zip", work, attempt=5, late=[1]))
    course.mark("student001_1001", "svm_loss_naive", 1, comment="On the wrong work.")
    course.run("hingelab", "feedback", "02_svm")
    (course.root / "reports/02_svm-feedback.zip").unlink()
    marks = "SELECT id, manual_score, needs_manual_grade FROM grade ORDER BY id"
    marked = course.sql(marks)

    said = course.run("hingelab", "undo", "02_svm").stderr
    assert "other section.zip" in said and "added 1 submission(s) and replaced 2" in said
    assert state(course) == before
    course.run("hingelab", "undo", "02_svm", "--redo")
    assert course.sql(marks) == marked and "On the wrong work." in course.page("student001_1001")


@pytest.mark.parametrize("deleted", [False, True], ids=["whole", "without .hingelab"])
def test_what_the_last_version_stored_opens_whole(tmp_path, deleted):
    course = released_course(tmp_path / "course")
    if deleted:
        shutil.rmtree(course.root / ".hingelab")
    collected = collect(course.root, "02_svm", None)
    assert [s.student for s in collected.submissions if s.origin.marked_late] == ["student002_1002"]
    if not deleted:
        assert collected.unplaced == files()[".hingelab/unplaced/02_svm.txt"].decode().splitlines()
        earlier = files()[".hingelab/history/02_svm/student003_1003/1/02_svm.ipynb"]
        again = collect(course.root, "02_svm", canvas_zip(tmp_path / "d.zip", {3: earlier}))
        assert "older than the stored work" in again.unplaced[-1]
    shutil.rmtree(course.root / ".hingelab")
    (course.root / "gradebook.db").unlink()
    assert collect(course.root, "02_svm", None).submissions == collected.submissions


def test_marks_come_back_under_todays_rubric_and_in_the_end_nobody_is_left(course, right):
    course.grade({"pair": right})
    gradebook = canvas_gradebook(course.root / "g.csv", [1, 2, 3])
    options = ["--into", gradebook, "--automatic-only", "--match=pair=s001", "--match=pair=s003"]
    done = course.run("hingelab", "export", "02_svm", *options)
    grades = [line.split(",")[-3] for line in done.stdout.splitlines()[-3:]]
    assert grades == ["100.00", "", "100.00"] and "Filled 2 of 3 rows" in done.stderr

    course.mark("pair", "written_kink", 1)
    course.sql(
        "INSERT INTO hingelab_rubric VALUES (90, '02_svm', 'written_kink', 'A', .5, 0, NULL)"
    )
    course.sql("INSERT INTO hingelab_ticks VALUES ('02_svm', 'pair', 'written_kink', '90')")
    collect(course.root, "02_svm", course.download({"pair": dumps(student(1))}))
    course.sql("UPDATE hingelab_rubric SET share = .75 WHERE id = 90")
    undo(layout.Course.at(course.root), "02_svm")
    assert course.export()["pair"]["written_kink"] == "1.5"

    undo(layout.Course.at(course.root), "02_svm")
    assert not list(course.root.glob("*/pair")) and not list(course.root.glob("reports/*"))
    assert course.sql("SELECT id FROM student WHERE id = 'pair'") == []
