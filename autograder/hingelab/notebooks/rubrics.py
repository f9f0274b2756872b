"""Reads each written question of a source notebook, with its model answer and its rubric."""

import re
from dataclasses import dataclass
from itertools import pairwise
from textwrap import dedent

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.numbering import renumbered

WITHHELD = re.compile(
    r"(?ms)^[^\n]*BEGIN (?:SOLUTION|MARK SCHEME)[^\n]*\n(.*?)"
    r"^[^\n]*END (?:SOLUTION|MARK SCHEME)[^\n]*"
)
"""A region that nbgrader takes out before release. A task cell calls it a mark scheme."""
_RUBRIC = re.compile(r"(?mi)^[#*\s]*Rubric[:*]*[ \t]*$")
_ITEM = re.compile(r"(?m)^[# \t]*[-*] +\[(\d*[.,]?\d+)\] *")
_BULLET = re.compile(r"(?m)^[# \t]*[-*] +(?:\[|\w)")
_HEADING = re.compile(r"(?m)^#+ ")


@dataclass(frozen=True)
class Item:
    points: float
    text: str


@dataclass(frozen=True)
class ModelAnswer:
    """The question and the answer are Markdown. The rubric may be empty."""

    question: str
    text: str
    rubric: list[Item]


def model_answers(source: Assignment) -> dict[str, ModelAnswer]:
    """By the id of the answer's cell, in the notebook's order."""
    prose = iter(renumbered([cell.source for cell in source.cells if cell.kind == "markdown"]))
    texts = [next(prose) if cell.kind == "markdown" else "" for cell in source.cells]
    answers = {}
    for cell, (before, own) in zip(source.cells, pairwise(["", *texts]), strict=True):
        if cell.id in source.written_points:
            asked = own if cell.grading.get("task") else before
            question = _from_last_heading(WITHHELD.sub("", asked))
            answers[cell.id] = _model_answer(question, cell, source.written_points[cell.id])
    return answers


def withheld_text(cell: Cell) -> str:
    """Without markers, nbgrader withholds the whole of a solution cell."""
    if regions := WITHHELD.findall(cell.source):
        return "\n".join(regions)
    return cell.source if cell.grading.get("solution") else ""


def rubric_problem(cell: Cell) -> str | None:
    """Why the rubric in a source cell would not reach the markers, or would reach the students."""
    outside = WITHHELD.sub("", cell.source)
    is_released = not cell.grading.get("solution") or outside != cell.source
    if is_released and _ITEM.search(_rubric_in(outside)):
        return (
            "lies outside the markers, so students would get it. Move it inside, or if they are "
            "meant to, give it another heading."
        )
    rubric = _rubric_in(withheld_text(cell))
    before_items = _ITEM.split(rubric)[0]
    if before_items.strip("# \n") or len(_BULLET.findall(rubric)) != len(_ITEM.findall(rubric)):
        return "has a line that is not of the form `- [1] Says that ...`."
    return None


def _rubric_in(text: str) -> str:
    return "".join(_RUBRIC.split(text, maxsplit=1)[1:])


def _model_answer(question: str, cell: Cell, worth: float) -> ModelAnswer:
    text, *rubric = _RUBRIC.split(withheld_text(cell), maxsplit=1)
    _, *fields = _ITEM.split("".join(rubric))
    weights = [float(weight.replace(",", ".")) for weight in fields[::2]]
    # Scaled, so that a question's points stand in one place only.
    items = [
        Item(round(worth * weight / (sum(weights) or 1), 6), " ".join(words.split()))
        for weight, words in zip(weights, fields[1::2], strict=True)
    ]
    text = dedent(text).strip()
    return ModelAnswer(question, f"```python\n{text}\n```" if cell.kind == "code" else text, items)


def _from_last_heading(text: str) -> str:
    starts = [heading.start() for heading in _HEADING.finditer(text)]
    return text[max(starts, default=0) :].strip()
