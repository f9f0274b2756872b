"""Staff's marks in nbgrader's tables, and the triggers that see formgrader change them.

Nothing here commits: the caller decides what belongs in one transaction.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from hingelab.course.marking.rubric import read_rubric
from hingelab.course.nbgrader.database import Database

TABLES = [
    # `source` is the item as last seen in source/, and NULL for one added at the desk.
    """CREATE TABLE IF NOT EXISTS hingelab_rubric (
        id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT, cell TEXT,
        text TEXT, share REAL, removed INTEGER DEFAULT 0, source TEXT)""",
    """CREATE TABLE IF NOT EXISTS hingelab_ticks (
        assignment TEXT, student TEXT, cell TEXT, items TEXT,
        PRIMARY KEY (assignment, cell, student))""",
    # The rows of one action share its number. One from outside has neither number nor `who`.
    """CREATE TABLE IF NOT EXISTS hingelab_log (
        id INTEGER PRIMARY KEY AUTOINCREMENT, action INTEGER,
        at TEXT DEFAULT CURRENT_TIMESTAMP, who TEXT, what TEXT,
        assignment TEXT, student TEXT, cell TEXT, field TEXT, old, new,
        items TEXT, digest TEXT, disputed INTEGER DEFAULT 0, undone INTEGER DEFAULT 0)""",
    "CREATE INDEX IF NOT EXISTS hingelab_log_action ON hingelab_log (action)",
    "CREATE INDEX IF NOT EXISTS hingelab_log_disputed ON hingelab_log (assignment) WHERE disputed",
    """CREATE TABLE IF NOT EXISTS hingelab_lease (
        tab TEXT PRIMARY KEY, who TEXT, answer TEXT, until REAL)""",
]

_OWNER = """FROM submitted_notebook AS notebook
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id
    JOIN base_cell AS cell ON cell.id = OLD.cell_id WHERE notebook.id = OLD.notebook_id"""
_ITS_TICKS = f"""FROM hingelab_ticks WHERE (assignment, cell, student) =
    (SELECT assignment.name, cell.name, student_id {_OWNER})"""


def _trigger(table: str, column: str, field: str, disputed: str) -> str:
    # Ticks no longer explain a score that was changed, so they move to the log.
    ticks = f"(SELECT items {_ITS_TICKS})" if field == "score" else "NULL"
    forget = f"DELETE {_ITS_TICKS};" if field == "score" else ""
    return f"""CREATE TRIGGER IF NOT EXISTS hingelab_{field} AFTER UPDATE OF {column} ON {table}
        WHEN nullif(OLD.{column}, '') IS NOT nullif(NEW.{column}, '') BEGIN
        INSERT INTO hingelab_log (assignment, student, cell, field, old, new, items, disputed)
        SELECT assignment.name, student_id, cell.name, '{field}', OLD.{column}, NEW.{column},
            {ticks}, {disputed} {_OWNER};
        {forget} END"""


TRIGGERS = [
    # A mark that is back for review is there to be replaced.
    _trigger(
        "grade", "manual_score", "score", "OLD.manual_score NOT NULL AND NOT OLD.needs_manual_grade"
    ),
    _trigger(
        "grade",
        "extra_credit",
        "extra",
        "coalesce(OLD.extra_credit, 0) <> 0 AND NOT OLD.needs_manual_grade",
    ),
    _trigger("comment", "manual_comment", "comment", "0"),
    f"""CREATE TRIGGER IF NOT EXISTS hingelab_removal BEFORE DELETE ON grade BEGIN
        DELETE {_ITS_TICKS}; END""",
]
FIELDS = {"score": "score", "extra": "extra credit", "comment": "comment"}


def install(db: Database) -> None:
    for statement in TABLES + TRIGGERS:
        db.execute(statement)


class Mark(NamedTuple):
    """What staff gave one answer or exercise."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    items: list[int] | None = None
    """The rubric items that gave the score; None if it was typed."""
    pending: bool = False


class Row(NamedTuple):
    student: str
    cell: str
    automatic: float | None
    mark: Mark
    grade_id: str
    comment_id: str | None

    @property
    def waits(self) -> bool:
        return self.mark.pending or (self.mark.score is None and self.automatic is None)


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


def read_rows(
    db: Database, assignment: str, cell: str = "", student: str = "", waiting: bool = False
) -> list[Row]:
    """Of one cell, one student or all. An exercise's comment is on the cell with its code."""
    conditions = ["assignment.name = :assignment"]
    if cell:
        conditions.append("cell.name = :cell")
    if student:
        conditions.append("student_id = :student")
    if waiting:
        conditions.append("(needs_manual_grade OR coalesce(manual_score, auto_score) IS NULL)")
    rows = db.run(
        f"""SELECT student_id, cell.name, auto_score, grade.id, comment.id, manual_score,
            extra_credit, manual_comment, ticks.items, needs_manual_grade
        FROM assignment
        CROSS JOIN notebook ON notebook.assignment_id = assignment.id
        CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id
        CROSS JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
        CROSS JOIN submitted_notebook AS handed
            ON handed.assignment_id = submission.id AND handed.notebook_id = notebook.id
        CROSS JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = handed.id
        LEFT JOIN base_cell AS commented ON commented.notebook_id = notebook.id
            AND commented.name IN (cell.name, cell.name || '_code')
            AND commented.type <> 'GradeCell'
        LEFT JOIN comment ON comment.cell_id = commented.id AND comment.notebook_id = handed.id
        LEFT JOIN hingelab_ticks AS ticks ON ticks.assignment = assignment.name
            AND ticks.cell = cell.name AND ticks.student = student_id
        WHERE {" AND ".join(conditions)}""",
        assignment=assignment,
        cell=cell,
        student=student,
    )
    return [
        Row(who, name, auto, Mark(score, extra, text or "", _loads(items), bool(pending)), *ids)
        for who, name, auto, *ids, score, extra, text, items, pending in rows
    ]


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


def rescale(db: Database, assignment: str, cell: str, maximum: float) -> set[str]:
    """After a cell's points changed. Returns the students whose marks followed its rubric."""
    with action(db, "hingelab grade", f"Rescaled to {maximum:g} points"):
        follow_rubric(db, assignment, cell, maximum)
    return {student for student, name in read_ticks(db, assignment) if name == cell}


@dataclass(frozen=True)
class Overwritten:
    """A score or extra credit that was lost outside the desk, and that nobody has looked at."""

    student: str
    cell: str
    field: str
    old: float
    new: float | None
    items: list[int] | None

    @property
    def change(self) -> str:
        verb = "erased" if self.new is None else "replaced"
        ending = "" if self.new is None else f" with {self.new:g}"
        return f"Formgrader {verb} the {FIELDS[self.field]} of {self.old:g}{ending}"

    def __str__(self) -> str:
        return f"{self.student}, {self.cell}: {self.change}."


def overwritten(db: Database, assignment: str) -> list[Overwritten]:
    """The first value that each mark lost, unless it has been put back."""
    first: dict[tuple[str, str, str], tuple[float, str | None]] = {}
    for student, cell, field, old, items in db.execute(
        """SELECT student, cell, field, old, items FROM hingelab_log
        WHERE assignment = ? AND disputed ORDER BY id""",
        (assignment,),
    ):
        first.setdefault((student, cell, field), (old, items))
    lost = []
    for (student, cell, field), (old, items) in first.items():
        for row in read_rows(db, assignment, cell, student):
            new = getattr(row.mark, field)
            if new != old:
                lost.append(Overwritten(student, cell, field, old, new, _loads(items)))
    return lost
