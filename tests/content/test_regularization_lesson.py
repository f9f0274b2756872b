"""03_regularization, against the worked numbers, finite differences and scikit-learn."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.metrics import hinge_loss

from hingelab.lesson import regularization_plots
from support.lessons import (
    SEEDED,
    assert_gradient_matches_differences,
    generators,
    run_lesson,
)

BY_HAND = [
    ("l2_penalty", (), 15.5, [[2, -4, 1], [-1, 6, -2]]),
    ("l1_penalty", (), 8, [[1, -1, 1], [-1, 1, -1]]),
    ("elastic_net_penalty", (0.5,), 15.75, [[2, -3, 1.5], [-1.5, 4, -2]]),
    ("l2_penalty_without_bias", (), 5.25, [[2, -4, 1], [0, 0, 0]]),
]


@pytest.fixture(scope="module")
def lesson():
    return run_lesson("03_regularization")


@pytest.mark.parametrize(("name", "beta", "value", "gradient"), BY_HAND)
def test_penalties_worked_by_hand(lesson, name, beta, value, gradient):
    result = getattr(lesson, name)(lesson.small_weights, *beta)
    assert result[0] == value
    assert_allclose(result[1], gradient)


def test_l2_prefers_spreading_and_l1_does_not(lesson):
    assert [lesson.l2_penalty(w)[0] for w in lesson.candidates.values()] == [1, 0.25]
    assert [lesson.l1_penalty(w)[0] for w in lesson.candidates.values()] == [1, 1]
    assert [lesson.l2_price_of_spreading(n) for n in (1, 4)] == [1, 0.25]


@SEEDED
@given(rng=generators)
@pytest.mark.parametrize("name", [case[0] for case in BY_HAND])
def test_gradients_match_finite_differences(lesson, name, rng):
    W = rng.choice([-1, 1], (4, 3)) * rng.uniform(0.1, 2, (4, 3))
    beta = [rng.uniform(0, 3)] if name == "elastic_net_penalty" else []
    assert_gradient_matches_differences(getattr(lesson, name), W, *beta)


def test_the_car_has_zero_loss_from_the_safe_factor_on(lesson):
    def loss(factor):
        return hinge_loss([1], [factor * lesson.car_scores], labels=[0, 1, 2])

    safe = lesson.smallest_safe_factor(2.9, 1)
    assert_allclose([loss(safe), loss(1), loss(2)], 0, atol=1e-12)
    assert loss(0.99 * safe) > 0


@SEEDED
@given(rng=generators)
def test_the_matching_strength_only_rescales_the_objective(lesson, rng):
    w, X = rng.randn(3), rng.randn(6, 3)
    reg, delta = rng.uniform(0.1, 5, 2)

    def objective(w, reg, delta):
        return np.maximum(0, delta - X @ w).mean() + reg * w @ w

    rescaled = objective(delta * w, lesson.matching_reg(reg, delta), delta)
    assert rescaled == pytest.approx(delta * objective(w, reg, 1))


def test_the_fits_match_scikit_learn(lesson):
    X, t, twins = lesson.measurements, lesson.outcomes, lesson.with_twins

    def assert_fits(weights, model, features):
        model.set_params(fit_intercept=False, tol=1e-10).fit(features, t.ravel())
        assert_allclose(weights.ravel(), model.coef_, atol=5e-3)

    # Ridge sums the squared errors, while Lasso and ElasticNet halve their mean.
    assert_fits(lesson.fit_l2(X, t, 0.4), Ridge(alpha=0.4 * len(X)), X)
    assert_fits(lesson.fit_with(lesson.l1_penalty, X, t, 0.4), Lasso(alpha=0.2), X)
    elastic = lesson.fit_with(lambda w: lesson.elastic_net_penalty(w, 0.25), twins, t, 0.4)
    assert_fits(elastic, ElasticNet(alpha=0.3, l1_ratio=2 / 3), twins)


def test_sparing_the_bias_matches_scikit_learns_intercept(lesson):
    ridge = Ridge(alpha=0.1 * 40).fit(lesson.measurements, lesson.outcomes.ravel() + 20)
    expected = [*ridge.coef_, ridge.intercept_]
    assert_allclose(lesson.found["bias spared"].ravel(), expected, atol=1e-6)


def test_l1_switches_off_exactly_the_useless_features(lesson):
    weights = lesson.fit_with(lesson.l1_penalty, lesson.measurements, lesson.outcomes, 0.4)
    assert ((abs(weights) < 0.001) == (lesson.true_weights == 0)).all()


def test_the_error_curves_have_the_shapes_that_the_text_describes(lesson):
    assert lesson.errors(lesson.fit_polynomial(0))[0] == pytest.approx(0, abs=1e-9)
    assert (np.diff(lesson.train_errors) > 0).all()
    assert 3 * lesson.val_errors.min() < min(lesson.val_errors[[0, -1]])


def test_an_unwritten_penalty_leaves_no_half_drawn_picture(lesson):
    def stub(weights):
        raise NotImplementedError

    plt.close("all")
    with pytest.raises(NotImplementedError):
        regularization_plots.show_landscapes({"data loss": lesson.valley, "with L2": stub})
    assert not plt.get_fignums()
