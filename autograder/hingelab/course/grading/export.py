"""Each student's standing, and the class's as a CSV of our own."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from hingelab.course.grading.deadlines import Lateness
from hingelab.course.lms.downloads import Origin
from hingelab.errors import UserError

_MOST_LISTED = 20
_ROUNDING = 0.005


@dataclass(frozen=True)
class Standing:
    student: str
    origin: Origin
    status: str  # "graded", "unreadable", "error" or "not graded"
    automatic: dict[str, float]
    written: dict[str, float | None]  # None awaits marking
    max_automatic: float
    max_written: float
    lateness: Lateness
    extra_credit: dict[str, float] = field(default_factory=dict)  # included in the points above
    doubted: bool = False  # the grader's limits may have cost points that staff have not scored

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
        points = [each.points(automatic_only).get(name) if graded else None for name in names]
        numbers = [*points, 100 * each.lateness.fraction, total, each.maximum(automatic_only)]
        writer.writerow(
            [as_text(text) for text in (each.student, each.origin.name, each.origin.lms_id)]
            + [_status(each, automatic_only)]
            + ["" if number is None else f"{round(number, 4):.10g}" for number in numbers]
            + [as_text(each.lateness.note)]
        )
    return output.getvalue()


def missing_totals(standings: Sequence[Standing], automatic_only: bool) -> list[str]:
    """What staff are told if the CSV is partial."""
    cases = defaultdict(list)
    for each in standings:
        if each.total(automatic_only) is None:
            cases[_status(each, automatic_only)].append(each.student)
    missing = sum(map(len, cases.values()))
    lines = [counted(f"No total, {status}", students) for status, students in cases.items()]
    heading = f"This export is partial: {missing} of {len(standings)} students have no total."
    return [heading, *lines] if lines else []


def require_possible(standings: Sequence[Standing], automatic_only: bool) -> None:
    """The last guard: whatever went wrong before, no impossible grade leaves."""
    for each in standings:
        points = each.points(automatic_only)
        earned = sum(filter(None, points.values()))
        extra = sum(max(each.extra_credit.get(name, 0), 0) for name in points)
        maximum = each.maximum(automatic_only)
        possible = -_ROUNDING <= earned <= maximum + extra + _ROUNDING
        if each.total(automatic_only) is not None and not possible:
            raise UserError(
                f"{each.student} has {earned:g} of {maximum:g} points, with {extra:g} of extra "
                "credit. Correct their marks; points above the maximum belong in extra credit."
            )


def counted(case: str, students: Sequence[str], every: bool = False) -> str:
    shown = list(students)
    if not every and len(shown) > _MOST_LISTED:
        shown[_MOST_LISTED:] = ["..."]
    return f"{case}: {len(students)} ({', '.join(shown)})"


def _status(standing: Standing, automatic_only: bool) -> str:
    waits = standing.status == "graded" and standing.total(automatic_only) is None
    return "awaiting marking" if waits else standing.status


def as_text(text: str) -> str:
    """Keep a spreadsheet from running the text, also one that splits cells at semicolons."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@])", r"\1'", text)
