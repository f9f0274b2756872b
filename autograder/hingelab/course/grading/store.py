"""Brings a download into `submitted/`, once all of it has been judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hingelab.course.grading import imports
from hingelab.course.grading.intake import Plan, plan_import, unpack
from hingelab.course.grading.shelf import Shelf, Submission
from hingelab.course.grading.unplaced import (
    Notice,
    merged,
    read_notices,
    still_open,
    write_notices,
)
from hingelab.course.lms import folders
from hingelab.course.lms.downloads import Origin, is_safe, safe_id
from hingelab.errors import UserError

__all__ = ["Collected", "Origin", "Submission", "collect", "stored"]

_COURSE_FOLDERS = ("submitted", "autograded", "feedback", "source", "assignments", "solutions")


@dataclass(frozen=True)
class Collected:
    submissions: list[Submission]
    unplaced: list[str]


def stored(root: Path, assignment: str, just_read: Sequence[Submission] = ()) -> list[Submission]:
    """Everyone's work as it is in `submitted/` now. Writes nothing."""
    shelf, known = Shelf(root, assignment), {each.student: each for each in just_read}
    return [known.get(name) or shelf.inspect(name)[0] for name in filter(is_safe, shelf.students())]


def collect(
    root: Path,
    assignment: str,
    download: Path | None,
    older: str = "stop",
    with_later_work: bool = False,
) -> Collected:
    """Stores a download's submissions; or, given none, lists those already in `submitted/`."""
    shelf = Shelf(root, assignment)
    if download is None or download.resolve() == shelf.submitted.resolve():
        students, notices = _in_place(shelf)
    else:
        students, notices = _import(shelf, download, older, with_later_work)
    submissions = []
    for student in sorted(students):
        submission, refused = shelf.inspect(student)
        submissions.append(submission)
        notices += [Notice(f"{student}: {reason}", passing=True) for reason in refused]
        if receipt := shelf.receipt(student):  # moves one that version 0.1 kept elsewhere
            shelf.remember(student, receipt)
    notices = still_open(shelf, merged(read_notices(root, assignment), notices))
    write_notices(root, assignment, notices)
    return Collected(submissions, [notice.text for notice in notices if not notice.dismissed])


def _import(
    shelf: Shelf, download: Path, older: str, with_later_work: bool
) -> tuple[set[str], list[Notice]]:
    source = download.resolve()
    for own in ((shelf.course.root / name).resolve() for name in _COURSE_FOLDERS):
        if source.is_dir() and (source.is_relative_to(own) or own.is_relative_to(source)):
            raise UserError(
                f"{download} overlaps the course's own {own.name}/. Keep a download in a folder "
                "of its own."
            )
    try:
        plan = plan_import(shelf, download, older, with_later_work)
    except UserError as error:
        raise UserError(f"{error}\nNothing was changed.") from error
    earlier = read_notices(shelf.course.root, shelf.assignment)
    warns = {n.text for n in plan.notices if not n.passing} - {n.text for n in earlier}
    if plan.changes or warns:
        replaced = {change.student: change.files is not None for change in plan.changes}
        imports.begin(shelf, download.name, replaced)
    notices = plan.notices + _apply(shelf, plan)
    imports.finish(shelf)
    return set(plan.students), notices


def _apply(shelf: Shelf, plan: Plan) -> list[Notice]:
    notices = []
    for change in plan.changes:
        student = change.student
        if change.files is None:
            shelf.remember(student, change.receipt)
            continue
        contents, receipt, refused = unpack(change.origin, change.files, plan.packed_at)
        if refused := refused + shelf.put(student, contents, change.receipt or receipt):
            work = shelf.inspect(student)[0].digest
            notices += [Notice(f"{student}: {why}", student=student, work=work) for why in refused]
    return notices


def _in_place(shelf: Shelf) -> tuple[set[str], list[Notice]]:
    students = set()
    notices = [Notice(line, passing=True) for line in shelf.misplaced()]
    for name in shelf.students():
        try:
            students.add(name if is_safe(name) else _safe_copy(shelf, name))
        except UserError as error:
            notices.append(Notice(f"{folders.origin_of(name).name}: {error}", passing=True))
    return students, notices


def _safe_copy(shelf: Shelf, name: str) -> str:
    """Formgrader would not escape this name, so a copy is graded."""
    student = safe_id(name)
    contents, receipt, _ = unpack(folders.origin_of(name), shelf.files(name), "")
    if shelf.receipt(student) != receipt or not shelf.folder(student).exists():
        shelf.put(student, contents, receipt)
    return student
