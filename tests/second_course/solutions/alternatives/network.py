"""Right answers to 01_network in other styles. Those of one style are checked together."""

import numpy as np


def affine_forward__closure(x, w, b):
    def backward(dout):
        return np.inner(dout, w), np.einsum("nd,nm->dm", x, dout), np.einsum("nm->m", dout)

    return np.dot(x, w) + b.reshape(w.shape[1]), backward


def affine_backward__closure(dout, cache):
    return cache(dout)


def two_layer_loss__written_out(params, X, targets):
    active = (X @ params["W1"] + params["b1"]).clip(min=0)
    errors = active @ params["W2"] + params["b2"] - targets
    back = np.where(active > 0, errors @ params["W2"].T, 0)
    totals = {"b1": back.sum(0), "b2": errors.sum(0), "W1": X.T @ back, "W2": active.T @ errors}
    return np.vdot(errors, errors) / 2 / len(X), {name: totals[name] / len(X) for name in totals}
