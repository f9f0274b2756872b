"""Read a Canvas gradebook or a Moodle grading worksheet, and change single cells in it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hingelab.errors import UserError

MAX_SHEET_BYTES = 50 * 10**6
NUMBER = re.compile(r"\d+(?:[.,\s]\d+)*")
_CANVAS_IDENTITIES = ("id", "sis user id", "sis login id", "integration id")


@dataclass
class Row:
    text: str  # exactly as in the file
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    def identity(self, column: int) -> str:
        """A data frame with gaps in a column of ids saves 1001 as 1001.0."""
        return re.sub(r"^(\d+)[.,]0+$", r"\1", self[column]).casefold()


@dataclass(frozen=True)
class Sheet:
    lms: str
    separator: str
    rows: list[Row]
    titles: list[str]
    students: list[tuple[str, Row]]  # each with its id in the LMS
    maxima: dict[int, str]  # of the columns that take grades
    identities: list[int]  # the columns that may hold a login, a number or an address

    def write(self, row: Row, column: int, value: str) -> None:
        """Splice the value in: csv.writer would requote the row's other cells."""
        body = row.text.rstrip("\r\n")
        missing = max(column + 1 - len(row.cells), 0)
        text = body + self.separator * missing + row.text[len(body) :]
        start = end = -1
        for cell in (row.cells + [""] * missing)[: column + 1]:
            start = end + 1
            end = start + len(cell) + (cell.count('"') + 2 if text.startswith('"', start) else 0)
        quoted = self.separator in value or text.startswith('"', start)
        row.text = text[:start] + (f'"{value}"' if quoted else value) + text[end:]


def read_sheet(text: str) -> Sheet:
    if "\0" in text:
        raise UserError("The gradebook is a workbook or UTF-16 text. Save it as CSV in UTF-8.")
    csv.field_size_limit(MAX_SHEET_BYTES)  # Moodle puts whole essays in a cell
    for separator in ",;\t":
        rows: list[Row] = []
        try:
            rows.extend(_rows(text, separator))
        except csv.Error as error:
            if _canvas(separator, rows) or _moodle(separator, rows):
                raise UserError(f"Row {len(rows) + 1} of the gradebook: {error}.") from error
        if sheet := _canvas(separator, rows) or _moodle(separator, rows):
            return sheet
    raise UserError(
        "This is neither a Canvas gradebook (Grades > Export, with the columns Student and ID) nor"
        " a Moodle grading worksheet (each row starts with a participant, and has the same maximum"
        " in points to the right of its grade)."
    )


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, strict=True)
    start = 0
    for cells in reader:
        yield Row("".join(lines[start : reader.line_num]), cells)
        start = reader.line_num


def _titles(row: Row) -> list[str]:
    return [cell.strip().encode(errors="replace").decode() for cell in row.cells]


def _canvas(separator: str, rows: list[Row]) -> Sheet | None:
    for number, header in enumerate(rows[:20]):
        keys = [title.casefold() for title in _titles(header)]
        if "id" not in keys or not {"student", "lastname"} & set(keys):
            continue
        name, user = keys.index("student" if "student" in keys else "lastname"), keys.index("id")
        body = rows[number + 1 :]
        points = next((row for row in body if row[name].casefold() == "points possible"), None)
        if points is None:
            raise UserError("The gradebook has no row 'Points Possible'. Export it again.")
        # Totals say "(read only)" there, in the user's language.
        maxima = {
            column: points[column]
            for column, key in enumerate(keys)
            if NUMBER.fullmatch(points[column]) or (not points[column] and re.search(r"\d\)$", key))
            if not re.search(r"(current|final|override) (score|points|grade)", key)
        }
        students = [(row.identity(user), row) for row in body if row[user]]
        identities = [column for column, key in enumerate(keys) if key in _CANVAS_IDENTITIES]
        return Sheet("canvas", separator, rows, _titles(header), students, maxima, identities)
    return None


def _moodle(separator: str, rows: list[Row]) -> Sheet | None:
    """Titles are translated, so columns are known by what they hold: a grade, then its maximum."""
    table = [row for row in rows if sum(map(bool, row.cells)) > 2]
    titles = _titles(table[0]) if table else []
    keys = [title.casefold() for title in titles]
    user = keys.index("identifier") if "identifier" in keys else 0
    students = [(m[1], row) for row in table[1:] if (m := re.fullmatch(r"\D+(\d+)", row[user]))]
    if not students:
        return None

    def is_grade(column: int) -> bool:
        return len({row[column + 1] for _, row in students}) == 1 and all(
            (not row[column] or NUMBER.fullmatch(row[column]))
            and NUMBER.fullmatch(row[column + 1])
            and not NUMBER.fullmatch(row[column + 2])
            for _, row in students
        )

    if "grade" in keys and "maximum grade" in keys:
        maxima = {keys.index("grade"): students[0][1][keys.index("maximum grade")]}
    else:
        maxima = {c: students[0][1][c + 1] for c in range(1, len(titles) - 1) if is_grade(c)}
    identities = list(range(min(maxima, default=0)))
    return (
        Sheet("moodle", separator, rows, titles, students, maxima, identities) if maxima else None
    )
