"""Generates what students get, the worked solutions and the practice key, from `source/`."""

import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import numpy as np
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment

from hingelab.checks.folder import EXERCISES_FILE, PRACTICE_KEY_FILE
from hingelab.checks.key import PRACTICE_SEED, dump_keys
from hingelab.course.authoring.handout import refuse_solutions
from hingelab.course.authoring.keys import make_keys
from hingelab.course.authoring.verify import audit
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.wire import WireError, unpack

# nbgrader's own steps. The gradebook is written when grading, and there are no templated tests.
RELEASE_STEPS = [
    step
    for step in GenerateAssignment.preprocessors.default()
    if step not in (preprocessors.SaveCells, preprocessors.InstantiateTests)
]
MARKER = re.compile("(BEGIN|END) SOLUTION")
WIDGET = "application/vnd.jupyter.widget-view+json"


def build(course: Course, ids: Sequence[str], check_only: bool) -> Iterator[Path]:
    """Yield each generated file that was stale. Unless `check_only`, it has been rewritten."""
    for assignment_id in ids:
        course.require(assignment_id)
        released = _release(course, assignment_id)
        keys = make_keys(course, assignment_id, PRACTICE_SEED)
        audit(course, assignment_id, released, keys)
        refuse_solutions(course, {f"The released {assignment_id}.ipynb": released})
        folder = course.released(assignment_id).parent
        key_path, key = folder / PRACTICE_KEY_FILE, dump_keys(keys)
        with suppress(FileNotFoundError, WireError):
            if _alike(unpack(key_path.read_bytes()), unpack(key)):
                key = key_path.read_bytes()
        for path, content in (
            (course.released(assignment_id), released),
            (
                folder / EXERCISES_FILE,
                course.source(assignment_id).with_name(EXERCISES_FILE).read_bytes(),
            ),
            (key_path, key),
        ):
            if not path.exists() or path.read_bytes() != content:
                if not check_only:
                    write_atomically(path, content)
                yield path
    # Last, because a solved notebook runs `check` with the new keys.
    for assignment_id in ids:
        if not _is_current(course, assignment_id):
            if not check_only:
                write_atomically(course.solved(assignment_id), _worked(course, assignment_id))
            yield course.solved(assignment_id)


def _release(course: Course, assignment_id: str) -> bytes:
    try:
        notebook = nbformat.read(course.source(assignment_id), 4)
        for cell in notebook.cells:
            grading = cell.metadata.get("nbgrader", {})
            cell.id = grading.get("grade_id", cell.id)  # which outlives stripped metadata
            if cell.cell_type == "code" and grading.get("solution"):
                compile(cell.source, cell.id, "exec")
        for step in RELEASE_STEPS:
            notebook, _ = step().preprocess(notebook, {})
    except (RuntimeError, SyntaxError, ValueError, nbformat.ValidationError) as error:
        raise UserError(f"source/{assignment_id} cannot be released: {error}") from None
    return _dumps(notebook)


def _is_current(course: Course, assignment_id: str) -> bool:
    """Without running it again: timings and pixels differ from one machine to the next."""
    try:
        saved = json.loads(course.solved(assignment_id).read_bytes())
        return bool(saved["metadata"]["hingelab_stamp"] == _stamp(course, assignment_id, saved))
    except (FileNotFoundError, ValueError, KeyError):
        return False


def _worked(course: Course, assignment_id: str) -> bytes:
    notebook = nbformat.read(course.source(assignment_id), 4)
    for cell in notebook.cells:
        lines = cell.source.split("\n")
        cell.source = "\n".join(line for line in lines if not MARKER.search(line))
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    metadata = notebook.metadata.copy()
    # This Python's own kernel, whichever one the user has registered as python3.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, timeout=120, record_timing=False)
    client.coalesce_streams = True
    try:  # in source/, where the lessons find each other's solutions
        client.execute(cwd=course.source(assignment_id).parent, cleanup_kc=True, stderr=DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        cause = f"{error.ename}: {error.evalue}" if type(error) is CellExecutionError else error
        last = code[client.code_cells_executed - 1].source
        raise UserError(f"Solved, {assignment_id} stops at this cell:\n{last}\n\n{cause}") from None
    for cell in code:
        cell.outputs = [output for output in cell.outputs if _lasts(course, cell.source, output)]
    notebook.metadata = metadata
    notebook.metadata.hingelab_stamp = _stamp(course, assignment_id, json.loads(_dumps(notebook)))
    return _dumps(notebook)


def _lasts(course: Course, code: str, output: Any) -> bool:
    """Warnings tell of this machine, `progress()` of the other files, and a widget dies."""
    data = output.get("data", {})
    if output.get("name") == "stderr" or "progress()" in code or WIDGET in data:
        return False
    text = output.get("text", "") + data.get("text/plain", "")
    for folder in (course.root, Path(sys.prefix), Path.home(), Path(tempfile.gettempdir())):
        if folder.name and str(folder) in text:
            raise UserError(f"This cell prints {folder}, a path of this machine:\n{code}")
    return True


def _stamp(course: Course, assignment_id: str, solved: Any) -> str:
    """A digest of the solved cells, against edits by hand, and of all that shapes them."""
    source = course.source(assignment_id).read_bytes()
    every = [Assignment.read(course.source(name)) for name in course.assignment_ids()]
    borrowed = [name for each in every for name in each.points if name.encode() in source]
    parts = [source, json.dumps([solved["cells"], borrowed]).encode()]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _dumps(notebook: Any) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def _alike(old: Any, new: Any) -> bool:
    """Equal but for rounding, which differs between processors."""
    if type(old) is not type(new):
        return False
    if isinstance(new, np.ndarray):
        return old.shape == new.shape and np.allclose(old, new, 1e-6, 1e-6, equal_nan=True)
    if isinstance(new, dict):
        return old.keys() == new.keys() and all(_alike(old[name], new[name]) for name in new)
    if isinstance(new, list):
        return len(old) == len(new) and all(map(_alike, old, new))
    return bool(old == new)
