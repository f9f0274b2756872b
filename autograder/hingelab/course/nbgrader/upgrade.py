"""Tells the records of hingelab 0.1 what they were given for. No grade or mark is touched."""

import hashlib
import json
import sys
from dataclasses import replace
from shlex import quote

from hingelab.course.grading.grading_key import scoring_digest
from hingelab.course.grading.records import Record
from hingelab.course.grading.store import Submission, stored
from hingelab.course.layout import Course
from hingelab.course.nbgrader.database import Database
from hingelab.course.nbgrader.marks import maxima
from hingelab.notebooks.assignment import Assignment

OLD_RECORDS = """SELECT student, fingerprint, answers, record FROM hingelab_record
    WHERE assignment = ? AND answers NOT NULL"""
IN_REVIEW = """SELECT student_id, cell.name FROM grade
    JOIN base_cell AS cell ON cell.id = grade.cell_id
    JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = ?
    WHERE needs_manual_grade AND manual_score NOT NULL"""


def upgrade(db: Database, course: Course, assignment: Assignment) -> None:
    old_records = db.execute(OLD_RECORDS, [assignment.id]).fetchall()
    if not old_records:
        return
    submissions = {each.student: each for each in stored(course.root, assignment.id)}
    keys = (course.state / "keys" / assignment.id).glob("*")
    key_names = [key.name for key in keys if not key.suffix]
    checks, points = scoring_digest(course, assignment), maxima(db, assignment.id)
    in_review = set(db.execute(IN_REVIEW, [assignment.id]))
    with db:
        for student, fingerprint, answers, text in old_records:
            submission, work = submissions.get(student), ""
            if submission and fingerprint in [_old_print(submission, text, k) for k in key_names]:
                work = submission.digest
            record = replace(Record.loads(text), work=work, checks=checks)
            db.execute(
                """UPDATE hingelab_record SET answers = NULL, record = ?
                WHERE (assignment, student) = (?, ?)""",
                (record.dumps(), assignment.id, student),
            )
            # Those of an earlier attempt, if the last one could not be read.
            marked_work = work if record.result.status == "graded" else ""
            for cell, content in json.loads(answers).items():
                change = "answer_changed" if cell in assignment.written_points else "code_changed"
                reason = change if (student, cell) in in_review else ""
                db.execute(
                    "INSERT OR REPLACE INTO hingelab_basis VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (assignment.id, student, cell, marked_work, content, points.get(cell), reason),
                )
    print(
        f"{assignment.id} was graded by hingelab 0.1, and keeps its grades and marks. "
        f"`hingelab grade {quote(assignment.id)}` applies the present checks.",
        file=sys.stderr,
    )


def _old_print(submission: Submission, record: str, key_name: str) -> str:
    """The fingerprint that 0.1 would give these files. It named its key by its checks' digest."""
    raw = json.loads(record)
    origin = ", ".join(f"{name}={value!r}" for name, value in raw["origin"].items())
    facts = f"{submission.digest!r}, {submission.problem!r}, Origin({origin}), {key_name!r}"
    return hashlib.sha256(f"({facts}, {raw['confined']})".encode()).hexdigest()
