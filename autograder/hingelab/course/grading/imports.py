"""Keeps what each import changed, so that it can be undone, and an undo can be taken back.

`.hingelab/imports/<assignment>/<n>/` holds the affected students' state `before` the import and,
once it is undone, their state `after` it. Every step can be repeated after a kill.
"""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from hingelab.course.files import write_atomically
from hingelab.course.grading.shelf import Receipt, Shelf
from hingelab.course.grading.unplaced import Notice, read_notices, write_notices
from hingelab.course.nbgrader.snapshot import restore_rows, save_rows
from hingelab.errors import UserError

_IMPORT, _STATE, _ROWS = "import.json", "state.json", "rows.db"
_UNFINISHED, _UNDONE = "unfinished", "undone"


@dataclass(frozen=True)
class Import:
    download: str
    time: str
    students: list[str]
    added: list[str]
    replaced: dict[str, str]
    """The number in its history under which each student's earlier work is kept."""


def begin(shelf: Shelf, download: str, new_files: Mapping[str, bool]) -> None:
    """Takes the students who are about to change, and whether each one's files do."""
    changed = [student for student, files in new_files.items() if files]
    if last := interrupted(shelf):
        planned = set(changed) <= {*last.added, *last.replaced}
        if last.download == download and planned and set(new_files) <= set(last.students):
            return  # the rest of an interrupted import
    held = {student for student in changed if os.path.lexists(shelf.folder(student))}
    record = Import(
        download,
        f"{datetime.now():%Y-%m-%d %H:%M}",
        list(new_files),
        [student for student in changed if student not in held],
        {student: shelf.next_in_history(student).name for student in held},
    )
    place = shelf.state("imports") / str(max(_numbers(shelf), default=0) + 1)
    _save(shelf, record, place / "before")
    _redo_marker(shelf).unlink(missing_ok=True)
    (place / _UNFINISHED).touch()
    write_atomically(place / _IMPORT, json.dumps(asdict(record)))


def interrupted(shelf: Shelf) -> Import | None:
    done = _in_force(shelf)
    return _read(done[-1]) if done and (done[-1] / _UNFINISHED).exists() else None


def half_done(shelf: Shelf) -> str:
    """What staff are told while an import is interrupted; "" otherwise."""
    if not (record := interrupted(shelf)):
        return ""
    return (
        f"The import of {record.download} was interrupted, so some grades are for older work. "
        f"Grade that download again, or run `hingelab undo {shelf.assignment}`."
    )


def finish(shelf: Shelf) -> None:
    for place in _in_force(shelf):
        (place / _UNFINISHED).unlink(missing_ok=True)


def undo(shelf: Shelf) -> Import:
    done = _in_force(shelf)
    if not done:
        raise UserError(f"No import of {shelf.assignment} is on record, so none can be undone.")
    place = done[-1]
    record = _read(place)
    if not (place / "after" / _STATE).exists():
        _save(shelf, record, place / "after")
    for student in record.added:
        _move(shelf.folder(student), place / "work" / student)
    for student, number in record.replaced.items():
        earlier = shelf.state("history") / student / number
        if os.path.lexists(earlier):
            _move(shelf.folder(student), place / "work" / student)
            _move(earlier, shelf.folder(student))
    _restore(shelf, record, place / "before")
    write_atomically(_redo_marker(shelf), place.name)
    (place / _UNDONE).touch()
    return record


def redo(shelf: Shelf) -> Import:
    if not _redo_marker(shelf).exists():
        raise UserError(f"The last change to {shelf.assignment} was not an undo.")
    place = shelf.state("imports") / _redo_marker(shelf).read_text()
    record = _read(place)
    for student in [*record.added, *record.replaced]:
        if os.path.lexists(place / "work" / student):
            number = record.replaced.get(student) or shelf.next_in_history(student).name
            _move(shelf.folder(student), shelf.state("history") / student / number)
            _move(place / "work" / student, shelf.folder(student))
    _restore(shelf, record, place / "after")
    (place / _UNDONE).unlink(missing_ok=True)
    _redo_marker(shelf).unlink()
    shutil.rmtree(place / "after")
    return record


def _save(shelf: Shelf, record: Import, place: Path) -> None:
    course, assignment = shelf.course, shelf.assignment
    if place.exists():
        shutil.rmtree(place)
    place.mkdir(parents=True)
    save_rows(course.gradebook, assignment, record.students, place / _ROWS)
    for student in record.students:
        if (notebook := course.autograded(student, assignment)).exists():
            shutil.copyfile(notebook, place / f"{student}.ipynb")
    receipts = {student: shelf.receipt(student) for student in record.students}
    state = {
        "receipts": {student: asdict(each) for student, each in receipts.items() if each},
        "notices": list(map(asdict, read_notices(course.root, assignment))),
    }
    write_atomically(place / _STATE, json.dumps(state))


def _restore(shelf: Shelf, record: Import, place: Path) -> None:
    course, assignment = shelf.course, shelf.assignment
    state = json.loads((place / _STATE).read_bytes())
    restore_rows(course.gradebook, assignment, record.students, place / _ROWS)
    for student in record.students:
        fields = state["receipts"].get(student)
        shelf.remember(student, Receipt.from_json(fields) if fields else None)
        notebook, page = (
            course.autograded(student, assignment),
            course.feedback(student, assignment),
        )
        for made in (notebook.parent, page.parent):
            shutil.rmtree(made, ignore_errors=True)
        if (saved := place / f"{student}.ipynb").exists():
            write_atomically(notebook, saved.read_bytes())
        for home in (shelf.folder(student).parent, notebook.parents[1], page.parents[1]):
            with suppress(OSError):  # it holds other assignments
                home.rmdir()
    write_notices(course.root, assignment, [Notice(**fields) for fields in state["notices"]])


def _move(source: Path, target: Path) -> None:
    if os.path.lexists(source):
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)


def _read(place: Path) -> Import:
    return Import(**json.loads((place / _IMPORT).read_bytes()))


def _in_force(shelf: Shelf) -> list[Path]:
    places = (shelf.state("imports") / str(number) for number in sorted(_numbers(shelf)))
    return [place for place in places if not (place / _UNDONE).exists()]


def _numbers(shelf: Shelf) -> list[int]:
    return [int(path.parent.name) for path in shelf.state("imports").glob(f"*/{_IMPORT}")]


def _redo_marker(shelf: Shelf) -> Path:
    return shelf.state("imports") / "last-undone"
