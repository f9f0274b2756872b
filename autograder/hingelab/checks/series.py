"""Some inputs of an exercise, with what the reference and each known mistake return for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real

import numpy as np

from hingelab.checks.exercise import Array, Case, Exercise, leaves
from hingelab.checks.responses import Forms, Reading, flattened, readings_from, requests_for
from hingelab.checks.tolerance import Tolerance
from hingelab.sandbox.calls import Caller, Outcome, Request

Values = dict[str, Array]


@dataclass(frozen=True)
class Signature:
    """How one mistake, or two on top of each other, changes the results."""

    diagnoses: list[str]
    rows: dict[str, int]
    """For each part that it changes, its row of `Series.wrong_values`."""
    while_right: list[str]


@dataclass(frozen=True)
class Series:
    exercise: Exercise
    cases: Sequence[Case]
    forms: Sequence[Forms]
    expected: list[Values]
    counts_lines: bool = False
    """On the last two cases, of which the second repeats the rows of the first."""
    redraws: int = 0
    """How many draws from the seed were passed over, for lying on a kink."""
    signatures: list[Signature] = field(default_factory=list)
    """Single mistakes before pairs, and those that change more parts first."""
    wrong_values: dict[str, Array] = field(default_factory=dict)
    """For each part, a matrix. A row is what some mistake gives on all the cases."""

    def read(self, call: Caller) -> list[Reading]:
        return self.readings(call.batch(self.requests))

    def readings(self, outcomes: Sequence[Outcome]) -> list[Reading]:
        return readings_from(self.exercise, self.cases, self.forms, outcomes)

    @cached_property
    def requests(self) -> list[Request]:
        first_counted = len(self.cases) - 2 if self.counts_lines else len(self.cases)
        requests = []
        for index, case in enumerate(self.cases):
            counted = index >= first_counted
            requests += requests_for(self.exercise, case, "count_lines" if counted else "plain")
        return requests

    @cached_property
    def wanted(self) -> Values:
        """Each part's right values on all the cases, as one vector."""
        return {
            part: np.concatenate([np.empty(0), *(each[part].ravel() for each in self.expected)])
            for part in self.exercise.parts
        }

    def right_parts(self, readings: Sequence[Reading], tolerance: Tolerance) -> set[str]:
        return {
            part
            for part, wanted in self.wanted.items()
            if tolerance.agree(flattened(readings, part), wanted)
        }

    def matching_rows(
        self, readings: Sequence[Reading], part: str, tolerance: Tolerance
    ) -> set[int]:
        """The rows of `wrong_values` that a part agrees with."""
        got = flattened(readings, part)
        if got is None or part not in self.wrong_values:
            return set()
        agreeing = tolerance.near(got, self.wrong_values[part]).all(axis=1)
        return set(np.flatnonzero(agreeing).tolist())

    def recognise(
        self, readings: Sequence[Reading], right: set[str], tolerance: Tolerance
    ) -> dict[str, Signature]:
        """For each wrong part, a mistake that gives the same numbers on every case."""
        wrong = [part for part in self.exercise.parts if part not in right]
        matches = {
            (part, row) for part in wrong for row in self.matching_rows(readings, part, tolerance)
        }
        explained: dict[str, Signature] = {}
        for signature in self.signatures:
            if not matches.issuperset(signature.rows.items()):
                continue
            if len(signature.diagnoses) > 1:
                adds_something = not explained.keys() >= signature.rows.keys()
            else:
                adds_something = explained.keys().isdisjoint(signature.rows)
            if adds_something and right.issuperset(signature.while_right):
                explained |= dict.fromkeys(signature.rows, signature)
        return explained


def fingerprint(cases: Sequence[Case]) -> Array:
    """Changes with the inputs, but by no more than rounding from one processor to another."""
    pieces = [np.empty(0)]
    for leaf in leaves(cases):
        if isinstance(leaf, str):
            pieces.append(np.frombuffer(leaf.encode(), np.uint8))
        elif isinstance(leaf, np.ndarray | Real):
            pieces.append(np.ravel(np.asarray(leaf, dtype=float)))
    entries = np.arcsinh(np.nan_to_num(np.concatenate(pieces)))
    return np.array([len(cases), len(entries), entries @ np.cos(np.arange(len(entries)))])
