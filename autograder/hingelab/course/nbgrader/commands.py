"""Sends nbgrader's commands, and formgrader's buttons, through hingelab.

Replacing nbgrader's `Execute` step alone is not enough: before it runs, nbgrader has already
passed over renamed notebooks, and entered a zero for any that it cannot read.
"""

import fnmatch
import subprocess
import sys
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException

from hingelab.course.layout import Course
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.errors import UserError

STOCK = {kind: kind.start for kind in (Autograde, GenerateAssignment, GenerateFeedback)}
_folders: set[Path] = set()  # known even if nbgrader drops the configuration after a later error


def use_hingelab(config: Any, config_file: str) -> None:
    """Called by `nbgrader_config.py`. Other courses on the same server are left as they are."""
    config.Hingelab.enabled = True
    _folders.add(Path(config_file).parent.resolve())
    for kind in STOCK:
        kind.start = _start


def _start(converter: Any) -> None:
    root, pattern = Path(converter.coursedir.root).resolve(), converter.coursedir.assignment_id
    if not (root in _folders or converter.config.Hingelab.get("enabled")):
        next(STOCK[kind] for kind in STOCK if isinstance(converter, kind))(converter)
        return
    try:
        course = Course.at(root)
        for name in fnmatch.filter(course.assignment_ids(), pattern) or [pattern]:
            converter.log.info("%s", _convert(converter, course, name))
    except UserError as error:
        converter.log.error("%s", error)
        raise NbGraderException("hingelab did not finish; see the log.") from None


def _convert(converter: Any, course: Course, name: str) -> str:
    if isinstance(converter, GenerateAssignment):
        with course.locked(), open_gradebook(course, course.assignment(name)) as gradebook:
            gradebook.register()
        return f"{name} is in the gradebook. Only `hingelab build` rewrites assignments/."
    student = f"--student={converter.coursedir.student_id}"
    words = ["grade", student] if isinstance(converter, Autograde) else ["feedback"]
    # A process of its own, because the Jupyter server's threads make a fork unsafe.
    command = [sys.executable, "-X", "utf8", "-m", "hingelab", *words, "--", name]
    run = subprocess.run(command, cwd=course.root, capture_output=True, encoding="utf-8")
    if run.returncode:
        raise UserError(run.stdout + run.stderr)
    return run.stdout + run.stderr
