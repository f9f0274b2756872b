"""Runs a notebook a statement at a time, and hands out its functions."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cached_property
from types import FrameType, ModuleType
from typing import Any, NoReturn

import hingelab
from hingelab.lesson.demos import Demonstrations
from hingelab.sandbox import limits
from hingelab.sandbox.calls import Caller, Live, borrowed
from hingelab.sandbox.failures import CAUGHT, Unusable, describe, quoted
from hingelab.sandbox.magics import Shell
from hingelab.sandbox.plan import Extent, Plan, Stop
from hingelab.sandbox.program import Program
from hingelab.sandbox.statements import DEMO_MAGIC, Statement, Unparsed, statements_of
from hingelab.sandbox.surroundings import Printed, as_a_cell, as_a_check, silenced
from hingelab.sandbox.tracing import Budget, Tracer
from hingelab.sandbox.wire import Function

_check_listener: ContextVar[Callable[[Function, FrameType], None] | None]
_check_listener = ContextVar("check_listener", default=None)


class Loaded:
    """The namespace that a program leaves behind."""

    def __init__(self, program: Program, in_sandbox: bool = False) -> None:
        """Runs the course's own set-up cell, whatever became of the student's copy.

        In the sandbox, time is limited from outside, and files may be written.
        """
        self.program, self._in_sandbox = program, in_sandbox
        self.module = ModuleType(program.module_name)
        self.namespace = vars(self.module)
        self.namespace |= {"display": print, "exit": sys.exit, "quit": sys.exit}
        self._last_result: Any = None
        shell = Shell(self.namespace, may_write=in_sandbox)
        self._get_ipython = lambda: shell
        self.namespace["get_ipython"] = self._get_ipython
        if program.module_name != "__main__":
            self.namespace["xrange"] = range  # CS231n's files take it from `past`, which few have
        self.failures: dict[str, str] = {}
        """Why a name was not defined."""
        self.on_statement: Callable[[int], None] = lambda position: None
        self.on_check: Callable[[str, Stop], None] = lambda name, stop: None
        """Told of each check that the plan cannot foresee."""
        self._position = 0
        self._checked: dict[str, Function] = {}
        # Not `silenced`: the course's own imports may start a thread, as Matplotlib's first does.
        with Printed():
            for statement in statements_of(program.setup, False):
                try:
                    exec(statement.code or "", self.namespace)
                except Exception as error:
                    self.failures |= dict.fromkeys(statement.binds, describe(error))

    @cached_property
    def plan(self) -> Plan:
        with silenced():  # compiling can warn
            return Plan(self.program)

    @cached_property
    def _demonstrations(self) -> Demonstrations:
        return Demonstrations()

    def run(
        self,
        extent: Extent = Extent.NEEDED,
        until: Stop | None = None,
        skipped: Collection[int] = (),
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """`then` is called at the stop, even in the middle of a block, or else at the end."""
        checks: Counter[int] = Counter()
        reached = False

        def hear(function: Function, caller: FrameType) -> None:
            nonlocal reached
            names = [name for name in names_of(function, caller) if name in self.program.wanted]
            if not names or not self.plan.may_check_inside(self._position):
                return
            checks[self._position] += 1
            stop = self.plan.stop_at(self._position, checks[self._position])
            self.on_check(names[0], stop)
            if stop == until:
                self._checked[names[0]] = function  # which may be a local variable
                with _listening(None), as_a_check():
                    Tracer.unseen(then)
                reached = True
                raise SystemExit

        positions = self.plan.positions(extent)
        if until:
            positions = [position for position in positions if position <= until.position]
        with _listening(hear):
            self._run_each(positions, skipped)
        if not reached:
            then()

    def _run_each(self, positions: list[int], skipped: Collection[int]) -> None:
        statements = self.plan.statements
        remaining: float = limits.LOADING_SECONDS

        def attempt(position: int) -> bool:
            nonlocal remaining
            statement = statements[position]
            if position in skipped or (remaining < 0 and not statement.is_quick):
                self.failures |= dict.fromkeys(statement.binds, "Its cell crashed or never ended.")
                return False
            self._position = position
            self.on_statement(position)
            if self._in_sandbox or statement.is_import or statement.only_defines:
                return self._execute(statement)
            budget = Budget(limits.EXERCISE_SECONDS)
            succeeded = self._execute(statement, budget)
            remaining -= budget.spent
            return succeeded

        failed = [p for p in positions if not attempt(p) and p in self.plan.needed]
        # In a reordered notebook, a statement may have come before one that it needs.
        for _ in range(len(failed)):
            waiting = [p for p in failed if self._lacked_a_name(statements[p])]
            failed = [position for position in waiting if not attempt(position)]
            if failed == waiting:
                break

    def _lacked_a_name(self, statement: Statement) -> bool:
        missing = (statement.binds - self.namespace.keys()) & self.failures.keys()
        return any(self.failures[name].startswith("NameError") for name in missing)

    def _execute(self, statement: Statement, budget: Budget | None = None) -> bool:
        failure = ""
        if isinstance(statement.node, Unparsed):
            failure = (
                f"{statement.node.message}\nAt {quoted(statement.filename, statement.node.line)}"
            )
        else:
            try:
                with nullcontext() if statement.only_defines else as_a_cell():
                    Tracer(budget, counting=False).run(self._evaluate, statement)
            except CAUGHT as error:
                failure = describe(error)
        self.namespace["get_ipython"] = self._get_ipython  # IPython's own would give None
        if failure:
            self.failures |= dict.fromkeys(statement.binds, failure)
        return not failure

    def _evaluate(self, statement: Statement) -> None:
        """As IPython does, with `%%demo`, `await` and `_`."""
        if statement.is_demo:
            self._demonstrations.run(DEMO_MAGIC.sub("", statement.text, 1), self.namespace)
            return
        code = statement.code
        assert code
        result = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            with suppress(StopIteration):  # There is no event loop, so it must not need to wait.
                while True:
                    result.send(None)
        elif result is not None and self.namespace.get("_") is self._last_result:
            self.namespace["_"] = self._last_result = result

    def defined(self) -> list[str]:
        """The exercises that the code defines, or tries to."""
        attempted = self.namespace.keys() | self.failures.keys()
        return [name for name in self.program.wanted if name in attempted]

    def raw_function(self, name: str) -> Function:
        """Where there is no such function, one that raises the reason."""
        value = self._checked.get(name, self.namespace.get(name))
        if callable(value):
            function: Function = value
            return function

        def missing(*_args: Any, **_kwargs: Any) -> NoReturn:
            if name in self.failures:
                raise Unusable(self.failures[name])
            if name in self.namespace:
                raise Unusable(f"{name} is not a function, but of type {type(value).__name__}.")
            raise NotImplementedError(f"There is no function named {name}.")

        return missing

    def function(self, name: str) -> Caller:
        return Live(self.raw_function(name), limited=not self._in_sandbox, failures=self.failures)


def names_of(function: Function, caller: FrameType) -> list[str]:
    """By the name in the caller's `check(name)` first: an alias or a decorator has another."""
    called = [name for name in caller.f_code.co_names if caller.f_globals.get(name) is function]
    return [*called, getattr(function, "__name__", "")]


@contextmanager
def _listening(listener: Callable[[Function, FrameType], None] | None) -> Iterator[None]:
    token = _check_listener.set(listener)
    try:
        yield
    finally:
        _check_listener.reset(token)


@contextmanager
def course_functions_muted() -> Iterator[None]:
    """A `check(fn)` in loaded code judges nothing, and there is no other notebook."""

    def nothing(*_args: Any, **_kwargs: Any) -> float:
        return 0.0

    def check(function: Function) -> float:
        if listener := _check_listener.get():
            listener(function, sys._getframe(1))
        return 0.0

    def my_function(name: str) -> Function:
        pasted = getattr(sys.modules["__main__"], name, None)
        return pasted if callable(pasted) else borrowed(name, None)

    names = vars(hingelab)
    before = {name: names.pop(name) for name in hingelab.__all__ if name in names}
    names.update(dict.fromkeys(hingelab.__all__, nothing))
    names.update(check=check, my_function=my_function)
    try:
        yield
    finally:
        for name in hingelab.__all__:
            del names[name]
        names.update(before)
