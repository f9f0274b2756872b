"""The class as the desk holds it: kept between requests, and read again where it was regraded."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from hingelab.course.grading.records import Record
from hingelab.course.layout import Course
from hingelab.course.marking.similar import by_similarity
from hingelab.course.nbgrader import marks
from hingelab.course.nbgrader.database import Database
from hingelab.course.nbgrader.gradebook import open_gradebook
from hingelab.course.nbgrader.marks import Row
from hingelab.course.nbgrader.settings import read_settings
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.rubrics import model_answers


class Conflict(UserError):
    """What a marker acted on is no longer what the gradebook holds."""


def stamp(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


class Desk:
    db: Database
    """Open within `transaction`."""

    def __init__(self, course: Course, assignment_id: str) -> None:
        self.course, self._excluded = course, read_settings(course.root).excluded
        self._read_assignment(assignment_id)
        self.records: dict[str, Record] = {}
        """Of those whose present work has a score."""
        self.fingerprints: dict[str, str] = {}
        self._by_handle: dict[str, str] = {}
        self._orders: dict[str, list[str]] = {}

    def _read_assignment(self, name: str) -> None:
        self.assignment = self.course.graded_assignment(name)
        self.maxima = self.assignment.points | self.assignment.written_points
        self.models = model_answers(Assignment.read(self.course.source(name)))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nobody else writes meanwhile, so what was compared is what gets changed."""
        with open_gradebook(self.course, self.assignment) as gradebook, gradebook.database:
            self.db = gradebook.database
            self.db.execute("BEGIN IMMEDIATE")
            self._catch_up()
            yield

    def _catch_up(self) -> None:
        name = self.assignment.id
        if (maxima := marks.maxima(self.db, name)) != self.maxima:
            self._read_assignment(name)
            if maxima != self.maxima:
                raise UserError(f"{name} is not graded as it now is. Run `hingelab grade {name}`.")
        fingerprints = marks.fingerprints(self.db, name)
        if fingerprints == self.fingerprints:
            return
        self.records = {
            student: record
            for student, record in self.records.items()
            if fingerprints.get(student) == self.fingerprints[student]
        }
        for student in fingerprints.keys() - self.records.keys() - self._excluded:
            if record := marks.graded_record(self.db, name, student):
                self.records[student] = record
        self.fingerprints, self._orders = fingerprints, {}
        self._by_handle = {self.handle(student): student for student in fingerprints}

    def handle(self, student: str) -> str:
        """Stands for the student in addresses and on pages, while names are hidden."""
        return stamp(self.assignment.id, student)

    @property
    def key(self) -> str:
        """Tells this desk from another that a browser met at the same address."""
        return stamp(str(self.course.root), self.assignment.id)

    def label(self, student: str, names: bool) -> str:
        if not names:
            return f"Student #{self.handle(student)[:5]}"
        name = self.records[student].origin.name if student in self.records else student
        return student if name in student else f"{name} ({student})"

    def student(self, handle: str) -> str:
        student = self._by_handle.get(handle, "")
        if student not in self.records:
            raise Conflict("This work is being graded again, or no longer has a score.")
        return student

    def title(self, cell: str) -> str:
        questions = list(self.assignment.written_points)
        return f"Question {questions.index(cell) + 1}" if cell in questions else cell

    def rows(self, cell: str, student: str = "", suspect: bool = False) -> list[Row]:
        commented = self.assignment.code_cell(cell) if cell in self.assignment.points else cell
        rows = marks.read_rows(self.db, self.assignment.id, cell, student, commented, suspect)
        return [row for row in rows if row.student in self.records]

    def row(self, student: str, cell: str) -> Row:
        if not (student and (rows := self.rows(cell, student))):
            raise Conflict("This answer is no longer in the gradebook.")
        return rows[0]

    def given_for(self, row: Row) -> str:
        """Changes with the answer, and with its points."""
        return stamp(row.state.digest)

    def version(self, row: Row) -> str:
        return f"{self.given_for(row)}-{stamp(row.mark.as_given())}"

    def identity(self, row: Row) -> str:
        """The same for identical answers to a question, and for nothing else."""
        if self.records[row.student].written.get(row.cell):
            return f"{self.assignment.id}/{row.cell}/{row.state.digest}"
        return f"{self.assignment.id}/{row.cell}/{row.grade_id}"

    def twins(self, row: Row, rows: list[Row]) -> list[Row]:
        """Those of `rows` with the same answer, and so far the same mark."""
        identity, given = self.identity(row), row.mark.as_given()
        identical = (each for each in rows if self.identity(each) == identity)
        return [
            each
            for each in identical
            if each.student != row.student and each.mark.as_given() == given
        ]

    def order(self, cell: str) -> list[str]:
        """Similar work is adjacent, and the order gives no hint of the names."""
        if cell not in self._orders:
            students = sorted(self.records, key=self.handle)
            texts = [_text(self.records[student], cell) for student in students]
            self._orders[cell] = [students[index] for index in by_similarity(texts)]
        return self._orders[cell]


def _text(record: Record, cell: str) -> str:
    return record.code[cell][1] if cell in record.code else record.written.get(cell) or ""
