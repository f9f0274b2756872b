"""What an instructor runs to make and release a course."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hingelab.cli.options import (
    PATH,
    assignment_argument,
    course_option,
    ids_argument,
    near,
    require_staff_tools,
)
from hingelab.errors import UserError

if TYPE_CHECKING:
    from hingelab.course.layout import Course

commands = click.Group()


@commands.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Start a course of your own in DIR, with one small assignment. No file is replaced."""
    require_staff_tools()
    from hingelab.course.authoring.build import build
    from hingelab.course.authoring.init import init
    from hingelab.course.layout import Course

    was_course = bool(Course(folder).assignment_ids())
    for path in init(folder, with_example=not was_course):
        click.echo(f"Wrote {path}")
    if was_course:
        click.echo(f"{folder} is a course already, and its files are kept.")
    else:
        course = Course.at(folder)
        list(build(course, course.assignment_ids(), check_only=False))
        click.echo(f"Built it. In {folder}, edit source/ and run `hingelab build`.")


@commands.command()
@ids_argument
@click.option("--check", "check_only", is_flag=True, help="Write nothing; fail if a file is stale.")
@course_option
def build(ids: tuple[str, ...], check_only: bool, course: "Course") -> None:
    """Generate assignments/ and solutions/ from source/, and prove the checks."""
    from hingelab.course.authoring.build import build

    stale = False
    for path in build(course, ids or course.assignment_ids(), check_only):
        verb = "Stale:" if check_only else "Wrote" if path.exists() else "Removed"
        click.echo(f"{verb} {path.relative_to(course.root)}")
        stale = True
    if stale and check_only:
        raise UserError("Run `hingelab build`, and commit what it writes.")
    click.echo("Right answers pass, stubs score 0, and every mistake is named.")


@commands.command()
@ids_argument
@click.option("--one-file", is_flag=True, help="Write notebooks that need nothing beside them.")
@course_option
def handout(ids: tuple[str, ...], one_file: bool, course: "Course") -> None:
    """Pack these assignments (by default all) for students, and prove that no solution goes."""
    from hingelab.course.authoring.build import require_built
    from hingelab.course.authoring.handout import write_handout
    from hingelab.course.authoring.one_file import write_one_file

    chosen = sorted(set(ids)) or course.assignment_ids()
    require_built(course, chosen)
    if one_file:
        for assignment_id in chosen:
            click.echo(f"Wrote {near(write_one_file(course, assignment_id))}, with no solution.")
    else:
        path = write_handout(course, chosen)
        click.echo(f"Wrote {near(path)}, which holds {', '.join(chosen)} and no solution.")


@commands.command()
@assignment_argument
@course_option
def gradescope(assignment_id: str, course: "Course") -> None:
    """Write the Gradescope autograder zip."""
    from hingelab.course.lms.gradescope import write_autograder

    path = write_autograder(course, assignment_id)
    click.echo(f"Wrote {near(path)}. It holds the grading key: keep it from students.")
