"""What one student's page says, worked out so that its numbers add up to the exported total."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from textwrap import shorten

from markupsafe import Markup

from hingelab.checks.verdicts import Verdict
from hingelab.course.grading.handed_in import handed_in
from hingelab.course.grading.records import LONGEST_TEXT
from hingelab.course.grading.totals import Student
from hingelab.course.layout import Course
from hingelab.course.marking.rubric import Item, Rubric
from hingelab.course.reports.markup import render
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment

Ticks = Mapping[tuple[str, str], list[int]]
"""By student and question."""


@dataclass(frozen=True)
class Part:
    """An exercise or a question. What staff gave for other work than this is left out."""

    name: str
    title: str
    maximum: float
    score: float
    """Without extra credit."""
    extra: float
    by_staff: bool
    pending: bool
    comment: str
    items: list[Item]


@dataclass(frozen=True)
class Feedback:
    total: float
    maximum: float
    is_final: bool
    sum: list[tuple[float, Part | None, str]]
    """Each step from the maximum to the total, where it arose, and why."""
    exercises: list[tuple[Part, Verdict]]
    answers: list[tuple[Part, Markup]]


@dataclass(frozen=True)
class FeedbackWriter:
    course: Course
    assignment: Assignment
    rubrics: Mapping[str, Rubric]
    ticks: Ticks

    def feedback(self, student: Student, verdicts: list[Verdict]) -> Feedback:
        exercises = [(self._part(student, v.name, v.name, v.max_score), v) for v in verdicts]
        answers = [
            (self._part(student, name, f"Question {number}", worth), self._answer(student, name))
            for number, (name, worth) in enumerate(self.assignment.written_points.items(), 1)
        ]
        standing = student.standing
        is_final = standing.total() is not None
        total, maximum = standing.total(not is_final) or 0.0, standing.maximum(not is_final)

        counted = [(part, _reason(verdict)) for part, verdict in exercises]
        if is_final:
            counted += [(part, "No answer") for part, _ in answers]
        steps: list[tuple[float, Part | None, str]] = []
        for part, reason in counted:
            if round(lost := part.score - part.maximum, 4):
                steps.append((lost, part, "Marked by staff" if part.by_staff else reason))
        steps += [(part.extra, part, "Extra credit") for part, _ in counted if part.extra]
        if fraction := standing.lateness.fraction:
            before = maximum + sum(points for points, _, _ in steps)
            steps.append((total - before, None, f"Late: {100 * fraction:g}% of {before:g}"))
        return Feedback(total, maximum, is_final, steps, exercises, answers)

    def _part(self, student: Student, name: str, title: str, maximum: float) -> Part:
        mark = student.marks[name]
        extra = 0.0 if mark.pending else mark.extra or 0.0
        score = student.standing.automatic.get(name, student.standing.written.get(name))
        ticked = None if mark.reason else self.ticks.get((student.id, name))
        return Part(
            name,
            title,
            maximum,
            score=(score or 0.0) - extra,
            extra=extra,
            by_staff=mark.manual is not None and not mark.pending,
            pending=mark.pending,
            comment="" if mark.reason else mark.comment,
            items=self.rubrics[name].applied(ticked) if ticked else [],
        )

    def _answer(self, student: Student, name: str) -> Markup:
        text = student.record.written[name]
        if text is None and self.assignment.is_task(name):
            return render("Staff mark this from the whole of your work.")
        if text is None:
            return render("Nothing stands under the question, so staff read the rest of your work.")
        # The record has no pictures, and only the start of a long answer.
        if "picture" in text.lower() or len(text) > LONGEST_TEXT:
            with suppress(UserError):
                whole = handed_in(self.course, self.assignment, student.id).answers[name]
                return render(whole.text, whole.pictures)
        return render(text or "No answer.")


def _reason(verdict: Verdict) -> str:
    if verdict.status != "failed":
        return "Not attempted"
    if verdict.diagnoses:
        return ", ".join(map(verdict.title, verdict.diagnoses))
    if not verdict.findings:
        return verdict.missed
    first_sentence = verdict.findings[0][1].partition("\n")[0].partition(". ")[0]
    return shorten(first_sentence.rstrip(".:").replace("`", ""), 80, placeholder="…")
