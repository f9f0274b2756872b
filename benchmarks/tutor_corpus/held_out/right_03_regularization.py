import numpy as np


def smallest_safe_factor__plain(lead, delta):
    return delta / lead


def l2_penalty__terse(W):
    return np.vdot(W, W), W + W


def l2_penalty__nervous(W):
    squares = np.square(W)
    value = squares.sum()
    gradient = W * 2
    return value, gradient


def l2_price_of_spreading__plain(n):
    return n * (1 / n) ** 2


def l1_penalty__matlab(W):
    G = np.zeros(W.shape)
    G[W > 0] = 1
    G[W < 0] = -1
    return np.sum(G * W), G


def l1_penalty__terse(W):
    return abs(W).sum(), np.sign(W)


def elastic_net_penalty__java(W, beta):
    value = 0.0
    grad = np.zeros(W.shape)
    for i in range(W.shape[0]):
        for j in range(W.shape[1]):
            value += beta * W[i][j] ** 2 + abs(W[i][j])
            grad[i][j] = 2 * beta * W[i][j] + np.sign(W[i][j])
    return value, grad


def elastic_net_penalty__parts(W, beta):
    ridge = np.sum(W * W)
    lasso = np.sum(np.abs(W))
    return beta * ridge + lasso, beta * 2 * W + np.sign(W)


def l2_penalty_without_bias__copy(W):
    V = W.copy()
    V[-1, :] = 0
    return np.sum(V**2), 2 * V


def l2_penalty_without_bias__stack(W):
    top = W[: len(W) - 1]
    gradient = np.vstack([2 * top, np.zeros(W.shape[1])])
    return (top * top).sum(), gradient


def matching_reg__plain(reg, delta):
    return reg / delta
