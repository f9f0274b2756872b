"""Right answers to 02_svm in other styles. Each must get full marks."""

import math
import warnings

import numpy as np


def svm_example_loss__loop(scores, label, delta):
    return sum(max(0, s - scores[label] + delta) for j, s in enumerate(scores) if j != label)


def svm_example_loss__own_term_taken_back(scores, label, delta):
    return (scores - scores[label] + delta).clip(min=0).sum() - delta


def car_room_to_fall__number():
    return 1.9


def frog_loss_after_fall__term_by_term(fall):
    return max(0, 2.2 + 3.1 + fall + 1) + max(0, 2.5 + 3.1 + fall + 1)


def svm_initial_loss__expanded(num_classes, delta):
    return num_classes * delta - delta


def svm_loss_variants__list(loss, num_classes, delta):
    return [delta + loss, (1 / num_classes) * loss]


def squared_hinge_tie__math_module(v):
    return math.sqrt(v * v / 2)


def svm_loss_after_scaling__numpy_scalar(loss, factor):
    return np.multiply(loss, factor)


def numerical_gradient__in_place(f, x, h=1e-5):
    gradient = np.zeros_like(x)
    entries = np.nditer(x, flags=["multi_index"])
    for _ in entries:
        index = entries.multi_index
        original = x[index]
        x[index] = original + h
        above = f(x)
        x[index] = original - h
        below = f(x)
        x[index] = original
        gradient[index] = (above - below) / (2 * h)
    return gradient


def numerical_gradient__stepped_back(f, x, h=1e-5):
    """Restores x by arithmetic, so only to within rounding."""
    gradient = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        x[index] += h
        above = f(x)
        x[index] -= 2 * h
        below = f(x)
        x[index] += h
        gradient[index] = (above - below) / (2 * h)
    return gradient


def numerical_gradient__identity_rows(f, x, h=1e-5):
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.array([f(x + step) - f(x - step) for step in steps]).reshape(x.shape) / 2 / h


def svm_loss_naive__three_loops(W, X, y, reg):
    (N, D), C = X.shape, W.shape[1]
    loss, dW = 0.0, np.zeros((D, C))
    for i in range(N):
        scores = [math.fsum(X[i, d] * W[d, j] for d in range(D)) for j in range(C)]
        for j in range(C):
            violation = scores[j] - scores[y[i]] + 1
            if j == y[i] or violation <= 0:
                continue
            loss += violation / N
            for d in range(D):
                dW[d, j] += X[i, d] / N
                dW[d, y[i]] -= X[i, d] / N
    return loss + reg * math.fsum(w * w for w in W.flat), dW + 2 * reg * W


def svm_loss_naive__scores_at_once_and_active_at_the_kink(W, X, y, reg):
    loss, dW = 0.0, np.zeros_like(W)
    for example, scores, label in zip(X, X.dot(W), y, strict=True):
        active = [j for j, s in enumerate(scores) if j != label and s - scores[label] + 1 >= 0]
        loss += sum(scores[j] - scores[label] + 1 for j in active)
        dW[:, active] += example[:, np.newaxis]
        dW[:, label] -= len(active) * example
    return loss / len(y) + reg * np.linalg.norm(W) ** 2, dW / len(y) + 2 * reg * W


def svm_loss_naive__prints_and_optional_arguments(W, X, y, reg, delta=1.0, *, verbose=True):
    loss, dW = 0.0, np.zeros_like(W)
    for example, label in zip(X, y, strict=True):
        scores = example @ W
        violations = np.maximum(0, scores - scores[label] + delta)
        violations[label] = 0
        slopes = np.sign(violations)
        slopes[label] = -slopes.sum()
        loss += violations.sum()
        dW += np.outer(example, slopes)
        if verbose:
            print(scores, dW)
    return float(loss / len(X) + reg * np.vdot(W, W)), dW / len(X) + 2 * reg * W


def svm_loss_vectorized__range_indexing(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    violations = np.maximum(0, scores - scores[range(N), list(y)].reshape(-1, 1) + 1)
    violations[range(N), y] = 0
    slopes = np.zeros(scores.shape)
    slopes[violations > 0] = 1
    slopes[range(N), y] -= np.sum(slopes, axis=1)
    return np.sum(violations) / N + reg * np.sum(W * W), X.T.dot(slopes) / N + 2 * reg * W


def svm_loss_vectorized__choose_and_non_contiguous(W, X, y, reg):
    scores = W.T @ X.T
    violations = (scores - np.choose(y, scores) + 1).clip(min=0)
    # The true class's own term adds 1 to the loss, and cancels itself in the gradient.
    slopes = (violations > 0) * 1.0
    slopes[y, np.arange(len(y))] -= slopes.sum(axis=0)
    dW = np.zeros((W.shape[0], 2 * W.shape[1]))[:, ::2]
    dW += (slopes @ X).T / len(y) + 2 * reg * W
    return violations.sum(axis=0).mean() - 1 + reg * np.square(W).sum(), dW


def svm_loss_vectorized__take_along_axis_and_active_at_the_kink(W, X, y, reg):
    scores, labels = X @ W, y[:, np.newaxis]
    terms = scores - np.take_along_axis(scores, labels, axis=1) + 1
    np.put_along_axis(terms, labels, -1, axis=1)
    slopes = np.where(terms >= 0, 1, 0)
    np.put_along_axis(slopes, labels, -slopes.sum(axis=1, keepdims=True), axis=1)
    loss = terms[terms >= 0].sum() / len(X) + reg * (W**2).sum()
    return loss, X.T @ slopes / len(X) + 2 * reg * W


def svm_loss_vectorized__one_hot_and_einsum(W, X, y, reg):
    one_hot = np.eye(W.shape[1])[y]
    scores = np.einsum("nd,dc->nc", X, W)
    terms = scores - np.einsum("nc,nc->n", scores, one_hot)[:, None] + 1
    active = (terms > 0) * (1 - one_hot)
    slopes = active - one_hot * active.sum(axis=1, keepdims=True)
    loss = np.einsum("nc,nc->", terms, active) / len(X) + reg * np.einsum("dc,dc->", W, W)
    return loss, np.einsum("nd,nc->dc", X, slopes) / len(X) + 2 * reg * W


def svm_loss_vectorized__add_at(W, X, y, reg):
    scores = X @ W
    terms = scores - scores[np.arange(len(X)), y, None] + 1
    examples, rivals = np.nonzero((terms > 0) & (np.arange(W.shape[1]) != y[:, None]))
    columns = np.zeros(W.T.shape)
    np.add.at(columns, rivals, X[examples])
    np.add.at(columns, y[examples], -X[examples])
    loss = terms[examples, rivals].sum() / len(X) + reg * np.sum(W**2)
    return loss, columns.T / len(X) + 2 * reg * W


def svm_loss_vectorized__matrix(W, X, y, reg):
    rows = np.arange(len(X))
    scores = X @ W
    violations = np.maximum(0, scores - np.matrix(scores[rows, y]).T + 1)
    violations[rows, y] = 0
    slopes = np.sign(violations)
    slopes[rows, y] = -slopes.sum(axis=1).T
    loss = np.mean(violations.sum(axis=1)) + reg * np.sum(W * W)
    return loss, np.matrix(X).T * slopes / len(X) + 2 * reg * W


def svm_loss_vectorized__float32(W, X, y, reg):
    W, X, rows = W.astype(np.float32), X.astype(np.float32), np.arange(len(X))
    scores = X @ W
    violations = np.maximum(0, scores - scores[rows, y, None] + 1)
    violations[rows, y] = 0
    slopes = np.sign(violations)
    slopes[rows, y] = -slopes.sum(axis=1)
    loss = np.float32(violations.sum() / len(X) + reg * np.sum(W**2))
    return loss, (X.T @ slopes / len(X) + 2 * reg * W).astype(np.float32)


def svm_loss_vectorized__prints_and_warnings(W, X, y, reg, delta=1):
    warnings.warn("still debugging", stacklevel=1)
    rows = np.arange(len(X))
    scores = X @ W
    violations = np.maximum(0, scores - scores[rows, y, None] + delta)
    violations[rows, y] = 0
    print("scores", scores, f"violations {violations!r}", y)
    slopes = np.nan_to_num(violations / violations)
    slopes[rows, y] = -slopes.sum(axis=1)
    return violations.sum() / len(X) + reg * np.sum(W**2), X.T @ slopes / len(X) + 2 * reg * W


def squared_hinge_loss__one_hot_and_einsum(W, X, y, reg):
    one_hot = y[:, None] == np.arange(W.shape[1])
    scores = X @ W
    violations = np.where(one_hot, 0, scores - scores[one_hot][:, None] + 1).clip(min=0)
    half_slopes = violations - one_hot * violations.sum(axis=1, keepdims=True)
    loss = np.einsum("nc,nc->", violations, violations) / len(X) + reg * np.sum(W**2)
    return loss, 2 * (np.einsum("nd,nc->dc", X, half_slopes) / len(X) + reg * W)


def squared_hinge_loss__range_indexing_and_add_at(W, X, y, reg, delta=1.0):
    N = len(X)
    scores = X.dot(W)
    violations = np.maximum(0, scores.T - scores[range(N), y] + delta).T
    violations[range(N), y] = 0
    columns = violations.T @ X
    np.add.at(columns, y, -violations.sum(axis=1, keepdims=True) * X)
    loss = np.linalg.norm(violations) ** 2 / N + reg * math.pow(np.linalg.norm(W), 2)
    return loss, 2 * columns.T / N + 2 * reg * W


def squared_hinge_loss__float32(W, X, y, reg):
    W, X, rows = W.astype(np.float32), X.astype(np.float32), np.arange(len(X))
    scores = X @ W
    violations = np.maximum(0, scores - np.take_along_axis(scores, y[:, None], axis=1) + 1)
    violations[rows, y] = 0
    loss = np.float32(np.sum(violations**2) / len(X) + reg * np.sum(W**2))
    violations[rows, y] = -violations.sum(axis=1)
    return loss, (2 * X.T @ violations / len(X) + 2 * reg * W).astype(np.float32)


def svm_loss_naive__half_active_at_the_kink_and_lists(W, X, y, reg):
    loss, dW = reg * np.sum(W**2), 2 * reg * W
    for example, label in zip(X, y, strict=True):
        terms = example @ W - example @ W[:, label] + 1
        terms[label] = -np.inf
        slopes = np.heaviside(terms, 0.5)
        slopes[label] = -slopes.sum()
        loss += terms[terms > 0].sum() / len(X)
        dW += np.outer(example, slopes) / len(X)
    return [loss, dW.tolist()]


def numerical_gradient__flat_list(f, x, h=1e-5):
    def moved(k, by):
        return f(x + by * (np.arange(x.size) == k).reshape(x.shape))

    slopes = [(moved(k, h) - moved(k, -h)) / (2 * h) for k in range(x.size)]
    return np.reshape(slopes, x.shape).tolist()
