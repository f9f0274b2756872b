"""Calls the author's own functions, thousands of times, without the guards that students' need."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np

from hingelab.checks.catalogue import Function
from hingelab.sandbox.calls import Caller, Mode, Outcome, Request, ResultOf
from hingelab.sandbox.failures import describe
from hingelab.sandbox.wire import pack, plain


@dataclass(frozen=True)
class Direct(Caller):
    function: Function
    namespace: dict[str, Any]
    """The references, among which is the forward pass that makes a cache."""

    @classmethod
    def of(cls, reference: Function) -> "Direct":
        return cls(reference, getattr(inspect.unwrap(reference), "__globals__", {}))

    def __call__(self, arguments: Sequence[Any], mode: Mode = "plain") -> Outcome:
        try:
            return Outcome(self.function(*map(self._argument, arguments)))
        except Exception as error:
            return Outcome(error=describe(error))

    def batch(self, requests: Sequence[Request]) -> list[Outcome]:
        outcomes = []
        for request in requests:
            outcomes.append(self(request.arguments))
            if outcomes[-1].error:
                break
        return outcomes

    def _argument(self, value: Any) -> Any:
        if isinstance(value, ResultOf):
            forward = self.namespace[value.function]
            return forward(*map(self._argument, value.arguments))[value.position]
        return copied(value)


def copied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, dict):
        return {name: copied(item) for name, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(copied, value))
    return value


def remembering(function: Function) -> Function:
    """Every mistake calls the reference on the same few inputs."""
    results: dict[Any, Any] = {}

    def remembered(*arguments: Any, **keywords: Any) -> Any:
        if keywords or not all(isinstance(each, np.ndarray | int | float) for each in arguments):
            return function(*arguments, **keywords)
        inputs = tuple(
            (each.shape, each.dtype, each.tobytes()) if isinstance(each, np.ndarray) else repr(each)
            for each in arguments
        )
        if inputs not in results:
            results[inputs] = copied(function(*arguments))
        return copied(results[inputs])

    return remembered


@contextmanager
def recording(namespace: dict[str, Any], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Gives, for each of those functions that is called meanwhile, the record for a `Replay`."""
    records: dict[str, Any] = {}
    originals = {name: namespace[name] for name in names}
    namespace.update({name: _recorder(name, originals[name], records) for name in names})
    try:
        yield records
    finally:
        namespace.update(originals)


def _recorder(name: str, function: Function, records: dict[str, Any]) -> Function:
    signature = inspect.signature(function)
    defaults = {
        parameter.name: plain(parameter.default)
        for parameter in signature.parameters.values()
        if parameter.default is not parameter.empty
    }
    record: dict[str, Any] = {
        "parameters": [*signature.parameters],
        "defaults": defaults,
        "calls": [],
    }
    seen: set[bytes] = set()

    @wraps(function)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        arguments = defaults | {parameter: plain(value) for parameter, value in given.items()}
        result = function(*args, **kwargs)
        if (packed := pack(arguments)) not in seen:
            seen.add(packed)
            records.setdefault(name, record)["calls"].append([arguments, plain(result)])
        return result

    return recorded
