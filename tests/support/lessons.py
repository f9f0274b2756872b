"""What the tests of the five notebooks share."""

import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

from hingelab.lesson.demos import Demonstrations

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOKS = ["01_scores", "02_svm", "03_regularization", "04_softmax", "05_training"]
DEMO = "%%demo\n"
SEEDED = settings(derandomize=True, deadline=None, max_examples=25)
generators = st.integers(0, 2**32 - 1).map(np.random.RandomState)


def source_cells(name):
    return nbformat.read(ROOT / "source" / name / f"{name}.ipynb", 4).cells


@cache
def right_answers():
    """For each exercise, its reference and then its alternatives."""
    answers = {}
    for cell in (cell for name in NOTEBOOKS for cell in source_cells(name)):
        if cell.id.endswith("_code"):
            name, names = cell.id.removesuffix("_code"), {"np": np}
            exec(cell.source, names)
            answers[name] = [names[name]]
    for path in sorted((ROOT / "solutions" / "alternatives").glob("*.py")):
        for style, function in runpy.run_path(str(path)).items():
            if (name := style.partition("__")[0]) in answers:
                answers[name].append(function)
    return answers


def run_cells(cells, own, demonstrations):
    """Run all but the checks: demonstrations among their own names, the rest in `own`."""
    with plt.rc_context({"backend": "agg"}), pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: None)
        for cell in cells:
            if cell.source.startswith(DEMO):
                demonstrations.run(cell.source.removeprefix(DEMO), own)
                plt.close("all")
            elif cell.cell_type == "code" and not cell.source.startswith(("check(", "progress(")):
                exec(cell.source, own)


def run_lesson(name):
    """The names that a source notebook and its demonstrations define."""
    own, demonstrations = {}, Demonstrations()
    run_cells(source_cells(name), own, demonstrations)
    return SimpleNamespace(**demonstrations.names | own)


def problem(rng):
    D, C, N = rng.permutation([2, 3, 5])
    return rng.randn(D, C), rng.randn(N, D), rng.randint(C, size=N), rng.uniform(0, 1)


def assert_gradient_matches_differences(loss, W, *rest):
    differences = approx_fprime(W.ravel(), lambda w: loss(w.reshape(W.shape), *rest)[0])
    assert_allclose(loss(W, *rest)[1].ravel(), differences, atol=1e-4)
