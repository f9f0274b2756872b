"""Before it grades anybody, the grader proves that right work gets full marks, here and now."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from shlex import quote

from hingelab.checks.key import Keys
from hingelab.checks.submission import score
from hingelab.checks.work import Work
from hingelab.course.authoring.stamps import require_fresh
from hingelab.course.grading.grading_key import grading_keys
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.sandbox.launcher import Launcher, launcher

LIBRARY = "numpy.fft"  # installed, partly compiled, quick, and not loaded by the sandbox
# Leaves the function undefined unless the import succeeds.
IMPORTING = """
_right_{name} = {name}
{name} = None
{name} = __import__({library!r}) and _right_{name}
"""


def prove_grader(course: Course, assignment: Assignment) -> None:
    """For a key that will be used elsewhere. No student's code runs, so none must be confined."""
    require_fresh(course, assignment.id)
    with launcher("if_possible", assignment.setup, assignment.code) as started:
        prove_full_marks(course, assignment, grading_keys(course, assignment), started)


def prove_full_marks(course: Course, assignment: Assignment, keys: Keys, started: Launcher) -> None:
    def failures(cells: Sequence[Cell]) -> list[str]:
        result = score("", Work(cells), assignment, keys, started)
        return [verdict.as_text() for verdict in result.exercises if verdict.status != "passed"]

    # The alternative holds the reference, which is tried alone only to tell what is at fault.
    reference = Assignment.read(course.source(assignment.id))
    if not failures(_importing(reference)):
        return
    if failed := failures(reference.cells):
        problem = (
            f"The reference solutions of {assignment.id} do not get full marks in the sandbox, "
            "on this course's grading inputs, so nothing was graded."
        )
        remedy = (
            "If a reference needs a file or a cell that student code cannot reach, mend the "
            "notebook. If it fails only on some inputs, such as one on a kink, mend those in "
            f"source/{assignment.id}/exercises.py. "
            f"Then run `hingelab build {quote(assignment.id)}`."
        )
        raise UserError("\n".join([problem, *failed, remedy]))
    raise UserError(
        f"Right work that imports {LIBRARY} does not get full marks in the sandbox, so nothing "
        f"was graded. Student code must be able to read {sys.prefix}. Make that environment on "
        "Linux's own disk, and not on WSL's /mnt/c or in a bind mount of Docker Desktop."
    )


def _importing(reference: Assignment) -> list[Cell]:
    """The reference, with its first exercise made to depend on a library."""
    cells = list(reference.cells)
    for name in list(reference.points)[:1]:
        at = cells.index(reference.cell(reference.code_cell(name)))
        source = cells[at].source + IMPORTING.format(name=name, library=LIBRARY)
        cells[at] = replace(cells[at], source=source)
    return cells
