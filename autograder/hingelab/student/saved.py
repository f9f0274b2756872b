"""The student's saved notebooks, found by their content."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import Cell, read_cells
from hingelab.notebooks.definitions import definitions


@dataclass(frozen=True)
class Saved:
    path: Path
    cells: Sequence[Cell]
    problem: str = ""
    """Why the file cannot be read."""


def saved_notebooks(ids: Iterable[str]) -> list[Saved]:
    """Those in this folder and in those of these assignments, the last saved first."""
    here = Path.cwd()
    folders = [here]
    for name in ids:
        folders += [here / name, here.parent / name]
    paths = {path for folder in dict.fromkeys(folders) for path in folder.glob("*.ipynb")}
    paths = {path for path in paths if path.is_file() and not path.name.startswith(".")}
    return [_read(path) for path in sorted(paths, key=lambda p: (-p.stat().st_mtime, p))]


def work_on(
    assignment: Assignment, notebooks: Sequence[Saved], course: Iterable[Assignment]
) -> Saved | None:
    """The last saved copy with work in it; else a damaged one of its name; else a blank one."""
    known = [assignment, *course]
    copies = [each for each in notebooks if identify(each.cells, known) is assignment]
    worked = [each for each in copies if definitions(assignment, each.cells)]
    damaged = [each for each in notebooks if each.problem and assignment.id in each.path.name]
    return next(iter(worked + damaged + copies), None)


def _read(path: Path) -> Saved:
    try:
        return Saved(path, read_cells(path.read_bytes()))
    except (UserError, OSError) as error:
        return Saved(path, [], str(error))
