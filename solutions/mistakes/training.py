"""Likely mistakes in 05_training."""

import numpy as np

from hingelab.checks.catalogue import mistake


@mistake("largest_stable_rate", title="The fastest rate, not the limit")
def fastest_rate(right, reg):
    """At your rate the weight lands on zero in one step: the fastest rate, but not the limit. A
    weight that overshoots zero can still shrink. How far may it overshoot?"""
    return right(reg) / 2


@mistake("largest_stable_rate", title="Half of the penalty's slope")
def penalty_gradient_half(right, reg):
    """Your rate is twice the limit. Either you took the slope of λw² to be half of what it is (this
    course puts no ½ in front), or a 2 went missing as you solved for the rate."""
    return right(reg) * 2


@mistake("largest_stable_rate")
def limit_inverted(right, reg):
    """Your limit rises with λ. A larger λ makes the valley steeper, so the same rate throws the
    weight further. Check the last step of your algebra."""
    return 1 / right(reg)


@mistake("decaying_rates")
def ends_at_zero(right, first_rate, steps):
    """Your last rate is 0, so the last step would do nothing. The line should reach zero one step
    after the run ends. If you used np.linspace, look at how it treats its end point."""
    return np.linspace(first_rate, 0, steps)


@mistake("decaying_rates")
def steps_counted_from_one(right, first_rate, steps):
    """Each of your rates is the one meant for the next step. Number the steps from 0, so that the
    first one gets the whole first rate."""
    return right(first_rate, steps) - first_rate / steps


@mistake("decaying_rates")
def rates_rise(right, first_rate, steps):
    """Your rates rise from zero. They follow the share of the run that is over, and should follow
    the share that is still to come."""
    return first_rate - right(first_rate, steps)


@mistake("decaying_rates")
def decay_compounded(right, first_rate, steps):
    """Your rates fall faster than a straight line, as if each were a share of the one before. Work
    out every rate from the first rate."""
    return first_rate * np.cumprod(right(1.0, steps))


@mistake("minibatch_descent")
def steps_uphill(right, loss, W, X, y, reg, batches, rates):
    """Your weights move along the gradient, which is the way that the loss rises. Check the sign
    of the update."""
    return right(loss, W, X, y, reg, batches, -rates)


@mistake("minibatch_descent")
def batches_ignored(right, loss, W, X, y, reg, batches, rates):
    """Every step used all the examples. Give the loss only the rows, and the labels, that this
    step's row of `batches` names."""
    return right(loss, W, X, y, reg, np.tile(np.arange(len(X)), (len(rates), 1)), rates)


@mistake("minibatch_descent")
def first_batch_only(right, loss, W, X, y, reg, batches, rates):
    """Every step used the first batch. Pick the batch inside the loop, so that each step gets its
    own row of `batches`."""
    return right(loss, W, X, y, reg, np.tile(batches[0], (len(rates), 1)), rates)


@mistake("minibatch_descent")
def rate_never_changes(right, loss, W, X, y, reg, batches, rates):
    """Every step used the first learning rate. Each step has its own entry in `rates`."""
    return right(loss, W, X, y, reg, batches, np.full(len(rates), rates[0]))


@mistake("minibatch_descent")
def rate_missing(right, loss, W, X, y, reg, batches, rates):
    """Your steps are as long as the whole gradient. Scale each by that step's learning rate."""
    return right(loss, W, X, y, reg, batches, np.ones(len(rates)))


@mistake("minibatch_descent", title="Too small by the number of examples")
def averaged_twice(right, loss, W, X, y, reg, batches, rates):
    """Your steps are too short by a factor of the batch size. The gradient that `loss` returns is
    a mean over the batch already, so use it as it is."""
    return right(loss, W, X, y, reg, batches, rates / batches.shape[1])


@mistake("minibatch_descent", title="λ is not passed on")
def reg_not_passed(right, loss, W, X, y, reg, batches, rates):
    """Your run is the one that λ = 0 would give. Pass `reg` on to the loss at every step."""
    return right(loss, W, X, y, 0.0, batches, rates)


@mistake("minibatch_descent")
def penalty_added_twice(right, loss, W, X, y, reg, batches, rates):
    """Your weights shrink as if the penalty counted twice. The gradient that `loss` returns
    includes the penalty's already, so add nothing to it."""

    def penalised_again(W, X, y, reg):
        value, dW = loss(W, X, y, reg)
        return value, dW + 2 * reg * W

    return right(penalised_again, W, X, y, reg, batches, rates)


@mistake("minibatch_descent", while_right=["W"], title="Losses noted after the step")
def loss_noted_after_step(right, loss, W, X, y, reg, batches, rates):
    """Your weights are right, but each loss was measured after its update. Keep the loss that came
    with the gradient: one call in each step is enough."""
    losses = []
    for step, batch in enumerate(batches):
        W, _ = right(loss, W, X, y, reg, batches[[step]], rates[[step]])
        losses.append(loss(W, X[batch], y[batch], reg)[0])
    return W, np.array(losses)


@mistake("minibatch_descent", title="Every gradient is the starting one")
def gradient_at_start(right, loss, W, X, y, reg, batches, rates):
    """Every loss and gradient was measured at the starting weights. If you update a copy, pass
    that copy to `loss`, and not the original."""
    return right(lambda _, *batch: loss(W, *batch), W, X, y, reg, batches, rates)


@mistake("minibatch_descent", while_right=["losses"], title="The starting weights came back")
def start_returned(right, loss, W, X, y, reg, batches, rates):
    """Your losses are right, but the weights that came back are the starting ones. Return the
    array that you updated."""
    return W, right(loss, W, X, y, reg, batches, rates)[1]


@mistake("grid_search")
def weights_reused(right, train, score, W, rates, regs):
    """Your first trial is right, but later ones carried on from an earlier trial's weights, so
    their scores reflect several settings at once. Start every trial from the W that you were
    given, and keep the trained weights under another name."""
    latest = W

    def train_further(_, rate, reg):
        nonlocal latest
        latest = train(latest, rate, reg)
        return latest

    return right(train_further, score, W, rates, regs)


@mistake("grid_search")
def weights_reused__within_a_row(right, train, score, W, rates, regs):
    """Your first column is right, but the other trials of each row carried on from the one before.
    Start afresh from the W that you were given in the inner loop, not only in the outer one."""
    latest = {}

    def train_further(_, rate, reg):
        latest[rate] = train(latest.get(rate, W), rate, reg)
        return latest[rate]

    return right(train_further, score, W, rates, regs)


@mistake("grid_search")
def settings_swapped(right, train, score, W, rates, regs):
    """Your trials used λ as the learning rate, and the learning rate as λ. Check the order of the
    arguments of `train` in the docstring."""
    return right(lambda W, rate, reg: train(W, reg, rate), score, W, rates, regs)


@mistake("grid_search", while_right=["table"])
def last_trial_kept(right, train, score, W, rates, regs):
    """Your table is right, but the weights are those of the last trial. Either you return the
    latest weights, or the best score is never raised, so that every trial beats it."""
    return right(train, score, W, rates, regs)[0], train(W, rates[-1], regs[-1])


@mistake("grid_search", while_right=["table"])
def worst_trial_kept(right, train, score, W, rates, regs):
    """Your table is right, but the weights are those with the lowest score. The score is an
    accuracy, not a loss: higher is better."""
    worst = right(train, lambda trained: 1 - score(trained), W, rates, regs)[1]
    return right(train, score, W, rates, regs)[0], worst


@mistake("grid_search", while_right=["table"], title="The starting weights came back")
def start_returned__from_search(right, train, score, W, rates, regs):
    """Your table is right, but the weights that came back are the untrained ones. Keep what
    `train` returned in the best trial."""
    return right(train, score, W, rates, regs)[0], W


@mistake("cross_validate", title="Trained on the held-out fold")
def trained_on_held_out(right, evaluate, X, y, folds):
    """Each round trained on all the examples, the held-out fold among them, which flatters the
    score. Train only on the examples of the other folds."""
    return right(lambda _, __, *held: evaluate(X, y, *held), X, y, folds)


@mistake("cross_validate", title="Training and held-out are exchanged")
def sides_swapped(right, evaluate, X, y, folds):
    """Each round trained on one fold and was scored on the rest. It should be the other way round:
    check your mask, and the order of the arguments of `evaluate`."""
    return right(lambda *sides: evaluate(*sides[2:], *sides[:2]), X, y, folds)


@mistake("cross_validate", title="Scored on the training examples")
def scored_on_training(right, evaluate, X, y, folds):
    """Each round was scored on the examples that it trained on. The last two arguments of
    `evaluate` are the held-out fold."""
    return right(lambda *sides: evaluate(*sides[:2], *sides[:2]), X, y, folds)


@mistake("cross_validate")
def folds_ignored(right, evaluate, X, y, folds):
    """Your scores are those of consecutive blocks of examples. The folds are chosen already:
    `folds` gives the fold of each example, and they may come in any order."""
    return right(evaluate, X, y, np.sort(np.arange(len(folds)) % (folds.max() + 1)))


@mistake("count_confusions")
def labels_swapped(right, y_true, y_predicted, num_classes):
    """Your table is the mirror image of the right one. The true class picks the row, and the
    predicted class picks the column."""
    return right(y_predicted, y_true, num_classes)


@mistake("count_confusions")
def repeats_counted_once(right, y_true, y_predicted, num_classes):
    """No entry of your table is above 1. Either you set entries where you should add to them, or
    you used `+=` with arrays of indices, which adds only once to an entry that is named twice.
    Count one example at a time."""
    return np.minimum(right(y_true, y_predicted, num_classes), 1)


@mistake("count_confusions")
def right_answers_left_out(right, y_true, y_predicted, num_classes):
    """Your diagonal is empty, so only the errors were counted. Right predictions belong in the
    table too."""
    wrong = y_true != y_predicted
    return right(y_true[wrong], y_predicted[wrong], num_classes)


@mistake("count_confusions", title="Shares, not counts")
def shares_not_counts(right, y_true, y_predicted, num_classes):
    """Your entries add up to 1, so they are shares of the examples. Return the counts."""
    return right(y_true, y_predicted, num_classes) / len(y_true)
