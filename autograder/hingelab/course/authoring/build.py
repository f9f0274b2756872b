"""Generates what students get, and the worked solutions, from `source/`."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hingelab.checks.folder import PRACTICE_KEY_FILE
from hingelab.checks.key import PRACTICE_SEED, dump_keys
from hingelab.course.authoring import worked
from hingelab.course.authoring.keys import make_keys
from hingelab.course.authoring.leaks import refuse_solutions, refuse_staff_files
from hingelab.course.authoring.release import released_notebook
from hingelab.course.authoring.stamps import STAMP_FILE, released_files, source_files, stamp
from hingelab.course.authoring.verify import audit
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.course.nbgrader.settings import read_settings
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.notebooks.editions import remember_retired_lines
from hingelab.notebooks.shipped import OUTLINE_FILE, outline
from hingelab.sandbox.wire import WireError, unpack

Releases = dict[str, dict[str, bytes]]
"""By assignment, the files that belong in its folder."""


def build(course: Course, ids: Sequence[str], check_only: bool) -> Iterator[Path]:
    """Yield each generated file that was stale. Unless `check_only`, it has been put right."""
    releases = _proved_releases(course, ids)
    changes = _changes(course, releases)
    unsolved = [each for each in releases if not worked.is_current(course, each)]
    if check_only:
        yield from [*changes, *map(course.solved, unsolved)]
        return
    # Before anything is written, so that a lesson that stops is never handed out.
    for assignment_id in unsolved:
        changes[course.solved(assignment_id)] = worked.run(course, assignment_id, releases)
    for assignment_id, files in releases.items():
        _remember_earlier_edition(course, assignment_id, files[f"{assignment_id}.ipynb"])
    for path, content in changes.items():
        if content is None:
            path.unlink()
        else:
            write_atomically(path, content)
        yield path


def require_built(course: Course, ids: Sequence[str]) -> None:
    """Thorough, unlike a look at the stamp: an upgrade of the engine may change a key."""
    for path in _changes(course, _proved_releases(course, ids)):
        name = path.relative_to(course.root)
        raise UserError(f"{name} is stale. Run `hingelab build {shlex.join(ids)}` first.")


def _changes(course: Course, releases: Releases) -> dict[Path, bytes | None]:
    """What each stale file should hold. None is for one that should go."""
    changes: dict[Path, bytes | None] = {}
    for assignment_id, wanted in releases.items():
        folder = course.released(assignment_id).parent
        for name in released_files(course, assignment_id).keys() - wanted.keys():
            changes[folder / name] = None
        for name, content in wanted.items():
            if not _holds(folder / name, content):
                changes[folder / name] = content
    return changes


def _proved_releases(course: Course, ids: Sequence[str]) -> Releases:
    read_settings(course.root)  # which refuses what the build would otherwise ignore
    for path in (course.root / "assignments").glob("*/*.ipynb"):
        if path.parent.name not in course.assignment_ids():
            name = path.parent.name
            raise UserError(f"source/ has no {name} now. Delete assignments/{name} too.")
    for assignment_id in ids:
        course.require(assignment_id)
    return {assignment_id: _proved_release(course, assignment_id) for assignment_id in ids}


def _proved_release(course: Course, assignment_id: str) -> dict[str, bytes]:
    """As with nbgrader, whatever lies beside the source notebook is released with it."""
    files = source_files(course, assignment_id)
    notebook = files[f"{assignment_id}.ipynb"] = released_notebook(course, assignment_id)
    keys = make_keys(course, assignment_id, PRACTICE_SEED)
    audit(course, assignment_id, notebook, keys)
    refuse_staff_files(course, assignment_id, files)
    texts = {f"The released {name}": content for name, content in files.items()}
    for key in keys.values():
        for name, explanation in key.explanations.items():
            texts[f"The docstring of the mistake {name} in {key.name}"] = explanation.encode()
    refuse_solutions(course, texts)
    files[PRACTICE_KEY_FILE] = dump_keys(keys)
    files[OUTLINE_FILE] = outline(Assignment(assignment_id, read_cells(notebook), course.root))
    return files | {STAMP_FILE: stamp(course, assignment_id, files) + b"\n"}


def _remember_earlier_edition(course: Course, assignment_id: str, notebook: bytes) -> None:
    with suppress(FileNotFoundError, UserError):  # a first build, or a merge conflict
        earlier = read_cells(course.released(assignment_id).read_bytes())
        remember_retired_lines(course.source(assignment_id).parent, earlier, read_cells(notebook))


def _holds(path: Path, content: bytes) -> bool:
    with suppress(FileNotFoundError, WireError):
        if path.name == PRACTICE_KEY_FILE:
            return _alike(unpack(path.read_bytes()), unpack(content))
        return path.read_bytes().splitlines() == content.splitlines()
    return False


def _alike(old: Any, new: Any) -> bool:
    """Equal but for rounding, which differs between processors."""
    if type(old) is not type(new):
        return False
    if isinstance(new, np.ndarray | float):
        has_its_shape = np.shape(old) == np.shape(new)
        return has_its_shape and np.allclose(old, new, 1e-6, 1e-6, equal_nan=True)
    if isinstance(new, dict):
        return old.keys() == new.keys() and all(_alike(old[name], new[name]) for name in new)
    if isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(_alike, old, new))
    return bool(old == new)
