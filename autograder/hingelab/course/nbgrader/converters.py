"""nbgrader's autograde, generate_feedback and generate_assignment, and formgrader's buttons.

Replacing nbgrader's `Execute` step alone is not enough: before it runs, nbgrader has already
passed over renamed notebooks, and entered a zero for any that it cannot read.
"""

import fnmatch
import subprocess
import sys
from pathlib import Path
from shlex import quote
from typing import Any

from nbgrader.converters import (
    Autograde,
    GenerateAssignment,
    GenerateFeedback,
    GenerateSolution,
    NbGraderException,
)
from traitlets.config import Config

from hingelab.course.layout import Course
from hingelab.course.nbgrader.commands import course_folders
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.nbgrader.settings import read_settings, refuse_unhonoured
from hingelab.errors import UserError

REPLACED = (Autograde, GenerateAssignment, GenerateFeedback, GenerateSolution)
STOCK = {kind: kind.start for kind in REPLACED}


def replace_converters() -> None:
    for kind in STOCK:
        kind.start = _start


def _start(converter: Any) -> None:
    root, pattern = Path(converter.coursedir.root).resolve(), converter.coursedir.assignment_id
    if not (root in course_folders or converter.config.Hingelab.get("enabled")):
        next(STOCK[kind] for kind in STOCK if isinstance(converter, kind))(converter)
        return
    try:
        course = Course.at(root)
        _refuse_unhonoured_options(converter, course)
        for name in fnmatch.filter(course.assignment_ids(), pattern) or [pattern]:
            if not fnmatch.fnmatchcase(name, converter.coursedir.notebook_id):
                raise UserError(f"The only notebook of {name} is {name}. Leave out --notebook.")
            converter.log.info("%s", _convert(converter, course, name))
    except UserError as error:
        converter.log.error("%s", error)
        raise NbGraderException("hingelab did not finish; see the log.") from None


def _refuse_unhonoured_options(converter: Any, course: Course) -> None:
    """The files' settings are judged wherever hingelab reads them."""
    options = Config()
    for part, settings in getattr(converter.parent, "cli_config", {}).items():
        options[part] = Config(settings)
    for name in ("assignment_id", "student_id", "notebook_id", "root"):
        options.CourseDirectory.pop(name, None)
    refuse_unhonoured(options, course.root, "this command")


def _convert(converter: Any, course: Course, name: str) -> str:
    if isinstance(converter, GenerateAssignment):
        course_id = read_settings(course.root).course_id
        with course.locked(), open_gradebook(course, course.assignment(name)) as gradebook:
            gradebook.register(course_id)
        return f"{name} is in the gradebook. Only `hingelab build` rewrites assignments/."
    if isinstance(converter, GenerateSolution):
        raise UserError(
            f"`hingelab build {quote(name)}` writes the solution, to solutions/{name}/."
        )
    if isinstance(converter, GenerateFeedback):
        return _hingelab(course, "feedback", "--", name)
    student, excluded = converter.coursedir.student_id, converter.coursedir.student_id_exclude
    log = _hingelab(course, "grade", f"--student={student}", f"--exclude={excluded}", "--", name)
    with open_gradebook(course, course.assignment(name)) as gradebook:
        record = gradebook.records(student).get(student)
    if record and record.result.score is None:  # or formgrader would report a success
        raise UserError(f"{student} has no score. {record.result.message}")
    return log


def _hingelab(course: Course, *arguments: str) -> str:
    """A process of its own, because the Jupyter server's threads make a fork unsafe."""
    command = [sys.executable, "-X", "utf8", "-m", "hingelab", *arguments]
    run = subprocess.run(command, cwd=course.root, capture_output=True, encoding="utf-8")
    if run.returncode:
        raise UserError(run.stdout + run.stderr)
    return run.stdout + run.stderr
