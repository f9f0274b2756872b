"""`hingelab check`: scores saved files on the practice key, with the grader's own loader."""

from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path
from textwrap import fill

from hingelab.archives import File, list_files
from hingelab.checks.submission import Work, find_work, helpers_beside, read_notebook
from hingelab.checks.verdicts import Result
from hingelab.errors import GraderError, UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import Cell, within_code_limit
from hingelab.notebooks.shipped import assignments_in, shipped_assignments
from hingelab.sandbox.launcher import Launcher, launcher
from hingelab.sandbox.loader import Program
from hingelab.sandbox.session import Session
from hingelab.sandbox.wire import printable
from hingelab.student.confined import installed_twin, judge_in
from hingelab.student.lookup import assignments_near, course_around, other_version, what_was_found
from hingelab.student.progress import blank_answers


def check_paths(paths: Sequence[Path]) -> list[Result]:
    """One result for each file, and for each of the course's notebooks in a folder."""
    files = [file for path in paths for file in _expanded(path)]
    notebooks = any(file.suffix.lower() != ".py" for file in files)
    # The launcher runs this unconfined, to import the slow libraries once: so only our own.
    setup = next((each.setup for each in shipped_assignments().values() if notebooks), "")
    with launcher("if_possible", setup) as started:
        return [_check(file, started) for file in files]


def as_text(result: Result) -> str:
    notes = [fill(note, 92, break_long_words=False) for note in result.notes]
    return printable("\n".join([result.as_text(), *notes]), 10**6)


def _known(folder: Path) -> list[Assignment]:
    """Staff who stand in their course's root get its own checks, whatever came with the work."""
    found = assignments_near(folder)
    if course_around(Path()) == Path.cwd().resolve():
        own = assignments_near(Path("source").resolve())
        found |= {name: own[name] for name in assignments_in(Path("assignments"))}
    return list(found.values())


def _expanded(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    found = False
    for file in list_files(path):
        if file.name.lower().endswith((".ipynb", ".py")) and _is_coursework(file, path):
            found = True
            yield path / file.name
    if not found:
        yield path


def _is_coursework(file: File, root: Path) -> bool:
    is_module = file.name.lower().endswith(".py")
    path = root / file.name
    if path.name == "exercises.py" and path.with_name("practice.key").exists():
        return False
    try:
        cells = _module_cells(file) if is_module else read_notebook(file)
        return identify(cells, _known(path.parent)) is not None
    except UserError:
        return not is_module  # a broken notebook is worth reporting


def _check(path: Path, started: Launcher) -> Result:
    try:
        if path.is_dir():
            raise UserError(f"{path} holds none of the course's notebooks.")
        files = list_files(path)
        if path.suffix.lower() == ".py" and not _is_exported_notebook(files[0]):
            return _check_module(path, files[0], started)
        return _check_notebook(path, files, started)
    except UserError as error:
        return Result(str(path), "unreadable", message=str(error))
    except GraderError as error:
        return Result(str(path), "error", message=str(error))


def _check_notebook(path: Path, files: Sequence[File], started: Launcher) -> Result:
    known = _known(path.parent)
    notebooks = [f for f in files if len(files) == 1 or f.name.lower().endswith(".ipynb")]
    cells = [cell for file in notebooks for cell in read_notebook(file)]
    if not (assignment := identify(cells, known)):
        raise UserError(
            f"{path.name} has none of the course's exercises. {what_was_found(path.parent)}"
        )
    zipped = path.suffix.lower() == ".zip"
    work = find_work(files, assignment, known) if zipped else Work(cells, _helpers(path))
    with Session(started, Program.of(assignment, work.cells), work.helpers) as session:
        verdicts = judge_in(session, assignment, list(assignment.points))
    notes = [*work.notes, *_notes(assignment, work.cells)]
    return Result(str(path), "graded", assignment.max_score, verdicts, notes=notes)


def _notes(assignment: Assignment, cells: Sequence[Cell]) -> Iterator[str]:
    if assignment.id in shipped_assignments() and not installed_twin(assignment):
        yield f"The checks are those in {assignment.folder}, which differ from hingelab's own."
    if warning := other_version(cells, assignment):
        yield warning
    if blank := blank_answers(assignment, cells):
        yield f"Written answers still blank: {blank}."


def _check_module(path: Path, file: File, started: Launcher) -> Result:
    owners = {name: each for each in reversed(_known(path.parent)) for name in each.points}
    names = [name for each in _known(path.parent) for name in each.points]
    program = Program([_module_cells(file)[0].source], names, module_name=path.stem)
    with Session(started, program, _helpers(path)) as session:
        verdicts = [
            verdict
            for name in dict.fromkeys(session.defined())
            for verdict in judge_in(session, owners[name], [name])
        ]
    if not verdicts:
        raise UserError(f"{path.name} defines none of the course's exercises.")
    return Result(str(path), "graded", sum(verdict.max_score for verdict in verdicts), verdicts)


def _is_exported_notebook(file: File) -> bool:
    return False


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
