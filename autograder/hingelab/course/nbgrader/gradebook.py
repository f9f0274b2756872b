"""Saves results as nbgrader's grades, a batch in one transaction, and reads staff's marks."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from hingelab.checks.verdicts import Result
from hingelab.course.grading.records import Mark, Record
from hingelab.course.layout import Course
from hingelab.course.nbgrader.database import Database, open_database
from hingelab.course.nbgrader.registration import register
from hingelab.notebooks.assignment import Assignment

INTERRUPTED = "Grading was interrupted. Run `hingelab grade` again."
SUBMITTED = """submitted_notebook AS notebook
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = :assignment"""


@contextmanager
def open_gradebook(course: Course, assignment: Assignment) -> Iterator["Gradebook"]:
    with open_database(course.gradebook) as database:
        yield Gradebook(database, assignment)


class Gradebook:
    """One assignment's part of the gradebook."""

    def __init__(self, database: Database, assignment: Assignment) -> None:
        self._db, self._assignment = database, assignment

    def _sql(self, statement: str, **values: Any) -> sqlite3.Cursor:
        return self._db.run(statement, assignment=self._assignment.id, **values)

    def register(self) -> None:
        """Needed before saving."""
        self._rows = register(self._db, self._assignment)

    def fingerprints(self) -> dict[str, str]:
        """Of what was graded, for each student whose grades staff have not removed since."""
        rows = self._sql(f"""SELECT student, fingerprint FROM hingelab_record
            WHERE assignment = :assignment
            AND (answers = '{{}}' OR student IN (SELECT student_id FROM {SUBMITTED}))""")
        return dict(rows)

    def students(self) -> list[str]:
        """Those who have grades."""
        return [student for (student,) in self._sql(f"SELECT student_id FROM {SUBMITTED}")]

    def invalidate(self, students: Iterable[str]) -> None:
        """Until their new result is saved, the old one must not be exported."""
        with self._db:
            for student in students:
                self._sql(
                    """UPDATE hingelab_record SET fingerprint = NULL
                    WHERE assignment = :assignment AND student = :student""",
                    student=student,
                )

    def save(self, records: Iterable[Record], fingerprints: Mapping[str, str]) -> None:
        with self._db:
            for record in records:
                student = record.result.id
                row = self._sql(
                    """SELECT answers FROM hingelab_record
                    WHERE assignment = :assignment AND student = :student""",
                    student=student,
                ).fetchone()
                answers = json.loads(row[0]) if row else {}
                # Without a score there are no rows either: nbgrader would export them as 0.
                if record.result.status == "graded":
                    answers = self._save_grades(record, answers)
                self._sql(
                    """INSERT OR REPLACE INTO hingelab_record
                    VALUES (:assignment, :student, :fingerprint, :answers, :record)""",
                    student=student,
                    fingerprint="" if record.result.status == "error" else fingerprints[student],
                    answers=json.dumps(answers),
                    record=record.dumps(),
                )

    def _save_grades(self, record: Record, earlier: Mapping[str, str]) -> dict[str, str]:
        """Staff's marks stay. Returns a digest of each answer, to tell later whether it changed."""
        student, origin = self._db.put("student", {"id": record.result.id}), record.origin
        self._sql(
            """UPDATE student SET last_name = coalesce(last_name, :name),
            lms_user_id = coalesce(lms_user_id, :lms_id) WHERE id = :id""",
            id=student,
            name=origin.name if origin.lms else None,
            lms_id=origin.lms_id if origin.lms == "canvas" else None,
        )
        time = origin.submitted_at and f"{datetime.fromisoformat(origin.submitted_at):%F %T.%f}"
        key = {"assignment_id": self._rows.assignment, "student_id": student}
        submission = self._db.put("submitted_assignment", key, timestamp=time)
        key = {"notebook_id": self._rows.notebook, "assignment_id": submission}
        notebook = self._db.put("submitted_notebook", key)

        scores: dict[str, float | None] = {v.name: v.score for v in record.result.exercises}
        scores |= {name: 0.0 if text == "" else None for name, text in record.written.items()}
        texts = {name: text for name, (_, text) in record.code.items()} | record.written
        digests = {
            name: hashlib.sha256(repr(texts.get(name)).encode()).hexdigest() for name in scores
        }
        for name, score in scores.items():
            self._sql(
                """INSERT INTO grade (id, cell_id, notebook_id, auto_score, needs_manual_grade)
                VALUES (:id, :cell, :notebook, :score, :score IS NULL)
                ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_score = :score,
                needs_manual_grade = CASE
                    WHEN :changed THEN :score IS NULL OR manual_score IS NOT NULL
                    WHEN :score IS NULL OR manual_score IS NOT NULL THEN needs_manual_grade
                    ELSE 0 END""",
                id=uuid4().hex,
                cell=self._rows.graded[name],
                notebook=notebook,
                score=score,
                changed=earlier.get(name) != digests[name],
            )
        for name, cell in self._rows.commented.items():
            comment = "No response." if record.written.get(name) == "" else None
            self._db.put(
                "comment", {"cell_id": cell, "notebook_id": notebook}, auto_comment=comment
            )
        return digests

    def records(self) -> dict[str, Record]:
        records = {}
        for student, fingerprint, text in self._sql(
            """SELECT student, fingerprint, record FROM hingelab_record
            WHERE assignment = :assignment ORDER BY student"""
        ):
            record = Record.loads(text)
            if fingerprint is None:
                record = replace(record, result=Result(student, "error", message=INTERRUPTED))
            records[student] = record
        return records

    def marks(self) -> dict[str, dict[str, Mark]]:
        """By student and cell. A comment on an exercise's code goes with its mark."""
        comments = {
            (student, cell.removesuffix("_code")): text
            for student, cell, text in self._sql(f"""SELECT student_id, cell.name, manual_comment
                FROM {SUBMITTED} JOIN comment ON comment.notebook_id = notebook.id
                JOIN base_cell AS cell ON cell.id = cell_id WHERE manual_comment IS NOT NULL""")
        }
        marks: dict[str, dict[str, Mark]] = defaultdict(dict)
        for student, cell, manual, automatic, extra, pending in self._sql(
            f"""SELECT student_id, cell.name, manual_score, auto_score, extra_credit,
            needs_manual_grade FROM {SUBMITTED} JOIN grade ON grade.notebook_id = notebook.id
            JOIN base_cell AS cell ON cell.id = cell_id"""
        ):
            score = automatic if manual is None else manual
            marks[student][cell] = Mark(
                (score or 0) + (extra or 0),
                bool(pending) or score is None,  # a comment alone does not mark an answer
                automatic,
                comments.get((student, cell), ""),
            )
        return marks

    def save_penalties(self, penalties: Mapping[str, float]) -> None:
        notebooks = dict(self._sql(f"SELECT student_id, notebook.id FROM {SUBMITTED}"))
        with self._db:
            self._db.executemany(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [(points or None, notebooks[student]) for student, points in penalties.items()],
            )
