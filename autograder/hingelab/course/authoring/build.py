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
from hingelab.course.authoring.leaks import refuse_solutions
from hingelab.course.authoring.release import released_notebook
from hingelab.course.authoring.stamps import STAMP_FILE, files_in, source_files, stamp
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


def build(course: Course, ids: Sequence[str], check_only: bool) -> Iterator[Path]:
    """Yield each generated file that was stale. Unless `check_only`, it has been put right."""
    yield from _release(course, ids, check_only)
    # Last, because a solved notebook runs `check` with the new keys.
    for assignment_id in ids:
        if not worked.is_current(course, assignment_id):
            if not check_only:
                write_atomically(course.solved(assignment_id), worked.run(course, assignment_id))
            yield course.solved(assignment_id)


def require_built(course: Course, ids: Sequence[str]) -> None:
    """Thorough, unlike a look at the stamp: an upgrade of the engine may change a key."""
    if stale := [path.relative_to(course.root) for path in _release(course, ids, check_only=True)]:
        raise UserError(f"{stale[0]} is stale. Run `hingelab build {shlex.join(ids)}` first.")


def _release(course: Course, ids: Sequence[str], check_only: bool) -> Iterator[Path]:
    read_settings(course.root)  # which refuses what the build would otherwise ignore
    for path in (course.root / "assignments").glob("*/*.ipynb"):
        if path.parent.name not in course.assignment_ids():
            name = path.parent.name
            raise UserError(f"source/ has no {name} now. Delete assignments/{name} too.")
    for assignment_id in ids:
        course.require(assignment_id)
        folder = course.released(assignment_id).parent
        wanted = _proved_release(course, assignment_id)
        if not check_only:
            _remember_earlier_edition(course, assignment_id, wanted[f"{assignment_id}.ipynb"])
        for name in files_in(folder).keys() - wanted.keys():
            if not check_only:
                (folder / name).unlink()
            yield folder / name
        for name, content in wanted.items():
            if not _holds(folder / name, content):
                if not check_only:
                    write_atomically(folder / name, content)
                yield folder / name


def _proved_release(course: Course, assignment_id: str) -> dict[str, bytes]:
    """As with nbgrader, whatever lies beside the source notebook is released with it."""
    files = source_files(course, assignment_id)
    notebook = files[f"{assignment_id}.ipynb"] = released_notebook(course, assignment_id)
    keys = make_keys(course, assignment_id, PRACTICE_SEED)
    audit(course, assignment_id, notebook, keys)
    refuse_solutions(course, {f"The released {name}": files[name] for name in files})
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
