"""The baseline that learns nothing: copy the labels of the most similar training examples."""

import numpy as np

from hingelab.lesson.dataset import Array

# All of CIFAR-10's 45,000 × 10,000 distances would take 1.8 GB; this many take 48 MB.
DISTANCES_AT_ONCE = 12_000_000


def nearest_neighbours(X_train: Array, y_train: Array, X: Array, k: int) -> Array:
    """Label each row of X by a vote of its k nearest training rows, in Euclidean distance."""
    return vote(nearest_labels(X_train, y_train, X, k))


def nearest_labels(X_train: Array, y_train: Array, X: Array, k: int) -> Array:
    """For each row of X, the labels of its k nearest training rows, the nearest first."""
    if not 1 <= k <= len(X_train):
        raise ValueError(f"k must be from 1 to {len(X_train)}, the training set's size, not {k}")
    # Raw 8-bit pixels would overflow when squared; float32 data is not copied.
    X_train = X_train.astype(np.result_type(X_train, np.float32), copy=False)
    squared_norms = np.einsum("nd,nd->n", X_train, X_train)
    rows = max(1, DISTANCES_AT_ONCE // len(X_train))
    labels = np.empty((len(X), k), dtype=y_train.dtype)
    for start in range(0, len(X), rows):
        # |x - t|² = |x|² - 2 x·t + |t|², and |x|² is the same for every candidate t.
        distances = squared_norms - 2 * (X[start : start + rows] @ X_train.T)
        nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
        labels[start : start + rows] = y_train[np.take_along_axis(nearest, order, axis=1)]
    return labels


def vote(labels: Array) -> Array:
    """The commonest label in each row. A tie goes to the smallest."""
    # In a browser NumPy is 32-bit, and its bincount refuses int64.
    return np.array([np.bincount(row).argmax() for row in labels.astype(np.intp)], dtype=np.intp)
