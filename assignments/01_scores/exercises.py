"""Inputs and hints for 01_scores.

The examples reach further than any seeded input can, so a mistake shows on every seed or on none.
"""

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Case, Exercise, normal

WEIGHTS = {"W": np.array([[1.0, 0, -1], [0, 2, 1]]), "b": np.array([0, -1, 0.5])}
LARGE_WEIGHTS = {"W": np.array([[20, -1], [0.5, -30], [2, 0]]), "b": np.array([-15.0, 25])}
SQUARE_WEIGHTS = {"W": np.array([[1, -2], [0.5, 0]]), "b": np.array([4000.0, -1])}
ONE_WEIGHT = {"W": np.array([[2.0]]), "b": np.array([0.0])}
BATCH = np.array([[3.0, 1], [-1, 2], [0.5, -2], [2, 2.5]])
SCORES = np.array([[3, 1, -1.5], [-1, 3, 3.5], [0, 5, 1], [-2, -4, -1]])
MORE_SCORES = np.array([[-3, -1, -2], [0.5, -4, 0.2], [1, 2, 6], [2, 7, 3], [4, 0.1, 0.3]])
TWO_CLASSES = np.array([[-30, -20], [-20, -30], [20, 30], [30, 20], [0, -1], [0.2, 0.4], [1, 0]])
# Square, and far out or nearly tied: exponentials, rounding or clipping would change the winner.
EXTREME_SCORES = np.array([[2e6, 3e6, -1], [-3e10, -4e10, -2e10], [0.0001, 0.0002, 0]])
MANY_CLASSES = np.arange(300.0)[None, :]  # more than a byte can number

STREET = {"w": np.array([0.5, 0.5]), "b": -2.0}
CLEAR = {"X": np.array([[4.5, 3.5], [0, 0], [2, 0]]), "y": np.array([1, -1, -1])}
OVERLAPPING = {"X": np.array([[4.5, 3.5], [2, 3], [0.5, 0.5]]), "y": np.array([1, 1, 1])}
TILTED = {"w": np.array([1.0, -2, 2]), "b": 0.5}
MIXED = {
    "X": np.array([[1, 0, 0.5], [0, 1, 0.5], [2, 1, -1], [-1, 0.5, 2.5], [0.25, 0, 0]]),
    "y": np.array([1, -1, 1, -1, 1]),
}
FAR_OUT = {
    "X": np.array([[40.0, 0, 5], [-30, 8, 0], [0, 25, 1], [9, -20, 0], [0, 0, 0], [-7, 0, -9]]),
    "y": np.array([-1, -1, -1, -1, -1, -1]),
}
ALL_WRONG = {"X": np.array([[4.5, 3.5], [0, 0], [2, 0], [3, 3]]), "y": np.array([-1, 1, 1, -1])}
UNUSUAL_PLANES = [
    {"w": np.array([-2.0]), "b": 0.0, "X": np.array([[1.5]]), "y": np.array([1])},
    # As many examples as features, and the first stands on the boundary.
    {"w": np.array([1.0, -2]), "b": 1.0, "X": np.array([[1, 1], [3, 0.5]]), "y": np.array([1, -1])},
    {
        "w": np.array([300.0, 0]),
        "b": -2000.0,
        "X": np.array([[90.0, 1], [-80, 2], [70, 3]]),
        "y": np.array([-1, -1, 1]),
    },
    {"w": np.array([3e-6, -4e-6]), "b": 1.0, "X": CLEAR["X"], "y": CLEAR["y"]},
]
SIZES = [(2, 5, 3), (7, 3, 4)]  # N, D, C


def draw_scores(rng: RandomState, N: int, C: int) -> Case:
    """Distinct scores, so that no row has a tie."""
    return {"scores": np.round(20 * rng.permutation(N * C).reshape(N, C) / (N * C) - 10, 2)}


def draw_plane(rng: RandomState, D: int) -> Case:
    """Neither a weight nor the bias is ever 0."""
    *w, b = rng.choice([-1, 1], D + 1) * np.round(rng.uniform(0.2, 2, D + 1), 2)
    return {"w": np.array(w), "b": float(b)}


def draw_two_classes(rng: RandomState) -> list[Case]:
    return [
        draw_plane(rng, D) | {"X": normal(rng, N, D), "y": rng.permutation(np.resize([1, -1], N))}
        for N, D, _ in SIZES
    ]


def unlabelled(case: Case) -> Case:
    return {name: value for name, value in case.items() if name != "y"}


EXERCISES = [
    Exercise(
        name="linear_scores",
        hints=[
            "Write down the shapes. Which product of an (N, D) and a (D, C) array is (N, C)?",
            "Entry [i, j] needs row i of X dotted with column j of W. One matrix product does all.",
            "Multiply the matrices, examples first, then let broadcasting add b to every row.",
        ],
        examples=[WEIGHTS | {"X": BATCH}, LARGE_WEIGHTS | {"X": FAR_OUT["X"]}],
        edges=[
            WEIGHTS | {"X": BATCH[:1]},
            SQUARE_WEIGHTS | {"X": np.array([[3.0, 1], [-9000, 20000]])},
            ONE_WEIGHT | {"X": BATCH[:, :1]},
        ],
        draw=lambda rng: [
            {"W": normal(rng, D, C), "b": normal(rng, C), "X": normal(rng, N, D)}
            for N, D, C in SIZES
        ],
        returns=["scores"],
        vectorized=["X"],
    ),
    Exercise(
        name="predict_labels",
        hints=[
            "You want the position of each row's highest score, not the score itself.",
            "NumPy's functions that return positions have names that begin with 'arg'.",
            "Search along the axis of the classes: the axis that you name is the one that goes.",
        ],
        examples=[{"scores": SCORES}, {"scores": MORE_SCORES}, {"scores": TWO_CLASSES}],
        edges=[{"scores": each} for each in (MANY_CLASSES, SCORES[:, :1], EXTREME_SCORES)],
        draw=lambda rng: [draw_scores(rng, N, C) for N, _, C in SIZES],
        returns=["labels"],
        vectorized=["scores"],
    ),
    Exercise(
        name="fold_bias",
        hints=[
            "In a matrix product, which row of the weights meets an example's last feature?",
            "The result is W with one more row. The constant 1 multiplies that row.",
            "Stack b under W. Look up NumPy's functions for stacking arrays vertically.",
        ],
        examples=[WEIGHTS, LARGE_WEIGHTS | {"W": FAR_OUT["X"][:, :2]}],
        edges=[SQUARE_WEIGHTS, ONE_WEIGHT, {"W": np.ones((2, 1)), "b": np.array([0.001])}],
        draw=lambda rng: [{"W": normal(rng, D, C), "b": normal(rng, C)} for _, D, C in SIZES],
        returns=["weights"],
    ),
    Exercise(
        name="error_rate",
        hints=[
            "Start from the predictions, as in the exercise on predicting.",
            "Comparing two arrays gives an array of True and False, which count as 1 and 0.",
            "Mark where the prediction differs from the label, and average the marks.",
        ],
        examples=[
            {"scores": SCORES, "y": np.array([0, 1, 1, 2])},
            {"scores": MORE_SCORES, "y": np.array([1, 2, 0, 1, 1])},
            {"scores": TWO_CLASSES, "y": np.array([0, 1, 0, 0, 1, 0, 1])},
        ],
        edges=[
            {"scores": SCORES, "y": np.array([0, 2, 1, 2])},  # none is wrong
            {"scores": SCORES, "y": np.array([1, 0, 0, 0])},  # all are, and class 2 is absent
            {"scores": MANY_CLASSES, "y": np.array([299])},
            {"scores": SCORES[:2], "y": np.array([0, 1])},  # fewer examples than classes
            {"scores": EXTREME_SCORES, "y": np.array([1, 2, 1])},
            {"scores": EXTREME_SCORES, "y": np.array([0, 0, 0])},
        ],
        # With few examples, an error rate has so few values that it could be guessed.
        draw=lambda rng: [
            draw_scores(rng, N, C) | {"y": rng.randint(C, size=N)} for N, C in [(101, 3), (47, 4)]
        ],
        returns=["error rate"],
        vectorized=["scores", "y"],
    ),
    Exercise(
        name="signed_scores",
        hints=[
            "First find the N plain scores. With one vector of weights, they have shape (N,).",
            "An (N, D) matrix times a (D,) vector gives every example's dot product at once.",
            "Add the bias, then multiply each whole score by its own label, entry by entry.",
        ],
        examples=[STREET | CLEAR, TILTED | MIXED, TILTED | FAR_OUT],
        edges=UNUSUAL_PLANES,
        draw=draw_two_classes,
        returns=["signed scores"],
        vectorized=["X", "y"],
    ),
    Exercise(
        name="boundary_distances",
        hints=[
            "The top of the fraction differs for each example. The bottom is one number for all.",
            "The length of w is the square root of its dot product with itself; b plays no part.",
            "Score every example, bias included, drop the signs, and divide by the length of w.",
        ],
        examples=[
            {"w": np.array([3.0, 4]), "b": -5.0, "X": np.array([[3.0, 4], [0, 0], [-1, 2]])},
            TILTED | {"X": MIXED["X"]},
            {"w": np.array([0.1, -0.1, 0.2]), "b": 4.0, "X": FAR_OUT["X"]},
        ],
        edges=[unlabelled(case) for case in UNUSUAL_PLANES],
        draw=lambda rng: [draw_plane(rng, D) | {"X": normal(rng, N, D)} for N, D, _ in SIZES],
        returns=["distances"],
        vectorized=["X"],
    ),
    Exercise(
        name="margin_width",
        hints=[
            "Use the formula for the distance from a point to the boundary.",
            "For a point on either edge, you know the top of that fraction without knowing x or b.",
            "That gives the distance from the middle to one edge. The street has two sides.",
        ],
        examples=[
            {"w": np.array(w)} for w in ([0.5, 0.5], [3.0, 4], [1.0, -2, 2], [-0.1, -0.1, -0.1])
        ],
        edges=[{"w": case["w"]} for case in UNUSUAL_PLANES],
        relative=True,
        draw=lambda rng: [{"w": draw_plane(rng, D)["w"]} for _, D, _ in SIZES],
        returns=["margin"],
    ),
    Exercise(
        name="binary_hinge_loss",
        hints=[
            "Follow the columns of the table by hand, for all the examples at once.",
            "Start from the signed scores. By how much does each fall short of 1?",
            "Raise each negative shortfall to 0, entry by entry, and only then take the mean.",
        ],
        examples=[
            STREET | OVERLAPPING,
            STREET | CLEAR,
            STREET | ALL_WRONG,
            TILTED | MIXED,
            TILTED | FAR_OUT,
        ],
        edges=UNUSUAL_PLANES,
        draw=draw_two_classes,
        returns=["loss"],
        vectorized=["X", "y"],
    ),
]
