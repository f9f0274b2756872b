"""Mistakes in the L2 term of any `(W, X, y, reg)` loss."""

import numpy as np

from hingelab.checks.catalogue import mistake

GRADIENT = "penalty's gradient"


@mistake("penalised", title="Half of the penalty's slope")
def penalty_gradient_half(right, W, X, y, reg):
    """What reg adds to dW is exactly half of what it should be. Differentiate one squared
    weight by hand, and look at the factor in front."""
    loss, dW = right(W, X, y, reg)
    return loss, dW - reg * W


@mistake("penalised", stacks=True, title="No penalty in the gradient")
def penalty_gradient_missing(right, W, X, y, reg):
    """dW is the same whatever reg is. The penalty is part of the loss, so its derivative must be
    part of the gradient. It may be missing, overwritten by a later line, or scaled by something
    other than reg."""
    return right(W, X, y, reg)[0], right(W, X, y, 0.0)[1]


@mistake(
    "penalised", while_right=[GRADIENT], title="The penalty is halved, but its gradient is not"
)
def penalty_gradient_double(right, W, X, y, reg):
    """What reg adds to dW is twice the derivative of what it adds to your loss. The gradient is
    the one this course asks for; it is the loss that has a factor ½ too many."""
    loss, dW = right(W, X, y, reg)
    return loss - 0.5 * reg * np.sum(W**2), dW


@mistake("penalised", title="Half of the penalty")
def penalty_halved(right, W, X, y, reg):
    """The penalty is half of what this course asks for. Some texts put ½ in front of it to tidy
    the derivative, but our objective has none. Remove it, and differentiate again."""
    return right(W, X, y, reg / 2)


@mistake("penalised", stacks=True, title="The penalty's gradient is N times too small")
def penalty_gradient_averaged(right, W, X, y, reg):
    """What reg adds to dW is N times too small, as it is when it gets divided by N along with the
    examples' part. The penalty is charged once, so add its gradient after that division."""
    loss, dW = right(W, X, y, reg)
    data_dW = right(W, X, y, 0.0)[1]
    return loss, data_dW + (dW - data_dW) / len(X)


@mistake("penalised", stacks=True, title="The penalty is N times too small")
def penalty_averaged(right, W, X, y, reg):
    """What reg adds to the loss is N times too small, as it is when it gets divided by N along with
    the examples' part. The penalty is charged once, so add it after that division."""
    loss, dW = right(W, X, y, reg)
    data_loss = right(W, X, y, 0.0)[0]
    return data_loss + (loss - data_loss) / len(X), dW


@mistake("penalised", title="The penalty is N times too large")
def penalty_per_example(right, W, X, y, reg):
    """What reg adds is N times too large, as if the penalty were added once for each example, in a
    loop or by broadcasting. It is charged once, after you have averaged."""
    return right(W, X, y, reg * len(X))[0], right(W, X, y, reg)[1]


@mistake("penalised")
def penalty_per_example__gradient(right, W, X, y, reg):
    """The same, in the gradient."""
    return right(W, X, y, reg)[0], right(W, X, y, reg * len(X))[1]


@mistake("penalised", title="The same penalty gradient for every weight")
def penalty_gradient_summed(right, W, X, y, reg):
    """reg adds the same number to every entry of dW. The penalty sums over the weights, but its
    derivative by one weight involves that weight alone."""
    loss, dW = right(W, X, y, reg)
    return loss, dW + 2 * reg * (W.sum() - W)


@mistake("penalised", title="No penalty in the loss")
def penalty_missing(right, W, X, y, reg):
    """The loss is the same whatever reg is. The objective has two terms: the mean over the
    examples, and the penalty on the weights. The second may be missing, overwritten by a later
    line, or scaled by something other than reg."""
    return right(W, X, y, 0.0)[0], right(W, X, y, reg)[1]


@mistake("penalised")
def penalty_not_squared(right, W, X, y, reg):
    """What reg adds to the loss follows the weights, or their norm, and not their squares. The L2
    penalty squares every weight and adds the squares up, with no square root."""
    loss, dW = right(W, X, y, reg)
    return loss + reg * (np.linalg.norm(W) - np.sum(W**2)), dW


@mistake("penalised")
def penalty_not_squared__plain_sum(right, W, X, y, reg):
    """The same, with the weights themselves."""
    loss, dW = right(W, X, y, reg)
    return loss + reg * np.sum(W - W**2), dW


@mistake("penalised", title="The penalty ignores reg")
def reg_left_out(right, W, X, y, reg):
    """The loss holds a penalty on the squared weights even when reg is 0, and reg does not change
    it. The penalty must be scaled by reg, which is how the caller sets its strength."""
    loss, dW = right(W, X, y, reg)
    return loss + (1 - reg) * np.sum(W**2), dW


@mistake("penalised")
def reg_left_out__halved(right, W, X, y, reg):
    """The same, with a ½ in front."""
    loss, dW = right(W, X, y, reg)
    return loss + (0.5 - reg) * np.sum(W**2), dW


@mistake("penalised", title="The penalty's gradient ignores reg")
def reg_left_out_of_gradient(right, W, X, y, reg):
    """dW holds the penalty's derivative at full strength even when reg is 0. A constant factor in
    the loss stays in the derivative."""
    loss, dW = right(W, X, y, reg)
    return loss, dW + 2 * (1 - reg) * W
