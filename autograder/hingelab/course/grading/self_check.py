"""Before it grades anybody, the grader proves that right work gets full marks, here and now."""

from collections.abc import Sequence
from pathlib import Path

from hingelab.checks.judge import judge
from hingelab.checks.key import Keys
from hingelab.checks.submission import Work, score
from hingelab.course.authoring.stamps import require_fresh
from hingelab.course.grading.grading_key import grading_keys
from hingelab.course.grading.import_trial import prove_imports
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.escape_trial import prove_confinement
from hingelab.sandbox.launcher import Launcher, launcher


def prove_grader(course: Course, assignment: Assignment) -> None:
    """For a key that will be used elsewhere. No student's code runs, so none must be confined."""
    require_fresh(course, assignment.id)
    with launcher("if_possible", assignment.setup, assignment.code) as started:
        _prove_reference(course, assignment, grading_keys(course, assignment), started)


def check_self(
    course: Course,
    assignment: Assignment,
    keys: Keys,
    started: Launcher,
    secrets: Sequence[Path] | None,
) -> None:
    """`secrets` are what confined code must not read, and None if it runs unconfined."""
    if secrets is not None:
        prove_confinement(started, secrets)
    prove_imports(started)
    _prove_reference(course, assignment, keys, started)


def _prove_reference(course: Course, assignment: Assignment, keys: Keys, started: Launcher) -> None:
    reference = Work(Assignment.read(course.source(assignment.id)).cells)
    result = score("The reference", reference, assignment, keys, started, judge)
    if failed := [verdict.as_text() for verdict in result.exercises if verdict.status != "passed"]:
        raise UserError(
            "\n".join(
                [
                    f"The reference solutions of {assignment.id} do not get full marks in the "
                    "sandbox, on this course's grading inputs, so nothing was graded.",
                    *failed,
                    "If a reference needs a file, a library or a cell that student code cannot "
                    "reach, mend the notebook. If it fails only on some inputs, such as one on a "
                    f"kink, mend those in source/{assignment.id}/exercises.py. "
                    f"Then run `hingelab build {assignment.id}`.",
                ]
            )
        )
