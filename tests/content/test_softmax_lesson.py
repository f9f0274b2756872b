"""04_softmax, against the worked numbers, finite differences, SciPy and scikit-learn."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import special, stats
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from hingelab.lesson import softmax_plots
from support.lessons import (
    SEEDED,
    assert_gradient_matches_differences,
    generators,
    problem,
    run_lesson,
)


@pytest.fixture(scope="module")
def lesson():
    return run_lesson("04_softmax")


@pytest.fixture(scope="module", params=["softmax_loss_naive", "softmax_loss_vectorized"])
def loss(lesson, request):
    return getattr(lesson, request.param)


def test_the_lectures_numbers(lesson):
    probabilities = lesson.softmax_probabilities(np.array([[1.0, -2, 0], [123, 456, 789]]))
    assert_allclose(probabilities, [[0.705, 0.035, 0.259], [0, 0, 1]], atol=5e-4)
    scores = np.array([lesson.s0, lesson.s1, lesson.s2])
    assert_allclose(scores, [-2.85, 0.86, 0.28])
    assert round(lesson.cross_entropy_loss(scores, 2), 2) == 1.04


def test_the_gradient_worked_by_hand(lesson, loss):
    value, dW = loss(lesson.hand_weights, *lesson.hand_example, 0)
    assert round(value, 3) == 1.349
    assert_allclose(dW, [[0.705, 0.035, -0.741], [1.411, 0.070, -1.481]], atol=5e-4)


@SEEDED
@given(generators)
def test_scores_of_any_size_agree_with_scipy(lesson, loss, rng):
    scores = rng.randn(4, 3) + 1000 * rng.randint(-1, 2, size=(4, 3))
    y = rng.randint(3, size=4)
    losses = -special.log_softmax(scores, axis=1)[range(4), y]
    probabilities = special.softmax(scores, axis=1)
    assert_allclose(lesson.softmax_probabilities(scores), probabilities)
    assert_allclose(lesson.cross_entropy_loss(scores[0], y[0]), losses[0])
    value, dW = loss(scores, np.eye(4), y, 0)
    assert_allclose(value, losses.mean())
    assert_allclose(dW, (probabilities - np.eye(3)[y]) / 4, atol=1e-12)


@SEEDED
@given(generators)
def test_the_loss_is_scikit_learns_and_the_gradient_matches_differences(loss, rng):
    W, X, y, reg = problem(rng)
    data_loss = log_loss(y, special.softmax(X @ W, axis=1), labels=range(W.shape[1]))
    assert_allclose(loss(W, X, y, reg)[0], data_loss + reg * np.linalg.norm(W) ** 2)
    assert_gradient_matches_differences(loss, W, X, y, reg)


@SEEDED
@given(generators)
def test_the_divergence_is_scipys(lesson, rng):
    p, q = rng.multinomial(6, [0.2] * 5) / 6, rng.dirichlet(np.ones(5))
    assert_allclose(lesson.kl_divergence(p, q), stats.entropy(p, q))


@SEEDED
@given(generators)
def test_the_predictions_come_true(lesson, rng):
    entropy, C, z = lesson.cross_entropy_loss, rng.randint(2, 9), rng.uniform(-8, 8)
    assert_allclose(lesson.softmax_initial_loss(C), entropy(np.zeros(C), 0))
    assert_allclose(lesson.two_class_probability(z), special.expit(z))
    assert_allclose(lesson.lead_for_loss(entropy(np.array([z, 0]), 0)), z)
    scores = rng.randn(C)
    slopes = lesson.softmax_score_gradient(special.softmax(scores), 1)
    assert_allclose(slopes, approx_fprime(scores, lambda s: entropy(s, 1)), atol=1e-6)


def test_the_loss_is_flat_at_scikit_learns_map_estimate(lesson, loss):
    X, y, sigma = lesson.digits.X_val, lesson.digits.y_val, 0.5
    model = LogisticRegression(C=sigma**2, fit_intercept=False, tol=1e-9, max_iter=1000).fit(X, y)
    assert_allclose(
        loss(model.coef_.T, X, y, lesson.reg_from_prior(sigma, len(X)))[1], 0, atol=1e-6
    )


def test_training_reads_the_digits_and_is_less_sure_of_its_errors(lesson, capsys):
    labels = lesson.digits.y_test
    probabilities = special.softmax(lesson.digits.X_test @ lesson.learned, axis=1)
    right, confidence = probabilities.argmax(axis=1) == labels, probabilities.max(axis=1)
    assert right.mean() > 0.96
    assert confidence[~right].mean() < confidence[right].mean() - 0.2
    softmax_plots.show_confidence(probabilities, labels)
    plt.close("all")
    assert f"{right.mean():.1%}" in capsys.readouterr().out


def test_equal_probabilities_get_no_credit(lesson, capsys):
    softmax_plots.show_confidence(np.full((350, 10), 0.1), lesson.digits.y_test)
    plt.close("all")
    assert "accuracy: 0.0%" in capsys.readouterr().out
