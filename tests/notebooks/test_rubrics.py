from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.numbering import renumbered
from hingelab.notebooks.rubrics import Item, ModelAnswer, model_answers

ANSWER = """**Your answer to question 4**

=== BEGIN SOLUTION ===
Because $x > 0$.

{heading}
- [1] Says why,
  at length
* [0,5] Gives an example
=== END SOLUTION ==="""


@pytest.mark.parametrize("heading", ["Rubric:", "**Rubric**", "### rubric"])
def test_a_rubric_is_read_and_scaled_to_the_points(heading):
    cells = [
        Cell("markdown", "Earlier prose.\n\n### Question 4\n\nWhy?"),
        Cell("markdown", ANSWER.format(heading=heading), "why", graded(solution=True, points=3)),
    ]
    rubric = [Item(2, "Says why, at length"), Item(1, "Gives an example")]
    assert model_answers(Assignment("a", cells, Path())) == {
        "why": ModelAnswer("### Question 1\n\nWhy?", "Because $x > 0$.", rubric)
    }


def test_a_task_holds_its_own_question():
    text = "Draw it.\n=== BEGIN MARK SCHEME ===\nA line.\n=== END MARK SCHEME ==="
    cells = [Cell("markdown", text, "draw", graded(grade=False, task=True, points=5))]
    answers = model_answers(Assignment("a", cells, Path()))
    assert answers == {"draw": ModelAnswer("Draw it.", "A line.", [])}


def graded(**fields):
    return {"grade": True, "solution": False, "task": False} | fields


@settings(derandomize=True, max_examples=30)
@given(st.lists(st.integers(0, 99), max_size=15))
def test_exercises_count_from_one_whatever_they_were_called(numbers):
    mended = renumbered([f"Prose.\n### Exercise {number}: of 7 things" for number in numbers])
    assert mended == [f"Prose.\n### Exercise {n + 1}: of 7 things" for n in range(len(numbers))]


def test_mentions_follow_their_headings():
    before = ["## 2. A", "## 5. B\nSee sections 2 and 5, and section 5 of notebook 1."]
    before += ["### Question 2", "**Your answer to question 2**"]
    assert renumbered(before) == [
        "## 1. A",
        "## 2. B\nSee sections 1 and 2, and section 5 of notebook 1.",
        "### Question 1",
        "**Your answer to question 1**",
    ]
