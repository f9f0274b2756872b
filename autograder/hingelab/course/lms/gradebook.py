"""Fill the grades into the LMS's own gradebook."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hingelab.course.grading.export import Standing
from hingelab.course.lms.sheet import MAX_SHEET_BYTES, NUMBER, Sheet, read_sheet
from hingelab.errors import UserError

_BOM = "\ufeff"
_CANVAS_ID = re.compile(r"\s*\(\d+\)$")


@dataclass(frozen=True)
class Filled:
    data: bytes
    notes: list[str]


def fill_gradebook(
    data: bytes,
    assignment: str,
    title: str,
    standings: Sequence[Standing],
    column: str | None = None,
    automatic_only: bool = False,
) -> Filled:
    """Return the same bytes but for the assignment's cells, and an account of every student."""
    if len(data) > MAX_SHEET_BYTES:
        raise UserError(f"The gradebook is larger than the limit of {MAX_SHEET_BYTES // 10**6} MB.")
    text = data.decode(errors="surrogateescape")  # bytes of another code page pass through
    sheet = read_sheet(text.removeprefix(_BOM))
    target = _choose_column(sheet, assignment, title, column)
    maximum, mark = _maximum(sheet, target)
    cases: dict[str, list[str]] = defaultdict(list)
    matches = _match(sheet, standings, cases)
    filled = 0
    for number, (user, row) in enumerate(sheet.students):
        found = matches[number]
        total = found[0].total(automatic_only) if found else None
        who = found[0].student if found else user
        if row[target].upper() in ("EX", "N/A"):
            cases["Left as it was, excused or not assigned"].append(who)
        elif not found:
            cases["Left as it was, no submission"].append(who)
        elif len(found) > 1:
            cases["Left as it was, several submissions for one row"] += [s.student for s in found]
        elif found[0].status != "graded":
            cases[f"Left as it was, {found[0].status}"].append(who)
        elif total is None:
            cases["Left as it was, awaiting marking (or use --automatic-only)"].append(who)
        elif not found[0].maximum(automatic_only):
            cases["Left as it was, no points to earn"].append(who)
        else:
            grade = total / found[0].maximum(automatic_only) * maximum
            if sheet.lms == "moodle" and round(grade, 2) > maximum:
                grade = maximum
                cases["Cut to the maximum, because Moodle skips a higher grade"].append(who)
            value = f"{grade:.2f}".replace(".", mark)
            if row[target] not in ("", value):
                cases["An earlier grade was replaced"].append(who)
            sheet.write(row, target, value)
            filled += 1
    notes = [
        f"Filled {filled} of {len(sheet.students)} rows of '{sheet.titles[target]}', with the"
        f" {'automatic' if automatic_only else 'total'} points scaled to {maximum:g}."
    ]
    for case, names in cases.items():
        shown = names if case.startswith("Matched") or len(names) <= 20 else [*names[:20], "..."]
        notes.append(f"{case}: {len(names)} ({', '.join(shown)})")
    text = _BOM * text.startswith(_BOM) + "".join(row.text for row in sheet.rows)
    return Filled(text.encode(errors="surrogateescape"), notes)


def _words(text: str) -> str:
    """`HW2: SVM (1234)` gives ` hw 2 svm `, so that `in` finds whole words."""
    words = re.findall(r"\d+|[^\W\d_]+", _CANVAS_ID.sub("", text).casefold())
    return f" {' '.join(words)} "


def _choose_column(sheet: Sheet, assignment: str, title: str, column: str | None) -> int:
    titles = {number: sheet.titles[number] for number in sheet.maxima}
    if column is not None:
        wanted = column.strip().casefold()
        found = [n for n, text in titles.items() if text.casefold() == wanted] or [
            n for n, text in titles.items() if _CANVAS_ID.sub("", text).casefold() == wanted
        ]
    elif sheet.lms == "moodle":  # a worksheet belongs to one assignment
        found = list(titles)
    else:
        topics = {_words(re.sub(r"^\W*\d+", "", name)) for name in (assignment, title)}
        found = [n for n, text in titles.items() if _words(assignment) in _words(text)] or [
            n for n, text in titles.items() if any(t.strip() and t in _words(text) for t in topics)
        ]
    if len(found) != 1:
        candidates = "".join(f'\n  --column "{titles[number]}"' for number in found or titles)
        raise UserError(
            f"{'Several columns match' if found else 'No column that takes grades matches'}"
            f" '{column or assignment}'."
            + (
                f" Choose one:{candidates}"
                if titles
                else " Create the assignment in the LMS first."
            )
        )
    return found[0]


def _maximum(sheet: Sheet, column: int) -> tuple[float, str]:
    """The column's maximum, and the file's decimal mark."""
    text = sheet.maxima[column]
    where = f"The maximum of '{sheet.titles[column]}' is {text!r}"
    if not NUMBER.fullmatch(text) or not text.strip("0.,"):
        raise UserError(f"{where}. Give the assignment its points in the LMS, and export again.")
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        raise UserError(f"{where}, which reads two ways. Write it with two decimals.")
    if parts := re.fullmatch(r"(.+)([.,])(\d+)", text):
        return float(re.sub(r"\D", "", parts[1]) + "." + parts[3]), parts[2]
    # A spreadsheet saves 20,00 as 20, so the mark may show only in the other numbers.
    cells = (cell.strip() for row in sheet.rows for cell in row.cells)
    marks = (m[1] for cell in cells if (m := re.fullmatch(r"\d+([.,])\d\d?", cell)))
    return float(re.sub(r"\D", "", text)), next(marks, ".")


def _match(
    sheet: Sheet, standings: Sequence[Standing], cases: dict[str, list[str]]
) -> dict[int, list[Standing]]:
    """The standings that belong to each row: by the LMS's id, else by login, number or address."""
    rows: dict[tuple[str, str], set[int]] = defaultdict(set)
    for number, (user, row) in enumerate(sheet.students):
        rows[sheet.lms, user].add(number)
        for cell in filter(None, (row.identity(column) for column in sheet.identities)):
            rows["", cell].add(number)
            rows["mailbox", cell.partition("@")[0]].add(number)
    matches: dict[int, list[Standing]] = defaultdict(list)
    for standing in standings:
        origin = standing.origin
        if origin.lms in ("canvas", "moodle"):
            found = rows[origin.lms, origin.lms_id]
        else:
            login = (origin.lms_id or standing.student).casefold()
            found = rows["", login] or rows["mailbox", login]
        if len(found) == 1:
            matches[min(found)].append(standing)
        elif origin.lms == "canvas" and origin.lms_id.startswith("anon_"):
            cases["Anonymous; grade a download made once names are shown"].append(standing.student)
        else:
            cases["Matched several rows" if found else "Matched no row"].append(standing.student)
    return matches
