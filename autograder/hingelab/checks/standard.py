"""The checks that every exercise gets, and their shares of its points."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import CacheOf, Case, Check, Exercise, leaves
from hingelab.checks.responses import Finding, agree
from hingelab.sandbox.calls import UNCOUNTABLE

VALUES_WEIGHT = 8
LOSS_WEIGHTS = (3, 3, 1, 1)


@lru_cache(200)
def checks_of(exercise: Exercise) -> Sequence[Check]:
    weights = LOSS_WEIGHTS if exercise.penalised else _shares(exercise)
    checks = [
        Check(part, test_values, weight, part)
        for part, weight in zip(exercise.parts, weights, strict=True)
    ]
    if exercise.edges:
        checks.append(Check("edge cases", test_edge_cases, 0.5 if exercise.penalised else 1.5))
    if guarded_arguments(exercise, exercise.examples[0]):
        checks.append(Check("inputs unchanged", test_inputs_unchanged, 0.5))
    if exercise.vectorized:
        checks.append(Check("no loop over examples", test_vectorized, 6))
    return [*checks, *exercise.extra_checks]


def _shares(exercise: Exercise) -> list[float]:
    """Equal for each returned value, and within a dict of gradients for each of its items."""
    slots_at = Counter(slot.position for slot in exercise.slots)
    return [VALUES_WEIGHT / len(slots_at) / slots_at[slot.position] for slot in exercise.slots]


def test_values(attempt: Attempt, part: str) -> None:
    if part not in attempt.right:
        raise Failed(*attempt.why_wrong(part))


def test_edge_cases(attempt: Attempt) -> None:
    attempt.require_real_work()
    if findings := attempt.wrong_on_edges():
        raise Failed(*findings)


def test_inputs_unchanged(attempt: Attempt) -> None:
    if name := changed_argument(attempt):
        text = (
            f"It changed its argument `{name}`, so the caller's data is spoilt. `+=` and "
            "assignment to a slice or a key write into the argument itself: work on a copy."
        )
        raise Failed(Finding(text, "inputs_changed"))
    attempt.require_real_work()


def changed_argument(attempt: Attempt) -> str | None:
    for reading in attempt.readings:
        # An outcome lists the arguments only if one of them has changed.
        for name, after in zip(reading.case, reading.outcome.arguments, strict=False):
            is_guarded = name in guarded_arguments(attempt.exercise, reading.case)
            if is_guarded and not _same(reading.case[name], after):
                return name
    return None


def guarded_arguments(exercise: Exercise, case: Case) -> list[str]:
    """Those that must be left unchanged."""
    return [
        name for name in case if name not in exercise.may_change and _holds_an_array(case[name])
    ]


def _holds_an_array(argument: Any) -> bool:
    if isinstance(argument, CacheOf):
        return False
    return any(isinstance(leaf, np.ndarray) for leaf in leaves(argument))


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, dict):
        has_its_keys = isinstance(after, dict) and before.keys() == after.keys()
        return has_its_keys and all(_same(before[name], after[name]) for name in before)
    if isinstance(before, list | tuple):
        has_its_length = isinstance(after, list | tuple) and len(before) == len(after)
        return has_its_length and all(map(_same, before, after))
    if not isinstance(before, np.ndarray):
        return True
    # Adding a step and taking it away again may change the last digit.
    return isinstance(after, np.ndarray) and agree(after, before.astype(float), 1e-9)


def test_vectorized(attempt: Attempt) -> None:
    attempt.require_real_work()
    if attempt.readings[-1].outcome.error:
        raise Failed
    if finding := sign_of_a_loop(attempt):
        raise Failed(finding)


def sign_of_a_loop(attempt: Attempt) -> Finding | None:
    """The last input repeats the rows of the one before it, so only a loop adds steps."""
    before, after = attempt.readings[-2:]
    if UNCOUNTABLE in before.lines + after.lines:
        return Finding(
            "Its steps could not be counted, because it interferes with Python's tracing."
        )
    rows = attempt.exercise.vectorized[0]
    few, many = len(before.case[rows]), len(after.case[rows])
    for short, long in zip(before.lines, after.lines, strict=True):
        if long - short >= (many - few) / 2:
            text = (
                f"It took {short} steps of Python for {few} examples and {long} for {many}, so it "
                "still loops over them, perhaps in a comprehension, map, np.vectorize or a helper. "
                "Find the array operation that does the loop's work for every row at once."
            )
            return Finding(text, "still_loops")
    return None
