"""When a grade needs a person, and why. A mark holds only for what it was given for."""

from typing import NamedTuple

from hingelab.course.grading.records import REVIEW, Graded, Mark
from hingelab.notebooks.assignment import Assignment


class GradeRow(NamedTuple):
    """nbgrader's grade for one cell, and what hingelab knows that it stands on."""

    comment: str
    automatic: float | None
    manual: float | None
    extra: float | None
    flagged: bool
    """nbgrader's `needs_manual_grade`, which a person's save clears."""
    work: str | None
    content: str | None
    reason: str | None
    """Why it was last flagged."""
    points: float | None = None
    """What the cell was worth when it was last graded."""

    @property
    def is_scored_by_staff(self) -> bool:
        return self.manual is not None or bool(self.extra)

    @property
    def is_in_review(self) -> bool:
        return bool(self.flagged and (self.is_scored_by_staff or self.comment))


def reason_after_regrade(
    assignment: Assignment, name: str, old: GradeRow | None, new: Graded, score: float | None
) -> str:
    """Why the cell needs a person, now that its automatic score is `score`; "" if it does not."""
    is_written = name in assignment.written_points
    if old and (old.is_scored_by_staff or old.comment):
        # The same files may be read differently by a newer hingelab, which is no cause.
        if old.work != new.record.work and old.content != new.contents[name]:
            return "answer_changed" if is_written else "code_changed"
        if old.flagged and old.reason in REVIEW:
            return str(old.reason)
        points = (assignment.points | assignment.written_points)[name]
        if old.is_scored_by_staff and old.points != points:
            return "points_changed"
        if not is_written and old.automatic != score:
            return "verdict_changed"
    if score is not None or (old and old.manual is not None) or not assignment.written_points[name]:
        return ""
    return "unmarked" if new.record.written[name] or assignment.is_task(name) else "not_found"


def mark_of(row: GradeRow, points: float) -> Mark:
    score = row.automatic if row.manual is None else row.manual
    if row.is_in_review and row.reason in REVIEW:
        reason = str(row.reason)
    elif row.manual is not None and not 0 <= row.manual <= points:
        reason = "out_of_range"
    elif score is None and points:  # a comment alone does not mark an answer
        reason = "not_found" if row.reason == "not_found" else "unmarked"
    else:
        reason = "unmarked" if row.flagged and row.manual is not None else ""
    pending = bool(points and reason and (score is None or row.is_scored_by_staff))
    counted = (score or 0) if points else 0
    digest = f"{row.content} {row.automatic} {points}"
    return Mark(
        counted + (row.extra or 0),
        pending,
        row.automatic,
        row.comment,
        reason,
        digest,
        row.manual,
        row.extra,
    )
