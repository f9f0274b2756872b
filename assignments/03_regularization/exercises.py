"""Inputs and hints for 03_regularization."""

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Case, Exercise

BY_HAND = {"W": np.array([[1, -2, 0.5], [-0.5, 3, -1]])}
TALL = {"W": np.array([[0.3, -1.2], [-2.5, 0.7], [1.5, -0.4], [-0.8, -2]])}
SPREAD_OUT = {"W": np.full((4, 1), 0.25)}
ALL_ON_ONE = {"W": np.array([[1.0], [0], [0], [0]])}
LARGE = {"W": np.array([[12.0, 7, -9], [-15, 3, 20], [5, -6, -11]])}  # and square
FINE = {"W": np.array([[0.0312, -0.12], [-0.25, 0.07], [0.1567, -0.04], [-0.08, -0.2]])}
UNUSUAL = [
    ALL_ON_ONE,
    {"W": np.zeros((2, 2))},
    {"W": np.array([[-1.5, -0.5, -2]])},
    {"W": np.array([[150, -1e-9], [1e-9, -120]])},
    {"W": np.array([[0.5], [2], [0.5]])},
]
PENALTY = ("value", "gradient")


def draw_weights(rng: RandomState) -> list[Case]:
    """Weights of both signs, clear of the kink that the absolute value has at 0."""
    return [
        {"W": rng.choice([-1, 1], shape) * np.round(rng.uniform(0.1, 2, shape), 2)}
        for shape in [(3, 4), (5, 2)]
    ]


def positive(rng: RandomState) -> float:
    """Above 1, the one value at which multiplying and dividing agree."""
    return round(rng.uniform(1.2, 5), 2)


EXERCISES = [
    Exercise(
        name="smallest_safe_factor",
        hints=[
            "Multiplying W by c multiplies every score by c. What does that do to a difference?",
            "The loss is 0 as long as the new lead over the closest rival is at least delta.",
            "At the smallest c the new lead equals delta exactly. Solve that equation for c.",
        ],
        examples=[
            {"lead": 2.9, "delta": 1.0},
            {"lead": 4.0, "delta": 10.0},
            {"lead": 0.5, "delta": 6.0},
            {"lead": 70.0, "delta": 0.5},
            {"lead": 3.0, "delta": 3.0},
        ],
        edges=[
            {"lead": 0.01, "delta": 200.0},
            {"lead": 0.0001, "delta": 2.0},
            {"lead": 3000.0, "delta": 0.01},
        ],
        relative=True,
        draw=lambda rng: [{"lead": positive(rng), "delta": positive(rng)} for _ in range(2)],
        returns=["factor"],
    ),
    Exercise(
        name="l2_penalty",
        hints=[
            "Arithmetic on an array works entry by entry, so you need no loop or matrix product.",
            "The value adds up over both axes. The gradient adds up nothing: it keeps W's shape.",
            "Square the entries and total them. Then apply step 3 to all of W, and return both.",
        ],
        examples=[BY_HAND, TALL, SPREAD_OUT, LARGE, FINE],
        edges=UNUSUAL,
        draw=draw_weights,
        returns=PENALTY,
        gradient_of="W",
    ),
    Exercise(
        name="l2_price_of_spreading",
        hints=[
            "How large is each of n equal weights, if together they make 1?",
            "L2 charges each weight its square. Work out one charge first.",
            "There are n such charges. Add them up, and simplify.",
        ],
        examples=[{"n": 4}, {"n": 1}, {"n": 10}, {"n": 49}],
        edges=[{"n": 3072}],
        relative=True,
        draw=lambda rng: [{"n": int(rng.randint(11, 40))} for _ in range(2)],
        returns=["penalty"],
    ),
    Exercise(
        name="l1_penalty",
        hints=[
            "Drop the signs before you add up, or positive and negative weights will cancel.",
            "Each entry of the gradient is +1, -1 or 0, whatever the size of the weight.",
            "The gradient depends only on each weight's sign, and NumPy has a function for that.",
        ],
        examples=[BY_HAND, TALL, SPREAD_OUT, LARGE, FINE],
        edges=UNUSUAL,
        draw=draw_weights,
        returns=PENALTY,
        gradient_of="W",
    ),
    Exercise(
        name="elastic_net_penalty",
        hints=[
            "You have already worked out both halves, in the L2 and L1 exercises.",
            "beta multiplies the squares and nothing else, in the value and in the gradient.",
            "Take beta times the L2 value, plus the L1 value. Mix the two gradients the same way.",
        ],
        # At beta = 0.5, the lesson's value, the 2 from differentiating cancels.
        examples=[
            BY_HAND | {"beta": 0.5},
            TALL | {"beta": 3.0},
            LARGE | {"beta": 20.0},
            FINE | {"beta": 1.23},
        ],
        edges=[*(case | {"beta": 0.7} for case in UNUSUAL), BY_HAND | {"beta": 0.0}],
        draw=lambda rng: [case | {"beta": positive(rng)} for case in draw_weights(rng)],
        returns=PENALTY,
        gradient_of="W",
    ),
    Exercise(
        name="l2_penalty_without_bias",
        hints=[
            "The biases are the last row, one for each class. The index -1 reaches that row.",
            "The gradient keeps the full shape of W, with zeros where the biases are.",
            "Make a copy of W, clear the copy's last row, and treat it as in the L2 exercise.",
        ],
        examples=[BY_HAND, TALL, LARGE, FINE],
        edges=UNUSUAL,
        draw=draw_weights,
        returns=PENALTY,
        gradient_of="W",
    ),
    Exercise(
        name="matching_reg",
        hints=[
            "The data loss has grown by a factor of delta, so the term λR must grow by it too.",
            "In the table the data loss doubled, but R grew fourfold. What must happen to λ there?",
            "The new strength times delta² R must equal delta times the old strength times R.",
        ],
        examples=[
            {"reg": 0.6, "delta": 2.0},
            {"reg": 20.0, "delta": 10.0},
            {"reg": 6.0, "delta": 0.1},
            {"reg": 0.1, "delta": 3.0},
        ],
        edges=[
            {"reg": 0.0, "delta": 3.0},
            {"reg": 1e-5, "delta": 300.0},
            {"reg": 5.0, "delta": 0.0001},
        ],
        relative=True,
        draw=lambda rng: [{"reg": positive(rng), "delta": 1 / positive(rng)} for _ in range(2)],
        returns=["strength"],
    ),
]
