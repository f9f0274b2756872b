"""Mistakes particular to the softmax loss."""

import numpy as np

from hingelab.checks.catalogue import mistake


def softmax(scores):
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def with_data_loss(right, W, X, y, reg, losses):
    return np.mean(losses) + reg * np.sum(W**2), right(W, X, y, reg)[1]


def with_slopes(right, W, X, y, reg, slopes):
    return right(W, X, y, reg)[0], X.T @ slopes / len(X) + 2 * reg * W


def shifted_by(shift, W, X, y, reg):
    scores, truth = X @ W - shift, np.eye(W.shape[1])[y]
    totals = np.exp(scores).sum(axis=1, keepdims=True)
    loss = np.mean(np.log(totals)) - np.sum(scores * truth) / len(X) + reg * np.sum(W**2)
    return loss, X.T @ (np.exp(scores) / totals - truth) / len(X) + 2 * reg * W


def true_probabilities(W, X, y):
    return softmax(X @ W)[range(len(X)), y]


@mistake("softmax")
def no_max_shift(right, W, X, y, reg):
    """exp of the raw scores. The checks move all scores by +1000."""
    return shifted_by(0, W, X, y, reg)


@mistake("softmax")
def no_max_shift__by_the_mean(right, W, X, y, reg):
    """A shift that leaves scores above 0. The checks put one example's scores far apart."""
    return shifted_by(np.mean(X @ W, axis=1, keepdims=True), W, X, y, reg)


@mistake("softmax")
def no_max_shift__by_the_first_score(right, W, X, y, reg):
    """The same. The checks let each class lead in turn."""
    return shifted_by((X @ W)[:, :1], W, X, y, reg)


@mistake("softmax")
def no_max_shift__by_the_true_score(right, W, X, y, reg):
    """The same. The checks tell its overflow from the log of 0."""
    return shifted_by((X @ W)[range(len(X)), y, None], W, X, y, reg)


@mistake("softmax")
def global_max_shift(right, W, X, y, reg):
    """One maximum for the batch. The checks move two examples' scores far apart."""
    return shifted_by(np.max(X @ W), W, X, y, reg)


@mistake("softmax")
def max_starts_at_zero(right, W, X, y, reg):
    """A search for the maximum that starts at 0. The checks move all scores by -1000."""
    return shifted_by(np.max(X @ W, axis=1, keepdims=True, initial=0), W, X, y, reg)


@mistake("softmax")
def log_of_zero(right, W, X, y, reg):
    """The log of an underflowed probability. The checks put the true class 1000 behind."""
    return with_data_loss(right, W, X, y, reg, -np.log(true_probabilities(W, X, y)))


@mistake("softmax")
def log_of_zero__times_zero(right, W, X, y, reg):
    """The same, as 0 × log 0 under a one-hot mask."""
    terms = np.eye(W.shape[1])[y] * np.log(softmax(X @ W))
    return with_data_loss(right, W, X, y, reg, -terms.sum(axis=1))


def padded_log(epsilon):
    @mistake("softmax", title="The loss has a ceiling")
    def epsilon_in_log(right, W, X, y, reg):
        """The loss is a little too small, and most of all where the true class is far behind. It
        matches a small number added inside the log, which caps the loss. Remove it, and use the
        form of the loss that needs no probability."""
        return with_data_loss(right, W, X, y, reg, -np.log(true_probabilities(W, X, y) + epsilon))

    return epsilon_in_log


# The larger ones show on ordinary inputs. The checks see any other make the loss stop growing.
epsilon_3, epsilon_4, epsilon_5, epsilon_7 = map(padded_log, (1e-3, 1e-4, 1e-5, 1e-7))


@mistake("softmax")
def log_missing(right, W, X, y, reg):
    """The loss follows the true class's probability itself. Cross-entropy charges for the
    logarithm of that probability, so that a confident mistake costs without limit."""
    return with_data_loss(right, W, X, y, reg, -true_probabilities(W, X, y))


@mistake("softmax")
def log_missing__and_its_minus(right, W, X, y, reg):
    """The same, without the minus sign either."""
    return with_data_loss(right, W, X, y, reg, true_probabilities(W, X, y))


@mistake("softmax")
def loss_sign_flipped(right, W, X, y, reg):
    """With reg = 0 the loss has the right size, but is negative. The log of a probability is never
    above 0, and a loss should be large when that probability is small."""
    return with_data_loss(right, W, X, y, reg, -right(W, X, y, 0.0)[0])


@mistake("softmax")
def wrong_log_base(right, W, X, y, reg):
    """With reg = 0 the loss is off by a constant factor, which a logarithm to base 2 or 10 gives.
    This course uses the natural logarithm."""
    return with_data_loss(right, W, X, y, reg, right(W, X, y, 0.0)[0] / np.log(2))


@mistake("softmax")
def wrong_log_base__ten(right, W, X, y, reg):
    """The same, to base 10."""
    return with_data_loss(right, W, X, y, reg, right(W, X, y, 0.0)[0] / np.log(10))


def normalised_over(axis, shift_axis, W, X, y, reg):
    scores, truth = X @ W, np.eye(W.shape[1])[y]
    scores = scores - scores.max(axis=shift_axis, keepdims=True)
    log_p = scores - np.log(np.exp(scores).sum(axis=axis, keepdims=True))
    loss = -np.mean(log_p[range(len(X)), y]) + reg * np.sum(W**2)
    return loss, X.T @ (np.exp(log_p) - truth) / len(X) + 2 * reg * W


@mistake("softmax")
def wrong_axis(right, W, X, y, reg):
    """One example's probabilities depend on the other examples. They must add up to 1 along each
    row, across the classes: check the axis of every sum and maximum."""
    return normalised_over(0, 0, W, X, y, reg)


@mistake("softmax")
def wrong_axis__sum_only(right, W, X, y, reg):
    """The same, after a shift along the right axis."""
    return normalised_over(0, 1, W, X, y, reg)


@mistake("softmax")
def wrong_axis__no_axis(right, W, X, y, reg):
    """The same, with one sum for the whole table."""
    return normalised_over(None, 1, W, X, y, reg)


@mistake("softmax")
def wrong_axis__shift_only(right, W, X, y, reg):
    """The same, in the shift alone."""
    return normalised_over(1, 0, W, X, y, reg)


@mistake("softmax")
def wrong_axis__no_axis_at_all(right, W, X, y, reg):
    """The same, with one maximum and one sum for the whole table."""
    return normalised_over(None, None, W, X, y, reg)


@mistake("softmax", title="One probability for every class")
def true_probability_everywhere(right, W, X, y, reg):
    """Every column of dW uses the true class's probability. Each class's column needs the
    probability of that class: check which index picks it."""
    slopes = true_probabilities(W, X, y)[:, None] - np.eye(W.shape[1])[y]
    return with_slopes(right, W, X, y, reg, slopes)


@mistake("softmax", title="The true class is never pulled up")
def true_class_gradient_missing(right, W, X, y, reg):
    """dW pushes every class down, and never pulls the true class up. The true class's score appears
    twice in the loss, once outside the log. Either that term's slope is left out, or it is written
    into a copy that dW does not use."""
    return with_slopes(right, W, X, y, reg, softmax(X @ W))
