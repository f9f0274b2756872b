"""Likely mistakes in the formulas that 04_softmax asks students to derive."""

import numpy as np

from hingelab.checks.catalogue import mistake


@mistake("reg_from_prior", title="N is left out")
def examples_ignored(right, sigma, num_examples):
    """Your λ does not depend on the number of examples. It would suit a sum of losses, but this
    course takes their mean. Whatever you do to one term, do to the other."""
    return right(sigma, 1)


@mistake("reg_from_prior", title="Multiplied by N")
def multiplied_by_examples(right, sigma, num_examples):
    """Your λ grows with the number of examples, but more data should weaken the prior. Check how a
    sum becomes a mean, and that your whole denominator is in brackets."""
    return right(sigma, 1) * num_examples


@mistake("reg_from_prior", title="Twice too large")
def half_missing(right, sigma, num_examples):
    """Your λ is twice too large. Either the 2 under the prior's σ² was dropped, or you matched a
    penalty with a ½ in front, which this course's does not have."""
    return 2 * right(sigma, num_examples)


@mistake("reg_from_prior", title="σ is not squared")
def sigma_not_squared(right, sigma, num_examples):
    """Your λ is off by a factor of sigma. The argument is the standard deviation, and the prior's
    exponent has the variance."""
    return right(sigma, num_examples) * sigma


@mistake("softmax_score_gradient")
def gradient_sign_flipped(right, probabilities, label):
    """Every slope has the wrong sign, so this is the way downhill. Raising a rival's score raises
    the loss, so its slope is positive."""
    return -right(probabilities, label)


@mistake("softmax_score_gradient", title="The true class is never pulled up")
def true_class_gradient_missing(right, probabilities, label):
    """The rivals are right, but the true class has only its share from step 2. Either what step 1
    gives it is left out, or it goes into an array that you do not return."""
    return probabilities.copy()


@mistake("softmax_score_gradient", title="The true class lacks its probability")
def true_class_term_only(right, probabilities, label):
    """The rivals are right, but the true class has only its share from step 1. Its score is in the
    total as well, so step 2 applies to it too."""
    return np.where(np.arange(len(probabilities)) == label, -1.0, probabilities)


@mistake("softmax_score_gradient")
def every_class_lowered(right, probabilities, label):
    """The true class is right, but every rival is too low by 1. Step 1 concerns the true class's
    score alone."""
    return probabilities - 1


@mistake("lead_for_loss")
def lead_of_the_rival(right, loss):
    """Your lead has the right size and the wrong sign. A small loss needs the true class to be
    ahead, so its lead is then positive."""
    return -right(loss)


@mistake("lead_for_loss")
def true_class_left_out_of_total(right, loss):
    """Your lead is just the loss, negated, as if the total held only the rival. It has two terms,
    and the log of a sum is not the sum of the logs."""
    return -loss
