"""Runs the tutor on failed exercises, in the sandbox, for one student or the class."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from hingelab.checks.folder import PRACTICE_KEY_FILE, practice_keys
from hingelab.checks.submission import score
from hingelab.checks.verdicts import Verdict
from hingelab.course.grading.handed_in import handed_in
from hingelab.course.grading.records import Record
from hingelab.course.grading.totals import read_class
from hingelab.course.layout import Course
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.pool import on_every_core
from hingelab.course.reports.places import read_places, save_places
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.escape_trial import prove_confinement, refusal
from hingelab.sandbox.launcher import CAN_FORK, Guard, Launcher, launcher
from hingelab.tutor.saved import PRELOAD, explainer

CANNOT_CONFINE = (
    "Student code cannot be confined here, so the tutor has not run and no line is marked. "
    "Use the machine that graded, or `hingelab feedback --unconfined`."
)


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
    """Returns warnings, because pages are still worth sending without their places."""
    if not (assignment.folder / PRACTICE_KEY_FILE).exists():
        return [f"assignments/{assignment.id} has no {PRACTICE_KEY_FILE}, so no line is marked."]
    students, name = read_class(course, assignment), assignment.id
    failures: dict[str, list[str]] = defaultdict(list)
    with open_gradebook(course, assignment) as gradebook:
        db = gradebook.database
        fingerprints, known = marks.fingerprints(db, name), read_places(db, name)
        records = [s.record for s in students if needs_tutor(s.record) and s.id not in known]
        if not records:
            return []
        with ExitStack() as stack:
            try:
                tutor = stack.enter_context(open_tutor(course, assignment, confined))
            except UserError:
                return [CANNOT_CONFINE]
            futures = stack.enter_context(on_every_core(tutor.locate, records))
            finished = as_completed(futures)
            for future in tqdm(finished, "Tutor", len(futures), unit=" students", disable=None):
                student = futures[future].result.id
                if error := future.exception():
                    failures[str(error) if isinstance(error, UserError) else repr(error)].append(
                        student
                    )
                    continue
                with db:
                    save_places(db, name, student, fingerprints[student], future.result())
    return [
        f"The tutor failed, so no line is marked for {', '.join(sorted(whose))}: {cause}"
        for cause, whose in failures.items()
    ]
