"""nbgrader's own commands: without our configuration, and with it."""

import csv
import html
import io
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
from datetime import datetime

import pytest
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps import NbGraderApp

from support.courses import ENVIRONMENT, Course, exercise
from support.released import files
from support.synthetic import SLIPS, blank, cell, dumps, solved

NOISE = """
    import sys, warnings
    print("working")
    print("careful", file=sys.stderr)
    warnings.warn("careful")
    np.log(np.zeros(1))"""


def nbgrader(folder, *arguments, status=0):
    """The real command, in a fork that spares it two seconds of imports."""

    def main():
        os.chdir(folder)
        sys.stderr = log
        os.environ.update(ENVIRONMENT)
        NbGraderApp.launch_instance(list(arguments))

    log = tempfile.TemporaryFile("w+", buffering=1)  # noqa: SIM115
    process = multiprocessing.get_context("fork").Process(target=main)
    process.start()
    process.join()
    with log:
        log.seek(0)
        text = log.read()
    assert process.exitcode == status, text
    return text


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
    return {row["student_id"]: float(row["score"]) if row["score"] else None for row in rows}


def partly_right_and_noisy():
    notebook = solved()
    vectorized, naive = (cell(notebook, f"svm_loss_{n}_code") for n in ("vectorized", "naive"))
    vectorized["source"] = vectorized["source"].replace(*SLIPS[0])
    head, quotes, body = naive["source"].rpartition('"""')
    naive["source"] = head + quotes + NOISE + body
    cell(notebook, "car_room_to_fall_code")["source"] = "def car_room_to_fall():\n    return 99.0"
    cell(notebook, "squared_hinge_tie_code")["source"] = "def squared_hinge_tie(v):\n    1 / 0"
    return without_the_lesson(notebook)


def without_the_lesson(notebook):
    """Only the right notebook runs the demonstrations, which take most of the time."""
    notebook["cells"] = [each for each in notebook["cells"] if "nbgrader" in each["metadata"]]
    return dumps(notebook)


def test_stock_nbgrader_gives_the_same_scores(course, right, tmp_path):
    notebooks = {
        "blank": without_the_lesson(blank()),
        "partial": partly_right_and_noisy(),
        "right": right,
    }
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
    vectorized = exercise(ours["partial"], "svm_loss_vectorized")
    assert vectorized["titles"]["penalty_gradient_half"] in html.unescape(stock.page("partial"))


@pytest.fixture(scope="module")
def autograded(new_course, right):
    course, pasted = new_course(), solved()
    pasted["cells"].append(cell(pasted, "svm_loss_naive_code"))
    submit(course, "pasted", dumps(pasted))
    submit(course, "unreadable", right[:900])
    submit(course, "blank", dumps(blank()))
    submit(course, "excluded", right)
    unanswered = solved(cells=dict.fromkeys(["written_kink", "written_wrong_labels"], ""))
    folder = submit(course, "renamed", dumps(unanswered), "Copy of 02_svm (1).ipynb")
    (folder / "timestamp.txt").write_text("2030-01-16 10:00:00.000000 UTC")
    policy = 'timezone = "UTC"\n[02_svm]\ndue = 2030-01-15\npercent_per_day = 10\n'
    (course.root / "deadlines.toml").write_text(policy)
    nbgrader(course.root, "autograde", "02_svm", "--CourseDirectory.student_id_exclude=excluded")
    return course


def test_nbgraders_export_gives_a_score_only_where_hingelabs_does(autograded):
    assert "not valid JSON" in autograded.page("unreadable")
    assert "excluded" not in dict(autograded.sql("SELECT id, 1 FROM student"))
    with gradebook(autograded) as book:
        book.add_student("absent", last_name="=1+1, said Student 001")
    expected = dict.fromkeys(["absent", "excluded", "pasted", "unreadable"])
    assert nbgrader_export(autograded) == expected | {"blank": 0, "renamed": 18}
    rows = csv.DictReader(io.StringIO((autograded.root / "grades.csv").read_text()))
    rows = {row["student_id"]: row for row in rows}
    assert rows["absent"]["last_name"] == "'=1+1, said Student 001"
    assert (rows["renamed"]["raw_score"], rows["renamed"]["max_score"]) == ("20.0", "24.0")
    for student, ours in autograded.export().items():
        assert rows[student]["status"] == ours["status"]
        assert rows[student]["score"].removesuffix(".0") == ours["total"]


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
            assert work.needs_manual_grade == (student == "pasted")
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


@pytest.mark.parametrize("slip", ['c.Exchange.root = "/srv', "c.Exchange.root = misspelt"])
def test_an_error_in_the_configuration_does_not_unconfine(course, witness, slip):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(f"{slip}\n")
    notebook = "submitted/s001/02_svm/02_svm.ipynb"
    for command in (["autograde", "02_svm"], ["validate", notebook], ["export"]):
        log = nbgrader(course.root, *command, status=1)
        assert "nbgrader_config.py" in log
    assert not witness.exists() and not course.sql("SELECT * FROM student")
    assert not (course.root / "autograded/s001").exists()


@pytest.mark.parametrize("config", ["today's", "of version 0.1"])
def test_validate_refuses_a_submission_wherever_it_lies(course, witness, config):
    if config == "of version 0.1":
        (course.root / "nbgrader_config.json").unlink()
        (course.root / "nbgrader_config.py").write_bytes(files()["nbgrader_config.py"])
    notebook = course.root / "submitted/s001/02_svm/02_svm.ipynb"
    for path in (notebook, shutil.copy(notebook, course.root)):
        assert "so it was not run" in nbgrader(course.root, "validate", str(path), status=1)
    assert not witness.exists()


def test_validate_runs_the_courses_own_notebook(course, tmp_path):
    own = blank()
    own["cells"] = [cell(own, "setup") | {"source": f"open({str(tmp_path / 'ran')!r}, 'w')"}]
    (course.root / "source/02_svm/draft.ipynb").write_bytes(dumps(own))
    nbgrader(course.root, "validate", "source/02_svm/draft.ipynb")
    assert (tmp_path / "ran").exists()


def test_an_option_that_hingelab_cannot_honour_is_named(course, witness):
    log = nbgrader(course.root, "autograde", "02_svm", "--no-execute", status=1)
    assert "Execute.enabled" in log
    assert "--notebook" in nbgrader(course.root, "autograde", "02_svm", "--notebook=p1", status=1)


def test_autograde_of_one_pdf_says_that_there_is_no_score(course):
    submit(course, "s001", b"%PDF-1.7", "02_svm.pdf")
    options = ["--student=s001", "--create", "--force"]
    assert "s001 has no score" in nbgrader(course.root, "autograde", "02_svm", *options, status=1)


def test_a_new_gradebook_has_nbgraders_own_tables(course, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", ENVIRONMENT["PATH"])  # nbgrader calls `alembic`
    Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "hingelab").close()
    theirs, tables = Course(tmp_path), "SELECT name FROM sqlite_master WHERE type = 'table'"
    assert len(theirs.sql(tables)) > 10
    for (table,) in theirs.sql(tables):
        for aspect in ("table_info", "foreign_key_list", "index_list"):
            assert course.sql(f"PRAGMA {aspect}({table})") == theirs.sql(
                f"PRAGMA {aspect}({table})"
            )
    version = "SELECT * FROM alembic_version"
    assert course.sql(version) == theirs.sql(version)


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
