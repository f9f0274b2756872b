"""Inputs and hints for 01_scores."""

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Case, Exercise, normal

WEIGHTS = {"W": np.array([[1.0, 0, -1], [0, 2, 1]]), "b": np.array([0, -1, 0.5])}
BATCH = np.array([[3.0, 1], [-1, 2], [0.5, -2], [2, 2.5]])
SCORES = np.array([[3, 1, -1.5], [-1, 3, 3.5], [0, 5, 1], [-2, -4, -1]])
MORE_SCORES = np.array([[-3, -1, -2], [0.5, -4, 0.2], [1, 2, 6], [2, 7, 3], [4, 0.1, 0.3]])

STREET = {"w": np.array([0.5, 0.5]), "b": -2.0}
CLEAR = {"X": np.array([[4.5, 3.5], [0, 0], [2, 0]]), "y": np.array([1, -1, -1])}
OVERLAPPING = {"X": np.array([[4.5, 3.5], [2, 3], [0.5, 0.5]]), "y": np.array([1, 1, 1])}
TILTED = {"w": np.array([1.0, -2, 2]), "b": 0.5}
MIXED = {
    "X": np.array([[1, 0, 0.5], [0, 1, 0.5], [2, 1, -1], [-1, 0.5, 2.5], [0.25, 0, 0]]),
    "y": np.array([1, -1, 1, -1, 1]),
}
SIZES = [(2, 5, 3), (7, 3, 4)]  # N, D, C


def draw_scores(rng: RandomState, N: int, C: int) -> Case:
    """Distinct scores, so that no row has a tie."""
    return {"scores": rng.permutation(N * C).reshape(N, C) / 2 - 5}


def draw_plane(rng: RandomState, D: int) -> Case:
    """Weights that are never all 0."""
    w = rng.choice([-1, 1], D) * np.round(rng.uniform(0.2, 2, D), 2)
    return {"w": w, "b": normal(rng, 1).item()}


def draw_two_classes(rng: RandomState) -> list[Case]:
    return [
        draw_plane(rng, D) | {"X": normal(rng, N, D), "y": rng.choice([-1, 1], N)}
        for N, D, _ in SIZES
    ]


EXERCISES = [
    Exercise(
        name="linear_scores",
        hints=[
            "Write down the shapes. Which product of an (N, D) and a (D, C) array is (N, C)?",
            "Entry [i, j] needs row i of X dotted with column j of W. One matrix product does all.",
            "Multiply the matrices, examples first, then let broadcasting add b to every row.",
        ],
        examples=[WEIGHTS | {"X": BATCH}],
        edges=[WEIGHTS | {"X": BATCH[:1]}],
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
        examples=[{"scores": SCORES}, {"scores": MORE_SCORES}],
        edges=[{"scores": SCORES[1:2]}],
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
        examples=[WEIGHTS],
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
        ],
        edges=[{"scores": SCORES, "y": np.array([0, 2, 1, 2])}],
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
        examples=[STREET | CLEAR, TILTED | MIXED],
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
        ],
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
        examples=[{"w": STREET["w"]}, {"w": np.array([3.0, 4])}, {"w": TILTED["w"]}],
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
        examples=[STREET | OVERLAPPING, TILTED | MIXED, STREET | CLEAR],
        draw=draw_two_classes,
        returns=["loss"],
        vectorized=["X", "y"],
    ),
]
