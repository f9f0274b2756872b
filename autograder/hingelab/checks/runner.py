"""The old way in. Call `hingelab.checks.judge.judge` directly."""

from collections.abc import Callable
from typing import TypeVar

from hingelab.checks.judge import Judge, judge

__all__ = ["Judge", "with_judge"]
T = TypeVar("T")


def with_judge(job: Callable[[Judge], T]) -> T:
    return job(judge)
