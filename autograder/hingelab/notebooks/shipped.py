"""Released assignments as data: in a course's tree, in this package, or beside a student's work."""

import json
from functools import cache
from pathlib import Path

from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells

PACKAGE = Path(__file__).parents[1]
OUTLINE_FILE = "outline.json"


def assignments_in(tree: Path) -> dict[str, Assignment]:
    """Each `<id>/<id>.ipynb` under a folder, by id."""
    notebooks = sorted(path for path in tree.glob("*/*.ipynb") if path.stem == path.parent.name)
    return {path.stem: Assignment.read(path) for path in notebooks}


@cache
def shipped_assignments() -> dict[str, Assignment]:
    is_editable = PACKAGE.parent.name == "autograder"
    return assignments_in(
        PACKAGE.parents[1] / "assignments" if is_editable else PACKAGE / "shipped"
    )


def is_one_file() -> bool:
    """Whether this package was unpacked from a one-file notebook."""
    return (PACKAGE / "shipped" / "one-file").exists()


def outline(assignment: Assignment) -> bytes:
    """The cells as released, for a folder whose notebook the student will edit or rename.

    It is no notebook, so that a grader never takes it for a second copy of the work.
    """
    given = [
        {"cell_type": c.kind, "id": c.id, "metadata": {"nbgrader": c.grading}, "source": c.source}
        for c in assignment.cells
    ]
    lines = ",\n".join(json.dumps(cell, sort_keys=True) for cell in given)
    return f'{{"id": {json.dumps(assignment.id)}, "given": [\n{lines}\n]}}\n'.encode()


def read_outline(folder: Path) -> Assignment:
    path = folder / OUTLINE_FILE
    try:
        document = json.loads(path.read_bytes())
        cells = read_cells(json.dumps({"cells": document["given"]}).encode())
        assignment = Assignment(str(document["id"]), cells, folder)
        assignment.points, assignment.written_points  # noqa: B018
    except (ValueError, KeyError, TypeError, RecursionError, UserError):
        raise UserError(f"{path} is damaged. Take a new copy from your course.") from None
    return assignment
