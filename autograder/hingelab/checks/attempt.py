"""One function of a student's under examination: its results, and what explains the wrong ones."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hingelab.checks.causes import cause_outside_the_formula
from hingelab.checks.failing_input import first_failure
from hingelab.checks.key import Key
from hingelab.checks.responses import Finding, flattened, read
from hingelab.checks.series import Series, Signature
from hingelab.checks.tolerance import Tolerance
from hingelab.errors import GraderError
from hingelab.sandbox.calls import Caller


class Failed(AssertionError):
    """How a check fails. With no findings, another check has already said why."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*(finding.text for finding in findings))
        self.findings = findings


class BrokenCheck(GraderError):
    """pytest cannot run a check, whatever the student wrote."""


class Attempt:
    def __init__(self, key: Key, call: Caller, series: Series | None = None) -> None:
        """Calls the function on the key's main inputs and edges, unless `series` gives others."""
        self.key, self.exercise, self.call = key, key.exercise, call
        self.series = series or key.main
        requests = self.series.requests
        outcomes = call.batch(requests if series else requests + key.edges.requests)
        self.readings = self.series.readings(outcomes)
        self._edge_outcomes = outcomes[len(requests) :]
        self.tolerance = Tolerance.of(self.exercise, float16=self.readings[0].coarse)
        self.right = self.series.right_parts(self.readings, self.tolerance)

    @property
    def has_a_main_part_right(self) -> bool:
        parts = self.exercise.parts
        return not self.right.isdisjoint(parts[:2] if self.exercise.penalised else parts)

    @cached_property
    def does_real_work(self) -> bool:
        """A main part is right, or the first is wrong in a known way that is no constant."""
        if self.has_a_main_part_right:
            return True
        first = self.exercise.parts[0]
        values = flattened(self.readings, first)
        if values is None or first not in self._recognised:
            return False
        is_constant = np.array_equal(values[1:], values[:-1], equal_nan=True)
        return not is_constant

    def require_real_work(self) -> None:
        """Style and sanity earn nothing for a function that only returns a constant."""
        if not self.does_real_work:
            raise Failed

    def why_wrong(self, part: str) -> list[Finding]:
        if signature := self._recognised.get(part):
            return self._named(signature)
        if exchanged := self._exchanged(part):
            return [exchanged]
        seen = first_failure(self.series, part, self.readings, self.tolerance)
        return [seen] if seen.diagnosis else [*self._causes, seen]

    def wrong_on_edges(self) -> list[Finding]:
        """Only parts that are otherwise right count, so that no mistake is charged twice."""
        if not self._edge_outcomes:  # an error on the main inputs came first
            return []
        edges = self.key.edges
        readings = edges.readings(self._edge_outcomes)
        right = edges.right_parts(readings, self.tolerance)
        wrong = [part for part in self.exercise.parts if part in self.right - right]
        if not wrong:
            return []
        if signature := edges.recognise(readings, right, self.tolerance).get(wrong[0]):
            return self._named(signature)
        seen = first_failure(edges, wrong[0], readings, self.tolerance)
        return [Finding(f"It is right on ordinary inputs, but not on an unusual one.\n{seen.text}")]

    @cached_property
    def _recognised(self) -> dict[str, Signature]:
        return self.series.recognise(self.readings, self.right, self.tolerance)

    @cached_property
    def _causes(self) -> list[Finding]:
        return cause_outside_the_formula(self.key, self.call, self.right, self.tolerance)

    def _named(self, signature: Signature) -> list[Finding]:
        return [self.key.finding(name) for name in signature.diagnoses]

    def _exchanged(self, part: str) -> Finding | None:
        """Two results of one shape that are each right in the other's place."""
        for other in self.exercise.parts:
            if other != part and self._holds(part, other) and self._holds(other, part):
                first, second = sorted([part, other], key=self.exercise.parts.index)
                text = f"`{first}` and `{second}` are right, but each stands in the other's place."
                return Finding(text, "wrong_order")
        return None

    def _holds(self, part: str, other: str) -> bool:
        return self.tolerance.agree(flattened(self.readings, part), self.series.wanted[other])


def right_parts(key: Key, call: Caller, cases: Sequence[int], edges: bool = False) -> set[str]:
    """The parts that are right on all the given positions of `key.cases`, or of the edges."""
    series = key.edges if edges else key.main
    right = set(key.exercise.parts)
    for index in cases:
        reading = read(key.exercise, call, series.cases[index], series.forms[index])
        tolerance, wanted = Tolerance.of(key.exercise, reading.coarse), series.expected[index]
        right = {part for part in right if tolerance.agree(reading.values.get(part), wanted[part])}
        if not right:
            break
    return right
