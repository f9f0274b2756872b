"""What the tutor found in each student's code, kept until that work is graded again."""

import json

from hingelab.checks.verdicts import Verdict
from hingelab.course.nbgrader.database import Database


def read_places(db: Database, assignment: str, student: str = "") -> dict[str, list[Verdict]]:
    """The verdicts with their places, of those whose work and checks are still the same."""
    rows = db.run(
        f"""SELECT student, verdicts FROM hingelab_places
        JOIN hingelab_record USING (assignment, student, fingerprint)
        WHERE assignment = :assignment {"AND student = :student" if student else ""}""",
        assignment=assignment,
        student=student,
    )
    return {who: [Verdict.from_json(raw) for raw in json.loads(text)] for who, text in rows}


def save_places(
    db: Database, assignment: str, student: str, fingerprint: str, verdicts: list[Verdict]
) -> None:
    text = json.dumps([verdict.as_json() for verdict in verdicts])
    row = (assignment, student, fingerprint, text)
    db.execute("INSERT OR REPLACE INTO hingelab_places VALUES (?, ?, ?, ?)", row)
