"""What students run."""

import os
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from hingelab.cli.options import PATH, json_option, print_json

commands = click.Group()


@commands.command()
@click.argument("folder", metavar="[DIR]", type=PATH, required=False)
@click.option("--no-lab", is_flag=True, help="Only copy the assignments.")
def start(folder: Path | None, no_lab: bool) -> None:
    """Copy the assignments to DIR, never over your work, and open JupyterLab.

    DIR is hingelab-course, or the course folder that you are already in.
    """
    from hingelab.notebooks.shipped import shipped_assignments
    from hingelab.student.self_study import add_answers
    from hingelab.student.start import copy_assignment, default_folder

    folder = folder or default_folder()
    has_answers = False
    for assignment in shipped_assignments().values():
        click.echo("\n".join(copy_assignment(assignment, folder)))
        has_answers |= add_answers(assignment, folder)
    if has_answers:
        click.echo("The answers that `reveal` shows are sealed in there, so do not hand it out.")
    if no_lab:
        return
    if not find_spec("jupyterlab"):
        click.echo("Open them in any Jupyter, or first: pip install jupyterlab ipywidgets")
        return
    # In this process, so that Ctrl-C and the exit code are Jupyter's own on every system.
    os.chdir(folder)
    sys.argv = ["jupyter-lab"]
    runpy.run_module("jupyterlab", run_name="__main__")


@commands.command()
@click.argument("paths", metavar="[PATH]...", type=PATH, nargs=-1)
@json_option
def check(paths: tuple[Path, ...], as_json: bool) -> None:
    """Score notebooks, .py files or folders (by default this one). Exits 1 unless all pass."""
    from hingelab.student.files import as_text, check_paths

    results = check_paths(paths or [Path()])
    if as_json:
        print_json(results)
    else:
        click.echo("\n\n".join(map(as_text, results)))
    sys.exit(0 if all(result.all_passed for result in results) else 1)
