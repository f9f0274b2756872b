"""Mistakes particular to the multiclass hinge and its square."""

import numpy as np

from hingelab.checks.catalogue import mistake


def gaps_and_truth(W, X, y):
    """Each score less the true class's, and a table that marks the true classes."""
    scores, truth = X @ W, np.eye(W.shape[1])[y]
    return scores - np.sum(scores * truth, axis=1, keepdims=True), truth


def objective(W, X, reg, terms, slopes):
    return terms.sum() / len(X) + reg * np.sum(W**2), X.T @ slopes / len(X) + 2 * reg * W


def balanced(slopes, truth):
    """The rivals' slopes, with the opposite of their sum for the true class."""
    rivals = slopes * (1 - truth)
    return rivals - truth * rivals.sum(axis=1, keepdims=True)


def hinge(W, X, reg, margins, truth):
    return objective(W, X, reg, np.maximum(0, margins) * (1 - truth), balanced(margins > 0, truth))


@mistake("hinge", "squared_hinge", title="The true class counts as a rival")
def true_class_counted(right, W, X, y, reg):
    """The loss is exactly 1 too large. Most likely the true class is compared with itself, and so
    falls short by Δ in every example. Leave it out of the sum, and check that a line which does so
    takes effect before you add up."""
    loss, dW = right(W, X, y, reg)
    return loss + 1, dW


@mistake("hinge")
def true_class_counted__in_the_count(right, W, X, y, reg):
    """The same, where the true class also counts itself among its rivals."""
    loss, dW = right(W, X, y, reg)
    return loss + 1, dW - X.T @ gaps_and_truth(W, X, y)[1] / len(X)


@mistake("squared_hinge")
def true_class_counted__in_the_sum(right, W, X, y, reg):
    """The same, for the squared hinge."""
    loss, dW = right(W, X, y, reg)
    return loss + 1, dW - 2 * X.T @ gaps_and_truth(W, X, y)[1] / len(X)


@mistake("hinge", title="The true class is pulled once too often")
def true_class_counted_in_gradient(right, W, X, y, reg):
    """In dW, the true class is pulled once too often for every example. Either it is counted among
    its own active rivals, or it gets a -1 on top of their count."""
    loss, dW = right(W, X, y, reg)
    return loss, dW - X.T @ gaps_and_truth(W, X, y)[1] / len(X)


@mistake("hinge", title="Δ is outside the hinge")
def delta_outside_hinge(right, W, X, y, reg):
    """Every rival costs at least Δ, even one that is far behind. Either Δ is added after the
    maximum with 0, where it belongs inside, or the maximum is taken with Δ in place of 0."""
    gaps, truth = gaps_and_truth(W, X, y)
    terms = (np.maximum(0, gaps) + 1) * (1 - truth)
    return objective(W, X, reg, terms, truth)[0], right(W, X, y, reg)[1]


@mistake("hinge")
def delta_outside_hinge__every_rival_pushed(right, W, X, y, reg):
    """The same, with a gradient that takes every positive term for a violation."""
    gaps, truth = gaps_and_truth(W, X, y)
    terms = (np.maximum(0, gaps) + 1) * (1 - truth)
    return objective(W, X, reg, terms, balanced(terms > 0, truth))


@mistake("hinge")
def delta_outside_hinge__consistent(right, W, X, y, reg):
    """The same, with the true gradient of that loss."""
    gaps, truth = gaps_and_truth(W, X, y)
    loss, dW = hinge(W, X, reg, gaps, truth)
    return loss + W.shape[1] - 1, dW


@mistake("hinge", title="Δ is missing")
def delta_missing(right, W, X, y, reg):
    """A rival costs nothing as soon as it is behind at all. The true class must lead by Δ = 1, so
    Δ belongs in every term."""
    return hinge(W, X, reg, *gaps_and_truth(W, X, y))


@mistake("hinge", title="The two scores are exchanged")
def margin_sign_flipped(right, W, X, y, reg):
    """The loss rises when the true class pulls ahead. The difference of the two scores is the
    wrong way round: ask which of them should be the larger."""
    gaps, truth = gaps_and_truth(W, X, y)
    return hinge(W, X, reg, 1 - gaps, truth)


@mistake("hinge")
def hinge_missing(right, W, X, y, reg):
    """Rivals that are far behind lower the loss, which can even turn negative. A margin that is
    met must cost exactly 0: clip each term before you add them up."""
    gaps, truth = gaps_and_truth(W, X, y)
    return objective(W, X, reg, (gaps + 1) * (1 - truth), truth)[0], right(W, X, y, reg)[1]


@mistake("hinge")
def every_rival_pushed(right, W, X, y, reg):
    """dW pushes every rival down, even one whose margin is met. Only a term that costs something
    has a slope. If you test the terms after clipping them, note that all are then at least 0."""
    gaps, truth = gaps_and_truth(W, X, y)
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, balanced(1, truth))[1]


@mistake("hinge", title="The true class is pulled only once")
def true_class_minus_one(right, W, X, y, reg):
    """In dW the rivals are pushed rightly, but the true class is pulled at most once per example.
    Its score appears in every violated margin, so it collects a share from each of them."""
    gaps, truth = gaps_and_truth(W, X, y)
    slopes = (gaps > -1) * (1 - truth) - truth
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, slopes)[1]


@mistake("hinge")
def true_class_minus_one__if_violated(right, W, X, y, reg):
    """The same, but only for examples with a violation."""
    gaps, truth = gaps_and_truth(W, X, y)
    rivals = (gaps > -1) * (1 - truth)
    slopes = rivals - truth * rivals.any(axis=1, keepdims=True)
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, slopes)[1]


@mistake("hinge", title="The true class is never pulled up")
def true_class_gradient_missing(right, W, X, y, reg):
    """dW pushes the rivals down, but never pulls the true class up. Each violated margin holds two
    scores, so it adds to two columns of dW."""
    gaps, truth = gaps_and_truth(W, X, y)
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, (gaps > -1) * (1 - truth))[1]


@mistake("squared_hinge", title="The true class is never pulled up")
def true_class_gradient_missing__squared(right, W, X, y, reg):
    """dW pushes the rivals down, but never pulls the true class up. Each violated margin holds two
    scores, so it adds to two columns of dW."""
    gaps, truth = gaps_and_truth(W, X, y)
    slopes = 2 * np.maximum(0, gaps + 1) * (1 - truth)
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, slopes)[1]


@mistake("hinge", title="The true class's count became 1")
def count_stored_as_boolean(right, W, X, y, reg):
    """In dW the true class is pushed the same way as its rivals, and only once. Its negative count
    has turned into a 1, as it does when it is written into an array of True and False. Turn that
    array into floats first."""
    gaps, truth = gaps_and_truth(W, X, y)
    slopes = balanced(gaps > -1, truth) != 0
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, slopes)[1]


@mistake("hinge", title="Larger violations get larger slopes")
def margins_as_slopes(right, W, X, y, reg):
    """dW weighs each violation by its size. The hinge is a straight line once it is above 0, so
    every violated margin has the same slope, however large it is."""
    gaps, truth = gaps_and_truth(W, X, y)
    slopes = balanced(np.maximum(0, gaps + 1), truth)
    return right(W, X, y, reg)[0], objective(W, X, reg, gaps, slopes)[1]


@mistake("hinge")
def kink_inconsistent(right, W, X, y, reg):
    """`>=` for the rivals and `>` for the true class. The checks try a margin of exactly 0."""
    loss, dW = right(W, X, y, reg)
    return loss, dW + X.T @ (gaps_and_truth(W, X, y)[0] == -1) / len(X)


def squared_hinge(W, X, reg, margins, truth):
    violations = np.maximum(0, margins) * (1 - truth)
    return objective(W, X, reg, violations**2, balanced(2 * violations, truth))


@mistake("squared_hinge", title="Δ is missing")
def delta_missing__squared(right, W, X, y, reg):
    """A rival costs nothing as soon as it is behind at all. The true class must lead by Δ = 1, so
    Δ belongs in every term."""
    return squared_hinge(W, X, reg, *gaps_and_truth(W, X, y))


@mistake("squared_hinge", title="Δ is outside the hinge")
def delta_outside_hinge__squared(right, W, X, y, reg):
    """Every rival costs at least Δ², even one that is far behind. Either Δ is added after the
    maximum with 0, where it belongs inside, or the maximum is taken with Δ in place of 0."""
    gaps, truth = gaps_and_truth(W, X, y)
    return squared_hinge(W, X, reg, np.maximum(0, gaps) + 1, truth)


@mistake("squared_hinge", title="The two scores are exchanged")
def margin_sign_flipped__squared(right, W, X, y, reg):
    """The loss rises when the true class pulls ahead. The difference of the two scores is the
    wrong way round: ask which of them should be the larger."""
    gaps, truth = gaps_and_truth(W, X, y)
    return squared_hinge(W, X, reg, 1 - gaps, truth)


@mistake("squared_hinge")
def not_squared(right, W, X, y, reg):
    """This is the plain hinge loss. Here each violated margin is squared before the sum."""
    gaps, truth = gaps_and_truth(W, X, y)
    return hinge(W, X, reg, gaps + 1, truth)


@mistake("squared_hinge")
def not_squared__loss(right, W, X, y, reg):
    """The same, in the loss alone."""
    gaps, truth = gaps_and_truth(W, X, y)
    return hinge(W, X, reg, gaps + 1, truth)[0], right(W, X, y, reg)[1]


@mistake("squared_hinge")
def plain_hinge_gradient(right, W, X, y, reg):
    """dW treats every violated margin alike, as the plain hinge does. A square is steeper where it
    is larger: apply the chain rule to one squared term."""
    gaps, truth = gaps_and_truth(W, X, y)
    return right(W, X, y, reg)[0], hinge(W, X, reg, gaps + 1, truth)[1]


@mistake("squared_hinge", title="Half of the square's slope")
def square_factor_missing(right, W, X, y, reg):
    """With reg = 0, dW is exactly half of what it should be. Differentiate one squared term by
    hand, and look at the factor in front."""
    loss, dW = right(W, X, y, reg)
    return loss, dW - right(W, X, y, 0.0)[1] / 2


@mistake("squared_hinge")
def squared_after_sum(right, W, X, y, reg):
    """Your loss is what adding up each example's violations and squaring the total gives. Square
    each one alone."""
    gaps, truth = gaps_and_truth(W, X, y)
    terms = np.sum(np.maximum(0, gaps + 1) * (1 - truth), axis=1) ** 2
    return objective(W, X, reg, terms, truth)[0], right(W, X, y, reg)[1]


@mistake("squared_hinge", title="Negative terms are squared")
def squared_before_hinge(right, W, X, y, reg):
    """Rivals that are far behind cost a lot, so negative terms are being squared. Either the
    maximum with 0 is missing, or it comes after the square, where it does nothing. Clip first, and
    then square."""
    gaps, truth = gaps_and_truth(W, X, y)
    return objective(W, X, reg, (gaps + 1) ** 2 * (1 - truth), truth)[0], right(W, X, y, reg)[1]


def worst_rivals(W, X, y):
    """Each example's largest violation in its place, with zeros elsewhere, and the true classes."""
    gaps, truth = gaps_and_truth(W, X, y)
    violations = np.maximum(0, gaps + 1) * (1 - truth)
    return violations * np.eye(W.shape[1])[violations.argmax(axis=1)], truth


@mistake("hinge", title="Only the worst rival counts")
def worst_rival_only(right, W, X, y, reg):
    """When several rivals of an example violate the margin, only the worst one counts. This loss
    adds up all the violations. Check whether you took a maximum where a sum belongs."""
    return hinge(W, X, reg, *worst_rivals(W, X, y))


@mistake("hinge")
def worst_rival_only__loss(right, W, X, y, reg):
    """The same, in the loss alone."""
    return hinge(W, X, reg, *worst_rivals(W, X, y))[0], right(W, X, y, reg)[1]


@mistake("squared_hinge", title="Only the worst rival counts")
def worst_rival_only__squared(right, W, X, y, reg):
    """When several rivals of an example violate the margin, only the worst one counts. This loss
    adds up all the squared violations. Check whether you took a maximum where a sum belongs."""
    return squared_hinge(W, X, reg, *worst_rivals(W, X, y))


@mistake("squared_hinge")
def worst_rival_only__squared_loss(right, W, X, y, reg):
    """The same, in the loss alone."""
    return squared_hinge(W, X, reg, *worst_rivals(W, X, y))[0], right(W, X, y, reg)[1]
