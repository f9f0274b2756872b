"""What the commands share: their options, and how they print."""

import json
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hingelab.errors import UserError

if TYPE_CHECKING:
    from hingelab.checks.verdicts import Result
    from hingelab.course.layout import Course


def require_staff_tools() -> None:
    if not all(map(find_spec, ("nbgrader", "filelock", "nh3", "tabulate", "tomli", "wheel"))):
        raise UserError(
            "This is a staff command. Install hingelab again with [staff] after its name; "
            "in a clone, pip install -e '.[staff]'"
        )


def _open_course(_context: object, _parameter: object, folder: Path) -> "Course":
    require_staff_tools()
    from hingelab.course.layout import Course

    return Course.at(folder)


PATH = click.Path(path_type=Path)
course_option = click.option(
    "--course", type=PATH, default=".", callback=_open_course, help="The course folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
assignment_argument = click.argument("assignment_id", metavar="ID")
ids_argument = click.argument("ids", metavar="[ID]...", nargs=-1)


def print_json(results: Iterable["Result"], **more: Any) -> None:
    click.echo(json.dumps({"submissions": [result.as_json() for result in results], **more}))


def say(*lines: str) -> None:
    """On standard error, and with nothing in a student's file name that could steer a terminal."""
    from hingelab.sandbox.wire import printable

    for line in lines:
        click.echo(printable(line, 10_000), err=True)


def near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
