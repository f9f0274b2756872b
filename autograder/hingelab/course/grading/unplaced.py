"""Warnings about files that did not reach a student's folder. Each stays until it is dealt with."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from hingelab.archives import File
from hingelab.course.files import write_atomically
from hingelab.course.grading.shelf import Shelf
from hingelab.course.layout import Course
from hingelab.errors import UserError


@dataclass(frozen=True)
class Notice:
    text: str
    size: int = 0
    content: str = ""  # the file's hash: it is dealt with once any student's folder holds it
    student: str = ""
    work: str = ""  # the digest of that student's work: it is dealt with once that changes
    passing: bool = False  # needs no action, or is found anew by every run
    dismissed: bool = False


def about_file(file: File, reason: str) -> Notice:
    return Notice(f"{file.name}: {reason}", file.size, _hash(file))


def unplaced(root: Path, assignment: str) -> list[str]:
    return [notice.text for notice in read_notices(root, assignment) if not notice.dismissed]


def dismiss(root: Path, assignment: str) -> None:
    """They are kept, so that the same download does not raise them again."""
    notices = [replace(notice, dismissed=True) for notice in read_notices(root, assignment)]
    write_notices(root, assignment, notices)


def read_notices(root: Path, assignment: str) -> list[Notice]:
    path = _path(root, assignment)
    if path.exists():
        return [Notice(**fields) for fields in json.loads(path.read_bytes())]
    lines = path.with_suffix(".txt")  # as version 0.1 kept them
    return list(map(Notice, lines.read_text("utf-8").splitlines())) if lines.exists() else []


def write_notices(root: Path, assignment: str, notices: Iterable[Notice]) -> None:
    write_atomically(_path(root, assignment), json.dumps(list(map(asdict, notices))))


def merged(earlier: Sequence[Notice], new: Sequence[Notice]) -> list[Notice]:
    dismissed = {replace(notice, dismissed=False) for notice in earlier if notice.dismissed}
    latest = {notice.text: notice for notice in earlier if not notice.passing}
    latest |= {notice.text: replace(notice, dismissed=notice in dismissed) for notice in new}
    return list(latest.values())


def still_open(shelf: Shelf, notices: Sequence[Notice]) -> list[Notice]:
    sizes = {notice.size for notice in notices if notice.content and not notice.dismissed}
    placed = set()
    for student in shelf.students() if sizes else ():
        with suppress(UserError):
            placed |= {_hash(file) for file in shelf.files(student) if file.size in sizes}
    return [
        notice
        for notice in notices
        if not (notice.content and notice.content in placed)
        and not (notice.student and shelf.inspect(notice.student)[0].digest != notice.work)
    ]


def _hash(file: File) -> str:
    try:
        return hashlib.sha256(file.read()).hexdigest()
    except UserError:
        return ""


def _path(root: Path, assignment: str) -> Path:
    return Course(root).state / "unplaced" / f"{assignment}.json"
