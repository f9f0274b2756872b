"""Finds the notebook among a student's files, and scores it in the sandbox."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import dirname

from hingelab.archives import File, unzip
from hingelab.checks.key import Keys
from hingelab.checks.runner import Judge
from hingelab.checks.verdicts import Result
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import Cell, read_cells
from hingelab.sandbox import limits
from hingelab.sandbox.launcher import Launcher
from hingelab.sandbox.loader import Program
from hingelab.sandbox.session import Session

MAX_ZIPS = 10
MAX_HELPERS = 200


@dataclass(frozen=True)
class Work:
    cells: Sequence[Cell]
    helpers: Mapping[str, bytes] = field(default_factory=dict)
    """The Python files beside the notebook, which only the student's code may import."""
    notes: Sequence[str] = ()


def find_work(files: Sequence[File], assignment: Assignment, others: Iterable[Assignment]) -> Work:
    files, problems = _unzipped(files)
    known = [assignment, *(other for other in others if other.id != assignment.id)]
    found: dict[str, list[Cell]] = {}
    strangers = []
    for file in files:
        try:
            cells = read_notebook(file)  # whatever its name: browsers change extensions
        except UserError as error:
            problems += [str(error)] * (".ipynb" in file.name.lower())
            continue
        owner = identify(cells, known)
        if owner is assignment:
            found[file.name] = cells
        else:
            kind = (
                f"the notebook of {owner.id}" if owner else "a notebook with none of its exercises"
            )
            strangers.append(f"{file.name} is not {assignment.id}, but {kind}.")

    # An untouched copy of the handout, or a second copy of the same work, is no rival.
    handout = _content(assignment.cells)
    worked = {_content(cells): name for name, cells in found.items() if _content(cells) != handout}
    if len(worked) > 1:
        raise UserError(
            f"There are {len(worked)} different notebooks for {assignment.id}: "
            f"{', '.join(worked.values())}. Staff must choose one and remove the rest."
        )
    if not worked and (problems or not found):
        listed = ", ".join(file.name for file in files[:5]) or "no files"
        raise UserError(" ".join(problems + strangers) or f"No notebook (.ipynb), only {listed}.")
    name = next(iter(worked.values() or found))
    notes = [f"Graded {name}, found by its content."] * (name != f"{assignment.id}.ipynb")
    notes += [f"Passed over: {problem}" for problem in problems]
    return Work(found[name], helpers_beside(dirname(name), files), notes)


def read_notebook(file: File) -> list[Cell]:
    data = file.read()
    try:
        return read_cells(data)
    except UserError as error:
        raise UserError(f"{file.name} cannot be read: {error}.") from None


def _unzipped(files: Sequence[File]) -> tuple[list[File], list[str]]:
    zips = [file for file in files if file.name.lower().endswith(".zip")]
    if len(zips) > MAX_ZIPS:
        raise UserError(f"It holds more than the limit of {MAX_ZIPS} zips.")
    unpacked, problems = [file for file in files if file not in zips], []
    for file in zips:
        try:
            unpacked += unzip(file)
        except UserError as error:
            problems.append(str(error))
    return unpacked, problems


def _content(cells: Iterable[Cell]) -> tuple[str, ...]:
    return tuple(cell.source.strip() for cell in cells if cell.source.strip())


def helpers_beside(folder: str, files: Iterable[File]) -> dict[str, bytes]:
    prefix = f"{folder}/" if folder else ""
    modules = [
        file
        for file in files
        if file.name.startswith(prefix) and file.name.endswith(".py") and not file.refusal
    ]
    helpers: dict[str, bytes] = {}
    room = limits.FILE
    for file in sorted(modules, key=lambda file: file.name.count("/"))[:MAX_HELPERS]:
        if file.size <= room:
            helpers[file.name.removeprefix(prefix)] = file.read()
            room -= file.size
    return helpers


def score(
    name: str, work: Work, assignment: Assignment, keys: Keys, launcher: Launcher, judge: Judge
) -> Result:
    with Session(launcher, Program.of(assignment, work.cells), work.helpers) as session:
        verdicts = [
            judge(keys[exercise], session.function(exercise), points)
            for exercise, points in assignment.points.items()
        ]
    notes = list(work.notes)
    if stopped := len(session.stopped_statements):
        notes.append(f"Skipped {stopped} top-level statement(s) that crashed or ran too long.")
    return Result(name, "graded", assignment.max_score, verdicts, notes=notes)
