"""Likely mistakes in the small exercises of 02_svm."""

import numpy as np

from hingelab.checks.catalogue import mistake


def terms(scores, label, delta):
    """What is inside each rival's max."""
    return np.delete(scores, label) - scores[label] + delta


@mistake("svm_example_loss", title="The true class counts as a rival")
def true_class_counted(right, scores, label, delta):
    """The loss is always too large by exactly delta. That is what the true class pays if the sum
    includes it, since it ties with itself. Only the rivals should have a term."""
    return right(scores, label, delta) + delta


@mistake("svm_example_loss", title="Right only when Δ = 1")
def delta_ignored(right, scores, label, delta):
    """The loss is right only when delta is 1. The margin seems to be written into your code as a
    number. Use the argument in its place."""
    return right(scores, label, 1.0)


@mistake("svm_example_loss", title="Δ is missing")
def delta_missing(right, scores, label, delta):
    """A rival pays only when it beats the true class, as if the margin were 0. It should also pay
    when it trails by less than delta. Try the scores [13, -7, 11] by hand."""
    return right(scores, label, 0.0)


@mistake("svm_example_loss", title="Δ has the wrong sign")
def delta_subtracted(right, scores, label, delta):
    """A rival pays only when it leads by more than delta, so the margin has the wrong sign. Look
    at the brackets and signs around it: a larger margin should make the loss larger."""
    return right(scores, label, -delta)


@mistake("svm_example_loss", title="Δ is outside the hinge")
def delta_outside_hinge(right, scores, label, delta):
    """Every rival pays at least delta, however far behind it is. Either the margin is added after
    the max with 0, where it belongs inside, or the max is taken with delta in place of 0."""
    return right(scores, label, 0.0) + (len(scores) - 1) * delta


@mistake("svm_example_loss", title="The two scores are exchanged")
def margin_sign_flipped(right, scores, label, delta):
    """Your loss grows as the true class pulls ahead. The two scores in each term seem to be the
    wrong way round: it is a high rival score that should cost."""
    return right(-scores, label, delta)


@mistake("svm_example_loss")
def hinge_missing(right, scores, label, delta):
    """Rivals that are far behind lower your loss, even below 0. Negative terms seem to be added as
    they are. Each must count as 0; note that np.maximum, not np.max, compares entry by entry."""
    return terms(scores, label, delta).sum()


@mistake("svm_example_loss")
def hinge_after_sum(right, scores, label, delta):
    """A rival that is far behind cancels the violation of another. The max with 0 seems to be
    taken once, on the total. Apply it to each rival's term before adding."""
    return max(0.0, terms(scores, label, delta).sum())


@mistake("svm_example_loss", title="Only the worst rival counts")
def worst_rival_only(right, scores, label, delta):
    """When several rivals violate the margin, only the worst one is charged. This loss adds up all
    the violations. Check whether you took a maximum where a sum belongs."""
    return max(0.0, terms(scores, label, delta).max())


@mistake("svm_example_loss", title="Divided by the number of classes")
def mean_over_classes(right, scores, label, delta):
    """The loss is too small by a factor of the number of classes. The violations seem to be
    averaged. Within one example they are added up; only the examples are averaged."""
    return right(scores, label, delta) / len(scores)


@mistake("svm_example_loss")
def mean_over_rivals(right, scores, label, delta):
    """The loss is too small by a factor of the number of rivals. The violations seem to be
    averaged. Within one example they are added up; only the examples are averaged."""
    return right(scores, label, delta) / (len(scores) - 1)


@mistake("car_room_to_fall")
def margin_forgotten(right):
    """After that fall the car would be level with its nearest rival. The loss notices sooner,
    because being ahead is not enough: the lead must be a full margin."""
    return right() + 1


@mistake("car_room_to_fall")
def wrong_rival(right):
    """That is when the cat's term would start to cost. The frog has a higher score, so see what
    its term is doing by then."""
    return 4.9 - 1.3 - 1


@mistake("car_room_to_fall", title="The score, not the fall")
def score_instead_of_fall(right):
    """That is the lowest car score with no loss. The question asks how far the score falls to get
    there."""
    return 4.9 - right()


@mistake("frog_loss_after_fall")
def one_rival_counted(right, fall):
    """Your loss grows by only as much as the score falls. The true score appears in every rival's
    term. Count how many of those terms grow."""
    return right(0.0) + fall


@mistake("frog_loss_after_fall", title="The increase, not the new loss")
def increase_only(right, fall):
    """You returned how much the loss grows. The question asks for the new loss, so a fall of 0
    should give the loss that the frog has now."""
    return right(fall) - right(0.0)


@mistake("svm_initial_loss", title="The true class counts as a rival")
def true_class_counted__at_the_start(right, num_classes, delta):
    """Your loss is one margin too large. It seems to have a term for every class, but the true
    class is not its own rival."""
    return right(num_classes + 1, delta)


@mistake("svm_initial_loss", title="Right only when Δ = 1")
def delta_ignored__at_the_start(right, num_classes, delta):
    """Your formula is right only when delta is 1. Work out what one tied rival pays under a
    general margin."""
    return right(num_classes, 1.0)


@mistake("svm_loss_variants", title="Right only when Δ = 1")
def delta_ignored__in_the_extra_term(right, loss, num_classes, delta):
    """The first number is right only when delta is 1. Write out the true class's own term with a
    general margin."""
    return right(loss, num_classes, 1.0)


@mistake("svm_loss_variants")
def mean_over_rivals__in_the_variant(right, loss, num_classes, delta):
    """The second number is a mean over the rivals. That would rescale the loss too, but this
    question divides by the number of all the classes."""
    return right(loss, num_classes - 1, delta)


@mistake("svm_loss_variants")
def changes_combined(right, loss, num_classes, delta):
    """The second number has both changes in it. They are separate questions: the mean starts from
    the usual loss, without the true class's term."""
    return loss + delta, (loss + delta) / num_classes


@mistake("squared_hinge_tie")
def squared_after_sum(right, v):
    """That is the plain hinge's tie, which you also get by squaring B's total. Square each of B's
    violations first, and then add them."""
    return v / 2


@mistake("squared_hinge_tie")
def root_missing(right, v):
    """You returned the square of u. The question asks for the violation itself, so one step is
    left."""
    return right(v) ** 2


@mistake("svm_loss_after_scaling")
def scale_ignored(right, loss, factor):
    """You predict no change. The same margins are violated, but the loss adds up the sizes of the
    violations. See what happens to the size of one of them."""
    return loss


def differences(f, x, forward, back):
    """For each entry, f after a step forward minus f after a step back."""
    directions = np.eye(x.size).reshape(x.size, *x.shape)
    return np.reshape([f(x + forward * d) - f(x - back * d) for d in directions], x.shape)


@mistake("numerical_gradient")
def forward_difference(right, f, x, h=1e-5):
    """Your slopes are close when h is tiny, but off when it is large. They match a forward
    difference, which compares a nudged point with x itself. Take a step to each side."""
    return differences(f, x, h, 0) / h


@mistake("numerical_gradient")
def backward_difference(right, f, x, h=1e-5):
    """Your slopes are close when h is tiny, but off when it is large. They match a backward
    difference, which compares x itself with a lowered point. Take a step to each side."""
    return differences(f, x, 0, h) / h


@mistake("numerical_gradient", title="Every slope is about halved")
def second_step_too_short(right, f, x, h=1e-5):
    """Your slopes are about half of the true ones. They match a raised point compared with x
    itself, over a run of two steps. Either you pass x unchanged, or you take h off an entry that
    you have already raised, which only brings it back. The second point must end up h below."""
    return differences(f, x, h, 0) / (2 * h)


@mistake("numerical_gradient", title="Every slope is doubled")
def run_too_short(right, f, x, h=1e-5):
    """Every slope is twice what it should be. You seem to divide by one step. How far apart are
    the two points at which you call f?"""
    return 2 * right(f, x, h)


@mistake("numerical_gradient", title="Multiplied by h")
def multiplied_by_step(right, f, x, h=1e-5):
    """Your slopes are too small by a factor of h squared. Python works through division and
    multiplication from left to right, so a denominator with two factors needs brackets."""
    return right(f, x, h) * h**2


@mistake("numerical_gradient")
def gradient_sign_flipped(right, f, x, h=1e-5):
    """Every slope has the wrong sign. The two values of f seem to be subtracted the wrong way
    round: a function that rises with an entry has a positive slope."""
    return -right(f, x, h)


@mistake("numerical_gradient", title="h is ignored")
def step_ignored(right, f, x, h=1e-5):
    """Your result does not change with h. The step seems to be written into your code as a number.
    Use the argument, both to nudge and to divide."""
    return right(f, x)


@mistake("numerical_gradient", title="Every slope is 0")
def points_identical(right, f, x, h=1e-5):
    """Every slope is 0. Either nothing is stored in the result, or f gets the same point twice: the
    nudge may go into a copy that f never sees, or your two nudged arrays may be two names for
    one."""
    return np.zeros(x.shape)


@mistake("numerical_gradient")
def all_entries_nudged(right, f, x, h=1e-5):
    """Every entry of your result is the same: the slope when all of x moves at once. Each entry
    needs its own pair of points, in which only that entry moves."""
    return np.full(x.shape, (f(x + h) - f(x - h)) / (2 * h))


@mistake("numerical_gradient", title="f gets one entry alone")
def entry_passed_alone(right, f, x, h=1e-5):
    """Your slopes are right only when f treats each entry separately. You seem to call f on one
    number at a time. It needs the whole array, with that one entry nudged."""
    return np.reshape([right(f, np.array([entry]), h) for entry in x.flat], x.shape)


@mistake("numerical_gradient")
def nudge_left_behind(right, f, x, h=1e-5):
    """The first slope is right, and later ones drift when h is large. Each entry seems to stay
    lowered while you work on the next. Put it back, or start from a fresh copy each time."""
    lowered = h * np.tri(x.size, k=-1).reshape(x.size, *x.shape)
    return np.reshape([right(f, x - by, h).flat[k] for k, by in enumerate(lowered)], x.shape)
