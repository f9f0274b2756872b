import math

import numpy as np


def svm_example_loss__java(scores, label, delta):
    total = 0.0
    j = 0
    while j < len(scores):
        if j != label:
            total += max(0.0, scores[j] - scores[label] + delta)
        j += 1
    return total


def svm_example_loss__delete(scores, label, delta):
    rivals = np.delete(scores, label)
    return np.clip(rivals - scores[label] + delta, 0, None).sum()


def car_room_to_fall__plain():
    return 4.9 - 2.0 - 1


def frog_loss_after_fall__plain(fall):
    return 12.9 + fall * 2


def svm_initial_loss__plain(num_classes, delta):
    return delta * (num_classes - 1)


def svm_loss_variants__plain(loss, num_classes, delta):
    return (loss + delta, loss / num_classes)


def squared_hinge_tie__plain(v):
    return math.sqrt(v * v / 2)


def svm_loss_after_scaling__plain(loss, factor):
    return loss * factor


def numerical_gradient__cs231n(f, x, h=1e-5):
    grad = np.zeros_like(x)
    it = np.nditer(x, flags=["multi_index"])
    while not it.finished:
        ix = it.multi_index
        old_value = x[ix]
        x[ix] = old_value + h
        fxph = f(x)
        x[ix] = old_value - h
        fxmh = f(x)
        x[ix] = old_value  # restore
        grad[ix] = (fxph - fxmh) / (2 * h)
        it.iternext()
    return grad


def numerical_gradient__basis(f, x, h=1e-5):
    E = h * np.eye(x.size).reshape((x.size,) + x.shape)
    return np.reshape([f(x + e) - f(x - e) for e in E], x.shape) / (2 * h)


def svm_loss_naive__matlab(W, X, y, reg):
    N = X.shape[0]
    L = np.zeros(N)
    G = np.zeros(W.shape)
    for n in range(N):
        s = W.T @ X[n, :]
        m = s - s[y[n]] + 1
        m[y[n]] = 0
        idx = np.where(m > 0)[0]
        L[n] = np.sum(m[idx])
        G[:, idx] = G[:, idx] + X[n, :].reshape(-1, 1)
        G[:, y[n]] = G[:, y[n]] - len(idx) * X[n, :]
    return np.mean(L) + reg * np.sum(W**2), G / N + 2 * reg * W


def svm_loss_naive__java(W, X, y, reg):
    numRows, numDims = X.shape
    numClasses = W.shape[1]
    total = 0.0
    grad = np.zeros((numDims, numClasses))
    for i in range(numRows):
        for j in range(numClasses):
            if j != y[i]:
                gap = 1.0
                for d in range(numDims):
                    gap += X[i][d] * (W[d][j] - W[d][y[i]])
                if gap > 0:
                    total += gap / numRows
                    for d in range(numDims):
                        grad[d][j] += X[i][d] / numRows
                        grad[d][y[i]] -= X[i][d] / numRows
    for d in range(numDims):
        for j in range(numClasses):
            total += reg * W[d][j] * W[d][j]
            grad[d][j] += 2 * reg * W[d][j]
    return total, grad


def svm_loss_naive__cs231n(W, X, y, reg):
    dW = np.zeros(W.shape)  # initialize the gradient as zero
    num_classes = W.shape[1]
    num_train = X.shape[0]
    loss = 0.0
    for i in range(num_train):
        scores = X[i].dot(W)
        correct_class_score = scores[y[i]]
        num_violations = 0
        for j in range(num_classes):
            if j == y[i]:
                continue
            margin = scores[j] - correct_class_score + 1
            if margin > 0:
                loss += margin
                num_violations += 1
                dW[:, j] += X[i]
        dW[:, y[i]] -= num_violations * X[i]
    # average, then regularize
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__terse(W, X, y, reg):
    L, G = 0, 0
    eye = np.eye(W.shape[1])
    for x, k in zip(X, y):
        m = np.maximum(0, x @ W - x @ W[:, k] + 1 - eye[k])
        a = (m > 1e-12) * (1 - eye[k])
        L, G = L + m.sum(), G + np.outer(x, a - a.sum() * eye[k])
    return L / len(y) + reg * (W**2).sum(), G / len(y) + 2 * reg * W


def svm_loss_naive__nervous(W, X, y, reg):
    all_losses = []
    all_grads = []
    for i in range(len(X)):
        example = X[i]
        answer = y[i]
        my_loss = 0
        my_grad = np.zeros(W.shape)
        for c in range(W.shape[1]):
            score1 = np.dot(example, W[:, c])
            score2 = np.dot(example, W[:, answer])
            temp = score1 - score2
            temp2 = temp + 1
            if c != answer and temp2 > 0:
                my_loss = my_loss + temp2
                my_grad[:, c] = example
                my_grad[:, answer] = my_grad[:, answer] - example
        all_losses.append(my_loss)
        all_grads.append(my_grad)
    part1 = sum(all_losses) / len(all_losses)
    part2 = reg * np.sum(np.square(W))
    grad1 = sum(all_grads) / len(all_grads)
    grad2 = reg * 2 * W
    return part1 + part2, grad1 + grad2


def svm_loss_naive__score_table(W, X, y, reg):
    S = X @ W
    dS = np.zeros(S.shape)
    hinge = 0
    for i, j in np.ndindex(S.shape):
        lead = S[i, y[i]] - S[i, j]
        if j == y[i] or lead >= 1:
            continue
        hinge += 1 - lead
        dS[i, j] += 1
        dS[i, y[i]] -= 1
    return hinge / len(S) + reg * np.vdot(W, W), X.T @ dS / len(S) + 2 * reg * W


def svm_loss_vectorized__matlab(W, X, y, reg):
    N = X.shape[0]
    C = W.shape[1]
    S = (X @ W).T
    ind = y * N + np.arange(N)
    M = S - np.tile(S.flatten()[ind], (C, 1)) + 1
    M[y, np.arange(N)] = 0
    M[M < 0] = 0
    J = np.sum(np.sum(M)) / N + reg * np.sum(np.sum(W**2))
    B = (M > 0).astype(float)
    B[y, np.arange(N)] = -np.sum(B, 0)
    return J, (B @ X).T / N + 2 * reg * W


def svm_loss_vectorized__java(W, X, y, reg):
    numRows = len(y)
    scoreMatrix = np.matmul(X, W)
    isTrue = np.equal(np.arange(W.shape[1]), y.reshape(numRows, 1))
    gapMatrix = np.subtract(scoreMatrix, scoreMatrix[isTrue].reshape(numRows, 1)) + 1.0
    isActive = np.logical_and(gapMatrix > 0, np.logical_not(isTrue))
    totalLoss = float(np.sum(gapMatrix[isActive])) / numRows
    activeCount = np.count_nonzero(isActive, axis=1).reshape(numRows, 1)
    weights = np.where(isTrue, -activeCount, isActive)
    gradient = np.matmul(np.transpose(X), weights) / numRows
    return totalLoss + reg * np.sum(W * W), gradient + 2.0 * reg * W


def svm_loss_vectorized__cs231n(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct_class_scores = scores[range(num_train), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct_class_scores + 1)
    margins[range(num_train), y] = 0  # do not count the correct class
    loss = np.sum(margins) / num_train
    loss += reg * np.sum(W * W)
    # backward pass
    binary_mask = np.zeros(margins.shape)
    binary_mask[margins > 0] = 1
    binary_mask[range(num_train), y] -= np.sum(binary_mask, axis=1)
    dW = X.T.dot(binary_mask)
    dW /= num_train
    dW += 2 * reg * W
    return loss, dW


def svm_loss_vectorized__terse(W, X, y, reg):
    Y, S = np.eye(W.shape[1])[y], X @ W
    M = (S - (S * Y).sum(1)[:, None] + 1 - Y).clip(0)
    A = np.sign(M)
    G = A - Y * A.sum(1)[:, None]
    return M.sum(1).mean() + reg * (W**2).sum(), X.T @ G / len(X) + 2 * reg * W


def svm_loss_vectorized__nervous(W, X, y, reg):
    n = len(X)
    rows = np.arange(n)
    s = np.dot(X, W)
    good = s[rows, y]
    good2 = good[:, np.newaxis]
    diff = s - good2
    diff2 = diff + 1
    positive = np.where(diff2 > 0, 1, 0)
    kept = diff2 * positive
    total = np.sum(kept) - n
    average = total / n
    penalty = reg * np.sum(W**2)
    counts = np.sum(positive, axis=1)
    other = np.zeros(s.shape)
    other[rows, y] = counts
    up = np.dot(X.T, positive)
    down = np.dot(X.T, other)
    grad = (up - down) / n
    grad2 = grad + 2 * reg * W
    return average + penalty, grad2


def svm_loss_vectorized__scatter(W, X, y, reg):
    true = np.einsum("nd,dn->n", X, W[:, y])
    slack = X @ W - true[:, None] + 1
    np.put_along_axis(slack, y[:, None], -1, axis=1)
    on = slack > 0
    dWt = on.T @ X
    np.subtract.at(dWt, y, on.sum(axis=1, keepdims=True) * X)
    loss = slack[on].sum() / y.size + reg * np.linalg.norm(W) ** 2
    return loss, dWt.T / y.size + 2 * reg * W


def squared_hinge_loss__matlab(W, X, y, reg):
    N = X.shape[0]
    C = W.shape[1]
    S = X @ W
    T = np.zeros((N, C))
    T[np.arange(N), y] = 1
    M = S - (S * T) @ np.ones((C, C)) + 1
    M = M * (M > 0) * (1 - T)
    J = np.trace(M.T @ M) / N + reg * np.trace(W.T @ W)
    G = 2 / N * X.T @ (M - T * (M @ np.ones((C, C)))) + 2 * reg * W
    return J, G


def squared_hinge_loss__java(W, X, y, reg):
    def getViolations(scoreMatrix, labelColumn):
        result = scoreMatrix - np.take_along_axis(scoreMatrix, labelColumn, 1) + 1.0
        np.put_along_axis(result, labelColumn, 0.0, 1)
        return np.maximum(result, 0.0)

    labelColumn = np.expand_dims(y, 1)
    violations = getViolations(np.matmul(X, W), labelColumn)
    totalLoss = np.sum(np.power(violations, 2)) / len(y) + reg * np.sum(np.power(W, 2))
    slopes = 2.0 * violations
    np.put_along_axis(slopes, labelColumn, -np.sum(slopes, 1, keepdims=True), 1)
    return totalLoss, np.matmul(X.T, slopes) / len(y) + 2.0 * reg * W


def squared_hinge_loss__cs231n(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct_class_scores = scores[np.arange(num_train), y]
    margins = np.maximum(0, scores - correct_class_scores[:, np.newaxis] + 1)
    margins[np.arange(num_train), y] = 0
    data_loss = np.sum(margins * margins) / num_train
    reg_loss = reg * np.sum(W * W)
    # backprop through the square, then the subtraction
    dmargins = 2 * margins / num_train
    dscores = dmargins.copy()
    dscores[np.arange(num_train), y] -= dmargins.sum(axis=1)
    dW = X.T.dot(dscores)
    dW += 2 * reg * W
    return data_loss + reg_loss, dW


def squared_hinge_loss__terse(W, X, y, reg):
    n, S = len(y), X @ W
    i = np.arange(n), y
    M = np.fmax(S.T - S[i] + 1, 0).T
    L = (M**2).sum() / n - 1
    M[i] -= M.sum(1)
    return L + reg * (W**2).sum(), 2 * (X.T @ M / n + reg * W)


def squared_hinge_loss__nervous(W, X, y, reg):
    n = X.shape[0]
    rows = list(range(n))
    s = np.dot(X, W)
    right = s[rows, y]
    right = right.reshape(n, 1)
    a = s - right
    a = a + 1
    a[a < 0] = 0
    a[rows, y] = 0
    squares = a**2
    each = np.sum(squares, axis=1)
    loss1 = np.mean(each)
    loss2 = np.sum(W**2) * reg
    b = a * 2
    sums = np.sum(b, axis=1)
    b[rows, y] = -1 * sums
    grad1 = np.dot(X.T, b)
    grad1 = grad1 / n
    grad2 = W * reg * 2
    return loss1 + loss2, grad1 + grad2


def squared_hinge_loss__class_loop(W, X, y, reg):
    loss = reg * np.sum(W**2)
    dW = 2 * reg * W
    for c in range(W.shape[1]):
        mine = X[y == c]
        v = np.maximum(0, mine @ (W - W[:, [c]]) + 1)
        v[:, c] = 0
        loss += np.sum(v**2) / len(X)
        push = 2 * mine.T @ v / len(X)
        dW += push
        dW[:, c] -= push.sum(axis=1)
    return loss, dW
