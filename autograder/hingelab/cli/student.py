"""What students run."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hingelab.cli.options import PATH, json_option, print_json

if TYPE_CHECKING:
    pass


commands = click.Group()


@commands.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="hingelab-course")
@click.option("--no-lab", is_flag=True, help="Only copy the notebooks.")
def start(folder: Path, no_lab: bool) -> None:
    """Copy the notebooks to DIR, never over your work, and open JupyterLab."""
    from hingelab.student.start import copy_notebooks

    for path, is_new in copy_notebooks(folder):
        click.echo(f"{'Copied' if is_new else 'Kept your'} {path}")
    if no_lab:
        return
    if find_spec("jupyterlab"):
        subprocess.run([sys.executable, "-m", "jupyterlab"], cwd=folder, check=False)
    else:
        click.echo("Open them in any Jupyter, or first: pip install jupyterlab ipywidgets")


@commands.command()
@click.argument("paths", metavar="[PATH]...", type=PATH, nargs=-1)
@json_option
def check(paths: tuple[Path, ...], as_json: bool) -> None:
    """Score notebooks, .py files or folders (by default this one). Exits 1 unless all pass."""
    from hingelab.student.files import check_paths

    results = check_paths(paths or [Path()])
    if as_json:
        print_json(results)
    else:
        click.echo("\n\n".join(result.as_text() for result in results))
    sys.exit(0 if all(result.all_passed for result in results) else 1)
