"""A grade knows what it was given for: one class is marked, and then everything changes."""

import shutil
from copy import deepcopy
from datetime import datetime, timedelta

import pytest
from nbgrader.api import Gradebook

from support.courses import Course
from support.synthetic import SLIPS, cell, dumps, solved, write_class

KINK, TIE, NAIVE = "written_kink", "squared_hinge_tie", "svm_loss_naive"
USES_A_FILE = "from roots import root\ndef squared_hinge_tie(v):\n    return v / root()"
USES_A_CELL = "def squared_hinge_tie(v):\n    return v / root()"
ROOT_TWO = "def root():\n    return 2**0.5\n"


def work(answer="The probes straddle the kink.", added=None, **cells):
    notebook = solved(cells={KINK: answer, "written_wrong_labels": "The squared one."} | cells)
    if added:
        kind, text = added
        notebook["cells"].insert(2, {"cell_type": kind, "metadata": {}, "source": text})
    return dumps(notebook)


def naive(old, new):
    return {f"{NAIVE}_code": cell(solved(), f"{NAIVE}_code")["source"].replace(old, new)}


def with_root(text):
    return work(added=("code", text), squared_hinge_tie_code=USES_A_CELL)


# For each student: the files at first, the files that then change, and what goes back to staff.
CLASS = {
    "resaved": ({"02_svm.ipynb": work()}, {"02_svm.ipynb": work() + b"\n"}, {}),
    "scratch": (
        {"02_svm.ipynb": work()},
        {"02_svm.ipynb": work(added=("code", "x = 1  # try"))},
        {},
    ),
    "reworded": (
        {"02_svm.ipynb": work()},
        {"02_svm.ipynb": work("On second thoughts.")},
        {KINK: "answer_changed"},
    ),
    "erased": ({"02_svm.ipynb": work()}, {"02_svm.ipynb": work("")}, {KINK: "answer_changed"}),
    "new_pdf": (
        {"02_svm.ipynb": work("See the PDF."), "answers.pdf": b"%PDF one"},
        {"answers.pdf": b"%PDF two"},
        {KINK: "answer_changed"},
    ),
    "new_photo": (
        {"02_svm.ipynb": work("![](photo.png)"), "photo.png": b"one"},
        {"photo.png": b"two"},
        {KINK: "answer_changed"},
    ),
    "elsewhere": (
        {"02_svm.ipynb": work("", ("markdown", "1: the kink."))},
        {"02_svm.ipynb": work("", ("markdown", "1: rounding."))},
        {KINK: "answer_changed"},
    ),
    "mended": (
        {"02_svm.ipynb": work(**naive(*SLIPS[0]))},
        {"02_svm.ipynb": work()},
        {NAIVE: "code_changed"},
    ),
    "helper_file": (
        {"02_svm.ipynb": work(squared_hinge_tie_code=USES_A_FILE), "roots.py": ROOT_TWO.encode()},
        {"roots.py": ROOT_TWO.replace("2**0.5", "0.5**-0.5").encode()},
        {TIE: "code_changed"},
    ),
    "helper_cell": (
        {"02_svm.ipynb": with_root(ROOT_TWO)},
        {"02_svm.ipynb": with_root(ROOT_TWO.replace("2**0.5", "0.5**-0.5"))},
        {TIE: "code_changed"},
    ),
}


def hand_in(course, moment):
    for student, story in CLASS.items():
        folder = course.root / "submitted" / student / "02_svm"
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in story[moment].items():
            (folder / name).write_bytes(data)


@pytest.fixture(scope="module")
def marked(new_course):
    course = new_course()
    hand_in(course, 0)
    course.grade()
    for student in CLASS:
        course.mark(student, KINK, 2, comment="Good.")
        course.mark(student, TIE, 0.5)
        course.mark(student, NAIVE, comment="Wrong: divide by N")
    other = "(SELECT id FROM base_cell WHERE name = 'written_wrong_labels')"
    course.sql(
        f"UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE cell_id IN {other}"
    )
    assert not course.reasons()
    return course


@pytest.fixture
def course(marked, tmp_path):
    return Course(shutil.copytree(marked.root, tmp_path / "course"))


def test_a_mark_goes_back_when_what_it_was_given_for_changes_and_only_then(course):
    hand_in(course, 1)
    rows = course.export()
    assert {(row["status"], row["total"]) for row in rows.values()} == {("not graded", "")}

    course.grade()
    expected = {(who, cell): why for who, story in CLASS.items() for cell, why in story[2].items()}
    others = {(who, "written_wrong_labels") for who in ("new_pdf", "new_photo", "elsewhere")}
    assert course.reasons() == expected | dict.fromkeys(others, "answer_changed")
    totals = {student: row["total"] for student, row in course.export().items() if row["total"]}
    assert totals == dict.fromkeys(["resaved", "scratch", "mended"], "22.5")
    assert "divide by N" not in course.page("mended")
    assert "divide by N" in course.page("resaved")

    course.mark("reworded", KINK, 1)
    course.mark("mended", NAIVE)
    assert not {("reworded", KINK), ("mended", NAIVE)} & course.reasons().keys()
    assert course.export()["reworded"]["total"] == "21.5"


def test_new_points_and_a_task(course):
    with course.editing_source() as notebook:
        cell(notebook, KINK)["metadata"]["nbgrader"]["points"] = 1
        cell(notebook, "written_wrong_labels")["metadata"]["nbgrader"]["points"] = 0
        cell(notebook, TIE)["metadata"]["nbgrader"]["points"] = 0
        task = deepcopy(cell(notebook, KINK)) | {"id": "poster", "source": "Present a poster."}
        flags = {"grade": False, "solution": False, "task": True, "locked": True}
        task["metadata"]["nbgrader"] |= flags | {"grade_id": "poster", "points": 5}
        notebook["cells"].append(task)
    refused = course.run("hingelab", "export", "02_svm", status=1)
    assert "Run `hingelab grade 02_svm`" in refused.stderr and not refused.stdout

    course.grade()
    student = course.student("resaved")
    assert set(student.to_mark) == {KINK, "poster"}
    assert student.marks[KINK].reason == student.marks[TIE].reason == "points_changed"
    course.mark("resaved", KINK, 2)
    course.mark("resaved", "poster", 4, comment="Well presented.")
    assert course.student("resaved").marks[KINK].reason == "out_of_range"
    assert course.student("resaved").standing.total() is None

    with Gradebook(f"sqlite:///{course.root / 'gradebook.db'}", "hingelab") as book:
        notebook = book.find_submission_notebook("02_svm", "02_svm", "resaved")
        assert (notebook.task_score, notebook.max_task_score) == (4, 5)
    # Flagged again, so that replacing the score does not count as losing a mark.
    course.sql("UPDATE grade SET needs_manual_grade = 1 WHERE manual_score = 2")
    course.mark("resaved", KINK, 1)
    row = course.export()["resaved"]
    assert (row[TIE], row["poster"], row["total"], row["maximum"]) == ("0", "4", "24", "25")


def test_new_checks_stop_the_export_and_reopen_an_override_whose_score_moved(course):
    for catalogue in ("alternatives", "mistakes"):
        shutil.rmtree(course.root / "solutions" / catalogue)
    with course.editing_source() as notebook:
        reference = cell(notebook, f"{TIE}_code")
        body = "".join(reference["source"])
        reference["source"] = body[: body.rindex("return ")] + "return v / 5\n    ### END SOLUTION"
    course.run("hingelab", "export", "02_svm", status=1)
    course.grade(None, "--student", "resaved")
    assert course.student("scratch").standing.status == "not graded"
    course.run("hingelab", "export", "02_svm", status=1)
    assert course.reasons() == {("resaved", TIE): "verdict_changed"}


def test_work_that_was_stored_but_not_graded_is_listed_without_a_grade(course, tmp_path):
    download = write_class(
        tmp_path / "new", dict.fromkeys(["resaved", "scratch", "new"], work("No."))
    )
    done = course.run("hingelab", "grade", "02_svm", download, "--student", "resaved")
    assert "2 other(s) have no current grade" in done.stderr
    shutil.rmtree(course.root / "submitted/mended")
    rows = course.export()
    statuses = [rows[who]["status"] for who in ("resaved", "scratch", "new", "mended", "erased")]
    assert statuses == ["awaiting marking", "not graded", "not graded", "not graded", "graded"]
    assert "22.5" not in course.page("scratch")

    assert "mended has grades, but no work" in course.run("hingelab", "grade", "02_svm").stderr
    with Gradebook(f"sqlite:///{course.root / 'gradebook.db'}", "hingelab") as book:
        book.remove_student("mended")
    assert "mended" not in course.students()


def test_the_export_waits_for_a_mark_that_formgrader_erased(course):
    course.mark("resaved", KINK, None)
    refused = course.run("hingelab", "export", "02_svm", status=1)
    assert "resaved, written_kink" in refused.stderr and "hingelab mark 02_svm" in refused.stderr


def test_nbgraders_dates_and_exclusions_are_honoured(course):
    for student in ("resaved", "scratch"):
        stamp = course.root / "submitted" / student / "02_svm/timestamp.txt"
        stamp.write_text("2030-01-17 10:00:00.000000 UTC")
    with Gradebook(f"sqlite:///{course.root / 'gradebook.db'}", "hingelab") as book:
        book.update_or_create_assignment("02_svm", duedate=datetime(2030, 1, 15, 12))
        book.find_submission("02_svm", "scratch").extension = timedelta(days=2)
        book.db.commit()
    (course.root / "deadlines.toml").write_text('timezone = "UTC"\n[02_svm]\npercent_per_day = 10')
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.CourseDirectory.student_id_exclude = "erased"\n')
    assert "erased is excluded" in course.run("hingelab", "grade", "02_svm").stderr
    rows = course.export()
    assert (rows["resaved"]["total"], rows["scratch"]["total"]) == ("18", "22.5")
    assert "erased" not in rows
