"""Inputs, hints and extra checks for 01_network. Students get this file."""

import numpy as np
import pytest
from numpy.random import RandomState

from hingelab.checks.exercise import CacheOf, Check, Exercise, normal

fixed = RandomState(0)


def layer(rng, N, D, M):
    return {"x": normal(rng, N, D), "w": normal(rng, D, M), "b": normal(rng, M)}


def backward(rng, N, D, M):
    return {"dout": normal(rng, N, M), "cache": CacheOf("affine_forward", **layer(rng, N, D, M))}


def network(rng, N, D, H, C):
    shapes = {"W1": (D, H), "b1": (H,), "W2": (H, C), "b2": (C,)}
    params = {name: normal(rng, *shape) for name, shape in shapes.items()}
    return {"params": params, "X": normal(rng, N, D), "targets": normal(rng, N, C)}


@pytest.mark.parametrize("entries", [1, 2, 4])
def refuses_a_wrong_bias(function, entries):
    with pytest.raises(ValueError):
        function(np.ones((2, 5)), np.ones((5, 3)), np.ones(entries))


def silent_units_learn_nothing(function):
    case = network(RandomState(1), N=4, D=2, H=3, C=1)
    case["params"]["b1"] -= 100
    _, grads = function(**case)
    assert grads["W1"] == pytest.approx(np.zeros((2, 3)))


EXERCISES = [
    Exercise(
        name="affine_forward",
        hints=["Which product of an (N, D) and a (D, M) array has shape (N, M)?"],
        examples=[layer(fixed, N=1, D=2, M=3), layer(fixed, N=3, D=3, M=3)],
        draw=lambda rng: [layer(rng, N=4, D=3, M=2)],
        returns=["out", "cache"],
        private=["cache"],
        extra_checks=[Check("refuses a wrong bias", refuses_a_wrong_bias, weight=1.5)],
    ),
    Exercise(
        name="affine_backward",
        hints=["Each gradient has the shape of its argument, which leaves few products to try."],
        examples=[backward(fixed, N=1, D=2, M=3), backward(fixed, N=3, D=3, M=3)],
        draw=lambda rng: [backward(rng, N=4, D=3, M=2)],
        returns=["dx", "dw", "db"],
        gradient_of=["x", "w", "b"],
        vectorized=["dout", "x"],
    ),
    Exercise(
        name="two_layer_loss",
        hints=[
            "Go forwards with affine_forward, keeping both caches, and return in reverse order.",
            "Where the hidden value was negative, no gradient passes.",
        ],
        examples=[network(fixed, N=2, D=2, H=3, C=1), network(fixed, N=3, D=3, H=3, C=3)],
        draw=lambda rng: [network(rng, N=5, D=3, H=4, C=2)],
        returns=["loss", "grads"],
        gradient_of="params",
        extra_checks=[Check("silent units learn nothing", silent_units_learn_nothing, weight=1.5)],
    ),
    Exercise(
        name="without_relu",
        hints=["Put the first layer's formula into the second's, and multiply out."],
        examples=[{}],
        conceal=True,
    ),
]
