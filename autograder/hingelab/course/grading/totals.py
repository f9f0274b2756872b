"""Where each student stands: the grader's record, staff's marks and the deadline, together."""

from dataclasses import dataclass

from hingelab.course.grading.deadlines import Policy, read_policy
from hingelab.course.grading.export import Standing
from hingelab.course.grading.records import Mark, Record
from hingelab.course.layout import Course
from hingelab.course.nbgrader.gradebook import Gradebook, open_gradebook
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment


@dataclass(frozen=True)
class Student:
    record: Record
    marks: dict[str, Mark]
    standing: Standing

    @property
    def id(self) -> str:
        return self.standing.student

    @property
    def label(self) -> str:
        name = self.record.origin.name
        return self.id if name in self.id else f"{name} ({self.id})"

    @property
    def earned(self) -> float:
        """So far, before any late penalty."""
        return sum(filter(None, self.standing.points().values()))

    @property
    def to_mark(self) -> list[str]:
        return [name for name, mark in self.marks.items() if mark.pending]


def read_standings(course: Course, assignment: Assignment) -> list[Standing]:
    with open_gradebook(course, assignment) as gradebook:
        students = read_students(gradebook, assignment, read_policy(course.root, assignment.id))
    return [student.standing for student in students]


def read_students(gradebook: Gradebook, assignment: Assignment, policy: Policy) -> list[Student]:
    all_marks = gradebook.marks()
    maxima = assignment.max_score, sum(assignment.written_points.values())
    students = []
    for student, record in gradebook.records().items():
        graded = record.result.status == "graded"
        if graded and student not in all_marks:
            continue  # staff removed the submission with `nbgrader db`
        marks = all_marks[student] if graded else {}
        if graded and not _is_current(record, assignment):
            raise UserError(
                f"{assignment.id} has changed since {student} was graded. "
                f"Run `hingelab grade {assignment.id}` to grade the whole class again."
            )
        automatic = dict.fromkeys(assignment.points, 0.0)
        written: dict[str, float | None] = dict.fromkeys(assignment.written_points)
        for name, mark in marks.items():
            if name in automatic:
                automatic[name] = (mark.automatic or 0) if mark.pending else mark.score
            # An override of code that has changed since awaits marking, like a written answer.
            if name in written or mark.pending:
                written[name] = None if mark.pending else mark.score
        origin, status = record.origin, record.result.status
        late = policy.lateness(student, origin)
        standing = Standing(student, origin, status, automatic, written, *maxima, late)
        students.append(Student(record, marks, standing))
    if not students:
        raise UserError(f"Nothing has been graded yet. Run `hingelab grade {assignment.id}`.")
    return students


def _is_current(record: Record, assignment: Assignment) -> bool:
    points = {verdict.name: verdict.max_score for verdict in record.result.exercises}
    return points == assignment.points and record.written.keys() == assignment.written_points.keys()
