"""The exercises of 04_softmax."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Array, Case, Exercise
from hingelab.checks.losses import softmax_loss


def distribution(rng: RandomState, num_classes: int) -> Array:
    """Positive probabilities with two decimals."""
    spare_hundredths = rng.multinomial(100 - num_classes, rng.dirichlet(np.ones(num_classes)))
    return (1 + spare_hundredths) / 100


def moderate(rng: RandomState, *shape: int) -> Array:
    """Scores that lie closer than the examples' do, so that no seed alone shows a mistake."""
    return np.round(rng.uniform(-1.7, 1.7, shape), 2)


def scored_examples(rng: RandomState) -> Iterator[Case]:
    for num_classes in (2, 6):
        yield {"scores": moderate(rng, num_classes), "label": int(rng.randint(num_classes))}


def predicted_examples(rng: RandomState) -> Iterator[Case]:
    for num_classes in (2, 6):
        label = int(rng.randint(num_classes))
        yield {"probabilities": distribution(rng, num_classes), "label": label}


EXERCISES = [
    Exercise(
        name="softmax_probabilities",
        hints=(
            "There are three moves: shift, exponentiate, divide. Each row is a separate example.",
            "The maximum and the total must both be taken along each row, and kept as a column of "
            "shape (N, 1), so that they line up with the rows again.",
            "Subtract from each row its own maximum, making a new array. Exponentiate that, and "
            "divide each row of the result by its own total.",
        ),
        examples=[
            {"scores": np.array([[1.0, -2.0, 0.0]])},
            {"scores": np.array([[3.2, 5.1, -1.7], [1.3, 4.9, 2.0]])},
            {"scores": np.array([[-2.0, -3.0], [0.0, 0.0], [-2.5, 2.0], [1.0, 0.5]])},
        ],
        draw=lambda rng: [{"scores": moderate(rng, 3, 5)}, {"scores": moderate(rng, 4, 2)}],
        edges=[
            {"scores": np.array([[123.0, 456.0, 789.0], [789.0, -1000.0, 788.0]])},
            {"scores": np.array([[-1000.0, -1001.0, -1002.0]])},
            {"scores": np.array([[1001.0, 998.0, 1000.0], [-1000.0, -999.0, -1002.0]])},
            {"scores": np.array([[1e3, -1e3, -1e3], [-3e3, 5e3, 6e3], [-6e3, -5e3, -5e3]])},
            {"scores": np.array([[2.0], [-1.0]])},
        ],
    ),
    Exercise(
        name="two_class_probability",
        hints=(
            "Write the softmax formula for class 1, with two terms in the total.",
            "Dividing one exponential by another subtracts their exponents.",
            "After the division the top is 1. The bottom has two terms: another 1, and the "
            "exponential of a difference of scores. Is that difference z, or its negative?",
        ),
        examples=[{"z": 0.0}, {"z": 1.0}, {"z": -3.0}, {"z": 3.0}],
        draw=lambda rng: [{"z": float(z)} for z in moderate(rng, 2)],
        # Below -25.5, right formulas that subtract from 1 have too few digits left.
        edges=[{"z": -25.5}, {"z": 30.0}],
        relative=True,
        tolerance=3e-5,
    ),
    Exercise(
        name="cross_entropy_loss",
        hints=(
            "Use the second form of the loss, the one without a probability in it.",
            "Shift the scores by their maximum first, and from then on use only the shifted ones.",
            "Exponentiate the shifted scores, add them up, and take the log of that total. Then "
            "subtract the true class's shifted score.",
        ),
        examples=[
            {"scores": np.array([1.0, -2.0, 0.0]), "label": 0},
            {"scores": np.array([-2.85, 0.86, 0.28]), "label": 2},
            {"scores": np.array([0.5, -1.0, 2.5, 1.5]), "label": 1},
            {"scores": np.array([-2.0, -2.0, -2.5, -6.0]), "label": 3},
            {"scores": np.array([2.0, 3.0, 3.0, 2.5, 2.0]), "label": 1},
        ],
        draw=scored_examples,
        edges=[
            {"scores": np.array([123.0, 456.0, 789.0, -2000.0]), "label": 2},
            {"scores": np.array([1001.0, 998.0, 1000.0]), "label": 1},
            {"scores": np.array([-1000.0, -1001.0, -1002.0]), "label": 0},
            {"scores": np.array([0.0, -1000.0]), "label": 1},
            # exp(720) overflows, while exp(-720) is not yet 0: this tells the two causes apart.
            {"scores": np.array([0.0, 720.0]), "label": 0},
            {"scores": np.array([-4000.0, 5000.0, -4000.0]), "label": 2},
            {"scores": np.array([3.0]), "label": 0},
        ],
    ),
    Exercise(
        name="softmax_initial_loss",
        hints=(
            "Put 0 for every score in either form of the loss.",
            "When all the scores are equal, what probability does each class get?",
            "The classes share the probability equally. Take minus the natural log of one share.",
        ),
        examples=[{"num_classes": count} for count in (10, 3, 2, 20000)],
        draw=lambda rng: [{"num_classes": int(rng.randint(2, 1000))} for _ in range(2)],
    ),
    Exercise(
        name="kl_divergence",
        hints=(
            "Use the last form of the formula: a sum with one term for each class.",
            "Drop the classes in which p is 0 before you take any log, from both p and q.",
            "For each remaining class, divide p by q, take the natural log, and weight it by p. "
            "Add up the results.",
        ),
        examples=[
            {"p": np.array([0.5, 0.5]), "q": np.array([0.99, 0.01])},
            {"p": np.array([0.7, 0.2, 0.1]), "q": np.array([0.1, 0.3, 0.6])},
            {"p": np.array([0.2, 0.8]), "q": np.array([0.2, 0.8])},
            {"p": np.array([0.005, 0.2, 0.795]), "q": np.array([0.795, 0.2, 0.005])},
        ],
        draw=lambda rng: [{"p": distribution(rng, n), "q": distribution(rng, n)} for n in (4, 6)],
        edges=[
            {"p": np.array([0.5, 0.5, 0.0]), "q": np.array([0.25, 0.5, 0.25])},
            {"p": np.array([0.0, 0.0, 1.0, 0.0]), "q": np.array([0.1, 0.2, 0.3, 0.4])},
            {"p": np.array([0.5, 0.5]), "q": np.array([1e-30, 1.0])},
            {"p": np.array([0.0005, 0.9995]), "q": np.array([1e-30, 1.0])},
        ],
    ),
    Exercise(
        name="reg_from_prior",
        hints=(
            "Compare the two objectives. One adds up the examples' losses, and one averages them.",
            "Multiply the whole MAP objective by whatever turns its first term into a mean.",
            "That factor multiplies the second term too. λ is everything that then stands in "
            "front of the sum of the squared weights.",
        ),
        examples=[
            {"sigma": 0.1, "num_examples": 20},
            {"sigma": 0.5, "num_examples": 3},
            {"sigma": 0.05, "num_examples": 1},
            {"sigma": 3.0, "num_examples": 50},
        ],
        edges=[{"sigma": 200.0, "num_examples": 50000}, {"sigma": 0.0001, "num_examples": 1000}],
        relative=True,
        draw=lambda rng: [
            {"sigma": round(rng.uniform(0.1, 0.8), 2), "num_examples": int(rng.randint(2, 30))}
            for _ in range(2)
        ],
    ),
    Exercise(
        name="softmax_score_gradient",
        hints=(
            "The fraction in step 2 is the softmax formula itself.",
            "Step 2 contributes to every class, and step 1 only to the true class.",
            "Start from a copy of the probabilities, and add the slope of step 1 to the one entry "
            "that it concerns.",
        ),
        examples=[
            {"probabilities": np.array([0.7054, 0.0351, 0.2595]), "label": 2},
            {"probabilities": np.array([0.1, 0.6, 0.05, 0.25]), "label": 1},
            {"probabilities": np.array([0.005, 0.99, 0.0025, 0.0025]), "label": 0},
            {"probabilities": np.array([0.25, 0.25, 0.25, 0.25]), "label": 2},
        ],
        edges=[
            {"probabilities": np.array([0.0, 1.0]), "label": 0},
            {"probabilities": np.array([0.0, 1.0]), "label": 1},
        ],
        draw=predicted_examples,
    ),
    softmax_loss(
        "softmax_loss_naive",
        hints=(
            "Loop over the examples. For each, compute its scores, and then do what you did in "
            "cross_entropy_loss and softmax_score_gradient.",
            "Shift each example's scores by their own maximum. Take the loss from the shifted "
            "scores and the log of the total; only the gradient needs the probabilities.",
            "For each class, add the example times that class's slope to that column of dW. After "
            "the loop, divide the loss and dW by N, and only then add the penalty to one and its "
            "gradient to the other.",
        ),
    ),
    softmax_loss(
        "softmax_loss_vectorized",
        hints=(
            "Start as in softmax_probabilities, but keep the shifted scores and the rows' totals.",
            "Pairs of indices, the row numbers with y, pick out the N shifted true scores for the "
            "loss. The same pairs find the entries of G that differ from the probabilities.",
            "An example's loss is the log of its total minus its shifted true score. G is the "
            "probabilities, lowered by 1 at each true class. One matrix product turns G into a "
            "(D, C) array. Divide by N before you add the penalty.",
        ),
        vectorized=True,
    ),
    Exercise(
        name="lead_for_loss",
        hints=(
            "The true class's probability is your two_class_probability at the lead z.",
            "So the loss is the log of the bottom of that fraction. Undo the log first.",
            "Exponentiate both sides, get the exponential that holds z alone on one side, and "
            "take the log. Mind the sign: a smaller loss needs a larger lead.",
        ),
        examples=[{"loss": 0.1}, {"loss": 0.5}, {"loss": 3.0}, {"loss": 0.02}],
        edges=[{"loss": 0.000001}, {"loss": 30.0}],
        draw=lambda rng: [{"loss": round(rng.uniform(0.05, 2), 2)} for _ in range(2)],
    ),
]
