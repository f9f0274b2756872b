"""Right answers to 05_training in other styles."""

import itertools

import numpy as np


def largest_stable_rate__from_curvature(reg):
    curvature = 2 * reg
    return 2 / curvature


def decaying_rates__linspace(first_rate, steps):
    return np.linspace(first_rate, 0, steps, endpoint=False)


def decaying_rates__subtracting(first_rate, steps):
    return np.array([first_rate - step * first_rate / steps for step in range(steps)], np.float32)


def minibatch_descent__in_place_on_a_copy(loss, W, X, y, reg, batches, rates):
    weights = W.copy()
    losses = np.zeros(len(rates))
    for step in range(len(rates)):
        rows = batches[step]
        losses[step], gradient = loss(weights, X.take(rows, axis=0), y.take(rows), reg)
        gradient *= rates[step]
        weights -= gradient
    return weights, losses


def minibatch_descent__two_calls(loss, W, X, y, reg, batches, rates):
    losses = []
    for X_batch, y_batch, rate in zip(X[batches], y[batches], rates, strict=True):
        losses.append(loss(W, X_batch, y_batch, reg)[0])
        W = W - rate * loss(W, X_batch, y_batch, reg)[1]
    return W, np.array(losses)


def grid_search__keeps_every_model(train, score, W, rates, regs):
    models = [train(W.copy(), rate, reg) for rate, reg in itertools.product(rates, regs)]
    scores = np.array([score(model) for model in models])
    return scores.reshape(len(rates), len(regs)), models[scores.argmax()]


def grid_search__trains_the_best_again(train, score, W, rates, regs):
    table = np.array([[score(train(W, rate, reg)) for rate in rates] for reg in regs]).T
    row, column = np.unravel_index(table.argmax(), table.shape)
    return table, train(W, rates[row], regs[column])


def cross_validate__joins_the_other_folds(evaluate, X, y, folds):
    members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    scores = np.empty(len(members))
    for fold, held in enumerate(members):
        rest = np.concatenate(members[:fold] + members[fold + 1 :])
        scores[fold] = evaluate(X[rest], y[rest], X[held], y[held])
    return scores


def count_confusions__one_hot(y_true, y_predicted, num_classes):
    one_hot = np.eye(num_classes)
    return one_hot[y_true].T @ one_hot[y_predicted]


def count_confusions__bincount(y_true, y_predicted, num_classes):
    counts = np.bincount(y_true * num_classes + y_predicted, minlength=num_classes**2)
    return counts.reshape(num_classes, num_classes)


def decaying_rates__running_list(first_rate, steps):
    rates = [first_rate]
    while len(rates) < steps:
        rates.append(rates[-1] - first_rate / steps)
    return rates


def minibatch_descent__keywords_and_lists(loss, W, X, y, reg, batches, rates):
    losses = []
    for batch, rate in zip(batches, rates, strict=True):
        value, dW = loss(W=W, X=[X[i] for i in batch], y=[y[i] for i in batch], reg=reg)
        losses.append(value)
        W = W - rate * dW
    return [W, losses]


def grid_search__keywords_and_the_last_of_a_tie(train, score, W, rates, regs):
    trials = [[train(W=W, rate=rate, reg=reg) for reg in regs] for rate in rates]
    table = [[score(weights=trained) for trained in row] for row in trials]
    _, i, j = max((each, i, j) for i, row in enumerate(table) for j, each in enumerate(row))
    return table, trials[i][j]


def cross_validate__keywords_and_lists(evaluate, X, y, folds):
    def part(values, fold, held):
        return [each for each, k in zip(values, folds, strict=True) if (k == fold) == held]

    return [
        evaluate(
            X_held=part(X, k, True),
            y_held=part(y, k, True),
            X_fit=part(X, k, False),
            y_fit=part(y, k, False),
        )
        for k in sorted(set(folds))
    ]


def count_confusions__lists(y_true, y_predicted, num_classes):
    pairs = list(zip(y_true, y_predicted, strict=True))
    return [[pairs.count((i, j)) for j in range(num_classes)] for i in range(num_classes)]
