"""01_scores and its given code, against the worked numbers and scikit-learn."""

import sys
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import hinge_loss, zero_one_loss
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC

from hingelab.lesson import neighbours, scores_plots, sliders
from support.lessons import SEEDED, generators, run_lesson


@pytest.fixture(scope="module")
def lesson():
    return run_lesson("01_scores")


def test_scores_worked_by_hand(lesson):
    scores = lesson.linear_scores(lesson.small_weights, lesson.small_biases, lesson.small_batch)
    assert_allclose(scores, [[3, 1, -1.5], [-1, 3, 3.5]])
    assert_array_equal(lesson.predict_labels(scores), [0, 2])
    assert lesson.error_rate(lesson.table, np.array([0, 1, 1, 2])) == 0.25


def test_margins_worked_by_hand(lesson):
    assert_allclose(lesson.boundary_distances(np.array([3, 4]), -5, lesson.two_points), [4, 1])
    three = lesson.best_w, lesson.best_b, lesson.three_points, np.ones(3)
    assert_allclose(lesson.signed_scores(*three), [2, 0.5, -1.5])
    assert lesson.binary_hinge_loss(*three) == 1


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
def test_the_templates_are_a_nearest_centroid_classifier(lesson):
    digits = lesson.digits
    expected = NearestCentroid().fit(digits.X_train, digits.y_train).predict(digits.X_val)
    assert_array_equal(lesson.guesses, expected)
    assert lesson.error_rate(lesson.digit_scores, digits.y_val) == pytest.approx(
        zero_one_loss(digits.y_val, expected)
    )


def test_the_two_digits_shown_are_those_that_the_text_describes(lesson):
    assert_array_equal(lesson.digits.y_val[[3, 0]], [7, 2])
    assert_array_equal(lesson.guesses[[3, 0]], [7, 8])
    assert lesson.validation_accuracy[1] == lesson.validation_accuracy[5]
    assert lesson.best_k == 1


def test_boundary_a_is_the_widest_street(lesson):
    svm = SVC(kernel="linear", C=1e6, tol=1e-9).fit(lesson.points, lesson.signs)
    assert_allclose([*svm.coef_[0], *svm.intercept_], [*lesson.best_w, lesson.best_b], atol=1e-6)
    assert set(svm.support_) == set(np.flatnonzero(np.isclose(lesson.left_sides, 1)))
    # The nearest points of the two classes' hulls.
    assert lesson.margin_width(lesson.best_w) == pytest.approx(np.hypot(3 - 1, 3 - 1))


@SEEDED
@given(rng=generators)
def test_folding_the_bias_keeps_the_scores(lesson, rng):
    W, b, X = rng.randn(3, 4), rng.randn(4), rng.randn(5, 3)
    longer = np.column_stack([X, np.ones(5)])
    assert_allclose(longer @ lesson.fold_bias(W, b), lesson.linear_scores(W, b, X))


@SEEDED
@given(rng=generators)
def test_hinge_loss_matches_scikit_learn(lesson, rng):
    w, b, X, y = rng.randn(3), rng.randn(), rng.randn(6, 3), rng.permutation([1, -1] * 3)
    assert lesson.binary_hinge_loss(w, b, X, y) == pytest.approx(hinge_loss(y, X @ w + b))


@SEEDED
@given(rng=generators)
def test_distance_is_the_shortest_move_onto_the_boundary(lesson, rng):
    w, b, X = rng.randn(3), rng.randn(), rng.randn(4, 3)
    moves = np.linalg.lstsq(w[np.newaxis], -(X @ w + b)[np.newaxis], rcond=None)[0]
    assert_allclose(lesson.boundary_distances(w, b, X), np.linalg.norm(moves, axis=0))


@SEEDED
@given(rng=generators)
def test_the_street_is_drawn_where_the_scores_are_1_and_0(rng):
    w, b = rng.randn(2), rng.randn()
    ax = plt.Figure().subplots()
    scores_plots.add_street(ax, w, b)
    drawn = {line.get_label(): line.get_xydata() @ w + b for line in ax.lines}
    for label, score in {"score +1": 1, "score -1": -1, "score 0": 0}.items():
        assert_allclose(drawn[label], score, atol=1e-9)


@SEEDED
@given(rng=generators, k=st.integers(1, 30), at_once=st.integers(1, 400))
def test_neighbours_match_scikit_learn_in_chunks_of_any_size(rng, k, at_once):
    X_train, y_train, X = rng.randn(30, 4), rng.randint(3, size=30), rng.randn(11, 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "DISTANCES_AT_ONCE", at_once)
        labels = neighbours.nearest_neighbours(X_train, y_train, X, k)
    assert_array_equal(labels, KNeighborsClassifier(k).fit(X_train, y_train).predict(X))


def test_neighbours_of_raw_pixels_do_not_overflow():
    pixels = np.array([[0, 0], [120, 130], [255, 255]], dtype=np.uint8)
    assert_array_equal(neighbours.nearest_neighbours(pixels, np.arange(3), pixels, 1), [0, 1, 2])


@pytest.mark.parametrize("k", [0, 4])
def test_an_impossible_number_of_neighbours_is_refused(k):
    with pytest.raises(ValueError, match="k must be from 1 to 3"):
        neighbours.nearest_neighbours(np.eye(3), np.arange(3), np.eye(3), k)


def test_sliders_start_at_the_defaults_and_redraw(monkeypatch):
    shown, drawn = [], []

    def display(item, display_id=False):
        shown.append(item)
        return SimpleNamespace(update=shown.append)

    monkeypatch.setattr(sliders, "display", display)
    sliders.explore(lambda n=2, x=0.5: drawn.append((n, x)), n=(0, 5, 1), x=(0.0, 1.0, 0.1))
    shown[0].children[0].value = 4
    assert drawn == [(2, 0.5), (4, 0.5)]


def test_without_widgets_the_still_picture_is_drawn(monkeypatch, capsys):
    drawn = []
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    sliders.explore(lambda n=2: drawn.append(n), n=(0, 5, 1))
    assert drawn == [2]
    assert "install ipywidgets" in capsys.readouterr().out
