"""The inputs on which the tutor experiments, in stages, each with the reference's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hingelab.checks.exercise import Array, Case, Exercise
from hingelab.checks.key import Key
from hingelab.checks.tolerance import Tolerance

ORDINARY = ("without the penalty", "ordinary")
EDGES = "edges"
MOST_ITEMS = 2_000


@dataclass(frozen=True)
class Milestone:
    """A value that the reference passes through. Each loop around it adds an axis in front."""

    number: int
    """They are numbered as the reference reaches them, alike in every example."""
    name: str
    """The lesson's name for it, if it has one."""
    table: Array


@dataclass(frozen=True, eq=False)
class Example:
    stage: str
    arguments: Case
    expected: list[list[Array] | None]
    """For each returned value, the arrays that it consists of. None if any value will do."""
    milestones: dict[int, Milestone]

    @property
    def label(self) -> str:
        """The start of a sentence that holds for this example only."""
        arrays = {n: v for n, v in self.arguments.items() if isinstance(v, np.ndarray)}
        name = max(arrays, key=lambda name: arrays[name].size, default="")
        return f"With `{name}` of shape {arrays[name].shape}" if name else "On one example"


def inputs_of(key: Key) -> list[tuple[str, Case, bool]]:
    """Each input's stage, and whether it is one of the fixed ones that have milestones."""
    exercise = key.exercise
    fixed = len(exercise.examples)
    inputs = [(ORDINARY[1], case, number < fixed) for number, case in enumerate(key.cases)]
    if exercise.penalised:
        inputs = [(ORDINARY[0], case | {"reg": 0.0}, kept) for _, case, kept in inputs] + inputs
    return inputs + [(EDGES, case, True) for case in exercise.edges]


def examples_of(key: Key) -> list[Example]:
    """Those of the exercise, and then those that its extra checks try, under their titles."""
    own = iter(inputs_of(key))
    examples = []
    for stage, arguments, expected, steps in key.milestones:
        milestones = {number: Milestone(number, name, table) for number, name, table in steps}
        case = next(own)[1] if arguments is None else arguments
        examples.append(Example(stage, case, expected, milestones))
    return examples


def parts_of(exercise: Exercise, result: Any) -> list[Any]:
    """One item for each value that should be returned; None where there is none."""
    count = len(exercise.returns)
    if count == 1:
        return [result]
    is_sequence = isinstance(result, list | tuple) or getattr(result, "ndim", 0) == 1
    return list(result) if is_sequence and len(result) == count else [None] * count


def is_bounded(value: Any) -> bool:
    """A list may hold itself, and NumPy would then follow it until memory ran out."""
    waiting, room = [value], MOST_ITEMS
    while waiting and room >= 0:
        item = waiting.pop()
        if isinstance(item, list | tuple | range | dict):
            room -= len(item)
            if room >= 0:
                waiting += item.values() if isinstance(item, dict) else item
    return room >= 0


def numbers(value: Any) -> Array | None:
    """A copy as one array, if the value is numbers and nothing else."""
    if not isinstance(value, np.ndarray | np.generic | int | float | list | tuple | range):
        return None
    if not is_bounded(value):
        return None
    try:
        array = np.array(value)
    except ValueError:  # lists of unequal lengths
        return None
    return array if array.dtype.kind in "biuf" else None


def leaves(value: Any) -> list[Array]:
    """The arrays in a value, however it nests them. Anything else counts by its text."""
    if (array := numbers(value)) is not None:
        return [array.astype(float)]
    if isinstance(value, dict) and is_bounded(value):
        value = [part for name in sorted(value, key=str) for part in (str(name), value[name])]
    if isinstance(value, list | tuple) and is_bounded(value):
        return [leaf for item in value for leaf in leaves(item)]
    text = value if isinstance(value, str) else type(value).__name__
    return [np.array([ord(letter) for letter in f"<{text}>"], float)]


def is_right(value: Any, expected: Sequence[Array] | None, tolerance: Tolerance) -> bool:
    if expected is None:
        return True
    got = leaves(value)
    if len(got) != len(expected):
        return False
    for own, wanted in zip(got, expected, strict=True):
        # As in the checks, a number may come in a box, and a vector as an np.matrix.
        if own.size == wanted.size and (not wanted.ndim or isinstance(value, np.matrix)):
            own = own.reshape(wanted.shape) if wanted.ndim < 2 else own
        if not tolerance.agree(own, wanted):
            return False
    return True


def close(got: Array, wanted: Array, tolerance: float) -> Array:
    return np.asarray(
        (abs(got - wanted) <= tolerance * np.maximum(1, abs(wanted))) | (got == wanted)
    )
