"""Runs a program once and keeps the value of every line."""

import ast
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hingelab.checks.exercise import Array, Case
from hingelab.tutor.examples import numbers
from hingelab.tutor.lines import Line, Program, headings_above, python, written_by
from hingelab.tutor.running import Run, Runner, guarded

MOST_LINES = 5_000
LARGEST_TABLE = 2_000
RECORDING_COST = 5
"""Recording an event costs as much as running this many lines."""
RETURNED = "return"


class Site(NamedTuple):
    """A variable just after a line, or after a whole loop if the line is its heading."""

    line: int
    name: str


class Event(NamedTuple):
    turns: tuple[int, ...]
    """Which pass each loop around it was on."""
    array: Array | None
    """A copy, if it is numbers."""
    value: Any


@dataclass
class Recording:
    run: Run = field(init=False)
    values: dict[Site, list[Event]] = field(default_factory=dict)
    """In the order in which they first came."""
    pieces: dict[Site, list[Event]] = field(default_factory=dict)
    """The expressions within lines, by their text."""
    scopes: dict[int, dict[str, Array | None]] = field(default_factory=dict)
    """The variables that each line found when it first ran."""
    containers: set[str] = field(default_factory=set)
    """The variables that are lists or dicts."""
    passes: Counter[int] = field(default_factory=Counter)
    """How often each line ran."""
    turns: dict[int, int] = field(default_factory=dict)
    """The most passes that each loop made."""
    loops: dict[int, list[int]] = field(default_factory=dict)
    """The loops around each line. A helper counts as a loop over its calls."""
    failed_at: list[Line] = field(default_factory=list)
    finished: dict[int, set[str]] = field(default_factory=dict)
    """The expressions that each line worked out on its latest pass."""
    latest: dict[str, Any] = field(default_factory=dict)
    """The variables before the last line that ran."""

    @cached_property
    def tables(self) -> dict[Site, Array]:
        stacked = {site: self.stacked(site, events) for site, events in self.values.items()}
        return {site: table for site, table in stacked.items() if table is not None}

    def stacked(self, site: Site, events: list[Event]) -> Array | None:
        """A value over all the passes of its loops, with nan for those on which it was skipped."""
        first = events[0].array
        if first is None or any(e.array is None or e.array.shape != first.shape for e in events):
            return None
        loops = [*self.loops[site.line], site.line][: len(events[0].turns)]
        extents = [self.turns[loop] for loop in loops]
        if np.prod(extents) * first.size > LARGEST_TABLE:
            return None
        table = np.full((*extents, *first.shape), np.nan)
        for event in events:
            table[event.turns] = event.array
        return table

    def shape_of(self, site: Site) -> tuple[int, ...]:
        """On one pass, of a value that has a table."""
        return self.tables[site].shape[len(self.values[site][0].turns) :]

    def skipped(self, site: Site) -> Array:
        """Which entries of a table stand for passes on which its line did not run."""
        skipped = np.ones(self.tables[site].shape, bool)
        for event in self.values[site]:
            skipped[event.turns] = False
        return skipped

    def piece(self, line: Line, node: ast.expr) -> Event | None:
        """An expression's latest value."""
        events = self.pieces.get(Site(line.id, line.quote(node)))
        return events[-1] if events else None


class Recorder:
    """A program that reports to a recording as it runs."""

    def __init__(self, runner: Runner, program: Program, pieces: bool = False) -> None:
        self._runner, self._program = runner, program
        self._loops = {
            line.id: [each.id for each in headings_above(program, position) if self._repeats(each)]
            for position, line in enumerate(program)
        }
        self._written = [written_by(program, position) for position in range(len(program))]
        tree = ast.parse(guarded(python(program)))
        self._code = runner.compiled(_Reporting(program, pieces).visit(tree))
        runner.spent += len(program) * (120 if pieces else 50)

    def _repeats(self, line: Line) -> bool:
        return line.is_loop or (line.text.startswith("def ") and line is not self._program[0])

    def record(self, case: Case, **hooks: Any) -> Recording:
        assert self._code, "reports were added to a program that compiled"
        self._recording = recording = Recording(loops=self._loops)
        self._turn: dict[int, int] = {}
        recording.run = self._runner.run(self._code, case, MOST_LINES, _report=self, **hooks)
        recording.failed_at = [self._program[number - 1] for number in recording.run.failed_at]
        events = [*recording.values.values(), *recording.pieces.values()]
        self._runner.spent += RECORDING_COST * sum(map(len, events))
        return recording

    def before(self, position: int, variables: dict[str, Any]) -> None:
        line = self._program[position]
        self._recording.passes[line.id] += 1
        self._recording.finished[line.id] = set()
        self._recording.latest = variables
        if line.id not in self._recording.scopes:
            self._recording.scopes[line.id] = {n: _small(v) for n, v in variables.items()}
            held = (name for name, value in variables.items() if isinstance(value, list | dict))
            self._recording.containers.update(held)
        if line.is_loop:
            self._turn[line.id] = -1

    def turn(self, position: int, variables: dict[str, Any]) -> None:
        line = self._program[position]
        turn = self._turn[line.id] = self._turn.get(line.id, -1) + 1
        self._recording.turns[line.id] = max(turn + 1, self._recording.turns.get(line.id, 0))
        for name in line.writes:
            if name in variables:
                self._keep(self._recording.values, line, name, variables[name], (turn,))

    def after(self, position: int, variables: dict[str, Any]) -> None:
        line = self._program[position]
        for name in self._written[position]:
            # What a loop makes afresh on each pass is of no interest once it has ended.
            outlasts = name in self._recording.scopes[line.id] and name not in line.writes
            if name in variables and (outlasts or not line.is_loop):
                self._keep(self._recording.values, line, name, variables[name])

    def returned(self, position: int, value: Any) -> Any:
        line = self._program[position]
        if isinstance(value, tuple):
            for number, item in enumerate(value[:8]):
                self._keep(self._recording.values, line, f"{RETURNED} {number}", item)
        else:
            self._keep(self._recording.values, line, RETURNED, value)
        return value

    def piece(self, position: int, text: str, value: Any) -> Any:
        line = self._program[position]
        self._recording.finished.setdefault(line.id, set()).add(text)
        self._keep(self._recording.pieces, line, text, value)
        return value

    def _keep(
        self,
        kept: dict[Site, list[Event]],
        line: Line,
        name: str,
        value: Any,
        own_turn: tuple[int, ...] = (),
    ) -> None:
        turns = tuple(self._turn[loop] for loop in self._loops[line.id]) + own_turn
        copy = value.copy() if isinstance(value, list | dict) else value
        kept.setdefault(Site(line.id, name), []).append(Event(turns, _small(value), copy))


def _small(value: Any) -> Array | None:
    if isinstance(value, np.ndarray) and value.size > LARGEST_TABLE:
        return None
    return numbers(value)


class _Reporting(ast.NodeTransformer):
    """Puts calls of the recorder around statements and, if asked, around expressions."""

    def __init__(self, program: Program, pieces: bool) -> None:
        self._program, self._pieces = program, pieces

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr):
            return self._expression(node) if self._pieces else node
        if isinstance(node, ast.pattern | ast.arguments | ast.ClassDef):
            return node
        self.generic_visit(node)
        if not isinstance(node, ast.stmt):
            return node
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            node.body.insert(0, _statement("turn", node))
        if isinstance(node, ast.Return) and node.value:
            node.value = _call("returned", node, node.value)
        if isinstance(node, ast.FunctionDef | ast.Global | ast.Nonlocal):
            return node
        line = self._program[node.lineno - 1]
        after = [_statement("after", node)] if line.is_loop or line.writes else []
        return [_statement("before", node), node, *after]

    def _expression(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Lambda | ast.JoinedStr | ast.Constant):
            return node
        depth = self._program[node.lineno - 1].depth
        own = self._program[node.lineno - 1].text.encode()
        text = own[node.col_offset - depth : (node.end_col_offset or 0) - depth].decode()
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            name = node.func  # `locals` and `super` must stay as they are
            self.generic_visit(node)
            node.func = name
        else:
            self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not is_read or isinstance(node, ast.Slice | ast.Starred | ast.Tuple):
            return node
        return _call("piece", node, ast.Constant(text, **_at(node)), node)


def _at(node: ast.stmt | ast.expr) -> dict[str, Any]:
    return {"lineno": node.lineno, "end_lineno": node.lineno, "col_offset": 0, "end_col_offset": 0}


def _call(method: str, node: ast.stmt | ast.expr, *arguments: ast.expr) -> ast.expr:
    at = _at(node)
    function = ast.Attribute(ast.Name("_report", ast.Load(), **at), method, ast.Load(), **at)
    return ast.Call(function, [ast.Constant(node.lineno - 1, **at), *arguments], [], **at)


def _statement(method: str, node: ast.stmt) -> ast.stmt:
    at = _at(node)
    variables = ast.Call(ast.Name("locals", ast.Load(), **at), [], [], **at)
    return ast.Expr(_call(method, node, variables), **at)
