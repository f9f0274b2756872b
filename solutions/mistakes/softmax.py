"""Likely mistakes in the small exercises of 04_softmax."""

import numpy as np

from hingelab.checks.catalogue import mistake


def normalized(scores, axis=-1):
    """Softmax just as the formula has it, with no shift."""
    with np.errstate(all="ignore"):
        return np.exp(scores) / np.exp(scores).sum(axis=axis, keepdims=True)


def surprise(probability):
    with np.errstate(all="ignore"):
        return -np.log(probability)


def shifted_rows(amount):
    @mistake("softmax_probabilities", title="The exponentials overflow")
    def no_max_shift(right, scores):
        """Ordinary scores work, but large or widely spread ones give nan: exp overflows above about
        709. Either the scores are not shifted, or the shift leaves some above 0, as a row's mean or
        minimum does. Shift each row so that its largest score is 0."""
        return normalized(scores - amount(scores))

    return no_max_shift


rows_unshifted = shifted_rows(lambda scores: 0)
rows_less_minimum = shifted_rows(lambda scores: scores.min(axis=1, keepdims=True))
rows_less_mean = shifted_rows(lambda scores: scores.mean(axis=1, keepdims=True))
rows_less_first = shifted_rows(lambda scores: scores[:, :1])
rows_less_overall_mean = shifted_rows(lambda scores: scores.mean())


@mistake("softmax_probabilities", title="One shift for all the examples")
def global_max_shift(right, scores):
    """A row gives nan when another row has much larger scores. Subtracting one maximum from the
    whole table does that: all of the low row underflows to 0. Each row needs its own."""
    return normalized(scores - scores.max())


@mistake("softmax_probabilities", title="Very negative scores break it")
def max_starts_at_zero(right, scores):
    """Large scores work, but a row of very negative ones gives nan, as if it were never shifted.
    Either your search for the maximum starts from 0, or you shift only when the scores are large.
    Shift every row by its own largest score."""
    return normalized(scores - scores.max(axis=1, keepdims=True, initial=0))


@mistake("softmax_probabilities")
def wrong_axis(right, scores):
    """One row's probabilities depend on the other rows, as they do when a maximum or a sum runs
    down the columns. Each row is one example, and its classes share the probability. Look at the
    axis of both."""
    return right(scores.T).T


@mistake("softmax_probabilities")
def wrong_axis__in_the_sum(right, scores):
    """The same, in the sum alone."""
    return normalized(scores - scores.max(axis=1, keepdims=True), axis=0)


@mistake("softmax_probabilities")
def wrong_axis__in_the_maximum(right, scores):
    """The same, in the maximum alone."""
    return normalized(scores - scores.max(axis=0))


@mistake("softmax_probabilities", title="One total for the whole table")
def one_total_for_all(right, scores):
    """The whole table adds up to 1, but each row should. You seem to divide by the total of all
    the entries. Give the sum an axis, so that each row has its own."""
    return normalized(scores - scores.max(axis=1, keepdims=True), axis=None)


@mistake("softmax_probabilities")
def one_total_for_all__and_one_maximum(right, scores):
    """The same, with one maximum too."""
    return normalized(scores - scores.max(), axis=None)


@mistake("softmax_probabilities")
def not_normalized(right, scores):
    """The largest entry of each row is 1, so the rows add up to more than 1. These are the
    exponentials of the shifted scores. They still need dividing by their row's total."""
    return np.exp(scores - scores.max(axis=1, keepdims=True))


@mistake("two_class_probability", title="The other class's probability")
def other_class(right, z):
    """Your probability falls as class 1 pulls ahead, so it is the probability of class 0. Look at
    the sign of the exponent."""
    return right(-z)


def shifted_example(amount, through_the_probability):
    @mistake("cross_entropy_loss", title="The exponentials overflow")
    def no_max_shift(right, scores, label):
        """Ordinary scores work, but large or widely spread ones give inf or nan: exp overflows
        above about 709. Either the scores are not shifted, or the shift leaves some above 0, as
        their mean, their minimum or the true class's score does. The largest should become 0."""
        shifted = scores - amount(scores, label)
        if through_the_probability:
            return surprise(normalized(shifted)[label])
        return -shifted[label] + np.log(np.exp(shifted).sum())

    return no_max_shift


SHIFTS = {
    "nothing": lambda scores, label: 0,
    "minimum": lambda scores, label: scores.min(),
    "mean": lambda scores, label: scores.mean(),
    "first": lambda scores, label: scores[0],
    "true": lambda scores, label: scores[label],
}
less_nothing, less_minimum, less_mean, less_first, less_true = (
    shifted_example(amount, through_the_probability=False) for amount in SHIFTS.values()
)
p_less_nothing, p_less_minimum, p_less_mean, p_less_first, p_less_true = (
    shifted_example(amount, through_the_probability=True) for amount in SHIFTS.values()
)


@mistake("cross_entropy_loss", title="Very negative scores break it")
def max_starts_at_zero__in_one_example(right, scores, label):
    """Large scores work, but very negative ones give inf or nan, as if they were never shifted.
    Either your search for the maximum starts from 0, or you shift only when the scores are large.
    Always shift by the largest score."""
    shifted = scores - scores.max(initial=0)
    return -shifted[label] + np.log(np.exp(shifted).sum())


@mistake("cross_entropy_loss")
def log_of_zero(right, scores, label):
    """The loss is right when the true class is 720 behind, so nothing overflows, but infinite when
    it is 1000 behind. Its probability has then underflowed to 0, so look for its log. Use the
    second form of the loss, which needs no probability."""
    return surprise(normalized(scores - scores.max())[label])


def padded_log(epsilon):
    @mistake("cross_entropy_loss", title="The loss has a ceiling")
    def epsilon_in_log(right, scores, label):
        """The loss falls short when the true class is far behind. It matches a probability that is
        kept away from 0, by adding a small number or by clipping, which also caps the loss. Use
        the second form of the loss, which needs no probability."""
        return surprise(normalized(scores - scores.max())[label] + epsilon)

    return epsilon_in_log


def padded_estimate(epsilon):
    @mistake("kl_divergence", title="The divergence has a ceiling")
    def epsilon_in_log(right, p, q):
        """The result falls short when q has a tiny entry. It matches a q that is kept away from 0,
        by adding a small number or by clipping. No entry of q is 0, so use it as it is, and leave
        out only the terms in which p is 0."""
        return right(p, q + epsilon)

    return epsilon_in_log


EPSILONS = [10.0**-power for power in (*range(5, 17), 20, 30)] + [2.0**-23, 2.0**-52]
padded_logs = [padded_log(epsilon) for epsilon in (1e-3, 1e-4, *EPSILONS, 1e-100, 1e-300)]
padded_estimates = [padded_estimate(epsilon) for epsilon in EPSILONS]


@mistake("cross_entropy_loss", "softmax_score_gradient", title="Divided by the number of classes")
def mean_over_classes__in_one_example(right, values, label):
    """The result is too small by a factor of the number of classes, as if it were divided by the
    length of the array. That array holds one example, and only the examples are ever averaged."""
    return right(values, label) / len(values)


@mistake("cross_entropy_loss", title="A mean in place of the total")
def mean_for_total(right, scores, label):
    """The loss is too small by the log of the number of classes, as it is when the exponentials
    are averaged. They are added up."""
    return right(scores, label) - np.log(len(scores))


@mistake("cross_entropy_loss", title="Only one term is shifted")
def shift_in_one_term(right, scores, label):
    """The loss is too small by exactly the largest score. The total seems to use the shifted
    scores, and the true class its original score. The shift cancels only if both terms have it."""
    return right(scores, label) - scores.max()


@mistake("cross_entropy_loss")
def loss_sign_flipped(right, scores, label):
    """The loss has the right size but is negative. The log of a probability is never above 0, so
    the loss is its opposite."""
    return -right(scores, label)


@mistake("cross_entropy_loss")
def log_missing(right, scores, label):
    """You returned the true class's probability, or its negative. The loss is the surprise at that
    probability, so a logarithm is missing."""
    return np.exp(-right(scores, label))


@mistake("cross_entropy_loss")
def log_missing__negated(right, scores, label):
    """You returned the true class's probability, or its negative. The loss is the surprise at that
    probability, so a logarithm is missing."""
    return -np.exp(-right(scores, label))


@mistake("cross_entropy_loss", "softmax_initial_loss", "kl_divergence")
def wrong_log_base(right, *arguments):
    """The result is about 1.44 times too large, as it is with logarithms to base 2. This course
    uses the natural logarithm."""
    return right(*arguments) / np.log(2)


@mistake("cross_entropy_loss", "softmax_initial_loss", "kl_divergence")
def wrong_log_base__ten(right, *arguments):
    """The result is about 2.3 times too small, as it is with logarithms to base 10. This course
    uses the natural logarithm."""
    return right(*arguments) / np.log(10)


@mistake("softmax_initial_loss")
def loss_sign_flipped__at_the_start(right, num_classes):
    """Your loss is negative. The log of a probability is never above 0, and the loss is its
    opposite. Count your minus signs."""
    return -right(num_classes)


@mistake("softmax_initial_loss")
def log_missing__at_the_start(right, num_classes):
    """That is the probability that each class gets. The loss is the surprise at that probability,
    so one step is left."""
    return 1 / num_classes


@mistake("softmax_initial_loss", title="The true class is left out")
def rivals_only(right, num_classes):
    """Your total seems to leave out the true class, as the SVM's sum does. Softmax shares the
    probability among all the classes."""
    return right(num_classes - 1)


@mistake("kl_divergence")
def log_of_zero__times_zero(right, p, q):
    """The result is nan when p has a 0 in it. NumPy gives that for 0 times the log of 0, and for 0
    divided by 0. Leave those classes out before you take the log."""
    return right(p, q) if p.all() else np.nan


@mistake("kl_divergence")
def distributions_swapped(right, p, q):
    """Your result is the divergence in the other direction. The terms are weighted by the target p,
    and p is also on top of the fraction."""
    with np.errstate(all="ignore"):
        return right(q, p)


@mistake("kl_divergence")
def ratio_inverted(right, p, q):
    """The result has the right size but is negative, which a divergence never is. Either the
    fraction is upside down, or there is a spare minus sign."""
    return -right(p, q)


@mistake("kl_divergence")
def entropy_not_subtracted(right, p, q):
    """The result is above 0 even when q equals p. It is the cross-entropy, which includes the
    surprise that p itself leaves. The divergence is only the extra part."""
    return p @ surprise(q)


@mistake("kl_divergence", title="Divided by the number of classes")
def mean_over_classes(right, p, q):
    """The result is too small by a factor of the number of classes. The weights p already make
    the sum an average, so it needs no further division."""
    return right(p, q) / len(p)
