"""Code that is wrong anywhere in a docstring's range loses points, and the same on every seed.

All of it is synthetic. Right answers in unusual styles are in solutions/alternatives/.
"""

import inspect

import numpy as np
import pytest

from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED
from hingelab.checks.losses import penalised_loss
from hingelab.course.authoring.keys import make_key
from hingelab.sandbox.calls import live
from support.fairness import seeds
from support.slips import (
    HINGES,
    PENALTIES,
    RIGHT,
    SOFTMAXES,
    TWO_CLASSES,
    edited,
    keys_on,
    verdicts,
)


def each(names, *edits):
    return [(name, *edit) for name in np.atleast_1d(names).tolist() for edit in edits]


def first(*lines):
    return [("", line) for line in lines]


def shift_by(old, *amounts):
    return [(old, amount) for amount in amounts]


ROW_MAXIMUM = "scores.max(axis=1, keepdims=True)"
WRONG = [
    *each(
        HINGES + SOFTMAXES,
        *first(
            "X = X.T if len(X) == len(W) and X.shape == X.T.shape else X",
            "W = W.T if W.shape[1] == X.shape[1] else W",
            "W = W[:, : y.max() + 1]",
            "X = np.squeeze(X)",
            "X = X / 255 if X.max() > 20 else X",
            "reg = reg or 1e-3",
            "reg = min(reg, 100)",
            "y = y - y.min()",
            "W = W[:, :10]",
        ),
        ("data_gradient + 2 * reg * W", "np.clip(data_gradient + 2 * reg * W, -5, 5)"),
        ("data_gradient + 2", "np.clip(data_gradient, -10, 10) + 2"),
        ("2 * reg * W", "2 * reg * np.vstack([W[:-1], 0 * W[-1]])"),
    ),
    *each(
        HINGES[1:],
        *(
            ("np.maximum(0, shortfalls)", f"np.clip(shortfalls, 0, {top})")
            for top in (10, 1e3, 1e9)
        ),
        ("violations[true_class] = 0", "violations[violations == 1] = 0"),
        ("scores = X @ W", "scores = np.clip(X @ W, -1e4, None)"),
        ("true_scores + 1", "(true_scores.T if N == W.shape[1] else true_scores) + 1"),
    ),
    *each(
        "svm_loss_naive",
        ("loss += violation", "loss += min(violation, 10)"),
        ("j != y[i] and", "scores[j] != true_score and"),
        ("violation > 0", "0 < violation < 1e6"),
        *(("violation > 0", f"violation > {least}") for least in (0.003, 0.01, 0.15, -0.003)),
    ),
    *each(
        ["softmax_probabilities", "softmax_loss_vectorized"],
        *shift_by(
            ROW_MAXIMUM,
            "scores.mean(axis=1, keepdims=True)",
            "np.median(scores, axis=1, keepdims=True)",
            "scores[:, :1]",
            "scores[:, -1:]",
            "abs(scores).max(axis=1, keepdims=True)",
            f"({ROW_MAXIMUM} + scores.min(axis=1, keepdims=True)) / 2",
            "scores[:, :2].max(axis=1, keepdims=True)",
            f"np.clip({ROW_MAXIMUM}, -1500, 1500)",
            "scores.max(axis=int(len(scores) != len(scores.T)), keepdims=True)",
        ),
    ),
    *each(
        ["cross_entropy_loss", "softmax_loss_naive"],
        *shift_by("scores.max()", "scores.mean()", "np.median(scores)", "scores[0]", "scores[-1]"),
        ("scores - scores.max()", "np.maximum(scores - scores.max(), -1500)"),
        ("scores - scores.max()", "np.maximum(scores - scores.max(), -50)"),
    ),
    *each(
        "linear_scores",
        *first("X = X.T if len(X) == len(W) == len(X.T) else X", "W = W.squeeze()"),
        ("+ b", "+ (b[:, None] if len(b) == len(X) else b)"),
    ),
    *each(
        ["predict_labels", "error_rate"],
        *first(
            "scores = np.exp(scores)",
            "scores = scores.round(3)",
            "scores = np.maximum(scores, -1e9)",
            "scores = scores.T if len(scores) == len(scores.T) else scores",
            "scores = scores[:, :10]",
            "scores = scores.squeeze()",
        ),
    ),
    *each(
        "error_rate",
        ("np.mean(errors)", "np.mean(errors).round(2)"),
        ("np.mean(errors)", "np.bincount(errors)[1] / len(y)"),
        ("np.mean(errors)", "np.unique(errors, return_counts=True)[1][1:].sum() / len(y)"),
        ("", "scores = scores[:, : y.max() + 1]"),
        ("np.mean(errors)", "np.sum(errors) / max(scores.shape)"),
    ),
    *each("fold_bias", *first("W = W.T if len(W) == len(b) else W", "b = b[b != 0]")),
    *each(TWO_CLASSES, *first("X = X.T if len(X) == len(w) else X", "b = b or 1", "w = w[w != 0]")),
    *each("boundary_distances", ("/ length", "/ (length + 1e-8)")),
    *each(
        "margin_width", ("/ length", "/ (length + 1e-6)"), ("2 / length", "round(2 / length, 4)")
    ),
    *each(
        "binary_hinge_loss",
        ("np.mean(losses)", "losses[losses > 0].mean() * np.mean(losses > 0)"),
        ("1 - signed_scores", "1 - np.sign(scores) * y * abs(scores) - (scores == 0)"),
    ),
    *each(
        "svm_example_loss",
        ("np.delete(scores, label)", "scores[scores != true_score]"),
        ("np.delete(scores, label)", "np.unique(np.delete(scores, label))"),
        ("", "delta = max(delta, 0.01)"),
    ),
    *each(
        "numerical_gradient",
        *first("h = max(h, 1e-5)", "h = min(h, 1)", "x = x.squeeze()"),
        ("return gradient", "return gradient.T if x.shape == x.T.shape else gradient"),
        ("step[index] = h", "step[x == x[index]] = h"),
    ),
    *each(PENALTIES, *first("W = W.squeeze()", "W = W.T if W.shape == W.T.shape else W")),
    *each(
        PENALTIES[1:3],
        ("np.sign(W)", "W / (abs(W) + 1e-8)"),
        ("np.sign(W)", "np.where(np.isclose(W, 0), 0, np.sign(W))"),
    ),
    *each("l2_penalty_without_bias", ("[-1] = 0", "[(W == W[-1]).all(axis=1)] = 0")),
    *each("matching_reg", ("reg / delta", "1 / (delta / reg)"), ("", "delta = max(delta, 1)")),
    *each("smallest_safe_factor", ("delta / lead", "delta / (lead + 1e-6)")),
    *each("l2_price_of_spreading", ("1 / n", "round(1 / n, 4)")),
    *each("two_class_probability", *first(*(f"z = np.clip(z, -{k}, {k})" for k in (10, 20, 25)))),
    *each("two_class_probability", *first("z = min(z, 10)")),
    *each(
        "kl_divergence",
        ("p > 0", "p > 0.001"),
        ("p > 0", "(p > 0) & (q > 1e-15)"),
        *first("q = q + 1e-12", "q = np.clip(q, 1e-15, 1)"),
    ),
    *each("reg_from_prior", *first("sigma = min(sigma, 1)", "sigma = math.sqrt(sigma**2 + 1e-8)")),
    *each(
        "softmax_score_gradient",
        ("slopes[label]", "slopes[slopes == slopes[label]]"),
        ("", "probabilities = np.clip(probabilities, 0.001, 1)"),
    ),
    *each("lead_for_loss", ("- 1)", "- 1 + 1e-8)"), ("", "loss = np.float32(loss)")),
    *each("largest_stable_rate", ("1 / reg", "1 / (reg + 1e-8)"), ("1 / reg", "round(1 / reg, 4)")),
    *each(
        "decaying_rates",
        ("first_rate * share_left", "np.maximum(first_rate * share_left, 1e-6)"),
        ("first_rate * share_left", "np.arange(first_rate, 0, -first_rate / steps)"),
        ("step_numbers / steps", "np.arange(0, 1, 1 / steps)"),
        ("step_numbers / steps", "step_numbers / (steps - 1) * (1 - 1 / steps)"),
    ),
    *each(
        "minibatch_descent",
        ("X[batch], y[batch]", "X[np.unique(batch)], y[np.unique(batch)]"),
        ("rate * dW", "rate * np.clip(dW, -10, 10)"),
        ("rate * dW", "min(rate, 10) * dW"),
        ("W = W - rate", "W = W - (batch_loss < 10 * losses[0]) * rate"),
        ("W = W - rate * dW", "W = W - rate * dW\n        if losses[-2:-1] == losses[-1:]: break"),
        *first(
            "batches = batches.T if len(batches.T) == len(rates) else batches",
            "batches = batches.squeeze()",
            "W = W if W.any() else W + 0.001",
            "reg = reg or 0.01",
        ),
    ),
    *each(
        "grid_search",
        ("-np.inf, None", "0, None"),
        ("-np.inf, None", "0, W"),
        ("-np.inf, None", "score(W), W"),
        ("accuracy > best_score", "accuracy > best_score + 1e-3"),
        ("table[i, j] =", "table[rates.index(rate), regs.index(reg)] ="),
        ("accuracy, trained_W\n", "accuracy, trained_W\n            if accuracy == 1: break\n"),
        ("return table,", "return table.T if len(rates) == len(regs) else table,"),
        ("return table,", "return table.squeeze(),"),
    ),
    *each(
        "cross_validate",
        ("range(folds.max() + 1)", "range(min(folds.max() + 1, 10))"),
        ("range(folds.max() + 1)", "dict.fromkeys(folds)"),
        ("X[held_out], y[held_out]", "X[held_out].squeeze(), y[held_out]"),
        ("held_out = folds == fold", "held_out = (X[:, None] == X[folds == fold]).all(2).any(1)"),
    ),
    *each(
        "count_confusions",
        ("dtype=int", "dtype=np.uint8"),
        *first(
            "num_classes = max(*y_true, *y_predicted) + 1",
            "y_true = y_true - y_true.min()",
            "y_true = np.unique(y_true, return_inverse=True)[1]",
            "y_true = y_true % 10",
        ),
    ),
]


@pytest.mark.parametrize(("name", "old", "new"), WRONG)
def test_wrong_code_loses_the_same_points_on_every_seed(name, old, new):
    scores = {verdict.score for verdict in verdicts(name, edited(name, old, new))}
    assert len(scores) == 1
    assert scores.pop() < 100


def clipped(value, limit):
    if isinstance(value, tuple):
        return tuple(clipped(part, limit) for part in value)
    return np.clip(value, -limit, limit)


# Probabilities, rates and labels never reach 10, and one exercise has no argument.
BOUNDED = {
    *("predict_labels", "error_rate", "car_room_to_fall", "l2_price_of_spreading"),
    *("softmax_probabilities", "two_class_probability", "softmax_initial_loss"),
    *("softmax_score_gradient", "cross_validate", "grid_search"),
}


@pytest.mark.parametrize("name", sorted(RIGHT.keys() - BOUNDED))
def test_a_clipped_result_loses_the_same_points_on_every_seed(name):
    right = RIGHT[name]
    for limit in (3, 10) if name in ("kl_divergence", "lead_for_loss") else (3, 10, 100):
        judged = verdicts(name, lambda *given, top=limit: clipped(right(*given), top))
        assert len({verdict.score for verdict in judged}) == 1, limit
        assert judged[0].score < 100, limit


def rounded(value, places):
    if isinstance(value, tuple):
        return tuple(rounded(part, places) for part in value)
    return np.round(value, places)


@pytest.mark.parametrize("name", RIGHT)
def test_a_rounded_result_has_one_score_on_every_seed(name):
    for places in 2, 3, 4:
        judged = verdicts(name, lambda *given, to=places: rounded(RIGHT[name](*given), to))
        assert len({verdict.score for verdict in judged}) == 1, places


def test_callbacks_take_their_arguments_by_the_docstrings_names():
    for name in "minibatch_descent", "grid_search", "cross_validate":
        exercise, docstring = keys_on(PRACTICE_SEED)[name].exercise, RIGHT[name].__doc__
        for case in (*exercise.examples, *exercise.edges):
            for callback in filter(callable, case.values()):
                assert f"a function {inspect.signature(callback)} ->" in docstring


def worst_rival_loss(choose):
    """Crammer and Singer's loss. At W = 0 every rival is the worst, and any of them will do."""

    def loss(W, X, y, reg):
        truth = np.eye(W.shape[1])[y]
        terms = X @ W - np.sum(X @ W * truth, axis=1, keepdims=True) + 1 - truth
        slopes = choose(terms == terms.max(axis=1, keepdims=True)) - truth
        return terms.max(axis=1).mean() + reg * np.sum(W**2), X.T @ slopes / len(X) + 2 * reg * W

    return loss


def test_an_added_loss_may_take_any_subgradient_at_zero():
    first_worst = worst_rival_loss(lambda is_worst: np.eye(len(is_worst.T))[is_worst.argmax(1)])
    shared = worst_rival_loss(lambda is_worst: is_worst / is_worst.sum(axis=1, keepdims=True))
    key = make_key(penalised_loss("worst_rival_loss", ["A hint."]), first_worst, [], seeds(1)[0])
    assert judge(key, live(shared), 3).score == 3
