"""One function of a student's under examination: its results, and what explains the wrong ones."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hingelab.checks.exercise import Case
from hingelab.checks.failing_input import first_failure
from hingelab.checks.key import Key, Signature, Values
from hingelab.checks.responses import Finding, Reading, agree, flattened, read
from hingelab.sandbox.calls import Caller

FLOAT16_TOLERANCE = 1e-2


class Failed(AssertionError):
    """How a check fails. With no findings, another check has already said why."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*(finding.text for finding in findings))
        self.findings = findings


class Attempt:
    def __init__(self, key: Key, call: Caller) -> None:
        self.key, self.exercise, self.call = key, key.exercise, call
        self.readings = self._read(key.cases, key.expected)
        self.tolerance = self.exercise.tolerance
        if self.readings[0].coarse:
            self.tolerance = max(self.tolerance, FLOAT16_TOLERANCE)
        self.right = self._right_parts(self.readings, key.expected)

    @property
    def is_stub(self) -> bool:
        return self.readings[0].outcome.stub

    def require_real_work(self) -> None:
        """Style and sanity earn nothing for a function that only returns a constant."""
        parts = self.exercise.parts
        main_parts = parts[:2] if self.exercise.penalised else parts
        if self.right.isdisjoint(main_parts):
            known = self._recognised.get(parts[0])
            if not known or len(np.unique(known.values[parts[0]])) == 1:
                raise Failed

    def why_wrong(self, part: str) -> list[Finding]:
        if signature := self._recognised.get(part):
            return self._named(signature.diagnoses)
        seen = self._evidence(part, self.readings, self.key.expected)
        return [seen] if seen.diagnosis else [*self._cause_outside_the_formula, seen]

    def wrong_on_edges(self) -> list[Finding]:
        """Only parts that are otherwise right count, so that no mistake is charged twice."""
        readings = self._read(self.exercise.edges, self.key.on_edges)
        right = self._right_parts(readings, self.key.on_edges)
        wrong = [part for part in self.exercise.parts if part in self.right - right]
        if not wrong:
            return []
        if signature := self._recognise(readings, right, on_edges=True).get(wrong[0]):
            return self._named(signature.diagnoses)
        seen = self._evidence(wrong[0], readings, self.key.on_edges)
        return [Finding(f"It is right on ordinary inputs, but not on an unusual one.\n{seen.text}")]

    def _read(self, cases: Sequence[Case], expected: Sequence[Values]) -> list[Reading]:
        readings = []
        for case, values in zip(cases, expected, strict=True):
            shapes = [values[part].shape for part in self.exercise.parts]
            readings.append(read(self.exercise, self.call, case, shapes))
            if readings[-1].outcome.error:
                break
        return readings

    def _right_parts(self, readings: Sequence[Reading], expected: Sequence[Values]) -> set[str]:
        return {
            part
            for part in self.exercise.parts
            if agree(
                flattened(readings, part),
                np.concatenate([values[part].ravel() for values in expected]),
                self.tolerance,
            )
        }

    @cached_property
    def _recognised(self) -> dict[str, Signature]:
        return self._recognise(self.readings, self.right, on_edges=False)

    def _recognise(
        self, readings: Sequence[Reading], right: set[str], on_edges: bool
    ) -> dict[str, Signature]:
        """For each wrong part, a mistake that gives the same numbers on every input."""
        got = {part: flattened(readings, part) for part in self.exercise.parts if part not in right}
        explained: dict[str, Signature] = {}
        # The key lists single mistakes before pairs, and those that change more parts first.
        for signature in self.key.signatures:
            parts = signature.values.keys()
            is_pair = len(signature.diagnoses) > 1
            if (
                signature.on_edges == on_edges
                and (parts - explained.keys() if is_pair else parts.isdisjoint(explained))
                and right.issuperset(signature.while_right)
                and all(agree(got.get(p), v, self.tolerance) for p, v in signature.values.items())
            ):
                explained |= dict.fromkeys(parts, signature)
        return explained

    @cached_property
    def _cause_outside_the_formula(self) -> list[Finding]:
        """A notebook variable used by accident, or code that fits only one special shape."""
        arguments = list(self.readings[: self.key.public_cases][-1].case.values())
        if not arguments:
            return []
        name = self.call(arguments, "hide_globals").missing_name
        if name and name != self.call(arguments).missing_name:
            text = (
                f"It reads `{name}`, a variable of your notebook, so its result does not follow "
                "its arguments. Take every array and every size from the arguments."
            )
            return [Finding(text, "uses_global")]
        return self._named(self._special_shape())

    def _special_shape(self) -> list[str]:
        """The one kind of probe on which a wrong part comes right, or on which alone it runs."""
        wrong = set(self.exercise.parts[:2]) - self.right
        mending, running = [], []
        for name, expected in self.key.on_probes.items():
            for case, values in zip(self.exercise.probes[name], expected, strict=True):
                readings = self._read([case], [values])
                mending += [name] * bool(wrong & self._right_parts(readings, [values]))
                running += [name] * (not readings[0].outcome.error)
        probes = self.key.on_probes.items()
        return [name for name, each in probes if [name] * len(each) in (mending, running)]

    def _named(self, diagnoses: Sequence[str]) -> list[Finding]:
        return [Finding(self.key.explanations[name], name) for name in diagnoses]

    def _evidence(
        self, part: str, readings: Sequence[Reading], expected: Sequence[Values]
    ) -> Finding:
        public = self.key.public_cases if readings is self.readings else len(readings)
        return first_failure(self.exercise, part, readings, expected, public, self.tolerance)


def right_parts(key: Key, call: Caller, cases: Sequence[int], edges: bool = False) -> set[str]:
    """The parts that are right on all the given positions of `key.cases`, or of the edges."""
    exercise = key.exercise
    inputs, expected = (exercise.edges, key.on_edges) if edges else (key.cases, key.expected)
    right = set(exercise.parts)
    for index in cases:
        wanted = expected[index]
        shapes = [wanted[part].shape for part in exercise.parts]
        got = read(exercise, call, inputs[index], shapes).values
        right = {part for part in right if agree(got.get(part), wanted[part], exercise.tolerance)}
        if not right:
            break
    return right
