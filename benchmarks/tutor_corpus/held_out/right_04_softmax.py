import math

import numpy as np


def softmax_probabilities__transposed(scores):
    E = np.exp(scores.T - scores.max(1))
    return (E / E.sum(0)).T


def softmax_probabilities__nervous(scores):
    biggest = np.max(scores, axis=1)
    smaller = scores - biggest.reshape(-1, 1)
    top = np.exp(smaller)
    bottom = np.sum(top, axis=1)
    return top / bottom.reshape(-1, 1)


def two_class_probability__plain(z):
    return math.exp(z) / (1 + math.exp(z))


def cross_entropy_loss__java(scores, label):
    best = max(scores)
    total = 0.0
    for s in scores:
        total += math.exp(s - best)
    return math.log(total) + best - scores[label]


def cross_entropy_loss__terse(scores, label):
    return np.logaddexp.reduce(scores - scores[label])


def softmax_initial_loss__plain(num_classes):
    return -math.log(1 / num_classes)


def kl_divergence__loop(p, q):
    total = 0.0
    for a, b in zip(p, q):
        if a != 0:
            total += a * (math.log(a) - math.log(b))
    return total


def kl_divergence__find(p, q):
    k = np.nonzero(p)[0]
    return p[k] @ np.log(p[k] / q[k])


def reg_from_prior__plain(sigma, num_examples):
    return 0.5 / sigma**2 / num_examples


def softmax_score_gradient__onehot(probabilities, label):
    target = np.zeros(len(probabilities))
    target[label] = 1
    return probabilities - target


def softmax_score_gradient__copy(probabilities, label):
    g = np.array(probabilities)
    g[label] = g[label] - 1
    return g


def softmax_loss_naive__matlab(W, X, y, reg):
    N, D = X.shape
    J = np.zeros(N)
    G = np.zeros(W.shape)
    for n in range(N):
        x = X[n, :].reshape(D, 1)
        z = W.T @ x
        z = z - np.max(z)
        J[n] = np.log(np.sum(np.exp(z))) - z[y[n], 0]
        h = np.exp(z) / np.sum(np.exp(z))
        h[y[n]] = h[y[n]] - 1
        G = G + x @ h.T
    return np.mean(J) + reg * np.sum(W**2), G / N + 2 * reg * W


def softmax_loss_naive__java(W, X, y, reg):
    numRows, numDims = X.shape
    numClasses = W.shape[1]
    total = 0.0
    grad = np.zeros((numDims, numClasses))
    for i in range(numRows):
        row = [0.0] * numClasses
        for j in range(numClasses):
            for d in range(numDims):
                row[j] += X[i][d] * W[d][j]
        best = max(row)
        denom = 0.0
        for j in range(numClasses):
            denom += math.exp(row[j] - best)
        total += best + math.log(denom) - row[y[i]]
        for j in range(numClasses):
            slope = math.exp(row[j] - best) / denom
            if j == y[i]:
                slope -= 1.0
            for d in range(numDims):
                grad[d][j] += slope * X[i][d]
    return total / numRows + reg * np.sum(W * W), grad / numRows + 2 * reg * W


def softmax_loss_naive__cs231n(W, X, y, reg):
    loss = 0.0
    dW = np.zeros_like(W)
    num_train = X.shape[0]
    for i in range(num_train):
        scores = X[i].dot(W)
        scores -= np.max(scores)  # numeric stability
        sum_exp_scores = np.sum(np.exp(scores))
        loss += -scores[y[i]] + np.log(sum_exp_scores)
        for j in range(W.shape[1]):
            class_probability = np.exp(scores[j]) / sum_exp_scores
            dW[:, j] += (class_probability - (j == y[i])) * X[i]
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_naive__terse(W, X, y, reg):
    L, G = reg * (W**2).sum(), 2 * reg * W
    for x, k in zip(X, y):
        q = x @ W - np.logaddexp.reduce(x @ W)
        L -= q[k] / len(y)
        G += np.outer(x, np.exp(q) - np.eye(len(q))[k]) / len(y)
    return L, G


def softmax_loss_naive__nervous(W, X, y, reg):
    losses = []
    grad = np.zeros(W.shape)
    for i in range(len(y)):
        example = X[i]
        s = np.dot(example, W)
        big = max(s)
        s2 = s - big
        e = np.exp(s2)
        bottom = sum(e)
        p = e / bottom
        this_loss = np.log(bottom) - s2[y[i]]
        losses.append(this_loss)
        for c in range(len(p)):
            grad[:, c] = grad[:, c] + p[c] * example
        grad[:, y[i]] = grad[:, y[i]] - example
    average = np.mean(losses)
    penalty = reg * np.sum(W**2)
    grad2 = grad / len(y)
    grad3 = grad2 + 2 * reg * W
    return average + penalty, grad3


def softmax_loss_naive__helper(W, X, y, reg):
    def one(x, label):
        s = x @ W
        lse = s.max() + np.log(np.exp(s - s.max()).sum())
        g = np.exp(s - lse)
        g[label] -= 1
        return lse - s[label], x[:, None] * g

    pairs = [one(x, label) for x, label in zip(X, y)]
    loss = np.mean([pair[0] for pair in pairs])
    dW = np.mean([pair[1] for pair in pairs], axis=0)
    return loss + reg * np.sum(W**2), dW + 2 * reg * W


def softmax_loss_vectorized__matlab(W, X, y, reg):
    m = X.shape[0]
    K = W.shape[1]
    Z = W.T @ X.T
    Z = Z - np.tile(np.max(Z, 0), (K, 1))
    T = np.zeros((K, m))
    T[y, np.arange(m)] = 1
    logH = Z - np.tile(np.log(np.sum(np.exp(Z), 0)), (K, 1))
    J = -1 / m * np.sum(T * logH) + reg * np.sum(W**2)
    grad = 1 / m * X.T @ (np.exp(logH) - T).T + 2 * reg * W
    return J, grad


def softmax_loss_vectorized__java(W, X, y, reg):
    numRows = len(y)
    rawScores = np.matmul(X, W)
    rowMax = np.amax(rawScores, axis=1, keepdims=True)
    logTotal = rowMax + np.log(np.sum(np.exp(rawScores - rowMax), axis=1, keepdims=True))
    trueScores = np.take_along_axis(rawScores, y.reshape(numRows, 1), axis=1)
    totalLoss = float(np.mean(logTotal - trueScores)) + reg * np.sum(np.power(W, 2))
    probMatrix = np.exp(rawScores - logTotal)
    isTrue = np.arange(W.shape[1]) == y.reshape(numRows, 1)
    errors = np.where(isTrue, probMatrix - 1.0, probMatrix)
    return totalLoss, np.matmul(np.transpose(X), errors) / numRows + 2.0 * reg * W


def softmax_loss_vectorized__cs231n(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    shifted_logits = scores - np.max(scores, axis=1, keepdims=True)
    normalizer = np.sum(np.exp(shifted_logits), axis=1, keepdims=True)
    log_probs = shifted_logits - np.log(normalizer)
    loss = -np.sum(log_probs[range(num_train), y]) / num_train
    loss += reg * np.sum(W * W)
    # backward pass
    dscores = np.exp(log_probs)
    dscores[range(num_train), y] -= 1
    dscores /= num_train
    dW = X.T.dot(dscores)
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_vectorized__terse(W, X, y, reg):
    S, Y = X @ W, np.eye(W.shape[1])[y]
    Q = S - np.logaddexp.reduce(S, 1)[:, None]
    n = len(X)
    return reg * (W**2).sum() - (Y * Q).sum() / n, X.T @ (np.exp(Q) - Y) / n + 2 * reg * W


def softmax_loss_vectorized__nervous(W, X, y, reg):
    n = len(X)
    rows = np.arange(n)
    s = np.dot(X, W)
    big = s.max(axis=1)
    big = big.reshape(n, 1)
    s2 = s - big
    e = np.exp(s2)
    bottom = e.sum(axis=1)
    logs = np.log(bottom)
    right = s2[rows, y]
    each = logs - right
    loss1 = each.sum() / n
    loss2 = reg * np.sum(W * W)
    p = e / bottom.reshape(n, 1)
    ones = np.zeros(p.shape)
    ones[rows, y] = 1
    diff = p - ones
    grad1 = np.dot(X.T, diff) / n
    grad2 = 2 * reg * W
    return loss1 + loss2, grad1 + grad2


def softmax_loss_vectorized__scatter(W, X, y, reg):
    z = np.einsum("nd,dc->nc", X, W)
    z -= z.max(-1)[:, None]
    e = np.exp(z)
    Z = e.sum(-1)
    loss = np.log(Z).mean() - z[np.arange(y.size), y].mean()
    observed = np.zeros(W.shape[::-1])
    np.add.at(observed, y, X)
    expected = (X.T / Z) @ e
    return loss + reg * np.vdot(W, W), (expected - observed.T) / y.size + 2 * reg * W


def lead_for_loss__plain(loss):
    return -math.log(math.expm1(loss))
