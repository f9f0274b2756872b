"""What the running notebook knows: its exercises, what `check` last saw, and which cells ran."""

import ast
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

from IPython.core.getipython import get_ipython

from hingelab.checks.verdicts import Verdict
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.loader import names_of
from hingelab.sandbox.wire import Function
from hingelab.student.lookup import assignment_with, what_was_found


@dataclass(frozen=True)
class Checked:
    verdict: Verdict
    cell: str
    """The text of the last cell that defined the function, as it was run."""


last_checked: dict[str, Checked] = {}
fetched: list[Function] = []


def exercise_of(function: Function, caller: FrameType) -> tuple[str, Assignment]:
    for name in dict.fromkeys(names_of(function, caller)):
        if assignment := assignment_with(name, Path()):
            return name, assignment
    if not callable(function):
        raise TypeError("pass the function itself: its name, with no quotes and no ( )")
    own_name = getattr(function, "__name__", function)
    raise ValueError(
        f"{own_name} is not an exercise that hingelab has checks for. Keep the name "
        f"that its stub has. {what_was_found(Path())}"
    )


def names(caller: FrameType) -> dict[str, Any]:
    """The notebook's own, even when the caller is a demonstration or a library."""
    shell = get_ipython()
    return dict(shell.user_ns) if shell else caller.f_globals


def last_cell_defining(name: str) -> str:
    """Of the cells that were run, whether or not they succeeded."""
    return next((cell for cell in reversed(_history()) if defines(cell, name)), "")


def defines(code: str, name: str) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*def +{re.escape(name)}\b|^{re.escape(name)} *=(?!=)", code))


def syntax_error_in(cell: str) -> str:
    """Why Python refused a cell, and so kept whatever it had defined before."""
    if not (shell := get_ipython()):
        return ""
    try:
        flags = shell.compile.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(shell.transform_cell(cell), "<cell>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return f"{type(error).__name__} on line {error.lineno}: {error.msg}"
    return ""


def has_run(cell: str) -> bool:
    """True also outside IPython, where nobody can tell."""
    return not get_ipython() or any(cell.strip() in each for each in _history())


def _history() -> list[str]:
    shell = get_ipython()
    return shell.history_manager.input_hist_raw if shell and shell.history_manager else []


def was_fetched(function: object) -> bool:
    """By `my_function`, so that it is not this notebook's own."""
    return any(function is each for each in fetched)
