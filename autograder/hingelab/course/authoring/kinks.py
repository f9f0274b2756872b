"""Holds a reference's gradients against central differences, and finds the inputs on a kink."""

from typing import Any

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Array, CacheOf, Case, Exercise, Slot, cache_in
from hingelab.checks.responses import Reading, arguments_of, read
from hingelab.checks.tolerance import agree
from hingelab.course.authoring.direct import Direct
from hingelab.errors import UserError

STEP = 1e-5
FINEST_TOLERANCE = 1e-6


def jumping_parts(exercise: Exercise, reference: Direct, reading: Reading) -> set[str]:
    """The parts that leap when the inputs barely move, as at a kink or a tie.

    Right answers may differ there. Elsewhere, two tiny steps lead straight back to the start.
    """
    tolerance = max(exercise.tolerance, FINEST_TOLERANCE)
    directions = RandomState(0).standard_normal(997)
    jumping = set()
    for step in (STEP, -STEP):
        one, two = (
            read(exercise, reference, _nudged(reading.case, distance * directions)).values
            for distance in (step, 2 * step)
        )
        for part, start in reading.values.items():
            has_its_shape = part in one and part in two and one[part].shape == two[part].shape
            if not (has_its_shape and agree(2 * one[part] - two[part], start, tolerance)):
                jumping.add(part)
    return jumping


def _nudged(value: Any, steps: Array) -> Any:
    if isinstance(value, CacheOf):
        return CacheOf(value.function, **_nudged(value.case, steps))
    # Equal steps in two arguments would cancel in their difference.
    if isinstance(value, dict):
        return {k: _nudged(value[k], np.roll(steps, 31 * i + 1)) for i, k in enumerate(value)}
    if isinstance(value, list | tuple):
        return [_nudged(item, np.roll(steps, 17 * i + 1)) for i, item in enumerate(value)]
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value + np.resize(steps, value.shape)
    return value + steps[0] if isinstance(value, float) else value


def unconfirmed_gradient(exercise: Exercise, reference: Direct, reading: Reading) -> str | None:
    """The name of a gradient that differs from central differences, if one does."""
    tolerance = max(exercise.tolerance, FINEST_TOLERANCE)
    for slot in exercise.slots:
        if slot.gradient_of:
            slopes = _central_differences(exercise, reference, reading.case, slot)
            if not agree(np.asarray(reading.returned[slot.name]), slopes, tolerance):
                return slot.name
    return None


def _central_differences(exercise: Exercise, reference: Direct, case: Case, slot: Slot) -> Array:
    inputs, from_above = case, np.array(1.0)
    if cache := cache_in(case):
        # A backward pass gives the gradient of sum(out * dout), where `out` is the forward's.
        inputs, reference = cache.case, Direct.of(reference.namespace[cache.function])
        from_above = np.asarray(next((v for v in case.values() if v is not cache), 1.0))
    parameter = inputs[slot.gradient_of]
    start = np.array(parameter if slot.item is None else parameter[slot.item], dtype=float)

    def value_at(point: Array) -> float:
        moved = point if slot.item is None else parameter | {slot.item: point}
        outcome = reference(arguments_of(inputs | {slot.gradient_of: moved}))
        if outcome.error:
            return np.nan
        if np.shape(outcome.value[0]) != from_above.shape:
            raise UserError(
                f"hingelab cannot differentiate {exercise.name}. For gradient_of, its first value "
                "must be one number, or it takes a CacheOf and the gradient of that pass's output."
            )
        return float(np.sum(outcome.value[0] * from_above))

    slopes = np.empty(start.shape)
    for index in np.ndindex(start.shape):
        above, below = start.copy(), start.copy()
        above[index] += STEP
        below[index] -= STEP
        slopes[index] = (value_at(above) - value_at(below)) / (2 * STEP)
    return slopes
