"""Runs versions of a student's program within bounds, and counts the work that they take."""

import gc
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from hingelab.checks.exercise import CacheOf, Case
from hingelab.sandbox.sources import LIBRARIES
from hingelab.sandbox.surroundings import silenced
from hingelab.tutor.reading import Work

FILENAME = "<tutor>"
MOST_LINES = 20_000
LARGEST_VALUE = 400_000
"""Bytes. Sizes are looked at every few lines, so a value that keeps doubling is stopped early."""
LINES_BETWEEN_LOOKS = 12
CALL_COST = 12
"""Work is counted in executed lines. This is what one run costs besides."""
CHARACTERS_PER_LINE = 6
"""Compiling this many characters costs as much as running a line."""
OUTSIDE_WORLD = re.compile(
    r"[\\/ ](pathlib|shutil|tempfile|subprocess|threading|multiprocessing|socket|os|pdb|"
    r"matplotlib|_?npyio\w*)(\.py$|[\\/>])"
)


class Stopped(BaseException):
    """A run passed a bound. It is no Exception, so that the student's handlers let it through."""


class Endless(Stopped):
    pass


@dataclass
class Run:
    arguments: list[Any]
    """As they were afterwards."""
    value: Any
    error: BaseException | None
    counts: Counter[int]
    """How often each line of the text ran, by its number."""
    failed_at: list[int]
    """The numbers of the lines that were running when it failed, outermost first."""


class Runner:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.spent = 0
        lent = [each for each in work.shared.values() if isinstance(each, np.ndarray)]
        lent += work.data.values()
        self._call_cost = CALL_COST + sum(map(_weight, lent))

    def compiled(self, text: Any) -> CodeType | None:
        """Takes text or a tree. An edit may well give something that is not Python."""
        if isinstance(text, str):
            self.spent += len(text) // CHARACTERS_PER_LINE
            text = guarded(text)
        try:
            code: CodeType = compile(text, FILENAME, "exec", dont_inherit=True)
        except (SyntaxError, RecursionError):
            return None
        return code

    def run(self, code: CodeType, case: Case, most_lines: int = MOST_LINES, /, **hooks: Any) -> Run:
        namespace = self.work.shared | {n: _copied(v) for n, v in self.work.data.items()}
        namespace.update(hooks, _Stopped=Stopped)
        arguments = [_copied(value) for value in case.values()]
        watch = _Watch(most_lines)
        value, error, failed_at = None, None, []
        exec(code, namespace)
        previous, was_collecting = sys.gettrace(), gc.isenabled()
        gc.disable()  # a stranger's `__del__` could swallow the stop, and end the watch
        sys.settrace(watch.enter)
        try:
            value = namespace[self.work.name](*[_made(each, namespace) for each in arguments])
        except (Exception, SystemExit, Stopped) as raised:
            failed_at = _own_lines(raised)
            error = raised.with_traceback(None)
        finally:
            sys.settrace(previous)
            if was_collecting:
                gc.enable()
        self.spent += watch.lines + self._call_cost
        return Run(arguments, value, error, watch.counts, failed_at)


def guarded(text: str) -> str:
    """A bare `except` would swallow the stop, after which nothing would bound the run."""
    return re.sub(r"(?m)^( *except)( BaseException)?(?=:| as )", r"\1 Exception", text)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Experiments print nothing, draw the same random numbers each time, and use none up."""
    states = np.random.get_state(), random.getstate()
    np.random.seed(0)
    random.seed(0)
    try:
        with silenced():
            yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])


class _Watch:
    def __init__(self, most_lines: int) -> None:
        self.lines = 0
        self.counts: Counter[int] = Counter()
        self._most_lines = most_lines

    def enter(self, frame: FrameType, _event: str, _argument: Any) -> Callable[..., Any] | None:
        filename = frame.f_code.co_filename
        if filename == FILENAME:
            return self._own_step
        # Python writes a named tuple's constructor from a string, and the recorder makes many.
        is_generated = filename == "<string>" and "_tuple_new" in frame.f_globals
        return None if is_generated or _is_library(filename) else self._step

    def _own_step(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
        if event == "line":
            self.counts[frame.f_lineno] += 1
            self._step(frame, event, argument)
        return self._own_step

    def _step(self, frame: FrameType, _event: str, _argument: Any) -> None:
        self.lines += 1
        if self.lines % LINES_BETWEEN_LOOKS:
            return
        if self.lines > self._most_lines:
            raise Endless
        for value in frame.f_locals.values():
            # Its base holds an array's memory, and a lent array's is none of this run's.
            if sys.getsizeof(value) > LARGEST_VALUE:
                raise Stopped


def _is_library(filename: str) -> bool:
    is_library, is_forbidden = _kind_of_file(filename)
    if is_forbidden:
        raise Stopped
    return is_library


@cache
def _kind_of_file(filename: str) -> tuple[bool, bool]:
    is_library = filename.startswith(LIBRARIES)
    return is_library, is_library and bool(OUTSIDE_WORLD.search(filename))


def _own_lines(error: BaseException) -> list[int]:
    numbers = []
    entry = error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename == FILENAME and entry.tb_lineno:
            numbers.append(entry.tb_lineno)
        entry = entry.tb_next
    return numbers


def _made(argument: Any, namespace: dict[str, Any]) -> Any:
    if isinstance(argument, CacheOf):
        given = [_made(each, namespace) for each in argument.case.values()]
        return namespace[argument.function](*given)[-1]
    return argument


def _copied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    return value if isinstance(value, int | float) else deepcopy(value)


def _weight(value: Any) -> int:
    """What a variable of the notebook may add to a run, by being copied or computed with."""
    if isinstance(value, np.ndarray):
        return value.size // 200
    return len(value) if isinstance(value, list | dict | set | tuple) else 0
