"""`hingelab grade`: a class's path from the download to the gradebook and the pages."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from shlex import quote
from typing import Literal

from hingelab.course.authoring.stamps import require_fresh
from hingelab.course.grading.grader import Grader
from hingelab.course.grading.grading_key import checks_digest, grading_keys, scoring_digest
from hingelab.course.grading.imports import half_done
from hingelab.course.grading.records import digest
from hingelab.course.grading.self_check import prove_full_marks
from hingelab.course.grading.shelf import Shelf
from hingelab.course.grading.store import Submission, collect
from hingelab.course.grading.totals import NO_WORK, Student, policy_of
from hingelab.course.grading.workers import grading
from hingelab.course.layout import Course
from hingelab.course.nbgrader.gradebook import Gradebook, open_gradebook
from hingelab.course.nbgrader.settings import read_settings, student_ids
from hingelab.course.nbgrader.snapshot import graded_origins
from hingelab.course.pool import favour_throughput
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.escape_trial import prove_confinement, refusal
from hingelab.sandbox.launcher import CAN_FORK, Guard, launcher


@dataclass(frozen=True)
class Run:
    students: list[Student]
    graded_now: int
    warnings: list[str]
    unplaced: list[str]


def grade(
    course: Course,
    assignment_id: str,
    download: Path | None,
    confined: bool,
    only: str = "*",
    exclude: str = "",
    older: Literal["stop", "skip", "use"] = "stop",
    with_later_work: bool = False,
) -> Run:
    require_fresh(course, assignment_id)
    assignment = course.assignment(assignment_id)
    settings = read_settings(course.root)
    excluded = settings.excluded | student_ids(exclude)
    if confined and not CAN_FORK:
        raise refusal("this is not Linux")

    favour_throughput()
    with course.locked(), ExitStack() as stack:
        _require_gradebook(course, assignment_id)
        policy_of(course, assignment)  # a typo in it should stop the run before it starts
        grader = None
        if download:  # proved before anything is stored; a regrade may not need it at all
            grader = stack.enter_context(_proven_grader(course, assignment, confined, download))
        collected = collect(course.root, assignment_id, download, older, with_later_work)
        named = [each for each in collected.submissions if fnmatchcase(each.student, only)]
        submissions = [each for each in named if each.student not in excluded]
        left_out = [f"{each.student} is excluded." for each in named if each.student in excluded]
        if collected.submissions and not named:
            raise UserError(
                f"No student's id matches {only}, so nobody was graded. The work is in submitted/, "
                f"under ids such as {collected.submissions[0].student}."
            )
        if not submissions:
            problem = f"No submission was found in {download or course.root / 'submitted'}."
            raise UserError("\n".join([problem, *left_out, *collected.unplaced]))

        checks = checks_digest(course, assignment_id)
        fingerprints = {each.student: _fingerprint(each, checks, confined) for each in submissions}
        with open_gradebook(course, assignment) as gradebook:
            gradebook.register(settings.course_id)
            changed = _changed(course, assignment, gradebook, submissions, fingerprints)
            if changed:
                grader = grader or stack.enter_context(_proven_grader(course, assignment, confined))
                gradebook.invalidate(each.student for each in changed)
                _grade_and_record(grader, gradebook, changed, fingerprints)
        from hingelab.course.reports.publish import publish

        students, warnings = publish(course, assignment, collected.submissions)
        unfinished = half_done(Shelf(course.root, assignment_id))

    in_this_run = [student for student in students if student.id in fingerprints]
    left_behind = [unfinished] if unfinished else _left_behind(students, assignment_id)
    warnings = [*settings.warnings, *left_out, *warnings, *left_behind]
    return Run(in_this_run, len(changed), warnings, collected.unplaced)


def _require_gradebook(course: Course, assignment_id: str) -> None:
    """A new gradebook would give whole totals, without staff's overrides and extensions."""
    homes = (course.root / "feedback").glob("*")
    has_pages = any(course.feedback(home.name, assignment_id).exists() for home in homes)
    if has_pages and not graded_origins(course.gradebook, assignment_id):
        raise UserError(
            f"{assignment_id} was graded here before, but {course.gradebook.name} is gone or has "
            "lost those grades, and any marks with them. Put it back from a backup. To start "
            f"again without the marks, delete feedback/*/{assignment_id}/."
        )


@contextmanager
def _proven_grader(
    course: Course, assignment: Assignment, confined: bool, download: Path | None = None
) -> Iterator[Grader]:
    guard: Guard = "landlock" if confined else "none"
    with launcher(guard, assignment.setup, assignment.code) as started:
        keys = grading_keys(course, assignment)  # while the sandbox loads its libraries
        if confined:
            secrets = [course.root, course.source(assignment.id), course.seed, Path.home()]
            prove_confinement(
                started, [*secrets, course.root / "submitted", download or course.root]
            )
        prove_full_marks(course, assignment, keys, started)
        checks = scoring_digest(course, assignment)
        yield Grader(course, assignment, keys, started, confined, checks)


def _fingerprint(submission: Submission, checks: str, confined: bool) -> str:
    return digest((submission.digest, submission.problem, submission.origin, checks, confined))


def _changed(
    course: Course,
    assignment: Assignment,
    gradebook: Gradebook,
    submissions: Sequence[Submission],
    fingerprints: dict[str, str],
) -> list[Submission]:
    known = gradebook.fingerprints()
    for student in gradebook.students():
        if not course.autograded(student, assignment.id).exists():
            known.pop(student, None)
    return [each for each in submissions if known.get(each.student) != fingerprints[each.student]]


def _grade_and_record(
    grader: Grader,
    gradebook: Gradebook,
    submissions: Sequence[Submission],
    fingerprints: dict[str, str],
) -> None:
    with grading(grader, submissions) as batches:
        # Loaded only now, so that no worker waits for them or inherits them.
        from tqdm import tqdm

        from hingelab.course.reports.publish import prepare_pages

        prepare_pages(grader.assignment)
        with tqdm(total=len(submissions), desc="Grading", unit=" notebooks", disable=None) as bar:
            for batch in batches:
                gradebook.save(batch, fingerprints)
                bar.update(len(batch))


def _left_behind(students: Sequence[Student], assignment_id: str) -> list[str]:
    waiting = [student for student in students if student.standing.status == "not graded"]
    gone = [student.id for student in waiting if student.record.result.message == NO_WORK]
    lines = [
        f"{student} has grades, but no work in submitted/. Put the work back, or drop the student "
        f"from every assignment with `nbgrader db student remove {quote(student)} --force`."
        for student in gone
    ]
    if count := len(waiting) - len(gone):
        lines.append(
            f"{count} other(s) have no current grade. Run `hingelab grade {quote(assignment_id)}`."
        )
    return lines
