"""The exercises of 02_svm."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Case, Exercise, normal
from hingelab.checks.losses import hinge_loss


def positive(rng: RandomState) -> float:
    return round(rng.uniform(1.5, 9), 2)


def scored_examples(rng: RandomState) -> Iterator[Case]:
    for num_classes in (4, 7):
        scores = np.round(rng.choice(np.linspace(-3, 3, 601), num_classes, replace=False), 2)
        yield {"scores": scores, "label": int(rng.randint(num_classes)), "delta": positive(rng)}


# Messages show these four, for students to paste.
def sum_of_cubes(x):
    return float(np.sum(x**3))


def cube_of_sum(x):
    return float(np.sum(x) ** 3)


def steep_wave(x):
    return float(np.sum(np.sin(1e6 * x)) / 1e6)


def product_of_row_sums(x):
    return float(np.prod(np.sum(x, axis=-1)))


EXERCISES = [
    Exercise(
        name="svm_example_loss",
        hints=(
            "Follow the table above the exercise: one violation for each rival, then their sum.",
            "The label is a position in scores, not a score. Look up the true class's score "
            "first, since every rival is compared with it.",
            "Start a total at 0 and visit each class, skipping the true one. Work out its score "
            "minus the true score plus delta, and add that to the total only if it is positive.",
        ),
        examples=[
            {"scores": np.array([13.0, -7.0, 11.0]), "label": 0, "delta": 10.0},
            {"scores": np.array([13.0, -7.0, 11.0]), "label": 0, "delta": 1.0},
            {"scores": np.array([2.2, 2.5, -3.1]), "label": 2, "delta": 1.0},
            {"scores": np.array([0.4, 1.5, -2.0, 1.5, 2.25]), "label": 1, "delta": 2.5},
            {"scores": np.array([-4.0, -20.0, -6.0, -40.0, -9.0]), "label": 1, "delta": 0.5},
            {"scores": np.array([4.0, 6.0, 5.0, 7.0, 20.0]), "label": 0, "delta": 12.0},
        ],
        edges=[
            {"scores": np.array([0.0, 0.0]), "label": 1, "delta": 0.001},
            {"scores": np.array([3.0, 2.0, 2.0, 4.0, 4.0]), "label": 0, "delta": 1.0},
            {"scores": np.array([-20000.0, 30000.0, -90000.0]), "label": 0, "delta": 500.0},
        ],
        draw=scored_examples,
    ),
    Exercise(
        name="car_room_to_fall",
        hints=(
            "The loss is 0 for as long as the car leads both rivals by at least the margin.",
            "As the car score falls, which rival comes within the margin first?",
            "Find the lowest car score that is still a full margin above that rival. The answer "
            "is the distance from 4.9 down to there.",
        ),
        examples=[{}],
        conceal=True,
    ),
    Exercise(
        name="frog_loss_after_fall",
        hints=(
            "Write out the frog's loss term by term, with -3.1 - fall as the true score.",
            "Which terms are positive already? Can a falling true score switch any of them off?",
            "Start from the present loss, and add what the fall costs in each rival's term.",
        ),
        examples=[{"fall": 0.0}, {"fall": 1.5}, {"fall": 40.0}],
        edges=[{"fall": 0.01}, {"fall": 30000.0}],
        draw=lambda rng: [{"fall": positive(rng)} for _ in range(2)],
    ),
    Exercise(
        name="svm_initial_loss",
        hints=(
            "Put 0 for every score in the formula for the loss of one example.",
            "What is one rival's violation when it ties with the true class?",
            "Every rival has that same violation. How many of the classes are rivals?",
        ),
        examples=[
            {"num_classes": 10, "delta": 1.0},
            {"num_classes": 4, "delta": 2.5},
            {"num_classes": 2, "delta": 0.25},
            {"num_classes": 1000, "delta": 50.0},
        ],
        draw=lambda rng: [
            {"num_classes": int(rng.randint(2, 100)), "delta": positive(rng)} for _ in range(2)
        ],
    ),
    Exercise(
        name="svm_loss_variants",
        hints=(
            "Both answers are short formulas in the arguments. You do not need the scores.",
            "Write down the extra term: the usual one, with the true class as its own rival.",
            "The two scores in that term cancel, and what is left joins the usual loss. For the "
            "second number start again from the usual loss, and count all the classes.",
        ),
        examples=[
            {"loss": 2.9, "num_classes": 3, "delta": 1.0},
            {"loss": 8.0, "num_classes": 5, "delta": 10.0},
            {"loss": 0.0, "num_classes": 2, "delta": 0.25},
            {"loss": 25000.0, "num_classes": 1000, "delta": 300.0},
        ],
        draw=lambda rng: [
            {"loss": positive(rng), "num_classes": int(rng.randint(2, 20)), "delta": positive(rng)}
            for _ in range(2)
        ],
        returns=("loss with the true class", "mean over classes"),
    ),
    Exercise(
        name="squared_hinge_tie",
        hints=(
            "Write down what A pays and what B pays when each violation is squared.",
            "B pays two separate squares, which is not the square of their sum.",
            "Set the two costs equal, get the square of u alone on one side, and take the root.",
        ),
        examples=[{"v": 3.0}, {"v": 0.5}, {"v": 20000.0}],
        edges=[{"v": 0.001}],
        relative=True,
        draw=lambda rng: [{"v": positive(rng)} for _ in range(2)],
    ),
    Exercise(
        name="svm_loss_after_scaling",
        hints=(
            "Try it on the cat: multiply its three scores and the margin by 10.",
            "Inside each max, all three numbers now share a factor. Can it change the sign?",
            "A positive factor can be taken outside a max with 0, and then outside the sum.",
        ),
        examples=[
            {"loss": 2.9, "factor": 10.0},
            {"loss": 12.9, "factor": 0.5},
            {"loss": 20.0, "factor": 3000.0},
            {"loss": 0.37, "factor": 1.234},
        ],
        edges=[{"loss": 0.0, "factor": 4.0}, {"loss": 5000.0, "factor": 0.0001}],
        draw=lambda rng: [{"loss": positive(rng), "factor": positive(rng)} for _ in range(2)],
    ),
    Exercise(
        name="numerical_gradient",
        hints=(
            "Each entry of the result needs two calls of f. Both get a whole array, which differs "
            "from x in that one entry.",
            "Work on copies of x, made afresh for each entry, so that no nudge is left behind.",
            "Make an array of zeros in x's shape. For each index, make one copy of x with that "
            "entry raised by h and one with it lowered by h. Store the difference between their "
            "values of f, divided by the distance between the two points.",
        ),
        # Only a large step tells central differences from one-sided ones. The arrays are tiny,
        # because each call of f is a round trip from the sandbox.
        examples=[
            {"f": sum_of_cubes, "x": np.array([1.0, -2.0]), "h": 0.5},
            {"f": cube_of_sum, "x": np.array([[0.5, -0.3]]), "h": 0.25},
            {"f": sum_of_cubes, "x": np.array([[[20.0]], [[-100.0]]]), "h": 15.0},
            {"f": product_of_row_sums, "x": np.array([[1.0, 1.0], [0.0, -1.5]])},
        ],
        edges=[{"f": steep_wave, "x": np.array([0.0]), "h": 1e-8}],
        draw=lambda rng: [{"f": sum_of_cubes, "x": normal(rng, 2), "h": 0.1}],
    ),
    hinge_loss(
        "svm_loss_naive",
        hints=(
            "Loop over the examples, and inside that over the classes. Get the loss right first, "
            "and compare it with the case worked by hand.",
            "The gradient changes exactly where the loss does. Each active rival touches two "
            "columns of dW: its own, and the true class's.",
            "For each active rival, add its violation to the loss, add the example to the rival's "
            "column and subtract it from the true class's. After both loops, divide the loss and "
            "dW by N, and only then add the penalty to one and its gradient to the other.",
        ),
    ),
    hinge_loss(
        "svm_loss_vectorized",
        hints=(
            "Build the tables S, V and G of the picture in turn. Each has shape (N, C).",
            "Pairs of indices, the row numbers with y, pick out the N true scores. Make them a "
            "column before you subtract. The same pairs let you overwrite the boxed entries.",
            "Clip V at 0, then set its true-class entries to 0. G starts as 1.0 wherever V is "
            "positive, and each true-class entry then becomes minus its row's total. One matrix "
            "product turns G into a (D, C) array. Divide by N before you add the penalty.",
        ),
        vectorized=True,
    ),
    hinge_loss(
        "squared_hinge_loss",
        hints=(
            "Start from your vectorized SVM loss. The table of violations stays the same.",
            "Square each violation before adding them up. The slopes need the violations as they "
            "were before squaring.",
            "A rival's entry of G is now twice its violation, where it used to be 1. The true "
            "class's entry is still minus the total of the others in its row.",
        ),
        vectorized=True,
        squared=True,
    ),
]
