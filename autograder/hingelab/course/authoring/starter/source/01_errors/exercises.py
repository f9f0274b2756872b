"""Inputs and hints for 01_errors. Students get this file."""

import numpy as np

from hingelab.checks.exercise import Exercise, normal

EXERCISES = [
    Exercise(
        name="mean_squared_error",
        hints=[
            "Start from each example's difference between its prediction and its target.",
            "The slope of a square is twice what was squared. The mean scales that too.",
        ],
        # Fixed inputs, which messages may show.
        examples=[
            {"predictions": np.array([1.0, 5.0]), "targets": np.array([2.0, 2.0])},
            {"predictions": np.array([0.5, -40.0, 2.0]), "targets": np.array([3.0, 1.0, 2.0])},
        ],
        edges=[{"predictions": np.array([4.0]), "targets": np.array([1.0])}],
        # Seeded inputs, which differ between home and the grader.
        draw=lambda rng: [{"predictions": normal(rng, 3), "targets": normal(rng, 3)}],
        returns=["loss", "gradient"],
        gradient_of="predictions",
        vectorized=["predictions", "targets"],
    ),
]
