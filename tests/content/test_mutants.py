"""Mechanical changes to the reference solutions lose points, and get no name that is untrue."""

import numpy as np
import pytest

from hingelab.course.authoring.references import references
from hingelab.course.layout import Course
from support.mutants import EQUIVALENT, ROOT, judged, survivors

COURSE = Course.at(ROOT)
TWELVE = {
    *(f"penalty_gradient_{how}" for how in ("half", "missing", "double", "averaged")),
    *("penalty_missing", "penalty_halved", "true_class_counted", "not_averaged"),
    *("no_max_shift", "global_max_shift", "log_of_zero", "still_loops"),
}

# Inputs that the checks never use.
rng = np.random.default_rng(7)
N, REG = 9, 0.45
W, X, y = rng.normal(size=(6, 4)), rng.normal(size=(N, 6)) / 2, rng.integers(4, size=N)
SCORES = np.array([[0.3, -0.6, 1.1], [0.9, 0.2, -0.4]])


@pytest.fixture(scope="module")
def results():
    return judged(COURSE)


def multiple(got, wanted, *factors):
    return np.shape(got) == np.shape(wanted) and any(
        np.allclose(got, factor * wanted) for factor in factors
    )


def true_of_a_loss(f, right):
    """Each diagnosis by its definition, with no use of the catalogue."""
    (loss, dW), (whole, whole_dW) = (f(W.copy(), X.copy(), y, reg) for reg in (0.0, REG))
    right_loss, right_dW = right(W, X, y, 0.0)
    penalty, slope, squares = whole - loss, whole_dW - dW, REG * np.sum(W**2)
    return {
        "penalty_gradient_half": multiple(slope, REG * W, 1, 1 / N)
        and not multiple(penalty, squares, 0.5),
        "penalty_gradient_missing": multiple(slope, W, 0),
        "penalty_gradient_double": multiple(penalty, squares, 0.5) and multiple(slope, REG * W, 2),
        "penalty_gradient_averaged": multiple(slope, REG * W / N, 1, 2),
        "penalty_missing": multiple(penalty, squares, 0),
        "penalty_halved": multiple(penalty, squares, 0.5, 0.5 / N),
        "true_class_counted": multiple(loss, right_loss + 1, 1, N),
        "not_averaged": multiple(loss, right_loss, N, -N) or multiple(dW, right_dW, N, -N),
    }


def true_of_a_softmax(f):
    """`f` takes a table of scores, and gives the loss or the probabilities first."""

    def finite(scores):
        return all(np.isfinite(part).all() for part in f(scores))

    def survives(*shifts):
        return finite(SCORES + np.array(shifts)[:, None])

    # 730 apart, a shifted exponential is tiny but not 0, and an unshifted one overflows.
    apart = [np.array([[-gap, 0.0, 0.0]] * 2) for gap in (730, 900)]
    overflows = not (survives(900, 900) and finite(apart[0]))
    return {
        "no_max_shift": finite(SCORES) and overflows,
        "global_max_shift": survives(900, 900) and not survives(900, -900),
        "log_of_zero": not overflows and not finite(apart[1]),
    }


def truths(name, f, right):
    labels, w, signs = np.array([0, 0]), W[:, 0], np.where(y > 1, 1, -1)
    match name:
        case "svm_loss_naive" | "svm_loss_vectorized" | "squared_hinge_loss":
            return true_of_a_loss(f, right)
        case "softmax_loss_naive" | "softmax_loss_vectorized":
            on_scores = true_of_a_softmax(lambda s: f(s.copy(), np.eye(2), labels, 0.0))
            return true_of_a_loss(f, right) | on_scores
        case "softmax_probabilities":
            return true_of_a_softmax(f)
        case "cross_entropy_loss":
            return true_of_a_softmax(lambda scores: [f(row, 0) for row in scores])
        case "kl_divergence":
            return {"log_of_zero": np.isnan(f(np.array([0, 0.4, 0.6]), np.full(3, 1 / 3)))}
        case "svm_example_loss":
            return {"true_class_counted": multiple(f(w, 1, 0.7), right(w, 1, 0.7) + 0.7, 1)}
        case "svm_initial_loss":
            return {"true_class_counted": multiple(f(7, 0.3), 7 * 0.3, 1)}
        case "error_rate":
            return {"not_averaged": multiple(f(X @ W, y), right(X @ W, y), N)}
        case "binary_hinge_loss":
            return {"not_averaged": multiple(f(w, 0.2, X, signs), right(w, 0.2, X, signs), N)}
        case "largest_stable_rate":
            return {"penalty_gradient_half": multiple(f(REG), 2 / REG, 1)}
        case "elastic_net_penalty":
            return {"penalty_gradient_half": multiple(f(W, REG)[1] - np.sign(W), REG * W, 1)}
        case "l2_penalty" | "l2_penalty_without_bias":
            (value, slope), (right_value, right_slope) = f(W.copy()), right(W)
            halved, half_slope = (
                multiple(value, right_value, 0.5),
                multiple(slope, right_slope, 0.5),
            )
            return {
                "penalty_halved": halved and half_slope,
                "penalty_gradient_half": half_slope and not halved,
                "penalty_gradient_double": halved and not half_slope,
            }
    return {}


def test_only_the_listed_equivalents_pass(results):
    assert sorted(survivors(results)) == sorted(EQUIVALENT)


def test_a_special_shape_is_blamed_only_on_code_that_mixes_up_its_axes(results):
    """Such code cannot run on some other shape, or counts with the wrong letter."""
    blamed = [m for m, verdict in results if "needs_n_equal_c" in verdict.diagnoses]
    assert len(blamed) > 5
    for mutant in blamed:
        if "range(" not in mutant.change:
            with pytest.raises((ValueError, IndexError)):
                mutant.function(W.copy(), X.copy(), y, REG)


def test_every_exercise_is_mutated(results):
    exercises = {name for id in COURSE.assignment_ids() for name in references(COURSE, id)}
    assert {mutant.exercise for mutant, _ in results} == exercises


def test_no_mutant_gets_a_name_that_is_untrue(results):
    right = {n: f for id in COURSE.assignment_ids() for n, f in references(COURSE, id).items()}
    with np.errstate(all="ignore"):
        claims = [
            (
                m.exercise,
                m.change,
                name,
                truths(m.exercise, m.function, right[m.exercise]).get(name),
            )
            for m, verdict in results
            for name in TWELVE.intersection(verdict.diagnoses)
        ]
    assert len(claims) > 50
    assert [claim for claim in claims if not claim[-1]] == []
