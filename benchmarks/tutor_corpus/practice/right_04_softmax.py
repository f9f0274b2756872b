import math

import numpy as np


def softmax_probabilities__keepdims(scores):
    shifted = scores - scores.max(axis=1, keepdims=True)
    e = np.exp(shifted)
    return e / e.sum(axis=1, keepdims=True)


def softmax_probabilities__loop(scores):
    out = np.zeros(scores.shape)
    for i, row in enumerate(scores):
        top = np.exp(row - max(row))
        out[i] = top / sum(top)
    return out


def softmax_probabilities__transposed(scores):
    p = np.exp(scores.T - np.max(scores, 1))
    p /= p.sum(0)
    return p.T


def two_class_probability__formula(z):
    return 1 / (1 + math.exp(-z))


def cross_entropy_loss__shift(scores, label):
    s = scores - np.max(scores)
    return np.log(np.sum(np.exp(s))) - s[label]


def cross_entropy_loss__math(scores, label):
    top = max(scores)
    total = 0.0
    for s in scores:
        total += math.exp(s - top)
    return top + math.log(total) - scores[label]


def softmax_initial_loss__formula(num_classes):
    return math.log(num_classes)


def kl_divergence__mask(p, q):
    keep = p > 0
    return np.sum(p[keep] * np.log(p[keep] / q[keep]))


def kl_divergence__loop(p, q):
    total = 0.0
    for a, b in zip(p, q):
        if a != 0:
            total += a * (math.log(a) - math.log(b))
    return total


def reg_from_prior__formula(sigma, num_examples):
    return 1 / (2 * sigma**2 * num_examples)


def softmax_score_gradient__copy(probabilities, label):
    g = probabilities.copy()
    g[label] -= 1
    return g


def softmax_score_gradient__onehot(probabilities, label):
    target = np.zeros(len(probabilities))
    target[label] = 1
    return probabilities - target


def softmax_loss_naive__classic(W, X, y, reg):
    loss = 0.0
    dW = np.zeros_like(W)
    N = X.shape[0]
    for i in range(N):
        scores = X[i].dot(W)
        scores -= np.max(scores)
        total = np.sum(np.exp(scores))
        loss += np.log(total) - scores[y[i]]
        for j in range(W.shape[1]):
            p = np.exp(scores[j]) / total
            dW[:, j] += (p - (j == y[i])) * X[i]
    loss = loss / N + reg * np.sum(W * W)
    dW = dW / N + 2 * reg * W
    return loss, dW


def softmax_loss_naive__outer(W, X, y, reg):
    cost = 0
    grad = np.zeros(W.shape)
    for x, t in zip(X, y):
        z = x @ W
        z = z - z.max()
        e = np.exp(z)
        p = e / e.sum()
        cost += -z[t] + np.log(e.sum())
        p[t] -= 1
        grad += np.outer(x, p)
    cost /= len(y)
    grad /= len(y)
    return cost + reg * (W**2).sum(), grad + 2 * reg * W


def softmax_loss_naive__scalars(W, X, y, reg):
    n, classes = len(X), W.shape[1]
    loss = reg * np.sum(W**2)
    dW = 2 * reg * W
    for i in range(n):
        s = [np.dot(X[i], W[:, k]) for k in range(classes)]
        top = max(s)
        denom = 0.0
        for k in range(classes):
            denom += math.exp(s[k] - top)
        loss += (top + math.log(denom) - s[y[i]]) / n
        for k in range(classes):
            prob = math.exp(s[k] - top) / denom
            if k == y[i]:
                dW[:, k] += (prob - 1) * X[i] / n
            else:
                dW[:, k] += prob * X[i] / n
    return loss, dW


def softmax_loss_naive__table(W, X, y, reg):
    S = X @ W
    G = np.zeros(S.shape)
    each = np.zeros(len(y))
    for i in range(len(y)):
        logp = S[i] - np.logaddexp.reduce(S[i])
        each[i] = -logp[y[i]]
        G[i] = np.exp(logp)
        G[i, y[i]] -= 1
    return each.mean() + reg * np.sum(W * W), X.T @ G / len(y) + 2 * reg * W


def softmax_loss_naive__lists(W, X, y, reg):
    eye = np.eye(W.shape[1])
    losses, grads = [], []
    for i, label in enumerate(y):
        f = W.T @ X[i]
        lse = f.max() + np.log(np.exp(f - f.max()).sum())
        losses.append(lse - f[label])
        error = np.exp(f - lse) - eye[label]
        grads.append(X[i][:, None] * error[None, :])
    loss = sum(losses) / len(losses) + reg * np.square(W).sum()
    dW = sum(grads) / len(grads) + 2 * reg * W
    return loss, dW


def softmax_loss_naive__transposed(W, X, y, reg):
    table = W.T.dot(X.T)
    table = table - table.max(axis=0)
    sums = np.exp(table).sum(axis=0)
    m = table.shape[1]
    gT = np.zeros(W.T.shape)
    for k in range(table.shape[0]):
        gT[k] = (np.exp(table[k]) / sums) @ X
    nll = 0.0
    for i in range(m):
        nll -= table[y[i], i] - np.log(sums[i])
        gT[y[i]] -= X[i]
    return nll / m + reg * np.vdot(W, W), gT.T / m + 2 * reg * W


def softmax_loss_vectorized__classic(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    scores -= np.max(scores, axis=1, keepdims=True)
    exps = np.exp(scores)
    sums = np.sum(exps, axis=1, keepdims=True)
    log_probs = scores - np.log(sums)
    loss = -np.sum(log_probs[np.arange(N), y]) / N
    loss += reg * np.sum(W * W)
    probs = exps / sums
    probs[np.arange(N), y] -= 1
    dW = X.T.dot(probs) / N
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_vectorized__onehot(W, X, y, reg):
    Y = np.eye(W.shape[1])[y]
    Z = X @ W
    Z = Z - Z.max(axis=1)[:, None]
    logP = Z - np.log(np.exp(Z).sum(axis=1))[:, None]
    loss = -(Y * logP).sum(axis=1).mean() + reg * (W**2).sum()
    grad = X.T @ (np.exp(logP) - Y) / len(X) + 2 * reg * W
    return loss, grad


def softmax_loss_vectorized__transposed(W, X, y, reg):
    m = len(y)
    f = W.T @ X.T
    f = f - f.max(axis=0)
    norm = np.exp(f).sum(axis=0)
    cost = np.mean(np.log(norm) - f[y, np.arange(m)])
    q = np.exp(f) / norm
    q[y, np.arange(m)] -= 1
    grad = (q @ X).T / m
    return cost + reg * np.sum(W**2), grad + 2 * reg * W


def softmax_loss_vectorized__inplace(W, X, y, reg):
    n = len(X)
    a = np.dot(X, W)
    a -= a.max(1).reshape(n, 1)
    loss = -a[range(n), y].sum()
    np.exp(a, out=a)
    total = a.sum(1)
    loss += np.log(total).sum()
    a /= total.reshape(n, 1)
    a[range(n), y] -= 1
    a /= n
    dW = np.dot(X.T, a)
    dW += 2 * reg * W
    return loss / n + reg * np.sum(W * W), dW


def softmax_loss_vectorized__logaddexp(W, X, y, reg):
    logits = X @ W
    lse = np.logaddexp.reduce(logits, axis=1, keepdims=True)
    picked = np.take_along_axis(logits, y[:, None], axis=1)
    p = np.exp(logits - lse)
    is_true = np.arange(W.shape[1]) == y[:, None]
    delta = np.where(is_true, p - 1, p)
    dW = np.einsum("nd,nc->dc", X, delta) / y.size + 2 * reg * W
    return float(np.mean(lse - picked) + reg * np.linalg.norm(W) ** 2), dW


def softmax_loss_vectorized__two_parts(W, X, y, reg):
    count = X.shape[0]
    hot = np.zeros((count, W.shape[1]))
    hot[np.arange(count), y] = 1
    s = X @ W
    peak = np.amax(s, axis=-1)
    e = np.exp(s - peak[:, np.newaxis])
    z = e.sum(axis=-1)
    expected = (X.T / z) @ e
    observed = X.T @ hot
    dW = 2 * reg * W + (expected - observed) / count
    data_loss = (np.sum(peak + np.log(z)) - np.sum(s * hot)) / count
    return data_loss + reg * np.square(W).sum(), dW


def lead_for_loss__formula(loss):
    return -math.log(math.expm1(loss))
