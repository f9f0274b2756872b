"""Likely mistakes in 03_regularization. Students read the docstrings."""

import numpy as np

from hingelab.checks.catalogue import mistake

SQUARES = ("l2_penalty", "l2_penalty_without_bias")
KINKED = ("l1_penalty", "elastic_net_penalty")


@mistake("smallest_safe_factor")
def ratio_inverted(right, lead, delta):
    """Your factor grows with the lead. A larger lead leaves more room to shrink, so it should
    give a smaller factor: solve your equation for c again."""
    return 1 / right(lead, delta)


@mistake("smallest_safe_factor", title="Right only when Δ = 1")
def delta_ignored(right, lead, delta):
    """Your formula is right only when delta is 1. The scaled lead has to reach whatever delta is
    passed in."""
    return right(lead, 1.0)


@mistake("smallest_safe_factor", title="A difference, not a factor")
def lead_shifted(right, lead, delta):
    """You took the difference between the lead and delta. Scaling the weights multiplies the
    lead, so write down the lead under c times W and start from there."""
    return lead - delta


@mistake(*SQUARES, title="Half of the penalty")
def penalty_halved(right, W):
    """Your value and gradient agree with each other, but both are half of what is asked. Some
    books put ½ in front of the sum of squares; this course does not."""
    value, gradient = right(W)
    return value / 2, gradient / 2


@mistake(*SQUARES, while_right=["value"], title="Half of the penalty's slope")
def penalty_gradient_half(right, W):
    """Your value is right, but your gradient is half as large as it should be. Differentiate the
    square of a single weight, and see what comes down in front."""
    value, gradient = right(W)
    return value, gradient / 2


@mistake(*SQUARES, while_right=["gradient"], title="The penalty is halved, but its gradient is not")
def penalty_gradient_double(right, W):
    """Your gradient is right, but your value is halved, so the gradient is twice its slope. This
    course puts no ½ in front of the sum of squares."""
    value, gradient = right(W)
    return value / 2, gradient


@mistake(*SQUARES, title="A square root too many")
def root_taken(right, W):
    """Your value is the square root of the penalty, which is what a norm gives. The L2 penalty is
    the sum of squares itself."""
    value, gradient = right(W)
    return np.sqrt(value), gradient


@mistake("l2_penalty", title="Squared after adding up")
def sum_squared(right, W):
    """Your value is the square of the weights' total, in which opposite signs cancel. Square each
    weight first."""
    return W.sum() ** 2, right(W)[1]


@mistake("l2_penalty", title="A matrix norm")
def matrix_norm__l2(right, W):
    """Your value matches np.linalg.norm with an order of 2, squared. For a matrix, that measures
    its greatest stretch, which is another thing. Work on the entries directly."""
    return np.linalg.norm(W, 2) ** 2, right(W)[1]


@mistake("l2_penalty", *KINKED)
def mean_over_weights(right, W, *beta):
    """Your value is too small by a factor of the number of weights, as a mean would be. A penalty
    is a sum: only the data loss is averaged."""
    value, gradient = right(W, *beta)
    return value / W.size, gradient


@mistake("l2_penalty", *KINKED)
def mean_over_weights__both(right, W, *beta):
    """Your value and gradient are too small by a factor of the number of weights, as for a mean.
    A penalty is a sum: only the data loss is averaged."""
    value, gradient = right(W, *beta)
    return value / W.size, gradient / W.size


@mistake("l2_price_of_spreading")
def one_weight_charged(right, n):
    """You found the charge for one of the weights. The penalty adds up the charges of all n."""
    return right(n) / n


@mistake("l2_price_of_spreading")
def spreading_ignored(right, n):
    """Your price is always 1, which is the total of the weights, and also that total squared. L2
    squares each weight before adding up: try n = 2 by hand."""
    return 1.0


@mistake("l2_price_of_spreading", title="A square root too many")
def root_taken__spreading(right, n):
    """You found the length of the weight vector. The L2 penalty is the sum of squares, with no
    square root."""
    return np.sqrt(right(n))


@mistake("l1_penalty")
def absolute_value_missing(right, W):
    """Negative weights lower your value. Each weight is charged by its size, whatever its
    sign."""
    return W.sum(), right(W)[1]


@mistake("l1_penalty")
def absolute_value_of_sum(right, W):
    """You added up the weights before dropping the sign, so opposite signs cancel. Take each
    weight's absolute value first."""
    return abs(W.sum()), right(W)[1]


@mistake("l1_penalty", title="A matrix norm")
def matrix_norm__l1(right, W):
    """Your value counts only the heaviest column, as np.linalg.norm does for a matrix with an
    order of 1. Work on the entries directly, and count them all."""
    return np.linalg.norm(W, 1), right(W)[1]


@mistake(*KINKED)
def slope_always_positive(right, W, *beta):
    """You gave the absolute value a slope of +1 at negative weights too. Look at the left arm of
    the V: raising a negative weight lowers its charge."""
    value, gradient = right(W, *beta)
    return value, gradient - np.sign(W) + 1


@mistake(*KINKED)
def negative_slope_missing(right, W, *beta):
    """You gave the absolute value no slope at negative weights, as if it were a hinge. The V
    rises on both sides of 0, so its left arm has a slope too."""
    value, gradient = right(W, *beta)
    return value, gradient + (W < 0)


@mistake(*KINKED, title="Sizes in place of slopes")
def size_for_slope(right, W, *beta):
    """Your gradient holds the absolute values themselves. It needs their slopes, and each arm of
    the V is equally steep all the way along."""
    value, gradient = right(W, *beta)
    return value, gradient - np.sign(W) + np.abs(W)


@mistake(*KINKED, title="A slope at 0")
def slope_at_zero__positive(right, W, *beta):
    """Your gradient is +1 where a weight is exactly 0, which would push it off zero again. This
    course uses a slope of 0 at the kink, so there are three cases, not two."""
    value, gradient = right(W, *beta)
    return value, gradient + (W == 0)


@mistake(*KINKED, title="A slope at 0")
def slope_at_zero__negative(right, W, *beta):
    """Your gradient is -1 where a weight is exactly 0, which would push it off zero again. This
    course uses a slope of 0 at the kink, so there are three cases, not two."""
    value, gradient = right(W, *beta)
    return value, gradient - (W == 0)


@mistake(*KINKED, title="Not a number at 0")
def divided_by_zero_weight(right, W, *beta):
    """Your gradient is not a number where a weight is exactly 0. Dividing a weight by its own size
    does that, since it gives 0 / 0. Find the slope without dividing."""
    value, gradient = right(W, *beta)
    return value, np.where(W == 0, np.nan, gradient)


@mistake("elastic_net_penalty", title="Right only when β = 1")
def beta_ignored(right, W, beta):
    """Your results are right only when beta is 1. It sets how much the squares count, in both the
    value and the gradient."""
    return right(W, 1.0)


@mistake("elastic_net_penalty", while_right=["value"], title="β is missing from the gradient")
def beta_missing_from_gradient(right, W, beta):
    """Your value is right, but your gradient does not depend on beta. A constant factor stays
    with its term when you differentiate."""
    return right(W, beta)[0], right(W, 1.0)[1]


@mistake("elastic_net_penalty", title="β multiplies both terms")
def beta_on_both(right, W, beta):
    """Your beta multiplies the absolute values as well as the squares. It belongs to the squares
    alone, so check your brackets."""
    return tuple(beta * part for part in right(W, 1.0))


@mistake("elastic_net_penalty", title="β multiplies the wrong term")
def beta_on_absolute_values(right, W, beta):
    """Your beta multiplies the absolute values, and not the squares. Books differ on this; here
    it goes with the squares."""
    return np.sum(W**2 + beta * np.abs(W)), 2 * W + beta * np.sign(W)


@mistake("elastic_net_penalty", while_right=["value"], title="Half of the penalty's slope")
def penalty_gradient_half__elastic(right, W, beta):
    """Your value is right, but the squares add only half of their slope to your gradient.
    Differentiate the square of a single weight, and see what comes down in front."""
    return right(W, beta)[0], right(W, beta / 2)[1]


@mistake("elastic_net_penalty", title="The L1 slope is missing")
def l1_gradient_missing(right, W, beta):
    """Your gradient has the slope of the squares alone. The absolute values have a slope too,
    which you found in the L1 exercise."""
    value, gradient = right(W, beta)
    return value, gradient - np.sign(W)


@mistake("l2_penalty_without_bias")
def bias_charged(right, W):
    """You returned the plain L2 penalty of all of W. Either the last row is not left out, or it is
    cleared in an array that the value and the gradient do not use."""
    return np.sum(W**2), 2 * W


@mistake("l2_penalty_without_bias", while_right=["value"])
def bias_in_gradient(right, W):
    """Your value spares the biases, but your gradient still pulls on them. The value does not
    change when a bias moves, so what is its slope along that row?"""
    return right(W)[0], 2 * W


@mistake("l2_penalty_without_bias", while_right=["gradient"])
def bias_in_value(right, W):
    """Your gradient spares the biases, but your value still charges them. Leave the last row out
    of the sum as well."""
    return np.sum(W**2), right(W)[1]


@mistake("l2_penalty_without_bias")
def first_row_spared(right, W):
    """You spared the first row. The constant 1 is the last feature of an example, so the biases
    are at the other end of W."""
    value, gradient = right(W[::-1])
    return value, gradient[::-1]


@mistake("l2_penalty_without_bias")
def last_column_spared(right, W):
    """You spared the last column, which is one class's template. Lectures that store W as (C, D)
    keep the biases there, but ours is (D, C), and they form a row."""
    value, gradient = right(W.T)
    return value, gradient.T


@mistake("matching_reg")
def strength_raised(right, reg, delta):
    """Your strength grows with delta. Larger leads need larger weights, whose penalty already
    grows faster than the data loss, so the strength must move the other way."""
    return right(reg, 1 / delta)


@mistake("matching_reg", title="The data loss grows too")
def data_loss_growth_ignored(right, reg, delta):
    """Your strength keeps the term λR exactly as it was. But the data loss has grown, and the two
    terms stay in balance only if they grow by the same factor."""
    return right(reg, delta**2)


@mistake("matching_reg")
def strength_unchanged(right, reg, delta):
    """You kept the same strength. The data loss and the penalty grow by different factors, as the
    table shows, and the strength has to make up the difference."""
    return reg
