"""Runs the tutor on failed exercises, in the sandbox, for one student or the class."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from hingelab.checks.folder import practice_keys
from hingelab.checks.submission import score
from hingelab.checks.verdicts import Verdict
from hingelab.course.grading.handed_in import handed_in
from hingelab.course.grading.records import Record
from hingelab.course.grading.totals import read_class
from hingelab.course.layout import Course
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.reports.places import read_places, save_places
from hingelab.errors import GraderError, UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.escape_trial import prove_confinement, refusal
from hingelab.sandbox.launcher import CAN_FORK, Guard, Launcher, launcher
from hingelab.tutor.saved import PRELOAD, explainer


def needs_tutor(record: Record) -> bool:
    return any(verdict.status == "failed" for verdict in record.result.exercises)


@dataclass(frozen=True)
class Tutor:
    course: Course
    assignment: Assignment
    launcher: Launcher

    def locate(self, record: Record) -> list[Verdict]:
        """The work is scored again, on the public inputs, to find the version that counted."""
        student = record.result.id
        work = handed_in(self.course, self.assignment, student).work
        keys, explain = practice_keys(self.assignment), explainer(self.assignment)
        again = score(student, work, self.assignment, keys, self.launcher, explain=explain)
        return [
            replace(graded, places=seen.places, note=seen.note)
            if graded.status == "failed"
            else graded
            for graded, seen in zip(record.result.exercises, again.exercises, strict=True)
        ]


@contextmanager
def open_tutor(course: Course, assignment: Assignment, confined: bool = True) -> Iterator[Tutor]:
    if confined and not CAN_FORK:
        raise refusal("this is not Linux")
    guard: Guard = "landlock" if confined else "none"
    with launcher(guard, assignment.setup, assignment.code, PRELOAD) as started:
        if confined:
            secrets = [course.root, course.source(assignment.id), course.seed, Path.home()]
            prove_confinement(started, secrets)
        yield Tutor(course, assignment, started)


def locate_class(course: Course, assignment: Assignment, confined: bool) -> list[str]:
    """On every core. Returns warnings: pages are still worth sending without their places."""
    students = read_class(course, assignment)
    with open_gradebook(course, assignment) as gradebook:
        db, name = gradebook.database, assignment.id
        fingerprints, known = marks.fingerprints(db, name), read_places(db, name)
        records = {s.id: s.record for s in students if needs_tutor(s.record) and s.id not in known}
        if not records:
            return []
        left = set(records)
        try:
            with open_tutor(course, assignment, confined) as tutor:
                for student, verdicts in _on_every_core(tutor, records):
                    with db:
                        save_places(db, name, student, fingerprints[student], verdicts)
                    left.remove(student)
        except UserError as error:
            return [f"The pages do not mark the lines that are wrong. {error}"]
    if not left:
        return []
    return [f"The tutor failed, so no line is marked for: {', '.join(sorted(left))}."]


def _on_every_core(
    tutor: Tutor, records: Mapping[str, Record]
) -> Iterator[tuple[str, list[Verdict]]]:
    cores = len(os.sched_getaffinity(0)) if CAN_FORK else os.cpu_count() or 1
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    pool = ProcessPoolExecutor(min(cores, len(records)), context, _become_worker, (tutor,))
    try:
        futures = {pool.submit(_locate, record): student for student, record in records.items()}
        finished = as_completed(futures)
        for future in tqdm(finished, "Finding lines", len(futures), unit=" students", disable=None):
            if not isinstance(future.exception(), UserError | GraderError | BrokenExecutor):
                yield futures[future], future.result()
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


_tutor: Tutor


def _become_worker(tutor: Tutor) -> None:
    global _tutor
    _tutor = tutor
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _locate(record: Record) -> list[Verdict]:
    return _tutor.locate(record)
