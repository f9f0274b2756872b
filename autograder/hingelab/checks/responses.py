"""Calls a function on some inputs, and takes its results apart, judging their type and shape."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

import numpy as np

from hingelab.checks.exercise import LOSS_PARTS, Array, CacheOf, Case, Exercise, Slot
from hingelab.checks.forms import NOTHING, Form, Misfit, fits, form_of, is_sequence, kind, numbers
from hingelab.checks.showing import outline
from hingelab.checks.tolerance import agree, near
from hingelab.sandbox.calls import Caller, Mode, Outcome, Request, ResultOf

__all__ = ["Finding", "Reading", "agree", "arguments_of", "near", "read", "read_all"]

Forms = Sequence[Form]
"""The right result's, for each of an exercise's slots. An array's form is its shape."""
MOST_REORDERED = 4


@dataclass(frozen=True)
class Finding:
    """Something to tell the student. It has a diagnosis only where the cause is known."""

    text: str
    diagnosis: str = ""
    title: str = ""
    """Where the diagnosis does not read well as words."""
    shown: str = ""
    """The lines of `text` that show an input."""


@dataclass
class Reading:
    case: Case
    outcome: Outcome
    values: dict[str, Array] = field(default_factory=dict)
    faults: dict[str, Finding] = field(default_factory=dict)
    """Why a part has no value."""
    returned: dict[str, Any] = field(default_factory=dict)
    """Each slot's content, before it became numbers."""
    lines: list[int] = field(default_factory=list)
    """How many lines of Python each call ran, if they were counted."""

    @property
    def coarse(self) -> bool:
        """The result came in float16, which deserves a wider tolerance."""
        return any(getattr(each, "dtype", None) == np.float16 for each in self.returned.values())


def read(exercise: Exercise, call: Caller, case: Case, shapes: Forms | None = None) -> Reading:
    """`shapes` are those of the right result; without them any shape is taken."""
    outcomes = [call(request.arguments, request.mode) for request in requests_for(exercise, case)]
    return readings_from(exercise, [case], [shapes], outcomes)[0]


def read_all(
    exercise: Exercise, call: Caller, cases: Sequence[Case], shapes: Sequence[Forms | None]
) -> list[Reading]:
    """In one exchange with the sandbox. The readings end with the first that has an error."""
    requests = [request for case in cases for request in requests_for(exercise, case)]
    return readings_from(exercise, cases, shapes, call.batch(requests))


def arguments_of(case: Case) -> list[Any]:
    return [argument_for(value) for value in case.values()]


def argument_for(value: Any) -> Any:
    if isinstance(value, CacheOf):
        return ResultOf(value.function, arguments_of(value.case), -1)
    return value


def requests_for(exercise: Exercise, case: Case, mode: Mode = "plain") -> list[Request]:
    # The penalty is whatever reg adds, so each of a loss's four parts can be wrong alone.
    variants = [case, case | {"reg": 0.0}] if _needs_two_calls(exercise, case) else [case]
    return [Request(arguments_of(variant), mode) for variant in variants]


def _needs_two_calls(exercise: Exercise, case: Case) -> bool:
    return exercise.penalised and case["reg"] != 0


def readings_from(
    exercise: Exercise,
    cases: Sequence[Case],
    forms: Sequence[Forms | None],
    outcomes: Sequence[Outcome],
) -> list[Reading]:
    """`outcomes` answer the cases' requests, in order, up to the first error."""
    readings, remaining = [], iter(outcomes)
    for case, wanted in zip(cases, forms, strict=True):
        reading = _take_apart(exercise, case, wanted, next(remaining))
        if exercise.penalised:
            data = reading
            if _needs_two_calls(exercise, case) and not reading.outcome.error:
                data = _take_apart(exercise, case | {"reg": 0.0}, wanted, next(remaining))
            reading = _data_and_penalty(exercise, reading, data)
        readings.append(reading)
        if reading.outcome.error:
            break
    return readings


def _data_and_penalty(exercise: Exercise, whole: Reading, data: Reading) -> Reading:
    outcome = data.outcome if data.outcome.error else whole.outcome
    reading = Reading(whole.case, outcome, returned=whole.returned, lines=whole.lines + data.lines)
    for name, data_part, penalty in zip(
        exercise.returns, LOSS_PARTS[:2], LOSS_PARTS[2:], strict=True
    ):
        if fault := data.faults.get(name):
            reading.faults[data_part] = fault
        else:
            reading.values[data_part] = data.values[name]
        if fault := fault or whole.faults.get(name):
            reading.faults[penalty] = fault
        else:
            with np.errstate(all="ignore"):
                reading.values[penalty] = np.asarray(whole.values[name] - data.values[name])
    return reading


def _take_apart(exercise: Exercise, case: Case, forms: Forms | None, outcome: Outcome) -> Reading:
    reading = Reading(case, outcome, lines=[outcome.lines])
    results, shortfall = _results(exercise, case, forms, outcome)
    for index, slot in enumerate(exercise.slots):
        if shortfall and slot.position >= len(results):
            reading.faults[slot.name] = shortfall
            continue
        try:
            value = reading.returned[slot.name] = _content(exercise, slot, results)
            form = forms[index] if forms else form_of(value, exercise.conceal)
            reading.values[slot.name] = numbers(value, form, slot.name)
        except Misfit as misfit:
            wrong_order = forms and _wrong_order(exercise, results, forms)
            reading.faults[slot.name] = wrong_order or _misfit_finding(misfit, case)
    return reading


def _results(
    exercise: Exercise, case: Case, forms: Forms | None, outcome: Outcome
) -> tuple[Sequence[Any], Finding | None]:
    """One value for each name in `returns`, or fewer values and the reason."""
    names, result = exercise.returns, outcome.value
    if outcome.error:
        return [], Finding(
            outcome.error + (f"\nIt was called with {outline(case)}." if case else "")
        )
    may_be_none = len(names) == 1 and (not forms or forms[0] == NOTHING)
    if result is None and not may_be_none:
        text = (
            "It returned None. A Python function does that when it ends without a return "
            "statement: check that yours has one, and that every path reaches it."
        )
        return [], Finding(text, "no_return")
    if len(names) == 1:
        return [result], None
    if isinstance(result, list | tuple) and len(result) == len(names):
        return result, None
    looks_like_the_first = bool(forms and fits(result, forms[0]))
    if is_sequence(result) and len(result) == len(names) and not looks_like_the_first:
        return result, None  # numbers, packed into an array
    text = f"It should return {len(names)} values, ({', '.join(names)}), but it returned"
    # A missing cache is no part of its own, so it would cost nothing.
    if looks_like_the_first and not exercise.private:
        return [result], Finding(f"{text} only one. That one is checked as `{names[0]}`.")
    return [], Finding(f"{text} {kind(result)}.")


def _content(exercise: Exercise, slot: Slot, results: Sequence[Any]) -> Any:
    value, name = results[slot.position], exercise.returns[slot.position]
    if slot.item is None:
        return value
    if not isinstance(value, dict):
        raise Misfit(f"`{name}` should be a dict, but is {kind(value)}")
    if slot.item not in value:
        # One text for all that are missing, so that it is said once.
        items = [each.item for each in exercise.slots if each.position == slot.position]
        missing = [repr(item) for item in items if item not in value]
        keys = "key" if len(missing) == 1 else "keys"
        raise Misfit(f"`{name}` lacks the {keys} {', '.join(missing)}. It is {kind(value)}")
    return value[slot.item]


def _wrong_order(exercise: Exercise, results: Sequence[Any], forms: Forms) -> Finding | None:
    """If the values would all have their right shapes in another order."""
    names = exercise.returns
    if len(results) != len(names) or len(names) > MOST_REORDERED or exercise.private:
        return None
    for order in permutations(results):
        try:
            contents = [_content(exercise, slot, order) for slot in exercise.slots]
        except Misfit:
            continue
        if all(map(fits, contents, forms)):
            got = ", then ".join(kind(each) for each in results)
            text = (
                f"It returned {got}. Those are the right shapes in the wrong order: "
                f"it should return ({', '.join(names)})."
            )
            return Finding(text, "wrong_order")
    return None


def _misfit_finding(misfit: Misfit, case: Case) -> Finding:
    text = f"{misfit}, given {outline(case)}." if case else f"{misfit}."
    if misfit.transposed:
        advice = "It is transposed: write down the shape of each factor, and check their order."
        return Finding(f"{text} {advice}", "transposed")
    return Finding(text)


def flattened(readings: Sequence[Reading], part: str) -> Array | None:
    """A part's values on all the inputs as one vector, if it has a value on each."""
    try:
        return np.concatenate([np.empty(0), *(each.values[part].ravel() for each in readings)])
    except KeyError:
        return None
