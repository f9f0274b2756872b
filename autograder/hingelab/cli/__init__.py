"""The `hingelab` command. Each command imports what it needs, so that `--help` is instant."""

import io
import sys
from typing import Any

import click

from hingelab.cli import authoring, grading, lms, marking, site, student
from hingelab.errors import GraderError, UserError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UserError, GraderError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="hingelab")
def main() -> None:
    """Learn, teach and grade the loss functions of linear classifiers."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Windows pipes have no ✓ or Δ


for room in (student, authoring, site, grading, lms, marking):
    main.commands.update(room.commands.commands)
