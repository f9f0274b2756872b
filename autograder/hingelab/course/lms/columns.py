"""Which column of an LMS's gradebook is this assignment's, and what its maximum is."""

import re
from collections.abc import Sequence

from hingelab.course.lms.sheet import Column, Sheet
from hingelab.course.lms.tables import number
from hingelab.errors import UserError

_OTHER_WORK = {"quiz", "exam", "test", "midterm", "final", "project", "discussion", "reading"}


def choose_column(sheet: Sheet, assignment: str, title: str, wanted: str | None) -> Column:
    if wanted is not None:
        key = wanted.strip().casefold()
        found = [column for column in sheet.columns if column.title.casefold() == key]
        found = found or [column for column in sheet.columns if column.name.casefold() == key]
    elif sheet.lms == "moodle":  # a worksheet belongs to one assignment
        found = sheet.columns
    else:
        found = _guesses(sheet.columns, assignment, title)
    if not sheet.columns:
        raise UserError("No column takes grades. Create the assignment in the LMS first.")
    if len(found) != 1:
        problem = "Several columns match" if found else "No column that takes grades matches"
        raise UserError(f"{problem} '{wanted or assignment}'.{choices(found or sheet.columns)}")
    if found[0].refusal:
        raise UserError(f"'{found[0].title}' {found[0].refusal}, and export again.")
    return found[0]


def choices(columns: Sequence[Column]) -> str:
    return " Choose one:" + "".join(f'\n  --column "{column.title}"' for column in columns)


def _guesses(columns: Sequence[Column], assignment: str, title: str) -> list[Column]:
    """By the id, or else by the topic. Never a quiz on that topic, or another week's number."""
    own = _words(f"{assignment} {title}").split()
    plausible = []
    for column in columns:
        name = _words(column.name)
        numbers = re.findall(r"\d+", name)
        another_week = numbers and numbers[0] not in own and any(map(str.isdigit, own))
        another_kind = _OTHER_WORK.intersection(name.split()) - set(own)
        if not another_kind and (_words(assignment) in name or not another_week):
            plausible.append(column)
    topics = {_words(re.sub(r"^\W*\d+", "", name)) for name in (assignment, title)} - {"  "}
    by_id = [column for column in plausible if _words(assignment) in _words(column.name)]
    return by_id or [c for c in plausible if any(topic in _words(c.name) for topic in topics)]


def _words(text: str) -> str:
    """`HW02: SVM` gives ` hw 2 svm `, so that `in` finds whole words."""
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "


def maximum_of(column: Column) -> float:
    where = f"The maximum of '{column.title}' is {column.maximum!r}"
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", column.maximum):
        raise UserError(f"{where}, which reads two ways. Write it with two decimals.")
    maximum = number(column.maximum)
    if not maximum:
        raise UserError(f"{where}. Give the assignment its points in the LMS, and export again.")
    return maximum


def decimal_mark(sheet: Sheet, column: Column) -> str:
    if mark := re.search(r"([.,])[^.,]*$", column.maximum):
        return mark[1]
    # A spreadsheet saves 20,00 as 20, so the mark may show only in the other numbers.
    cells = (cell.strip() for row in sheet.table.rows for cell in row.cells)
    return next((m[1] for cell in cells if (m := re.fullmatch(r"\d+([.,])\d\d?", cell))), ".")
