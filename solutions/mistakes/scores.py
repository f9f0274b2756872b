"""Likely mistakes in 01_scores. Students read the docstrings."""

import numpy as np

from hingelab.checks.catalogue import mistake


@mistake("linear_scores")
def bias_missing(right, W, b, X):
    """Your scores are the dot products alone. Each class also has a bias, which is added to its
    score for every example."""
    return right(W, 0 * b, X)


@mistake("linear_scores")
def bias_subtracted(right, W, b, X):
    """Your scores move the wrong way with the bias. A positive bias is a head start: check its
    sign against the table worked by hand."""
    return right(W, -b, X)


@mistake("predict_labels")
def lowest_score_chosen(right, scores):
    """You chose each example's lowest-scoring class. A high score means a good match, so look for
    the other end of the row."""
    return right(-scores)


@mistake("predict_labels", title="Scores in place of labels")
def score_not_label(right, scores):
    """You returned the highest scores themselves. A prediction is a class, so find the position
    in each row at which that score stands."""
    return scores.max(axis=1)


@mistake("predict_labels", title="Classes counted from 1")
def labels_from_one(right, scores):
    """Every prediction is one too high. Classes are numbered from 0, like the columns of an
    array."""
    return right(scores) + 1


@mistake("fold_bias")
def bias_row_first(right, W, b):
    """Your biases are in the first row. The constant 1 is the last feature of an example, so ask
    which row of the weights it multiplies."""
    return np.roll(right(W, b), 1, axis=0)


@mistake("fold_bias", title="Ones in place of the biases")
def ones_for_bias(right, W, b):
    """Your new row is all ones. The ones belong to the examples; the weights need the numbers
    that those ones are multiplied by."""
    return right(W, np.ones_like(b))


@mistake("error_rate", title="The accuracy, not the error rate")
def accuracy_not_error(right, scores, y):
    """You returned the fraction that is right, which is the accuracy. A loss counts what is
    wrong, so turn the comparison around."""
    return 1 - right(scores, y)


@mistake("error_rate", title="N times too large")
def not_averaged__errors(right, scores, y):
    """You returned the number of errors. A rate is that number as a fraction of all the
    examples."""
    return right(scores, y) * len(y)


@mistake("error_rate", title="Divided by C in place of N")
def divided_by_classes(right, scores, y):
    """Your result is the number of errors divided by C, the number of classes. A rate is a
    fraction of the examples: check which axis you took the count from."""
    return right(scores, y) * len(y) / scores.shape[1]


@mistake("error_rate", title="Divided by the number of classes")
def mean_over_classes(right, scores, y):
    """Your result is too small by a factor of the number of classes, as it is after a division by
    the size of the whole table. Each example is right or wrong once."""
    return right(scores, y) / scores.shape[1]


@mistake("error_rate", title="A percentage, not a fraction")
def percent_not_fraction(right, scores, y):
    """Your result is 100 times too large, as a percentage would be. Return a fraction from 0
    to 1."""
    return 100 * right(scores, y)


@mistake("signed_scores", "binary_hinge_loss")
def bias_missing__two_classes(right, w, b, X, y):
    """Your result is what a bias of 0 would give. The score is the dot product plus the bias:
    check that you use b."""
    return right(w, 0.0, X, y)


@mistake("signed_scores", "binary_hinge_loss")
def labels_ignored(right, w, b, X, y):
    """Your result is what you would get if every label were +1. A negative example is right when
    its score is negative, so its label has to flip the sign of its score."""
    return right(w, b, X, np.ones_like(y))


@mistake("signed_scores", "binary_hinge_loss", title="The label does not reach the bias")
def bias_outside_label(right, w, b, X, y):
    """The label flips your dot product, but not your bias. It should multiply the whole score,
    so check your brackets."""
    return right(np.append(w, b), 0.0, np.column_stack([X, y]), y)


@mistake("signed_scores", "binary_hinge_loss")
def sign_flipped(right, w, b, X, y):
    """Your signed scores enter with the wrong sign, so examples on the right side count as
    wrong. Follow one row of the table by hand, and compare each sign with yours."""
    return right(w, b, X, -y)


@mistake("signed_scores", title="Every value is 1 too low")
def threshold_subtracted(right, w, b, X, y):
    """Every value is 1 too low. Return only the left-hand side of the constraint, and leave the
    comparison with 1 to the caller."""
    return right(w, b, X, y) - 1


@mistake("boundary_distances", title="Negative distances")
def distance_signed(right, w, b, X):
    """Your distances are negative on one side of the boundary. The sign of a score says which
    side a point is on, and a distance should not."""
    return right(w, b, X) * np.sign(X @ w + b)


@mistake("boundary_distances", title="Not divided by the length of w")
def length_missing(right, w, b, X):
    """You returned the sizes of the scores, which grow with w even when the boundary stays put.
    Step 2 of the derivation shows how to turn a score into a distance."""
    return right(w, b, X) * np.linalg.norm(w)


@mistake("boundary_distances")
def bias_missing__distances(right, w, b, X):
    """Your distances are to a parallel boundary through the origin. The bias moves the boundary,
    so it belongs in the score."""
    return right(w, 0.0, X)


@mistake("boundary_distances", "margin_width", title="Divided by the squared length")
def length_squared(right, w, *others):
    """Your result is what dividing by the squared length of w gives. The sum of the squares still
    needs its square root: the length of [3, 4] is 5, not 25."""
    return right(w, *others) / np.linalg.norm(w)


@mistake("boundary_distances", "margin_width", title="Another kind of length")
def length_not_euclidean(right, w, *others):
    """You measured w by adding up the sizes of its entries. Its length comes from Pythagoras: for
    [3, 4] it is 5, not 7."""
    return right(w, *others) * np.linalg.norm(w) / np.abs(w).sum()


@mistake("margin_width", title="Half of the street")
def half_margin(right, w):
    """You found the distance from the boundary to one edge of the street. The margin runs from
    one edge to the other."""
    return right(w) / 2


@mistake("margin_width", title="Multiplied by the length of w")
def length_multiplied(right, w):
    """Your margin grows with w. Larger weights make the score climb faster, so it gets from -1
    to +1 in a shorter distance: look at the distance formula again."""
    return right(w) * (w @ w)


@mistake("binary_hinge_loss", title="N times too large")
def not_averaged__hinge(right, w, b, X, y):
    """Your loss is N times too large, so it looks like a sum over the examples. It should be
    their mean."""
    return right(w, b, X, y) * len(y)


@mistake("binary_hinge_loss", title="Divided by D in place of N")
def divided_by_features(right, w, b, X, y):
    """Your loss is what dividing by D, the number of features, in place of N would give. Each row
    of X is one example: check which axis you took N from."""
    return right(w, b, X, y) * len(y) / len(w)


@mistake("binary_hinge_loss")
def hinge_missing(right, w, b, X, y):
    """Examples that are clear of the street lower your loss, and cancel the others. No example
    may cost less than 0, so apply the hinge to each one."""
    return np.mean(1 - y * (X @ w + b))


@mistake("binary_hinge_loss")
def hinge_after_mean(right, w, b, X, y):
    """Your loss is what averaging first and applying the hinge afterwards gives, so good examples
    cancel bad ones. Find each example's own loss before you take the mean."""
    return max(0, np.mean(1 - y * (X @ w + b)))


@mistake("binary_hinge_loss")
def margin_missing(right, w, b, X, y):
    """Only misclassified examples pay in your loss, and each pays 1 too little. The hinge bends
    at a signed score of 1, not 0."""
    return np.mean(np.maximum(0, -y * (X @ w + b)))


@mistake("binary_hinge_loss", title="The largest loss, not the mean")
def largest_not_mean(right, w, b, X, y):
    """You returned the worst example's shortfall. Either a maximum stands where the mean belongs,
    or you used np.max, whose second argument is an axis; np.maximum compares entry by entry."""
    return np.max(1 - y * (X @ w + b))
