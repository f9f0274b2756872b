"""An input in a message: in outline, or as code that can be pasted into a cell and run."""

import ast
import inspect
import linecache
import math
from functools import cache
from textwrap import fill, indent, wrap
from typing import Any

import numpy as np

from hingelab.checks.exercise import Array, CacheOf, Case

WIDTH = 88
LONGEST_OUTLINE = 300
LONGEST_CODE = 2_000


def outline(case: Case) -> str:
    """The arguments' shapes, without the arrays' contents."""
    text = ", ".join(_brief(name, value) for name, value in case.items())
    return text if len(text) <= LONGEST_OUTLINE else f"{text[:LONGEST_OUTLINE]} ..."


def as_block(function: str, case: Case) -> str:
    """Indented code, or an outline where the code would bury the rest of the message."""
    code = as_code(function, case)
    if len(code) > LONGEST_CODE:
        code = fill(f"(too long to print) {outline(case)}", WIDTH)
    return indent(code, "    ")


def _brief(name: str, value: Any) -> str:
    if isinstance(value, CacheOf):
        return f"{name} from your {value.function}({outline(value.case)})"
    if isinstance(value, np.ndarray):
        return f"{name} of shape {value.shape}"
    if isinstance(value, dict):
        return outline({f"{name}[{key!r}]": item for key, item in value.items()}) or f"empty {name}"
    if isinstance(value, list | tuple):
        return f"{name} of length {len(value)}"
    return f"a function {name}" if callable(value) else f"{name} = {as_literal(value)}"


def as_code(function: str, case: Case) -> str:
    """Assignments of the arguments, and the call."""
    return "\n".join([*_assignments(case), f"{function}({', '.join(case)})"])


def as_literal(value: Any) -> str:
    return _literal(value, 0)


def _assignments(case: Case) -> list[str]:
    lines = []
    for name, value in case.items():
        if isinstance(value, CacheOf):
            lines += _assignments(value.case)
            lines.append(f"{name} = {value.function}({', '.join(value.case)})[-1]")
        elif callable(value):
            lines.append(_definition(name, value))
        else:
            lines.append(f"{name} = {_literal(value, len(name) + 3)}")
    return lines


def _literal(value: Any, column: int) -> str:
    """`column` is where the text starts, so that its later lines can line up."""
    if isinstance(value, np.ndarray):
        return _array_literal(value, column)
    if isinstance(value, dict):
        items = [
            f"{key!r}: {_literal(item, column + len(repr(key)) + 3)}" for key, item in value.items()
        ]
        return "{" + _joined(items, column + 1) + "}"
    if isinstance(value, list | tuple):
        inside = _joined([_literal(item, column + 1) for item in value], column + 1)
        if isinstance(value, list):
            return f"[{inside}]"
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return repr(value)


def _joined(items: list[str], column: int) -> str:
    line = ", ".join(items)
    if "\n" not in line and column + len(line) <= WIDTH:
        return line
    return (",\n" + " " * column).join(items)


def _array_literal(array: Array, column: int) -> str:
    if not array.size:
        return f"np.zeros({array.shape}, dtype='{array.dtype}')"
    text = _rows(array.tolist(), column + len("np.array("))
    is_usual = array.dtype.name in ("float64", "int64", "int32", "bool")
    return f"np.array({text})" if is_usual else f"np.array({text}, dtype='{array.dtype}')"


def _rows(entries: Any, column: int) -> str:
    """One line for each row. A long row is wrapped."""
    if not isinstance(entries, list):
        return _literal(entries, column)
    inner = [_rows(each, column + 1) for each in entries]
    new_line = "\n" + " " * (column + 1)
    if isinstance(entries[0], list):
        return "[" + f",{new_line}".join(inner) + "]"
    lines = wrap(", ".join(inner), max(WIDTH - column, 40), break_on_hyphens=False)
    return "[" + new_line.join(lines) + "]"


@cache
def _definition(name: str, function: Any) -> str:
    """A callback's source, under the argument's name and without annotations."""
    own_name = getattr(function, "__name__", "")
    if vars(np).get(own_name) is function:
        return f"{name} = np.{own_name}"
    node = _syntax_of(function)
    if node is None:
        return f"{name} = ...  # a function that exercises.py supplies"
    if isinstance(node, ast.Lambda):
        return f"{name} = {ast.unparse(node)}"
    node.name, node.returns = name, None
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(node)


def _syntax_of(function: Any) -> ast.FunctionDef | ast.Lambda | None:
    if not inspect.isfunction(function) or function.__closure__:
        return None
    code = function.__code__
    candidates = [
        node
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and node.lineno == code.co_firstlineno
        and [each.arg for each in node.args.args] == list(code.co_varnames[: code.co_argcount])
    ]
    return candidates[0] if len(candidates) == 1 else None
