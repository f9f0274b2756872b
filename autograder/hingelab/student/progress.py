"""`progress()`: the score of each notebook of the course, and what to do next."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hingelab.checks.folder import practice_keys
from hingelab.checks.submission import score_here
from hingelab.checks.verdicts import Result, Verdict
from hingelab.checks.work import Work
from hingelab.notebooks.answers import written_answers
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.shipped import is_one_file
from hingelab.student import kernel
from hingelab.student.lookup import course_near, other_version
from hingelab.student.notebook import judge_live, say
from hingelab.student.saved import Saved, saved_notebooks, work_on


@dataclass
class Row:
    """One assignment."""

    score: float
    marks: str
    notes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    """What is left to do, in order."""


def progress() -> None:
    """Show the score of each notebook of the course, and what to do next."""
    names = {
        name: value
        for name, value in kernel.names(sys._getframe(1)).items()
        if callable(value) and not kernel.was_fetched(value)
    }
    course = course_near(Path())
    notebooks = [] if is_one_file() else saved_notebooks(course)
    rows, missing = [], []
    width = max(map(len, [*course, "Course"])) + 3
    for assignment in course.values():
        if saved := work_on(assignment, notebooks, course.values()):
            row = _saved_row(assignment, saved)
        elif any(name in names for name in assignment.points):
            row = _live_row(assignment, names)
        else:
            row = Row(0, "not found")
            missing.append(f"{assignment.id}, which is not in this folder")
        print(f"{assignment.id:<{width}}{row.score:>6g} / {assignment.max_score:<5g}{row.marks}")
        rows.append(row)
    if len(rows) > 1:
        total, most = sum(row.score for row in rows), sum(a.max_score for a in course.values())
        print(f"{'Course':<{width}}{total:>6g} / {most:g}")
    print("✓ passed  ✗ failed  ○ not attempted")
    for row in rows:
        for note in row.notes:
            say(note)
    steps = [step for row in rows for step in row.steps] + missing
    say(f"Next: {steps[0]}." if steps else "Every exercise passes.")


def blank_answers(assignment: Assignment, cells: Sequence[Cell]) -> str:
    """Names the written questions that have no answer, with their points."""
    answers = written_answers(assignment, cells)
    blank = [
        f"question {number} ({_points(points)})"
        for number, (name, points) in enumerate(assignment.written_points.items(), 1)
        if not assignment.is_task(name) and not answers[name].text
    ]
    return ", ".join(blank)


def _row(assignment: Assignment, verdicts: Sequence[Verdict]) -> Row:
    score = Result(assignment.id, "graded", assignment.max_score, verdicts).score or 0
    steps = [f"{each.name} in {assignment.id}" for each in verdicts if each.status != "passed"]
    return Row(score, " ".join(each.mark for each in verdicts), steps=steps)


def _live_row(assignment: Assignment, names: Mapping[str, Any]) -> Row:
    verdicts = [
        judge_live(assignment, name, names[name])
        if name in names
        else Verdict(name, "not_attempted", 0.0, points)
        for name, points in assignment.points.items()
    ]
    row = _row(assignment, verdicts)
    row.notes.append(f"{assignment.id} is scored as it was last run here, not from a saved file.")
    if written := assignment.written_points:
        row.notes.append(
            f"Its written answers ({_points(sum(written.values()))}) cannot be seen from here: "
            "look for any that still read YOUR ANSWER HERE."
        )
    return row


def _saved_row(assignment: Assignment, saved: Saved) -> Row:
    if saved.problem:
        problem = f"{saved.path.name} cannot be read: {saved.problem}"
        return Row(0, problem, steps=[f"mend {saved.path.name}"])
    keys, folder = practice_keys(assignment), saved.path.parent
    verdicts = score_here(assignment.id, Work(saved.cells), assignment, keys, folder).exercises
    row = _row(assignment, verdicts)
    if saved.path.stem != assignment.id:
        row.marks += f"  ({saved.path.name})"
    if warning := other_version(saved.cells, assignment):
        row.notes.append(warning)
    for verdict in verdicts:
        if reason := _why_check_disagreed(verdict, saved):
            row.notes.append(reason)
    if blank := blank_answers(assignment, saved.cells):
        # For a notebook that is not begun, this would only be noise.
        if any(verdict.status != "not_attempted" for verdict in verdicts):
            row.notes.append(f"Written answers still blank in {assignment.id}: {blank}.")
        row.steps.append(f"the written answers of {assignment.id}")
    return row


def _why_check_disagreed(verdict: Verdict, saved: Saved) -> str:
    checked = kernel.last_checked.get(verdict.name)
    if not checked or checked.verdict.score == verdict.score:
        return ""
    scores = (
        f"{verdict.name} scored {checked.verdict.score:g} at its last check, "
        f"but {verdict.score:g} in {saved.path.name}"
    )
    if not any(cell.source.strip() == checked.cell.strip() for cell in saved.cells):
        return (
            f"{scores}, which holds other code for it. Only saved work counts: run its cell and "
            "its check, save the notebook, and run progress() again."
        )
    reason = " ".join(verdict.message.partition("\n\n")[0].split())
    return (
        f"{scores}. Its own cell is the same, so it relies on another that is unsaved, changed "
        f"or deleted. Save, then restart the kernel and run all cells to see. {reason}"
    )


def _points(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"
