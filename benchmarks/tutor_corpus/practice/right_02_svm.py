import math

import numpy as np


def svm_example_loss__loop(scores, label, delta):
    total = 0.0
    for j, s in enumerate(scores):
        if j != label:
            total += max(0, s - scores[label] + delta)
    return total


def svm_example_loss__delete(scores, label, delta):
    rivals = np.delete(scores, label)
    gaps = rivals - scores[label] + delta
    return gaps[gaps > 0].sum()


def svm_example_loss__zeroed(scores, label, delta):
    m = np.maximum(scores - scores[label] + delta, 0)
    m[label] = 0
    return float(np.sum(m))


def car_room_to_fall__formula():
    return 4.9 - 2.0 - 1


def frog_loss_after_fall__formula(fall):
    return 12.9 + 2 * fall


def svm_initial_loss__formula(num_classes, delta):
    return (num_classes - 1) * delta


def svm_loss_variants__formula(loss, num_classes, delta):
    return loss + delta, loss / num_classes


def squared_hinge_tie__formula(v):
    return v / math.sqrt(2)


def svm_loss_after_scaling__formula(loss, factor):
    return factor * loss


def numerical_gradient__ndindex(f, x, h=1e-5):
    grad = np.zeros_like(x)
    for idx in np.ndindex(x.shape):
        old = x[idx]
        x[idx] = old + h
        up = f(x)
        x[idx] = old - h
        down = f(x)
        x[idx] = old
        grad[idx] = (up - down) / (2 * h)
    return grad


def numerical_gradient__bump(f, x, h=1e-5):
    slopes = []
    for k in range(x.size):
        bump = np.zeros(x.size)
        bump[k] = h
        bump = bump.reshape(x.shape)
        slopes.append((f(x + bump) - f(x - bump)) / 2 / h)
    return np.array(slopes).reshape(x.shape)


def numerical_gradient__copies(f, x, h=1e-5):
    out = np.empty(x.shape)
    for i in range(x.size):
        right = x.copy()
        left = x.copy()
        right.flat[i] += h
        left.flat[i] -= h
        out.flat[i] = 0.5 * (f(right) - f(left)) / h
    return out


def svm_loss_naive__classic(W, X, y, reg):
    dW = np.zeros(W.shape)
    n = X.shape[0]
    loss = 0.0
    for i in range(n):
        scores = X[i].dot(W)
        correct = scores[y[i]]
        for j in range(W.shape[1]):
            if j == y[i]:
                continue
            margin = scores[j] - correct + 1
            if margin > 0:
                loss += margin
                dW[:, j] += X[i]
                dW[:, y[i]] -= X[i]
    loss /= n
    dW /= n
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__counter(W, X, y, reg):
    grad = np.zeros_like(W)
    total = 0
    for x, label in zip(X, y):
        s = x @ W
        count = 0
        for c in range(len(s)):
            if c != label and s[c] + 1 > s[label]:
                total = total + s[c] + 1 - s[label]
                grad[:, c] = grad[:, c] + x
                count += 1
        grad[:, label] = grad[:, label] - count * x
    return total / len(X) + reg * (W**2).sum(), grad / len(X) + 2 * reg * W


def svm_loss_naive__outer(W, X, y, reg):
    losses = []
    grads = []
    for i, row in enumerate(X):
        s = W.T @ row
        viol = np.maximum(0, s - s[y[i]] + 1)
        viol[y[i]] = 0
        g = (viol > 0).astype(float)
        g[y[i]] = -g.sum()
        losses.append(viol.sum())
        grads.append(np.outer(row, g))
    loss = np.mean(losses) + reg * np.sum(np.square(W))
    dW = np.mean(grads, axis=0) + 2 * reg * W
    return loss, dW


def svm_loss_naive__penalty_first(W, X, y, reg):
    N, D = X.shape
    C = W.shape[1]
    loss = reg * np.sum(W**2)
    dW = 2 * reg * W
    for n in range(N):
        for c in range(C):
            gap = 1 + np.dot(X[n], W[:, c] - W[:, y[n]])
            if c != y[n] and gap > 0:
                loss += gap / N
                for d in range(D):
                    dW[d, c] += X[n, d] / N
                    dW[d, y[n]] -= X[n, d] / N
    return loss, dW


def svm_loss_naive__table(W, X, y, reg):
    S = X @ W
    dS = np.zeros(S.shape)
    data_loss = 0.0
    for i, t in enumerate(y):
        rivals = [k for k in range(S.shape[1]) if k != t]
        for k in rivals:
            lead = S[i, t] - S[i, k]
            if lead < 1:
                data_loss += 1 - lead
                dS[i, k] = 1
                dS[i, t] -= 1
    penalty = reg * np.linalg.norm(W) ** 2
    dW = X.T @ dS / len(y) + 2 * reg * W
    return data_loss / len(y) + penalty, dW


def svm_loss_naive__by_class(W, X, y, reg):
    m = len(y)
    table = W.T @ X.T
    own = table[y, np.arange(m)]
    gT = np.zeros(W.T.shape)
    cost = 0.0
    for k in range(len(table)):
        short = table[k] - own + 1
        for i in np.flatnonzero((short > 0) & (y != k)):
            cost += short[i]
            gT[k] += X[i]
            gT[y[i]] -= X[i]
    cost = cost / m + reg * np.vdot(W, W)
    return cost, gT.T / m + reg * 2 * W


def svm_loss_vectorized__classic(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    correct = scores[np.arange(N), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct + 1)
    margins[np.arange(N), y] = 0
    loss = np.sum(margins) / N + reg * np.sum(W * W)
    mask = (margins > 0).astype(float)
    counts = np.sum(mask, axis=1)
    mask[np.arange(N), y] = -counts
    dW = X.T.dot(mask) / N + 2 * reg * W
    return loss, dW


def svm_loss_vectorized__onehot(W, X, y, reg):
    Y = np.eye(W.shape[1])[y]
    S = X @ W
    own = (S * Y).sum(axis=1, keepdims=True)
    M = (S - own + 1) * (1 - Y)
    A = M > 0
    G = A - Y * A.sum(axis=1, keepdims=True)
    loss = (M * A).sum(axis=1).mean() + reg * (W**2).sum()
    return loss, X.T @ G / len(X) + 2 * reg * W


def svm_loss_vectorized__transposed(W, X, y, reg):
    m = len(y)
    cols = np.arange(m)
    table = W.T @ X.T
    gaps = table - table[y, cols] + 1
    gaps[y, cols] = 0
    push = np.where(gaps > 0, 1.0, 0.0)
    push[y, cols] -= push.sum(axis=0)
    grad = (push @ X).T / m
    cost = gaps[gaps > 0].sum() / m
    return cost + reg * np.square(W).sum(), grad + 2 * reg * W


def svm_loss_vectorized__inplace(W, X, y, reg):
    n = len(X)
    z = np.dot(X, W)
    z -= z[range(n), y][:, None]
    z += 1
    z[z < 0] = 0
    z[range(n), y] = 0
    loss = z.sum()
    loss /= n
    loss += reg * np.sum(W**2)
    z[z > 0] = 1
    z[range(n), y] = -z.sum(1)
    dW = np.dot(X.T, z)
    dW /= n
    dW += 2 * reg * W
    return loss, dW


def svm_loss_vectorized__subtract_one(W, X, y, reg):
    out = X @ W
    target = np.take_along_axis(out, y[:, None], axis=1)
    hinge = np.clip(out - target + 1, 0, None)
    data = hinge.sum(axis=1).mean() - 1
    on = np.sign(hinge)
    on[np.arange(y.size), y] -= on.sum(axis=1)
    grad = np.einsum("nd,nc->dc", X, on) / y.size
    return data + reg * np.sum(W * W), grad + 2 * reg * W


def svm_loss_vectorized__two_parts(W, X, y, reg):
    is_true = y[:, None] == np.arange(W.shape[1])
    f = X @ W
    diff = f - f[is_true][:, np.newaxis] + 1
    active = (diff > 0) & ~is_true
    raise_part = X.T @ active
    lower_part = (X.T * active.sum(axis=1)) @ is_true
    dW = 2 * reg * W + (raise_part - lower_part) / len(y)
    loss = reg * np.linalg.norm(W) ** 2 + diff[active].sum() / len(y)
    return loss, dW


def squared_hinge_loss__classic(W, X, y, reg):
    N = X.shape[0]
    rows = np.arange(N)
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    loss = np.sum(margins**2) / N + reg * np.sum(W**2)
    dscores = 2 * margins
    dscores[rows, y] = -dscores.sum(axis=1)
    dW = X.T @ dscores / N + 2 * reg * W
    return loss, dW


def squared_hinge_loss__onehot(W, X, y, reg):
    hot = np.zeros((len(y), W.shape[1]))
    hot[np.arange(len(y)), y] = 1
    s = X.dot(W)
    true = np.sum(s * hot, axis=1, keepdims=True)
    v = np.maximum(s - true + 1 - hot, 0)
    coeff = v - hot * v.sum(axis=1, keepdims=True)
    loss = np.mean(np.sum(v * v, axis=1)) + reg * np.sum(W * W)
    grad = 2 * (X.T.dot(coeff) / len(y) + reg * W)
    return loss, grad


def squared_hinge_loss__transposed(W, X, y, reg):
    m = y.size
    idx = (y, np.arange(m))
    T = (X @ W).T
    V = (1 + T - T[idx]).clip(min=0)
    V[idx] = 0
    cost = np.square(V).sum() / m
    V[idx] = -V.sum(axis=0)
    grad = 2 / m * (V @ X).T
    return cost + reg * np.square(W).sum(), grad + 2 * reg * W


def squared_hinge_loss__inplace(W, X, y, reg):
    n = len(X)
    a = X.dot(W)
    a -= a[range(n), y].reshape(n, 1)
    a += 1
    a[range(n), y] = 0
    a *= a > 0
    loss = (a * a).sum() / n
    a *= 2 / n
    a[range(n), y] -= a.sum(1)
    dW = X.T.dot(a)
    loss += reg * (W * W).sum()
    dW += 2 * reg * W
    return loss, dW


def squared_hinge_loss__where(W, X, y, reg):
    rival = np.arange(W.shape[1]) != y[:, None]
    f = X @ W
    lead = f[~rival][:, None] - f
    short = np.where(rival & (lead < 1), 1 - lead, 0.0)
    slope = np.where(rival, 2 * short, -2 * short.sum(axis=1)[:, None])
    data_loss = (short**2).sum(axis=1).mean()
    reg_loss = reg * (W**2).sum()
    return data_loss + reg_loss, X.T @ slope / len(X) + 2 * reg * W


def squared_hinge_loss__einsum(W, X, y, reg):
    own = np.einsum("nd,dn->n", X, W[:, y])
    viol = np.maximum(X @ W - own[:, None] + 1, 0)
    np.put_along_axis(viol, y[:, None], 0, axis=1)
    gT = viol.T @ X
    np.subtract.at(gT, y, X * viol.sum(axis=1, keepdims=True))
    value = np.einsum("nc,nc->", viol, viol) / len(y) + reg * np.vdot(W, W)
    return value, 2 * gT.T / len(y) + 2 * reg * W
