"""The figures of the class report, and the table that closes a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from tabulate import tabulate

from hingelab.course.grading.totals import Student
from hingelab.notebooks.assignment import Assignment

BANDS = 10


@dataclass
class CommonMistake:
    explanation: str = ""
    exercises: dict[str, None] = field(default_factory=dict)
    students: dict[str, Student] = field(default_factory=dict)


def figures(assignment: Assignment, students: Sequence[Student]) -> dict[str, Any]:
    graded = [student for student in students if student.record.result.status == "graded"]
    scores = [student.record.result.score or 0 for student in graded]
    top = assignment.max_score or 1
    bands = Counter(min(BANDS - 1, int(BANDS * score / top)) for score in scores)
    statuses: dict[str, Counter[str]] = {name: Counter() for name in assignment.points}
    mistakes: dict[str, CommonMistake] = defaultdict(CommonMistake)
    for student in graded:
        for verdict in student.record.result.exercises:
            statuses[verdict.name][verdict.status] += 1
            for diagnosis, text in verdict.findings:
                if diagnosis:
                    mistakes[diagnosis].explanation = mistakes[diagnosis].explanation or text
                    mistakes[diagnosis].exercises[verdict.name] = None
                    mistakes[diagnosis].students[student.id] = student
    return {
        "students": students,
        "graded": graded,
        "struggling": [s for s, score in zip(graded, scores, strict=True) if score < top / 4],
        "median": median(scores or [0]),
        "bands": [
            (top * n / BANDS, top * (n + 1) / BANDS, bands[n]) for n in reversed(range(BANDS))
        ],
        "statuses": statuses,
        "hardest": min(statuses, key=lambda name: statuses[name]["passed"], default=""),
        "mistakes": sorted(mistakes.items(), key=lambda item: -len(item[1].students)),
    }


def closing_table(students: Sequence[Student]) -> str:
    rows = []
    for student in students:
        result = student.record.result
        diagnoses = dict.fromkeys(d for verdict in result.exercises for d in verdict.diagnoses)
        remarks = "\n".join(filter(None, [result.message, ", ".join(diagnoses), *result.notes]))
        score = f"{result.score:g} / {result.max_score:g}" if result.exercises else result.status
        marks = "".join(verdict.mark for verdict in result.exercises)
        rows.append([student.label, score, marks, remarks or " "])
    headers = ["Student", "Automatic", "Exercises", "Diagnoses and notes"]
    return tabulate(rows, headers, disable_numparse=True, maxcolwidths=[None, None, None, 56])
