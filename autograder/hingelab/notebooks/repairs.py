"""What was damaged in a notebook's graded cells, for staff to know. None of it costs points."""

from collections.abc import Sequence

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell

OPTIONAL = {"checksum", "cell_type"}  # in nbgrader's schema


def repairs(assignment: Assignment, cells: Sequence[Cell]) -> list[str]:
    graded = {cell.id: cell for cell in assignment.cells if cell.grading}
    marked = [cell for cell in cells if cell.grading and cell.id in graded]
    ids = [cell.id for cell in marked]
    if not marked:
        return ["nbgrader's metadata was missing, so the work was found by its content."]
    damage = {
        "deleted or without metadata": [name for name in graded if name not in ids],
        "duplicated": [name for name in graded if ids.count(name) > 1],
        "edited, though locked": [
            cell.id
            for cell in marked
            if not graded[cell.id].grading["solution"]
            and (cell.kind != graded[cell.id].kind or not assignment.is_untouched([cell]))
        ],
        "saved with damaged metadata": [
            cell.id
            for cell in marked
            if cell.grading.keys() - OPTIONAL != graded[cell.id].grading.keys() - OPTIONAL
            or cell.grading["schema_version"] != graded[cell.id].grading["schema_version"]
        ],
    }
    return [
        f"Restored cells that were {kind}: {', '.join(dict.fromkeys(names))}."
        for kind, names in damage.items()
        if names
    ]
