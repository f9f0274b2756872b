"""Calls a function on one input, and judges the form of its result: type, shape, finiteness."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hingelab.checks.exercise import LOSS_PARTS, Array, Case, Exercise
from hingelab.sandbox.calls import Caller, Mode, Outcome
from hingelab.sandbox.wire import Foreign

Shapes = Sequence[Sequence[int]]
# By words of the exception. These are guesses, so they carry no diagnosis.
ADVICE = {
    "NameError": "Check that name's spelling and your imports. If it is a variable of the "
    "notebook, use the function's arguments in its place.",
    "bitwise_xor": "In Python a power is `**`, not `^`.",
    "for ^:": "In Python a power is `**`, not `^`.",
    "be broadcast together": "Write down both shapes. One number for each row must be a column, "
    "of shape (N, 1), before it meets an (N, C) table.",
    "converted to a scalar index": "If that is `np.max`, it reads its second argument as an axis. "
    "To compare entry by entry, use `np.maximum`.",
    "object is not callable": "Look for a missing `*` before a bracket, or for a function's name "
    "that you have reused for a result.",
}


@dataclass(frozen=True)
class Finding:
    """Something to tell the student. It has a diagnosis only where the cause is known."""

    text: str
    diagnosis: str = ""
    title: str = ""
    """Where the diagnosis does not read well as words."""


@dataclass
class Reading:
    case: Case
    outcome: Outcome
    values: dict[str, Array] = field(default_factory=dict)
    faults: dict[str, Finding] = field(default_factory=dict)
    """Why a part has no value."""
    coarse: bool = False
    """The result came in float16, which deserves a wider tolerance."""


def read(exercise: Exercise, call: Caller, case: Case, shapes: Shapes | None = None) -> Reading:
    """`shapes` are those of the right result; without them any shape is taken."""
    whole = _read_once(exercise, call, case, shapes)
    if not exercise.penalised:
        return whole
    # The penalty is whatever reg adds, so each of the four parts can be wrong alone.
    data = _read_once(exercise, call, case | {"reg": 0.0}, shapes) if case["reg"] else whole
    outcome = data.outcome if data.outcome.error else whole.outcome
    reading = Reading(case, outcome, coarse=whole.coarse)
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


def _read_once(exercise: Exercise, call: Caller, case: Case, shapes: Shapes | None) -> Reading:
    # Counting on every call leaves no call on which a loop could run unseen.
    mode: Mode = "count_lines" if exercise.vectorized else "plain"
    reading = Reading(case, call(list(case.values()), mode))
    names, result = exercise.returns, reading.outcome.value
    if fault := _unusable(reading, names):
        reading.faults = dict.fromkeys(names, fault)
        return reading
    for position, name in enumerate(names):
        value = result[position] if len(names) > 1 else result
        reading.coarse |= isinstance(value, np.ndarray) and value.dtype == np.float16
        judged = _as_array(name, value, tuple(shapes[position]) if shapes else None, case)
        if isinstance(judged, Finding):
            reading.faults[name] = judged
        else:
            reading.values[name] = judged
    return reading


def _unusable(reading: Reading, names: Sequence[str]) -> Finding | None:
    result = reading.outcome.value
    if reading.outcome.error:
        passed = f"\nIt was called with {outline(reading.case)}." if reading.case else ""
        summary = reading.outcome.error.partition("\n")[0]
        advice = "".join(f"\n{text}" for sign, text in ADVICE.items() if sign in summary)
        return Finding(reading.outcome.error + passed + advice)
    if result is None:
        return Finding(
            "It returned None. A Python function does that when it ends without a return "
            "statement: check that yours has one, and that every path reaches it.",
            "no_return",
        )
    is_sequence = isinstance(result, list) or (isinstance(result, np.ndarray) and result.ndim == 1)
    if len(names) > 1 and not (is_sequence and len(result) == len(names)):
        wanted = f"{len(names)} values, ({', '.join(names)})"
        return Finding(f"It should return {wanted}, but it returned {_kind(result)}.")
    return None


def _as_array(name: str, value: Any, shape: tuple[int, ...] | None, case: Case) -> Array | Finding:
    try:
        array = np.asarray(value)
    except ValueError:  # lists of unequal lengths
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        return Finding(f"`{name}` should be a number or an array of them, but is {_kind(value)}.")
    if shape is None or array.shape == shape:
        return array.astype(float)
    # np.matrix has no other way to hold a vector, and keepdims leaves a number in a box.
    is_vector = isinstance(value, np.matrix) and len(shape) == 1 and 1 in array.shape
    if (is_vector or not shape) and array.size == np.prod(shape):
        return array.astype(float).reshape(shape)
    wanted = f"have shape {shape}" if shape else "be a single number"
    seen = f"`{name}` should {wanted}, but has shape {array.shape}, given {outline(case)}."
    if len(shape) == 2 and array.shape == shape[::-1]:
        advice = "It is transposed: write down the shape of each factor, and check their order."
        return Finding(f"{seen} {advice}", "transposed")
    return Finding(seen)


def _kind(value: Any) -> str:
    if isinstance(value, Foreign):
        return f"a value of type {value.type_name}"
    if isinstance(value, list):
        return f"a sequence of {len(value)}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    return "None" if value is None else "a single number"


def outline(case: Case) -> str:
    """The arguments' shapes, without the arrays' contents."""

    def brief(name: str, value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"{name} of shape {value.shape}"
        if isinstance(value, list | tuple):
            return f"{name} of length {len(value)}"
        return f"a function {name}" if callable(value) else f"{name} = {value}"

    return ", ".join(brief(name, value) for name, value in case.items())


def flattened(readings: Sequence[Reading], part: str) -> Array | None:
    """A part's values on all the inputs as one vector, if it has a value on each."""
    if any(part not in reading.values for reading in readings):
        return None
    return np.concatenate([np.empty(0), *(reading.values[part].ravel() for reading in readings)])


def near(got: Array, wanted: Array, tolerance: float) -> Array:
    """Which entries agree. Overflow gives inf or nan by chance, so those count as one value."""
    with np.errstate(all="ignore"):
        close = np.abs(got - wanted) <= tolerance * np.maximum(1, np.abs(wanted))
    return np.where(np.isfinite(wanted), close, ~np.isfinite(got))


def agree(got: Array | None, wanted: Array, tolerance: float) -> bool:
    return (
        got is not None and got.shape == wanted.shape and bool(near(got, wanted, tolerance).all())
    )
