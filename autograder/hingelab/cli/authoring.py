"""What an instructor runs to make and release a course."""

from typing import TYPE_CHECKING

import click

from hingelab.cli.options import assignment_argument, course_option, near
from hingelab.errors import UserError

if TYPE_CHECKING:
    from hingelab.course.layout import Course


commands = click.Group()


@commands.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--check", "check_only", is_flag=True, help="Write nothing; fail if a file is stale.")
@course_option
def build(ids: tuple[str, ...], check_only: bool, course: "Course") -> None:
    """Generate assignments/, solutions/ and the practice key, and prove the checks."""
    from hingelab.course.authoring.build import build

    stale = False
    for path in build(course, ids or course.assignment_ids(), check_only):
        click.echo(f"{'Stale:' if check_only else 'Wrote'} {path.relative_to(course.root)}")
        stale = True
    if stale and check_only:
        raise UserError("Run `hingelab build`, and commit what it writes.")
    click.echo("Right answers pass, stubs score 0, and every mistake is named.")


@commands.command()
@course_option
def handout(course: "Course") -> None:
    """Pack what students get, and prove that it holds no solution."""
    from hingelab.course.authoring.build import build
    from hingelab.course.authoring.handout import write_handout

    if list(build(course, course.assignment_ids(), check_only=True)):
        raise UserError("The generated files are stale. Run `hingelab build` first.")
    click.echo(f"Wrote {near(write_handout(course))}, which holds no solution.")


@commands.command()
@assignment_argument
@course_option
def gradescope(assignment_id: str, course: "Course") -> None:
    """Write the Gradescope autograder zip."""
    from hingelab.course.lms.gradescope import write_autograder

    path = write_autograder(course, assignment_id)
    click.echo(f"Wrote {near(path)}. It holds the grading key: keep it from students.")
