"""The functions that a student calls in a notebook."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from hingelab.checks.folder import exercises_of, practice_keys
from hingelab.checks.runner import with_judge
from hingelab.checks.verdicts import Result
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.calls import live
from hingelab.sandbox.loader import Loaded, Program
from hingelab.student.display import verdict_html
from hingelab.student.files import check_paths

Function = Callable[..., Any]
_hints_given: Counter[str] = Counter()


def check(function: Function) -> float:
    """Check an exercise and show the result. Returns the points, for nbgrader to read."""
    name = _name_of(function)
    assignment = _assignment_with(name)
    key, points = practice_keys(assignment)[name], assignment.points[name]
    verdict = with_judge(lambda judge: judge(key, live(function), points))
    if get_ipython():
        display({"text/html": verdict_html(verdict), "text/plain": verdict.as_text()}, raw=True)
    else:
        print(verdict.as_text())
    return verdict.score


def hint(function: Function) -> None:
    """Show an exercise's hints, one more at each call."""
    name = _name_of(function)
    hints = exercises_of(_assignment_with(name))[name].hints
    _hints_given[name] += 1
    for number, text in enumerate(hints[: _hints_given[name]], 1):
        print(fill(f"Hint {number} of {len(hints)}: {text}", 92, subsequent_indent="    "))
    if _hints_given[name] < len(hints):
        print("Run this again for the next hint.")


def progress() -> None:
    """Show the score of each saved notebook of the course, and what to do next."""
    assignments = shipped_assignments()
    saved = {name: path for name in assignments if (path := _saved_notebook(name))}
    results = dict(zip(saved, check_paths(list(saved.values())), strict=True))
    total, steps = 0.0, []
    for name, assignment in assignments.items():
        result = results.get(name, Result(name, "unreadable", message="not found"))
        marks = " ".join(verdict.mark for verdict in result.exercises) or result.message
        print(f"{name:<20}{result.score or 0:>6g} / {assignment.max_score:<5g}{marks}")
        total += result.score or 0
        steps += [f"{v.name} in {name}" for v in result.exercises if v.status != "passed"]
        steps += [f"{name} (`hingelab start` supplies it)"] * (name not in results)
        steps += [f"mend the file of {name}"] * (name in results and result.score is None)
    print(f"{'Course':<20}{total:>6g} / {sum(each.max_score for each in assignments.values()):g}")
    print("✓ passed  ✗ failed  ○ not attempted. Only saved work counts.")
    print(f"Next: {steps[0]}." if steps else "Every exercise passes. You have finished the course.")


def my_function(name: str) -> Function:
    """A function that you wrote in another of the course's notebooks, as you last saved it."""
    assignment = _assignment_with(name)
    advice = f"pass the check of {name} in {assignment.id} and save that notebook"
    if path := _saved_notebook(assignment.id):
        with suppress(UserError):
            program = Program.of(assignment, read_cells(path.read_bytes()))
            loaded = Loaded(replace(program, wanted=[name]))
            sys.path.append(str(path.parent))  # for helper files beside it
            loaded.run()
            function: Function = loaded.namespace.get(name, lambda *_: None)
            key = practice_keys(assignment)[name]
            checks = with_judge(lambda judge: judge(key, live(function), 1)).checks
            # Training with a wrong loss would teach the wrong lesson; a slow one is still right.
            if all(checks.get(part) for part in key.exercise.parts):
                return function
    raise NotImplementedError(advice)


def _saved_notebook(assignment_id: str) -> Path | None:
    file = f"{assignment_id}.ipynb"
    places = (Path(file), Path(assignment_id, file), Path("..", assignment_id, file))
    return next((path.resolve() for path in places if path.is_file()), None)


def _name_of(function: Function) -> str:
    """The name in the caller's `check(name)`: an alias or a decorator changes `__name__`."""
    caller = sys._getframe(2)
    known = {name for each in shipped_assignments().values() for name in each.points}
    for name in caller.f_code.co_names:
        if name in known and caller.f_globals.get(name) is function:
            return name
    if not callable(function):
        raise TypeError("pass the function itself, without calling it: check(svm_loss_naive)")
    return getattr(function, "__name__", repr(function))


def _assignment_with(name: str) -> Assignment:
    for assignment in shipped_assignments().values():
        if name in assignment.points:
            return assignment
    raise ValueError(f"{name} is not an exercise of this course. Keep the name that its stub has.")
