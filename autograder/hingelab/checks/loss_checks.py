"""The checks particular to the hinge losses, and what they share with those of softmax.

Most compare the function with itself on related inputs, so another mistake does not fail them too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Array, Case
from hingelab.checks.responses import Finding, Reading, arguments_of, readings_from
from hingelab.checks.tolerance import agree
from hingelab.sandbox.calls import Request

LOOSE = 1e-2  # float32 keeps about four decimals of a score near 1000
HUGE = 1e9
# What math.log raises, where np.log gives -inf. The words changed in Python 3.14.
LOG_OF_ZERO = ("ValueError: math domain error", "ValueError: expected a positive input")


def loss_case(W: object, X: object, y: object, reg: float = 0.0) -> Case:
    return {"W": np.array(W, float), "X": np.array(X, float), "y": np.array(y), "reg": reg}


@dataclass(frozen=True)
class Sample:
    """An input with reg = 0. One that is kept is packed for the sandbox once for a whole class."""

    case: Case

    @cached_property
    def request(self) -> Request:
        return Request(arguments_of(self.case))


@cache
def one_example(*scores: float) -> Sample:
    """An example of the last class that gets these scores. Its slopes are the first row of dW."""
    return Sample(loss_case([scores, np.zeros(len(scores))], [[1, 0]], [len(scores) - 1]))


def results_on(attempt: Attempt, samples: Sequence[Sample]) -> list[Array]:
    """For each sample, the loss and then dW's rows as one vector."""
    readings: list[Reading] = []
    while remaining := samples[len(readings) :]:  # a batch ends at its first error
        outcomes = attempt.call.batch([each.request for each in remaining])
        cases = [each.case for each in remaining]
        shapes = [[(), case["W"].shape] for case in cases]
        readings += readings_from(attempt.exercise, cases, shapes, outcomes)
    return [_as_vector(attempt, reading) for reading in readings]


def _as_vector(attempt: Attempt, reading: Reading) -> Array:
    W, error = reading.case["W"], reading.outcome.error
    if error.startswith("OverflowError"):  # math.exp, where np.exp gives inf
        return np.full(1 + W.size, np.inf)
    if error.startswith(LOG_OF_ZERO):
        return np.append(np.inf, np.zeros(W.size))
    if fault := reading.faults.get("data loss"):
        # If the loss fails on ordinary inputs too, the check of its values has said why.
        raise Failed(fault) if "data loss" in attempt.right else Failed()
    dW = reading.values.get("data gradient", np.zeros(W.size))
    return np.concatenate([reading.values["data loss"].ravel(), dW.ravel()])


def _listed(numbers: Array) -> str:
    return f"[{', '.join(f'{number:g}' for number in numbers)}]"


def expect_exactly(attempt: Attempt, one: Sample, got: Array, loss: float, slopes: Array) -> None:
    """For `one_example`. Only what is right on ordinary inputs counts."""
    case = one.case
    where = f"For one example of class {case['y'][0]} with the scores {_listed(case['W'][0])}"
    advice = "Is something clipped, or does a fixed number stand in for infinity?"
    if "data loss" in attempt.right and not agree(got[:1], np.array([loss]), LOOSE):
        text = f"{where}, the loss should be {loss:.6g}, but it is {got[0]:.6g}. {advice}"
        raise Failed(Finding(text))
    row = got[1 : 1 + len(slopes)]
    if "data gradient" in attempt.right and not agree(row, slopes, LOOSE):
        text = f"{where}, the slopes in dW should be {_listed(slopes)}, not {_listed(row)}."
        raise Failed(Finding(f"{text} {advice}"))


@cache
def _tiny_scores(classes: int) -> Sample:
    return one_example(*np.linspace(-1e-5, 1e-5, classes))


def expect_at_the_start(attempt: Attempt, formula: str, losses: dict[int, float]) -> None:
    attempt.require_real_work()
    samples = [_tiny_scores(classes) for classes in losses]
    for classes, (loss, *_) in zip(losses, results_on(attempt, samples), strict=True):
        if not abs(loss - losses[classes]) < LOOSE:
            text = (
                f"With tiny weights and C = {classes}, the loss should be about {formula} = "
                f"{losses[classes]:.3g}, but it is {loss:.3g}."
            )
            raise Failed(Finding(text))


def test_hinge_starts_near_c_minus_one(attempt: Attempt) -> None:
    expect_at_the_start(attempt, "C - 1", {classes: classes - 1 for classes in (2, 10)})


def _expect_no_ceiling(attempt: Attempt, power: int) -> None:
    attempt.require_real_work()
    if attempt.readings[0].coarse:  # float16 cannot hold these numbers
        return
    sample, violation = one_example(HUGE, -3 * HUGE, -HUGE), 2 * HUGE + 1
    slope = power * violation ** (power - 1)
    [got] = results_on(attempt, [sample])
    expect_exactly(attempt, sample, got, violation**power, np.array([slope, 0, -slope]))


def test_large_violations(attempt: Attempt) -> None:
    _expect_no_ceiling(attempt, power=1)


def test_large_squared_violations(attempt: Attempt) -> None:
    _expect_no_ceiling(attempt, power=2)


def test_one_rule_at_the_kink(attempt: Attempt) -> None:
    """At a margin of exactly 0, dW must lie on the line between its values on the two sides."""
    attempt.require_real_work()
    samples = [one_example(-1, 1 + nudge, 2) for nudge in (-1e-3, 0, 1e-3)]
    left, kink, right = (each[1:] for each in results_on(attempt, samples))
    with np.errstate(all="ignore"):
        jump = right - left
        share = np.fmin(np.fmax((kink - left) @ jump / (jump @ jump), 0), 1)  # and nan is 0
        consistent = agree(kink, left + share * jump, LOOSE)
    if consistent or not np.isfinite([left, right]).all():
        return
    if not np.isfinite(kink).all():
        raise Failed(Finding("With a rival exactly at the kink, dW holds inf or nan."))
    text = (
        "With a rival exactly at the kink, dW follows neither the rule that it is active nor the "
        "rule that it is not. Either is fine, but the rival's column and the true class's must "
        "use the same comparison."
    )
    raise Failed(Finding(text, "kink_inconsistent", "Two rules at the kink"))
