"""The notebook that formgrader shows: the written answers first, then the exercises, no lesson.

Formgrader runs any script in a notebook, so none of a student's outputs or markup is copied.
"""

import json
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import Any

from hingelab.checks.verdicts import Result
from hingelab.course.nbgrader.registration import KERNEL
from hingelab.notebooks.answers import Written, shortened
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell

NOT_FOUND = "**No answer was found here.** Look at the foot of this page, or in `submitted/`."


def autograded_notebook(
    assignment: Assignment,
    cells: Sequence[Cell],
    definitions: Mapping[str, tuple[int, str]],
    written: Mapping[str, Written],
    result: Result,
) -> str:
    verdicts = {verdict.name: verdict for verdict in result.exercises}
    code = {f"{name}_code": text for name, (_, text) in definitions.items()}
    questions, exercises = [], [_cell("markdown", "## Exercises")]
    for before, cell in pairwise(assignment.cells):
        if cell.id in written:
            questions.append(_cell("markdown", before.source[max(0, before.source.rfind("###")) :]))
            questions.append(_cell(cell.kind, _answer(written[cell.id]), cell.grading))
        elif verdict := verdicts.get(cell.id):
            score = _output("execute_result", repr(verdict.score)) | {"execution_count": None}
            outputs = [_output("display_data", verdict.as_text()), score]
            exercises.append(_cell(cell.kind, cell.source, cell.grading, outputs))
        elif cell.grading:
            exercises.append(_cell(cell.kind, code.get(cell.id, cell.source), cell.grading))

    seen = {"", *code.values(), *(cell.source.rstrip() for cell in assignment.cells)}
    others = [c for c in cells if c.source.rstrip() not in seen and c.id not in written]
    shown = questions + exercises + [_cell("markdown", "## Added or changed")] * bool(others)
    for cell in others:
        text, is_code = shortened(cell.source), assignment.is_code(cell)
        shown.append(_cell("code", text) if is_code else _cell("markdown", _text(text)))
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return json.dumps({"cells": shown, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def _cell(
    kind: str, source: str, grading: Mapping[str, Any] | None = None, outputs: Sequence[Any] = ()
) -> dict[str, Any]:
    metadata = {"nbgrader": grading} if grading else {}
    cell = {"cell_type": kind, "metadata": metadata, "source": source}
    return cell | ({"execution_count": None, "outputs": outputs} if kind == "code" else {})


def _output(kind: str, text: str) -> dict[str, Any]:
    return {"output_type": kind, "data": {"text/plain": text}, "metadata": {}}


def _answer(answer: Written) -> str:
    pictures = [f'<img alt="Attached picture" src="{address}">' for address in answer.pictures]
    words = _text(answer.text) if answer.text else "*Left blank.*" if answer.found else NOT_FOUND
    return "\n\n".join([words, *pictures])


def _text(text: str) -> str:
    # On one line, so that no Markdown reader can find the end of the block inside it; and without
    # square brackets, on which nbconvert's search for links takes quadratic time.
    one_line = "&#10;".join(escape(text).replace("[", "&#91;").splitlines())
    style = "white-space:pre-wrap;word-break:normal;font-family:inherit;text-align:left;margin:0"
    return f'<pre style="{style}">{one_line}</pre>'
