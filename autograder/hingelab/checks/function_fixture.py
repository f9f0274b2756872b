"""The student's function as a plain callable, wherever it runs."""

import builtins
from typing import Any

import numpy as np
import pytest

from hingelab.checks.attempt import Attempt, BrokenCheck
from hingelab.checks.exercise import leaves
from hingelab.checks.forms import kind
from hingelab.checks.responses import argument_for
from hingelab.errors import GraderError
from hingelab.sandbox.calls import Outcome, Request
from hingelab.sandbox.wire import Foreign, plain


class StudentFunction:
    """The fixture `function`. It returns, raises and changes arrays as the student's does."""

    def __init__(self, attempt: Attempt) -> None:
        self._call, self.__name__ = attempt.call, attempt.exercise.name
        self.raised: dict[BaseException, str] = {}
        """Each error's text with the student's line."""
        self.fault: BaseException | None = None

    def __repr__(self) -> str:
        return self.__name__

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        for leaf in leaves([args, kwargs]):
            if (
                not callable(leaf)
                and not isinstance(leaf, Foreign)
                and isinstance(plain(leaf), Foreign)
            ):
                self.fault = BrokenCheck(
                    f"A check passes {kind(plain(leaf))}, which hingelab does not support."
                )
                raise self.fault
        keywords = {name: argument_for(value) for name, value in kwargs.items()}
        request = Request([argument_for(value) for value in args], keywords=keywords)
        try:
            [outcome] = self._call.batch([request])
        except GraderError as error:  # which pytest.raises(Exception) would swallow
            self.fault = error
            raise
        if outcome.error:
            raise self._error_of(outcome)
        for before, after in zip([*args, *kwargs.values()], outcome.arguments, strict=False):
            _write_back(before, after)
        return outcome.value

    def _error_of(self, outcome: Outcome) -> BaseException:
        error_class = vars(builtins).get(outcome.error_type)
        error: BaseException
        if isinstance(error_class, type) and issubclass(error_class, Exception):
            error = error_class.__new__(error_class)  # some constructors need several arguments
            error.args = (outcome.error_text,)
        else:  # it was stopped at a limit, and no `raises` should pass for that
            error = pytest.fail.Exception(outcome.error)
        self.raised[error] = outcome.error
        return error


def _write_back(before: Any, after: Any) -> None:
    if isinstance(before, np.ndarray) and isinstance(after, np.ndarray):
        if before.shape == after.shape and before.flags.writeable:
            before[...] = after
    elif isinstance(before, dict) and isinstance(after, dict):
        for name in before.keys() - after.keys():
            del before[name]
        for name, item in after.items():
            _write_item(before, name, before.get(name), item)
    elif isinstance(before, list) and isinstance(after, list):
        if len(before) != len(after):
            before[:] = after
        for position, item in enumerate(after):
            _write_item(before, position, before[position], item)


def _write_item(container: Any, place: Any, old: Any, new: Any) -> None:
    if isinstance(old, np.ndarray) and np.shape(old) == getattr(new, "shape", None):
        _write_back(old, new)
    else:
        container[place] = new
