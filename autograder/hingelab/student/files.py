"""`hingelab check`: scores saved files on the practice key, with the grader's own loader."""

from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path

from hingelab.archives import File, list_files
from hingelab.checks.folder import practice_keys
from hingelab.checks.runner import Judge, with_judge
from hingelab.checks.submission import Work, find_work, helpers_beside, read_notebook, score
from hingelab.checks.verdicts import Result
from hingelab.errors import GraderError, UserError
from hingelab.notebooks.assignment import identify
from hingelab.notebooks.cells import Cell, within_code_limit
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox.launcher import Launcher, launcher
from hingelab.sandbox.loader import Program
from hingelab.sandbox.session import Session


def check_paths(paths: Sequence[Path]) -> list[Result]:
    """One result for each file, and for each of the course's notebooks in a folder."""
    files = [file for path in paths for file in _expanded(path)]
    notebooks = any(file.suffix.lower() != ".py" for file in files)
    # Any set-up cell imports the slow libraries, which a .py file does not need.
    setup = next((each.setup for each in shipped_assignments().values() if notebooks), "")
    with launcher("if_possible", setup) as started:
        return with_judge(lambda judge: [_check(file, started, judge) for file in files])


def _expanded(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    found = False
    for file in list_files(path):
        if file.name.lower().endswith((".ipynb", ".py")) and _is_coursework(file):
            found = True
            yield path / file.name
    if not found:
        yield path


def _is_coursework(file: File) -> bool:
    is_module = file.name.lower().endswith(".py")
    try:
        cells = _module_cells(file) if is_module else read_notebook(file)
    except UserError:
        return not is_module  # a broken notebook is worth reporting
    return identify(cells, shipped_assignments().values()) is not None


def _check(path: Path, started: Launcher, judge: Judge) -> Result:
    assignments = shipped_assignments().values()
    try:
        if path.is_dir():
            raise UserError(f"{path} holds none of the course's notebooks.")
        files = list_files(path)
        if path.suffix.lower() == ".py":
            return _check_module(path, files[0], started, judge)
        notebooks = [f for f in files if len(files) == 1 or f.name.lower().endswith(".ipynb")]
        cells = [cell for file in notebooks for cell in read_notebook(file)]
        if not (assignment := identify(cells, assignments)):
            raise UserError(f"{path.name} has none of the course's exercises.")
        zipped = path.suffix.lower() == ".zip"
        work = find_work(files, assignment, assignments) if zipped else Work(cells, _helpers(path))
        return score(str(path), work, assignment, practice_keys(assignment), started, judge)
    except UserError as error:
        return Result(str(path), "unreadable", message=str(error))
    except GraderError as error:
        return Result(str(path), "error", message=str(error))


def _check_module(path: Path, file: File, started: Launcher, judge: Judge) -> Result:
    owners = {name: each for each in shipped_assignments().values() for name in each.points}
    program = Program([_module_cells(file)[0].source], list(owners), module_name=path.stem)
    with Session(started, program, _helpers(path)) as session:
        verdicts = [
            judge(
                practice_keys(owners[name])[name],
                session.function(name),
                owners[name].points[name],
            )
            for name in session.defined()
        ]
    if not verdicts:
        raise UserError(f"{path.name} defines none of the course's exercises.")
    return Result(str(path), "graded", sum(verdict.max_score for verdict in verdicts), verdicts)


def _module_cells(file: File) -> list[Cell]:
    try:
        return within_code_limit([Cell("code", decode_source(file.read()))])
    except (SyntaxError, UnicodeDecodeError) as error:
        raise UserError(f"{file.name} is not UTF-8 text, as Python needs ({error}).") from None


def _helpers(path: Path) -> dict[str, bytes]:
    modules = [*path.parent.glob("*.py"), *path.parent.glob("*/*.py")]
    files = [
        File(module.relative_to(path.parent).as_posix(), module.stat().st_size, module.read_bytes)
        for module in modules
        if module.is_file()
    ]
    return helpers_beside("", files)
