"""The classes that a course's configuration puts in place of nbgrader's own."""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jupyter_client.manager import AsyncKernelManager
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin

from hingelab.course.files import write_atomically
from hingelab.course.grading.export import Standing
from hingelab.course.grading.export import as_text as as_text
from hingelab.course.grading.totals import policy_of, read_standings
from hingelab.course.layout import Course
from hingelab.course.lms.export import export
from hingelab.course.nbgrader.commands import course_folders
from hingelab.errors import UserError

NOT_LOADED = (
    "nbgrader_config.py did not load hingelab, so students' code would not be confined. "
    "Mend the error in that file, and keep its call of use_hingelab."
)
OWN_FOLDERS = ("source", "assignments", "solutions")
COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
]


class RefusingExporter(NotebookExporter):
    """Only nbgrader's own conversion gets as far as making this, before it writes anything."""

    def __init__(self, parent: Any, **_: Any) -> None:
        parent.log.error(NOT_LOADED)
        raise NbGraderException(NOT_LOADED)


class TrustedKernels(AsyncKernelManager):
    """A kernel is not confined, so nbgrader may start one only for the course's own notebooks."""

    def __init__(self, **options: Any) -> None:
        folder = Path.cwd().resolve()  # `validate` has changed to the notebook's
        if not course_folders:
            sys.exit(NOT_LOADED)
        own = [(root / name).resolve() for root in course_folders for name in OWN_FOLDERS]
        if folder.parent not in own:
            sys.exit(
                f"nbgrader would run the notebook in {folder} unconfined, so it was not run. "
                "Use `hingelab grade ID --student NAME`."
            )
        super().__init__(**options)


class GradesExport(ExportPlugin):  # type: ignore[misc]
    """nbgrader's table with hingelab's grades: where there is none, the score is empty."""

    def export(self, gradebook: Any) -> None:
        try:
            rows = list(self._rows(Course.at(Path(self.parent.coursedir.root)), gradebook))
        except UserError as error:
            self.parent.fail("%s", error)
        table = io.StringIO()
        writer = csv.DictWriter(table, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(Path(self.to or "grades.csv"), table.getvalue())
        without = sum("score" not in row for row in rows)
        self.log.info(
            "Wrote %s: %d rows, %d without a score.", self.to or "grades.csv", len(rows), without
        )

    def _rows(self, course: Course, gradebook: Any) -> Iterator[dict[str, Any]]:
        people = {student.id: student for student in gradebook.students}
        for entry in gradebook.assignments:
            if self.assignment and entry.name not in map(str, self.assignment):
                continue
            standings = {}
            if any(course.root.glob(f"submitted/*/{entry.name}")) or entry.submissions:
                standings = {each.student: each for each in self._standings(course, entry.name)}
            for student in sorted(people.keys() | standings.keys()):
                if self.student and student not in map(str, self.student):
                    continue
                row = {"assignment": entry.name, "duedate": entry.duedate}
                row |= {"student_id": as_text(student), "max_score": entry.max_score}
                for column in ("last_name", "first_name", "email"):
                    row[column] = as_text(getattr(people.get(student), column, None) or "")
                yield row | _scores(standings.get(student))

    def _standings(self, course: Course, name: str) -> list[Standing]:
        """Stops wherever `hingelab export` would, and gives its notes."""
        assignment = course.assignment(name)
        standings = read_standings(course, assignment)
        _, notes = export(course, assignment, standings, policy_of(course, assignment))
        for note in notes:
            self.log.warning("%s: %s", name, note)
        return standings


def _scores(standing: Standing | None) -> dict[str, Any]:
    if not standing:
        return {"status": "no submission"}
    time = (standing.origin.submitted_at or "").replace("T", " ").removesuffix("+00:00")
    total = standing.total()
    if total is None:
        status = "awaiting marking" if standing.status == "graded" else standing.status
        return {"timestamp": time, "status": status}
    raw = sum(filter(None, standing.points().values()))
    numbers = {"raw_score": raw, "late_submission_penalty": raw - total, "score": total}
    rounded = {name: round(float(number), 4) for name, number in numbers.items()}
    return {"timestamp": time, "status": "graded", **rounded}
