"""Mistakes in averaging, signs, shapes and Python itself, in any `(W, X, y, reg)` loss."""

import numpy as np

from hingelab.checks.catalogue import mistake

X_train = np.ones((4, 3))


def rescaled(right, W, X, y, reg, loss_by=1.0, gradient_by=1.0):
    """The right function, with its data terms scaled and its penalty left alone."""
    loss, dW = right(W, X, y, reg)
    data_loss, data_dW = right(W, X, y, 0.0)
    return loss + (loss_by - 1) * data_loss, dW + (gradient_by - 1) * data_dW


@mistake("penalised", stacks=True, title="N times too large")
def not_averaged(right, W, X, y, reg):
    """With reg = 0, the loss or dW is N times too large. Either the sum over the examples is not
    divided by N, or each example is counted N times: an array of shape (N,) that meets a column of
    shape (N, 1) silently makes an (N, N) table. Check the division, and then the shapes."""
    return rescaled(right, W, X, y, reg, len(X), len(X))


@mistake("penalised", stacks=True)
def not_averaged__loss(right, W, X, y, reg):
    """The same, in the loss alone."""
    return rescaled(right, W, X, y, reg, loss_by=len(X))


@mistake("penalised", stacks=True)
def not_averaged__gradient(right, W, X, y, reg):
    """The same, in the gradient alone."""
    return rescaled(right, W, X, y, reg, gradient_by=len(X))


@mistake("penalised", title="Too small by the number of examples")
def averaged_twice(right, W, X, y, reg):
    """With reg = 0, the loss or dW is N times too small. Look for a second division by N, and
    remember that a mean holds one already."""
    return rescaled(right, W, X, y, reg, loss_by=1 / len(X))


@mistake("penalised")
def averaged_twice__gradient(right, W, X, y, reg):
    """The same, in the gradient."""
    return rescaled(right, W, X, y, reg, gradient_by=1 / len(X))


@mistake("penalised", title="Divided by the number of classes")
def mean_over_classes(right, W, X, y, reg):
    """With reg = 0, the loss or dW is too small by a factor that follows the number of classes. A
    mean of the whole (N, C) table does that, and so does a division by C as well as by N. Add over
    the classes, and average only over the examples."""
    return rescaled(right, W, X, y, reg, loss_by=1 / W.shape[1])


@mistake("penalised")
def mean_over_classes__gradient(right, W, X, y, reg):
    """The same, in the gradient."""
    return rescaled(right, W, X, y, reg, gradient_by=1 / W.shape[1])


@mistake("hinge", "squared_hinge")
def mean_over_classes__rivals(right, W, X, y, reg):
    """The same, over the C - 1 rivals."""
    return rescaled(right, W, X, y, reg, 1 / (W.shape[1] - 1), 1 / (W.shape[1] - 1))


@mistake("penalised", title="Divided by D in place of N")
def divided_by_features(right, W, X, y, reg):
    """The loss or dW is what dividing by D, the number of features, in place of N would give. In
    this course each row of X is one example: check which axis you took N from."""
    return rescaled(right, W, X, y, reg, loss_by=len(X) / len(W))


@mistake("penalised")
def divided_by_features__gradient(right, W, X, y, reg):
    """The same, in the gradient."""
    return rescaled(right, W, X, y, reg, gradient_by=len(X) / len(W))


@mistake("penalised", title="Divided by C in place of N")
def divided_by_classes(right, W, X, y, reg):
    """The loss or dW is what dividing by C, the number of classes, in place of N would give. The
    mean is over the examples: check which size you divide by, or which axis you average along."""
    return rescaled(right, W, X, y, reg, loss_by=len(X) / W.shape[1])


@mistake("penalised")
def divided_by_classes__gradient(right, W, X, y, reg):
    """The same, in the gradient."""
    return rescaled(right, W, X, y, reg, gradient_by=len(X) / W.shape[1])


@mistake("penalised", stacks=True)
def gradient_sign_flipped(right, W, X, y, reg):
    """With reg = 0, dW has the opposite sign from the one it needs. The gradient points uphill: a
    higher score for a rival raises the loss. The training loop supplies the minus sign."""
    return rescaled(right, W, X, y, reg, gradient_by=-1)


@mistake("penalised")
def gradient_sign_flipped__whole(right, W, X, y, reg):
    """The same, penalty and all."""
    loss, dW = right(W, X, y, reg)
    return loss, -dW


@mistake("penalised", title="The examples add nothing to dW")
def data_gradient_missing(right, W, X, y, reg):
    """With reg = 0, dW is all zeros. Either nothing from the examples is added to it, or what is
    added is taken away again or overwritten. Wherever a term adds to the loss, its derivative must
    reach dW."""
    return rescaled(right, W, X, y, reg, gradient_by=0)


@mistake("penalised", title="Only the last example counts")
def last_example_only(right, W, X, y, reg):
    """With reg = 0, only the last example counts in the loss. That happens when each pass of a loop
    replaces the running total or resets it, or when the addition stands outside the loop."""
    last = right(W, X[-1:], y[-1:], 0.0)[0] / len(X)
    loss, dW = right(W, X, y, reg)
    return loss - right(W, X, y, 0.0)[0] + last, dW


@mistake("penalised")
def transposed(right, W, X, y, reg):
    """dW as (C, D). The checks see this from the shape."""
    loss, dW = right(W, X, y, reg)
    return loss, dW.T


@mistake("penalised")
def no_return(right, W, X, y, reg):
    """A forgotten return. The checks see the None."""
    right(W, X, y, reg)


@mistake("penalised")
def inputs_changed(right, W, X, y, reg):
    """W squared in place. The checks compare the arguments before and after."""
    loss, dW = right(W, X, y, reg)
    W *= W
    return loss, dW


@mistake("penalised")
def uses_global(right, W, X, y, reg):
    """The notebook's X_train in place of X. The checks hide the notebook's arrays to see it."""
    return right(W, X_train, y, reg)


@mistake("svm_loss_vectorized", "squared_hinge_loss", "softmax_loss_vectorized")
def still_loops(right, W, X, y, reg):
    """One example at a time. The checks count the lines that run."""
    each = [right(W, X[i : i + 1], y[i : i + 1], reg) for i in range(len(X))]
    return np.mean([loss for loss, _ in each]), np.mean([dW for _, dW in each], axis=0)


@mistake("penalised", title="Works only with ten classes")
def ten_classes(right, W, X, y, reg):
    """It runs, or comes out right, with ten classes and not with the other numbers that were tried.
    Look for a 10 where the number of classes should come from the shape of W."""
    return right(W[:, range(10)], X, y, reg)


@mistake("penalised", title="Works only when N = C")
def needs_n_equal_c(right, W, X, y, reg):
    """It runs, or comes out right, only when there are as many examples as classes, so the two axes
    are mixed up somewhere. A loop may count the wrong one, or a row of N values may meet an (N, C)
    table, where it must be a column."""
    return right(W * np.ones(len(X)).reshape(W.shape[1]), X, y, reg)


@mistake("penalised", title="Works only when N ≤ D")
def needs_n_at_most_d(right, W, X, y, reg):
    """It runs, or comes out right, only when there are no more examples than features. Perhaps an
    index that counts the examples is used on an axis of length D: check the shape of each array
    that you index."""
    return right(W + 0 * W[len(X) - 1], X, y, reg)
