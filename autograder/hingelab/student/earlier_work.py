"""`my_function`: a function that the student wrote in another of the course's notebooks."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hingelab.notebooks.answers import exercise_code
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.loader import Program
from hingelab.student import kernel
from hingelab.student.in_process import judge_live, saved_function
from hingelab.student.kernel import Function
from hingelab.student.lookup import assignment_with
from hingelab.student.notebook import say
from hingelab.student.saved import saved_notebooks

_told: set[str] = set()


def my_function(name: str) -> Function:
    """Your function of that name: pasted into this notebook, or as you last saved it in another."""
    assignment = assignment_with(name, Path())
    pasted = kernel.names(sys._getframe(1)).get(name)
    if kernel.is_defined_here(pasted):
        return _vetted(name, pasted, assignment, "this notebook")
    for program, path in _notebooks_with(name, assignment):
        if function := saved_function(replace(program, wanted=[name]), path.parent):
            kernel.fetched.append(function)
            return _vetted(name, function, assignment, path.name)
    home = assignment.id if assignment else "its notebook"
    raise NotImplementedError(
        f"pass the check of {name} in {home} and save that notebook. If it is elsewhere, put a "
        "copy beside this one, or paste the function into a cell here"
    )


def _notebooks_with(name: str, assignment: Assignment | None) -> Iterator[tuple[Program, Path]]:
    for saved in saved_notebooks([assignment.id] if assignment else []):
        code = [cell.source for cell in saved.cells if cell.kind == "code"]
        if assignment and name in exercise_code(assignment, saved.cells):
            yield Program.of(assignment, saved.cells), saved.path
        elif not assignment and any(_is_written(cell, name) for cell in code):
            yield Program(code, [name]), saved.path


def _is_written(cell: str, name: str) -> bool:
    lines = [line.strip() for line in cell.splitlines()]
    return kernel.defines(cell, name) and lines[-1:] != ["raise NotImplementedError()"]


def _vetted(name: str, function: Function, assignment: Assignment | None, place: str) -> Function:
    if not assignment:
        _say_once(f"Using {name} from {place}. Its checks are not here, so it was not checked.")
        return function
    verdict, values_are_right = judge_live(assignment, name, function)
    # Training with a wrong loss would teach the wrong lesson; a slow one is still right.
    if not values_are_right:
        raise NotImplementedError(
            f"pass the check of {name} in {assignment.id} (in {place} it has {verdict.summary}) "
            "and save that notebook"
        )
    if verdict.status != "passed":
        _say_once(
            f"{name} in {place} does not pass its check yet (points lost on: {verdict.missed}). "
            "It is right on ordinary inputs, so it is used here."
        )
    return function


def _say_once(text: str) -> None:
    """A search asks for the same function many times."""
    if text not in _told:
        _told.add(text)
        say(text)
