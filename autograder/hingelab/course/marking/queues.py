"""Which answer a marker gets next. Leases are in the gradebook, so two desks share them too."""

import time
from dataclasses import dataclass

from hingelab.course.grading import records
from hingelab.course.marking.desk import Desk
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.marks import Row
from hingelab.errors import UserError

REVIEW = "review"
LEASE_SECONDS = 150  # a tab in the background renews only once a minute


@dataclass(frozen=True)
class Queue:
    name: str
    rows: list[Row]
    waiting: list[bool]
    is_for_reading: bool = False
    """An exercise, or a question worth 0 points: a marker just goes from one to the next."""

    def position(self, row: Row | None) -> int | None:
        places = [(each.student, each.cell) for each in self.rows]
        here = row and (row.student, row.cell)
        return places.index(here) if here in places else None


def read_queue(desk: Desk, name: str) -> Queue:
    if name == REVIEW:
        rows = _for_review(desk)
        return Queue(name, rows, [True] * len(rows))
    if name not in desk.maxima:
        raise UserError(f"{desk.assignment.id} has no question or exercise called {name}.")
    by_student = {row.student: row for row in desk.rows(name)}
    rows = [by_student[student] for student in desk.order(name) if student in by_student]
    # A blank has its 0 already.
    rows = [r for r in rows if r.state.reason or desk.records[r.student].written.get(name) != ""]
    needs_no_marks = name in desk.assignment.points or not desk.maxima[name]
    return Queue(name, rows, [row.state.pending for row in rows], needs_no_marks)


def _for_review(desk: Desk) -> list[Row]:
    lost = {(each.student, each.cell) for each in marks.overwritten(desk.db, desk.assignment)}
    rows = {
        (row.student, cell): row
        for cell in desk.maxima
        for row in desk.rows(cell, suspect=True)
        if row.state.reason in records.REVIEW
    }
    rows |= {(student, cell): row for student, cell in lost for row in desk.rows(cell, student)}
    return sorted(rows.values(), key=lambda row: (row.cell, row.grade_id))


def others_at_work(desk: Desk, tab: str) -> dict[str, str]:
    """Who holds each answer that is open in another tab."""
    leases = desk.db.execute(
        "SELECT answer, who FROM hingelab_lease WHERE tab <> ? AND until > ?", (tab, time.time())
    )
    return dict(leases)


def hold(desk: Desk, tab: str, who: str, row: Row | None) -> None:
    """A tab holds one answer, with its twins, or none."""
    desk.db.execute("DELETE FROM hingelab_lease WHERE tab = ? OR until < ?", (tab, time.time()))
    if row:
        lease = (tab, who, desk.identity(row), time.time() + LEASE_SECONDS)
        desk.db.execute("INSERT INTO hingelab_lease VALUES (?, ?, ?, ?)", lease)


def next_waiting(desk: Desk, queue: Queue, after: Row | None, held: dict[str, str]) -> Row | None:
    free = [
        position
        for position, row in enumerate(queue.rows)
        if queue.waiting[position] and not (held and desk.identity(row) in held)
    ]
    if not free:
        return None
    here = queue.position(after)
    if here is not None:
        return queue.rows[next((position for position in free if position > here), free[0])]
    # A newcomer starts far from a colleague, so that each gets runs of similar answers.
    has_company = len(free) < sum(queue.waiting)
    return queue.rows[free[len(free) // 2 if has_company else 0]]


def neighbour(queue: Queue, row: Row | None, step: int) -> Row | None:
    """Marked or not. The ends are joined."""
    if not queue.rows:
        return None
    here = queue.position(row)
    if here is None:
        return queue.rows[0 if step > 0 else -1]
    return queue.rows[(here + step) % len(queue.rows)]
