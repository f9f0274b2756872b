"""The references with one slip, and their verdicts on several seeds."""

import math
from functools import cache

import numpy as np

from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED
from hingelab.course.authoring.keys import make_keys
from hingelab.course.layout import Course
from hingelab.sandbox.calls import live
from support.fairness import seeds
from support.lessons import NOTEBOOKS, ROOT, right_answers, source_cells

SEEDS = [PRACTICE_SEED, *seeds(2)]
RIGHT = {name: each[0] for name, each in right_answers().items()}
HINGES = ["svm_loss_naive", "svm_loss_vectorized", "squared_hinge_loss"]
SOFTMAXES = ["softmax_loss_naive", "softmax_loss_vectorized"]
PENALTIES = ["l2_penalty", "l1_penalty", "elastic_net_penalty", "l2_penalty_without_bias"]
TWO_CLASSES = ["signed_scores", "boundary_distances", "binary_hinge_loss"]


@cache
def keys_on(seed):
    course = Course.at(ROOT)
    return {name: key for id in NOTEBOOKS for name, key in make_keys(course, id, seed).items()}


def verdicts(name, function, on=SEEDS):
    return [judge(keys_on(seed)[name], live(function, limited=False), 100) for seed in on]


@cache
def source_of(name):
    cells = (cell for notebook in NOTEBOOKS for cell in source_cells(notebook))
    return next(cell.source for cell in cells if cell.id == f"{name}_code")


def edited(name, old, new):
    """The reference with one change. An empty `old` stands for the start of its body."""
    head, marker, body = source_of(name).partition("### BEGIN SOLUTION\n")
    assert old in body
    body = body.replace(old, new) if old else f"    {new}\n{body}"
    names = {"np": np, "math": math}
    exec(head + marker + body, names)
    return names[name]
