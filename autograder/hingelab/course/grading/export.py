"""Each student's standing, as a CSV of our own, and the names of returned feedback."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hingelab.course.grading.deadlines import Lateness
from hingelab.course.lms.downloads import Origin


@dataclass(frozen=True)
class Standing:
    student: str
    origin: Origin
    status: str  # "graded", "unreadable" or "error"
    automatic: dict[str, float]
    written: dict[str, float | None]  # None awaits marking
    max_automatic: float
    max_written: float
    lateness: Lateness

    def points(self, automatic_only: bool = False) -> dict[str, float | None]:
        return {**self.automatic, **({} if automatic_only else self.written)}

    def maximum(self, automatic_only: bool = False) -> float:
        return self.max_automatic + (0 if automatic_only else self.max_written)

    def total(self, automatic_only: bool = False) -> float | None:
        """The points after the late penalty; None without a grade, or before marking is done."""
        points = self.points(automatic_only).values()
        if self.status != "graded" or None in points:
            return None
        return sum(filter(None, points)) * (1 - self.lateness.fraction)


def export_csv(standings: Sequence[Standing], automatic_only: bool = False) -> str:
    names = list(dict.fromkeys(name for each in standings for name in each.points(automatic_only)))
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(
        ["student", "name", "lms_id", "status", *names, "late_percent", "total", "maximum", "note"]
    )
    for each in standings:
        graded, total = each.status == "graded", each.total(automatic_only)
        status = "awaiting marking" if graded and total is None else each.status
        points = [each.points(automatic_only).get(name) if graded else None for name in names]
        numbers = [*points, 100 * each.lateness.fraction, total, each.maximum(automatic_only)]
        writer.writerow(
            [_as_text(text) for text in (each.student, each.origin.name, each.origin.lms_id)]
            + [status]
            + ["" if number is None else f"{round(number, 4):.10g}" for number in numbers]
            + [_as_text(each.lateness.note)]
        )
    return output.getvalue()


def feedback_name(student: str, origin: Origin) -> str:
    """The name under which Canvas or Moodle hands an uploaded page to the right student."""
    # Both split the name at underscores, and Canvas takes the first bare number for the user.
    name = re.sub(r"[_.~]", "", origin.name)[:50]
    if origin.lms == "moodle":
        return f"{name}_{origin.lms_id}_assignsubmission_file_feedback.html"
    if origin.lms == "canvas" and origin.attempt:
        name = f"student{name}" if name.isdigit() or name == "anon" else name
        who = origin.lms_id if origin.lms_id.startswith("anon_") else f"{name}_{origin.lms_id}"
        return f"{who}_{origin.attempt}_feedback.html"
    return f"{student}.html"


def _as_text(text: str) -> str:
    """Keep a spreadsheet from running the text, also one that splits cells at semicolons."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@])", r"\1'", text)
