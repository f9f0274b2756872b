"""Judges a whole download against what is stored, and plans the changes. It changes nothing."""

import os
import zipfile
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from hingelab.archives import File, list_files, within_limits
from hingelab.course.grading.shelf import (
    UNTRUSTED,
    Contents,
    Receipt,
    Shelf,
    digest,
    read_files,
    receipt_name,
    with_time,
)
from hingelab.course.grading.survey import Survey
from hingelab.course.grading.unplaced import Notice, about_file
from hingelab.course.lms.downloads import Delivery, Download, Origin
from hingelab.course.lms.folders import TIMESTAMP
from hingelab.course.lms.systems import read_download
from hingelab.errors import UserError

_SAME_SITTING = timedelta(hours=1)  # also the most that a change of the clocks can reorder


@dataclass(frozen=True)
class Change:
    student: str
    origin: Origin
    files: list[File] | None  # None if only the receipt changes
    receipt: Receipt | None = None  # known at once only if the student has work already


@dataclass
class Plan:
    packed_at: str
    students: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    """The students whose work may be older than what is stored."""


def plan_import(shelf: Shelf, path: Path, older: str, with_later_work: bool) -> Plan:
    """`older` is what to do with work that may be older than the stored work: stop, skip or use."""
    survey = Survey(shelf.course, shelf.assignment)
    download, known = _read(shelf, path, survey), set(shelf.homes())
    notices = [about_file(file, reason) for file, reason in download.strays]
    if not download.deliveries:
        lines = [notice.text for notice in notices[:20]]
        advice = (
            "For one student, grade a folder that holds <student id>.ipynb or <student id>.zip."
        )
        raise UserError("\n".join([f"No submission was found in {path}.", *lines, advice]))
    survey.require_this_class(download.deliveries, known, with_later_work)

    plan = Plan(_packed_at(path) if download.deliveries[0].origin.lms else "")
    plan.notices = notices + [Notice(line, passing=True) for line in download.passed_over]
    for student, delivery in _by_student(shelf, download.deliveries).items():
        home = shelf.folder(student).parent
        if home.is_symlink() or home.is_file():
            plan.notices.append(Notice(f"{student}: {home} is in the way, and is not a folder"))
            continue
        plan.students.append(student)
        if os.path.lexists(shelf.folder(student)):
            _plan_replacement(shelf, student, delivery, survey, older, plan)
        else:
            plan.changes.append(Change(student, delivery.origin, delivery.files))
    if plan.doubtful and older == "stop":
        raise UserError(
            f"{path.name} seems older than the stored work of {len(plan.doubtful)} student(s), "
            f"such as {plan.doubtful[0]}: it was made earlier, or holds work that was since "
            "replaced. Add `--older skip` to keep what is stored, or `--older use` to go back."
        )
    return plan


def _read(shelf: Shelf, path: Path, survey: Survey) -> Download:
    files = list_files(path)
    receipts = [f for f in files if f.name.endswith("/" + receipt_name(shelf.assignment))]
    if any(b'"lms": ""' not in file.read() for file in receipts if not file.refusal):
        raise UserError(
            f"{path} is a copy of a course's submitted/, and as a download it would lose what the "
            "LMS told of each student. Copy it into submitted/, and grade without naming it."
        )
    bookkeeping = {file.name for file in receipts}
    download = Download(survey.is_slip)
    read_download(
        [file for file in files if file.name not in bookkeeping],
        path.resolve().name if path.is_dir() else path.stem,
        shelf.assignment,
        {shelf.assignment, *shelf.course.assignment_ids()},
        set(shelf.homes()),
        download,
    )
    return download


def _by_student(shelf: Shelf, deliveries: list[Delivery]) -> dict[str, Delivery]:
    """A student keeps their first id when their name changes, or anonymous grading ends."""
    known: dict[tuple[str, str], str] = {}
    attachments: dict[int, tuple[str, Origin]] = {}
    for student in shelf.homes():
        if (receipt := shelf.receipt(student)) and receipt.origin.lms:
            known[receipt.origin.lms, receipt.origin.lms_id] = student
            if receipt.origin.lms == "canvas" and receipt.origin.attempt:
                attachments[receipt.origin.attempt] = student, receipt.origin

    def student_of(delivery: Delivery) -> str:
        new = delivery.origin
        if student := known.get((new.lms, new.lms_id)):
            return student
        if new.lms == "canvas" and new.attempt in attachments:
            student, old = attachments[new.attempt]
            # Canvas may name a group's upload after any member.
            if new.name == old.name or "anon_" in (new.lms_id[:5], old.lms_id[:5]):
                return student
        return delivery.student

    students = list(map(student_of, deliveries))
    (student, times), *_ = Counter(students).most_common()
    if times > 1:
        raise UserError(f"{times} submissions in this download would both be {student}'s.")
    return dict(zip(students, deliveries, strict=True))


def _plan_replacement(
    shelf: Shelf, student: str, delivery: Delivery, survey: Survey, older: str, plan: Plan
) -> None:
    current, _ = shelf.inspect(student)
    held = shelf.receipt(student) or Receipt(current.origin)
    _, new, _ = unpack(delivery.origin, delivery.files, plan.packed_at)
    if held.origin.lms and not new.origin.lms:  # sent by email, say: the LMS's row is still theirs
        new = replace(new, origin=replace(held.origin, submitted_at=new.origin.submitted_at))
    same = new.digest in (current.digest, held.digest)
    if same:
        new = replace(new, origin=replace(new.origin, replaced_time=held.origin.replaced_time))
    elif not _tells_time(delivery.origin):
        time = current.origin.submitted_at or held.origin.replaced_time
        new = replace(new, origin=replace(new.origin, replaced_time=time))
    earlier = _is_earlier(new.origin, current.origin)
    text = f"{student}: older than the stored work, which stays unless you add `--older use`"
    passed_over = Notice(text, passing=True)
    if same:
        # An extension takes Canvas's late mark away, and only a later download may bring it back.
        newly_late = new.origin.marked_late and not held.origin.marked_late
        earlier |= newly_late and new.packed_at <= held.packed_at
        if (new.origin, new.digest) == (held.origin, held.digest):
            return
        if (earlier or _packed_before(new, held)) and older != "use":
            plan.notices.append(passed_over)
        else:
            plan.changes.append(Change(student, new.origin, None, new))
        return

    stored = [] if current.problem else shelf.files(student)
    found = survey.findings(delivery.files)
    if found.is_slip and survey.findings(stored).worked:
        slip = "another assignment's notebook" if found.foreign else "the blank handout"
        text = f"{student}: the download has {slip}, so the stored one stays"
        plan.notices.append(Notice(text, student=student, work=current.digest))
        return
    came_back = new.digest in shelf.replaced_digests(student) or _packed_before(new, held)
    doubtful = came_back and not earlier and not _is_earlier(current.origin, new.origin)
    if (earlier or doubtful) and older != "use" and not survey.is_slip(stored):
        if doubtful:
            plan.doubtful.append(student)
        plan.notices.append(passed_over)
        return
    plan.changes.append(Change(student, delivery.origin, delivery.files, new))
    if not found.worked and survey.findings(stored).worked:
        kept = shelf.next_in_history(student).relative_to(shelf.course.root)
        text = (
            f"{student}: the new upload has no notebook with work in it, but the earlier one had. "
            f"If that still counts, copy it from {kept}/ to submitted/{student}/{shelf.assignment}/"
        )
        plan.notices.append(Notice(text, student=student, work=new.digest))


def _tells_time(origin: Origin) -> bool:
    return bool(origin.local_time) or (origin.lms == "canvas" and not origin.marked_late)


def unpack(
    origin: Origin, files: list[File], packed_at: str
) -> tuple[Contents, Receipt, list[str]]:
    """The files as they will be stored, their receipt, and why any was left out."""
    contents, refused = read_files(within_limits(files))
    trusted = not origin.lms and with_time(origin, contents).submitted_at
    for name in list(contents):
        # A student's own, or one that would stop nbgrader, is set aside.
        if not trusted and name.lower().partition("/")[0] == TIMESTAMP:
            contents[UNTRUSTED + name] = contents.pop(name)
    receipt = Receipt(
        with_time(origin, contents), digest(contents), " ".join(refused[:3]), packed_at
    )
    return contents, receipt, refused


def _is_earlier(first: Origin, second: Origin) -> bool:
    if first.submitted_at and second.submitted_at:
        return first.submitted_at < second.submitted_at
    return first.lms == second.lms and not first.unread_time and first.attempt < second.attempt


def _packed_at(path: Path) -> str:
    """The date of its newest file, which in a later download is never earlier."""
    if path.is_dir():
        seconds = max(file.lstat().st_mtime for file in path.rglob("*") if not file.is_dir())
        return datetime.fromtimestamp(seconds).isoformat()
    if path.suffix.lower() != ".zip":
        return ""
    with zipfile.ZipFile(path) as archive:
        newest = max(entry.date_time for entry in archive.infolist())
    try:
        return datetime(*newest).isoformat() if newest[0] > 1980 else ""  # 1980 stands for no date
    except ValueError:
        return ""


def _packed_before(new: Receipt, held: Receipt) -> bool:
    if not (new.packed_at and held.packed_at):
        return False
    gap = datetime.fromisoformat(held.packed_at) - datetime.fromisoformat(new.packed_at)
    return gap > _SAME_SITTING
