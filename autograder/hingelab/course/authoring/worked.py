"""Runs a source notebook, to give the worked one in `solutions/`."""

import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from hingelab.course.authoring.release import dumps, source_notebook
from hingelab.course.authoring.stamps import released_files
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment

MARKER = re.compile("(BEGIN|END) (SOLUTION|MARK SCHEME)")
WIDGET = "application/vnd.jupyter.widget-view+json"


def is_current(course: Course, assignment_id: str) -> bool:
    """Without running it again: timings and pixels differ from one machine to the next."""
    try:
        saved = json.loads(course.solved(assignment_id).read_bytes())
        return bool(saved["metadata"]["hingelab_stamp"] == _stamp(course, assignment_id, saved))
    except (FileNotFoundError, ValueError, KeyError):
        return False


def run(course: Course, assignment_id: str, releases: Mapping[str, dict[str, bytes]]) -> bytes:
    """`releases` are the files that the build is about to write, by assignment."""
    notebook = _without_markers(course, assignment_id)
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    metadata = notebook.metadata.copy()
    # This Python's own kernel, whichever one the user has registered as python3.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, timeout=120, record_timing=False)
    client.coalesce_streams = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = _finished_course(course, releases, Path(scratch)) / assignment_id
        try:
            client.execute(cwd=folder, cleanup_kc=True, stderr=DEVNULL)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            cause = f"{error.ename}: {error.evalue}" if type(error) is CellExecutionError else error
            last = code[client.code_cells_executed - 1].source
            message = f"Solved, {assignment_id} stops at this cell:\n{last}\n\n{cause}"
            raise UserError(message) from None
    for cell in code:
        cell.outputs = [output for output in cell.outputs if _lasts(course, cell.source, output)]
    notebook.metadata = metadata
    notebook.metadata.hingelab_stamp = _stamp(course, assignment_id, json.loads(dumps(notebook)))
    return dumps(notebook)


def _without_markers(course: Course, assignment_id: str) -> Any:
    notebook = source_notebook(course, assignment_id)
    for cell in notebook.cells:
        lines = cell.source.split("\n")
        cell.source = "\n".join(line for line in lines if not MARKER.search(line))
    return notebook


def _finished_course(
    course: Course, releases: Mapping[str, dict[str, bytes]], scratch: Path
) -> Path:
    """The folder of a student who has solved everything, where lessons can borrow functions."""
    for name in course.assignment_ids():
        if files := releases.get(name) or released_files(course, name):
            solved = {f"{name}.ipynb": dumps(_without_markers(course, name))}
            for file, content in (files | solved).items():
                write_atomically(scratch / name / file, content)
    return scratch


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
    """A digest of the solved cells, against edits by hand, and of the lesson that gave them."""
    source = course.source(assignment_id).read_text("utf-8")
    every = [Assignment.read(course.source(name)) for name in course.assignment_ids()]
    borrowed = [name for each in every for name in each.points if name in source]
    digest = hashlib.sha256(json.dumps([source, solved["cells"], borrowed]).encode())
    return digest.hexdigest()[:16]
