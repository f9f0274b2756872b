"""What counts as a turn of a loop: `map` and its kind hide some, and validation has none."""

import ast
import functools
import itertools
import linecache
from collections import Counter
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from hingelab.sandbox.statements import FUNCTIONS, nodes_of
from hingelab.sandbox.wire import Function

NUMPY_LOOPS = {"apply_along_axis", "_vectorize_call_with_signature"}
"""Written in Python, so their lines count as the student's own do."""
KEEPS_A_RESULT = {"append", "extend", "insert", "add", "update", "setdefault", "fill", "put"}


def _visible(function: Function) -> Function:
    """A tracer does not see one function of C call another, but it sees this."""
    return lambda *args: function(*args)


HIDDEN_TURN = _visible(abs).__code__


def _with_visible_turns(loop: Function) -> Function:
    def visible_loop(function: Function | None, *args: Any, **kwargs: Any) -> Any:
        return loop(function and _visible(function), *args, **kwargs)

    return visible_loop


_HIDING: list[tuple[Any, Function]] = [
    (itertools, itertools.starmap),
    (functools, functools.reduce),
    (np, np.frompyfunc),
]
VISIBLE_ATTRIBUTES = [(owner, loop.__name__, _with_visible_turns(loop)) for owner, loop in _HIDING]
_ALL_HIDING: list[Function] = [map, filter, *(loop for _, loop in _HIDING)]
_VISIBLE = {id(loop): _with_visible_turns(loop) for loop in _ALL_HIDING}


def visible_twin(value: Any) -> Function | None:
    """What to use in place of a global that would hide a loop."""
    if type(value) is np.ufunc and value.__name__.endswith("(vectorized)"):  # from frompyfunc
        return np.frompyfunc(_visible(value), value.nin, value.nout)
    return _VISIBLE.get(id(value))


def turns_of_vectorize(frame: FrameType) -> int:
    """`np.vectorize` hands its loop to C, one turn for each entry of its largest argument."""
    sizes = [each.size for each in frame.f_locals.get("args", ()) if isinstance(each, np.ndarray)]
    lengths = [len(each) for each in frame.f_locals.get("args", ()) if type(each) in (list, range)]
    return max([0, *sizes, *lengths])


def validating_lines(filename: str) -> frozenset[int]:
    """The lines that can only raise or print, and so do none of the exercise's work."""
    return _validating_lines("".join(linecache.getlines(filename)))


@functools.lru_cache(200)
def _validating_lines(source: str) -> frozenset[int]:
    if not any(word in source for word in ("assert", "raise", "print")):
        return frozenset()
    lines: set[int] = set()
    for function in (node for top in nodes_of(source) for node in ast.walk(top)):
        if isinstance(function, FUNCTIONS):
            lines |= _validating_lines_of(function)
    return frozenset(lines)


def _validating_lines_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[int]:
    statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
    validating = [statement for statement in function.body if _only_validates(statement)]
    validating += [
        inner
        for outer in function.body
        if isinstance(outer, ast.If | ast.Try | ast.With) and outer not in validating
        for inner in outer.body
        if _only_validates(inner)
    ]
    # As in `valid = all(...)`, and then `assert valid`.
    used_for_work = Counter(_loads(function)) - Counter(n for s in validating for n in _loads(s))
    for statement in function.body:
        match statement:
            case ast.Assign([ast.Name(name)]) if name not in used_for_work:
                if not _keeps_a_result(statement):
                    validating.append(statement)
    inside = {node for statement in validating for node in ast.walk(statement)}
    shared = {statement.lineno for statement in statements if statement not in inside}
    return {n for s in validating for n in range(s.lineno, (s.end_lineno or 0) + 1)} - shared


def _only_validates(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Raise() | ast.Expr(ast.Call(ast.Name("print"))):
            return not _keeps_a_result(statement)
        case ast.If(body=body, orelse=orelse) | ast.For(body=body, orelse=orelse):
            return all(map(_only_validates, body + orelse)) and not _keeps_a_result(statement)
    return isinstance(statement, ast.Pass | ast.Continue)


def _keeps_a_result(statement: ast.stmt) -> bool:
    for node in ast.walk(statement):
        match node:
            case ast.NamedExpr() | ast.keyword(arg="out") | ast.Subscript(ctx=ast.Store()):
                return True
            case ast.Attribute(attr=name) if name in KEEPS_A_RESULT or "setitem" in name:
                return True
    return False


def _loads(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load):
            yield each.id
