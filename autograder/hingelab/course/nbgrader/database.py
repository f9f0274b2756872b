"""Opens nbgrader's gradebook file, which nbgrader itself creates.

Rows go in by SQL, because importing nbgrader alone takes longer than grading a class again. The
tests read every row back through nbgrader's own API.
"""

import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch
from uuid import uuid4

from hingelab.errors import UserError

COURSE_ID = "hingelab"
# In the gradebook itself, so that a record and its grades are committed together.
OUR_TABLE = """CREATE TABLE IF NOT EXISTS hingelab_record (
    assignment TEXT, student TEXT, fingerprint TEXT, answers TEXT, record TEXT,
    PRIMARY KEY (assignment, student))"""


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
    if not path.exists():
        _create(path)
    try:
        with closing(sqlite3.connect(path, timeout=60, factory=Database)) as database:
            database.execute(OUR_TABLE)
            yield database
    except sqlite3.Error as error:
        raise UserError(f"{path} cannot be used: {error}.") from error


def _create(path: Path) -> None:
    # An optional part of jsonschema, which would spend half of nbgrader's import on a grammar.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil
    from sqlalchemy.exc import SQLAlchemyError

    draft = path.with_name(f"{path.name}.partial")
    for leftover in path.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    # nbgrader would ask an `alembic` on PATH, which is slow and need not be there.
    with patch.object(
        api, "get_alembic_version", ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head
    ):
        try:
            api.Gradebook(f"sqlite:///{draft}", COURSE_ID).close()
        except SQLAlchemyError as error:
            raise UserError(f"{path} cannot be created: {error.__cause__}.") from error
    draft.replace(path)
