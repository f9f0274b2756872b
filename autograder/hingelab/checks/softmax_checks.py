"""The checks particular to the softmax loss: where it starts, and whether it is stable."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Array
from hingelab.checks.loss_checks import (
    LOOSE,
    Sample,
    expect_at_the_start,
    expect_exactly,
    loss_case,
    one_example,
    results_on,
)
from hingelab.checks.responses import Finding
from hingelab.checks.tolerance import agree

OVERFLOWS = "The exponentials overflow"
NO_SHIFT = Finding(
    "Scores near +1000 give inf or nan, as they do when exp overflows, above about 709. Softmax "
    "does not change when all of an example's scores move together: use that to keep them small.",
    "no_max_shift",
    OVERFLOWS,
)
WRONG_SHIFT = Finding(
    "Scores that are large together are fine, but one example's scores give inf or nan when they "
    "lie far apart. A shift by their mean, their minimum or the true class's score does that: it "
    "leaves some above 0, and exp overflows. Which amount leaves none?",
    "no_max_shift",
    OVERFLOWS,
)
NEGATIVE_UNSHIFTED = Finding(
    "Scores near +1000 are fine, but near -1000 the result is inf or nan, as when every exp "
    "underflows to 0. The largest score can be negative: does your search for it start at 0, drop "
    "the signs, or run only for large scores?",
    "max_starts_at_zero",
    "Very negative scores break it",
)
SHARED_SHIFT = Finding(
    "It breaks when one example's scores lie far below another's. One shift for the whole batch "
    "does that: each example needs its own.",
    "global_max_shift",
    "One shift for all the examples",
)
LOG_OF_ZERO = Finding(
    "The loss is not finite when one class scores 1000 below another, though nothing overflows. "
    "That class's probability underflows to 0, so look for its log. Simplify the log of the "
    "quotient on paper, so that you never take the log of a probability.",
    "log_of_zero",
)


def test_softmax_starts_near_log_c(attempt: Attempt) -> None:
    expect_at_the_start(attempt, "log C", {classes: np.log(classes) for classes in (2, 10)})


@cache
def _shifted(*shifts: float) -> Sample:
    """Two examples whose scores all move by their shift, which softmax ignores."""
    W = [[0.5, -1, 0.25, 0], [1, 0.5, -0.5, -1], [1, 1, 1, 1]]
    return Sample(loss_case(W, np.column_stack([[1, -0.5], [0.5, 1], shifts]), [1, 3]))


def _shift_problem(attempt: Attempt) -> Finding | None:
    samples = [_shifted(*each) for each in ([0, 0], [2, -1], [1e3, 1e3], [-1e3, -1e3], [1e3, -1e3])]
    # The last row of dW belongs to the shifts themselves.
    unshifted, nudged, high, low, apart = (each[:-4] for each in results_on(attempt, samples))
    if not agree(nudged, unshifted, LOOSE):
        raise Failed  # not a softmax yet, as the checks of its values say
    for shift, results, if_infinite in (1000, high, NO_SHIFT), (-1000, low, NEGATIVE_UNSHIFTED):
        if agree(results, unshifted, LOOSE):
            continue
        if not np.isfinite(results).all():
            return if_infinite
        return Finding(
            f"Adding {shift} to every score should change nothing, but it does. Are the scores "
            "clipped, or is a small number added to a total that has underflowed?"
        )
    return None if agree(apart, unshifted, LOOSE) else SHARED_SHIFT


def test_large_scores(attempt: Attempt) -> None:
    attempt.require_real_work()
    if problem := _shift_problem(attempt):
        raise Failed(problem)


def test_tiny_probabilities(attempt: Attempt) -> None:
    """Each class leads in turn, so that only a shift by the maximum suits them all."""
    attempt.require_real_work()
    far = [one_example(-3000, -3000, 3000), one_example(0, 1000, 0), one_example(6000, 0, 0)]
    ahead, behind, *results = results_on(
        attempt, [one_example(0, 0, 2), one_example(2, 0, 0), *far]
    )
    if ahead[0] == behind[0] or not np.isfinite([ahead, behind]).all():
        raise Failed  # not a softmax yet
    if not np.isfinite(results).all():
        raise Failed(_why_not_finite(attempt, results))
    _, wrong, very_wrong = (each[0] for each in results)
    if wrong > 3 and abs(very_wrong - wrong) < LOOSE:
        text = (
            f"When the true class scores 1000 below another the loss should be 1000, but yours "
            f"stops at {wrong:.3g}. A small number added inside the log, or clipping, does "
            "that. Simplify the log of the quotient on paper instead."
        )
        raise Failed(Finding(text, "epsilon_in_log", "The loss has a ceiling"))
    slopes = np.array([[0.0, 0, 0], [0, 1, -1], [1, 0, -1]])
    for sample, got, loss, row in zip(far, results, (0, 1000, 6000), slopes, strict=True):
        expect_exactly(attempt, sample, got, loss, row)


def _why_not_finite(attempt: Attempt, results: Sequence[Array]) -> Finding:
    if _shift_problem(attempt) == NO_SHIFT:
        raise Failed  # one cause at a time: the shift comes first
    # exp(720) overflows, while exp(-720) is not yet 0. And a log of 0 leaves dW as it was.
    samples = [one_example(0, 720, 0), one_example(0, 30, 0), one_example(-15, -15, 15)]
    far_behind, behind, ahead = results_on(attempt, samples)
    for far, near in (far_behind, behind), (results[0], ahead):
        if not np.isfinite(far[0]) and not agree(far[1:], near[1:], LOOSE):
            return WRONG_SHIFT
    if not any(np.isfinite(each[0]) for each in results[1:]):
        return LOG_OF_ZERO
    return Finding(
        "When an example's scores lie 1000 apart, the loss or dW holds inf or nan. Look for an exp "
        "of unshifted scores, and for a log of what is then 0, or a division by it."
    )
