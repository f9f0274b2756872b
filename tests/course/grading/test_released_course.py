"""What hingelab 0.1 graded and marked opens whole, and its notebooks still count."""

import csv
import io
import json
import shutil
import zipfile

import pytest

from hingelab.course.layout import Course
from hingelab.notebooks.answers import other_words, written_answers
from hingelab.notebooks.cells import Cell, read_cells
from hingelab.notebooks.definitions import definitions
from support.released import files, held_notebook, released_course
from support.synthetic import ROOT, blank, dumps, solved

STAFFS = """SELECT id, manual_score, extra_credit FROM grade
    UNION SELECT id, manual_comment, NULL FROM comment ORDER BY 1"""
IDS = ["01_scores", "02_svm", "03_regularization", "04_softmax", "05_training"]


def expected():
    rows = csv.DictReader(io.StringIO(files()["export.csv"].decode()))
    return {row["student"]: row for row in rows}


def test_it_exports_and_regrades_with_every_mark_kept(tmp_path):
    course = released_course(tmp_path / "course")
    given = course.sql(STAFFS)
    assert course.export() == expected()

    course.run("hingelab", "feedback", "02_svm")
    for text in ("Clear and complete.", "Say why.", "Neat loops."):
        assert text in course.page("student001_1001")
    assert zipfile.ZipFile(course.root / "reports/02_svm-feedback.zip").namelist()

    before = course.student("student002_1002").marks["svm_loss_vectorized"].automatic
    done = course.run("hingelab", "grade", "02_svm", "--json")
    assert json.loads(done.stdout)["run"] == 9
    assert "`hingelab init .` adds it" in done.stderr
    assert course.sql(STAFFS) == given
    assert course.student("student002_1002").marks["svm_loss_vectorized"].automatic == before
    assert course.reasons() == {("student007_1007", "written_kink"): "unmarked"}
    assert course.export() == expected()


def test_it_exports_and_returns_feedback_from_sources_without_checks(tmp_path):
    course = released_course(tmp_path / "course")
    for name in ("source/02_svm/exercises.py", "assignments/02_svm/practice.key"):
        (course.root / name).unlink()
    assert course.export() == expected()
    course.run("hingelab", "feedback", "02_svm")
    assert "Neat loops." in course.page("student001_1001")


def test_work_that_changed_around_the_upgrade_is_noticed(tmp_path):
    course = released_course(tmp_path / "course")
    notebook = course.root / "submitted/student001_1001/02_svm/02_svm.ipynb"
    notebook.write_text(notebook.read_text().replace("pulled harder", "pulled less"))
    assert course.export()["student001_1001"]["status"] == "not graded"
    course.grade(None, "--student", "student001_1001")
    reasons = {cell: why for (who, cell), why in course.reasons().items() if "001" in who[:10]}
    assert reasons == {"written_wrong_labels": "answer_changed"}


def test_a_lost_state_folder_loses_no_penalty(tmp_path):
    course = released_course(tmp_path / "course")
    shutil.rmtree(course.root / ".hingelab")
    course.grade()
    assert course.export()["student002_1002"]["late_percent"] == "25"


@pytest.mark.parametrize("name", IDS)
def test_the_old_lesson_is_not_taken_for_the_students_words(name):
    assignment = Course.at(ROOT).assignment(name)
    stubs, worked = (read_cells(held_notebook(name, state)) for state in ("blank", "solved"))
    assert assignment.is_untouched(stubs) and not definitions(assignment, stubs)
    assert definitions(assignment, worked).keys() == assignment.points.keys()
    for cells in (stubs, worked, [Cell(cell.kind, cell.source) for cell in worked]):
        assert other_words(assignment, cells) == []
        answers = written_answers(assignment, cells).values()
        assert [(answer.text, answer.found) for answer in answers] == [("", True)] * 2


@pytest.mark.parametrize("name", IDS)
def test_every_assignment_grades_the_notebooks_of_both_editions(course, name):
    notebooks = {
        "new": dumps(solved(name)),
        "blank": dumps(blank(name)),
        "old": held_notebook(name),
    }
    download = course.download(notebooks, name)
    (download / "old" / "untouched copy.ipynb").write_bytes(held_notebook(name, "blank"))
    results = course.grade(download, assignment=name)
    assert {who: each["score"] for who, each in results.items()} == {
        "new": 20,
        "blank": 0,
        "old": 20,
    }
    assert course.export(name)["old"]["total"] == "20"
