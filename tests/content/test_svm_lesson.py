"""02_svm and the digits, against the worked numbers, finite differences and scikit-learn."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.metrics import hinge_loss
from sklearn.svm import LinearSVC

from hingelab.lesson import svm_plots
from hingelab.lesson.demos import Demonstrations
from hingelab.lesson.digits import load_digits
from support.lessons import (
    SEEDED,
    assert_gradient_matches_differences,
    generators,
    problem,
    run_cells,
    run_lesson,
    source_cells,
)


@pytest.fixture(scope="module")
def lesson():
    return run_lesson("02_svm")


def test_the_splits_hold_each_of_scikit_learns_digits_once():
    ours, theirs = load_digits(), datasets.load_digits()
    X = np.vstack([ours.X_train, ours.X_val, ours.X_test])
    y = np.concatenate([ours.y_train, ours.y_val, ours.y_test])
    table = np.column_stack([np.round(16 * (X - X.min(axis=0)), 9), y])
    expected = np.column_stack([theirs.data, theirs.target])
    assert sorted(table.tolist()) == sorted(expected.tolist())


def test_the_split_is_fixed_and_centred_on_the_training_set_alone():
    digits = load_digits()
    assert [len(digits.y_train), len(digits.y_val), len(digits.y_test)] == [1097, 350, 350]
    assert_array_equal(digits.X_test, load_digits().X_test)
    assert_allclose(digits.X_train.mean(axis=0), 0, atol=1e-12)


def test_with_bias_appends_ones_to_every_split():
    plain = load_digits()
    for split in ("X_train", "X_val", "X_test"):
        rows = getattr(plain, split)
        assert_array_equal(getattr(plain.with_bias(), split), np.c_[rows, np.ones(len(rows))])


def test_the_lectures_numbers(lesson):
    assert [lesson.svm_example_loss(np.array([13.0, -7, 11]), 0, d) for d in (10, 1)] == [8, 0]
    assert_allclose(lesson.photo_losses, [2.9, 0, 12.9])
    for loss in lesson.svm_loss_naive, lesson.svm_loss_vectorized:
        assert round(loss(np.eye(3), lesson.photo_scores, np.arange(3), 0)[0], 2) == 5.27


@pytest.mark.parametrize(
    ("name", "data_loss", "slopes"),
    [
        ("svm_loss_naive", 2.5, [-2, 1, 0, 1]),
        ("svm_loss_vectorized", 2.5, [-2, 1, 0, 1]),
        ("squared_hinge_loss", 4.25, [-5, 4, 0, 1]),
    ],
)
def test_the_gradient_worked_by_hand(lesson, name, data_loss, slopes):
    loss, dW = getattr(lesson, name)(lesson.hand_weights, *lesson.hand_example, 0.1)
    assert_allclose(loss, data_loss + 0.325)
    assert_allclose(dW, np.outer([1, 2], slopes) + 0.2 * lesson.hand_weights)


def test_the_predictions_about_the_photographs_come_true(lesson):
    loss, room = lesson.svm_example_loss, lesson.car_room_to_fall()
    assert loss(np.array([1.3, 4.9 - room + 0.01, 2]), 1, 1) == 0
    assert_allclose(loss(np.array([1.3, 4.9 - room - 0.01, 2]), 1, 1), 0.01)
    assert_allclose(lesson.frog_loss_after_fall(7), loss(np.array([2.2, 2.5, -10.1]), 2, 1))
    tie = lesson.squared_hinge_tie(3)
    assert_allclose(tie**2 + tie**2, 9)


def test_no_experiment_shows_its_result_before_the_prediction_is_written(lesson, capsys):
    def stub(*arguments):
        raise NotImplementedError

    cells = source_cells("02_svm")
    experiments = [i for i, c in enumerate(cells) if c.id.startswith("predict-") and "-try" in c.id]
    assert len(experiments) == 6
    for i in experiments:
        run_cells([cells[i]], {**vars(lesson), cells[i - 1].id: stub}, Demonstrations())
        assert capsys.readouterr().out.startswith("Not attempted yet")


@SEEDED
@given(generators)
def test_the_general_predictions_come_true(lesson, rng):
    loss, C, (delta, factor) = lesson.svm_example_loss, rng.randint(2, 9), rng.uniform(0.1, 5, 2)
    scores = rng.randn(C)
    usual, every_term = loss(scores, 0, delta), (scores - scores[0] + delta).clip(min=0)
    assert_allclose(lesson.svm_initial_loss(C, delta), loss(np.zeros(C), 0, delta))
    assert_allclose(
        lesson.svm_loss_variants(usual, C, delta), [every_term.sum(), every_term[1:].sum() / C]
    )
    assert_allclose(
        lesson.svm_loss_after_scaling(usual, factor), loss(factor * scores, 0, factor * delta)
    )


@SEEDED
@given(generators)
def test_central_differences_on_a_cubic_are_off_by_the_step_squared(lesson, rng):
    x, h = rng.randn(*rng.randint(1, 4, size=rng.randint(1, 4))), rng.uniform(0.01, 1)
    x.setflags(write=False)
    assert_allclose(lesson.numerical_gradient(lambda t: np.sum(t**3), x, h), 3 * x**2 + h**2)


@SEEDED
@given(generators)
def test_the_loss_is_scikit_learns_two_class_hinge_summed_over_rivals(lesson, rng):
    W, X, y, reg = problem(rng)
    leads = np.concatenate([np.delete(s[k] - s, k) for s, k in zip(X @ W, y, strict=True)])
    mean_term = hinge_loss(np.repeat([1, -1], len(leads)), np.concatenate([leads, -leads]))
    expected = mean_term * (W.shape[1] - 1) + reg * np.linalg.norm(W) ** 2
    for loss in lesson.svm_loss_naive, lesson.svm_loss_vectorized:
        assert_allclose(loss(W, X, y, reg)[0], expected)


@SEEDED
@given(generators)
def test_the_gradients_match_finite_differences(lesson, rng):
    for loss in lesson.svm_loss_naive, lesson.svm_loss_vectorized, lesson.squared_hinge_loss:
        assert_gradient_matches_differences(loss, *problem(rng))


def test_the_squared_hinge_is_flat_at_scikit_learns_optimum(lesson):
    X, y, reg = lesson.digits.X_val, lesson.digits.y_val % 2, 0.05
    model = LinearSVC(C=1 / (len(X) * reg), fit_intercept=False, tol=1e-10).fit(X, y)
    W = np.outer(model.coef_, [-0.5, 0.5])
    assert_allclose(lesson.squared_hinge_loss(W, X, y, reg)[1], 0, atol=1e-6)


def test_training_reads_about_97_percent_and_reports_it(lesson, capsys):
    digits, scores = lesson.digits, lesson.digits.X_test @ lesson.learned
    accuracy = np.mean(scores.argmax(axis=1) == digits.y_test)
    assert 0.96 < accuracy < 0.98
    assert lesson.history[0] == pytest.approx(9, abs=0.01)
    svm_plots.show_misread(scores, digits)
    plt.close("all")
    assert f"{accuracy:.1%}" in capsys.readouterr().out


@pytest.mark.parametrize("score", [0.0, np.nan])
def test_weights_that_learned_nothing_get_no_credit(lesson, capsys, score):
    svm_plots.show_misread(np.full((350, 10), score), lesson.digits)
    plt.close("all")
    assert "accuracy: 0.0%" in capsys.readouterr().out
