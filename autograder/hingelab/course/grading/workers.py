"""Grades submissions on every core. Each worker holds the key; student code runs elsewhere."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager

from hingelab.course.grading.grader import Grader
from hingelab.course.grading.records import Graded
from hingelab.course.grading.store import Submission
from hingelab.sandbox.launcher import CAN_FORK

LARGEST_BATCH = 25


@contextmanager
def grading(grader: Grader, submissions: Sequence[Submission]) -> Iterator[Iterator[list[Graded]]]:
    """Starts at once, and gives the records in batches as they are finished."""
    cores = len(os.sched_getaffinity(0)) if CAN_FORK else os.cpu_count() or 1
    batches = list(_batches(submissions, cores))
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    gc.freeze()  # or each worker's first collection would copy every page that it shares
    pool = ProcessPoolExecutor(min(cores, len(batches)), context, _become_worker, (grader,))

    def finished() -> Iterator[list[Graded]]:
        for future in as_completed(futures):
            try:
                yield future.result()
            except BrokenExecutor as error:
                yield [grader.failed(submission, error) for submission in futures[future]]

    try:
        futures = {pool.submit(_grade_batch, batch): batch for batch in batches}
        yield finished()
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _batches(submissions: Sequence[Submission], cores: int) -> Iterator[Sequence[Submission]]:
    """Large at first, to share a write to the gradebook; small at the end, to finish together."""
    start = 0
    while start < len(submissions):
        size = max(1, min(LARGEST_BATCH, (len(submissions) - start) // (2 * cores)))
        yield submissions[start : start + size]
        start += size


_grader: Grader


def _become_worker(grader: Grader) -> None:
    global _grader
    _grader = grader
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _grade_batch(batch: Sequence[Submission]) -> list[Graded]:
    return [_grader.grade(submission) for submission in batch]
