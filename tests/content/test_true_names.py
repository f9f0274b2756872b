"""A slip has the same name in each exercise where it can be made, and the name is true."""

import numpy as np
import pytest

from hingelab.checks.key import PRACTICE_SEED
from support.slips import HINGES, SOFTMAXES, edited, verdicts


def padded_log(loss, amount):
    return f"-np.log(np.exp(-({loss})) + {amount})"


ONE_LOSS = {
    "cross_entropy_loss": "-shifted_scores[label] + np.log(total)",
    "softmax_loss_naive": "-shifted_scores[y[i]] + np.log(total)",
    "softmax_loss_vectorized": "-shifted_scores[true_class] + np.log(totals)",
}
NAMED = [
    *(
        ("epsilon_in_log", name, loss, padded_log(loss, amount))
        for name, loss in ONE_LOSS.items()
        for amount in (1e-5, 1e-6, 1e-7, 1e-15, np.finfo(float).eps)
    ),
    *(("log_of_zero", name, loss, padded_log(loss, 0)) for name, loss in ONE_LOSS.items()),
    ("epsilon_in_log", "kl_divergence", "/ q[occurs]", "/ (q[occurs] + 1e-7)"),
    ("wrong_axis", "softmax_probabilities", "max(axis=1", "max(axis=0"),
    ("wrong_axis", "softmax_loss_vectorized", "max(axis=1", "max(axis=0"),
    ("wrong_axis", "softmax_loss_naive", "scores.max()", "(X @ W).max(axis=0)"),
    ("no_max_shift", "softmax_probabilities", "max(axis=1", "mean(axis=1"),
    ("no_max_shift", "softmax_loss_vectorized", "max(axis=1", "mean(axis=1"),
    ("no_max_shift", "cross_entropy_loss", "scores.max()", "scores.mean()"),
    ("no_max_shift", "cross_entropy_loss", "scores.max()", "scores[label]"),
    ("no_max_shift", "softmax_loss_naive", "scores.max()", "scores[y[i]]"),
    ("worst_rival_only", "svm_example_loss", "np.sum(violations)", "np.max(violations)"),
    ("worst_rival_only", "svm_loss_vectorized", "violations.sum()", "violations.max(1).sum()"),
    ("worst_rival_only", "squared_hinge_loss", "sum(violations**2)", "sum(violations.max(1)**2)"),
    ("mean_over_classes", "softmax_score_gradient", "return slopes", "return slopes / len(slopes)"),
    ("mean_over_classes", "svm_example_loss", "sum(violations)", "sum(violations) / len(scores)"),
    ("divided_by_classes", "error_rate", "np.mean(errors)", "errors.sum() / scores.shape[1]"),
    *(("divided_by_classes", name, " / N", " / W.shape[1]") for name in HINGES + SOFTMAXES),
    *(("mean_over_classes", name, " / N", " / N / W.shape[1]") for name in HINGES + SOFTMAXES),
]


@pytest.mark.parametrize(("diagnosis", "name", "old", "new"), NAMED)
def test_a_slip_has_one_name_in_every_sibling_exercise(diagnosis, name, old, new):
    [verdict] = verdicts(name, edited(name, old, new), on=[PRACTICE_SEED])
    assert verdict.diagnoses == [diagnosis]


def test_an_explanation_offers_each_cause_that_gives_the_numbers():
    name = "softmax_loss_vectorized"
    [table] = verdicts(name, edited(name, "log(totals)", "log(totals[:, None])"), [PRACTICE_SEED])
    assert table.titles == {"not_averaged": "N times too large"}
    assert "(N, N) table" in table.message
    assert "not divided by N" in table.message


def test_a_loss_that_is_an_array_is_not_called_nan():
    for name in HINGES + SOFTMAXES:
        [verdict] = verdicts(name, edited(name, "np.sum(W**2)", "sum(W**2)"), [PRACTICE_SEED])
        assert "shape (3,)" in verdict.message
        assert "nan" not in verdict.message
