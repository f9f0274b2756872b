"""Checks a mark as it was typed, and stores it unless its answer or its mark has changed."""

import json
import re
import unicodedata
from dataclasses import dataclass

from hingelab.course.marking.desk import Conflict, Desk, stamp
from hingelab.course.marking.rubric import FULL_MARKS, Rubric, read_rubric
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.marks import Mark, Row
from hingelab.errors import UserError

LONGEST_COMMENT = 10_000


@dataclass(frozen=True)
class Draft:
    """A mark in a browser, with the versions of what the marker saw there."""

    version: str
    score: str = ""
    extra: str = ""
    comment: str = ""
    items: list[int] | None = None
    rubric: str | None = None
    twins: str | None = None
    """Only if the identical answers are to get the mark too."""
    restore: bool = False
    """Put back what formgrader overwrote, in place of all the above."""


def read_number(text: str, what: str, lowest: float, highest: float) -> float | None:
    """A comma is a decimal point. Nothing is None."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if not plain:
        return None
    if not re.fullmatch(r"[+-]?(\d+[.,]?|\d*[.,]\d+)", plain):
        raise UserError(f"{what} must be a number, such as 0.5 or 0,5, and not “{text[:20]}”.")
    number = float(plain.replace(",", "."))
    if not lowest <= number <= highest:
        raise UserError(f"{what} must be from {lowest:g} to {highest:g}, and not {plain[:20]}.")
    return number + 0.0  # never −0


def rubric_of(desk: Desk, cell: str) -> Rubric:
    return read_rubric(desk.db, desk.assignment.id, cell, desk.maxima[cell])


def twins_version(desk: Desk, twins: list[Row]) -> str:
    return stamp(sorted((row.student, desk.version(row)) for row in twins))


def save(desk: Desk, who: str, row: Row, draft: Draft, needs_score: bool) -> tuple[int | None, str]:
    """Returns the action, by which it can be undone, and a line that says what was done."""
    if not draft.version.startswith(desk.given_for(row)):
        raise Conflict("The answer or its points have changed since you opened it.")
    mark = _restored(desk, row) if draft.restore else _checked(desk, row, draft)
    if mark.pending and needs_score:
        raise UserError("It has no score yet: press a number key, F or 0, or S to type one.")
    disputed = bool(marks.disputes(desk.db, desk.assignment.id, row))
    # Also when a save arrived but its reply did not, and the marker tries again.
    if mark == row.mark and not disputed:
        if draft.version == desk.version(row):
            return None, "Nothing was changed."
        return marks.last_action(desk.db, desk.assignment.id, row, who), "Saved."
    if draft.version != desk.version(row):
        other = marks.last_marker(desk.db, desk.assignment.id, row) or "Somebody"
        raise Conflict(f"{other} has changed this mark meanwhile, to {describe(row.mark)}.")

    twins = desk.twins(row, desk.rows(row.cell)) if draft.twins and not draft.restore else []
    if twins and draft.twins != twins_version(desk, twins):
        raise Conflict("The identical answers, or their marks, have changed meanwhile.")
    together = f" to {1 + len(twins)} identical answers" if twins else ""
    what = f"{'Restored' if draft.restore else 'Gave'} {describe(mark)}{together}"
    with marks.action(desk.db, who, what) as action:
        for each in [row, *twins]:
            change_mark(desk, each, mark, [])
    return action, f"{what}."


def change_mark(desk: Desk, row: Row, mark: Mark, disputes: list[int]) -> None:
    """Logs the whole mark, before and after, with the disputes that are open on it."""
    name = desk.assignment.id
    before = json.dumps([row.mark, marks.disputes(desk.db, name, row)])
    marks.write_mark(desk.db, name, row, mark)
    marks.set_disputes(desk.db, name, row, disputes)
    desk.db.execute(
        """INSERT INTO hingelab_log (assignment, student, cell, field, old, new, digest)
        VALUES (?, ?, ?, 'mark', ?, ?, ?)""",
        (name, row.student, row.cell, before, json.dumps(mark), desk.given_for(row)),
    )


def describe(mark: Mark) -> str:
    parts = []
    if mark.score is not None:
        parts.append(f"{mark.score:g} point{'' if mark.score == 1 else 's'}")
    if mark.extra:
        parts.append(f"{mark.extra:g} extra")
    if mark.comment:
        parts.append("a comment")
    return " and ".join(parts) or "no mark"


def _checked(desk: Desk, row: Row, draft: Draft) -> Mark:
    maximum, items = desk.maxima[row.cell], draft.items
    if items is None:
        score = read_number(draft.score, "The score", 0, maximum)
    else:
        rubric = rubric_of(desk, row.cell)
        if draft.rubric != stamp(rubric):
            raise Conflict("The rubric has changed since you opened this answer.")
        known = {FULL_MARKS, *(item.id for item in rubric.items), *(row.mark.items or ())}
        items = sorted(known.intersection(items))
        score = rubric.score(items)
    extra = read_number(draft.extra, "Extra credit", 0, sum(desk.maxima.values()))
    comment = draft.comment.replace("\r\n", "\n").strip().encode(errors="replace").decode()
    if len(comment) > LONGEST_COMMENT:
        raise UserError(f"The comment is past the limit of {LONGEST_COMMENT:,} characters.")
    if comment and not row.comment_id:
        raise UserError(f"{row.cell} has no solution cell that could hold a comment.")
    unmarked = score is None and row.state.automatic is None and maximum > 0
    return Mark(score, extra or None, comment, items, unmarked)


def _restored(desk: Desk, row: Row) -> Mark:
    mark = row.mark
    for lost in marks.overwritten(desk.db, desk.assignment, row):
        if lost.field != "score":
            mark = mark._replace(**{lost.field: lost.old})
        elif lost.items is not None:
            score = rubric_of(desk, row.cell).score(lost.items)
            mark = mark._replace(score=score, items=lost.items)
        else:
            mark = mark._replace(score=lost.old, items=None)
    if (mark.score or 0) > desk.maxima[row.cell]:
        raise UserError(f"The earlier score, {mark.score:g}, is more than this is worth now.")
    return mark._replace(pending=mark.score is None and row.state.automatic is None)
