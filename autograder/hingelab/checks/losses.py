"""Exercises with the signature `(W, X, y, reg) -> (loss, dW)`, and their inputs."""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from hingelab.checks import loss_checks, softmax_checks
from hingelab.checks.exercise import Array, Case, Check, Exercise, normal
from hingelab.checks.loss_checks import loss_case

KINK_CLEARANCE = 2e-3
LARGEST_SCORE = 2.5


def _is_fair(scores: Array) -> bool:
    """No two scores of an example are near 0 or 1 apart, where hinges have their kinks.

    None goes as far as the examples' do, so a mistake cannot show on one seed and hide on the next.
    """
    first, second = np.triu_indices(scores.shape[1], 1)
    gaps = np.abs(scores[:, first] - scores[:, second])
    clearance = min(gaps.min(), np.abs(gaps - 1).min())
    return bool(clearance > KINK_CLEARANCE and np.abs(scores).max() < LARGEST_SCORE)


def _batch(rng: RandomState, N: int, D: int, C: int, reg: float = 0.7) -> Case:
    """Weights and `reg` of unit scale: tiny ones would hide most mistakes."""
    # The labels spread from the last class to the first, so the same ones are absent on every seed.
    y = rng.permutation(np.linspace(C - 1, 0, N).round().astype(int))
    while True:
        W = np.round(rng.choice([-1, 1], (D, C)) * rng.uniform(0.5, 2, (D, C)), 2)
        X = np.round(rng.standard_normal((N, D)) / np.sqrt(D) / 1.5, 2)
        if _is_fair(X @ W):
            return {"W": W, "X": X, "y": y, "reg": reg}


def _probe(N: int, D: int, C: int) -> Case:
    """Widely spread scores and repeated labels, so that no wrong formula is right by chance."""
    rng = RandomState(N * D * C)
    X = normal(rng, N, D)
    y = [C - 1, 0, 0, *rng.randint(C, size=N - 3)]
    return loss_case(normal(rng, D, C), X, y, reg=0.7)


def _draw(rng: RandomState) -> list[Case]:
    shapes = [(2, 5, 3), (7, 2, 5)]
    return [_batch(rng, *shape, reg=round(rng.uniform(1.1, 2.5), 2)) for shape in shapes]


SMALL = loss_case([[1, -1, 0.5], [0.5, 2, -1]], [[1.5, 0.5]], [2], reg=0.3)
GENERIC = loss_case(
    [[1.62, -0.61, -0.53, -1.07], [0.87, -2.3, 1.74, -0.76], [0.33, -0.25, 1.46, -2.06]],
    [
        [-0.19, -0.22, 0.65],
        [-0.64, -0.1, -0.51],
        [0.02, 0.34, -0.64],
        [0.66, 0.52, 0.29],
        [0.52, -0.39, -0.07],
    ],
    [3, 0, 2, 0, 1],
    reg=0.7,
)
# The scales of raw pixels, at which clipping a gradient, rescaling X or rounding would show.
# The fourth and fifth examples lie on each side of the kink, as near as a seeded one can.
RAW_PIXELS = loss_case(
    [[0.011, -0.007], [-0.006, 0.013], [0.009, 0.004]],
    [
        [58, 63, 63],
        [154, 126, 105],
        [-120, -98, -7],
        [26, -25, 11],
        [-29, 40, 56],
        [101, -94, -20],
        [-12, 43, -128],
    ],
    [0, 1, 0, 0, 1, 1, 1],
    reg=25_000,
)
CAT_CAR_FROG = loss_case(
    np.eye(4, 3), [[3.2, 5.1, -1.7, 0], [1.3, 4.9, 2.0, 0], [2.2, 2.5, -3.1, 0]], [0, 1, 2], reg=0
)
EDGES = [
    loss_case(
        np.zeros((2, 3)), [[1, 2], [-1, 0.5], [0, 0], [2, 1]], [1, 1, 1, 1], reg=0
    ),  # all tied
    loss_case([[3, -3]], [[1], [-1], [2]], [0, 1, 0], reg=0),  # one feature; every margin is met
    loss_case([[0.5, -0.25], [1, 0.75]], [[1, 2], [-0.5, 0.25]], [1, 0], reg=0.01),  # N = D = C
    _batch(RandomState(1), N=3, D=2, C=11, reg=0)
    | {"y": np.array([10, 0, 10])},  # more than ten classes
]
# Each has the shape that its diagnosis names, and neither of the other two.
PROBES = {
    "ten_classes": [_probe(N=11, D=2, C=10), _probe(N=3, D=2, C=10)],
    "needs_n_equal_c": [_probe(N=6, D=2, C=6), _probe(N=4, D=3, C=4)],
    "needs_n_at_most_d": [_probe(N=6, D=7, C=3), _probe(N=3, D=4, C=6)],
}


def penalised_loss(
    name: str,
    hints: Sequence[str],
    vectorized: bool = False,
    family: str = "",
    extra_checks: Sequence[Check] = (),
) -> Exercise:
    """Any loss with the L2 penalty. It gets the diagnoses of penalties and averages for free."""
    return Exercise(
        name=name,
        hints=hints,
        examples=[SMALL, GENERIC, CAT_CAR_FROG, RAW_PIXELS],
        draw=_draw,
        edges=EDGES,
        probes=PROBES,
        returns=("loss", "dW"),
        gradient_of="W",
        vectorized=("X", "y") if vectorized else (),
        penalised=True,
        family=family,
        extra_checks=extra_checks,
    )


def hinge_loss(
    name: str, hints: Sequence[str], vectorized: bool = False, squared: bool = False
) -> Exercise:
    start = loss_checks.test_hinge_starts_near_c_minus_one
    if squared:
        checks = [
            Check("starts near C - 1", start, 0.5),
            Check("large violations", loss_checks.test_large_squared_violations, 0.5),
        ]
    else:
        checks = [
            Check("starts near C - 1", start, 0.25),
            Check("large violations", loss_checks.test_large_violations, 0.25),
            Check("one rule at the kink", loss_checks.test_one_rule_at_the_kink, 0.5),
        ]
    return penalised_loss(name, hints, vectorized, "squared_hinge" if squared else "hinge", checks)


def softmax_loss(name: str, hints: Sequence[str], vectorized: bool = False) -> Exercise:
    checks = [
        Check("starts near log C", softmax_checks.test_softmax_starts_near_log_c, 0.5),
        Check("scores near ±1000", softmax_checks.test_large_scores, 2),
        Check("tiny probabilities", softmax_checks.test_tiny_probabilities, 0.5),
    ]
    return penalised_loss(name, hints, vectorized, "softmax", checks)
