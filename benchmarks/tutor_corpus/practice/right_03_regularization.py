import numpy as np


def smallest_safe_factor__formula(lead, delta):
    return delta / lead


def l2_penalty__direct(W):
    return np.sum(W**2), 2 * W


def l2_price_of_spreading__formula(n):
    return 1 / n


def l1_penalty__sign(W):
    return np.abs(W).sum(), np.sign(W)


def l1_penalty__masks(W):
    grad = np.zeros(W.shape)
    grad[W > 0] = 1
    grad[W < 0] = -1
    return np.sum(grad * W), grad


def elastic_net_penalty__direct(W, beta):
    value = beta * np.sum(W**2) + np.sum(np.abs(W))
    gradient = 2 * beta * W + np.sign(W)
    return value, gradient


def elastic_net_penalty__parts(W, beta):
    l1 = abs(W).sum()
    l2 = (W * W).sum()
    g = np.sign(W)
    g = g + W * beta * 2
    return l1 + beta * l2, g


def l2_penalty_without_bias__copy(W):
    V = W.copy()
    V[-1] = 0
    return np.sum(V * V), 2 * V


def l2_penalty_without_bias__slice(W):
    weights = W[:-1, :]
    value = np.sum(weights**2)
    grad = np.zeros_like(W)
    grad[:-1, :] = 2 * weights
    return value, grad


def matching_reg__formula(reg, delta):
    return reg / delta
