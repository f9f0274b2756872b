"""Runs what is graded in a notebook, a statement at a time, and hands out its functions."""

import runpy
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.sandbox.calls import TooMuchOutput, describe, silenced
from hingelab.sandbox.statements import Statement, rejoined, statements_of


@dataclass(frozen=True)
class Program:
    """A submission's code, and what the course knows about it."""

    cells: Sequence[str]
    wanted: Sequence[str]
    """The names of the exercises."""
    setup: str = ""
    course_cells: Sequence[str] = ()
    demonstrations: Sequence[int] = ()
    """Positions in `cells` of the course's demonstrations, edited or not."""
    module_name: str = "__main__"

    @classmethod
    def of(cls, assignment: Assignment, cells: Iterable[Cell]) -> "Program":
        """What to run of a submission's cells."""
        code = [cell for cell in cells if assignment.is_code(cell)]
        demonstrations = {c.id for c in assignment.cells if c.kind == "code" and not c.grading}
        return cls(
            cells=[cell.source for cell in code],
            wanted=list(assignment.points),
            setup=assignment.setup,
            course_cells=assignment.code,
            demonstrations=[i for i, cell in enumerate(code) if cell.id in demonstrations],
        )


class Loaded:
    """The namespace that a program leaves behind."""

    def __init__(self, program: Program, in_scratch_folder: bool = False) -> None:
        """Runs the course's own set-up cell, whatever became of the student's copy."""
        self.program = program
        self.namespace: dict[str, Any] = {"__name__": program.module_name, "display": print}
        self.namespace["get_ipython"] = lambda: _Shell(self.namespace, in_scratch_folder)
        self.failures: dict[str, str] = {}
        """Why a name was not defined."""
        self._at_check: dict[str, dict[str, Any]] = {}
        self._execute(statements_of(program.setup))

    def run(
        self,
        scratch: bool = False,
        stopped: Collection[int] = (),
        announce: Callable[[int, bool], None] = lambda position, needed: None,
    ) -> None:
        """Run the statements that the exercises need and, if `scratch`, the student's others."""
        statements, own, needed = _plan(self.program)
        checks = {f"check({name})": name for name in self.program.wanted}

        def attempt(position: int) -> bool:
            statement = statements[position]
            if position in stopped:
                self.failures |= dict.fromkeys(statement.binds, "Its cell crashed or never ended.")
                return False
            announce(position, statement in needed)
            return self._execute([statement])

        failed = []
        for position, statement in enumerate(statements):
            if (name := checks.get(statement.text)) and name in self.namespace:
                self._at_check[name] = dict(self.namespace)
            elif statement in needed:
                failed += [] if attempt(position) else [position]
            elif scratch and statement in own:
                attempt(position)
        # In a reordered notebook, a statement may have come before one that it needs.
        for _ in range(len(failed)):
            waiting = [p for p in failed if not statements[p].binds <= self.namespace.keys()]
            failed = [position for position in waiting if not attempt(position)]
            if failed == waiting:
                break

    def _execute(self, statements: Sequence[Statement]) -> bool:
        for statement in statements:
            failure = statement.syntax_error
            try:
                if statement.code:
                    with silenced():
                        exec(statement.code, self.namespace)
            except (Exception, SystemExit, TooMuchOutput) as error:
                failure = describe(error)
            if failure:
                self.failures |= dict.fromkeys(statement.binds, failure)
                return False
        return True

    @contextmanager
    def as_when_checked(self, name: str) -> Iterator[None]:
        """Put back the globals that `check(name)` saw: a later cell may reuse their names."""
        earlier = self._at_check.get(name, {})
        if earlier.get(name) is not self.namespace.get(name):
            earlier = {}  # defined again further down, and the later definition counts
        latest = {key: self.namespace[key] for key in earlier if key in self.namespace}
        self.namespace.update(earlier)
        try:
            yield
        finally:
            self.namespace.update(latest)


def _plan(program: Program) -> tuple[list[Statement], set[Statement], set[Statement]]:
    """All statements in order, the student's own, and those on which the exercises depend."""
    given = {s.text for cell in program.course_cells for s in statements_of(cell)}
    demonstrations = set(program.demonstrations)
    statements: list[Statement] = []
    own: set[Statement] = set()
    for position, cell in enumerate(rejoined(program.cells)):
        statements += statements_of(cell)
        if position not in demonstrations:
            own.update(s for s in statements_of(cell) if s.text not in given)

    binders: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in statement.binds:
            binders.setdefault(name, []).append(statement)
    needed = {statement for statement in own if statement.is_import}
    names, seen = list(program.wanted), set(program.wanted)
    while names:
        # A stub or a demonstration supplies a name only where the student has not.
        candidates = binders.get(names.pop(), [])
        changed = [s for s in candidates if s in own] or [
            s for s in candidates if s.text not in given
        ]
        for statement in changed or candidates:
            needed.add(statement)
            names += statement.reads - seen
            seen |= statement.reads
    return statements, own, needed


class _Shell:
    """IPython's magics that define names. The rest, such as `%pip` and `!ls`, do nothing."""

    def __init__(self, namespace: dict[str, Any], may_write: bool) -> None:
        self._namespace, self._may_write = namespace, may_write

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic == "run":
            self._namespace.update(runpy.run_path(line.split()[-1], self._namespace, "__main__"))
        elif magic == "time":
            try:
                return eval(line, self._namespace)
            except SyntaxError:
                exec(line, self._namespace)
        return None

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        if magic == "writefile" and self._may_write:
            Path(Path(line.split()[-1]).name).write_text(body, encoding="utf-8")

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None
