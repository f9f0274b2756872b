"""All that a student handed in, as a marker needs it: answers, other words, files and code."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from hingelab.archives import File, list_files, within_limits
from hingelab.checks.folder import EXERCISES_FILE, PRACTICE_KEY_FILE
from hingelab.checks.work import Work, find_work
from hingelab.course.grading.records import digest
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.answers import Written, other_words, written_answers
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import read_cells
from hingelab.notebooks.definitions import Definition, Helpers, definitions
from hingelab.notebooks.shipped import OUTLINE_FILE
from hingelab.notebooks.words import has_words

# What nbgrader's exchange adds to a submission.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")


@dataclass(frozen=True)
class HandedIn:
    assignment: Assignment
    work: Work
    files: list[File]
    """Those that a person may have to open: not the notebook, the handout's, or mere code."""

    @cached_property
    def answers(self) -> dict[str, Written]:
        return written_answers(self.assignment, self.work.cells, self.files)

    @cached_property
    def other_words(self) -> list[Written]:
        """Those in no answer; and those added below one too, while another is not found."""
        return self._unseen(other_words(self.assignment, self.work.cells, self.files))

    @property
    def other_prose(self) -> list[Written]:
        """The same outside code cells, which are much the slower to search."""
        return self._unseen(self._prose)

    @cached_property
    def _prose(self) -> list[Written]:
        cells = [cell for cell in self.work.cells if not self.assignment.is_code(cell)]
        return other_words(self.assignment, cells, self.files)

    def _unseen(self, passages: list[Written]) -> list[Written]:
        if all(answer.found for answer in self.answers.values()):
            return self._outside_answers(passages)
        return passages

    def _outside_answers(self, passages: Iterable[Written]) -> list[Written]:
        inside = {part for answer in self.answers.values() for part in answer.text.split("\n")}
        return [each for each in passages if not inside.issuperset(each.text.split("\n"))]

    @cached_property
    def code(self) -> dict[str, Definition]:
        return definitions(self.assignment, self.work.cells)

    def contents(self) -> dict[str, str]:
        """For each graded cell, a digest that changes if a mark on it may no longer hold."""
        helpers = Helpers(self.assignment, self.work.cells, self.work.helpers)
        contents = {}
        for name in self.assignment.points:
            if name in self.code:
                code = self.code[name].text
                used = [text for text in helpers.behind(code) if text not in code]
                contents[name] = _digest(code, used)
            else:  # any points from staff are for work under another name
                contents[name] = _digest(None, helpers.everything())
        for name, answer in self.answers.items():
            contents[name] = _digest(answer.text if answer.found else None, self._beside(name))
        return contents

    def _beside(self, name: str) -> list[str]:
        """An answer may say "see the PDF", but a change to the code does not reopen it."""
        if self.assignment.is_task(name):
            cells = [cell for cell in self.work.cells if not self.assignment.is_untouched([cell])]
            texts = [*(cell.source for cell in cells), *map(digest, self.work.helpers.values())]
            return texts + [each.text for each in self.other_words] + self._file_digests
        if not self.answers[name].found:
            return [each.text for each in self.other_words] + self._file_digests
        return self._beside_an_answer

    @cached_property
    def _beside_an_answer(self) -> list[str]:
        prose = self._outside_answers(self._prose)
        documents = [file for file in self.files if not file.name.endswith(".py")]
        return [each.text for each in prose] + _digests(documents)

    @cached_property
    def _file_digests(self) -> list[str]:
        return _digests(self.files)


def handed_in(course: Course, assignment: Assignment, student: str) -> HandedIn:
    files = within_limits(list_files(course.submitted(student, assignment.id)))
    work = find_work(files, assignment, course.released_assignments.values())
    paths = [work.name, *(file.name for file in work.files)]
    zips = (file for file in files if file.name.lower().endswith(".zip"))
    unopened = [each for each in zips if not any(p.startswith(f"{each.name}/") for p in paths)]
    beside = [file for file in [*work.files, *unopened] if _needs_a_reader(file, course)]
    return HandedIn(assignment, work, beside)


def _needs_a_reader(file: File, course: Course) -> bool:
    name, assignments = PurePosixPath(file.name).name, course.released_assignments.values()
    if file.name in RECEIPTS or (name.startswith("hingelab-") and name.endswith(".whl")):
        return False
    data = _bytes_of(file)
    if data is None:
        return True
    if not data.strip() or _is_the_courses(name, data, assignments):
        return False
    if name.endswith(".py"):
        return any(map(has_words, data.decode(errors="replace").splitlines()))
    try:
        return identify(read_cells(data), assignments) is None
    except UserError:
        return True


def _is_the_courses(name: str, data: bytes, assignments: Iterable[Assignment]) -> bool:
    """Students do not edit the checks, of whatever edition. They may fill in any other file."""
    given = [each.folder / name for each in assignments if (each.folder / name).is_file()]
    if given and name in (EXERCISES_FILE, PRACTICE_KEY_FILE, OUTLINE_FILE):
        return True
    return any(path.read_bytes() == data for path in given)


def _bytes_of(file: File) -> bytes | None:
    try:
        return file.read()
    except UserError:
        return None


def _digests(files: Iterable[File]) -> list[str]:
    """Without the names, which an LMS changes at each upload."""
    return sorted(hashlib.sha256(_bytes_of(file) or b"").hexdigest() for file in files)


def _digest(text: str | None, beside: list[str]) -> str:
    return digest((text, beside) if beside else text)
