"""Where each student stands: the grader's record, staff's marks and the deadline, together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from shlex import quote

from hingelab.checks.doubts import doubted
from hingelab.checks.verdicts import Result
from hingelab.course.grading.deadlines import Policy, read_policy
from hingelab.course.grading.export import Standing
from hingelab.course.grading.grading_key import scoring_digest
from hingelab.course.grading.records import Mark, Record
from hingelab.course.grading.store import Submission, stored
from hingelab.course.layout import Course
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.nbgrader.marks import overwritten
from hingelab.course.nbgrader.settings import read_settings
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment

NEW_WORK = "This work has not been graded yet."
NEW_CHECKS = "The assignment's checks or points have changed since this work was graded."
NO_WORK = "The work that was graded is no longer in submitted/."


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


def policy_of(course: Course, assignment: Assignment) -> Policy:
    """From `deadlines.toml`, and from the dates that were set through nbgrader."""
    if not course.gradebook.exists():
        return read_policy(course.root, assignment.id)
    with open_gradebook(course, assignment) as gradebook:
        return read_policy(course.root, assignment.id, *gradebook.due_dates())


def read_standings(course: Course, assignment: Assignment) -> list[Standing]:
    """For an export, which stops while staff have something to settle for the whole class."""
    students = read_class(course, assignment)
    if any(student.record.result.message == NEW_CHECKS for student in students):
        raise _outdated(assignment)
    with open_gradebook(course, assignment) as gradebook:
        lost = overwritten(gradebook.database, assignment)
    if lost:
        remedy = f"Run `hingelab mark {quote(assignment.id)}`, and settle them under Review."
        raise UserError("\n".join(["Marks were lost outside the desk.", *map(str, lost), remedy]))
    return [student.standing for student in students]


def read_class(
    course: Course,
    assignment: Assignment,
    check_work: bool = True,
    just_read: Sequence[Submission] = (),
) -> list[Student]:
    """Everybody with stored work or a grade. Without `check_work`, submitted/ is not read."""
    excluded = read_settings(course.root).excluded
    policy, checks = policy_of(course, assignment), scoring_digest(course, assignment)
    with open_gradebook(course, assignment) as gradebook:
        gradebook.database.execute("BEGIN")  # both as of one moment, even during a run
        records, marks = gradebook.records(), gradebook.marks()
    submissions = stored(course.root, assignment.id, just_read) if check_work else []
    work = {each.student: each for each in submissions}

    students = []
    for student in sorted((records.keys() | work.keys()) - excluded):
        record, submission = records.get(student), work.get(student)
        has_grades = student in marks
        if check_work and not submission and not has_grades:
            continue  # nothing is left of them
        if record and (has_grades or record.result.status != "graded"):
            problem = _why_stale(record, assignment, checks)
            if check_work:
                problem = _why_other_work(record, submission) or problem
        elif submission:  # never graded, or staff removed the grades with `nbgrader db`
            record, problem = Record(Result(student, "error"), submission.origin, True), NEW_WORK
        else:
            continue
        if submission:
            record = replace(record, origin=submission.origin)
        students.append(_student(assignment, record, marks.get(student, {}), policy, problem))

    if not students:
        raise UserError(
            f"Nothing has been graded yet. Run `hingelab grade {quote(assignment.id)}`."
        )
    graded = [each for each in students if each.record.result.status != "unreadable"]
    if graded and all(each.record.result.message == NEW_CHECKS for each in graded):
        raise _outdated(assignment)
    return students


def _outdated(assignment: Assignment) -> UserError:
    return UserError(
        f"{assignment.id} has changed since it was graded. "
        f"Run `hingelab grade {quote(assignment.id)}` to grade the whole class again."
    )


def _why_stale(record: Record, assignment: Assignment, checks: str) -> str:
    if not record.work:
        return NEW_WORK
    if record.result.status != "graded":
        return ""
    points = {verdict.name: verdict.max_score for verdict in record.result.exercises}
    same_cells = points == assignment.points and set(record.written) == set(
        assignment.written_points
    )
    return "" if same_cells and record.checks == checks else NEW_CHECKS


def _why_other_work(record: Record, submission: Submission | None) -> str:
    if not submission:
        return NO_WORK
    return "" if submission.digest == record.work else NEW_WORK


def _student(
    assignment: Assignment, record: Record, marks: dict[str, Mark], policy: Policy, problem: str
) -> Student:
    student, status = record.result.id, "not graded" if problem else record.result.status
    if problem:
        result = Result(student, "error", assignment.max_score, message=problem)
        record = Record(result, record.origin, record.confined)
    marks = marks if status == "graded" else {}
    automatic = dict.fromkeys(assignment.points, 0.0)
    written: dict[str, float | None] = dict.fromkeys(assignment.written_points)
    for name, mark in marks.items():
        if name in automatic:
            automatic[name] = (mark.automatic or 0) if mark.pending else mark.score
        # An override that is back for review awaits marking, like a written answer.
        if name in written or mark.pending:
            written[name] = None if mark.pending else mark.score
    standing = Standing(
        student,
        record.origin,
        status,
        automatic,
        written,
        assignment.max_score,
        sum(assignment.written_points.values()),
        policy.lateness(student, record.origin),
        {name: mark.extra for name, mark in marks.items() if mark.extra},
        any(name in marks and marks[name].manual is None for name in doubted(record.result)),
    )
    return Student(record, marks, standing)
