"""The desk's tables in the gradebook, and the triggers that log every change of a mark.

Triggers live in the file itself, so they see what formgrader writes too.
"""

import sqlite3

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
    "CREATE INDEX IF NOT EXISTS hingelab_log_student ON hingelab_log (assignment, student)",
    "CREATE INDEX IF NOT EXISTS hingelab_log_disputed ON hingelab_log (assignment) WHERE disputed",
    """CREATE TABLE IF NOT EXISTS hingelab_places (
        assignment TEXT, student TEXT, fingerprint TEXT, verdicts TEXT,
        PRIMARY KEY (assignment, student))""",
    """CREATE TABLE IF NOT EXISTS hingelab_lease (
        tab TEXT PRIMARY KEY, who TEXT, answer TEXT, until REAL)""",
]

_OWNER = """FROM submitted_notebook AS notebook
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id
    JOIN base_cell AS cell ON cell.id = OLD.cell_id WHERE notebook.id = OLD.notebook_id"""
_ITS_TICKS = f"""FROM hingelab_ticks WHERE (assignment, cell, student) =
    (SELECT assignment.name, cell.name, student_id {_OWNER})"""

# Adding to a comment loses nothing, and in formgrader staff may reword their own.
_DROPS_THE_DESKS_WORDS = """EXISTS (SELECT 1 FROM hingelab_log AS log
    WHERE (log.assignment, log.student, log.cell) = (assignment.name, student_id, cell.name)
    AND field = 'comment' AND who NOT NULL AND instr(OLD.manual_comment, log.new)
    AND NOT instr(coalesce(NEW.manual_comment, ''), log.new))"""
_NEW_ID = """id = lower(hex(randomblob(16))) WHERE (cell_id, notebook_id) IN (
    SELECT cell.id, notebook.id FROM assignment
    JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
    JOIN submitted_notebook AS notebook ON notebook.assignment_id = submission.id
    JOIN base_cell AS cell ON cell.notebook_id = notebook.notebook_id
    WHERE (assignment.name, student_id, cell.name) = (NEW.assignment, NEW.student, NEW.cell))"""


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
    _trigger("comment", "manual_comment", "comment", _DROPS_THE_DESKS_WORDS),
    # Formgrader saves by a row's id. With new ids, a tab left open over a regrade cannot mark
    # an answer that it does not show.
    f"""CREATE TRIGGER IF NOT EXISTS hingelab_regrade BEFORE INSERT ON hingelab_basis
        WHEN EXISTS (SELECT 1 FROM hingelab_basis
            WHERE (assignment, student, cell) = (NEW.assignment, NEW.student, NEW.cell)
            AND (work <> NEW.work AND content <> NEW.content OR points <> NEW.points)) BEGIN
        UPDATE grade SET {_NEW_ID}; UPDATE comment SET {_NEW_ID}; END""",
    f"""CREATE TRIGGER IF NOT EXISTS hingelab_removal BEFORE DELETE ON grade BEGIN
        DELETE {_ITS_TICKS}; END""",
]


def install(db: sqlite3.Connection) -> None:
    for statement in TABLES + TRIGGERS:
        db.execute(statement)
