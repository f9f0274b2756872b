"""Finds an assignment's checks: beside the notebook, in a course around it, or in the package.

Nothing here imports an `exercises.py`, so it is safe on a folder that somebody else made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.shipped import (
    OUTLINE_FILE,
    is_one_file,
    read_outline,
    shipped_assignments,
)
from hingelab.student.start import CHECK_FILES, as_start_left_them

FETCH_THE_CHECKS = (
    "Keep a notebook in the folder that it came in, with exercises.py, outline.json and "
    "practice.key."
)


def assignments_near(folder: Path) -> dict[str, Assignment]:
    """All that a file in the folder might be, by id, the nearest first."""
    return {each.id: each for each in _nearest_first(folder, with_siblings=False)}


def course_near(folder: Path) -> dict[str, Assignment]:
    """The folder's whole course by id, without the package's if that is another course."""
    shipped = shipped_assignments()
    found = {each.id: each for each in _nearest_first(folder, with_siblings=True)}
    if not found.keys() <= shipped.keys():
        found = {name: each for name, each in found.items() if each is not shipped.get(name)}
    return dict(sorted(found.items()))


def assignment_with(exercise: str, folder: Path) -> Assignment | None:
    nearest = _nearest_first(folder, with_siblings=True)
    return next((each for each in nearest if exercise in each.points), None)


def assignment_for(cells: Sequence[Cell], folder: Path) -> Assignment:
    if assignment := identify(cells, assignments_near(folder).values()):
        return assignment
    raise UserError(f"It has none of the course's exercises. {what_was_found(folder)}")


def what_was_found(folder: Path) -> str:
    """For a notebook or a function that no checks are known for."""
    if is_one_file():
        return f"This notebook carries the checks of {', '.join(shipped_assignments())}."
    if _carries_checks(folder):
        return f"The checks in this folder were built for {read_outline(folder).id}."
    known = ", ".join(assignments_near(folder)) or "no assignment"
    return f"This folder has no checks, and hingelab knows {known}. {FETCH_THE_CHECKS}"


def other_version(cells: Sequence[Cell], assignment: Assignment) -> str:
    """A warning if the notebook's own test cells are not the ones that the checks belong to."""
    for cell in cells:
        if cell.grading.get("grade") and not cell.grading.get("solution"):
            stated, known = cell.grading.get("points"), assignment.points.get(cell.id)
            if cell.source.strip().endswith(f"check({cell.id})") and stated != known:
                there = "is not an exercise" if known is None else f"is worth {known:g}"
                return (
                    f"The checks in {assignment.folder} were built for another version of "
                    f"{assignment.id}: {cell.id} {there} there, and {stated} in the notebook. "
                    "Take the notebook and its checks from the same release."
                )
    return ""


def course_around(folder: Path) -> Path | None:
    """The root of the instructor's course, or the clone, in which the folder lies."""
    for root in (folder.resolve(), *folder.resolve().parents):
        if (root / "source").is_dir() and (root / "assignments").is_dir():
            return root
    return None


def _nearest_first(folder: Path, with_siblings: bool) -> Iterator[Assignment]:
    """Lazily, as a browser reads files slowly, and the first is nearly always the one."""
    nearby = [] if is_one_file() else _on_disk(folder.resolve(), with_siblings)
    seen = set()
    for assignment in chain(nearby, _shipped()):
        if assignment.id not in seen:
            seen.add(assignment.id)
            yield assignment


def _shipped() -> Iterator[Assignment]:
    yield from shipped_assignments().values()


def _on_disk(folder: Path, with_siblings: bool) -> Iterator[Assignment]:
    if not _carries_checks(folder):
        yield from _in_subfolders(folder)
    else:
        yield _carried(folder)
        if with_siblings:
            yield from _in_subfolders(folder.parent)
    if root := course_around(folder):
        yield from _in_subfolders(root / "assignments")


def _in_subfolders(tree: Path) -> Iterator[Assignment]:
    for path in sorted(tree.glob(f"*/{OUTLINE_FILE}")):
        if _carries_checks(path.parent) and (found := _carried(path.parent)).id == path.parent.name:
            yield found


def _carries_checks(folder: Path) -> bool:
    return all((folder / name).is_file() for name in CHECK_FILES)


def _carried(folder: Path) -> Assignment:
    """Copies that `start` made stand for the installed checks, and so follow an upgrade."""
    assignment = read_outline(folder)
    installed = shipped_assignments().get(assignment.id) if as_start_left_them(folder) else None
    # A copy, by which `course_near` knows that it is in the folder too.
    return replace(installed) if installed else assignment
