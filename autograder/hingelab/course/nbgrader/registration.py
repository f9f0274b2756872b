"""Enters an assignment's cells in the gradebook, as `nbgrader generate_assignment` would."""

import json
from dataclasses import dataclass, field

from hingelab.course.nbgrader.database import Database
from hingelab.course.nbgrader.marks import maxima, rescale
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
MARKED = """SELECT 1 FROM grade WHERE cell_id = :id
    AND (manual_score IS NOT NULL OR extra_credit IS NOT NULL)
    UNION SELECT 1 FROM comment WHERE cell_id = :id AND manual_comment <> ''"""


@dataclass(frozen=True)
class Rows:
    """The gradebook's ids for an assignment and its cells."""

    assignment: str
    notebook: str
    graded: dict[str, str] = field(default_factory=dict)
    commented: dict[str, str] = field(default_factory=dict)


def register(db: Database, assignment: Assignment, course_id: str) -> Rows:
    name = assignment.id
    with db:
        course = db.put("course", {"id": course_id})
        points_before = maxima(db, name)
        key = {
            "name": name,
            "assignment_id": db.put("assignment", {"name": name}, course_id=course),
        }
        rows = Rows(key["assignment_id"], db.put("notebook", key, kernelspec=json.dumps(KERNEL)))
        for cell in assignment.cells:
            if cell.grading:
                _put_cell(db, rows, cell)
        _drop_removed_cells(db, rows)
        for cell_id, points in (assignment.points | assignment.written_points).items():
            if points_before.get(cell_id, points) != points:
                _follow_points(db, name, cell_id, points)
    return rows


def _follow_points(db: Database, assignment: str, cell: str, points: float) -> None:
    """Marks that follow their rubric now stand on the new points. The rest go back for review."""
    db.executemany(
        "UPDATE hingelab_basis SET points = ? WHERE (assignment, student, cell) = (?, ?, ?)",
        [(points, assignment, student, cell) for student in rescale(db, assignment, cell, points)],
    )


def _put_cell(db: Database, rows: Rows, cell: Cell) -> None:
    key, grading = {"name": cell.id, "notebook_id": rows.notebook}, cell.grading
    protection = {"locked": grading["locked"], "checksum": grading.get("checksum")}
    db.put("source_cell", key, cell_type=cell.kind, source=cell.source, **protection)
    if grading.get("task"):
        row = db.put("base_cell", key | {"type": "TaskCell"})
        rows.graded[cell.id] = rows.commented[cell.id] = row
        db.put("task_cells", {"id": row}, max_score=grading["points"], cell_type=cell.kind)
        return
    if grading["grade"]:
        row = rows.graded[cell.id] = db.put("base_cell", key | {"type": "GradeCell"})
        db.put("grade_cells", {"id": row}, max_score=grading["points"], cell_type=cell.kind)
    if grading["solution"]:
        row = rows.commented[cell.id] = db.put("base_cell", key | {"type": "SolutionCell"})
        db.put("solution_cells", {"id": row})


def _drop_removed_cells(db: Database, rows: Rows) -> None:
    current = {*rows.graded.values(), *rows.commented.values()}
    cells = db.run("SELECT id, name FROM base_cell WHERE notebook_id = :id", id=rows.notebook)
    for row, name in [cell for cell in cells if cell[0] not in current]:
        if db.run(MARKED, id=row).fetchone():
            raise UserError(
                f"{name} is no longer in the assignment, but staff have marked or commented "
                "on it. Put it back with 0 points, or first clear those marks."
            )
        for table in ("grade", "comment"):
            db.run(f"DELETE FROM {table} WHERE cell_id = :id", id=row)
        for table in ("grade_cells", "solution_cells", "task_cells", "base_cell"):
            db.run(f"DELETE FROM {table} WHERE id = :id", id=row)
        source = "DELETE FROM source_cell WHERE notebook_id = :id AND name = :name"
        db.run(source, id=rows.notebook, name=name)
