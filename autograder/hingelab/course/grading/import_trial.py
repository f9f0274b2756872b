"""A stand-in submission imports what the sandbox has not loaded yet. It needs no solution."""

import sys
from importlib.util import find_spec

from hingelab.errors import UserError
from hingelab.sandbox.launcher import Launcher
from hingelab.sandbox.loader import Program
from hingelab.sandbox.session import Session

# From the standard library and from installed packages, in Python and compiled.
IMPORTED = ["colorsys", "cmath", "numpy.fft", "click"]
# Too slow to import before every run, and perhaps installed somewhere else.
OPENED = ["scipy", "sklearn", "pandas"]
TRIAL = """
import importlib
def trial():
    for name in {imported!r}:
        importlib.import_module(name)
    for path in {opened!r}:
        open(path, "rb").close()
    return True
"""


def prove_imports(launcher: Launcher) -> None:
    opened = [spec.origin for spec in map(find_spec, OPENED) if spec and spec.origin]
    program = Program([TRIAL.format(imported=IMPORTED, opened=opened)], ["trial"])
    with Session(launcher, program, {}) as session:
        outcome = session.function("trial")([])
    if outcome.value is not True:
        raise UserError(
            f"Confined code cannot import from this Python environment ({outcome.error}), so right "
            f"work would lose points. Nothing was graded. This happens when {sys.prefix} lies on a "
            "shared file system, such as WSL's /mnt/c or a bind mount of Docker Desktop. Make the "
            "environment on Linux's own disk, for example with `python3 -m venv ~/hingelab-env`, "
            "and install hingelab there. The course folder can stay where it is."
        )
