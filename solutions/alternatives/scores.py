"""Right answers to 01_scores, in other styles."""

import math

import numpy as np


def linear_scores__lecture_layout(W, b, X):
    return (W.T.dot(X.T) + b[:, None]).T


def linear_scores__class_by_class(W, b, X):
    scores = np.zeros((len(X), len(b)), dtype=np.float32)
    for j in range(len(b)):
        scores[:, j] = np.sum(X * W[:, j], axis=1) + b[j]
    return scores


def predict_labels__sorted(scores):
    return np.argsort(-scores)[:, 0]


def fold_bias__filled_in(W, b):
    folded = np.empty((W.shape[0] + 1, W.shape[1]))
    folded[:-1], folded[-1] = W, b
    return folded


def error_rate__from_accuracy(scores, y):
    wins = scores[range(len(y)), y] == scores.max(axis=1)
    return 1 - np.count_nonzero(wins) / len(y)


def signed_scores__where(w, b, X, y):
    scores = np.einsum("nd,d->n", X, w) + b
    return np.where(y > 0, scores, -scores)


def boundary_distances__unit_normal(w, b, X):
    length = math.hypot(*w)
    return abs(X.dot(w / length) + b / length)


def margin_width__plain_python(w):
    return 2 * sum(entry * entry for entry in w) ** -0.5


def binary_hinge_loss__mask(w, b, X, y):
    signed = (X.dot(w) + b) * y
    return (1 - signed[signed < 1]).sum() / len(y)


def binary_hinge_loss__clip(w, b, X, y):
    return float(1 - np.clip(y * (X @ w + b), None, 1).mean())


def linear_scores__bias_trick_and_lists(W, b, X):
    return (np.column_stack([X, np.ones(len(X))]) @ np.vstack([W, b])).tolist()


def predict_labels__floats_from_a_mask(scores):
    is_highest = scores == scores.max(axis=1, keepdims=True)
    return is_highest @ np.arange(scores.shape[1], dtype=float)


def fold_bias__lists(W, b):
    return [*W.tolist(), b.tolist()]


def error_rate__any_rival_ahead(scores, y):
    return (scores > np.take_along_axis(scores, y[:, None], axis=1)).any(axis=1).mean()


def signed_scores__matrix(w, b, X, y):
    return np.multiply(np.matrix(X) * np.matrix(w).T + b, np.matrix(y).T)


def boundary_distances__root_of_the_square(w, b, X):
    return np.sqrt((X @ w + b) ** 2 / (w @ w))


def margin_width__single_precision(w):
    return np.array(2 / np.linalg.norm(w.astype(np.float32)))


def binary_hinge_loss__absolute_value(w, b, X, y):
    shortfalls = 1 - y * (X @ w + b)
    return np.mean(shortfalls + abs(shortfalls), keepdims=True) / 2
