"""Saves some students' rows of one assignment, and puts them back."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.database import Database, open_database

_CHOSEN = "(SELECT value FROM json_each(:students))"
_SUBMISSIONS = f"""(SELECT id FROM main.submitted_assignment WHERE student_id IN {_CHOSEN}
    AND assignment_id IN (SELECT id FROM main.assignment WHERE name = :assignment))"""
_NOTEBOOKS = f"(SELECT id FROM main.submitted_notebook WHERE assignment_id IN {_SUBMISSIONS})"
# In the order of deletion, since each finds its rows through those below it.
_NBGRADER = {
    "grade": f"notebook_id IN {_NOTEBOOKS}",
    "comment": f"notebook_id IN {_NOTEBOOKS}",
    "submitted_notebook": f"id IN {_NOTEBOOKS}",
    "submitted_assignment": f"id IN {_SUBMISSIONS}",
}
_IDLE_STUDENTS = f"id IN {_CHOSEN} AND id NOT IN (SELECT student_id FROM main.submitted_assignment)"


def save_rows(gradebook: Path, assignment: str, students: Sequence[str], target: Path) -> None:
    if not gradebook.exists():
        return
    values = {"assignment": assignment, "students": json.dumps(students)}
    with open_database(gradebook) as database:
        database.execute("ATTACH ? AS saved", (str(target),))
        with database:
            database.execute("BEGIN")
            for table, rows in (_tables(database) | {"student": f"id IN {_CHOSEN}"}).items():
                copy = f"CREATE TABLE saved.{table} AS SELECT * FROM main.{table} WHERE {rows}"
                database.execute(copy, values)


def restore_rows(gradebook: Path, assignment: str, students: Sequence[str], source: Path) -> None:
    """In one transaction. Without a file at `source`, the students had no rows."""
    if not gradebook.exists():
        return
    values = {"assignment": assignment, "students": json.dumps(students)}
    with open_database(gradebook) as database:
        database.execute("ATTACH ? AS saved", (str(source),))
        with database:
            tables = _tables(database) | {"student": _IDLE_STUDENTS}
            for table, rows in tables.items():
                database.execute(f"DELETE FROM main.{table} WHERE {rows}", values)
            for table in tables:
                if columns := ", ".join(_columns(database, table, "saved")):
                    database.execute(
                        f"INSERT OR IGNORE INTO main.{table} ({columns})"
                        f" SELECT {columns} FROM saved.{table}"
                    )
            marks.follow_rubrics(database, assignment)  # which may have changed meanwhile


def graded_origins(gradebook: Path, assignment: str) -> dict[str, dict[str, Any]]:
    """Where each student's work came from, as of their last grade."""
    if not gradebook.exists():
        return {}
    with open_database(gradebook) as database:
        rows = database.execute(
            """SELECT student, json_extract(record, '$.origin') FROM hingelab_record
            WHERE assignment = ?""",
            (assignment,),
        )
        return {student: json.loads(origin) for student, origin in rows}


def _tables(database: Database) -> dict[str, str]:
    """nbgrader's, and each of ours that has a row for a student's assignment."""
    names = database.execute("SELECT name FROM main.sqlite_master WHERE name GLOB 'hingelab_*'")
    ours = [
        name
        for (name,) in names.fetchall()
        if {'"assignment"', '"student"'} <= set(_columns(database, name, "main"))
    ]
    return _NBGRADER | dict.fromkeys(ours, f"assignment = :assignment AND student IN {_CHOSEN}")


def _columns(database: Database, table: str, schema: str) -> list[str]:
    rows = database.execute("SELECT name FROM pragma_table_info(?, ?)", (table, schema))
    return [f'"{name}"' for (name,) in rows]
