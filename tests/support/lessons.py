"""What the tests of the five notebooks share."""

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

DEMO = "%%demo\n"
SEEDED = settings(derandomize=True, deadline=None, max_examples=25)
generators = st.integers(0, 2**32 - 1).map(np.random.RandomState)


def source_cells(name):
    return nbformat.read(
        Path(__file__).resolve().parents[2] / "source" / name / f"{name}.ipynb", 4
    ).cells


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
