"""Grades one stored submission, and writes the notebook that formgrader shows for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hingelab.checks.key import Keys
from hingelab.checks.submission import score_and_cells
from hingelab.checks.verdicts import Result
from hingelab.course.files import write_atomically
from hingelab.course.grading.handed_in import handed_in
from hingelab.course.grading.records import Graded, Record, shortened
from hingelab.course.grading.store import Submission
from hingelab.course.layout import Course
from hingelab.course.nbgrader.autograded import autograded_notebook
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.definitions import definitions
from hingelab.notebooks.repairs import repairs
from hingelab.sandbox.launcher import Launcher
from hingelab.sandbox.wire import printable


@dataclass(frozen=True)
class Grader:
    course: Course
    assignment: Assignment
    keys: Keys
    launcher: Launcher
    confined: bool
    checks: str
    """The digest of what scores are given by."""

    def grade_each(self, submissions: Sequence[Submission]) -> list[Graded]:
        return [self.grade(submission) for submission in submissions]

    def grade(self, submission: Submission) -> Graded:
        try:
            return self._grade(submission)
        except UserError as error:
            result = Result(submission.student, "unreadable", message=printable(str(error)))
            return Graded(self._record(submission, result))
        except Exception as error:
            return self.failed(submission, error)

    def failed(self, submission: Submission, error: Exception) -> Graded:
        message = f"The grader failed, through no fault of the student's: {error!r}"
        result = Result(submission.student, "error", message=message)
        return Graded(self._record(submission, result))

    def _record(self, submission: Submission, result: Result) -> Record:
        result = replace(result, max_score=self.assignment.max_score)
        return Record(
            result, submission.origin, self.confined, work=submission.digest, checks=self.checks
        )

    def _grade(self, submission: Submission) -> Graded:
        if submission.problem:
            raise UserError(submission.problem)
        assignment, student = self.assignment, submission.student
        handed = handed_in(self.course, assignment, student)
        result, at_check = score_and_cells(
            student, handed.work, assignment, self.keys, self.launcher
        )
        code = dict(handed.code)
        for name, cells in at_check.items():  # a later experiment is not what was scored
            code |= {n: each for n, each in definitions(assignment, cells).items() if n == name}

        lost = [name for name, answer in handed.answers.items() if not answer.found]
        notes = [*result.notes, *repairs(assignment, handed.work.cells)]
        notes += [
            f"The answer {name} was not found." for name in lost if not assignment.is_task(name)
        ]
        result = replace(result, notes=[printable(note) for note in notes])
        notebook = autograded_notebook(handed, code, result)
        write_atomically(self.course.autograded(student, assignment.id), notebook)
        elsewhere = "\n\n".join(each.text for each in handed.other_words) if lost else ""
        record = replace(
            self._record(submission, result),
            code={name: (each.line, shortened(each.text)) for name, each in code.items()},
            code_cells={name: each.cell for name, each in code.items()},
            written={
                name: shortened(answer.text) if answer.found else None
                for name, answer in handed.answers.items()
            },
            other_words=[shortened(elsewhere)] if elsewhere else [],
        )
        return Graded(record, handed.contents())
