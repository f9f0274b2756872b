"""When two numbers count as the same."""

from dataclasses import dataclass

import numpy as np

from hingelab.checks.exercise import Array, Exercise

FLOAT16_TOLERANCE = 1e-2
SMALLEST_SCALE = 1e-30  # float32 holds little below this


def near(got: Array, wanted: Array, tolerance: float, relative: bool = False) -> Array:
    """Which entries agree. Overflow gives inf or nan by chance, so those count as one value."""
    with np.errstate(all="ignore"):
        floor = np.where(wanted == 0, 1.0, SMALLEST_SCALE) if relative else 1.0
        close: Array = np.abs(got - wanted) / np.maximum(floor, np.abs(wanted)) <= tolerance
    return close if _all(close) else close | ~(np.isfinite(wanted) | np.isfinite(got))


def agree(got: Array | None, wanted: Array, tolerance: float, relative: bool = False) -> bool:
    if got is None or got.shape != wanted.shape:
        return False
    return _all(near(got, wanted, tolerance, relative))


def _all(truths: Array) -> bool:
    """For a few entries, much quicker than NumPy's own."""
    return int(np.count_nonzero(truths)) == truths.size


@dataclass(frozen=True)
class Tolerance:
    share: float
    relative: bool = False

    @classmethod
    def of(cls, exercise: Exercise, float16: bool = False) -> "Tolerance":
        if float16:
            return cls(max(exercise.tolerance, FLOAT16_TOLERANCE))
        return cls(exercise.tolerance, exercise.relative)

    def near(self, got: Array, wanted: Array) -> Array:
        return near(got, wanted, self.share, self.relative)

    def agree(self, got: Array | None, wanted: Array) -> bool:
        return agree(got, wanted, self.share, self.relative)
