"""The pytest checks particular to the hinge and softmax losses.

Most compare the function with itself on related inputs, so another mistake does not fail them too.
"""

from collections.abc import Sequence

import numpy as np

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Array
from hingelab.checks.responses import Finding, agree, read

LOOSE = 1e-2  # float32 keeps about four decimals of a score near 1000


def _loss_and_gradient(attempt: Attempt, W: Array, X: Array, y: Sequence[int]) -> Array:
    """The loss and then dW's rows as one vector. If the call fails, the loss is nan."""
    case = {"W": W.astype(float), "X": X, "y": np.array(y), "reg": 0.0}
    reading = read(attempt.exercise, attempt.call, case, [(), W.shape])
    if reading.outcome.error.startswith("OverflowError"):  # math.exp, where np.exp gives inf
        return np.full(1 + W.size, np.inf)
    values = reading.values
    return np.append(values.get("data loss", np.nan), values.get("data gradient", W * 0))


def _expect_at_the_start(attempt: Attempt, formula: str, losses: dict[int, float]) -> None:
    attempt.require_real_work()
    rng = np.random.RandomState(0)
    for classes, expected in losses.items():
        W, X = 1e-5 * rng.randn(4, classes), rng.randn(6, 4)
        loss = _loss_and_gradient(attempt, W, X, rng.randint(classes, size=6).tolist())[0]
        if not abs(loss - expected) < LOOSE:
            text = (
                f"With tiny weights and C = {classes}, the loss should be about {formula} = "
                f"{expected:.3g}, but it is {loss:.3g}."
            )
            raise Failed(Finding(text))


def test_hinge_starts_near_c_minus_one(attempt: Attempt) -> None:
    _expect_at_the_start(attempt, "C - 1", {classes: classes - 1 for classes in (2, 5, 10)})


def test_softmax_starts_near_log_c(attempt: Attempt) -> None:
    _expect_at_the_start(attempt, "log C", {classes: np.log(classes) for classes in (2, 5, 10)})


def test_one_rule_at_the_kink(attempt: Attempt) -> None:
    """At a margin of exactly 0, dW must lie on the line between its values on the two sides."""
    attempt.require_real_work()
    X = np.array([[1.0, 0.5]])
    left, kink, right = (
        _loss_and_gradient(attempt, np.array([[2, 1 + nudge, -1], [0, 0, 0]]), X, [0])[1:]
        for nudge in (-1e-3, 0, 1e-3)
    )
    with np.errstate(all="ignore"):
        jump = right - left
        share = np.clip(np.nan_to_num((kink - left) @ jump / (jump @ jump)), 0, 1)
        consistent = agree(kink, left + share * jump, LOOSE)
    if not consistent:
        text = (
            "At a margin of exactly 0, the rival class and the true class disagree on whether "
            "the term counts. Either rule is fine, but both must use the same comparison."
        )
        raise Failed(Finding(text, "kink_inconsistent"))


def _shifted(attempt: Attempt, shifts: Sequence[float]) -> Array:
    """The results when each example's scores all move by its shift, which softmax ignores."""
    W = np.array([[0.5, -1, 0.25, 0], [1, 0.5, -0.5, -1], [1, 1, 1, 1]])
    X = np.column_stack([[1, -0.5], [0.5, 1], shifts])
    return _loss_and_gradient(attempt, W, X, [1, 3])[: -W.shape[1]]


def _shift_problem(attempt: Attempt) -> Finding | None:
    unshifted = _shifted(attempt, [0, 0])
    if not agree(_shifted(attempt, [2, -1]), unshifted, LOOSE):
        raise Failed  # not a softmax yet, as the checks of its values say
    for shifts, diagnosis, text in (
        (
            [1000, 1000],
            "no_max_shift",
            "Scores near +1000 break it: exp overflows above about 709. Softmax does not change "
            "when all of an example's scores move together, so use that to keep them small.",
        ),
        (
            [-1000, -1000],
            "max_starts_at_zero",
            "Scores near +1000 are fine, but near -1000 every exp underflows to 0. The largest "
            "score can be negative: does your search for it start at 0?",
        ),
        (
            [1000, -1000],
            "global_max_shift",
            "It breaks when one example's scores lie far below another's. One maximum for the "
            "whole batch is not enough: each example needs its own.",
        ),
    ):
        results = _shifted(attempt, shifts)
        if not agree(results, unshifted, LOOSE):
            if shifts[0] != shifts[1] or not np.isfinite(results).all():
                return Finding(text, diagnosis)
            text = f"Adding {shifts[0]} to every score should change nothing. Are scores clipped?"
            return Finding(text)
    return None


def test_large_scores(attempt: Attempt) -> None:
    attempt.require_real_work()
    if problem := _shift_problem(attempt):
        raise Failed(problem)


def _with_lead(attempt: Attempt, gap: float, label: int) -> Array:
    """The results for one example, in which class 0 leads the others by `gap`."""
    W = np.array([[0, -gap, -gap], [0, 0, 0]])
    return _loss_and_gradient(attempt, W, np.array([[1.0, 0.0]]), [label])


def test_tiny_probabilities(attempt: Attempt) -> None:
    attempt.require_real_work()
    ahead, behind, right_by_far, wrong, twice_as_wrong = (
        _with_lead(attempt, gap, label)
        for gap, label in ((2, 0), (2, 1), (1000, 0), (1000, 1), (2000, 1))
    )
    if ahead[0] == behind[0] or not np.isfinite([ahead, behind]).all():
        raise Failed  # not a softmax yet
    if not np.isfinite([right_by_far, wrong, twice_as_wrong]).all():
        if (problem := _shift_problem(attempt)) and problem.diagnosis == "no_max_shift":
            raise Failed  # one cause at a time: the shift comes first
        # exp(720) overflows, while exp(-720) is not yet 0. And a log of 0 leaves dW as it was.
        for gap, label in ((720, 1), (2000, 0)):
            far, moderate = _with_lead(attempt, gap, label), _with_lead(attempt, 30, label)
            if not np.isfinite(far[0]) and not agree(far[1:], moderate[1:], LOOSE):
                text = (
                    "exp still overflows when one example's scores lie far apart. You shift them, "
                    "but by an amount that leaves some above 0. Which amount leaves none?"
                )
                raise Failed(Finding(text, "no_max_shift"))
        if np.isfinite([wrong[0], twice_as_wrong[0]]).all():
            text = "Scores 1000 apart give inf or nan. Look for a division by what is then 0."
            raise Failed(Finding(text))
        text = (
            "When one class scores 1000 below another, its probability underflows to 0, and the "
            "log of that is not finite. Simplify the log of the quotient on paper, so that you "
            "never take the log of a probability."
        )
        raise Failed(Finding(text, "log_of_zero"))
    if wrong[0] > 3 and abs(twice_as_wrong[0] - wrong[0]) < LOOSE:
        text = (
            f"When the true class scores 1000 below another the loss should be 1000, but yours "
            f"stops at {wrong[0]:.3g}. A small number added inside the log, or clipping, does "
            "that. Simplify the log of the quotient on paper instead."
        )
        raise Failed(Finding(text, "epsilon_in_log"))
