"""Tells which system a download or a gradebook comes from, and hands it to that system's file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Protocol

from hingelab.archives import File
from hingelab.course.lms import blackboard, brightspace, canvas, folders, moodle
from hingelab.course.lms.downloads import Download, Origin, is_work
from hingelab.course.lms.folders import owner_of
from hingelab.course.lms.names import words
from hingelab.course.lms.sheet import Person, Sheet
from hingelab.course.lms.tables import Table, read_table
from hingelab.errors import UserError


class Source(Protocol):
    """Wherever work comes from, its grade and its feedback must find their way back."""

    NAME: str

    def people_of(self, origin: Origin, sheet: Sheet) -> list[Person]: ...

    def feedback_file(
        self, student: str, origin: Origin, page: bytes
    ) -> tuple[str, bytes] | None: ...


class System(Source, Protocol):
    FILE_NAME: re.Pattern[str]

    def read_download(
        self, matches: Sequence[tuple[re.Match[str], File]], download: Download
    ) -> None: ...

    def read_sheet(self, table: Table) -> Sheet | None: ...


# The stricter come first: Canvas's file names, and Moodle's worksheet, are known by little.
SYSTEMS: list[System] = [blackboard, brightspace, canvas, moodle]
_CLASS_FOLDERS = ("submitted", "submissions")
_LIKE_AN_ID = re.compile(r"[^\W\d_]*\d{3,}")


def source_of(origin: Origin) -> Source:
    return next((system for system in SYSTEMS if origin.lms == system.NAME), folders)


def read_sheet(data: bytes) -> Sheet:
    sheet = read_table(data, "gradebook", _sheet_of)
    if not sheet:
        raise UserError(
            "This is not a gradebook that hingelab knows. It takes Canvas's export (with the "
            "columns Student and ID), Moodle's grading worksheet (Identifier, Grade and Maximum "
            "Grade), Brightspace's export (End-of-Line Indicator) and Blackboard's Work Offline "
            "file (Username, and titles with [Total Pts: ...])."
        )
    if sheet.table.encoding != "utf-8" and sheet.lms != blackboard.NAME:
        raise UserError("The gradebook was saved as UTF-16 text. Save it as CSV in UTF-8.")
    return sheet


def _sheet_of(table: Table) -> Sheet | None:
    return next(filter(None, (system.read_sheet(table) for system in SYSTEMS)), None)


def read_download(
    files: list[File],
    title: str,
    assignment: str,
    assignments: Collection[str],
    students: Collection[str],
    download: Download,
) -> None:
    """Fills `download`. `title` is its own name, and `students` are those known already."""
    wrappers = {title, assignment, *_CLASS_FOLDERS}
    if not _recognise(files) and _workers(files).isdisjoint(students):
        whole = [replace(file, name=f"{title}/{file.name}") for file in files]
        if title in students or _recognise(whole):  # staff have named one student's own folder
            files = whole
    while not (system := _recognise(files)):
        _refuse_exchange(files, assignment)
        inside = _inside(files, assignment, wrappers, students)
        if not inside:
            folders.read_download(files, assignment, assignments, download)
            return
        files = inside
    matches = []
    for file in files:
        if match := system.FILE_NAME.fullmatch(file.name):
            matches.append((match, file))
        elif (system, file.name) != (brightspace, brightspace.INDEX):
            download.strays.append((file, f"not named as in a {system.NAME.title()} download"))
    system.read_download(matches, download)


def _refuse_exchange(files: list[File], assignment: str) -> None:
    """nbgrader itself picks each student's upload there, and checks who owns it."""
    # `nbgrader submit` makes inbound/<student>+<assignment>+<time>, and may add +<random>.
    upload = re.compile(rf"(?:^|(?<=inbound/))[^/]+\+{re.escape(assignment)}\+[^/]+(?=/)")
    for file in files:
        if folder := upload.search(file.name):
            raise UserError(
                f"{folder[0]} is an upload in nbgrader's exchange, and not a student. With such "
                "folders in <Exchange.root>/<course id>/inbound/, run `nbgrader collect "
                f"{assignment} --update`, and then `hingelab grade {assignment}`."
            )


def _recognise(files: list[File]) -> System | None:
    """The LMS that explains most names. A disguised name also fits its true LMS, and sooner."""

    def evidence(system: System) -> tuple[int, int]:
        found = _identities(system, files)
        # No two Canvas files share an attachment id, unlike a Blackboard title such as `hw_1_2`.
        return len(set(found) if system is canvas else found), -sum(map(len, found))

    best = max(SYSTEMS, key=evidence)
    others = {owner_of(file) for file in files if not best.FILE_NAME.fullmatch(file.name)} - {""}
    return best if evidence(best)[0] >= max(len(others), 1) else None


def _identities(system: System, files: list[File]) -> list[str]:
    return [match["who"] for file in files if (match := system.FILE_NAME.fullmatch(file.name))]


def _inside(
    files: list[File], assignment: str, wrappers: Collection[str], students: Collection[str]
) -> list[File] | None:
    """The files without the folders that wrap the class. None if those folders are students'."""
    tops = _workers(files) or {owner_of(file) for file in files} - {""}
    if not tops or not tops.isdisjoint(students):  # a known student cannot pose as a class
        return None
    inside = [_without(file, tops) for file in files]
    if inside == files:
        return None
    system = _recognise(inside)
    workers = _workers(inside)
    if len(tops) > 1:  # a folder for each section, perhaps
        if system:
            return inside if _are_sections(system, inside, len(tops)) else None
        if len(workers.intersection(students)) > len(workers) / 2:
            _refuse_repeats(files, inside)
            return inside
        _refuse_two_readings(files, assignment)
        return None
    if system or not workers.isdisjoint(students):
        return inside
    if any(name.lower().startswith(assignment.lower()) for name in workers):
        return None
    if len(workers) > 1 or (workers and not tops.isdisjoint(wrappers)):
        return inside
    if _inside(inside, assignment, wrappers, students):
        return inside
    deepest = min((f.name for f in files if is_work(f.name)), key=len, default="")
    if deepest.replace(f"/{assignment}/", "/").count("/") > 1:
        raise UserError(
            f"It is not clear which folder in {deepest} is the student's. Put the notebook "
            "directly in a folder named after the student, and grade the folder that holds it."
        )
    return None


def _refuse_repeats(files: list[File], inside: list[File]) -> None:
    """Merged, one folder's notebook could take the other's timestamp."""
    sections: dict[str, str] = {}
    for file, inner in zip(files, inside, strict=True):
        section, student = owner_of(file), owner_of(inner)
        if is_work(file.name) and sections.setdefault(student, section) != section:
            raise UserError(
                f"{student} is in both {sections[student]} and {section}. Grade each of those "
                "folders in turn, the older first."
            )


def _refuse_two_readings(files: list[File], assignment: str) -> None:
    """`Section A/s001/` and `s001/My work/` look alike, until two folders share an inner name."""
    paths = [file.name.split("/") for file in files if is_work(file.name)]
    depth = 1
    while all(len(path) > depth for path in paths) and len({path[depth] for path in paths}) == 1:
        depth += 1
    tops: dict[str, str] = {}
    for path in paths:
        if not _may_name_a_student(path, depth, assignment):
            return
        if tops.setdefault(path[depth], path[0]) != path[0]:
            return
    if paths:
        top, inner, file = paths[0][0], paths[0][depth], PurePosixPath(*paths[0])
        raise UserError(
            f"It is not clear whether {top} or {inner} is the student in {file}. If {top} holds "
            "students, grade each such folder in turn. If it is a student, move that file to "
            f"{top}/{assignment}{file.suffix}."
        )


def _may_name_a_student(path: list[str], depth: int, assignment: str) -> bool:
    """Students name their own files and folders after the assignment, or after themselves."""
    if len(path) <= depth:
        return False
    is_folder = len(path) > depth + 1
    name = path[depth] if is_folder else PurePosixPath(path[depth]).stem
    if name.lower().startswith(assignment.lower()) or words(path[0]) <= words(name):
        return False
    return is_folder or bool(_LIKE_AN_ID.fullmatch(name))


def _are_sections(system: System, files: list[File], folders: int) -> bool:
    """Canvas's pattern is loose enough to fit students' own names for their files."""
    matches = [system.FILE_NAME.fullmatch(file.name) for file in files if is_work(file.name)]
    if system is canvas and len({match["name"] for match in matches if match}) <= folders:
        return False
    return all(matches)


def _workers(files: list[File]) -> set[str]:
    return {owner_of(file) for file in files if is_work(file.name)} - {""}


def _without(file: File, tops: Collection[str]) -> File:
    top, slash, rest = file.name.partition("/")
    return replace(file, name=rest) if slash and top in tops else file
