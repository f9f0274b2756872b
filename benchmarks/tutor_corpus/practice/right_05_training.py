import numpy as np


def largest_stable_rate__formula(reg):
    return 1 / reg


def decaying_rates__arange(first_rate, steps):
    return first_rate * (1 - np.arange(steps) / steps)


def minibatch_descent__zip(loss, W, X, y, reg, batches, rates):
    history = []
    for batch, rate in zip(batches, rates):
        value, grad = loss(W, X[batch], y[batch], reg)
        history.append(value)
        W = W - rate * grad
    return W, np.array(history)


def minibatch_descent__copy(loss, W, X, y, reg, batches, rates):
    weights = W.copy()
    losses = np.zeros(len(rates))
    for t in range(len(rates)):
        Xb = X[batches[t]]
        yb = y[batches[t]]
        losses[t], dW = loss(weights, Xb, yb, reg)
        weights -= rates[t] * dW
    return weights, losses


def grid_search__running(train, score, W, rates, regs):
    table = np.zeros((len(rates), len(regs)))
    best = -1
    best_W = None
    for i, rate in enumerate(rates):
        for j, reg in enumerate(regs):
            trained = train(W, rate, reg)
            table[i, j] = score(trained)
            if table[i, j] > best:
                best = table[i, j]
                best_W = trained
    return table, best_W


def grid_search__lists(train, score, W, rates, regs):
    models = [train(W, a, b) for a in rates for b in regs]
    results = np.array([score(m) for m in models])
    winner = models[results.argmax()]
    return results.reshape(len(rates), len(regs)), winner


def cross_validate__mask(evaluate, X, y, folds):
    K = folds.max() + 1
    out = np.zeros(K)
    for k in range(K):
        held = folds == k
        out[k] = evaluate(X[~held], y[~held], X[held], y[held])
    return out


def cross_validate__indices(evaluate, X, y, folds):
    accs = []
    for fold in np.unique(folds):
        fit = np.where(folds != fold)[0]
        val = np.where(folds == fold)[0]
        accs.append(evaluate(X[fit], y[fit], X[val], y[val]))
    return np.array(accs)


def count_confusions__loop(y_true, y_predicted, num_classes):
    counts = np.zeros((num_classes, num_classes), dtype=int)
    for t, p in zip(y_true, y_predicted):
        counts[t, p] += 1
    return counts


def count_confusions__bincount(y_true, y_predicted, num_classes):
    codes = y_true * num_classes + y_predicted
    flat = np.bincount(codes, minlength=num_classes**2)
    return flat.reshape(num_classes, num_classes)
