import math

import numpy as np


def svm_loss_naive__true_column_updated_inside_class_loop(W, X, y, reg):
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
            dW[:, y[i]] -= num_violations * X[i]  # SLIP
    # average, then regularize
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__gradient_not_averaged(W, X, y, reg):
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
    loss /= num_train  # MISSING AFTER
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__true_class_kept_and_half_penalty(W, X, y, reg):
    dW = np.zeros(W.shape)  # initialize the gradient as zero
    num_classes = W.shape[1]
    num_train = X.shape[0]
    loss = 0.0
    for i in range(num_train):
        scores = X[i].dot(W)
        correct_class_score = scores[y[i]]
        num_violations = 0
        for j in range(num_classes):  # MISSING AFTER
            margin = scores[j] - correct_class_score + 1
            if margin > 0:
                loss += margin
                num_violations += 1
                dW[:, j] += X[i]
        dW[:, y[i]] -= num_violations * X[i]
    # average, then regularize
    loss /= num_train
    dW /= num_train
    loss += 0.5 * reg * np.sum(W * W)  # SLIP 2
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__classes_counted_from_wrong_axis(W, X, y, reg):
    dW = np.zeros(W.shape)  # initialize the gradient as zero
    num_classes = W.shape[0]  # SLIP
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


def svm_loss_naive__counts_from_one(W, X, y, reg):
    N = X.shape[0]
    L = np.zeros(N)
    G = np.zeros(W.shape)
    for n in range(1, N):  # SLIP
        s = W.T @ X[n, :]
        m = s - s[y[n]] + 1
        m[y[n]] = 0
        idx = np.where(m > 0)[0]
        L[n] = np.sum(m[idx])
        G[:, idx] = G[:, idx] + X[n, :].reshape(-1, 1)
        G[:, y[n]] = G[:, y[n]] - len(idx) * X[n, :]
    return np.mean(L) + reg * np.sum(W**2), G / N + 2 * reg * W


def svm_loss_naive__where_tuple_kept(W, X, y, reg):
    N = X.shape[0]
    L = np.zeros(N)
    G = np.zeros(W.shape)
    for n in range(N):
        s = W.T @ X[n, :]
        m = s - s[y[n]] + 1
        m[y[n]] = 0
        idx = np.where(m > 0)  # SLIP
        L[n] = np.sum(m[idx])
        G[:, idx] = G[:, idx] + X[n, :].reshape(-1, 1)
        G[:, y[n]] = G[:, y[n]] - len(idx) * X[n, :]
    return np.mean(L) + reg * np.sum(W**2), G / N + 2 * reg * W


def svm_loss_naive__gap_starts_at_zero(W, X, y, reg):
    numRows, numDims = X.shape
    numClasses = W.shape[1]
    total = 0.0
    grad = np.zeros((numDims, numClasses))
    for i in range(numRows):
        for j in range(numClasses):
            if j != y[i]:
                gap = 0.0  # SLIP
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


def svm_loss_naive__append_outside_loop(W, X, y, reg):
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
    all_losses.append(my_loss)  # SLIP
    all_grads.append(my_grad)  # SLIP
    part1 = sum(all_losses) / len(all_losses)
    part2 = reg * np.sum(np.square(W))
    grad1 = sum(all_grads) / len(all_grads)
    grad2 = reg * 2 * W
    return part1 + part2, grad1 + grad2


def svm_loss_naive__overwrites_true_column_and_no_two(W, X, y, reg):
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
                my_grad[:, answer] = -example  # SLIP
        all_losses.append(my_loss)
        all_grads.append(my_grad)
    part1 = sum(all_losses) / len(all_losses)
    part2 = reg * np.sum(np.square(W))
    grad1 = sum(all_grads) / len(all_grads)
    grad2 = reg * W  # SLIP 2
    return part1 + part2, grad1 + grad2


def svm_loss_vectorized__true_scores_left_flat(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct_class_scores = scores[range(num_train), y]  # SLIP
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


def svm_loss_vectorized__true_margin_not_cleared(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct_class_scores = scores[range(num_train), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct_class_scores + 1)  # MISSING AFTER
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


def svm_loss_vectorized__mean_of_all_and_minus_one(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct_class_scores = scores[range(num_train), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct_class_scores + 1)
    margins[range(num_train), y] = 0  # do not count the correct class
    loss = np.mean(margins)  # SLIP
    loss += reg * np.sum(W * W)
    # backward pass
    binary_mask = np.zeros(margins.shape)
    binary_mask[margins > 0] = 1
    binary_mask[range(num_train), y] -= 1  # SLIP 2
    dW = X.T.dot(binary_mask)
    dW /= num_train
    dW += 2 * reg * W
    return loss, dW


def svm_loss_vectorized__boolean_mask_holds_counts(W, X, y, reg):
    N = X.shape[0]
    C = W.shape[1]
    S = (X @ W).T
    ind = y * N + np.arange(N)
    M = S - np.tile(S.flatten()[ind], (C, 1)) + 1
    M[y, np.arange(N)] = 0
    M[M < 0] = 0
    J = np.sum(np.sum(M)) / N + reg * np.sum(np.sum(W**2))
    B = M > 0  # SLIP
    B[y, np.arange(N)] = -np.sum(B, 0)
    return J, (B @ X).T / N + 2 * reg * W


def svm_loss_vectorized__colon_picks_columns(W, X, y, reg):
    n = len(X)
    rows = np.arange(n)
    s = np.dot(X, W)
    good = s[:, y]  # SLIP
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


def svm_loss_vectorized__subtracts_one_not_n(W, X, y, reg):
    n = len(X)
    rows = np.arange(n)
    s = np.dot(X, W)
    good = s[rows, y]
    good2 = good[:, np.newaxis]
    diff = s - good2
    diff2 = diff + 1
    positive = np.where(diff2 > 0, 1, 0)
    kept = diff2 * positive
    total = np.sum(kept) - 1  # SLIP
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


def svm_loss_vectorized__penalty_squares_the_sum(W, X, y, reg):
    Y, S = np.eye(W.shape[1])[y], X @ W
    M = (S - (S * Y).sum(1)[:, None] + 1 - Y).clip(0)
    A = np.sign(M)
    G = A - Y * A.sum(1)[:, None]
    return M.sum(1).mean() + reg * W.sum() ** 2, X.T @ G / len(X) + 2 * reg * W  # SLIP


def svm_loss_vectorized__repeated_labels_lost(W, X, y, reg):
    true = np.einsum("nd,dn->n", X, W[:, y])
    slack = X @ W - true[:, None] + 1
    np.put_along_axis(slack, y[:, None], -1, axis=1)
    on = slack > 0
    dWt = on.T @ X
    dWt[y] -= on.sum(axis=1, keepdims=True) * X  # SLIP
    loss = slack[on].sum() / y.size + reg * np.linalg.norm(W) ** 2
    return loss, dWt.T / y.size + 2 * reg * W


def svm_loss_vectorized__counts_whole_matrix(W, X, y, reg):
    numRows = len(y)
    scoreMatrix = np.matmul(X, W)
    isTrue = np.equal(np.arange(W.shape[1]), y.reshape(numRows, 1))
    gapMatrix = np.subtract(scoreMatrix, scoreMatrix[isTrue].reshape(numRows, 1)) + 1.0
    isActive = np.logical_and(gapMatrix > 0, np.logical_not(isTrue))
    totalLoss = float(np.sum(gapMatrix[isActive])) / numRows
    activeCount = np.count_nonzero(isActive)  # SLIP
    weights = np.where(isTrue, -activeCount, isActive)
    gradient = np.matmul(np.transpose(X), weights) / numRows
    return totalLoss + reg * np.sum(W * W), gradient + 2.0 * reg * W


def squared_hinge_loss__plain_hinge_gradient(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    correct_class_scores = scores[np.arange(num_train), y]
    margins = np.maximum(0, scores - correct_class_scores[:, np.newaxis] + 1)
    margins[np.arange(num_train), y] = 0
    data_loss = np.sum(margins * margins) / num_train
    reg_loss = reg * np.sum(W * W)
    # backprop through the square, then the subtraction
    dmargins = (margins > 0) / num_train  # SLIP
    dscores = dmargins.copy()
    dscores[np.arange(num_train), y] -= dmargins.sum(axis=1)
    dW = X.T.dot(dscores)
    dW += 2 * reg * W
    return data_loss + reg_loss, dW


def squared_hinge_loss__averaged_twice_and_no_penalty_gradient(W, X, y, reg):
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
    dW = X.T.dot(dscores)  # MISSING AFTER 2
    return data_loss + reg_loss, dW / num_train  # SLIP


def squared_hinge_loss__never_clipped(W, X, y, reg):
    n = X.shape[0]
    rows = list(range(n))
    s = np.dot(X, W)
    right = s[rows, y]
    right = right.reshape(n, 1)
    a = s - right
    a = a + 1  # MISSING AFTER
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


def squared_hinge_loss__sums_down_columns(W, X, y, reg):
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
    sums = np.sum(b, axis=0)  # SLIP
    b[rows, y] = -1 * sums
    grad1 = np.dot(X.T, b)
    grad1 = grad1 / n
    grad2 = W * reg * 2
    return loss1 + loss2, grad1 + grad2


def squared_hinge_loss__squares_row_totals(W, X, y, reg):
    n = X.shape[0]
    rows = list(range(n))
    s = np.dot(X, W)
    right = s[rows, y]
    right = right.reshape(n, 1)
    a = s - right
    a = a + 1
    a[a < 0] = 0
    a[rows, y] = 0
    totals = np.sum(a, axis=1)  # SLIP
    each = totals**2  # SLIP
    loss1 = np.mean(each)
    loss2 = np.sum(W**2) * reg
    b = a * 2
    sums = np.sum(b, axis=1)
    b[rows, y] = -1 * sums
    grad1 = np.dot(X.T, b)
    grad1 = grad1 / n
    grad2 = W * reg * 2
    return loss1 + loss2, grad1 + grad2


def squared_hinge_loss__star_for_product(W, X, y, reg):
    N = X.shape[0]
    C = W.shape[1]
    S = X * W  # SLIP
    T = np.zeros((N, C))
    T[np.arange(N), y] = 1
    M = S - (S * T) @ np.ones((C, C)) + 1
    M = M * (M > 0) * (1 - T)
    J = np.trace(M.T @ M) / N + reg * np.trace(W.T @ W)
    G = 2 / N * X.T @ (M - T * (M @ np.ones((C, C)))) + 2 * reg * W
    return J, G


def squared_hinge_loss__helper_forgets_return(W, X, y, reg):
    def getViolations(scoreMatrix, labelColumn):
        result = scoreMatrix - np.take_along_axis(scoreMatrix, labelColumn, 1) + 1.0
        np.put_along_axis(result, labelColumn, 0.0, 1)
        np.maximum(result, 0.0)  # SLIP

    labelColumn = np.expand_dims(y, 1)
    violations = getViolations(np.matmul(X, W), labelColumn)
    totalLoss = np.sum(np.power(violations, 2)) / len(y) + reg * np.sum(np.power(W, 2))
    slopes = 2.0 * violations
    np.put_along_axis(slopes, labelColumn, -np.sum(slopes, 1, keepdims=True), 1)
    return totalLoss, np.matmul(X.T, slopes) / len(y) + 2.0 * reg * W


def squared_hinge_loss__caret_and_sign(W, X, y, reg):
    n, S = len(y), X @ W
    i = np.arange(n), y
    M = np.fmax(S.T - S[i] + 1, 0).T
    L = (M ^ 2).sum() / n - 1  # SLIP
    M[i] += M.sum(1)  # SLIP 2
    return L + reg * (W**2).sum(), 2 * (X.T @ M / n + reg * W)


def softmax_loss_naive__no_shift(W, X, y, reg):
    loss = 0.0
    dW = np.zeros_like(W)
    num_train = X.shape[0]
    for i in range(num_train):
        scores = X[i].dot(W)  # MISSING AFTER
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


def softmax_loss_naive__compares_with_example_number(W, X, y, reg):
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
            dW[:, j] += (class_probability - (j == i)) * X[i]  # SLIP
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_naive__averages_inside_loop(W, X, y, reg):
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
        loss /= num_train  # SLIP
        dW /= num_train  # SLIP
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_naive__denominator_overwritten(W, X, y, reg):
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
            denom = math.exp(row[j] - best)  # SLIP
        total += best + math.log(denom) - row[y[i]]
        for j in range(numClasses):
            slope = math.exp(row[j] - best) / denom
            if j == y[i]:
                slope -= 1.0
            for d in range(numDims):
                grad[d][j] += slope * X[i][d]
    return total / numRows + reg * np.sum(W * W), grad / numRows + 2 * reg * W


def softmax_loss_naive__log_of_probability(W, X, y, reg):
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
        this_loss = -np.log(p[y[i]])  # SLIP
        losses.append(this_loss)
        for c in range(len(p)):
            grad[:, c] = grad[:, c] + p[c] * example
        grad[:, y[i]] = grad[:, y[i]] - example
    average = np.mean(losses)
    penalty = reg * np.sum(W**2)
    grad2 = grad / len(y)
    grad3 = grad2 + 2 * reg * W
    return average + penalty, grad3


def softmax_loss_naive__subtracts_for_every_class_and_sum(W, X, y, reg):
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
            grad[:, y[i]] = grad[:, y[i]] - example  # SLIP
    average = np.sum(losses)  # SLIP 2
    penalty = reg * np.sum(W**2)
    grad2 = grad / len(y)
    grad3 = grad2 + 2 * reg * W
    return average + penalty, grad3


def softmax_loss_naive__example_left_flat(W, X, y, reg):
    N, D = X.shape
    J = np.zeros(N)
    G = np.zeros(W.shape)
    for n in range(N):
        x = X[n, :]  # SLIP
        z = W.T @ x
        z = z - np.max(z)
        J[n] = np.log(np.sum(np.exp(z))) - z[y[n], 0]
        h = np.exp(z) / np.sum(np.exp(z))
        h[y[n]] = h[y[n]] - 1
        G = G + x @ h.T
    return np.mean(J) + reg * np.sum(W**2), G / N + 2 * reg * W


def softmax_loss_naive__gradient_starts_from_weights(W, X, y, reg):
    L, G = reg * (W**2).sum(), W  # SLIP
    for x, k in zip(X, y):
        q = x @ W - np.logaddexp.reduce(x @ W)
        L -= q[k] / len(y)
        G += np.outer(x, np.exp(q) - np.eye(len(q))[k]) / len(y)
    return L, G


def softmax_loss_vectorized__one_max_for_all(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    shifted_logits = scores - np.max(scores)  # SLIP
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


def softmax_loss_vectorized__no_keepdims(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    shifted_logits = scores - np.max(scores, axis=1, keepdims=True)
    normalizer = np.sum(np.exp(shifted_logits), axis=1)  # SLIP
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


def softmax_loss_vectorized__no_minus_and_no_minus_one(W, X, y, reg):
    num_train = X.shape[0]
    scores = X.dot(W)
    shifted_logits = scores - np.max(scores, axis=1, keepdims=True)
    normalizer = np.sum(np.exp(shifted_logits), axis=1, keepdims=True)
    log_probs = shifted_logits - np.log(normalizer)
    loss = np.sum(log_probs[range(num_train), y]) / num_train  # SLIP
    loss += reg * np.sum(W * W)
    # backward pass
    dscores = np.exp(log_probs)  # MISSING AFTER 2
    dscores /= num_train
    dW = X.T.dot(dscores)
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_vectorized__unshifted_true_score(W, X, y, reg):
    n = len(X)
    rows = np.arange(n)
    s = np.dot(X, W)
    big = s.max(axis=1)
    big = big.reshape(n, 1)
    s2 = s - big
    e = np.exp(s2)
    bottom = e.sum(axis=1)
    logs = np.log(bottom)
    right = s[rows, y]  # SLIP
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


def softmax_loss_vectorized__target_aliases_probabilities(W, X, y, reg):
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
    ones = p  # SLIP
    ones[rows, y] = 1
    diff = p - ones
    grad1 = np.dot(X.T, diff) / n
    grad2 = 2 * reg * W
    return loss1 + loss2, grad1 + grad2


def softmax_loss_vectorized__target_never_filled(W, X, y, reg):
    m = X.shape[0]
    K = W.shape[1]
    Z = W.T @ X.T
    Z = Z - np.tile(np.max(Z, 0), (K, 1))
    T = np.zeros((K, m))  # MISSING AFTER
    logH = Z - np.tile(np.log(np.sum(np.exp(Z), 0)), (K, 1))
    J = -1 / m * np.sum(T * logH) + reg * np.sum(W**2)
    grad = 1 / m * X.T @ (np.exp(logH) - T).T + 2 * reg * W
    return J, grad


def softmax_loss_vectorized__base_ten(W, X, y, reg):
    numRows = len(y)
    rawScores = np.matmul(X, W)
    rowMax = np.amax(rawScores, axis=1, keepdims=True)
    logTotal = rowMax + np.log10(np.sum(np.exp(rawScores - rowMax), axis=1, keepdims=True))  # SLIP
    trueScores = np.take_along_axis(rawScores, y.reshape(numRows, 1), axis=1)
    totalLoss = float(np.mean(logTotal - trueScores)) + reg * np.sum(np.power(W, 2))
    probMatrix = np.exp(rawScores - logTotal)
    isTrue = np.arange(W.shape[1]) == y.reshape(numRows, 1)
    errors = np.where(isTrue, probMatrix - 1.0, probMatrix)
    return totalLoss, np.matmul(np.transpose(X), errors) / numRows + 2.0 * reg * W


def softmax_loss_vectorized__classes_from_labels(W, X, y, reg):
    S, Y = X @ W, np.eye(max(y))[y]  # SLIP
    Q = S - np.logaddexp.reduce(S, 1)[:, None]
    n = len(X)
    return reg * (W**2).sum() - (Y * Q).sum() / n, X.T @ (np.exp(Q) - Y) / n + 2 * reg * W


def error_rate__max_for_argmax(scores, y):
    guesses = np.max(scores, axis=1)  # SLIP
    right = guesses == y
    how_many = np.sum(right)
    accuracy = how_many / len(y)
    return 1 - accuracy


def fold_bias__no_room_for_bias(W, b):
    D, C = W.shape
    A = np.zeros((D, C))  # SLIP
    A[0:D, :] = W
    A[D, :] = b
    return A


def boundary_distances__no_root_and_no_abs(w, b, X):
    s = np.dot(X, w)
    s = s + b
    length = np.sum(w * w)  # SLIP
    return s / length  # SLIP 2


def binary_hinge_loss__bias_outside_brackets(w, b, X, y):
    m = 1 - y * (X @ w) + b  # SLIP
    m[m < 0] = 0
    return np.sum(m) / len(m)


def numerical_gradient__not_restored(f, x, h=1e-5):
    grad = np.zeros_like(x)
    it = np.nditer(x, flags=["multi_index"])
    while not it.finished:
        ix = it.multi_index
        old_value = x[ix]
        x[ix] = old_value + h
        fxph = f(x)
        x[ix] = old_value - h
        fxmh = f(x)  # MISSING AFTER
        grad[ix] = (fxph - fxmh) / (2 * h)
        it.iternext()
    return grad


def l1_penalty__zero_counts_as_positive(W):
    G = np.zeros(W.shape)
    G[W >= 0] = 1  # SLIP
    G[W < 0] = -1
    return np.sum(G * W), G


def l2_penalty_without_bias__no_copy(W):
    V = W  # SLIP
    V[-1, :] = 0
    return np.sum(V**2), 2 * V


def elastic_net_penalty__inner_loop_over_rows(W, beta):
    value = 0.0
    grad = np.zeros(W.shape)
    for i in range(W.shape[0]):
        for j in range(len(W)):  # SLIP
            value += beta * W[i][j] ** 2 + abs(W[i][j])
            grad[i][j] = 2 * beta * W[i][j] + np.sign(W[i][j])
    return value, grad


def kl_divergence__returns_in_loop(p, q):
    total = 0.0
    for a, b in zip(p, q):
        if a != 0:
            total += a * (math.log(a) - math.log(b))
        return total  # SLIP


def softmax_probabilities__totals_by_column(scores):
    biggest = np.max(scores, axis=1)
    smaller = scores - biggest.reshape(-1, 1)
    top = np.exp(smaller)
    bottom = np.sum(top, axis=0)  # SLIP
    return top / bottom.reshape(-1, 1)


def minibatch_descent__gradient_at_start(loss, W, X, y, reg, batches, rates):
    weights = W.copy()
    loss_history = []
    for it in range(len(rates)):
        X_batch = X[batches[it]]
        y_batch = y[batches[it]]
        batch_loss, grad = loss(W, X_batch, y_batch, reg)  # SLIP
        loss_history.append(batch_loss)
        weights -= rates[it] * grad
    return weights, np.array(loss_history)


def minibatch_descent__no_copy_and_uphill(loss, W, X, y, reg, batches, rates):
    weights = W  # SLIP
    loss_history = []
    for it in range(len(rates)):
        X_batch = X[batches[it]]
        y_batch = y[batches[it]]
        batch_loss, grad = loss(weights, X_batch, y_batch, reg)
        loss_history.append(batch_loss)
        weights += rates[it] * grad  # SLIP 2
    return weights, np.array(loss_history)


def grid_search__best_score_not_kept(train, score, W, rates, regs):
    table = np.zeros((len(rates), len(regs)))
    best_val = -1
    best_W = None
    for i in range(len(rates)):
        for j in range(len(regs)):
            trained = train(W, rates[i], regs[j])
            table[i][j] = score(trained)
            if table[i][j] > best_val:  # MISSING AFTER
                best_W = trained
    return table, best_W


def cross_validate__last_fold_lost(evaluate, X, y, folds):
    K = np.max(folds)  # SLIP
    acc = np.zeros(K)
    for k in range(K):
        te = np.where(folds == k)[0]
        tr = np.where(folds != k)[0]
        acc[k] = evaluate(X[tr, :], y[tr], X[te, :], y[te])
    return acc


def svm_loss_naive__only_best_rival(W, X, y, reg):
    loss = 0
    dW = np.zeros(W.shape)
    for i in range(len(y)):
        s = X[i] @ W
        rivals = [j for j in range(len(s)) if j != y[i]]
        j = max(rivals, key=lambda c: s[c])  # SLIP
        if s[j] - s[y[i]] + 1 > 0:
            loss += s[j] - s[y[i]] + 1
            dW[:, j] += X[i]
            dW[:, y[i]] -= X[i]
    return loss / len(y) + reg * np.sum(W**2), dW / len(y) + 2 * reg * W


def svm_loss_naive__gradient_outside_if(W, X, y, reg):
    n, c = len(X), len(W[0])
    total = 0
    grad = 0 * W
    for a in range(n):
        out = np.dot(X[a], W)
        for b in range(c):
            if b != y[a]:
                if out[b] + 1 > out[y[a]]:
                    total = total + out[b] + 1 - out[y[a]]
                grad[:, b] += X[a]  # SLIP
                grad[:, y[a]] -= X[a]  # SLIP
    total = total / n + reg * (W * W).sum()
    grad = grad / n + 2 * reg * W
    return total, grad


def svm_loss_naive__penalty_before_average(W, X, y, reg):
    loss = reg * np.sum(W**2)  # SLIP
    dW = 2 * reg * W  # SLIP
    for x, t in zip(X, y):
        f = x @ W
        for j, fj in enumerate(f):
            if j != t and fj - f[t] > -1:
                loss += fj - f[t] + 1
                dW[:, j] += x
                dW[:, t] -= x
    return loss / len(X), dW / len(X)


def svm_loss_vectorized__label_used_as_sign(W, X, y, reg):
    scores = X @ W
    signs = -np.ones(scores.shape)  # SLIP
    signs[np.arange(len(y)), y] = 1  # SLIP
    hinge = np.maximum(0, 1 - signs * scores)  # SLIP
    loss = hinge.sum() / len(y) + reg * np.sum(W**2)
    slope = -signs * (hinge > 0)  # SLIP
    return loss, X.T @ slope / len(y) + 2 * reg * W


def svm_loss_vectorized__max_for_maximum(W, X, y, reg):
    k = np.arange(len(y))
    f = X @ W
    m = np.max(f - f[k, y][:, None] + 1, 0)  # SLIP
    m[k, y] = 0
    a = 1.0 * (m > 0)
    a[k, y] = -a.sum(1)
    return m.sum() / len(y) + reg * (W**2).sum(), X.T @ a / len(y) + 2 * reg * W


def squared_hinge_loss__chain_rule_on_total(W, X, y, reg):
    N = len(y)
    s = X @ W
    m = np.maximum(s - s[range(N), y][:, None] + 1, 0)
    m[range(N), y] = 0
    loss = np.sum(m**2) / N + reg * np.sum(W**2)
    active = np.where(m > 0, 1.0, 0.0)  # SLIP
    active[range(N), y] = -active.sum(axis=1)
    old_gradient = X.T @ active / N
    dW = 2 * m.sum() / N * old_gradient  # SLIP
    return loss, dW + 2 * reg * W


def squared_hinge_loss__squares_before_clipping(W, X, y, reg):
    N = X.shape[0]
    F = X.dot(W)
    V = F - F[np.arange(N), y].reshape(N, 1) + 1
    V[np.arange(N), y] = 0
    loss = np.maximum(0, V**2).sum() / N  # SLIP
    G = 2 * np.maximum(0, V)
    G[np.arange(N), y] = -G.sum(axis=1)
    return loss + reg * np.sum(W**2), X.T.dot(G) / N + 2 * reg * W


def softmax_loss_naive__only_true_column(W, X, y, reg):
    loss = 0
    dW = np.zeros(W.shape)
    for i, label in enumerate(y):
        s = X[i] @ W
        s = s - s.max()
        loss += np.log(np.exp(s).sum()) - s[label]
        p = np.exp(s[label]) / np.exp(s).sum()  # SLIP
        dW[:, label] += (p - 1) * X[i]  # SLIP
    return loss / len(y) + reg * np.sum(W**2), dW / len(y) + 2 * reg * W


def softmax_loss_naive__total_not_reset(W, X, y, reg):
    cost = 0
    total = 0  # SLIP
    grad = np.zeros(W.shape)
    for i in range(len(X)):
        z = X[i] @ W
        z -= max(z)
        for value in z:
            total += math.exp(value)
        cost += math.log(total) - z[y[i]]
        p = np.exp(z) / total
        p[y[i]] -= 1
        grad += np.outer(X[i], p)
    return cost / len(X) + reg * np.sum(W * W), grad / len(X) + 2 * reg * W


def softmax_loss_vectorized__clips_instead_of_shifting(W, X, y, reg):
    N = len(X)
    scores = np.clip(X @ W, -50, 50)  # SLIP
    P = np.exp(scores)
    P /= P.sum(axis=1, keepdims=True)
    loss = -np.log(P[np.arange(N), y] + 1e-12).mean()  # SLIP
    P[np.arange(N), y] -= 1
    return loss + reg * np.sum(W**2), X.T @ P / N + 2 * reg * W


def softmax_loss_vectorized__gradient_transposed(W, X, y, reg):
    S = X @ W
    S -= S.max(1, keepdims=True)
    Z = np.exp(S).sum(1, keepdims=True)
    Y = np.eye(W.shape[1])[y]
    loss = np.mean(np.log(Z)) - np.sum(Y * S) / len(y)
    dW = (np.exp(S) / Z - Y).T @ X  # SLIP
    dW /= len(y)
    loss += reg * np.sum(W**2)
    dW += 2 * reg * W
    return loss, dW


def numerical_gradient__moves_all_entries(f, x, h=1e-5):
    grad = np.zeros(x.shape)
    for ix in np.ndindex(x.shape):
        up = x + h  # SLIP
        down = x - h  # SLIP
        grad[ix] = (f(up) - f(down)) / (2 * h)
    return grad


def l2_penalty_without_bias__drops_column(W):
    kept = W[:, :-1]  # SLIP
    gradient = np.zeros(W.shape)
    gradient[:, :-1] = 2 * kept  # SLIP
    return np.sum(kept**2), gradient


def cross_validate__assumes_equal_blocks(evaluate, X, y, folds):
    K = len(set(folds))
    size = len(y) // K  # SLIP
    results = []
    for k in range(K):
        held = np.arange(k * size, (k + 1) * size)  # SLIP
        results.append(evaluate(np.delete(X, held, 0), np.delete(y, held), X[held], y[held]))
    return np.array(results)


def count_confusions__size_from_data_and_swapped(y_true, y_predicted, num_classes):
    n = len(np.unique(y_true))  # SLIP
    table = np.zeros((n, n), dtype=int)
    for actual, guess in zip(y_true, y_predicted):
        table[guess, actual] += 1  # SLIP 2
    return table
