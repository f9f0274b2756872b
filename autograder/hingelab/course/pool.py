"""One job for many tasks, on every core, in workers that end when the command does."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from hingelab.sandbox.launcher import CAN_FORK

Task = TypeVar("Task")
Done = TypeVar("Done")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if CAN_FORK else os.cpu_count() or 1


def favour_throughput() -> None:
    """Here and in workers: garbage is sought less often, and no reply interrupts its sender."""
    gc.set_threshold(20_000)
    if CAN_FORK:
        with suppress(OSError):  # some containers have no such policy
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


@contextmanager
def on_every_core(
    job: Callable[[Task], Done], tasks: Sequence[Task]
) -> Iterator[dict[Future[Done], Task]]:
    """Starts at once. The workers inherit `job`, so it may hold what cannot be pickled."""
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    gc.freeze()  # or each worker's first collection would copy every page that it shares
    pool = ProcessPoolExecutor(min(cores(), len(tasks)), context, _become_worker, (job,))
    try:
        yield {pool.submit(_work, task): task for task in tasks}
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


_job: Callable[[Any], Any]


def _become_worker(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _work(task: Any) -> Any:
    return _job(task)
