"""The log as staff read it, and undoing any action in it."""

import json
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from hingelab.course.marking.desk import Conflict, Desk
from hingelab.course.marking.editing import Stored, change_item, follow, stored_item
from hingelab.course.marking.saving import change_mark, rubric_of
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.marks import FIELDS, Mark, Row

ROWS_A_PAGE = 600
LINES_AN_ENTRY = 6


def undo(desk: Desk, who: str, action: int) -> tuple[str, Row | None]:
    """All of the action or none of it. Returns what was undone, and the answer to go back to."""
    changes = desk.db.execute(
        """SELECT what, undone, field, student, cell, items, old, new, digest FROM hingelab_log
        WHERE action = ? AND assignment = ? AND field IN ('mark', 'item') ORDER BY id""",
        (action, desk.assignment.id),
    ).fetchall()
    if not changes:
        raise Conflict("That change is no longer in the log.")
    what, undone, field, student, cell, *_ = changes[0]
    if cell not in desk.maxima:
        raise Conflict(f"{cell} is no longer in the assignment.")
    if not undone:
        with marks.action(desk.db, who, f"Undid: {what}"):
            for _, _, _, whose, _, item, old, new, given_for in changes:
                if field == "mark":
                    _undo_mark(desk, desk.row(whose, cell), given_for, old, new)
                else:
                    _undo_item(desk, cell, int(item), old, new)
            if field == "item":
                follow(desk, cell)
        desk.db.execute("UPDATE hingelab_log SET undone = 1 WHERE action = ?", (action,))
    return f"Undid: {what}.", desk.row(student, cell) if field == "mark" else None


def _undo_mark(desk: Desk, row: Row, given_for: str, old: str, new: str) -> None:
    if given_for != desk.given_for(row):
        raise Conflict("The answer or its points have changed since then.")
    if Mark(*json.loads(new)).as_given() != row.mark.as_given():
        other = marks.last_marker(desk.db, desk.assignment.id, row) or "Somebody"
        raise Conflict(f"{other} has changed that mark since then.")
    fields, disputes = json.loads(old)
    mark = Mark(*fields)
    if mark.items is not None:
        mark = mark._replace(score=rubric_of(desk, row.cell).score(mark.items))
    change_mark(desk, row, mark, disputes)


def _undo_item(desk: Desk, cell: str, item: int, old: str, new: str) -> None:
    if stored_item(desk, item) != Stored(*json.loads(new)):
        raise Conflict("That rubric item has been changed since then.")
    change_item(desk, cell, item, Stored(*json.loads(old)))


@dataclass(frozen=True)
class Entry:
    at: str
    who: str
    what: str
    cell: str
    lines: list[tuple[str | None, str]]
    """Each is a student, unless it is about the rubric, and a change."""
    more: int
    action: int | None
    """Where it can be undone."""
    undone: bool


def read_log(desk: Desk, student: str = "", before: int = 0) -> tuple[list[Entry], int]:
    """The newest first, and where the next page begins, or 0."""
    rows = desk.db.run(
        """SELECT coalesce(action, -id), id, at, who, what, undone, cell, student, field, old, new
        FROM hingelab_log WHERE assignment = :assignment
        AND (:student = '' OR student = :student) AND (:before = 0 OR id < :before)
        ORDER BY id DESC""",
        assignment=desk.assignment.id,
        student=student,
        before=before,
    )
    exercises = {desk.assignment.code_cell(name): name for name in desk.assignment.points}
    entries, read = [], 0
    for action, group in groupby(rows, key=lambda row: row[0]):
        changes = list(group)[::-1]
        _, first, at, who, what, undone, cell, whose, *_ = changes[0]
        lines = [
            (changed, _line(desk.maxima.get(cell, 1), field, old, new))
            for *_, changed, field, old, new in changes
            if field != "mark"
        ] or [(whose, "the same score as before")]
        can_undo = not undone and any(change[8] in ("mark", "item") for change in changes)
        entries.append(
            Entry(
                at.replace(" ", "T") + "Z",
                who or "formgrader",
                what or "Changed outside the desk",
                exercises.get(cell, cell),
                lines[:LINES_AN_ENTRY],
                max(0, len(lines) - LINES_AN_ENTRY),
                action if can_undo else None,
                bool(undone),
            )
        )
        read += len(changes)
        if read >= ROWS_A_PAGE:
            return entries, first
    return entries, 0


def _line(maximum: float, field: str, old: Any, new: Any) -> str:
    if field != "item":
        return f"{FIELDS[field]} {_shown(old)} → {_shown(new)}"
    was, now = Stored(*json.loads(old)), Stored(*json.loads(new))
    before, after = (f"[{round(item.share * maximum, 4):g}] {item.text}" for item in (was, now))
    if was.removed != now.removed:
        return f"{'removed' if now.removed else 'added'} {after}"
    return f"{before} → {after}"


def _shown(value: float | str | None) -> str:
    if value is None or value == "":
        return "none"
    return f"“{value}”" if isinstance(value, str) else f"{value:g}"
