import math

import numpy as np


def linear_scores__dot(W, b, X):
    return X.dot(W) + b


def predict_labels__method(scores):
    return scores.argmax(1)


def fold_bias__matlab(W, b):
    D, C = W.shape
    A = np.zeros((D + 1, C))
    A[0:D, :] = W
    A[D, :] = b
    return A


def fold_bias__terse(W, b):
    return np.r_[W, b[None]]


def error_rate__nervous(scores, y):
    guesses = np.argmax(scores, axis=1)
    right = guesses == y
    how_many = np.sum(right)
    accuracy = how_many / len(y)
    return 1 - accuracy


def error_rate__matlab(scores, y):
    idx = np.argmax(scores, 1)
    return np.count_nonzero(idx - y) / y.size


def signed_scores__terse(w, b, X, y):
    return (X @ w + b) * y


def boundary_distances__nervous(w, b, X):
    s = np.dot(X, w)
    s = s + b
    length = math.sqrt(np.sum(w * w))
    return np.abs(s) / length


def boundary_distances__unit(w, b, X):
    n = np.linalg.norm(w)
    return abs(X @ (w / n) + b / n)


def margin_width__terse(w):
    return 2 / (w @ w) ** 0.5


def binary_hinge_loss__matlab(w, b, X, y):
    m = 1 - y * (X @ w + b)
    m[m < 0] = 0
    return np.sum(m) / len(m)


def binary_hinge_loss__select(w, b, X, y):
    agreement = y * (np.dot(X, w) + b)
    violators = agreement[agreement < 1]
    return (violators.size - violators.sum()) / X.shape[0]
