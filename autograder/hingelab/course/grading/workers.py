"""Grades submissions on every core. Each worker holds the key; student code runs elsewhere."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace

from hingelab.archives import list_files, within_limits
from hingelab.checks.key import Keys
from hingelab.checks.runner import Judge, with_judge
from hingelab.checks.submission import find_work, score
from hingelab.checks.verdicts import Result
from hingelab.course.files import write_atomically
from hingelab.course.grading.records import Record
from hingelab.course.grading.store import Submission
from hingelab.course.layout import Course
from hingelab.course.nbgrader.autograded import autograded_notebook
from hingelab.errors import UserError
from hingelab.notebooks.answers import exercise_code, repairs, written_answers
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.launcher import CAN_FORK, Launcher
from hingelab.sandbox.wire import printable

LARGEST_BATCH = 25


@dataclass(frozen=True)
class Grader:
    course: Course
    assignment: Assignment
    keys: Keys
    launcher: Launcher
    confined: bool

    def grade(self, submission: Submission, judge: Judge) -> Record:
        try:
            return self._grade(submission, judge)
        except UserError as error:
            result = Result(submission.student, "unreadable", message=printable(str(error)))
            return self._without_score(submission, result)
        except Exception as error:
            return self.failed(submission, error)

    def failed(self, submission: Submission, error: Exception) -> Record:
        message = f"The grader failed, through no fault of the student's: {error!r}"
        return self._without_score(submission, Result(submission.student, "error", message=message))

    def _without_score(self, submission: Submission, result: Result) -> Record:
        result = replace(result, max_score=self.assignment.max_score)
        return Record(result, submission.origin, self.confined)

    def _grade(self, submission: Submission, judge: Judge) -> Record:
        if submission.problem:
            raise UserError(submission.problem)
        assignment, student = self.assignment, submission.student
        files = within_limits(list_files(submission.folder))
        work = find_work(files, assignment, self.course.released_assignments.values())
        result = score(student, work, assignment, self.keys, self.launcher, judge)

        code = exercise_code(assignment, work.cells)
        written = written_answers(assignment, work.cells)
        notes = [*result.notes, *repairs(assignment, work.cells)]
        notes += [f"The answer {name} was not found." for name, a in written.items() if not a.found]
        result = replace(result, notes=[printable(note) for note in notes])
        notebook = autograded_notebook(assignment, work.cells, code, written, result)
        write_atomically(self.course.autograded(student, assignment.id), notebook)
        return Record(
            result,
            submission.origin,
            self.confined,
            code,
            {name: answer.text if answer.found else None for name, answer in written.items()},
        )


@contextmanager
def grading(grader: Grader, submissions: Sequence[Submission]) -> Iterator[Iterator[list[Record]]]:
    """Starts at once, and gives the records in batches as they are finished."""
    cores = len(os.sched_getaffinity(0)) if CAN_FORK else os.cpu_count() or 1
    batches = list(_batches(submissions, cores))
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    gc.freeze()  # or each worker's first collection would copy every page that it shares
    pool = ProcessPoolExecutor(min(cores, len(batches)), context, _become_worker, (grader,))

    def finished() -> Iterator[list[Record]]:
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
    """Large at first, to share a pytest session; small at the end, to finish together."""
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


def _grade_batch(batch: Sequence[Submission]) -> list[Record]:
    return with_judge(lambda judge: [_grader.grade(submission, judge) for submission in batch])
