"""Inputs and hints for 05_training. Small stand-ins take the place of real losses and models."""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from hingelab.checks.exercise import Array, Case, Exercise, normal


# Messages show these for students to paste. Their arguments have the docstrings' names.
def quadratic_loss(W, X, y, reg):
    """Least squares against one-hot labels."""
    W, X = np.asarray(W), np.asarray(X)
    errors = X @ W - np.equal.outer(y, np.arange(W.shape[1]))
    loss = np.sum(errors**2) / (2 * len(X)) + reg * np.sum(W**2)
    return float(loss), X.T @ errors / len(X) + 2 * reg * W


def pretend_training(W, rate, reg):
    """Keeps a trace of the weights that it started from, and of both settings."""
    return 0.5 * np.asarray(W) + rate - reg


def pretend_accuracy(weights):
    """Rises with the weights' mean."""
    return float(0.5 + np.arctan(np.mean(weights)) / np.pi)


def mean_weight(weights):
    """An accuracy that can reach 0 and 1."""
    return float(np.clip(np.mean(weights), 0, 1))


def pretend_evaluation(X_fit, y_fit, X_held, y_held):
    """Depends on which examples are on each side, and not on their order."""
    w = np.transpose(X_fit) @ y_fit / len(y_fit)
    misses = np.einsum("nd,d->n", X_held, w) - y_held
    return float(1 / (1 + np.mean(np.abs(misses))))


def descent_case(rng: RandomState, steps: int, batch_size: int) -> Case:
    return {
        "loss": quadratic_loss,
        "W": normal(rng, 2, 3),
        "X": normal(rng, 7, 2),
        "y": rng.permutation(np.arange(7, dtype=np.int64) % 3),
        "reg": round(rng.uniform(0.2, 0.6), 2),
        "batches": np.array([rng.permutation(7)[:batch_size] for _ in range(steps)], np.int64),
        "rates": rng.permutation([0.1, 0.15, 0.2, 0.25, 0.3, 0.35])[:steps],
    }


def square_descent(scale: float, reg: float, batches: list[list[int]], rates: list[float]) -> Case:
    """Two examples, two features and two classes."""
    return {
        "loss": quadratic_loss,
        "W": scale * np.array([[1.0, -0.5], [0.25, 2.0]]),
        "X": np.array([[1.0, 2.0], [-0.5, 1.0]]),
        "y": np.array([1, 0]),
        "reg": reg,
        "batches": np.array(batches),
        "rates": np.array(rates),
    }


def search_case(W: Array, rates: list[float], regs: list[float], score=pretend_accuracy) -> Case:
    return {"train": pretend_training, "score": score, "W": W, "rates": rates, "regs": regs}


def draw_searches(rng: RandomState) -> Iterator[Case]:
    # The regs span less than the gap between two rates, so no two trials tie.
    rates = rng.permutation([0.5, 1.0, 1.5, 2.0]).tolist()
    regs = rng.permutation([0.0, 0.1, 0.2, 0.3, 0.4]).tolist()
    yield search_case(normal(rng, 4, 5), rates[:2], regs[:3])
    yield search_case(normal(rng, 2, 4), rates[1:], regs[-1:])


def folds_case(rng: RandomState, folds: Array, spread: float = 1) -> Case:
    return {
        "evaluate": pretend_evaluation,
        "X": np.round(spread * normal(rng, len(folds), 2), 2),
        "y": rng.permutation(np.arange(len(folds), dtype=np.int64) % 3),
        "folds": folds.astype(np.int64),
    }


def labels_case(y_true: Array | list[int], y_predicted: Array | list[int], classes: int) -> Case:
    return {
        "y_true": np.array(y_true, dtype=np.int64),
        "y_predicted": np.array(y_predicted, dtype=np.int64),
        "num_classes": classes,
    }


EXERCISES = [
    Exercise(
        name="largest_stable_rate",
        hints=[
            "Write one step for a single weight w, with the gradient of λw² put in.",
            "The new w is the old w times a factor. Many steps raise that factor to a power.",
            "The powers die away while the factor lies between -1 and 1. A larger rate lowers "
            "the factor: solve for the rate that takes it to the lower end.",
        ],
        examples=[{"reg": 0.25}, {"reg": 0.1}, {"reg": 4.0}, {"reg": 0.02}, {"reg": 7.0}],
        edges=[{"reg": 0.00002}, {"reg": 25000.0}],
        relative=True,
        draw=lambda rng: [{"reg": round(rng.uniform(0.05, 0.9), 2)} for _ in range(2)],
        conceal=True,
    ),
    Exercise(
        name="decaying_rates",
        hints=[
            "Work out the four rates for a first rate of 0.8 by hand. How far apart are they?",
            "Steps are numbered from 0, so the first rate is whole and the last is above zero.",
            "Make an array of the step numbers, turn it into the share of the run that is still "
            "to come, and scale that by the first rate.",
        ],
        examples=[
            {"first_rate": 0.8, "steps": 4},
            {"first_rate": 3.0, "steps": 5},
            {"first_rate": 0.01, "steps": 21},
            {"first_rate": 300.0, "steps": 3},
        ],
        # With a fractional step, np.arange gives one entry too many at 49 steps.
        edges=[
            {"first_rate": 0.5, "steps": 1},
            {"first_rate": 1.0, "steps": 49},
            {"first_rate": 1e-7, "steps": 2},
        ],
        # Binary fractions, so that rounding can change the length on no seed.
        draw=lambda rng: [
            {"first_rate": int(rng.randint(16, 640)) / 64, "steps": steps} for steps in (2, 8)
        ],
        relative=True,
    ),
    Exercise(
        name="minibatch_descent",
        hints=[
            "Loop over the steps. Each has its own row of `batches` and its own entry of `rates`.",
            "A row of `batches` holds row numbers. Index both X and y with it, so that every "
            "example keeps its label.",
            "In each step: call `loss` on the current weights and the batch, note the loss, then "
            "move the weights against the gradient. `-=` would change the caller's array, so "
            "make a new one or start from a copy.",
        ],
        examples=[
            descent_case(RandomState(1), 2, 4),
            descent_case(RandomState(2), 4, 5),
            # Large gradients, and a loss that rises and falls from one example to the next.
            descent_case(RandomState(6), 6, 1) | {"W": np.array([[30.0, -40, 5], [-20, 10, 50]])},
        ],
        edges=[
            square_descent(1, 0.0, [[1, 0, 1]], [0.25]),  # one step, which names an example twice
            square_descent(0.01, 2500.0, [[1], [0]], [1e-4, 1e-5])
            | {"X": np.array([[120.0, -35.0], [-60.0, 90.0]])},  # the scales of raw pixels
            square_descent(0, 0.5, [[0, 0], [1, 0]], [0.1, 0.2]),
            square_descent(
                1, 0.1, [[0], [0], [0], [1]], [0.0, 1e-9, 12.0, 0.1]
            ),  # still, then wild
        ],
        draw=lambda rng: [descent_case(rng, 3, 4), descent_case(rng, 4, 1)],
        returns=("W", "losses"),
    ),
    Exercise(
        name="grid_search",
        hints=[
            "Use one loop inside another: rates for the rows, regs for the columns.",
            "Give the trained weights a name of their own, so that W is still the starting point "
            "when the next trial begins.",
            "In each trial: train, score the trained weights, and write the score in the table. "
            "Remember the highest score so far together with the weights that earned it.",
        ],
        examples=[
            search_case(np.array([[0.4, -0.8, 0.1, 0.7]]), [2.0, 0.5], [0.3, 0.0, 0.1]),
            search_case(normal(RandomState(3), 4, 1), [0.5, 1.5, 1.0], [0.1, 0.4]),
            search_case(np.full((2, 3), -9.0), [2.0, 1.0, 0.5], [0.0]),  # the first trial wins
            search_case(np.full((3, 2), 12.0), [30.0, 31.0], [30.4, 30.1]),  # the last one does
        ],
        edges=[
            search_case(np.array([[0.0, -1.0]]), [0.1], [0.5], mean_weight),  # one trial, scoring 0
            search_case(np.array([[0.5, 0.0]]), [1.0, 0.5], [0.0, 0.3], mean_weight),  # a perfect 1
            search_case(np.array([[0.0, 0.2]]), [0.5, 0.5, 0.2], [0.1, 0.1]),  # ties
            search_case(np.array([[0.0, 0.2]]), [0.5], [0.0004, 0.0, 0.0008]),  # nearly ties
        ],
        draw=draw_searches,
        returns=("table", "best_W"),
    ),
    Exercise(
        name="cross_validate",
        hints=[
            "There is one round for each fold, and the largest entry of `folds` tells how many.",
            "Comparing `folds` with the round's number gives a mask of the held-out examples. "
            "`~` turns a mask into its opposite.",
            "In each round, pass `evaluate` the rows and labels outside the mask, then those "
            "inside it. Collect what it returns, without averaging.",
        ],
        examples=[
            folds_case(RandomState(4), np.array([0, 1, 2, 0, 1, 2, 0])),
            folds_case(RandomState(5), np.array([3, 0, 1, 1, 2, 0, 3, 2, 1]), spread=5),
        ],
        edges=[
            folds_case(RandomState(6), np.array([1, 0])) | {"y": np.array([2, 1])},
            folds_case(RandomState(7), np.arange(12)[::-1]),  # one example in each
            folds_case(RandomState(8), np.array([0, 0, 0, 0, 1]))
            | {"X": np.array([[1.0, 2], [1, 2], [-30, 5], [0, 1], [1, 2]])},
        ],
        draw=lambda rng: [folds_case(rng, rng.permutation(11) % count) for count in (3, 5)],
    ),
    Exercise(
        name="count_confusions",
        hints=[
            "Start from a square table of zeros, with a row and a column for every class.",
            "Each example adds 1 to exactly one entry, whether its prediction is right or wrong.",
            "Walk through the true and predicted labels together. The true label picks the row, "
            "and the predicted label picks the column.",
        ],
        examples=[
            labels_case([0, 0, 0, 1, 1, 2], [0, 1, 1, 1, 1, 0], 3),
            labels_case([2, 0, 2, 2, 1], [1, 0, 2, 1, 1], 4),
            labels_case([1] * 14 + [3], [4] * 14 + [3], 5),  # no class 0 or 2, and a large count
        ],
        edges=[
            labels_case([1], [0], 2),
            labels_case([0, 1, 2], [0, 1, 2], 3),
            labels_case([11, 1, 10], [1, 11, 11], 12),
            labels_case([0] * 260, [1] * 260, 2),  # more than a byte can count
        ],
        draw=lambda rng: [
            labels_case(rng.randint(classes, size=13), rng.randint(classes, size=13), classes)
            for classes in (2, 5)
        ],
    ),
]
