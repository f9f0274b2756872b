"""One call of a student's function, observed in the same way in a notebook and in the sandbox."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from itertools import count
from types import FunctionType
from typing import Any, Literal

import numpy as np

from hingelab.sandbox import limits
from hingelab.sandbox.failures import (
    CAUGHT,
    PastLimit,
    Unusable,
    describe,
    site_of,
    text_of,
    too_many_callbacks,
)
from hingelab.sandbox.formulas import as_formula
from hingelab.sandbox.surroundings import Printed, silenced
from hingelab.sandbox.tracing import UNCOUNTABLE, Budget, Tracer
from hingelab.sandbox.wire import Function, ResultOf, pack, plain

__all__ = ["UNCOUNTABLE", "Caller", "Mode", "Outcome", "Request", "ResultOf", "borrowed", "live"]

Mode = Literal["plain", "count_lines", "hide_globals"]


@dataclass(frozen=True)
class Request:
    """One call. A function among its arguments, however deep, stays with the checks."""

    arguments: Sequence[Any]
    mode: Mode = "plain"
    keywords: Mapping[str, Any] = field(default_factory=dict)
    function: str = ""
    """Call this global of the student's function, in place of the function itself."""
    stand_ins: Mapping[str, Function] = field(default_factory=dict)
    """Globals of the student's function that are replaced during this call."""

    def copy(self, on_function: Function) -> "Request":
        arguments = [plain(each, on_function) for each in self.arguments]
        keywords = {name: plain(each, on_function) for name, each in self.keywords.items()}
        stand_ins = {name: on_function(each) for name, each in self.stand_ins.items()}
        return Request(arguments, self.mode, keywords, self.function, stand_ins)

    @cached_property
    def packed(self) -> tuple[list[Any], list[Function]]:
        """For the wire, with its formulas; and the functions that may be called back."""
        functions: list[Function] = []
        copy = self.copy(lambda each: each)
        fields = [copy.arguments, copy.mode, copy.keywords, copy.function, copy.stand_ins]
        return [pack(fields, functions), [as_formula(each) for each in functions]], functions


@dataclass
class Outcome:
    value: Any = None
    arguments: list[Any] = field(default_factory=list)
    """As they were after the call, keywords last, if it changed any."""
    error: str = ""
    stub: bool = False
    lines: int = 0
    missing_name: str = ""
    error_type: str = ""
    """The nearest built-in class of the exception."""
    error_text: str = ""
    raised_in: str = ""
    """The student's innermost function in the traceback, with its `filename` and `line`."""
    filename: str = ""
    line: int = 0
    printed: str = ""
    """The first lines."""


class Caller(ABC):
    """A student's function as the checks see it, wherever it runs. Its calls share a time limit."""

    def __call__(self, arguments: Sequence[Any], mode: Mode = "plain") -> Outcome:
        return self.batch([Request(arguments, mode)])[0]

    @abstractmethod
    def batch(self, requests: Sequence[Request]) -> list[Outcome]:
        """The outcomes in order, up to the first with an error."""

    def afresh(self) -> "Caller":
        """The same function with a new time limit, even if it was stopped."""
        return self


def live(function: Function, limited: bool = True) -> Caller:
    """A function of this process. One that is trusted to end runs faster with no time limit."""
    return Live(function, limited)


class Live(Caller):
    def __init__(
        self, function: Function, limited: bool, failures: Mapping[str, str] | None = None
    ) -> None:
        self._function, self._failures = function, failures or {}
        self._names = _globals_of(function)
        self._budget = Budget(limits.EXERCISE_SECONDS) if limited else None
        self._out_of_time: Outcome | None = None

    def afresh(self) -> Caller:
        return Live(self._function, self._budget is not None, self._failures)

    def batch(self, requests: Sequence[Request]) -> list[Outcome]:
        outcomes = []
        with silenced():
            for request in requests:
                outcomes.append(self.observe(request.copy(partial(on_copies, count(1)))))
                if outcomes[-1].error:
                    break
        return outcomes

    def observe(self, request: Request) -> Outcome:
        """Call this within `silenced`. The function may change the request's arguments."""
        if self._out_of_time:
            return self._out_of_time
        with Printed() as printed:
            try:
                outcome = _returned(self._function, self._names, request, self._budget)
            except CAUGHT as error:
                outcome = _raised(error)
        outcome.printed = printed.first_lines()
        if failure := self._failures.get(outcome.missing_name):
            outcome.error += f"\n{outcome.missing_name} could not be defined. {failure}"
        if outcome.error and self._budget and self._budget.spent > self._budget.seconds:
            self._out_of_time = outcome
        return outcome


def answer(callback: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Any, str]:
    """What a function of the checks gives to the student's code: a value, or an error."""
    try:
        with np.errstate(all="ignore"):
            return plain(callback(*args, **kwargs)), ""
    except Exception as error:
        return None, f"the function given could not take those arguments ({error})"


def on_copies(calls: Iterator[int], callback: Function) -> Function:
    """As across the wire, where neither side can change the other's arrays."""

    def called(*args: Any, **kwargs: Any) -> Any:
        if next(calls) > limits.CALLBACKS:
            raise PastLimit(too_many_callbacks())
        value, error = Tracer.unseen(lambda: answer(callback, *plain((args, kwargs))))
        if error:
            raise ValueError(error)
        return value

    return called


def _returned(
    function: Function, names: dict[str, Any], request: Request, budget: Budget | None
) -> Outcome:
    given = [*request.arguments, *request.keywords.values()]
    before = _state(given)
    with _BeingChecked(names, request.stand_ins):
        if request.function:
            function = _named(names, request.function)
        if request.mode == "hide_globals":
            function = _without_notebook_data(function)
        arguments = [_made(each, names, budget) for each in request.arguments]
        keywords = {name: _made(each, names, budget) for name, each in request.keywords.items()}
        tracer = Tracer(budget, counting=request.mode == "count_lines")
        value = plain(tracer.run(function, *arguments, **keywords))
    after = []
    if _state(given) != before:
        after = [None if isinstance(each, ResultOf) else plain(each) for each in given]
    lines = tracer.steps if request.mode == "count_lines" else 0
    return Outcome(value, after, lines=lines)


def _named(names: dict[str, Any], name: str) -> Function:
    if name not in names:
        raise NotImplementedError(f"There is no function named {name}.")
    found: Function = names[name]
    return found


def _made(argument: Any, names: dict[str, Any], budget: Budget | None) -> Any:
    if not isinstance(argument, ResultOf):
        return argument
    maker = _named(names, argument.function)
    arguments = [_made(each, names, budget) for each in argument.arguments]
    result = Tracer(budget, counting=False).run(maker, *arguments)
    if not isinstance(result, tuple | list) or len(result) <= argument.position:
        raise Unusable(f"It needs what {argument.function} returns, which is not yet right.")
    return result[argument.position]


def _raised(error: BaseException) -> Outcome:
    site = site_of(error)
    missing = getattr(error, "name", None) if isinstance(error, NameError) else None
    return Outcome(
        error=describe(error),
        stub=isinstance(error, NotImplementedError),
        missing_name=str(missing or ""),
        error_type=next(c.__name__ for c in type(error).__mro__ if c.__module__ == "builtins"),
        error_text=text_of(error),
        raised_in=site.function,
        filename=site.filename,
        line=site.line,
    )


def _state(value: Any) -> Any:
    """Equal before and after a call, unless the call changed the value."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, (float, int, str)):
        return value
    if isinstance(value, (list, tuple)):
        return list(map(_state, value))
    if isinstance(value, dict):
        return {key: _state(item) for key, item in value.items()}
    return id(value)


def _globals_of(function: Function) -> dict[str, Any]:
    while isinstance(function := inspect.unwrap(function), partial):
        function = function.func
    return getattr(function, "__globals__", {})


class _BeingChecked:
    """Within `with`, the stand-ins are among the student's globals."""

    under_way = 0

    def __init__(self, names: dict[str, Any], stand_ins: Mapping[str, Function]) -> None:
        self._names, self._stand_ins = names, stand_ins
        self._originals = {name: names[name] for name in stand_ins if name in names}

    def __enter__(self) -> None:
        self._names.update(self._stand_ins)
        _BeingChecked.under_way += 1

    def __exit__(self, *_: object) -> None:
        _BeingChecked.under_way -= 1
        for name in self._stand_ins:
            self._names.pop(name, None)
        self._names.update(self._originals)


def borrowed(name: str, function: Function | None) -> Function:
    """A function of another notebook. The grader never has it, so no exercise may rely on it."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if _BeingChecked.under_way or function is None:
            raise Unusable(
                f"It uses {name} from `my_function`, but that notebook is not handed in with "
                "this one. Copy the function into this notebook."
            )
        return function(*args, **kwargs)

    return wraps(function)(call) if function else call


def _without_notebook_data(function: Function) -> Function:
    """The same code without the notebook's arrays and sizes, to see whether it misses one."""
    if isinstance(function, partial):
        return partial(_without_notebook_data(function.func), *function.args, **function.keywords)
    if not isinstance(function, FunctionType):
        return function
    kept = {
        name: value
        for name, value in function.__globals__.items()
        if not (isinstance(value, np.ndarray) or (type(value) is int and value > 1))
    }
    bare = FunctionType(function.__code__, kept, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    return bare
