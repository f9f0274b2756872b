"""Right answers to 04_softmax in other styles. Each must get full marks."""

import math
import warnings

import numpy as np


def softmax_probabilities__loop(scores):
    rows = [[math.exp(score - max(row)) for score in row] for row in scores]
    return np.array([[entry / sum(row) for entry in row] for row in rows])


def softmax_probabilities__logaddexp(scores):
    return np.exp(scores.T - np.logaddexp.reduce(scores, axis=1)).T


def two_class_probability__tanh(z):
    return (1 + math.tanh(z / 2)) / 2


def two_class_probability__unsimplified(z):
    return np.exp(z) / (np.exp(z) + 1)


def cross_entropy_loss__logaddexp(scores, label):
    return np.logaddexp.reduce(scores) - scores[label]


def cross_entropy_loss__math_module(scores, label):
    top = max(scores)
    return top + math.log(sum(math.exp(score - top) for score in scores)) - scores[label]


def softmax_initial_loss__surprise(num_classes):
    return -math.log(1 / num_classes)


def kl_divergence__loop(p, q):
    return sum(a * math.log(a / b) for a, b in zip(p, q, strict=True) if a > 0)


def kl_divergence__two_entropies_and_a_warning(p, q):
    return -p @ np.log(q) + np.nansum(p * np.log(p))


def reg_from_prior__powers(sigma, num_examples):
    return 0.5 * sigma**-2 / num_examples


def softmax_score_gradient__one_hot(probabilities, label):
    return probabilities - np.eye(len(probabilities))[label]


def lead_for_loss__log_odds(loss):
    probability = math.exp(-loss)
    return math.log(probability / (1 - probability))


def softmax_loss_naive__three_loops(W, X, y, reg):
    (N, D), C = X.shape, W.shape[1]
    loss, dW = 0.0, np.zeros((D, C))
    for i in range(N):
        scores = [math.fsum(X[i, d] * W[d, j] for d in range(D)) for j in range(C)]
        top = max(scores)
        log_total = top + math.log(sum(math.exp(score - top) for score in scores))
        loss += (log_total - scores[y[i]]) / N
        for j in range(C):
            slope = math.exp(scores[j] - log_total) - (1 if j == y[i] else 0)
            for d in range(D):
                dW[d, j] += slope * X[i, d] / N
    return loss + reg * math.fsum(w * w for w in W.flat), dW + 2 * reg * W


def softmax_loss_naive__scores_at_once_and_prints(W, X, y, reg, verbose=True):
    loss, dW = 0.0, np.zeros_like(W)
    for example, scores, label in zip(X, X.dot(W), y, strict=True):
        scores -= scores.max()
        loss += np.log(np.exp(scores).sum()) - scores[label]
        dW += np.outer(example, np.exp(scores) / np.exp(scores).sum())
        dW[:, label] -= example
        if verbose:
            print(scores, dW)
    return float(loss / len(y) + reg * np.vdot(W, W)), dW / len(y) + 2 * reg * W


def softmax_loss_vectorized__range_indexing(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    scores -= np.max(scores, axis=1).reshape(-1, 1)
    totals = np.sum(np.exp(scores), axis=1)
    loss = np.sum(np.log(totals) - scores[range(N), list(y)]) / N + reg * np.sum(W * W)
    slopes = np.exp(scores) / totals.reshape(N, 1)
    slopes[range(N), y] -= 1
    return loss, X.T.dot(slopes) / N + 2 * reg * W


def softmax_loss_vectorized__choose_and_non_contiguous(W, X, y, reg):
    scores = W.T @ X.T
    log_totals = np.logaddexp.reduce(scores, axis=0)
    slopes = np.exp(scores - log_totals) - (np.arange(len(scores))[:, None] == y)
    dW = np.zeros((W.shape[0], 2 * W.shape[1]))[:, ::2]
    dW += (slopes @ X).T / len(y) + 2 * reg * W
    return np.mean(log_totals - np.choose(y, scores)) + reg * np.square(W).sum(), dW


def softmax_loss_vectorized__take_along_axis_and_add_at(W, X, y, reg):
    scores = X @ W
    scores = scores - np.take_along_axis(scores, y[:, None], axis=1)
    losses = np.logaddexp.reduce(scores, axis=1, keepdims=True)
    columns = np.exp(scores - losses).T @ X
    np.add.at(columns, y, -X)
    return losses.mean() + reg * np.linalg.norm(W) ** 2, columns.T / len(X) + 2 * reg * W


def softmax_loss_vectorized__one_hot_and_einsum(W, X, y, reg):
    one_hot = np.eye(W.shape[1])[y]
    scores = np.einsum("nd,dc->nc", X, W)
    scores -= scores.max(axis=1, keepdims=True)
    logs = scores - np.log(np.einsum("nc->n", np.exp(scores)))[:, None]
    loss = -np.einsum("nc,nc->", one_hot, logs) / len(X) + reg * np.einsum("dc,dc->", W, W)
    return loss, np.einsum("nd,nc->dc", X, np.exp(logs) - one_hot) / len(X) + 2 * reg * W


def softmax_loss_vectorized__matrix(W, X, y, reg):
    rows = np.arange(len(X))
    scores = np.matrix(X) * np.matrix(W)
    scores = scores - scores.max(axis=1)
    totals = np.exp(scores).sum(axis=1)
    slopes = np.exp(scores) / totals
    slopes[rows, y] -= 1
    loss = np.log(totals).mean() - scores[rows, y].mean() + reg * np.sum(W * W)
    return loss, np.matrix(X).T * slopes / len(X) + 2 * reg * W


def softmax_loss_vectorized__float32(W, X, y, reg):
    W, X, rows = W.astype(np.float32), X.astype(np.float32), np.arange(len(X))
    scores = X @ W
    scores -= scores.max(axis=1, keepdims=True)
    totals = np.exp(scores).sum(axis=1)
    slopes = np.exp(scores) / totals[:, None]
    slopes[rows, y] -= 1
    loss = np.float32(np.mean(np.log(totals) - scores[rows, y]) + reg * np.sum(W**2))
    return loss, (X.T @ slopes / len(X) + 2 * reg * W).astype(np.float32)


def softmax_loss_vectorized__prints_and_warnings(W, X, y, reg, *, temperature=1.0):
    warnings.warn("still debugging", stacklevel=1)
    rows = np.arange(len(X))
    scores = X @ W / temperature
    print("unshifted, which may overflow:", np.exp(scores), f"{scores!r}", y)
    scores -= scores.max(axis=1, keepdims=True)
    totals = np.exp(scores).sum(axis=1)
    slopes = np.exp(scores) / totals[:, None]
    slopes[rows, y] -= 1
    loss = np.mean(np.log(totals) - scores[rows, y]) + reg * math.pow(np.linalg.norm(W), 2)
    return loss, X.T @ slopes / (len(X) * temperature) + 2 * reg * W


def softmax_probabilities__lists(scores):
    return [[1 / np.exp(row - score).sum() for score in row] for row in scores]


def two_class_probability__from_the_other_class(z):
    return 1 - 1 / (1 + math.exp(z))


def two_class_probability__clipped_outside_its_range(z):
    return np.float32(1 / (1 + np.exp(-np.clip(z, -500, 500))))


def kl_divergence__ratio_of_one_where_p_is_zero(p, q):
    return p @ np.log(np.where(p > 0, p / q, 1))


def kl_divergence__tiny_number_beside_p_only(p, q):
    return np.sum(p * (np.log(p + 1e-12) - np.log(q)))


def softmax_score_gradient__list(probabilities, label):
    return [p - (j == label) for j, p in enumerate(probabilities)]


def lead_for_loss__expm1(loss):
    return -math.log(math.expm1(loss))
