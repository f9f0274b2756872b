"""Grades submissions on every core. Each worker holds the key; student code runs elsewhere."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import contextmanager

from hingelab.course.grading.grader import Grader
from hingelab.course.grading.records import Graded
from hingelab.course.grading.store import Submission
from hingelab.course.pool import cores, on_every_core

LARGEST_BATCH = 25


@contextmanager
def grading(grader: Grader, submissions: Sequence[Submission]) -> Iterator[Iterator[list[Graded]]]:
    """Starts at once, and gives the records in batches as they are finished."""

    def finished() -> Iterator[list[Graded]]:
        for future in as_completed(futures):
            try:
                yield future.result()
            except BrokenExecutor as error:
                yield [grader.failed(submission, error) for submission in futures[future]]

    with on_every_core(grader.grade_each, list(_batches(submissions))) as futures:
        yield finished()


def _batches(submissions: Sequence[Submission]) -> Iterator[Sequence[Submission]]:
    """Large at first, to share a write to the gradebook; small at the end, to finish together."""
    start = 0
    while start < len(submissions):
        size = max(1, min(LARGEST_BATCH, (len(submissions) - start) // (2 * cores())))
        yield submissions[start : start + size]
        start += size
