import numpy as np


def largest_stable_rate__plain(reg):
    return 1.0 / reg


def decaying_rates__linspace(first_rate, steps):
    return np.linspace(first_rate, 0, steps + 1)[:-1]


def decaying_rates__java(first_rate, steps):
    result = np.zeros(steps)
    for t in range(steps):
        result[t] = first_rate * (steps - t) / steps
    return result


def minibatch_descent__cs231n(loss, W, X, y, reg, batches, rates):
    weights = W.copy()
    loss_history = []
    for it in range(len(rates)):
        X_batch = X[batches[it]]
        y_batch = y[batches[it]]
        batch_loss, grad = loss(weights, X_batch, y_batch, reg)
        loss_history.append(batch_loss)
        weights -= rates[it] * grad
    return weights, np.array(loss_history)


def minibatch_descent__terse(loss, W, X, y, reg, batches, rates):
    L = np.empty(len(rates))
    for t, (b, eta) in enumerate(zip(batches, rates)):
        L[t], G = loss(W, X[b], y[b], reg)
        W = W - eta * G
    return W, L


def grid_search__running_best(train, score, W, rates, regs):
    table = np.zeros((len(rates), len(regs)))
    best_val = -1
    best_W = None
    for i in range(len(rates)):
        for j in range(len(regs)):
            trained = train(W, rates[i], regs[j])
            table[i][j] = score(trained)
            if table[i][j] > best_val:
                best_val = table[i][j]
                best_W = trained
    return table, best_W


def grid_search__keep_all(train, score, W, rates, regs):
    models = [train(W, a, b) for a in rates for b in regs]
    acc = np.array([score(m) for m in models])
    return acc.reshape(len(rates), -1), models[acc.argmax()]


def cross_validate__matlab(evaluate, X, y, folds):
    K = np.max(folds) + 1
    acc = np.zeros(K)
    for k in range(K):
        te = np.where(folds == k)[0]
        tr = np.where(folds != k)[0]
        acc[k] = evaluate(X[tr, :], y[tr], X[te, :], y[te])
    return acc


def cross_validate__terse(evaluate, X, y, folds):
    masks = [folds == k for k in np.unique(folds)]
    return np.array([evaluate(X[~m], y[~m], X[m], y[m]) for m in masks])


def count_confusions__java(y_true, y_predicted, num_classes):
    counts = np.zeros((num_classes, num_classes), dtype=int)
    for i in range(len(y_true)):
        counts[y_true[i]][y_predicted[i]] += 1
    return counts


def count_confusions__onehot(y_true, y_predicted, num_classes):
    E = np.eye(num_classes, dtype=int)
    return E[y_true].T @ E[y_predicted]
