"""The notebook that formgrader shows: the written answers first, then the exercises, no lesson.

Formgrader runs any script in a notebook, so none of a student's outputs or markup is copied.
"""

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from hingelab.checks.verdicts import Result
from hingelab.course.grading.handed_in import HandedIn
from hingelab.course.grading.records import shortened
from hingelab.course.nbgrader.registration import KERNEL
from hingelab.notebooks.answers import Written
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.definitions import Definition

NOT_FOUND = "**No answer was found here.** Look at the foot of this page, or in `submitted/`."
MOST_PICTURES = 20


def autograded_notebook(handed: HandedIn, code: Mapping[str, Definition], result: Result) -> str:
    cells = [
        *_questions(handed),
        *_exercises(handed.assignment, code, result),
        *_everything_else(handed, code),
    ]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def _questions(handed: HandedIn) -> list[dict[str, Any]]:
    assignment, shown = handed.assignment, []
    for name, answer in handed.answers.items():
        shown.append(_cell("markdown", assignment.question(name)))
        shown.append(_cell("markdown", _answer(answer), assignment.cell(name).grading))
    if handed.files:
        names = ", ".join(file.name for file in handed.files)
        shown.append(_cell("markdown", _text(shortened(f"Also in submitted/: {names}"))))
    return shown


def _exercises(
    assignment: Assignment, code: Mapping[str, Definition], result: Result
) -> list[dict[str, Any]]:
    verdicts = {verdict.name: verdict for verdict in result.exercises}
    texts = {assignment.code_cell(name): shortened(each.text) for name, each in code.items()}
    shown = [_cell("markdown", "## Exercises")]
    for cell in assignment.cells:
        if verdict := verdicts.get(cell.id):
            score = _output("execute_result", repr(verdict.score)) | {"execution_count": None}
            outputs = [_output("display_data", verdict.as_text()), score]
            shown.append(_cell(cell.kind, cell.source, cell.grading, outputs))
        elif cell.grading and cell.id not in assignment.written_points:
            shown.append(_cell(cell.kind, texts.get(cell.id, cell.source), cell.grading))
    return shown


def _everything_else(handed: HandedIn, code: Mapping[str, Definition]) -> list[dict[str, Any]]:
    assignment, seen = handed.assignment, {each.text for each in code.values()}
    shown = [_cell("markdown", _answer(each)) for each in handed.other_prose]
    for cell in filter(assignment.is_code, handed.work.cells):
        if cell.source.rstrip() not in seen and not assignment.is_untouched([cell]):
            shown.append(_cell("code", shortened(cell.source)))
    return [_cell("markdown", "## Added or changed"), *shown] if shown else []


def _cell(
    kind: str, source: str, grading: Mapping[str, Any] | None = None, outputs: Sequence[Any] = ()
) -> dict[str, Any]:
    metadata = {"nbgrader": grading} if grading else {}
    cell = {"cell_type": kind, "metadata": metadata, "source": source}
    return cell | ({"execution_count": None, "outputs": outputs} if kind == "code" else {})


def _output(kind: str, text: str) -> dict[str, Any]:
    return {"output_type": kind, "data": {"text/plain": text}, "metadata": {}}


def _answer(answer: Written) -> str:
    if not answer.text:
        return "*Left blank.*" if answer.found else NOT_FOUND
    addresses = list(answer.pictures.values())[:MOST_PICTURES]
    pictures = [f'<img alt="Attached picture" src="{address}">' for address in addresses]
    return "\n\n".join([_text(shortened(answer.text)), *pictures])


def _text(text: str) -> str:
    # On one line, so that no Markdown reader can find the end of the block inside it; and without
    # square brackets, on which nbconvert's search for links takes quadratic time.
    one_line = "&#10;".join(escape(text).replace("[", "&#91;").splitlines())
    style = "white-space:pre-wrap;word-break:normal;font-family:inherit;text-align:left;margin:0"
    return f'<pre style="{style}">{one_line}</pre>'
