"""`hingelab start`: lays the shipped course out in a folder, and keeps its checks up to date."""

import hashlib
import json
from pathlib import Path

from hingelab.checks.folder import EXERCISES_FILE, PRACTICE_KEY_FILE
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.shipped import OUTLINE_FILE, shipped_assignments

CHECK_FILES = (EXERCISES_FILE, OUTLINE_FILE, PRACTICE_KEY_FILE)
RECORD_FILE = ".copied"
"""The digest of each file as it was copied. A file that still has it holds no work."""
DEFAULT_FOLDER = Path("hingelab-course")
INSTRUCTORS_TREES = ("source", "assignments", "solutions")


def default_folder() -> Path:
    """The course that the terminal is already in, if it is in one."""
    for folder in (Path(), Path("..")):
        holds_work = any(any((folder / name).glob("*.ipynb")) for name in shipped_assignments())
        if holds_work and folder.resolve().name not in INSTRUCTORS_TREES:
            return folder
    return DEFAULT_FOLDER


def copy_assignment(assignment: Assignment, course: Path) -> list[str]:
    """Write what is missing or out of date, and nothing over work. Returns what to tell."""
    folder = course / assignment.id
    files = _released_files(assignment)
    record = _record(folder)
    changed = {
        name
        for name, content in files.items()
        if (folder / name).exists()
        and _digest((folder / name).read_bytes()) not in (record.get(name), _digest(content))
    }
    notebook = f"{assignment.id}.ipynb"
    had_notebook = (folder / notebook).exists()
    lines = [f"{'Kept your' if had_notebook else 'Copied'} {folder / notebook}"]
    if others := sorted(changed.intersection(CHECK_FILES)):
        changed.update(CHECK_FILES)  # they only work together
        lines.append(
            f"Left the checks in {folder} alone, as {others[0]} is not the one that came with "
            "hingelab. For hingelab's, move it away and run this again."
        )
    for name, content in files.items():
        if name in changed:
            continue
        path = folder / name
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content)
            record[name] = _digest(content)
    write_whole(folder / RECORD_FILE, json.dumps(record).encode())
    return lines


def as_start_left_them(folder: Path) -> bool:
    record = _record(folder)
    return all(
        name in record and _digest((folder / name).read_bytes()) == record[name]
        for name in CHECK_FILES
    )


def write_whole(path: Path, content: bytes) -> None:
    """A file cut short by a full disk would later be taken for the student's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def _released_files(assignment: Assignment) -> dict[str, bytes]:
    files = {}
    for path in assignment.folder.rglob("*"):
        relative = path.relative_to(assignment.folder)
        is_hidden = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if path.is_file() and not is_hidden:
            files[relative.as_posix()] = path.read_bytes()
    return files


def _record(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / RECORD_FILE).read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
