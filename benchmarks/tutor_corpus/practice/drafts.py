import math

import numpy as np


def error_rate__argmax_down_columns(scores, y):
    best = np.argmax(scores, axis=0)  # SLIP
    wrong = best != y
    return wrong.sum() / len(y)


def error_rate__max_for_argmax(scores, y):
    predicted = np.max(scores, axis=1)  # SLIP
    mistakes = np.sum(predicted != y)
    return mistakes / y.shape[0]


def fold_bias__bias_as_column(W, b):
    extra = b.reshape(-1, 1)  # SLIP
    return np.concatenate([W, extra], axis=0)


def boundary_distances__squared_length(w, b, X):
    length = np.sum(w**2)  # SLIP
    scores = X @ w + b
    return np.abs(scores) / length


def binary_hinge_loss__bias_outside_label(w, b, X, y):
    signed = y * X.dot(w) + b  # SLIP
    hinge = np.maximum(0, 1 - signed)
    return np.mean(hinge)


def binary_hinge_loss__counts_mistakes(w, b, X, y):
    scores = X @ w + b
    wrong = np.sign(scores) != y  # SLIP
    return np.mean(wrong)


def svm_example_loss__return_in_loop(scores, label, delta):
    loss = 0
    for k in range(len(scores)):
        if k == label:
            continue
        loss += max(0, scores[k] - scores[label] + delta)
        return loss  # SLIP


def svm_example_loss__best_rival_only(scores, label, delta):
    others = np.delete(scores, label)
    strongest = others.max()  # SLIP
    return max(0, strongest - scores[label] + delta)  # SLIP


def numerical_gradient__never_restored(f, x, h=1e-5):
    g = np.zeros(x.shape)
    for ix in np.ndindex(*x.shape):
        x[ix] += h
        high = f(x)
        x[ix] -= 2 * h
        low = f(x)  # MISSING AFTER
        g[ix] = (high - low) / (2 * h)
    return g


def numerical_gradient__aliases(f, x, h=1e-5):
    result = np.zeros_like(x)
    for ix in np.ndindex(x.shape):
        plus = x  # SLIP
        minus = x  # SLIP
        plus[ix] += h
        minus[ix] -= h
        result[ix] = (f(plus) - f(minus)) / (2 * h)
    return result


def l1_penalty__zero_counts_as_negative(W):
    value = np.sum(np.abs(W))
    slope = np.where(W > 0, 1.0, -1.0)  # SLIP
    return value, slope


def elastic_net_penalty__beta_on_both(W, beta):
    squares = np.sum(W * W)
    sizes = np.sum(np.abs(W))
    value = beta * (squares + sizes)  # SLIP
    grad = beta * (2 * W + np.sign(W))  # SLIP
    return value, grad


def l2_penalty_without_bias__bias_gradient_kept(W):
    value = np.sum(W[:-1] ** 2)
    grad = 2 * W  # MISSING AFTER
    return value, grad


def l2_penalty_without_bias__column_and_no_two(W):
    rest = W.copy()
    rest[:, -1] = 0  # SLIP
    value = (rest**2).sum()
    grad = rest  # SLIP 2
    return value, grad


def softmax_probabilities__global_max(scores):
    top = np.max(scores)  # SLIP
    e = np.exp(scores - top)
    totals = e.sum(axis=1, keepdims=True)
    return e / totals


def softmax_probabilities__no_keepdims(scores):
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    totals = np.sum(e, axis=1)  # SLIP
    probs = e / totals
    return probs


def cross_entropy_loss__unshifted_true_score(scores, label):
    shifted = scores - scores.max()
    log_total = np.log(np.exp(shifted).sum())
    true_score = scores[label]  # SLIP
    return log_total - true_score


def kl_divergence__q_not_filtered(p, q):
    keep = p > 0
    p = p[keep]  # MISSING AFTER
    ratio = p / q
    return np.sum(p * np.log(ratio))


def minibatch_descent__always_from_start(loss, W, X, y, reg, batches, rates):
    current = W.copy()
    seen = []
    for t, rows in enumerate(batches):
        value, dW = loss(current, X[rows], y[rows], reg)
        current = W - rates[t] * dW  # SLIP
        seen.append(value)
    return current, np.array(seen)


def minibatch_descent__all_labels_and_uphill(loss, W, X, y, reg, batches, rates):
    losses = np.zeros(len(batches))
    for step in range(len(batches)):
        X_batch = X[batches[step]]
        y_batch = y  # SLIP
        losses[step], grad = loss(W, X_batch, y_batch, reg)
        W = W + rates[step] * grad  # SLIP 2
    return W, losses


def grid_search__best_score_not_updated(train, score, W, rates, regs):
    table = np.empty((len(rates), len(regs)))
    top, winner = -1, None
    for i in range(len(rates)):
        for j in range(len(regs)):
            model = train(W, rates[i], regs[j])
            acc = score(model)
            table[i][j] = acc
            if acc > top:
                winner = model  # MISSING AFTER
    return table, winner


def grid_search__keeps_training(train, score, W, rates, regs):
    table = np.zeros((len(rates), len(regs)))
    models = []
    for i, lr in enumerate(rates):
        for j, lam in enumerate(regs):
            W = train(W, lr, lam)  # SLIP
            table[i, j] = score(W)  # SLIP
            models.append(W)  # SLIP
    return table, models[np.argmax(table)]


def cross_validate__one_fold_short(evaluate, X, y, folds):
    K = np.max(folds)  # SLIP
    results = []
    for k in range(K):
        test = folds == k
        results.append(evaluate(X[~test], y[~test], X[test], y[test]))
    return np.array(results)


def count_confusions__fancy_increment(y_true, y_predicted, num_classes):
    table = np.zeros((num_classes, num_classes), dtype=int)
    table[y_true, y_predicted] += 1  # SLIP
    return table


def svm_loss_naive__gradient_of_loss_number(W, X, y, reg):
    n = len(y)
    loss = 0
    dW = np.zeros(W.shape)
    for i in range(n):
        s = X[i] @ W
        for j in range(len(s)):
            if j != y[i]:
                loss += max(0, s[j] - s[y[i]] + 1)
    loss = loss / n + reg * np.sum(W**2)
    dW += loss * W  # SLIP
    return loss, dW


def svm_loss_naive__only_misclassified(W, X, y, reg):
    loss, dW = 0.0, np.zeros_like(W)
    for x, t in zip(X, y):
        s = x.dot(W)
        guess = np.argmax(s)  # SLIP
        if guess != t:  # SLIP
            loss += s[guess] - s[t] + 1
            dW[:, guess] += x
            dW[:, t] -= x
    return loss / len(y) + reg * np.sum(W * W), dW / len(y) + 2 * reg * W


def svm_loss_vectorized__whole_columns(W, X, y, reg):
    n = len(y)
    s = X @ W
    true = s[:, y]  # SLIP
    m = np.maximum(0, s - true + 1)
    m[:, y] = 0  # SLIP
    loss = m.sum() / n + reg * np.sum(W**2)
    coef = 1.0 * (m > 0)
    coef[:, y] = -coef.sum(axis=1)  # SLIP
    return loss, X.T @ coef / n + 2 * reg * W


def squared_hinge_loss__square_of_sum(W, X, y, reg):
    n = len(y)
    r = np.arange(n)
    s = X @ W
    v = np.maximum(0, s - s[r, y].reshape(n, 1) + 1)
    v[r, y] = 0
    per_example = v.sum(axis=1)
    loss = np.mean(per_example**2) + reg * np.sum(W**2)  # SLIP
    g = 2 * per_example[:, None] * (v > 0)  # SLIP
    g[r, y] = -g.sum(axis=1)
    return loss, X.T @ g / n + 2 * reg * W


def softmax_loss_naive__true_column_only(W, X, y, reg):
    loss = 0
    dW = np.zeros(W.shape)
    for i in range(len(X)):
        f = X[i] @ W
        f = f - f.max()
        logp = f - np.log(np.exp(f).sum())
        loss -= logp[y[i]]
        dW[:, y[i]] += (np.exp(logp[y[i]]) - 1) * X[i]  # SLIP
    return loss / len(X) + reg * np.sum(W**2), dW / len(X) + 2 * reg * W


def softmax_loss_vectorized__log_of_probability(W, X, y, reg):
    n = len(y)
    s = X @ W
    e = np.exp(s - s.max(axis=1, keepdims=True))
    p = e / e.sum(axis=1, keepdims=True)
    losses = -np.log(p[np.arange(n), y] + 1e-12)  # SLIP
    loss = losses.mean() + reg * np.sum(W**2)
    p[np.arange(n), y] -= 1
    return loss, X.T @ p / n + 2 * reg * W


def svm_loss_naive__assign_for_add(W, X, y, reg):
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
                dW[:, j] = X[i]  # SLIP
                dW[:, y[i]] -= X[i]
    loss /= n
    dW /= n
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__true_column_outside_if(W, X, y, reg):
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
            dW[:, y[i]] -= X[i]  # SLIP
    loss /= n
    dW /= n
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__gradient_not_averaged(W, X, y, reg):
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
    loss /= n  # MISSING AFTER
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW


def svm_loss_naive__count_never_raised(W, X, y, reg):
    grad = np.zeros_like(W)
    total = 0
    for x, label in zip(X, y):
        s = x @ W
        count = 0
        for c in range(len(s)):
            if c != label and s[c] + 1 > s[label]:
                total = total + s[c] + 1 - s[label]
                grad[:, c] = grad[:, c] + x  # MISSING AFTER
        grad[:, label] = grad[:, label] - count * x
    return total / len(X) + reg * (W**2).sum(), grad / len(X) + 2 * reg * W


def svm_loss_naive__true_column_in_inner_loop(W, X, y, reg):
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
            grad[:, label] = grad[:, label] - count * x  # SLIP
    return total / len(X) + reg * (W**2).sum(), grad / len(X) + 2 * reg * W


def svm_loss_naive__outer_swapped(W, X, y, reg):
    losses = []
    grads = []
    for i, row in enumerate(X):
        s = W.T @ row
        viol = np.maximum(0, s - s[y[i]] + 1)
        viol[y[i]] = 0
        g = (viol > 0).astype(float)
        g[y[i]] = -g.sum()
        losses.append(viol.sum())
        grads.append(np.outer(g, row))  # SLIP
    loss = np.mean(losses) + reg * np.sum(np.square(W))
    dW = np.mean(grads, axis=0) + 2 * reg * W
    return loss, dW


def svm_loss_naive__sizes_swapped(W, X, y, reg):
    D, N = X.shape  # SLIP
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


def svm_loss_naive__true_slope_set_and_norm_unsquared(W, X, y, reg):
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
                dS[i, t] = -1  # SLIP
    penalty = reg * np.linalg.norm(W)  # SLIP 2
    dW = X.T @ dS / len(y) + 2 * reg * W
    return data_loss / len(y) + penalty, dW


def svm_loss_naive__true_class_included(W, X, y, reg):
    m = len(y)
    table = W.T @ X.T
    own = table[y, np.arange(m)]
    gT = np.zeros(W.T.shape)
    cost = 0.0
    for k in range(len(table)):
        short = table[k] - own + 1
        for i in np.flatnonzero(short > 0):  # SLIP
            cost += short[i]
            gT[k] += X[i]
            gT[y[i]] -= X[i]
    cost = cost / m + reg * np.vdot(W, W)
    return cost, gT.T / m + reg * 2 * W


def svm_loss_naive__margin_reversed_and_no_penalty_gradient(W, X, y, reg):
    dW = np.zeros(W.shape)
    n = X.shape[0]
    loss = 0.0
    for i in range(n):
        scores = X[i].dot(W)
        correct = scores[y[i]]
        for j in range(W.shape[1]):
            if j == y[i]:
                continue
            margin = correct - scores[j] + 1  # SLIP
            if margin > 0:
                loss += margin
                dW[:, j] += X[i]
                dW[:, y[i]] -= X[i]
    loss /= n
    dW /= n
    loss += reg * np.sum(W * W)  # MISSING AFTER 2
    return loss, dW


def svm_loss_vectorized__correct_not_a_column(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    correct = scores[np.arange(N), y]  # SLIP
    margins = np.maximum(0, scores - correct + 1)
    margins[np.arange(N), y] = 0
    loss = np.sum(margins) / N + reg * np.sum(W * W)
    mask = (margins > 0).astype(float)
    counts = np.sum(mask, axis=1)
    mask[np.arange(N), y] = -counts
    dW = X.T.dot(mask) / N + 2 * reg * W
    return loss, dW


def svm_loss_vectorized__boolean_mask(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    correct = scores[np.arange(N), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct + 1)
    margins[np.arange(N), y] = 0
    loss = np.sum(margins) / N + reg * np.sum(W * W)
    mask = margins > 0  # SLIP
    counts = np.sum(mask, axis=1)
    mask[np.arange(N), y] = -counts
    dW = X.T.dot(mask) / N + 2 * reg * W
    return loss, dW


def svm_loss_vectorized__true_margin_kept(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    correct = scores[np.arange(N), y].reshape(-1, 1)
    margins = np.maximum(0, scores - correct + 1)  # MISSING AFTER
    loss = np.sum(margins) / N + reg * np.sum(W * W)
    mask = (margins > 0).astype(float)
    counts = np.sum(mask, axis=1)
    mask[np.arange(N), y] = -counts
    dW = X.T.dot(mask) / N + 2 * reg * W
    return loss, dW


def svm_loss_vectorized__one_for_count(W, X, y, reg):
    Y = np.eye(W.shape[1])[y]
    S = X @ W
    own = (S * Y).sum(axis=1, keepdims=True)
    M = (S - own + 1) * (1 - Y)
    A = M > 0
    G = A - Y  # SLIP
    loss = (M * A).sum(axis=1).mean() + reg * (W**2).sum()
    return loss, X.T @ G / len(X) + 2 * reg * W


def svm_loss_vectorized__classes_from_features(W, X, y, reg):
    Y = np.eye(W.shape[0])[y]  # SLIP
    S = X @ W
    own = (S * Y).sum(axis=1, keepdims=True)
    M = (S - own + 1) * (1 - Y)
    A = M > 0
    G = A - Y * A.sum(axis=1, keepdims=True)
    loss = (M * A).sum(axis=1).mean() + reg * (W**2).sum()
    return loss, X.T @ G / len(X) + 2 * reg * W


def svm_loss_vectorized__wrong_axis(W, X, y, reg):
    m = len(y)
    cols = np.arange(m)
    table = W.T @ X.T
    gaps = table - table[y, cols] + 1
    gaps[y, cols] = 0
    push = np.where(gaps > 0, 1.0, 0.0)
    push[y, cols] -= push.sum(axis=1)  # SLIP
    grad = (push @ X).T / m
    cost = gaps[gaps > 0].sum() / m
    return cost + reg * np.square(W).sum(), grad + 2 * reg * W


def svm_loss_vectorized__never_binarised(W, X, y, reg):
    n = len(X)
    z = np.dot(X, W)
    z -= z[range(n), y][:, None]
    z += 1
    z[z < 0] = 0
    z[range(n), y] = 0
    loss = z.sum()
    loss /= n
    loss += reg * np.sum(W**2)  # MISSING AFTER
    z[range(n), y] = -z.sum(1)
    dW = np.dot(X.T, z)
    dW /= n
    dW += 2 * reg * W
    return loss, dW


def svm_loss_vectorized__mean_over_all_cells(W, X, y, reg):
    out = X @ W
    target = np.take_along_axis(out, y[:, None], axis=1)
    hinge = np.clip(out - target + 1, 0, None)
    data = hinge.mean() - 1  # SLIP
    on = np.sign(hinge)
    on[np.arange(y.size), y] -= on.sum(axis=1)
    grad = np.einsum("nd,nc->dc", X, on) / y.size
    return data + reg * np.sum(W * W), grad + 2 * reg * W


def svm_loss_vectorized__or_for_and_and_sum_then_square(W, X, y, reg):
    is_true = y[:, None] == np.arange(W.shape[1])
    f = X @ W
    diff = f - f[is_true][:, np.newaxis] + 1
    active = (diff > 0) | ~is_true  # SLIP
    raise_part = X.T @ active
    lower_part = (X.T * active.sum(axis=1)) @ is_true
    dW = 2 * reg * W + (raise_part - lower_part) / len(y)
    loss = reg * np.sum(W) ** 2 + diff[active].sum() / len(y)  # SLIP 2
    return loss, dW


def svm_loss_vectorized__max_for_maximum_and_plus_counts(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    correct = scores[np.arange(N), y].reshape(-1, 1)
    margins = np.max(0, scores - correct + 1)  # SLIP
    margins[np.arange(N), y] = 0
    loss = np.sum(margins) / N + reg * np.sum(W * W)
    mask = (margins > 0).astype(float)
    counts = np.sum(mask, axis=1)
    mask[np.arange(N), y] = counts  # SLIP 2
    dW = X.T.dot(mask) / N + 2 * reg * W
    return loss, dW


def squared_hinge_loss__plain_hinge_slope(W, X, y, reg):
    N = X.shape[0]
    rows = np.arange(N)
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    loss = np.sum(margins**2) / N + reg * np.sum(W**2)
    dscores = 2.0 * (margins > 0)  # SLIP
    dscores[rows, y] = -dscores.sum(axis=1)
    dW = X.T @ dscores / N + 2 * reg * W
    return loss, dW


def squared_hinge_loss__true_slope_left_out(W, X, y, reg):
    N = X.shape[0]
    rows = np.arange(N)
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    loss = np.sum(margins**2) / N + reg * np.sum(W**2)
    dscores = 2 * margins  # MISSING AFTER
    dW = X.T @ dscores / N + 2 * reg * W
    return loss, dW


def squared_hinge_loss__no_keepdims(W, X, y, reg):
    hot = np.zeros((len(y), W.shape[1]))
    hot[np.arange(len(y)), y] = 1
    s = X.dot(W)
    true = np.sum(s * hot, axis=1)  # SLIP
    v = np.maximum(s - true + 1 - hot, 0)
    coeff = v - hot * v.sum(axis=1, keepdims=True)
    loss = np.mean(np.sum(v * v, axis=1)) + reg * np.sum(W * W)
    grad = 2 * (X.T.dot(coeff) / len(y) + reg * W)
    return loss, grad


def squared_hinge_loss__factor_two_lost(W, X, y, reg):
    m = y.size
    idx = (y, np.arange(m))
    T = (X @ W).T
    V = (1 + T - T[idx]).clip(min=0)
    V[idx] = 0
    cost = np.square(V).sum() / m
    V[idx] = -V.sum(axis=0)
    grad = (V @ X).T / m  # SLIP
    return cost + reg * np.square(W).sum(), grad + 2 * reg * W


def squared_hinge_loss__never_clamped(W, X, y, reg):
    n = len(X)
    a = X.dot(W)
    a -= a[range(n), y].reshape(n, 1)
    a += 1
    a[range(n), y] = 0  # MISSING AFTER
    loss = (a * a).sum() / n
    a *= 2 / n
    a[range(n), y] -= a.sum(1)
    dW = X.T.dot(a)
    loss += reg * (W * W).sum()
    dW += 2 * reg * W
    return loss, dW


def squared_hinge_loss__lead_threshold_zero(W, X, y, reg):
    rival = np.arange(W.shape[1]) != y[:, None]
    f = X @ W
    lead = f[~rival][:, None] - f
    short = np.where(rival & (lead < 0), 1 - lead, 0.0)  # SLIP
    slope = np.where(rival, 2 * short, -2 * short.sum(axis=1)[:, None])
    data_loss = (short**2).sum(axis=1).mean()
    reg_loss = reg * (W**2).sum()
    return data_loss + reg_loss, X.T @ slope / len(X) + 2 * reg * W


def squared_hinge_loss__fancy_subtract(W, X, y, reg):
    own = np.einsum("nd,dn->n", X, W[:, y])
    viol = np.maximum(X @ W - own[:, None] + 1, 0)
    np.put_along_axis(viol, y[:, None], 0, axis=1)
    gT = viol.T @ X
    gT[y] -= X * viol.sum(axis=1, keepdims=True)  # SLIP
    value = np.einsum("nc,nc->", viol, viol) / len(y) + reg * np.vdot(W, W)
    return value, 2 * gT.T / len(y) + 2 * reg * W


def squared_hinge_loss__no_delta_and_half_penalty_slope(W, X, y, reg):
    N = X.shape[0]
    rows = np.arange(N)
    scores = X @ W
    margins = np.maximum(0, scores - scores[rows, y][:, None])  # SLIP
    margins[rows, y] = 0
    loss = np.sum(margins**2) / N + reg * np.sum(W**2)
    dscores = 2 * margins
    dscores[rows, y] = -dscores.sum(axis=1)
    dW = X.T @ dscores / N + reg * W  # SLIP 2
    return loss, dW


def softmax_loss_naive__no_shift(W, X, y, reg):
    loss = 0.0
    dW = np.zeros_like(W)
    N = X.shape[0]
    for i in range(N):
        scores = X[i].dot(W)  # MISSING AFTER
        total = np.sum(np.exp(scores))
        loss += np.log(total) - scores[y[i]]
        for j in range(W.shape[1]):
            p = np.exp(scores[j]) / total
            dW[:, j] += (p - (j == y[i])) * X[i]
    loss = loss / N + reg * np.sum(W * W)
    dW = dW / N + 2 * reg * W
    return loss, dW


def softmax_loss_naive__compares_with_example_index(W, X, y, reg):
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
            dW[:, j] += (p - (j == i)) * X[i]  # SLIP
    loss = loss / N + reg * np.sum(W * W)
    dW = dW / N + 2 * reg * W
    return loss, dW


def softmax_loss_naive__update_after_loop(W, X, y, reg):
    cost = 0
    grad = np.zeros(W.shape)
    for x, t in zip(X, y):
        z = x @ W
        z = z - z.max()
        e = np.exp(z)
        p = e / e.sum()
        cost += -z[t] + np.log(e.sum())
        p[t] -= 1
    grad += np.outer(x, p)  # SLIP
    cost /= len(y)
    grad /= len(y)
    return cost + reg * (W**2).sum(), grad + 2 * reg * W


def softmax_loss_naive__average_inside_loop(W, X, y, reg):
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
        cost /= len(y)  # SLIP
        grad /= len(y)  # SLIP
    return cost + reg * (W**2).sum(), grad + 2 * reg * W


def softmax_loss_naive__denominator_overwritten(W, X, y, reg):
    n, classes = len(X), W.shape[1]
    loss = reg * np.sum(W**2)
    dW = 2 * reg * W
    for i in range(n):
        s = [np.dot(X[i], W[:, k]) for k in range(classes)]
        top = max(s)
        denom = 0.0
        for k in range(classes):
            denom = math.exp(s[k] - top)  # SLIP
        loss += (top + math.log(denom) - s[y[i]]) / n
        for k in range(classes):
            prob = math.exp(s[k] - top) / denom
            if k == y[i]:
                dW[:, k] += (prob - 1) * X[i] / n
            else:
                dW[:, k] += prob * X[i] / n
    return loss, dW


def softmax_loss_naive__logs_for_probabilities(W, X, y, reg):
    S = X @ W
    G = np.zeros(S.shape)
    each = np.zeros(len(y))
    for i in range(len(y)):
        logp = S[i] - np.logaddexp.reduce(S[i])
        each[i] = -logp[y[i]]
        G[i] = logp  # SLIP
        G[i, y[i]] -= 1
    return each.mean() + reg * np.sum(W * W), X.T @ G / len(y) + 2 * reg * W


def softmax_loss_naive__max_not_added_back(W, X, y, reg):
    eye = np.eye(W.shape[1])
    losses, grads = [], []
    for i, label in enumerate(y):
        f = W.T @ X[i]
        lse = np.log(np.exp(f - f.max()).sum())  # SLIP
        losses.append(lse - f[label])
        error = np.exp(f - lse) - eye[label]
        grads.append(X[i][:, None] * error[None, :])
    loss = sum(losses) / len(losses) + reg * np.square(W).sum()
    dW = sum(grads) / len(grads) + 2 * reg * W
    return loss, dW


def softmax_loss_naive__wrong_axis_and_sign(W, X, y, reg):
    table = W.T.dot(X.T)
    table = table - table.max(axis=1)  # SLIP
    sums = np.exp(table).sum(axis=0)
    m = table.shape[1]
    gT = np.zeros(W.T.shape)
    for k in range(table.shape[0]):
        gT[k] = (np.exp(table[k]) / sums) @ X
    nll = 0.0
    for i in range(m):
        nll += table[y[i], i] - np.log(sums[i])  # SLIP 2
        gT[y[i]] -= X[i]
    return nll / m + reg * np.vdot(W, W), gT.T / m + 2 * reg * W


def softmax_loss_vectorized__sums_down_columns(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    scores -= np.max(scores, axis=1, keepdims=True)
    exps = np.exp(scores)
    sums = np.sum(exps, axis=0, keepdims=True)  # SLIP
    log_probs = scores - np.log(sums)
    loss = -np.sum(log_probs[np.arange(N), y]) / N
    loss += reg * np.sum(W * W)
    probs = exps / sums
    probs[np.arange(N), y] -= 1
    dW = X.T.dot(probs) / N
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_vectorized__one_off_everything(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    scores -= np.max(scores, axis=1, keepdims=True)
    exps = np.exp(scores)
    sums = np.sum(exps, axis=1, keepdims=True)
    log_probs = scores - np.log(sums)
    loss = -np.sum(log_probs[np.arange(N), y]) / N
    loss += reg * np.sum(W * W)
    probs = exps / sums
    probs -= 1  # SLIP
    dW = X.T.dot(probs) / N
    dW += 2 * reg * W
    return loss, dW


def softmax_loss_vectorized__labels_for_onehot(W, X, y, reg):
    Y = y.reshape(-1, 1)  # SLIP
    Z = X @ W
    Z = Z - Z.max(axis=1)[:, None]
    logP = Z - np.log(np.exp(Z).sum(axis=1))[:, None]
    loss = -(Y * logP).sum(axis=1).mean() + reg * (W**2).sum()
    grad = X.T @ (np.exp(logP) - Y) / len(X) + 2 * reg * W
    return loss, grad


def softmax_loss_vectorized__gradient_not_turned_back(W, X, y, reg):
    m = len(y)
    f = W.T @ X.T
    f = f - f.max(axis=0)
    norm = np.exp(f).sum(axis=0)
    cost = np.mean(np.log(norm) - f[y, np.arange(m)])
    q = np.exp(f) / norm
    q[y, np.arange(m)] -= 1
    grad = q @ X / m  # SLIP
    return cost + reg * np.sum(W**2), grad + 2 * reg * W


def softmax_loss_vectorized__never_normalised(W, X, y, reg):
    n = len(X)
    a = np.dot(X, W)
    a -= a.max(1).reshape(n, 1)
    loss = -a[range(n), y].sum()
    np.exp(a, out=a)
    total = a.sum(1)
    loss += np.log(total).sum()  # MISSING AFTER
    a[range(n), y] -= 1
    a /= n
    dW = np.dot(X.T, a)
    dW += 2 * reg * W
    return loss / n + reg * np.sum(W * W), dW


def softmax_loss_vectorized__no_keepdims(W, X, y, reg):
    logits = X @ W
    lse = np.logaddexp.reduce(logits, axis=1)  # SLIP
    picked = np.take_along_axis(logits, y[:, None], axis=1)
    p = np.exp(logits - lse)
    is_true = np.arange(W.shape[1]) == y[:, None]
    delta = np.where(is_true, p - 1, p)
    dW = np.einsum("nd,nc->dc", X, delta) / y.size + 2 * reg * W
    return float(np.mean(lse - picked) + reg * np.linalg.norm(W) ** 2), dW


def softmax_loss_vectorized__onehot_never_filled(W, X, y, reg):
    count = X.shape[0]
    hot = np.zeros((count, W.shape[1]))  # MISSING AFTER
    s = X @ W
    peak = np.amax(s, axis=-1)
    e = np.exp(s - peak[:, np.newaxis])
    z = e.sum(axis=-1)
    expected = (X.T / z) @ e
    observed = X.T @ hot
    dW = 2 * reg * W + (expected - observed) / count
    data_loss = (np.sum(peak + np.log(z)) - np.sum(s * hot)) / count
    return data_loss + reg * np.square(W).sum(), dW


def softmax_loss_vectorized__sign_lost_and_penalty_overwrites(W, X, y, reg):
    N = X.shape[0]
    scores = X.dot(W)
    scores -= np.max(scores, axis=1, keepdims=True)
    exps = np.exp(scores)
    sums = np.sum(exps, axis=1, keepdims=True)
    log_probs = scores - np.log(sums)
    loss = np.sum(log_probs[np.arange(N), y]) / N  # SLIP
    loss += reg * np.sum(W * W)
    probs = exps / sums
    probs[np.arange(N), y] -= 1
    dW = X.T.dot(probs) / N
    dW = 2 * reg * W  # SLIP 2
    return loss, dW
