"""Saves results as nbgrader's grades, a batch in one transaction, and reads staff's marks."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from hingelab.checks.verdicts import Result
from hingelab.course.grading.records import Graded, Mark, Record
from hingelab.course.grading.review import GradeRow, mark_of, reason_after_regrade
from hingelab.course.layout import Course
from hingelab.course.nbgrader.database import Database, open_database
from hingelab.course.nbgrader.registration import register
from hingelab.course.nbgrader.upgrade import upgrade
from hingelab.notebooks.assignment import Assignment

INTERRUPTED = "Grading was interrupted. Run `hingelab grade` again."
# CROSS JOIN fixes the order, in which each step has an index.
SUBMITTED = """assignment
    CROSS JOIN notebook AS given ON given.assignment_id = assignment.id
        AND assignment.name = :assignment
    CROSS JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
    CROSS JOIN submitted_notebook AS notebook
        ON notebook.assignment_id = submission.id AND notebook.notebook_id = given.id"""
CELLS = f"{SUBMITTED} CROSS JOIN base_cell AS cell ON cell.notebook_id = given.id"
EPOCH = datetime(1970, 1, 1)  # SQLAlchemy stores a duration as the time that long after it


@contextmanager
def open_gradebook(course: Course, assignment: Assignment) -> Iterator["Gradebook"]:
    with open_database(course.gradebook) as database:
        upgrade(database, course, assignment)
        yield Gradebook(database, assignment)


class Gradebook:
    """One assignment's part of the gradebook."""

    def __init__(self, database: Database, assignment: Assignment) -> None:
        self.database, self._assignment = database, assignment
        self._points = assignment.points | assignment.written_points

    def _sql(self, statement: str, **values: Any) -> sqlite3.Cursor:
        return self.database.run(statement, assignment=self._assignment.id, **values)

    def register(self, course_id: str) -> None:
        """Needed before saving."""
        self._rows = register(self.database, self._assignment, course_id)

    def fingerprints(self) -> dict[str, str]:
        """Of what was graded, for each student whose grades staff have not removed since."""
        rows = self._sql(f"""SELECT student, fingerprint FROM hingelab_record
            WHERE assignment = :assignment AND student NOT IN (
                SELECT student FROM hingelab_basis WHERE assignment = :assignment
                EXCEPT SELECT student_id FROM {SUBMITTED})""")
        return dict(rows)

    def students(self) -> list[str]:
        """Those who have grades."""
        return [student for (student,) in self._sql(f"SELECT student_id FROM {SUBMITTED}")]

    def due_dates(self) -> tuple[datetime | None, dict[str, timedelta]]:
        """The due date, in UTC, and the extensions that were set through nbgrader."""
        row = self._sql("SELECT duedate FROM assignment WHERE name = :assignment").fetchone()
        rows = self._sql(f"SELECT student_id, extension FROM {SUBMITTED} WHERE extension NOT NULL")
        extensions = {student: datetime.fromisoformat(end) - EPOCH for student, end in rows}
        return datetime.fromisoformat(row[0]) if row and row[0] else None, extensions

    def invalidate(self, students: Iterable[str]) -> None:
        """Until their new result is saved, the old one must not be exported."""
        with self.database:
            self.database.executemany(
                """UPDATE hingelab_record SET fingerprint = NULL
                WHERE (assignment, student) = (?, ?)""",
                [(self._assignment.id, student) for student in students],
            )

    def save(self, batch: Iterable[Graded], fingerprints: Mapping[str, str]) -> None:
        with self.database:
            self.database.execute("BEGIN IMMEDIATE")  # no mark may slip in between read and write
            for graded in batch:
                record = graded.record
                student = record.result.id
                # Without a score there are no rows either: formgrader would show them as 0.
                if record.result.status == "graded":
                    self._save_grades(graded, self._put_submission(record))
                self._sql(
                    """INSERT OR REPLACE INTO hingelab_record
                    VALUES (:assignment, :student, :fingerprint, NULL, :record)""",
                    student=student,
                    fingerprint="" if record.result.status == "error" else fingerprints[student],
                    record=record.dumps(),
                )

    def _put_submission(self, record: Record) -> str:
        """Returns the id of its notebook's row."""
        student, origin = self.database.put("student", {"id": record.result.id}), record.origin
        self._sql(
            """UPDATE student SET last_name = coalesce(last_name, :name),
            lms_user_id = coalesce(lms_user_id, :lms_id) WHERE id = :id""",
            id=student,
            name=origin.name if origin.lms else None,
            lms_id=origin.lms_id if origin.lms == "canvas" else None,
        )
        time = origin.submitted_at and f"{datetime.fromisoformat(origin.submitted_at):%F %T.%f}"
        key = {"assignment_id": self._rows.assignment, "student_id": student}
        submission = self.database.put("submitted_assignment", key, timestamp=time)
        key = {"notebook_id": self._rows.notebook, "assignment_id": submission}
        return self.database.put("submitted_notebook", key)

    def _save_grades(self, graded: Graded, notebook: str) -> None:
        """Staff's marks and comments stay as they are, but may go back for review."""
        record, student = graded.record, graded.record.result.id
        before = self._grade_rows(student).get(student, {})
        scores: dict[str, float | None] = {v.name: v.score for v in record.result.exercises}
        scores |= {name: 0.0 if text == "" else None for name, text in record.written.items()}
        grades, bases = [], []
        for name, score in scores.items():
            content, points = graded.contents[name], self._points[name]
            reason = reason_after_regrade(self._assignment, name, before.get(name), graded, score)
            grades.append((uuid4().hex, self._rows.graded[name], notebook, score, bool(reason)))
            bases.append((self._assignment.id, student, name, record.work, content, points, reason))
        self.database.executemany(
            """INSERT INTO grade (id, cell_id, notebook_id, auto_score, needs_manual_grade)
            VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE
            SET auto_score = excluded.auto_score,
                needs_manual_grade = excluded.needs_manual_grade""",
            grades,
        )
        self.database.executemany(
            "INSERT OR REPLACE INTO hingelab_basis VALUES (?, ?, ?, ?, ?, ?, ?)", bases
        )
        self.database.executemany(
            """INSERT INTO comment (id, cell_id, notebook_id, auto_comment) VALUES (?, ?, ?, ?)
            ON CONFLICT (cell_id, notebook_id) DO UPDATE
            SET auto_comment = excluded.auto_comment""",
            [
                (
                    uuid4().hex,
                    cell,
                    notebook,
                    "No response." if record.written.get(name) == "" else None,
                )
                for name, cell in self._rows.commented.items()
            ],
        )

    def records(self, student: str | None = None) -> dict[str, Record]:
        records = {}
        one = "AND student = :student" if student else ""
        for who, fingerprint, text in self._sql(
            f"""SELECT student, fingerprint, record FROM hingelab_record
            WHERE assignment = :assignment {one} ORDER BY student""",
            student=student,
        ):
            records[who] = Record.loads(text)
            if fingerprint is None:
                result = Result(who, "error", self._assignment.max_score, message=INTERRUPTED)
                records[who] = replace(records[who], result=result, work="")
        return records

    def marks(
        self, student: str | None = None, cell: str | None = None
    ) -> dict[str, dict[str, Mark]]:
        """By student and cell. A comment on an exercise's code goes with its mark."""
        return {
            who: {name: mark_of(row, self._points[name]) for name, row in rows.items()}
            for who, rows in self._grade_rows(student, cell).items()
        }

    def digests(self, student: str) -> dict[str, str]:
        """Of what each of the student's marks would be given for now."""
        return {name: mark.digest for name, mark in self.marks(student).get(student, {}).items()}

    def _grade_rows(
        self, student: str | None = None, cell: str | None = None
    ) -> dict[str, dict[str, GradeRow]]:
        one_student = "AND student_id = :student" if student else ""
        one_cell = "AND cell.name = :cell" if cell else ""
        comments = {
            (who, name): text
            for who, name, text in self._sql(
                f"""SELECT student_id, cell.name, manual_comment FROM {CELLS}
                CROSS JOIN comment
                    ON comment.cell_id = cell.id AND comment.notebook_id = notebook.id
                WHERE manual_comment <> '' {one_student}""",
                student=student,
            )
        }
        commented = {name: self._assignment.code_cell(name) for name in self._assignment.points}
        rows: dict[str, dict[str, GradeRow]] = defaultdict(dict)
        for who, name, *columns in self._sql(
            f"""SELECT student_id, cell.name, auto_score, manual_score, extra_credit,
                needs_manual_grade, work, content, reason, points
            FROM {CELLS}
            CROSS JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = notebook.id
            LEFT JOIN hingelab_basis AS basis ON basis.assignment = :assignment
                AND basis.student = student_id AND basis.cell = cell.name
            WHERE true {one_student} {one_cell}""",
            student=student,
            cell=cell,
        ):
            if name in self._points:
                comment = comments.get((who, commented.get(name, name)), "")
                rows[who][name] = GradeRow(comment, *columns)
        return rows

    def save_penalties(self, penalties: Mapping[str, float]) -> None:
        notebooks = dict(self._sql(f"SELECT student_id, notebook.id FROM {SUBMITTED}"))
        with self.database:
            self.database.executemany(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [(points or None, notebooks[student]) for student, points in penalties.items()],
            )
