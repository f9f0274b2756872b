"""Tells at a glance whether an assignment was built from the files as they are now."""

import hashlib
import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from hingelab.archives import list_files
from hingelab.checks.folder import EXERCISES_FILE, PRACTICE_KEY_FILE
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.cells import read_cells

STAMP_FILE = ".stamp"


def require_fresh(course: Course, assignment_id: str) -> None:
    course.require(assignment_id)
    folder = course.released(assignment_id).parent
    now = stamp(course, assignment_id, released_files(course, assignment_id))
    if not (folder / STAMP_FILE).is_file() or (folder / STAMP_FILE).read_bytes().split() != [now]:
        raise UserError(
            f"assignments/{assignment_id} is stale: it was not built from source/{assignment_id} "
            f"and solutions/mistakes as they are now. "
            f"Run `hingelab build {shlex.quote(assignment_id)}`."
        )


def stamp(course: Course, assignment_id: str, released: dict[str, bytes]) -> bytes:
    """A digest of what a build reads and writes, but for the key, whose last digits vary."""
    source = source_files(course, assignment_id)
    mistakes = files_in(course.root / "solutions" / "mistakes")
    released = {name: data for name, data in released.items() if name != PRACTICE_KEY_FILE}
    digests = [
        (name, hashlib.sha256(_meaning(name, data)).hexdigest())
        for files in (source, mistakes, released)
        for name, data in sorted(files.items())
    ]
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest().encode()


def source_files(course: Course, assignment_id: str) -> dict[str, bytes]:
    files = files_in(course.source(assignment_id).parent)
    if EXERCISES_FILE not in files:
        raise UserError(
            f"source/{assignment_id}/{EXERCISES_FILE} is missing. It lists the assignment's "
            "EXERCISES with their inputs and hints; `hingelab init DIR` writes an example."
        )
    return files


def released_files(course: Course, assignment_id: str) -> dict[str, bytes]:
    """By their paths within the assignment's folder."""
    return files_in(course.released(assignment_id).parent)


def released_folders(course: Course, ids: Sequence[str]) -> dict[str, bytes]:
    """By their paths within `assignments/`."""
    return {
        f"{assignment_id}/{name}": content
        for assignment_id in ids
        for name, content in released_files(course, assignment_id).items()
    }


def files_in(folder: Path) -> dict[str, bytes]:
    """By relative path, without hidden files, caches and editors' backups."""
    files = list_files(folder) if folder.is_dir() else []
    return {
        file.name: file.read()
        for file in files
        if "/." not in f"/{file.name}" and not file.name.endswith("~")
    }


def _meaning(name: str, data: bytes) -> bytes:
    """Running a notebook, or a checkout's line endings, changes nothing that a build depends on."""
    if not name.endswith(".ipynb"):
        return data.replace(b"\r\n", b"\n")
    try:
        cells = [(cell.kind, cell.source, cell.grading) for cell in read_cells(data)]
    except UserError:
        return data
    return json.dumps(cells, sort_keys=True).encode()
