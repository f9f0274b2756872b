"""`my_function`: a function that the student wrote in another of the course's notebooks."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hingelab.checks.folder import practice_keys
from hingelab.checks.submission import function_here
from hingelab.checks.verdicts import Verdict
from hingelab.checks.work import Work
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.definitions import definitions
from hingelab.sandbox.calls import borrowed
from hingelab.sandbox.here import Here
from hingelab.sandbox.program import Program
from hingelab.sandbox.wire import Function
from hingelab.student import kernel
from hingelab.student.lookup import assignment_with
from hingelab.student.notebook import judge_live, say
from hingelab.student.saved import Saved, saved_notebooks

_told: set[str] = set()


@dataclass(frozen=True)
class Found:
    function: Function
    place: str
    verdict: Verdict | None
    """None where the exercise's checks are not here, as beside a one-file notebook."""


def my_function(name: str) -> Function:
    """Your function of that name: pasted into this notebook, or as you last saved it in another."""
    if not isinstance(name, str):
        raise TypeError("pass the function's name, in quotes")
    assignment = assignment_with(name, Path())
    pasted = kernel.names(sys._getframe(1)).get(name)
    found = next(_candidates(name, pasted, assignment), None)
    if not found:
        raise NotImplementedError(_how_to_supply(name, assignment))
    if not (assignment and found.verdict):
        _say_once(f"Using {name} from {found.place}, unchecked: its checks are not here.")
    elif not _computes_rightly(found.verdict, assignment):
        raise NotImplementedError(
            f"pass the check of {name} in {found.place}, with any exercise that it uses, "
            "and save it"
        )
    elif found.verdict.status != "passed":
        _say_once(
            f"{name} in {found.place} does not pass its check yet (points lost on: "
            f"{found.verdict.missed}). It is right on ordinary inputs, so it is used here."
        )
    if found.function is not pasted:
        kernel.fetched.append(found.function)
    return found.function


def _how_to_supply(name: str, assignment: Assignment | None) -> str:
    if assignment:
        return (
            f"pass the check of {name} in {assignment.id} and save it. If that notebook is "
            "elsewhere, put a copy beside this one, or paste the function into a cell here"
        )
    return (
        f"no saved notebook here has code for {name}. Put a copy of yours beside this one "
        "(on Colab, upload it in the Files panel), or paste the function into a cell here"
    )


def _computes_rightly(verdict: Verdict, assignment: Assignment) -> bool:
    """Training with a wrong loss would teach the wrong lesson; a slow one is still right."""
    if verdict.with_stand_ins:
        return False
    parts = practice_keys(assignment)[verdict.name].exercise.parts
    return verdict.status == "passed" or all(verdict.checks.get(part) for part in parts)


def _candidates(name: str, pasted: object, assignment: Assignment | None) -> Iterator[Found]:
    if callable(pasted) and not kernel.was_fetched(pasted):
        verdict = judge_live(assignment, name, pasted) if assignment else None
        yield Found(pasted, "this notebook", verdict)
    for saved in saved_notebooks([assignment.id] if assignment else []):
        if any(f"{name} = my_function(" in cell.source for cell in saved.cells):
            continue  # it has none of its own
        if assignment and name in definitions(assignment, saved.cells):
            key, folder = practice_keys(assignment)[name], saved.path.parent
            function, verdict = function_here(name, Work(saved.cells), assignment, key, folder)
            yield Found(function, saved.path.name, verdict)
        elif not assignment and any(_writes(cell.source, name) for cell in saved.cells):
            yield Found(_unchecked(name, saved), saved.path.name, None)


def _writes(code: str, name: str) -> bool:
    return kernel.defines(code, name) and not code.rstrip().endswith("raise NotImplementedError()")


def _unchecked(name: str, saved: Saved) -> Function:
    """The notebook stands in for its own release, so that none of its demonstrations is run."""
    release = Assignment(saved.path.stem, saved.cells, saved.path.parent)
    program = replace(Program.of(release, saved.cells), wanted=[name])
    function = Here(program, saved.path.parent).use(lambda here: here.loaded.raw_function(name))
    return borrowed(name, function)


def _say_once(text: str) -> None:
    """A search asks for the same function many times."""
    if text not in _told:
        _told.add(text)
        say(text)
