"""Python and NumPy fill their caches on first use. The server does that once, for every child."""

from collections.abc import Sequence

import numpy as np

from hingelab.sandbox.calls import Request
from hingelab.sandbox.loader import Loaded
from hingelab.sandbox.plan import Extent, Plan
from hingelab.sandbox.program import Program
from hingelab.sandbox.wire import pack, unpack

TYPICAL = """
import numpy as np
def f(X, y, scale):
    rows = np.arange(len(X))
    table = np.maximum(0, X @ X.T - X[rows, y][:, None] + 1)
    table[rows, y] = -(table > 0).astype(float).sum(axis=1)
    for index in np.ndindex(X.shape):
        np.zeros(X.shape)[index] += np.sqrt(2) * np.delete(X[0], 1).max()
    return np.sum(np.exp(X) ** 2) / len(X), scale * np.log(np.abs(table) + 1).mean(axis=0)
"""


def rehearse(setup: str, course_cells: Sequence[str]) -> None:
    Plan(Program(course_cells, [], setup, course_cells)).earlier_stops(Extent.NEEDED)
    for number in range(10):
        loaded = Loaded(Program([f"{TYPICAL}#{number}"], ["f"]), in_sandbox=True)
        loaded.plan.earlier_stops(Extent.NEEDED)
        loaded.run()
        (data, _), _ = Request([np.eye(3), np.arange(3), 0.5], "count_lines").packed
        (outcome,) = loaded.function("f").batch([Request(*unpack(data))])
        pack(list(vars(outcome).values()))
