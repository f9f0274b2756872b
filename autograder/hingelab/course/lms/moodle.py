"""Moodle: the download of all submissions, the grading worksheet and feedback files."""

import re
from collections.abc import Sequence

from hingelab.archives import File
from hingelab.course.lms.downloads import (
    Delivery,
    Download,
    Origin,
    Upload,
    files_of,
    safe_id,
    safe_name,
)
from hingelab.course.lms.names import letters
from hingelab.course.lms.sheet import Column, Person, Sheet, confirmed, one_group, only
from hingelab.course.lms.tables import NUMBER, Header, Row, Table, number

NAME = "moodle"
FILE_NAME = re.compile(
    r"(?P<who>(?P<name>[^/]*?)_(?P<id>\d+))_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
# Moodle skips a locked row itself, so a language that is missing here costs only our report.
_NO = {"no", "nein", "non", "nee", "não", "nie", "nej", "nei", "ne", "ei", "нет", "否", "いいえ"}


def read_download(matches: Sequence[tuple[re.Match[str], File]], download: Download) -> None:
    uploads = [
        Upload(entry, match["file"], Origin(safe_name(match["name"]), NAME, match["id"]))
        for match, entry in matches
    ]
    students = {match["id"]: safe_id(match["who"].replace(" ", "_")) for match, _ in matches}
    for own in download.by_student(uploads):
        origin = own[0].origin
        download.deliveries.append(Delivery(students[origin.lms_id], origin, files_of(own)))


def read_sheet(table: Table) -> Sheet | None:
    """Titles are translated. Where they are not English, columns are known by what they hold."""
    headers = [header for header in table.headers() if sum(map(bool, header.titles)) > 2]
    if not headers:
        return None
    header = headers[0]
    user = header.column("Identifier") or 0
    rows = [row for row in header.body if _PARTICIPANT.fullmatch(row[user])]
    found = _grade_and_limit(header, rows) if rows else None
    if not found:
        return None
    grade, limit = found
    maximum, refusal = rows[0][limit], ""
    if "\n" in maximum or limit == header.column("Scale"):
        scale = ", ".join(maximum.splitlines())
        refusal = f"is graded on a scale ({scale}). Set its grade type to Point in Moodle"
    elif len({number(row[limit]) for row in rows}) > 1:
        refusal = (
            "has not the same maximum in every row. Use one assignment's worksheet, as it came"
        )
    if header.column("Identifier") is None:
        names = _name_column(rows)
        groups, locks = list(range(2, grade)), [limit + 1, limit + 2]
    else:
        names = _columns(header, "Full name") or _columns(header, "First name", "Last name")
        groups, locks = _columns(header, "Group"), _columns(header, "Grade can be changed")
    logins = [column for column in range(len(header.titles)) if column not in (grade, limit)]
    people = [
        Person(
            row,
            re.sub(r"\D", "", row[user]),
            " ".join(row[column] for column in names),
            tuple(map(row.identity, logins)),
            tuple(row[column] for column in groups),
            any(row[column].casefold() in _NO for column in locks),
        )
        for row in rows
    ]
    title = header.titles[grade]
    return Sheet(NAME, table, people, [Column(grade, title, title, maximum, refusal)])


def _columns(header: Header, *titles: str) -> list[int]:
    return [column for column in map(header.column, titles) if column is not None]


def _name_column(rows: list[Row]) -> list[int]:
    """With blind marking, the second column holds a status, which most rows share."""
    return [1] if len(rows) < 3 or 2 * len({row[1] for row in rows}) > len(rows) else []


def _grade_and_limit(header: Header, rows: list[Row]) -> tuple[int, int] | None:
    """The grade's column, and the one that holds its maximum or its scale."""
    grade, limit = header.column("Grade"), header.column("Maximum Grade", "Scale")
    if grade is not None and limit is not None:
        return grade, limit
    for limit in range(2, len(header.titles)):
        text = rows[0][limit]
        if any(row[limit] != text for row in rows):
            continue
        is_maximum = NUMBER.fullmatch(text) and not NUMBER.fullmatch(rows[0][limit + 1])
        if is_maximum and all(NUMBER.fullmatch(row[limit - 1] or "0") for row in rows):
            return limit - 1, limit
        if "\n" in text and all(row[limit - 1] in ("", *text.splitlines()) for row in rows):
            return limit - 1, limit
    return None


def people_of(origin: Origin, sheet: Sheet) -> list[Person]:
    """A group's work has the group's name and number, which may also be some participant's."""
    named = sheet.with_id(origin)
    group = origin.name.replace("amp;", "")  # what is left of an escaped ampersand
    if members := sheet.in_group(group):
        return one_group(members, group)
    person = only(named)
    blind = letters(origin.name + origin.lms_id) in map(letters, person.logins)
    return [person if blind else confirmed(person, origin.name)]


def feedback_file(student: str, origin: Origin, page: bytes) -> tuple[str, bytes]:
    name = re.sub(r"[_.~]", "", origin.name)[:50]  # Moodle splits the name at underscores
    return f"{name}_{origin.lms_id}_assignsubmission_file_feedback.html", page
