"""nbgrader's own commands: without our configuration, and with it."""

import csv
import io
import json
import multiprocessing
import os
import shutil
from datetime import datetime

import pytest
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps import NbGraderApp

from support.courses import ENVIRONMENT, Course
from support.synthetic import SLIPS, blank, cell, dumps, solved

NOISE = """
    import sys, warnings
    print("working")
    print("careful", file=sys.stderr)
    warnings.warn("careful")
    np.log(np.zeros(1))"""


def nbgrader(folder, *arguments):
    """The real command, in a fork that spares it two seconds of imports."""

    def main():
        os.chdir(folder)
        os.environ.update(ENVIRONMENT)
        NbGraderApp.launch_instance(list(arguments))

    process = multiprocessing.get_context("fork").Process(target=main)
    process.start()
    process.join()
    assert process.exitcode == 0, arguments


def submit(course, student, content, name="02_svm.ipynb"):
    folder = course.root / "submitted" / student / "02_svm"
    folder.mkdir(parents=True)
    (folder / name).write_bytes(content)
    return folder


def gradebook(course):
    return Gradebook(f"sqlite:///{course.root / 'gradebook.db'}", "hingelab")


def nbgrader_export(course):
    nbgrader(course.root, "export")
    rows = csv.DictReader(io.StringIO((course.root / "grades.csv").read_text()))
    return {row["student_id"]: float(row["score"]) for row in rows}


def partly_right_and_noisy():
    notebook = solved()
    vectorized, naive = (cell(notebook, f"svm_loss_{n}_code") for n in ("vectorized", "naive"))
    vectorized["source"] = vectorized["source"].replace(*SLIPS[0])
    head, quotes, body = naive["source"].rpartition('"""')
    naive["source"] = head + quotes + NOISE + body
    cell(notebook, "car_room_to_fall_code")["source"] = "def car_room_to_fall():\n    return 99.0"
    cell(notebook, "squared_hinge_tie_code")["source"] = "def squared_hinge_tie(v):\n    1 / 0"
    # The other two notebooks run the lesson's demonstrations, which take most of the time.
    notebook["cells"] = [each for each in notebook["cells"] if "nbgrader" in each["metadata"]]
    return dumps(notebook)


def test_stock_nbgrader_gives_the_same_scores(course, right, tmp_path):
    notebooks = {"blank": dumps(blank()), "partial": partly_right_and_noisy(), "right": right}
    ours = course.grade(notebooks)
    assert 0 == ours["blank"]["score"] < ours["partial"]["score"] < ours["right"]["score"] == 20

    stock = Course(tmp_path)
    shutil.copytree(course.root / "source/02_svm", tmp_path / "source/02_svm")
    for student, content in notebooks.items():
        submit(stock, student, content)
    for command in ("generate_assignment", "autograde", "generate_feedback"):
        nbgrader(stock.root, command, "02_svm")

    assert nbgrader_export(stock) == pytest.approx({s: ours[s]["score"] for s in notebooks})
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        for student, result in ours.items():
            for each in result["exercises"]:
                grade = book.find_grade(each["name"], "02_svm", "02_svm", student)
                assert grade.auto_score == each["score"], (student, each["name"])
    assert "Penalty gradient half" in stock.page("partial")


@pytest.fixture(scope="module")
def autograded(new_course, right):
    course, pasted = new_course(), solved()
    pasted["cells"].append(cell(pasted, "svm_loss_naive_code"))
    submit(course, "pasted", dumps(pasted))
    submit(course, "unreadable", right[:900])
    submit(course, "blank", dumps(blank()))
    folder = submit(course, "renamed", right, "Copy of 02_svm (1).ipynb")
    (folder / "timestamp.txt").write_text("2030-01-16 10:00:00.000000 UTC")
    policy = 'timezone = "UTC"\n[02_svm]\ndue = 2030-01-15\npercent_per_day = 10\n'
    (course.root / "deadlines.toml").write_text(policy)
    nbgrader(course.root, "autograde", "02_svm")
    return course


def test_autograde_repairs_and_gives_no_zero_for_an_unreadable_file(autograded):
    assert nbgrader_export(autograded) == {"blank": 0, "pasted": 20, "renamed": 18}
    assert "not valid JSON" in autograded.page("unreadable")


def test_nbgrader_exports_0_for_an_enrolled_student_who_sent_nothing(autograded):
    with gradebook(autograded) as book:
        book.add_student("absent")
        assert nbgrader_export(autograded)["absent"] == 0
        assert "absent" not in autograded.run("hingelab", "export", "02_svm").stdout
        book.remove_student("absent")


def test_every_row_reads_back_through_nbgraders_api(autograded):
    released = {c["id"]: c for c in blank()["cells"] if "nbgrader" in c["metadata"]}
    grading = {name: each["metadata"]["nbgrader"] for name, each in released.items()}
    points = {name: each["points"] for name, each in grading.items() if each["grade"]}
    solutions = {name for name, each in grading.items() if each["solution"]}
    with gradebook(autograded) as book:
        notebook = book.find_notebook("02_svm", "02_svm")
        assert {c.name: c.max_score for c in notebook.grade_cells} == points
        assert {c.name for c in notebook.solution_cells} == solutions
        assert {c.name: (c.source, c.checksum) for c in notebook.source_cells} == {
            name: (each["source"], grading[name]["checksum"]) for name, each in released.items()
        }
        assert book.find_assignment("02_svm").course.id == "hingelab"
        for student in ("blank", "pasted", "renamed"):
            work = book.find_submission_notebook("02_svm", "02_svm", student)
            assert {grade.name for grade in work.grades} == points.keys()
            assert {comment.name for comment in work.comments} == solutions
            assert work.needs_manual_grade == (student != "blank")
            assert (work.code_score, work.max_score) == (20 * (student != "blank"), 24)
            rows = [work, work.assignment, work.student, notebook, *work.grades, *work.comments]
            assert json.dumps([row.to_dict() for row in rows])
        late = book.find_submission("02_svm", "renamed")
        assert (late.timestamp, late.late_submission_penalty) == (datetime(2030, 1, 16, 10), 2)
        assert len(book.submission_dicts("02_svm")) == 3
        with pytest.raises(MissingEntry):
            book.find_submission("02_svm", "unreadable")
    assert autograded.sql("PRAGMA foreign_key_check") == []


def test_generate_assignment_leaves_the_handout_and_the_grades(autograded):
    source = autograded.root / "source/02_svm/02_svm.ipynb"
    source.write_text(source.read_text().replace("A linear classifier", "An unbuilt edit"))
    handout = autograded.root / "assignments/02_svm/02_svm.ipynb"
    before = handout.read_bytes(), autograded.sql("SELECT * FROM grade")
    nbgrader(autograded.root, "generate_assignment", "02_svm", "--force")
    assert (handout.read_bytes(), autograded.sql("SELECT * FROM grade")) == before


@pytest.fixture
def witness(course, tmp_path):
    """A file that appears only if a submitted notebook runs unconfined."""
    path, notebook = tmp_path / "ran", blank()
    cell(notebook, "svm_example_loss_code")["source"] += f"\nopen({str(path)!r}, 'w')"
    submit(course, "s001", dumps(notebook))
    return path


def test_without_hingelab_nbgrader_refuses(course, witness, tmp_path):
    (tmp_path / "hingelab.py").write_text("raise ImportError('not installed')")
    environment = ENVIRONMENT | {"PYTHONPATH": str(tmp_path)}
    done = course.run("nbgrader", "autograde", "02_svm", env=environment, status=1)
    assert "Cannot load hingelab (not installed)" in done.stderr
    assert not witness.exists() and not course.sql("SELECT * FROM student")


def test_a_later_error_in_the_configuration_does_not_unconfine(course, witness):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Exchange.root = misspelt\n")
    nbgrader(course.root, "autograde", "02_svm")
    assert not witness.exists() and "Where you lost points" in course.page("s001")


def test_the_exchange_from_release_to_fetched_feedback(course, right, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    exchange.mkdir()
    exchange.chmod(0o777)
    home.mkdir()
    shared = [f"--Exchange.root={exchange}", f"--Exchange.cache={tmp_path / 'cache'}"]

    def as_student(command):
        nbgrader(home, command, "02_svm", "--course=hingelab", *shared)

    nbgrader(course.root, "release_assignment", "02_svm", *shared)
    as_student("fetch_assignment")
    fetched = home / "02_svm/02_svm.ipynb"
    assert fetched.read_bytes() == (course.root / "assignments/02_svm/02_svm.ipynb").read_bytes()
    fetched.rename(fetched.with_stem("mine")).write_bytes(right)
    as_student("submit")
    for command in ("collect", "autograde", "generate_feedback", "release_feedback"):
        nbgrader(course.root, command, "02_svm", *shared)
    as_student("fetch_feedback")
    (page,) = home.glob("02_svm/feedback/*/mine.html")
    assert "20 / 20" in page.read_text()
