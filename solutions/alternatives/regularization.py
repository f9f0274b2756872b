"""Right answers to 03_regularization, in other styles."""

import numpy as np


def smallest_safe_factor__reciprocal(lead, delta):
    return (lead / delta) ** -1


def l2_penalty__frobenius(W):
    return np.linalg.norm(W) ** 2, W + W


def l2_penalty__single_precision(W):
    W = W.astype(np.float32)
    return np.einsum("dc,dc->", W, W), 2 * W


def l2_price_of_spreading__built(n):
    weights = np.ones(n) / n
    return weights @ weights


def l1_penalty__comparisons(W):
    slopes = (W > 0).astype(int) - (W < 0)
    return (slopes * W).sum(), slopes


def elastic_net_penalty__loops(W, beta):
    value, gradient = 0.0, np.zeros_like(W)
    for index, weight in np.ndenumerate(W):
        if weight != 0:
            value += beta * weight**2 + abs(weight)
            gradient[index] = 2 * beta * weight + weight / abs(weight)
    return value, gradient


def l2_penalty_without_bias__sliced(W):
    return np.square(W[:-1]).sum(), np.vstack([2 * W[:-1], np.zeros(W.shape[1])])


def matching_reg__unsimplified(reg, delta):
    return delta * reg / delta**2


def l1_penalty__lists(W):
    rows = W.tolist()
    slopes = [[(weight > 0) - (weight < 0) for weight in row] for row in rows]
    return [sum(abs(weight) for row in rows for weight in row), slopes]


def l1_penalty__guarded_division(W):
    return abs(W).sum(), np.divide(W, abs(W), out=np.zeros_like(W), where=W != 0)


def l2_penalty_without_bias__bias_taken_back(W):
    is_charged = np.arange(len(W))[:, None] < len(W) - 1
    return np.sum(W**2) - W[-1] @ W[-1], np.matrix(2 * W * is_charged)
