"""`hingelab grade`: a class's path from the download to the gradebook and the pages."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from tqdm import tqdm

from hingelab.checks.folder import exercises_of
from hingelab.checks.key import load_keys
from hingelab.course.grading.deadlines import read_policy
from hingelab.course.grading.grading_key import checks_digest, grading_key
from hingelab.course.grading.store import Submission, collect
from hingelab.course.grading.totals import Student
from hingelab.course.grading.workers import Grader, grading
from hingelab.course.layout import Course
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.reports.publish import publish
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
    course: Course, assignment_id: str, download: Path | None, confined: bool, only: str = "*"
) -> Run:
    assignment = course.assignment(assignment_id)
    read_policy(course.root, assignment_id)  # a typo in it should stop the run before it starts
    if confined and not CAN_FORK:
        raise refusal("this is not Linux")
    with course.locked():
        collected = collect(course.root, assignment_id, download)
        submissions = [each for each in collected.submissions if fnmatchcase(each.student, only)]
        if not submissions:
            problem = f"No submission was found in {download or course.root / 'submitted'}."
            raise UserError("\n".join([problem, *collected.unplaced]))

        checks = checks_digest(course, assignment_id)
        fingerprints = {each.student: _fingerprint(each, checks, confined) for each in submissions}
        changed = _changed(course, assignment, submissions, fingerprints)
        if changed:
            _grade_and_record(course, assignment, changed, fingerprints, confined, download)

        students, warnings = publish(course, assignment, collected.unplaced)
    in_this_run = [student for student in students if student.id in fingerprints]
    return Run(in_this_run, len(changed), warnings, collected.unplaced)


def _fingerprint(submission: Submission, checks: str, confined: bool) -> str:
    facts = (submission.digest, submission.problem, submission.origin, checks, confined)
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _changed(
    course: Course,
    assignment: Assignment,
    submissions: Sequence[Submission],
    fingerprints: dict[str, str],
) -> list[Submission]:
    if not course.gradebook.exists():
        return list(submissions)
    with open_gradebook(course, assignment) as gradebook:
        gradebook.register()
        known = gradebook.fingerprints()
        for student in gradebook.students():
            if not course.autograded(student, assignment.id).exists():
                known.pop(student, None)
        changed = [
            each for each in submissions if known.get(each.student) != fingerprints[each.student]
        ]
        gradebook.invalidate(each.student for each in changed)
    return changed


def _grade_and_record(
    course: Course,
    assignment: Assignment,
    submissions: Sequence[Submission],
    fingerprints: dict[str, str],
    confined: bool,
    download: Path | None,
) -> None:
    guard: Guard = "landlock" if confined else "none"
    with launcher(guard, assignment.setup, assignment.code) as started:
        keys = load_keys(grading_key(course, assignment.id), exercises_of(assignment))
        if confined:
            secrets = [course.root, course.source(assignment.id), course.seed, Path.home()]
            prove_confinement(started, [*secrets, submissions[0].folder, download or course.root])
        with (
            grading(Grader(course, assignment, keys, started, confined), submissions) as batches,
            open_gradebook(course, assignment) as gradebook,
            tqdm(total=len(submissions), desc="Grading", unit=" notebooks", disable=None) as bar,
        ):
            gradebook.register()
            for records in batches:
                gradebook.save(records, fingerprints)
                bar.update(len(records))
