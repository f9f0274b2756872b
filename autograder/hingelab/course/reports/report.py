"""The figures of the class report, and the table that closes a run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from hingelab.course.grading.records import REVIEW
from hingelab.course.grading.totals import Student
from hingelab.course.marking.rubric import FULL_MARKS, Item, Rubric
from hingelab.course.reports.feedback import Ticks
from hingelab.notebooks.assignment import Assignment

BANDS = 10


@dataclass
class CommonMistake:
    title: str
    explanation: str
    exercises: dict[str, None] = field(default_factory=dict)
    students: dict[str, Student] = field(default_factory=dict)


@dataclass(frozen=True)
class MissedItem:
    question: int
    item: Item
    missed: int
    """For a deduction, how many were given it."""
    marked: int
    """By the rubric: a typed score says nothing of its items."""


def figures(assignment: Assignment, students: Sequence[Student]) -> dict[str, Any]:
    graded = [student for student in students if student.record.result.status == "graded"]
    scores = [student.record.result.score or 0 for student in graded]
    top = assignment.max_score or 1
    bands = Counter(min(BANDS - 1, int(BANDS * score / top)) for score in scores)
    statuses: dict[str, Counter[str]] = {name: Counter() for name in assignment.points}
    mistakes: dict[str, CommonMistake] = {}
    for student in graded:
        for verdict in student.record.result.exercises:
            statuses[verdict.name][verdict.status] += 1
            for diagnosis, text in verdict.findings:
                if diagnosis:
                    mistakes.setdefault(diagnosis, CommonMistake(verdict.title(diagnosis), text))
                    mistakes[diagnosis].exercises[verdict.name] = None
                    mistakes[diagnosis].students[student.id] = student
    return {
        "students": students,
        "graded": graded,
        "doubted": [student for student in graded if student.standing.doubted],
        "struggling": [s for s, score in zip(graded, scores, strict=True) if score < top / 4],
        "median": median(scores or [0]),
        "bands": [
            (top * n / BANDS, top * (n + 1) / BANDS, bands[n]) for n in reversed(range(BANDS))
        ],
        "statuses": statuses,
        "hardest": min(statuses, key=lambda name: statuses[name]["passed"], default=""),
        "mistakes": sorted(mistakes.items(), key=lambda item: -len(item[1].students)),
        "identical": _identical(assignment, graded),
        "to_review": [s for s in graded if any(m.reason in REVIEW for m in s.marks.values())],
    }


def _identical(
    assignment: Assignment, students: Sequence[Student]
) -> list[tuple[int, str, list[Student]]]:
    """The question's number, the answer, and all who gave it."""
    groups = []
    for number, name in enumerate(assignment.written_points, 1):
        by_text: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            by_text[" ".join((student.record.written[name] or "").split())].append(student)
        groups += [(number, text, who) for text, who in by_text.items() if text and len(who) > 1]
    return sorted(groups, key=lambda group: -len(group[2]))


def missed_items(
    students: Sequence[Student], rubrics: Mapping[str, Rubric], ticks: Ticks
) -> list[MissedItem]:
    """The most missed first."""
    found = []
    for number, (name, rubric) in enumerate(rubrics.items(), 1):
        given = [
            ticks[student.id, name]
            for student in students
            if (student.id, name) in ticks and student.marks and not student.marks[name].reason
        ]
        for item in rubric.items if given else ():
            if item.points > 0:
                missed = sum(not {item.id, FULL_MARKS} & set(ticked) for ticked in given)
            else:
                missed = sum(item.id in ticked for ticked in given)
            found.append(MissedItem(number, item, missed, len(given)))
    return sorted(found, key=lambda each: -each.missed / each.marked)


def closing_table(students: Sequence[Student]) -> str:
    from tabulate import tabulate  # slow to import, and `--json` does without

    rows = []
    for student in students:
        result = student.record.result
        diagnoses = dict.fromkeys(d for verdict in result.exercises for d in verdict.diagnoses)
        remarks = "\n".join(filter(None, [result.message, ", ".join(diagnoses), *result.notes]))
        score = (
            f"{result.score:g} / {result.max_score:g}"
            if result.exercises
            else student.standing.status
        )
        marks = "".join(verdict.mark for verdict in result.exercises)
        rows.append([student.label, score, marks, remarks or " "])
    headers = ["Student", "Automatic", "Exercises", "Diagnoses and notes"]
    return tabulate(rows, headers, disable_numparse=True, maxcolwidths=[None, None, None, 56])
