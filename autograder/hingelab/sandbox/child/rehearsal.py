"""Python and NumPy fill their caches on first use. The server does that once, for every child."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

import numpy as np

from hingelab.sandbox import limits
from hingelab.sandbox.calls import Request
from hingelab.sandbox.child.serve import do_job
from hingelab.sandbox.plan import Extent, Plan
from hingelab.sandbox.program import Program
from hingelab.sandbox.statements import DEMO_MAGIC
from hingelab.sandbox.wire import Wire, WireError

ROUNDS = 10
TYPICAL = """
import numpy as np
def f(X, y, scale=1.0):
    rows = np.arange(len(X))
    table = np.maximum(0, X @ X.T - X[rows, y][:, None] + 1)
    table[rows, y] = -(table > 0).astype(float).sum(axis=1)
    for index in np.ndindex(X.shape):
        np.zeros_like(X)[index] += np.sqrt(2) * np.delete(X[0], 1).max() * max(0, X.copy()[index])
    return np.sum(np.exp(X) ** 2) / len(X), scale * np.log(np.abs(table) + 1).mean(axis=0)
"""


def rehearse(setup: str, course_cells: Sequence[str]) -> None:
    """Serves a notebook to nobody. The course's cells in it are read, and never run."""
    lesson = [cell for cell in course_cells if not DEMO_MAGIC.match(cell)]
    skipped = list(range(len(Plan(Program(lesson, [], setup, course_cells)).statements)))
    arguments = [np.eye(3), np.arange(3), 0.5]
    requests = [Request(arguments).packed[0], Request(arguments, "count_lines").packed[0]]
    for number in range(ROUNDS):
        program = Program([*lesson, f"{TYPICAL}#{number}"], ["f"], setup, course_cells)
        script = BytesIO()
        grader = Wire(BytesIO(), script, limits.RESULT)
        grader.send(vars(program), int(Extent.NEEDED), None, skipped)
        grader.send("f", "", requests)
        with suppress(WireError):
            do_job(Wire(BytesIO(script.getvalue()), BytesIO(), script.tell()))
