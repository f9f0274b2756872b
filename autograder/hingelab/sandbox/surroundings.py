"""What student code finds around it while it runs: the same in a notebook as in the sandbox."""

import builtins
import io
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from hingelab.sandbox import limits
from hingelab.sandbox.failures import PastLimit
from hingelab.sandbox.wire import Function, printable

KEPT_LINES, KEPT_CHARACTERS = 10, 900


class Printed(io.TextIOBase):
    """Within `with`, takes what is printed. It keeps the start, and counts the rest."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._start, self._characters, self._lines = "", 0, 0

    def __enter__(self) -> "Printed":
        self._streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = self
        return self

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.stderr = self._streams

    def write(self, text: str) -> int:
        self._start += text[: KEPT_CHARACTERS - len(self._start)]
        self._characters += len(text)
        if self._characters > limits.OUTPUT:
            limit = f"{limits.OUTPUT // limits.MB} MB"
            raise PastLimit(f"It was stopped: it printed more than the output limit of {limit}.")
        self._lines += text.count("\n")
        return len(text)

    def first_lines(self) -> str:
        if not self._start:
            return ""
        shown = "".join(self._start.splitlines(keepends=True)[:KEPT_LINES])
        if len(shown) < self._characters:
            shown = f"{shown.rstrip()}\n... (cut; {max(self._lines, 1):,} lines in all)"
        return printable(shown.rstrip())


@contextmanager
def replaced(replacements: Sequence[tuple[Any, str, Any]]) -> Iterator[None]:
    """Each is an object, the name of its attribute, and the value for the time being."""
    originals = [getattr(owner, name) for owner, name, _ in replacements]
    for owner, name, value in replacements:
        setattr(owner, name, value)
    try:
        yield
    finally:
        for (owner, name, _), original in zip(replacements, originals, strict=True):
            setattr(owner, name, original)


@contextmanager
def silenced() -> Iterator[Printed]:
    """Catch prints and drop warnings, for which stock nbgrader would give a test cell zero."""
    with alone(), warnings.catch_warnings(), np.errstate(all="ignore"), Printed() as printed:
        warnings.simplefilter("ignore")
        yield printed


@contextmanager
def as_a_cell() -> Iterator[None]:
    """A kernel lets a cell start threads, so here each runs to its end as it is started."""
    with silenced(), replaced(_THREADS_IN_TURN):
        yield


@contextmanager
def as_a_check() -> Iterator[None]:
    """For judging a function in the middle of a cell."""
    with replaced(_ONE_THREAD):
        yield


_running_thread: int | None = None


@contextmanager
def alone() -> Iterator[None]:
    """No prompt, no other thread and no other process."""
    global _running_thread
    if _running_thread is not None:
        yield
        return
    prompts = [(builtins, "input", _no_input), (sys, "breakpointhook", lambda *_, **__: None)]
    _running_thread = threading.get_ident()
    try:
        with replaced([*prompts, *_ONE_THREAD]):
            yield
    finally:
        _running_thread = None


def in_this_thread(replacement: Function, original: Function) -> Function:
    """A kernel's own threads go on using the original."""

    def either(*args: Any, **kwargs: Any) -> Any:
        chosen = replacement if threading.get_ident() == _running_thread else original
        return chosen(*args, **kwargs)

    return either


def _no_input(*_args: Any) -> NoReturn:
    raise EOFError("nobody can type an answer to input() while code is checked")


def _refuse(*_args: Any, **_kwargs: Any) -> NoReturn:
    # Not a guard, which confinement is. It gives the grader's result where there is none.
    raise PermissionError("graded code cannot start processes or threads")


def _run_at_once(_pool: object, task: Function, /, *args: Any, **kwargs: Any) -> "Future[Any]":
    future: Future[Any] = Future()
    try:
        future.set_result(task(*args, **kwargs))
    except Exception as error:
        future.set_exception(error)
    return future


def _start_in_turn(thread: threading.Thread) -> None:
    if thread.daemon:  # as a progress bar's is, which never ends
        _refuse()
    thread.run()


_THREADS_IN_TURN = [
    (threading.Thread, "start", in_this_thread(_start_in_turn, threading.Thread.start)),
    (threading.Thread, "join", in_this_thread(lambda *_, **__: None, threading.Thread.join)),
]
_ONE_THREAD = [
    (owner, name, in_this_thread(replacement, getattr(owner, name)))
    for owner, name, replacement in (
        (ThreadPoolExecutor, "submit", _run_at_once),
        (threading.Thread, "start", _refuse),
        (subprocess.Popen, "__init__", _refuse),
        (os, "system", _refuse),
        (os, "fork", _refuse),
    )
    if hasattr(owner, name)
]
