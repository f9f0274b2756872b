"""What an instructor runs to put the course in a browser."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hingelab.cli.options import PATH, course_option, ids_argument, near

if TYPE_CHECKING:
    from hingelab.course.layout import Course

commands = click.Group()


@commands.command()
@ids_argument
@click.option("--self-study", is_flag=True, help="Include the answers that `reveal` shows.")
@click.option("--pyodide", type=PATH, help="Serve this unpacked Pyodide, in place of its CDN.")
@course_option
def site(ids: tuple[str, ...], self_study: bool, pyodide: Path | None, course: "Course") -> None:
    """Write a static site that runs the assignments in a browser."""
    from hingelab.course.authoring.build import require_built
    from hingelab.course.authoring.site import write_site

    chosen = sorted(set(ids)) or course.assignment_ids()
    require_built(course, chosen)
    folder = near(write_site(course, chosen, self_study, pyodide))
    holds = "every answer, for `reveal`: do not grade with it" if self_study else "no solution"
    click.echo(f"Wrote {folder}, which holds {holds}.")
    click.echo(f"To try it: python -m http.server --bind 127.0.0.1 --directory {folder}")
