"""Reads an LMS's table so that single cells can be changed, and every other byte is kept."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hingelab.errors import UserError

MAX_TABLE_BYTES = 50 * 10**6
NUMBER = re.compile(r"\d+(?:[.,' \xa0\u202f]\d+)*(?:[eE][+-]?\d{1,2})?")
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BOM = "\ufeff"
_HEADER_ROWS = 20

Found = TypeVar("Found")


@dataclass
class Row:
    text: str  # exactly as in the file
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()

    def identity(self, column: int | None) -> str:
        """Brightspace puts # before an id, and a data frame with gaps saves 1001 as 1001.0."""
        return re.sub(r"^(\d+)[.,]0+$", r"\1", self[column].removeprefix("#")).casefold()


@dataclass(frozen=True)
class Header:
    titles: list[str]
    body: list[Row]

    def column(self, *titles: str) -> int | None:
        """The first column with one of these titles, whatever their case and spacing."""
        keys = [_key(title) for title in self.titles]
        return next((keys.index(_key(title)) for title in titles if _key(title) in keys), None)


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    separator: str
    encoding: str
    mark: str  # of the byte order, if the file has one

    def headers(self) -> list[Header]:
        """Each row that could be the header, since people type titles above it."""
        return [
            Header([_printable(cell) for cell in row.cells], self.rows[number + 1 :])
            for number, row in enumerate(self.rows[:_HEADER_ROWS])
        ]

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

    def encode(self) -> bytes:
        text = self.mark + "".join(row.text for row in self.rows)
        return text.encode(self.encoding, "surrogateescape")


def read_table(data: bytes, label: str, recognise: Callable[[Table], Found | None]) -> Found | None:
    """What `recognise` makes of the table, with the first separator for which it makes anything."""
    if len(data) > MAX_TABLE_BYTES:
        raise UserError(f"The {label} is larger than the limit of {MAX_TABLE_BYTES // 10**6} MB.")
    if not data.strip():
        raise UserError(f"The {label} is empty. Was the output redirected to the same file?")
    encoding = _UTF16.get(data[:2], "utf-8")
    try:
        text = data.decode(encoding, "surrogateescape")  # bytes of another code page pass through
    except UnicodeError:
        raise UserError(f"The {label} is damaged UTF-16 text. Export it again.") from None
    if data.startswith(_WORKBOOKS) or "\0" in text:
        raise UserError(f"The {label} is a workbook, or not text. Save it as CSV in UTF-8.")
    mark = _BOM if text.startswith(_BOM) else ""
    lines = io.StringIO(text.removeprefix(_BOM), newline="").readlines()
    csv.field_size_limit(MAX_TABLE_BYTES)  # Moodle puts whole essays in a cell
    for separator in ",;\t":
        rows, damage = _rows(lines, separator)
        found = recognise(Table(rows, separator, encoding, mark))
        if found is not None and damage:
            raise UserError(f"Row {len(rows) + 1} of the {label}: {damage}.")
        if found is not None:
            return found
    return None


def number(text: str) -> float | None:
    """Takes the last point or comma for the decimal mark."""
    if not NUMBER.fullmatch(text):
        return None
    return float(re.sub(r"[.,](?=.*[.,])|[' \xa0\u202f]", "", text).replace(",", "."))


def _rows(lines: list[str], separator: str) -> tuple[list[Row], str]:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    rows, start = [], 0
    try:
        for cells in reader:
            rows.append(Row("".join(lines[start : reader.line_num]), cells))
            start = reader.line_num
    except csv.Error as error:
        return rows, str(error)
    return rows, ""


def _key(title: str) -> str:
    return re.sub(r"[\s_]", "", title).casefold()


def _printable(cell: str) -> str:
    return cell.strip().encode(errors="replace").decode()
