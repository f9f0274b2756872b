"""Follows docs/instructors.md on a copy of the course, taking the code from the page."""

import csv
import json
import re

import nbformat
import pytest

from support.courses import Course, exercise
from support.demo import write_demo
from support.manual import code_blocks, page
from support.synthetic import copy_course, dumps, solved, write_class

PAGE = page("instructors")
NEW = "squared_error_loss"


def blocks(language):
    return code_blocks(PAGE.partition("## Adapt our five lessons")[2], language)


def follow_the_page(course):
    points, *metadata = map(json.loads, blocks("json"))
    answer, test, *files = blocks("python")
    path = course.root / "source/02_svm/02_svm.ipynb"
    notebook = nbformat.read(path, 4)
    cells = notebook.cells

    next(cell for cell in cells if cell.id == points["grade_id"]).metadata.nbgrader.update(points)
    headings = re.search(r"heading `(.+?)` up to the heading `(.+?)`", PAGE).groups()
    first, last = ([f"# {h}" in cell.source for cell in cells].index(True) for h in headings)
    del cells[first:last]
    cells[-1:-1] = [  # with random cell ids, as JupyterLab gives them
        nbformat.v4.new_code_cell(code, metadata={"nbgrader": grading})
        for code, grading in zip([answer, test], metadata, strict=True)
    ]
    nbformat.write(notebook, path)
    for text in files:
        name, code = text.split("\n", 1)
        with (course.root / name.removeprefix("# ")).open("a") as file:
            file.write(f"\n{code}\n")
    course.run(*blocks("sh")[0].partition("#")[0].split())


def with_new_loss(*slip):
    """The notebook as it was handed out before the change, with the function added to it."""
    code = blocks("python")[0]
    notebook = solved()
    notebook["cells"].append(nbformat.v4.new_code_cell(code.replace(*slip) if slip else code))
    return dumps(notebook)


@pytest.fixture(scope="module")
def changed(tmp_path_factory, right):
    course = Course(copy_course(tmp_path_factory.mktemp("instructor") / "course"))
    assert course.grade({"early": right})["early"]["score"] == 20
    course.sql("""UPDATE grade SET manual_score = 1.5, needs_manual_grade = 0
        WHERE cell_id IN (SELECT id FROM base_cell WHERE name LIKE 'written%')""")
    follow_the_page(course)
    later = {
        "right": with_new_loss(),
        "half": with_new_loss("2 * reg * W", "reg * W"),
        "untargeted": with_new_loss(" - np.eye(W.shape[1])[y]", ""),
    }
    write_class(course.root / "submitted", {f"{name}/02_svm": each for name, each in later.items()})
    return course, course.grade()


def test_the_new_loss_is_graded_on_the_new_points(changed):
    result = changed[1]["right"]
    assert result["score"] == result["max_score"] == 20 + 2 - 1 + 3
    assert exercise(result, "svm_loss_naive")["score"] == 6
    assert "squared_hinge_tie" not in [each["name"] for each in result["exercises"]]


@pytest.mark.parametrize(
    ("student", "diagnosis"),
    [("half", "penalty_gradient_half"), ("untargeted", "targets_forgotten")],
)
def test_mistakes_in_the_new_loss_are_named(changed, student, diagnosis):
    verdict = exercise(changed[1][student], NEW)
    assert verdict["diagnoses"] == [diagnosis]
    assert 0 < verdict["score"] < 3


def test_a_student_graded_before_the_change_is_regraded_and_keeps_their_marks(changed):
    course, results = changed
    assert results["early"]["score"] == 21
    assert exercise(results["early"], NEW)["score"] == 0
    rows = csv.DictReader(course.run("hingelab", "export", "02_svm").stdout.splitlines())
    early = next(row for row in rows if "early" in row.values())
    assert "squared_hinge_tie" not in early
    assert [float(early[name]) for name in ("svm_loss_naive", NEW, "written_kink")] == [6, 0, 1.5]


def test_the_new_loss_is_released_as_a_stub_and_shown_passing(changed):
    def cells(tree):
        notebook = nbformat.read(changed[0].root / tree / "02_svm/02_svm.ipynb", 4)
        return {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}

    stub = cells("assignments")[f"{NEW}_code"]
    assert stub.id == f"{NEW}_code"
    assert stub.source.endswith("raise NotImplementedError()") and "np.eye" not in stub.source
    assert "passed, 3 of 3" in cells("solutions")[NEW].outputs[0].data["text/plain"]


def test_the_headings_keep_counting_after_a_drop(changed):
    text = (changed[0].root / "assignments/02_svm/02_svm.ipynb").read_text("utf-8")
    assert re.findall(r"# Exercise (\d+)", text) == [str(number) for number in range(1, 11)]


def test_the_demonstration_class_is_made_for_the_customised_course(changed, tmp_path):
    folder = tmp_path / "demo"
    assert write_demo(changed[0].root, folder) == "02_svm"
    results = Course(folder).grade(folder / "class")
    assert results["synthetic-right"]["score"] == 24
    assert len({result["score"] for result in results.values()}) > 3
