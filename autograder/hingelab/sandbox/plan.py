"""Chooses which of a notebook's statements run, and where its functions are worth judging."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from hingelab.sandbox import effects, limits
from hingelab.sandbox.program import Program
from hingelab.sandbox.statements import DEMO_MAGIC, Statement, demo_statement, statements_of


class Stop(NamedTuple):
    """A place in a notebook."""

    position: int
    """Of the last statement that is run."""
    cells: int
    """How many cells lie before it, with its own."""
    check: int = 0
    """Which of that statement's calls of `check`, from 1. At 0 the statement has ended."""


def latest(stops: Iterable[Stop]) -> list[Stop]:
    return sorted(set(stops), reverse=True)[: limits.VERSIONS]


class Extent(IntEnum):
    """How much is run. The grader steps down when statements crash or take too long."""

    NOTHING = 0
    DEFINITIONS = 1
    NEEDED = 2
    SCRATCH_TOO = 3


@lru_cache(10)
def course_statements(cells: tuple[str, ...]) -> frozenset[str]:
    statements = (statement.text for cell in cells for statement in statements_of(cell, False))
    return frozenset([*statements, *filter(DEMO_MAGIC.match, cells)])


class Plan:
    """A statement is known by its position among all the notebook's statements."""

    def __init__(self, program: Program) -> None:
        self._wanted = program.wanted
        given = course_statements(tuple(program.course_cells))
        self._from_setup = {name for s in statements_of(program.setup, False) for name in s.binds}
        self.statements: list[Statement] = []
        self._cells: list[int] = []
        self._own: set[int] = set()
        self._scratch: set[int] = set()
        demonstrations, lazy_annotations = set(program.demonstrations), False
        for cells, source in program.blocks():
            last_cell = program.numbers[cells[-1]] if program.numbers else cells[-1]
            lazy_annotations |= "__future__ import annotations" in source  # IPython remembers it
            is_demo = bool(DEMO_MAGIC.match(source))
            parts = [demo_statement(source)] if is_demo else statements_of(source, lazy_annotations)
            for statement in parts:
                if statement.text not in given:
                    self._own.add(len(self.statements))
                    if cells[0] not in demonstrations and not is_demo:
                        self._scratch.add(len(self.statements))
                self.statements.append(statement)
                self._cells.append(last_cell)

        self._plain_checks = {f"check({name})" for name in program.wanted}
        self._passing_files = {
            name for p in self._own for name in effects.removed_files(self.statements[p])
        }
        self._binders = self._find_binders()
        self._supplied = {*self._binders, *self._changers}
        self._unseen = {p for p in self._own if effects.works_unseen(self.statements[p])}
        self._unseen |= self._inner_checks()
        self._names = {name: self._reach([name]) for name in program.wanted}
        self.needed = self._unseen | {
            position
            for name in set[str]().union(*self._names.values())
            for position in self._suppliers(name)
        }

    def positions(self, extent: Extent) -> list[int]:
        if extent == Extent.SCRATCH_TOO:
            return sorted(self.needed | self._scratch)
        if extent == Extent.NEEDED:
            return sorted(self.needed)
        return sorted(position for position in self.needed if self.statements[position].is_quick)

    def earlier_stops(self, extent: Extent) -> dict[str, list[Stop]]:
        """For each exercise, latest first, its checks after which something may have changed it."""
        running = set(self.positions(extent))
        stops: dict[str, list[Stop]] = {name: [] for name in self._wanted}
        changed: set[str] = set()
        for position, statement in reversed(list(enumerate(self.statements))):
            if "check" in statement.reads and not statement.is_demo:
                for name in changed & statement.reads:
                    stops[name].append(self.stop_at(position))
                changed -= statement.reads
            if position not in running:
                continue
            if statement.only_defines and self._binders[min(statement.binds)] == [position]:
                changed |= {name for name, used in self._names.items() if used & statement.binds}
            else:
                changed = set(self._wanted)
        return {name: latest(each) for name, each in stops.items()}

    def stop_at(self, position: int, check: int = 0) -> Stop:
        return Stop(position, self._cells[position] + 1, check)

    def may_check_inside(self, position: int) -> bool:
        """Whether only running it can tell which function it checks, and in what state."""
        statement = self.statements[position]
        return not statement.is_demo and statement.text not in self._plain_checks

    def _inner_checks(self) -> set[int]:
        """The statements that call `check` in a block, through a function or by another name."""
        own = {p: self.statements[p] for p in self._own if self.may_check_inside(p)}

        def made_from(name: str) -> Iterator[str]:
            for statement in own.values():
                if name not in statement.reads:
                    continue
                if statement.is_quick or isinstance(statement.node, ast.Assign):
                    yield from statement.binds - self._from_setup

        checkers = _closure(["check"], made_from)
        return {p for p, s in own.items() if s.reads & checkers and not s.only_defines}

    def _files_of(self, statement: Statement) -> set[str]:
        """A file that the notebook deletes again is not there afterwards, so it is like a name."""
        return {name for name in self._passing_files if name in statement.text}

    def _find_binders(self) -> dict[str, list[int]]:
        """A stub or a demonstration never takes the name of a function of the student's."""
        binders = defaultdict(list)
        taken: set[str] = set()
        expressions: list[int] = []
        for position, statement in enumerate(self.statements):
            is_students = position in self._scratch or (
                position in self._own and statement.is_function
            )
            for name in statement.binds:
                if is_students or name not in taken:
                    binders[name].append(position)
                if is_students and (statement.is_function or name in self._wanted):
                    taken.add(name)
            if "_" in statement.reads and "_" not in statement.binds:
                binders["_"] += expressions[-1:]
            if isinstance(statement.node, ast.Expr):
                expressions.append(position)
        return binders

    def _suppliers(self, name: str) -> list[int]:
        return self._binders.get(name, []) + self._changers.get(name, [])

    def _reach(self, names: Iterable[str]) -> set[str]:
        """The names on which these depend, however indirectly."""

        def used_for(name: str) -> Iterator[str]:
            for position in self._suppliers(name):
                statement = self.statements[position]
                yield from statement.reads & self._supplied
                yield from statement.binds
                yield from self._files_of(statement)

        unseen = [name for position in self._unseen for name in self.statements[position].reads]
        return _closure([*names, *unseen], used_for)

    @cached_property
    def _changers(self) -> dict[str, list[int]]:
        """The statements that may change what a name holds, without binding it."""
        functions = {n for s in self.statements if s.is_function for n in s.binds}
        not_data = functions | self._from_setup
        data = self._binders.keys() - not_data
        acting = [
            position
            for position, statement in enumerate(self.statements)
            if not statement.only_defines
            and (position in self._own or (statement.reads & data and not statement.is_demo))
        ]

        def bodies(name: str) -> list[Statement]:
            return [self.statements[p] for p in self._binders.get(name, []) if name in functions]

        @lru_cache(None)
        def changed_by(statement: Statement) -> set[str]:
            return effects.altered(statement) | (effects.commanded(statement) - not_data)

        changers = defaultdict(list)
        for position in acting:
            statement = self.statements[position]
            names = changed_by(statement) | (effects.lent(statement) - not_data)
            for name in _closure(
                statement.reads, lambda n: [r for s in bodies(n) for r in s.reads]
            ):
                for function in bodies(name):
                    names |= changed_by(function) & function.reads  # and not its local variables
            for name in names | self._files_of(statement):
                changers[name].append(position)
        return changers


def _closure(start: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    seen = set(start)
    pending = list(seen)
    while pending:
        found = set(following(pending.pop())) - seen
        seen |= found
        pending += found
    return seen
