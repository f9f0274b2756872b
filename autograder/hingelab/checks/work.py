"""Finds the notebook among a student's files, and what lies beside it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from posixpath import basename, dirname

from hingelab.archives import File, unzip
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import MAX_CODE, Cell, read_cells
from hingelab.notebooks.scripts import read_script
from hingelab.sandbox import limits

MAX_ZIPS = 10
MAX_HELPERS = 200


@dataclass(frozen=True)
class Work:
    cells: Sequence[Cell]
    helpers: Mapping[str, bytes] = field(default_factory=dict)
    """The Python files beside the notebook, and the data that it names, for its code alone."""
    notes: Sequence[str] = ()
    name: str = ""
    """The notebook's path within the submission."""
    files: Sequence[File] = ()
    """Every other file of the submission, with zips opened."""
    file: File | None = None
    """The notebook as it was saved, with its outputs."""


def find_work(files: Sequence[File], assignment: Assignment, others: Iterable[Assignment]) -> Work:
    first, *rivals = find_works(files, assignment, others)
    if rivals:
        names = ", ".join(work.name for work in [first, *rivals])
        raise UserError(
            f"There are {len(rivals) + 1} different notebooks for {assignment.id}: {names}. "
            "Staff must choose one and remove the rest."
        )
    return first


def find_works(
    files: Sequence[File], assignment: Assignment, others: Iterable[Assignment]
) -> list[Work]:
    """Each different notebook that could be the one to grade. There is at least one."""
    files, problems = _unzipped(files)
    known = [assignment, *(other for other in others if other.id != assignment.id)]
    found: dict[str, list[Cell]] = {}
    strangers = []
    for file in (file for file in files if not _is_script(file)):
        try:
            cells = read_notebook(file)  # whatever its name: browsers change extensions
        except UserError as error:
            if ".ipynb" in file.name.lower():
                problems.append(str(error))
            continue
        owner = identify(cells, known)
        if owner is assignment:
            found[file.name] = cells
        elif owner:
            strangers.append(f"{file.name} is not {assignment.id}, but the notebook of {owner.id}.")
        else:
            strangers.append(
                f"{file.name} is not {assignment.id}, but a notebook with none of its exercises."
            )

    # An untouched copy of the handout is no rival, and a script is none to a notebook.
    worked = {n: cells for n, cells in found.items() if not assignment.is_untouched(cells)}
    if not worked and not problems:
        worked = _scripts(files, known)
    if not worked and (problems or not found):
        listed = ", ".join(file.name for file in files[:5]) or "no files"
        raise UserError(" ".join(problems + strangers) or f"No notebook (.ipynb), only {listed}.")
    if not worked:
        worked = dict([found.popitem()])
    different: dict[tuple[str, ...], tuple[str, list[Cell]]] = {}
    for name, cells in worked.items():
        different.setdefault(_content(cells), (name, cells))
    return [_work(name, cells, assignment, files, problems) for name, cells in different.values()]


def _work(
    name: str, cells: list[Cell], assignment: Assignment, files: list[File], problems: list[str]
) -> Work:
    notes = [f"Passed over: {problem}" for problem in problems]
    if name != f"{assignment.id}.ipynb":
        notes.insert(0, f"Graded {name}, found by its content.")
    beside = [file for file in files if file.name != name]
    own = next(file for file in files if file.name == name)
    return Work(cells, helpers_beside(dirname(name), beside, cells), notes, name, beside, own)


def _is_script(file: File) -> bool:
    return file.name.lower().endswith(".py")


def _scripts(files: Iterable[File], known: Sequence[Assignment]) -> dict[str, list[Cell]]:
    """The scripts of the first assignment: its exported notebooks, or else plain modules."""
    scripts = {}
    for file in filter(_is_script, files):
        with suppress(UserError):
            cells = read_notebook(file)
            if identify(cells, known) is known[0]:
                scripts[file.name] = cells
    return {n: c for n, c in scripts.items() if "from hingelab import" in _code(c)} or scripts


def _code(cells: Iterable[Cell]) -> str:
    return "\n".join(cell.source for cell in cells if cell.kind == "code")


def read_notebook(file: File) -> list[Cell]:
    data = file.read()
    try:
        return read_script(data) if _is_script(file) else read_cells(data)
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


def helpers_beside(
    folder: str, files: Iterable[File], cells: Iterable[Cell] = ()
) -> dict[str, bytes]:
    """The modules in a folder, and the other files there that they or the cells name."""
    prefix, code = f"{folder}/" if folder else "", _code(cells)
    beside = [file for file in files if file.name.startswith(prefix) and not file.refusal]
    beside.sort(key=lambda file: (not file.name.endswith(".py"), file.name.count("/")))
    helpers: dict[str, bytes] = {}
    room = limits.FILE
    for file in beside:
        is_module = file.name.endswith(".py")
        is_wanted = is_module or ("." in file.name and basename(file.name) in code)
        if is_wanted and file.size <= room and len(helpers) < MAX_HELPERS:
            helpers[file.name.removeprefix(prefix)] = content = file.read()
            room -= file.size
            if is_module and len(code) < MAX_CODE:
                code += content[:MAX_CODE].decode(errors="replace")
    return helpers
