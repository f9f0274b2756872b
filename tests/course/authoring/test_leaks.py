"""Ways in which an answer slips out with an assignment, other than as a copy of its text."""

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hingelab.course.authoring.build import build
from hingelab.course.authoring.release import released_notebook
from hingelab.errors import UserError
from support.small_courses import ID, small_course

SOLUTION = "return (x - x.mean()) / x.std()"
EXERCISES = 'EXERCISES = [Exercise(name="f", hints=["?"], examples=[{"x": np.arange(3.0)}])]'
ANSWER = """**Your answer** on ![](attachment:the%20question.png) and ![](given.png)

=== BEGIN SOLUTION ===
![](attachment:pasted.png) ![](figures/linked.png) <img src="./tagged.png"> ![](given.png)
=== END SOLUTION ==="""
DRAFT = new_code_cell("def later(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION")
TELLING_MISTAKE = f'''
from hingelab.checks.catalogue import mistake
@mistake("f")
def unscaled(right, x):
    """Write `{SOLUTION}`."""
    return x - x.mean()
'''


@pytest.fixture
def small(tmp_path):
    small = small_course(tmp_path, {"f(x)": SOLUTION}, EXERCISES)
    grading = {"grade_id": "written_why", "points": 1, "schema_version": 3}
    grading |= {"grade": True, "solution": True, "locked": False, "task": False}
    pictures = {name: {"image/png": "AAAA"} for name in ("the question.png", "pasted.png")}
    notebook = nbformat.read(small.course.source(ID), 4)
    notebook.cells.append(
        new_markdown_cell(ANSWER, metadata={"nbgrader": grading}, attachments=pictures)
    )
    nbformat.write(notebook, small.course.source(ID))
    return small


def stale(small):
    return [path.name for path in build(small.course, [ID], check_only=True)]


def test_only_the_questions_pictures_are_released(small):
    released = nbformat.reads(released_notebook(small.course, ID).decode(), 4)
    assert list(released.cells[-1].attachments) == ["the question.png"]
    assert "given.png" in stale(small.write(f"source/{ID}/given.png", "a picture"))


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("draft.ipynb", nbformat.writes(new_notebook(cells=[DRAFT])), "holds a BEGIN SOLUTION"),
        (f"{ID}.pdf", "%PDF", "named like an export"),
        ("figures/linked.png", "a picture", "shown only by a model answer"),
        ("tagged.png", "a picture", "shown only by a model answer"),
        ("data.zip", "a pointer to a large file", "cannot be searched"),
        ("Untitled.ipynb", "", "cannot be searched"),
    ],
)
def test_a_file_for_staff_beside_the_notebook_is_named(small, file, content, said):
    with pytest.raises(UserError, match=f"{file}.* {said}"):
        stale(small.write(f"source/{ID}/{file}", content))


def test_an_export_of_the_worked_notebook_is_refused(small):
    worked = new_notebook(cells=[new_code_cell(f"def f(x):\n    {SOLUTION}")])
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(worked)
    assert SOLUTION not in page
    with pytest.raises(UserError, match=r"notes\.html holds the solution of f_code"):
        stale(small.write(f"source/{ID}/notes.html", page))


def test_a_mistake_may_not_spell_out_the_solution(small):
    with pytest.raises(UserError, match="the mistake unscaled in f holds the solution"):
        stale(small.write("solutions/mistakes/a.py", TELLING_MISTAKE))
