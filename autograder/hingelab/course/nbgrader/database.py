"""Opens nbgrader's gradebook file, and creates it where there is none.

Rows go in by SQL, because importing nbgrader alone takes longer than grading a small class. The
tests read every row back through nbgrader's own API.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from hingelab.errors import UserError

COURSE_ID = "hingelab"
# In the gradebook itself, so that a record and its grades are committed together.
OUR_TABLES = [
    # `fingerprint` is NULL while a record is being replaced. Only version 0.1 filled `answers`.
    """CREATE TABLE IF NOT EXISTS hingelab_record (
        assignment TEXT, student TEXT, fingerprint TEXT, answers TEXT, record TEXT,
        PRIMARY KEY (assignment, student))""",
    # What each of nbgrader's grades stands on, and why it needs a person, if it does.
    """CREATE TABLE IF NOT EXISTS hingelab_basis (
        assignment TEXT, student TEXT, cell TEXT, work TEXT, content TEXT, points REAL,
        reason TEXT, PRIMARY KEY (assignment, student, cell)) WITHOUT ROWID""",
]


class Database(sqlite3.Connection):
    def run(self, statement: str, **values: Any) -> sqlite3.Cursor:
        return self.execute(statement, values)

    def put(self, table: str, key: Mapping[str, Any], **values: Any) -> str:
        """Update the row with this key, or add it. Returns its id."""
        where = " AND ".join(f"{column} = :{column}" for column in key)
        row = self.execute(f"SELECT id FROM {table} WHERE {where}", key).fetchone()
        fields = {"id": row[0] if row else uuid4().hex, **key, **values}
        if not row:
            slots = ", ".join(f":{column}" for column in fields)
            self.execute(f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({slots})", fields)
        elif values:
            changes = ", ".join(f"{column} = :{column}" for column in values)
            self.execute(f"UPDATE {table} SET {changes} WHERE id = :id", fields)
        return str(fields["id"])


@contextmanager
def open_database(path: Path) -> Iterator[Database]:
    from hingelab.course.nbgrader.marking_tables import install

    try:
        if not path.exists():
            _create(path.resolve())
        with closing(sqlite3.connect(path, timeout=60, factory=Database)) as database:
            database.execute("BEGIN")  # one write to the disk, and none if all is there
            for statement in OUR_TABLES:
                database.execute(statement)
            install(database)
            database.commit()
            yield database
    except sqlite3.Error as error:
        raise UserError(f"{path} cannot be used: {error}.") from error


def _create(path: Path) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
    draft = path.with_name(f"{path.name}.partial")
    for leftover in (draft, draft.with_name(f"{draft.name}-journal")):
        leftover.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as database:
        database.executescript(f"BEGIN; {schema} COMMIT;")
    draft.replace(path)
