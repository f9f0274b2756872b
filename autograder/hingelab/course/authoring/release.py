"""Turns a source notebook into the one that students get."""

from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment

from hingelab.course.layout import Course
from hingelab.course.nbgrader.registration import KERNEL
from hingelab.errors import UserError
from hingelab.notebooks.numbering import renumbered

# nbgrader's own steps. The gradebook is written when grading, and there are no templated tests.
RELEASE_STEPS = [
    step
    for step in GenerateAssignment.preprocessors.default()
    if step not in (preprocessors.SaveCells, preprocessors.InstantiateTests)
]


def released_notebook(course: Course, assignment_id: str) -> bytes:
    try:
        notebook = source_notebook(course, assignment_id)
        for cell in notebook.cells:
            grading = cell.metadata.get("nbgrader", {})
            cell.id = grading.get("grade_id", cell.id)  # which outlives stripped metadata
            if cell.cell_type == "code" and grading.get("solution"):
                compile(cell.source, cell.id, "exec")
        for step in RELEASE_STEPS:
            notebook, _ = step().preprocess(notebook, {})
    except (RuntimeError, SyntaxError, ValueError, nbformat.ValidationError) as error:
        raise UserError(f"source/{assignment_id} cannot be released: {error}") from None
    # The author's kernel, Python and widgets mean nothing on another machine.
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook.metadata = nbformat.from_dict(metadata)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        # nbgrader removes a model answer's text, but not the pictures that were pasted into it.
        for name in list(cell.get("attachments", {})):
            if f"attachment:{unquote(name)}" not in unquote(cell.source):
                del cell.attachments[name]
    return dumps(notebook)


def source_notebook(course: Course, assignment_id: str) -> Any:
    notebook = nbformat.read(course.source(assignment_id), 4)
    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    for cell, text in zip(prose, renumbered([cell.source for cell in prose]), strict=True):
        cell.source = text
    return notebook


def dumps(notebook: Any) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
