import math

import numpy as np


def linear_scores__matmul(W, b, X):
    return X @ W + b


def predict_labels__argmax(scores):
    return scores.argmax(axis=1)


def fold_bias__vstack(W, b):
    return np.vstack([W, b])


def fold_bias__fill(W, b):
    rows, cols = W.shape
    big = np.zeros((rows + 1, cols))
    big[:rows] = W
    big[rows] = b
    return big


def error_rate__mean(scores, y):
    guesses = np.argmax(scores, axis=1)
    return np.mean(guesses != y)


def error_rate__accuracy(scores, y):
    hits = scores.argmax(1) == y
    accuracy = np.count_nonzero(hits) / len(y)
    return 1 - accuracy


def signed_scores__direct(w, b, X, y):
    return y * (X.dot(w) + b)


def boundary_distances__norm(w, b, X):
    raw = X @ w + b
    return np.abs(raw) / np.linalg.norm(w)


def boundary_distances__unit(w, b, X):
    length = math.sqrt(np.sum(w * w))
    unit = w / length
    signed = X.dot(unit) + b / length
    return abs(signed)


def margin_width__norm(w):
    return 2 / np.linalg.norm(w)


def binary_hinge_loss__maximum(w, b, X, y):
    f = X @ w + b
    losses = np.maximum(0, 1 - y * f)
    return losses.mean()


def binary_hinge_loss__select(w, b, X, y):
    m = (np.dot(X, w) + b) * y
    bad = m[m < 1]
    return np.sum(1 - bad) / len(X)
