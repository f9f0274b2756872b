"""The pytest checks that every exercise gets, and their shares of its points."""

from typing import Any

import numpy as np

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Check, Exercise
from hingelab.checks.responses import Finding, agree
from hingelab.sandbox.calls import UNCOUNTABLE


def checks_of(exercise: Exercise) -> list[Check]:
    parts = exercise.parts
    weights = [3, 3, 1, 1] if exercise.penalised else [8 / len(parts)] * len(parts)
    checks = [
        Check(part, test_values, weight, part) for part, weight in zip(parts, weights, strict=True)
    ]
    if exercise.edges:
        checks.append(Check("edge cases", test_edge_cases, 0.5 if exercise.penalised else 1.5))
    if any(isinstance(value, np.ndarray) for value in exercise.examples[0].values()):
        checks.append(Check("inputs unchanged", test_inputs_unchanged, 0.5))
    if exercise.vectorized:
        checks.append(Check("no loop over examples", test_vectorized, 6))
    return [*checks, *exercise.extra_checks]


def test_values(attempt: Attempt, part: str) -> None:
    if part not in attempt.right:
        raise Failed(*attempt.why_wrong(part))


def test_edge_cases(attempt: Attempt) -> None:
    attempt.require_real_work()
    if findings := attempt.wrong_on_edges():
        raise Failed(*findings)


def test_inputs_unchanged(attempt: Attempt) -> None:
    for reading in attempt.readings:
        for (name, before), after in zip(
            reading.case.items(), reading.outcome.arguments, strict=False
        ):
            if isinstance(before, np.ndarray) and not _same(before, after):
                text = (
                    f"It changed its argument `{name}`, so the caller's array is spoilt. `+=` and "
                    "assignment to a slice write into the array itself: work on a copy."
                )
                raise Failed(Finding(text, "inputs_changed"))
    attempt.require_real_work()


def _same(before: Any, after: Any) -> bool:
    if not isinstance(after, np.ndarray) or before.shape != after.shape:
        return False
    # Adding a step and taking it away again may change the last digit.
    return before.tobytes() == after.tobytes() or agree(after, before.astype(float), 1e-9)


def test_vectorized(attempt: Attempt) -> None:
    """The last input repeats the rows of the one before it, so only a loop adds lines."""
    attempt.require_real_work()
    if attempt.readings[-1].outcome.error:
        raise Failed
    rows = attempt.exercise.vectorized[0]
    (few, short), (many, long) = (
        (len(reading.case[rows]), reading.outcome.lines) for reading in attempt.readings[-2:]
    )
    if UNCOUNTABLE in (short, long):
        text = "Its lines could not be counted, because it interferes with Python's tracing."
        raise Failed(Finding(text))
    if long - short >= (many - few) / 2:
        text = (
            f"It ran {short} lines of Python for {few} examples and {long} for {many}, so it "
            "still loops over them, perhaps in a comprehension or a helper. Find the array "
            "operation that does the loop's work for every row at once."
        )
        raise Failed(Finding(text, "still_loops"))
