"""The training notebook's reference solutions and given features, against independent values."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_score

from hingelab.lesson.dataset import Dataset
from hingelab.lesson.digits import load_digits
from hingelab.lesson.features import learn_filters, patch_features
from support.lessons import (
    SEEDED,
    run_lesson,
    source_cells,
)
from support.synthetic import ROOT


def reference(name):
    namespace = {"np": np}
    cells = {cell.id: cell for cell in source_cells("05_training")}
    exec(cells[f"{name}_code"].source, namespace)
    return namespace[name]


descend = reference("minibatch_descent")
count_confusions = reference("count_confusions")
largest_stable_rate = reference("largest_stable_rate")


def test_the_cases_worked_by_hand():
    np.testing.assert_allclose(reference("decaying_rates")(0.8, 4), [0.8, 0.6, 0.4, 0.2])
    replies = {(2, 0): (3.0, 0.8), (1, 2): (2.1, -0.4)}
    rows = np.arange(3)
    W, losses = descend(
        lambda W, X, y, reg: replies[tuple(X)], 1.0, rows, rows, 0, [[2, 0], [1, 2]], [0.5, 0.25]
    )
    assert (W, losses.tolist()) == (pytest.approx(0.7), [3.0, 2.1])


@SEEDED
@given(reg=st.floats(0.01, 100))
def test_descent_diverges_just_above_the_stable_rate(reg):
    def final_weight(rate):
        nothing = np.zeros((1, 1)), np.zeros(1)
        return descend(quadratic_loss, np.ones((1, 1)), *nothing, reg, [[0]] * 99, [rate] * 99)[0]

    limit = largest_stable_rate(reg)
    assert abs(final_weight(0.98 * limit)) < 0.1
    assert abs(final_weight(1.02 * limit)) > 10


def test_minibatches_reach_the_minimum_that_scikit_learn_finds():
    rng = np.random.RandomState(0)
    X, y, reg, steps = rng.randn(60, 4), rng.randint(3, size=60), 0.1, 4000
    batches, rates = rng.randint(60, size=(steps, 20)), reference("decaying_rates")(0.05, steps)
    W, _ = descend(quadratic_loss, np.zeros((4, 3)), X, y, reg, batches, rates)
    ridge = Ridge(alpha=2 * reg * len(X), fit_intercept=False).fit(X, np.eye(3)[y])
    np.testing.assert_allclose(W, ridge.coef_.T, atol=0.02)


def test_the_search_starts_each_trial_afresh_and_keeps_the_best():
    table, best = reference("grid_search")(
        lambda W, rate, reg: W + rate + reg, lambda W: W / 100, 10, [20, 40], [1, 3, 2]
    )
    np.testing.assert_allclose(table, [[0.31, 0.33, 0.32], [0.51, 0.53, 0.52]])
    assert best == 53


def test_cross_validation_agrees_with_scikit_learn():
    digits = load_digits()
    X, y = digits.X_train[:200], digits.y_train[:200]
    folds = np.random.RandomState(0).randint(4, size=200)
    scores = reference("cross_validate")(
        lambda X_fit, y_fit, *held: RidgeClassifier().fit(X_fit, y_fit).score(*held), X, y, folds
    )
    expected = cross_val_score(RidgeClassifier(), X, y, cv=PredefinedSplit(folds))
    np.testing.assert_allclose(scores, expected)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_confusions_agree_with_scikit_learn(pairs):
    labels = np.transpose(pairs)
    expected = confusion_matrix(*labels, labels=range(5))
    np.testing.assert_array_equal(count_confusions(*labels, 5), expected)


quadratic_loss = runpy.run_path(ROOT / "source/05_training/exercises.py")["quadratic_loss"]


@pytest.fixture(scope="module")
def stripes():
    """Stripes that run across or down, at a random offset: no template can tell them apart."""
    rng = np.random.RandomState(0)
    sets = []
    for count in (120, 40, 100):
        y = np.arange(count) % 2
        waves = np.sin(np.arange(12) * 1.3 + rng.uniform(0, 2 * np.pi, (count, 1)))
        images = np.where(y[:, None, None], waves[:, :, None], waves[:, None, :])
        sets += [(images[..., None] + 0.3 * rng.randn(count, 12, 12, 3)).reshape(count, -1), y]
    return Dataset(*sets, class_names=("down", "across"), image_shape=(12, 12, 3))


def test_features_separate_what_pixels_cannot(stripes):
    def accuracy(data):
        return RidgeClassifier().fit(data.X_train, data.y_train).score(data.X_test, data.y_test)

    assert accuracy(stripes) < 0.7
    assert accuracy(patch_features(stripes, learn_filters(stripes, 8))) == 1


def test_features_learn_nothing_from_labels_or_held_out_images(stripes):
    other = replace(stripes, X_test=5 * stripes.X_test[:3], y_train=1 - stripes.y_train).with_bias()
    first, second = (patch_features(data, learn_filters(data, 8)) for data in (stripes, other))
    np.testing.assert_allclose(first.X_train, second.X_train, atol=1e-5)
    np.testing.assert_allclose(first.X_val, second.X_val, atol=1e-5)


def test_the_solved_notebook_reads_digits_with_every_classifier(monkeypatch):
    monkeypatch.chdir(ROOT / "source" / "05_training")  # beside the losses that it borrows
    accuracies = run_lesson("05_training").test_accuracy
    assert len(accuracies) == 4
    assert min(accuracies.values()) > 0.96
