"""Reads a live function and its helpers into a program, with a private copy of what it uses."""

import ast
import builtins
import inspect
import linecache
import tokenize
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hingelab.checks.exercise import Exercise, cache_in
from hingelab.sandbox.sources import LIBRARIES, place_of
from hingelab.tutor.lines import Line, Source, is_numpy, root_name
from hingelab.tutor.stand_ins import modest_numpy, quiet_builtins

MAX_LINES = 400
LARGEST_COPY = 100_000
"""Bytes. A larger array of the notebook's is lent read-only."""
NUMPY_WRITERS = ("save", "savez", "savez_compressed", "savetxt", "tofile", "dump")
NUMPY_SETTINGS = ("seterr", "set_printoptions")


class Unreadable(Exception):
    """The function has no source that the tutor can follow."""


@dataclass
class Work:
    """What a function consists of. Nothing in it can change the notebook."""

    program: list[Line] = field(default_factory=list)
    """The function itself, and then its helpers."""
    shared: dict[str, Any] = field(default_factory=dict)
    """Modules, libraries' functions and read-only arrays."""
    data: dict[str, Any] = field(default_factory=dict)
    """The notebook's variables, of which each run gets its own copy."""

    @property
    def name(self) -> str:
        return self.program[0].source.name


def read_work(function: Callable[..., Any], exercise: Exercise) -> Work:
    work = Work(shared={"__builtins__": quiet_builtins(), "__name__": "student"})
    own = _own_function(function)
    if not own:
        raise Unreadable
    name = own.__code__.co_name
    waiting = {name if name.isidentifier() else "function": own}
    if cache := cache_in(exercise.examples[0]):
        forward = _own_function(own.__globals__.get(cache.function))
        if not forward:
            raise Unreadable
        waiting[cache.function] = forward
    seen = set(waiting)
    while waiting:
        name = next(iter(waiting))
        own = waiting.pop(name)
        for used, value in _variables_of(own):
            if used in seen:
                continue
            seen.add(used)
            if helper := _own_function(value):
                waiting[used] = helper
            else:
                _lend(work, used, value)
        try:
            work.program += _lines_of(own, name, work)
        except (SyntaxError, ValueError, IndexError, RecursionError, tokenize.TokenError):
            raise Unreadable from None
        if len(work.program) > MAX_LINES:
            raise Unreadable
    if not any("np" in line.reads for line in work.program):
        work.shared["np"] = modest_numpy()  # edits may need it
    return work


def _own_function(value: Any) -> FunctionType | None:
    """The student's function in a value, under any of a library's decorators."""
    if isinstance(value, FunctionType) and not value.__code__.co_filename.startswith(LIBRARIES):
        return value
    if callable(value) and (wrapped := inspect.getattr_static(value, "__wrapped__", None)):
        return _own_function(wrapped)
    return None


def _variables_of(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet given a value
            yield name, cell.cell_contents
    for name in _global_names(function.__code__):
        if name in function.__globals__:
            yield name, function.__globals__[name]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _lend(work: Work, name: str, value: Any) -> None:
    if value is np:
        work.shared[name] = modest_numpy()
    elif isinstance(value, ModuleType | type) or inspect.isroutine(value) or _is_numpys(value):
        work.shared[name] = value
    elif isinstance(value, np.ndarray) and value.nbytes > LARGEST_COPY:
        work.shared[name] = value.view()
        work.shared[name].flags.writeable = False
    else:
        try:
            work.data[name] = deepcopy(value)
        except Exception:  # such as an open file
            work.shared[name] = None


def _is_numpys(value: Any) -> bool:
    return callable(value) and type(value).__module__.startswith("numpy")


def _lines_of(function: FunctionType, name: str, work: Work) -> list[Line]:
    code = function.__code__
    block = inspect.getblock(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :])
    source = Source(name, *place_of(code.co_filename, code.co_firstlineno), "".join(block).rstrip())
    tree = _definition(source, code)
    _strip_signature(tree, function, work)
    kept = {*code.co_varnames, *code.co_cellvars, *work.data}
    tree = _WithoutEffects(kept, function.__globals__).visit(tree)
    text = ast.unparse(tree)
    # The two trees have the same form, so they list the same statements in the same order.
    pairs = zip(_statements(ast.parse(text)), _statements(tree), strict=True)
    origins = {tidy.lineno: written for tidy, written in pairs}
    lines: list[Line] = []
    for number, each in enumerate(text.split("\n"), 1):
        if each.strip():
            depth = (len(each) - len(each.lstrip())) // 4
            origin = origins.get(number) or lines[-1].origin
            lines.append(Line(len(work.program) + len(lines), depth, each.strip(), origin, source))
    return lines


def _definition(source: Source, code: CodeType) -> ast.FunctionDef:
    is_indented = source.text[:1].isspace()
    module = ast.parse("if True:\n" + source.text if is_indented else source.text)
    ast.increment_lineno(module, source.first_line - (2 if is_indented else 1))
    for node in ast.walk(module):
        if isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            tree: Any = ast.copy_location(ast.parse(f"def {source.name}(): pass").body[0], node)
            tree.args, tree.body = node.args, [ast.copy_location(ast.Return(node.body), node.body)]
            return tree  # type: ignore[no-any-return]
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            node.name = source.name
            return node
    raise ValueError("the file has changed since the function was defined")


def _strip_signature(tree: ast.FunctionDef, function: FunctionType, work: Work) -> None:
    """Decorators, annotations and defaults were worked out when the cell ran."""

    def stored(value: Any) -> ast.expr:
        name = f"_default_{len(work.data) + len(work.shared)}"
        _lend(work, name, value)
        return ast.Name(name, ast.Load())

    tree.decorator_list, tree.returns = [], None
    for argument in ast.walk(tree.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    named = function.__kwdefaults__ or {}
    tree.args.defaults = [stored(value) for value in function.__defaults__ or ()]
    tree.args.kw_defaults = [
        stored(named[each.arg]) if each.arg in named else None for each in tree.args.kwonlyargs
    ]


def _statements(tree: ast.AST) -> Iterator[ast.stmt]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.stmt))


class _WithoutEffects(ast.NodeTransformer):
    """Drops docstrings, and calls made only to print, plot, log, sleep or save."""

    def __init__(self, own_names: set[str], notebook: dict[str, Any]) -> None:
        self._own_names, self._notebook = own_names, notebook

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.stmt) and (body := getattr(node, "body", None)):
            body[:] = [each for each in body if not isinstance(each, ast.Pass)] or body[:1]
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if isinstance(node.value, ast.Constant) or self._is_effect(node.value):
            return ast.copy_location(ast.Pass(), node)
        return node

    def _is_effect(self, call: ast.expr) -> bool:
        if not isinstance(call, ast.Call):
            return False
        if getattr(call.func, "attr", "") in NUMPY_WRITERS + NUMPY_SETTINGS:
            return True
        root = root_name(call)
        is_helper = _own_function(self._notebook.get(root))
        is_undefined = root not in self._notebook and not hasattr(builtins, root)
        is_total = is_undefined and getattr(call.func, "attr", "") in ("append", "extend")
        return not (root in self._own_names or is_helper or is_total or is_numpy(call))
