"""`hingelab check`: scores saved files on the practice key, with the grader's own loader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import fill

from hingelab.archives import File, list_files
from hingelab.checks.submission import session_of
from hingelab.checks.verdicts import Result
from hingelab.checks.work import Work, find_work, helpers_beside, read_notebook
from hingelab.errors import GraderError, UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.shipped import assignments_in, shipped_assignments
from hingelab.sandbox.launcher import Launcher, launcher
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session
from hingelab.sandbox.wire import printable
from hingelab.student.confined import installed_twin, verdicts_of
from hingelab.student.display import places_text
from hingelab.student.lookup import assignments_near, course_around, other_version, what_was_found
from hingelab.student.progress import blank_answers


def check_paths(paths: Sequence[Path]) -> list[Result]:
    """One result for each file, and for each of the course's notebooks in a folder."""
    files = [file for path in paths for file in _expanded(path)]
    # The launcher runs this unconfined, once for all its children: so only our own.
    setup = next((each.setup for each in shipped_assignments().values()), "")
    with launcher("if_possible", setup) as started:
        return [_check(file, started) for file in files]


def as_text(result: Result) -> str:
    lines = [result.as_text().partition("\n")[0] if result.exercises else result.as_text()]
    for verdict in result.exercises:
        lines += [replace(verdict, places=[]).as_text(), places_text(verdict)]
    lines += [fill(note, 92, break_long_words=False) for note in result.notes]
    return printable("\n".join(filter(None, lines)), 10**6)


def _known(folder: Path) -> list[Assignment]:
    """Staff who stand in their course's root get its own checks, whatever came with the work."""
    found = assignments_near(folder)
    if course_around(Path()) == Path.cwd().resolve():
        found |= assignments_in(Path("assignments").resolve())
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
        return identify(read_notebook(file), _known(path.parent)) is not None
    except UserError:
        return not is_module  # a broken notebook is worth reporting


def _check(path: Path, started: Launcher) -> Result:
    try:
        if path.is_dir():
            raise UserError(f"{path} holds none of the course's notebooks.")
        files = list_files(path)
        if path.suffix.lower() == ".py":
            cells = read_notebook(files[0])
            is_exported_notebook = any("from hingelab import" in cell.source for cell in cells)
            if not is_exported_notebook:
                return _check_module(path, cells, started)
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
    work = find_work(files, assignment, known) if zipped else Work(cells, _helpers(path, cells))
    session = session_of(work, assignment, started)
    verdicts = verdicts_of(session, assignment, list(assignment.points))
    notes = [*work.notes, *_notes(assignment, work.cells)]
    return Result(str(path), "graded", assignment.max_score, verdicts, notes=notes)


def _notes(assignment: Assignment, cells: Sequence[Cell]) -> Iterator[str]:
    if assignment.id in shipped_assignments() and not installed_twin(assignment):
        yield f"The checks are those in {assignment.folder}, which differ from hingelab's own."
    if warning := other_version(cells, assignment):
        yield warning
    if blank := blank_answers(assignment, cells):
        yield f"Written answers still blank: {blank}."


def _check_module(path: Path, cells: Sequence[Cell], started: Launcher) -> Result:
    """A file such as CS231n's, which holds any exercises of any assignments."""
    known = _known(path.parent)
    program = Program(
        [cell.source for cell in cells],
        [name for assignment in known for name in assignment.points],
        module_name=path.stem,
        places=[("", cell.first_line) for cell in cells],
    )
    with Session(started, program, _helpers(path, cells)) as session:
        unjudged = set(session.defined())
        verdicts = []
        for assignment in known:
            if names := [name for name in assignment.points if name in unjudged]:
                verdicts += verdicts_of(session, assignment, names)
                unjudged -= set(names)
    if not verdicts:
        raise UserError(f"{path.name} defines none of the course's exercises.")
    return Result(str(path), "graded", sum(verdict.max_score for verdict in verdicts), verdicts)


def _helpers(path: Path, cells: Sequence[Cell]) -> dict[str, bytes]:
    """Not from any depth, since the file may lie in a home folder."""
    beside = [*path.parent.glob("*"), *path.parent.glob("*/*")]
    files = [
        File(each.relative_to(path.parent).as_posix(), each.stat().st_size, each.read_bytes)
        for each in beside
        if each.is_file() and not each.is_symlink()
    ]
    return helpers_beside("", files, cells)
