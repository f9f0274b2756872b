"""An exercise that calls another is not charged again for that one's mistake.

The key records what each other exercise returned when the reference called it. For a second try,
that record stands in for the student's own helper. It is numbers only, and gives a result only
for the very arguments that the reference passed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from hingelab.checks.forms import Misfit, fits, form_of, numbers
from hingelab.checks.key import Key
from hingelab.checks.responses import agree, arguments_of
from hingelab.sandbox.calls import Caller, Outcome, Request


@dataclass(frozen=True)
class Redirected(Caller):
    """Calls another of the student's functions, or the same one with some helpers replaced."""

    call: Caller
    function: str = ""
    stand_ins: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def batch(self, requests: Sequence[Request]) -> list[Outcome]:
        return self.call.batch([self._redirect(request) for request in requests])

    def afresh(self) -> Caller:
        return replace(self, call=self.call.afresh())

    def _redirect(self, request: Request) -> Request:
        return replace(
            request,
            function=request.function or self.function,
            stand_ins={**self.stand_ins, **request.stand_ins},
        )


def exercises_called(key: Key, call: Caller) -> list[str]:
    """The other exercises that the function calls on the last of its inputs."""
    called: list[str] = []

    def trip(name: str, /, *_: Any, **__: Any) -> None:
        called.append(name)
        raise LookupError(name)

    # Each run ends at the first helper that it reaches, and the next lets that one through.
    while others := [name for name in key.siblings if name != key.name and name not in called]:
        known = len(called)
        tripwires = {name: partial(trip, name) for name in others}
        call.batch([Request(arguments_of(key.cases[-1]), stand_ins=tripwires)])
        if len(called) == known:
            break
    return list(dict.fromkeys(called))


class Replay:
    """A helper's record, as a function."""

    def __init__(self, record: Mapping[str, Any], tolerance: float) -> None:
        self._record, self._tolerance = record, tolerance
        self.missed = False
        """It was asked for a result that the record lacks."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        by_position = dict(zip(self._record["parameters"], args, strict=False))
        given = self._record["defaults"] | by_position | kwargs
        for arguments, result in self._record["calls"]:
            if self._same(given, arguments):
                return result
        self.missed = True
        # Whatever does not depend on this result can still be judged.
        for arguments, result in self._record["calls"]:
            if fits(given, form_of(arguments)):
                return _unknown_like(result)
        raise ValueError("no right result is known for these arguments")

    def _same(self, given: dict[str, Any], recorded: dict[str, Any]) -> bool:
        form = form_of(recorded)
        try:
            return agree(numbers(given, form, ""), numbers(recorded, form, ""), self._tolerance)
        except Misfit:
            return False


def _unknown_like(result: Any) -> Any:
    if isinstance(result, dict):
        return {name: _unknown_like(item) for name, item in result.items()}
    if isinstance(result, list | tuple):
        return type(result)(_unknown_like(item) for item in result)
    if isinstance(result, np.ndarray):
        return np.full(result.shape, np.nan)
    return np.nan if isinstance(result, int | float) else None
