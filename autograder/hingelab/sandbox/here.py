"""Loads a saved notebook in this very process, for a kernel that may be unable to start another."""

import os
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import numpy as np

from hingelab.sandbox.calls import Caller
from hingelab.sandbox.loader import Loaded, course_functions_muted
from hingelab.sandbox.plan import Extent, Stop, latest
from hingelab.sandbox.program import Program
from hingelab.sandbox.sources import LIBRARIES

T = TypeVar("T")


class Here:
    """Like a `Session`, but unconfined. It runs only the statements that the exercises need."""

    def __init__(self, program: Program, folder: Path, until: Stop | None = None) -> None:
        self._program, self._folder, self._until = program, folder.resolve(), until
        self._inner_stops: dict[str, list[Stop]] = {name: [] for name in program.wanted}

    def use(self, action: Callable[["Here"], T]) -> T:
        """Not a `with`, since the stop may lie in the middle of a block of the student's."""
        results: list[T] = []
        with working_in(self._folder), course_functions_muted():
            self.loaded = Loaded(self._program)
            self.loaded.on_check = self._add_stop
            with _as_main(self.loaded.module):
                self.loaded.run(until=self._until, then=lambda: results.append(action(self)))
        return results[0]

    def _add_stop(self, name: str, stop: Stop) -> None:
        self._inner_stops[name] = latest([*self._inner_stops[name], stop])

    def at(self, stop: Stop | None) -> "Here":
        return Here(self._program, self._folder, stop)

    def earlier_stops(self) -> dict[str, list[Stop]]:
        stops = self.loaded.plan.earlier_stops(Extent.NEEDED)
        return {name: each + self._inner_stops[name] for name, each in stops.items()}

    def function(self, name: str) -> Caller:
        return self.loaded.function(name)


@contextmanager
def _as_main(module: ModuleType) -> Iterator[None]:
    """Where `pickle` looks for a notebook's classes and functions."""
    kernels, sys.modules["__main__"] = sys.modules["__main__"], module
    try:
        yield
    finally:
        sys.modules["__main__"] = kernels


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Work in `folder`, with its helper files as they are saved now, and then put all back."""
    directory, path, environment = Path.cwd(), list(sys.path), dict(os.environ)
    python_state, numpy_state = random.getstate(), np.random.get_state()
    helpers = {file.stem for file in folder.iterdir()} - {"__main__"}
    put_aside = _take_modules(helpers)
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    try:
        with np.printoptions():
            yield
    finally:
        os.chdir(directory)
        sys.path[:] = path
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        _take_modules(helpers)
        sys.modules.update(put_aside)
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _take_modules(packages: set[str]) -> dict[str, ModuleType]:
    def is_helper(name: str) -> bool:
        file = getattr(sys.modules[name], "__file__", None)
        return isinstance(file, str) and not file.startswith(LIBRARIES)

    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names if is_helper(name)}
