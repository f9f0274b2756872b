"""One assignment's part of `submitted/`: each student's files, their origin and history."""

import errno
import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from hingelab.archives import File, list_files, within_limits
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.course.lms import folders
from hingelab.course.lms.downloads import Origin, is_work, safe_id
from hingelab.course.lms.folders import TIMESTAMP
from hingelab.course.nbgrader.snapshot import graded_origins
from hingelab.errors import UserError

UNTRUSTED = "untrusted-"
# The fault of one file's name, unlike a full disk, which must stop the run.
_BAD_NAME = {errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ}

Contents = dict[str, bytes]


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path
    digest: str
    problem: str  # why there is nothing to grade; "" otherwise
    origin: Origin


@dataclass(frozen=True)
class Receipt:
    """The last delivery stored for a student. Staff may have mended the folder since."""

    origin: Origin
    digest: str = ""
    problem: str = ""
    packed_at: str = ""  # about when the download was made

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Receipt":
        return replace(cls(**fields), origin=Origin(**fields["origin"]))

    @classmethod
    def read(cls, path: Path) -> "Receipt":
        try:
            return cls.from_json(json.loads(path.read_bytes()))
        except (ValueError, TypeError, KeyError) as error:
            raise UserError(
                f"{path} is damaged. Delete it, and grade the download again."
            ) from error

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)))


def receipt_name(assignment: str) -> str:
    return f".{assignment}.json"


class Shelf:
    def __init__(self, root: Path, assignment: str) -> None:
        self.course, self.assignment = Course(root), assignment
        self.submitted = root / "submitted"
        self._receipts: dict[str, Receipt | None] = {}

    def state(self, part: str) -> Path:
        return self.course.state / part / self.assignment

    def folder(self, student: str) -> Path:
        return self.submitted / student / self.assignment

    def homes(self) -> list[str]:
        """Everyone who has handed in any assignment."""
        return sorted(path.name for path in self.submitted.glob("*"))

    def students(self) -> list[str]:
        return [name for name in self.homes() if os.path.lexists(self.folder(name))]

    def misplaced(self) -> list[str]:
        """A line for each notebook that staff put in submitted/, but in no assignment's folder."""
        paths = [*self.submitted.glob("*.ipynb"), *self.submitted.glob("*/*.ipynb")]
        assignments = {self.assignment, *self.course.assignment_ids()}
        for folder in self.submitted.glob("*/*"):
            if folder.name not in assignments:  # misspelt, perhaps
                paths.append(folder / f"{self.assignment}.ipynb")
        return [
            f"{path.relative_to(self.course.root)}: not graded there. Move it into "
            "submitted/<student>/<assignment>/, or out of submitted/."
            for path in sorted(paths)
            if path.is_file()
        ]

    def receipt_path(self, student: str) -> Path:
        """Beside the work, so that they are kept or lost together, and out of a student's reach."""
        return self.submitted / student / receipt_name(self.assignment)

    def receipt(self, student: str) -> Receipt | None:
        if student not in self._receipts:
            # Version 0.1 kept receipts in .hingelab/origins, and their origins in the gradebook.
            paths = (self.receipt_path(student), self.state("origins") / f"{student}.json")
            if path := next(filter(os.path.isfile, paths), None):
                self._receipts[student] = Receipt.read(path)
            else:
                origin = self._graded_origins.get(student)
                self._receipts[student] = Receipt(origin) if origin and origin.lms else None
        return self._receipts[student]

    @cached_property
    def _graded_origins(self) -> dict[str, Origin]:
        fields = graded_origins(self.course.gradebook, self.assignment)
        return {student: Origin(**origin) for student, origin in fields.items()}

    def remember(self, student: str, receipt: Receipt | None) -> None:
        path = self.receipt_path(student)
        if not receipt:
            path.unlink(missing_ok=True)
        elif receipt != self.receipt(student) or not path.exists():
            receipt.write(path)
        self._receipts[student] = receipt

    def files(self, student: str) -> list[File]:
        folder = self.folder(student)
        if folder.is_symlink() or folder.parent.is_symlink() or not folder.is_dir():
            raise UserError(f"{folder.name} is a link or a file, where a folder should be.")
        return within_limits(list_files(folder))

    def inspect(self, student: str) -> tuple[Submission, list[str]]:
        """The submission as it is on disk, and why any file in it cannot be read."""
        receipt = self.receipt(student) or Receipt(folders.origin_of(student))
        try:
            contents, refused = read_files(self.files(student))
        except UserError as error:
            contents, refused = {}, [str(error)]
        problem = "" if any(map(is_work, contents)) else " ".join(refused[:3]) or receipt.problem
        origin = receipt.origin
        if not origin.lms and safe_id(origin.lms_id) != student:  # staff have renamed the folder
            origin = folders.origin_of(student)
        origin = with_time(origin, contents)
        if origin.unread_time:
            refused.append(f"The time of submission, {origin.unread_time!r}, is not understood.")
        return Submission(student, self.folder(student), digest(contents), problem, origin), refused

    def next_in_history(self, student: str) -> Path:
        places = (self.state("history") / student / str(number) for number in count(1))
        return next(place for place in places if not os.path.lexists(place))

    def replaced_digests(self, student: str) -> set[str]:
        receipts = (self.state("history") / student).glob("*.json")
        return {Receipt.read(path).digest for path in receipts if path.with_suffix("").exists()}

    def put(self, student: str, contents: Contents, receipt: Receipt) -> list[str]:
        """Ordered so that, after a kill, a folder is whole and its receipt true, or it is absent.

        Returns why any file could not be stored.
        """
        folder, staging, failures = self.folder(student), self.state("incoming"), []
        if staging.exists():
            shutil.rmtree(staging)
        staging.mkdir(parents=True)
        for name, data in contents.items():
            try:
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).write_bytes(data)
            except OSError as error:
                if error.errno not in _BAD_NAME:
                    raise
                failures.append(f"{name} cannot be stored: {error.strerror}.")
        if os.path.lexists(folder):
            place = self.next_in_history(student)
            earlier = self.receipt(student) or Receipt(folders.origin_of(student))
            earlier.write(place.with_suffix(".json"))
            folder.rename(place)
        self.remember(student, receipt)
        staging.rename(folder)
        return failures


def read_files(files: list[File]) -> tuple[Contents, list[str]]:
    """The bytes under distinct relative names, and why any other file was left out."""
    contents: Contents = {}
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


def with_time(origin: Origin, contents: Contents) -> Origin:
    """Adds what timestamp.txt says. Staff may write one to settle any student's time."""
    in_any_case = (data for name, data in contents.items() if name.lower() == TIMESTAMP)
    stamp = contents.get(TIMESTAMP, next(in_any_case, None))
    if stamp is None and not origin.lms:  # set aside, because nbgrader could not read it
        stamp = contents.get(UNTRUSTED + TIMESTAMP)
    if stamp is None:
        unread = origin.unread_time if origin.lms else ""
        return replace(origin, submitted_at=None, unread_time=unread, zoneless=False)
    text = stamp[:200].decode("utf-8-sig", "replace").strip()
    instant = folders.instant_of(text)
    if not instant:
        return replace(origin, submitted_at=None, unread_time=text or " ", zoneless=False)
    _, zone = folders.clock_and_zone(text)
    return replace(origin, submitted_at=instant, unread_time="", zoneless=not zone)


def digest(contents: Contents) -> str:
    listing = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in contents.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
