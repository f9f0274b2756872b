"""Bring a download into `submitted/`, and keep whatever it replaces."""

import errno
import hashlib
import json
import os
import re
import shutil
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from itertools import count
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from hingelab.archives import File, list_files, within_limits
from hingelab.course.files import write_atomically
from hingelab.course.lms.downloads import (
    TIMESTAMP,
    WORK,
    Delivery,
    Origin,
    is_safe,
    plain_origin,
    read_download,
    safe_id,
)
from hingelab.errors import UserError

__all__ = ["Collected", "Origin", "Submission", "collect"]

# The fault of one file's name, unlike a full disk, which must stop the run.
_BAD_NAME = {errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ}


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path
    digest: str
    problem: str  # why there is nothing to grade; "" otherwise
    origin: Origin


@dataclass(frozen=True)
class Collected:
    submissions: list[Submission]
    unplaced: list[str]


@dataclass(frozen=True)
class _Record:
    """The last delivery stored for a student. Staff may have mended the folder since."""

    origin: Origin
    digest: str = ""
    problem: str = ""


def collect(root: Path, assignment: str, download: Path | None) -> Collected:
    """Store a download's submissions; or, given none, list those already in `submitted/`."""
    shelf = _Shelf(root, assignment)
    submitted = shelf.submitted.resolve()
    if download is None or download.resolve() == submitted:
        students = shelf.students()
    else:
        source = download.resolve()
        if source.is_dir() and (submitted in source.parents or source in submitted.parents):
            raise UserError(f"{download} overlaps {shelf.submitted}. Move the download elsewhere.")
        enrolled = {home.name for home in submitted.glob("*")}
        deliveries, shelf.unplaced = read_download(download, assignment, enrolled)
        students = {student for each in deliveries if (student := shelf.store(each))}
    return Collected([shelf.submission(student) for student in sorted(students)], shelf.unplaced)


class _Shelf:
    """One assignment's part of `submitted/`, with its records and history."""

    def __init__(self, root: Path, assignment: str) -> None:
        self.assignment = assignment
        self.submitted = root / "submitted"
        self.origins, self.history, self.staging = (
            root / ".hingelab" / part / assignment for part in ("origins", "history", "incoming")
        )
        self.unplaced: list[str] = []
        self.records: dict[str, _Record] = {}
        self.known: dict[tuple[str, str | int], str] = {}
        for path in self.origins.glob("*.json"):
            fields = json.loads(path.read_bytes())
            origin = Origin(**fields.pop("origin"))
            self.records[path.stem] = _Record(origin, **fields)
            self.known.update(dict.fromkeys(_identities(origin), path.stem))

    def folder(self, student: str) -> Path:
        return self.submitted / student / self.assignment

    def students(self) -> set[str]:
        students = set()
        for home in sorted(self.submitted.glob("*")):
            folder = self.folder(home.name)
            try:
                if not (folder.is_symlink() or folder.exists()):
                    continue
                if is_safe(home.name):
                    students.add(home.name)
                else:  # formgrader would not escape this name, so a copy is graded
                    copy = Delivery(safe_id(home.name), plain_origin(home.name), _files(folder))
                    students.add(self.store(copy))
            except (PermissionError, UserError) as error:
                self.unplaced.append(f"{plain_origin(home.name).name}: {error}")
        return students - {""}

    def submission(self, student: str) -> Submission:
        submission, refused = self._inspect(student)
        self.unplaced += [f"{student}: {reason}" for reason in refused]
        return submission

    def store(self, delivery: Delivery) -> str:
        """Return the student's id, or "" if the delivery has no place."""
        origin = delivery.origin
        known = (self.known[key] for key in _identities(origin) if key in self.known)
        student = next(known, delivery.student)
        folder = self.folder(student)
        if folder.parent.is_symlink() or folder.parent.is_file():
            self.unplaced.append(f"{student}: {folder.parent} is in the way, and is not a folder")
            return ""
        contents, refused = _read(within_limits(delivery.files))
        origin = replace(origin, submitted_at=_settle_timestamp(contents, origin, refused))
        record = _Record(origin, _digest(contents), " ".join(refused[:3]))
        self.unplaced += [f"{student}: {reason}" for reason in refused]
        held = []
        if os.path.lexists(folder):
            current = self._inspect(student)[0]
            if _is_older(origin, current.origin):
                self.unplaced.append(
                    f"{student}: this download is older than the stored work. To use it anyway, "
                    f"move submitted/{student}/{self.assignment} away"
                )
                return student
            held = [current.digest, self._record(student).digest]
        if record.digest not in held:
            self._replace(student, contents, record)
        self._remember(student, record)
        return student

    def _record(self, student: str) -> _Record:
        return self.records.get(student) or _Record(plain_origin(student))

    def _inspect(self, student: str) -> tuple[Submission, list[str]]:
        folder, record = self.folder(student), self._record(student)
        try:
            contents, refused = _read(_files(folder))
        except UserError as error:
            contents, refused = {}, [str(error)]
        has_work = any(name.lower().endswith(WORK) for name in contents)
        problem = "" if has_work else " ".join(refused[:3]) or record.problem
        origin = replace(record.origin, submitted_at=_instant(contents.get(TIMESTAMP, b"")))
        if TIMESTAMP in contents and not origin.submitted_at:
            refused.append(f"{TIMESTAMP} holds no readable time.")
        return Submission(student, folder, _digest(contents), problem, origin), refused

    def _replace(self, student: str, contents: dict[str, bytes], record: _Record) -> None:
        """Ordered so that, after a kill, a folder is whole and its record true, or it is absent."""
        folder = self.folder(student)
        if self.staging.exists():
            shutil.rmtree(self.staging)
        self.staging.mkdir(parents=True)
        for name, data in contents.items():
            try:
                (self.staging / name).parent.mkdir(parents=True, exist_ok=True)
                (self.staging / name).write_bytes(data)
            except OSError as error:
                if error.errno not in _BAD_NAME:
                    raise
                self.unplaced.append(f"{student}: {name} cannot be stored: {error.strerror}.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(folder):
            places = (self.history / student / str(number) for number in count(1))
            place = next(place for place in places if not os.path.lexists(place))
            write_atomically(place.with_suffix(".json"), json.dumps(asdict(self._record(student))))
            folder.rename(place)
        self._remember(student, record)
        self.staging.rename(folder)

    def _remember(self, student: str, record: _Record) -> None:
        if self.records.get(student) != record:
            write_atomically(self.origins / f"{student}.json", json.dumps(asdict(record)))
            self.records[student] = record


def _identities(origin: Origin) -> list[tuple[str, str | int]]:
    """What outlasts a change of name. An attachment id also outlasts anonymous grading."""
    if origin.lms == "canvas" and origin.attempt:
        return [(origin.lms, origin.lms_id), (origin.lms, origin.attempt)]
    return [(origin.lms, origin.lms_id)] if origin.lms else []


def _is_older(new: Origin, stored: Origin) -> bool:
    if new.submitted_at and stored.submitted_at:
        return new.submitted_at < stored.submitted_at
    return new.lms == stored.lms and new.attempt < stored.attempt


def _files(folder: Path) -> list[File]:
    if folder.is_symlink() or folder.parent.is_symlink() or not folder.is_dir():
        raise UserError(f"{folder.name} is a link or a file, where a folder should be.")
    return within_limits(list_files(folder))


def _read(files: list[File]) -> tuple[dict[str, bytes], list[str]]:
    """The bytes under distinct relative names, and why any other file was left out."""
    contents: dict[str, bytes] = {}
    refused = []
    for number, file in enumerate(files, 1):
        path = PurePosixPath(file.name)
        if path.is_absolute() or ".." in path.parts or not path.name:
            file = replace(file, refusal="its name points outside the submission")
        elif str(path) in contents:
            path = path.with_stem(f"{path.stem} ({number})")
        try:
            contents[str(path)] = file.read()
        except UserError as error:
            refused.append(str(error))
    return contents, refused


def _settle_timestamp(contents: dict[str, bytes], origin: Origin, refused: list[str]) -> str | None:
    """Return a plain folder's time. Set aside any timestamp that nbgrader should not believe."""
    instant = None if origin.lms else _instant(contents.get(TIMESTAMP, b""))
    for name in list(contents):
        if not instant and name.lower().partition("/")[0] == TIMESTAMP:
            contents["untrusted-" + name] = contents.pop(name)
            if not origin.lms:
                refused.append(f"{name} holds no readable time.")
    return instant


def _instant(stamp: bytes) -> str | None:
    """Read nbgrader's `2030-01-15 23:59:00.000000 UTC`. As in nbgrader, no zone means UTC."""
    text = stamp[:200].decode("utf-8-sig", "replace").strip()
    parts = re.fullmatch(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.+-]*)Z? *([\w/+-]*)", text)
    try:
        if not parts:
            return None
        time = datetime.fromisoformat(parts[1])
        time = time.replace(tzinfo=time.tzinfo or ZoneInfo(parts[2] or "UTC"))
        return time.astimezone(timezone.utc).isoformat()
    except (ValueError, KeyError, OSError, OverflowError):
        return None


def _digest(contents: dict[str, bytes]) -> str:
    listing = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in contents.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
