"""Staff's marks in nbgrader's tables, with the rubric items that gave them and their log.

Nothing here commits: the caller decides what belongs in one transaction.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import shorten
from typing import Any, NamedTuple

from hingelab.course.grading import records
from hingelab.course.grading.records import Record
from hingelab.course.grading.review import GradeRow, mark_of
from hingelab.course.marking.rubric import read_rubric
from hingelab.course.nbgrader.database import Database
from hingelab.notebooks.assignment import Assignment

FIELDS = {"score": "score", "extra": "extra credit", "comment": "comment"}


class Mark(NamedTuple):
    """What staff gave one answer or exercise."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    items: list[int] | None = None
    """The rubric items that gave the score; None if it was typed."""
    pending: bool = False

    def as_given(self) -> "Mark":
        """Without a score that merely follows the rubric's weights."""
        return self if self.items is None else self._replace(score=None)


class Row(NamedTuple):
    student: str
    cell: str
    mark: Mark
    state: records.Mark
    """What the grader makes of it: whether it waits, why, and what it is given for."""
    grade_id: str
    comment_id: str | None
    comment_cell: str


def maxima(db: Database, assignment: str) -> dict[str, float]:
    """The points of each graded cell, as of the last run."""
    rows = db.execute(
        """SELECT cell.name, max_score FROM base_cell AS cell
        JOIN (SELECT id, max_score FROM grade_cells UNION SELECT id, max_score FROM task_cells)
            USING (id)
        JOIN notebook ON notebook.id = cell.notebook_id
        JOIN assignment ON assignment.id = notebook.assignment_id AND assignment.name = ?""",
        (assignment,),
    )
    return dict(rows)


def fingerprints(db: Database, assignment: str) -> dict[str, str]:
    """Of each student's work and its checks, unless it is being graded again."""
    query = "SELECT student, fingerprint FROM hingelab_record WHERE assignment = ?"
    return {student: known for student, known in db.execute(query, (assignment,)) if known}


def graded_record(db: Database, assignment: str, student: str) -> Record | None:
    """None unless the student's present work has a score."""
    found = db.execute(
        """SELECT record FROM hingelab_record
        WHERE assignment = ? AND student = ? AND fingerprint NOT NULL""",
        (assignment, student),
    ).fetchone()
    record = Record.loads(found[0]) if found else None
    return record if record and record.result.status == "graded" else None


def read_rows(
    db: Database,
    assignment: str,
    cell: str,
    student: str = "",
    comment_cell: str = "",
    suspect: bool = False,
) -> list[Row]:
    """Of one student or all. An exercise's comment is on the cell that holds its code.

    `suspect` leaves out most of the rows that cannot be up for review.
    """
    only = " AND student_id = :student" if student else ""
    if suspect:
        only += """ AND (manual_score NOT BETWEEN 0 AND :points OR needs_manual_grade
            AND coalesce(manual_score, extra_credit, manual_comment) NOT NULL)"""
    points, comment_cell = maxima(db, assignment).get(cell, 0), comment_cell or cell
    # CROSS JOIN fixes the order, in which each step has an index.
    found = db.run(
        f"""SELECT student_id, grade.id, comment.id, ticks.items, coalesce(manual_comment, ''),
            auto_score, manual_score, extra_credit, needs_manual_grade, work, content, reason
        FROM assignment
        CROSS JOIN notebook ON notebook.assignment_id = assignment.id
        CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id AND cell.name = :cell
            AND cell.type <> 'SolutionCell'
        LEFT JOIN base_cell AS commented ON commented.notebook_id = notebook.id
            AND commented.name = :comment_cell AND commented.type <> 'GradeCell'
        CROSS JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
        CROSS JOIN submitted_notebook AS handed
            ON handed.assignment_id = submission.id AND handed.notebook_id = notebook.id
        CROSS JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = handed.id
        LEFT JOIN comment ON comment.cell_id = commented.id AND comment.notebook_id = handed.id
        LEFT JOIN hingelab_ticks AS ticks
            ON (ticks.assignment, ticks.cell, ticks.student) = (:assignment, :cell, student_id)
        LEFT JOIN hingelab_basis AS basis
            ON (basis.assignment, basis.cell, basis.student) = (:assignment, :cell, student_id)
        WHERE assignment.name = :assignment {only}""",
        assignment=assignment,
        cell=cell,
        student=student,
        comment_cell=comment_cell,
        points=points,
    )
    rows = []
    for who, grade_id, comment_id, items, *columns in found:
        grade = GradeRow(*columns)
        mark = Mark(grade.manual, grade.extra, grade.comment, _loads(items), bool(grade.flagged))
        state = mark_of(grade, points)
        rows.append(Row(who, cell, mark, state, grade_id, comment_id, comment_cell))
    return rows


def _loads(items: str | None) -> list[int] | None:
    return None if items is None else [int(each) for each in items.split()]


def read_ticks(db: Database, assignment: str) -> dict[tuple[str, str], list[int]]:
    """By student and cell."""
    rows = db.execute(
        "SELECT student, cell, items FROM hingelab_ticks WHERE assignment = ?", (assignment,)
    )
    return {(student, cell): _loads(items) or [] for student, cell, items in rows}


def write_mark(db: Database, assignment: str, row: Row, mark: Mark) -> None:
    db.execute(
        "UPDATE grade SET manual_score = ?, extra_credit = ?, needs_manual_grade = ? WHERE id = ?",
        (mark.score, mark.extra, mark.pending, row.grade_id),
    )
    if mark.comment != row.mark.comment:
        db.execute(
            "UPDATE comment SET manual_comment = ? WHERE id = ?",
            (mark.comment or None, row.comment_id),
        )
    key = (assignment, row.student, row.cell)
    if mark.items is None:
        db.execute("DELETE FROM hingelab_ticks WHERE (assignment, student, cell) = (?, ?, ?)", key)
    else:
        items = " ".join(map(str, mark.items))
        db.execute("INSERT OR REPLACE INTO hingelab_ticks VALUES (?, ?, ?, ?)", (*key, items))


@contextmanager
def action(db: Database, who: str, what: str) -> Iterator[int]:
    """Signs what is logged inside, which would otherwise count as formgrader's doing."""
    if not db.in_transaction:
        db.execute("BEGIN IMMEDIATE")
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM hingelab_log").fetchone()
    (latest,) = db.execute("SELECT coalesce(max(action), 0) FROM hingelab_log").fetchone()
    yield latest + 1
    db.execute(
        "UPDATE hingelab_log SET action = ?, who = ?, what = ?, disputed = 0 WHERE id > ?",
        (latest + 1, who, what, last),
    )


def follow_rubric(db: Database, assignment: str, cell: str, maximum: float) -> int:
    """Scores anew every mark that was given by the rubric. Returns how many changed."""
    rubric, changed = read_rubric(db, assignment, cell, maximum), 0
    for row in read_rows(db, assignment, cell):
        if row.mark.items is None:
            continue
        score = rubric.score(row.mark.items)
        if score != row.mark.score:
            write_mark(db, assignment, row, row.mark._replace(score=score))
            changed += 1
    return changed


def follow_rubrics(db: Database, assignment: str) -> None:
    """After marks were brought back that had missed a change of their rubric."""
    with action(db, "hingelab undo", "Followed the rubric"):
        for cell, maximum in maxima(db, assignment).items():
            follow_rubric(db, assignment, cell, maximum)


def rescale(db: Database, assignment: str, cell: str, maximum: float) -> set[str]:
    """After a cell's points changed. Returns the students whose marks followed its rubric."""
    with action(db, "hingelab grade", f"Rescaled to {maximum:g} points"):
        follow_rubric(db, assignment, cell, maximum)
    return {student for student, name in read_ticks(db, assignment) if name == cell}


@dataclass(frozen=True)
class Overwritten:
    """A part of a mark that was lost outside the desk, and that nobody has looked at."""

    student: str
    cell: str
    field: str
    """One of FIELDS."""
    old: Any
    new: Any
    items: list[int] | None

    @property
    def change(self) -> str:
        old = f"“{shorten(self.old, 200)}”" if self.field == "comment" else f"of {self.old:g}"
        if self.new in (None, ""):
            return f"Formgrader erased the {FIELDS[self.field]} {old}"
        new = "another" if self.field == "comment" else f"{self.new:g}"
        return f"Formgrader replaced the {FIELDS[self.field]} {old} with {new}"

    def __str__(self) -> str:
        return f"{self.student}, {self.cell}: {self.change}."


def overwritten(db: Database, assignment: Assignment, only: Row | None = None) -> list[Overwritten]:
    """The first value that each mark lost, unless it has been put back."""
    exercises = {assignment.code_cell(name): name for name in assignment.points}
    first: dict[tuple[str, str, str], tuple[Any, str | None]] = {}
    for student, cell, field, old, items in db.execute(
        """SELECT student, cell, field, old, items FROM hingelab_log
        WHERE assignment = ? AND disputed ORDER BY id""",
        (assignment.id,),
    ):
        if not only or (student == only.student and cell in (only.cell, only.comment_cell)):
            first.setdefault((student, cell, field), (old, items))
    lost = []
    for (student, changed, field), (old, items) in first.items():
        if not graded_record(db, assignment.id, student):
            continue  # no grade of theirs is exported
        cell = exercises.get(changed, changed)
        for row in read_rows(db, assignment.id, cell, student, changed):
            new = getattr(row.mark, field)
            if new != old:
                lost.append(Overwritten(student, cell, field, old, new, _loads(items)))
    return lost


_ITS_LOG = "hingelab_log WHERE assignment = ? AND cell IN (?, ?) AND student = ?"


def _key(assignment: str, row: Row) -> tuple[str, ...]:
    return assignment, row.cell, row.comment_cell, row.student


def disputes(db: Database, assignment: str, row: Row) -> list[int]:
    found = db.execute(f"SELECT id FROM {_ITS_LOG} AND disputed", _key(assignment, row))
    return [number for (number,) in found]


def set_disputes(db: Database, assignment: str, row: Row, numbers: list[int]) -> None:
    flags = [(False, number) for number in disputes(db, assignment, row)]
    flags += [(True, number) for number in numbers]
    db.executemany("UPDATE hingelab_log SET disputed = ? WHERE id = ?", flags)


def last_marker(db: Database, assignment: str, row: Row) -> str:
    """Who last gave this mark, if the log knows. A change of the rubric does not count."""
    found = db.execute(
        f"""SELECT coalesce(who, 'Formgrader') FROM {_ITS_LOG}
        AND (field = 'mark' OR who IS NULL) ORDER BY id DESC""",
        _key(assignment, row),
    ).fetchone()
    return str(found[0]) if found else ""


def last_action(db: Database, assignment: str, row: Row, who: str) -> int | None:
    query = f"SELECT max(action) FROM {_ITS_LOG} AND field = 'mark' AND who = ? AND NOT undone"
    action: int | None = db.execute(query, (*_key(assignment, row), who)).fetchone()[0]
    return action
