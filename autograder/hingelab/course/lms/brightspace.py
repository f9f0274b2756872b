"""Brightspace (D2L): the download of an assignment's files, the grades' export and feedback."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from hingelab.archives import File
from hingelab.course.lms.downloads import (
    Delivery,
    Download,
    Origin,
    Upload,
    files_of,
    safe_id,
    safe_name,
    work_or_name,
)
from hingelab.course.lms.names import agree, letters
from hingelab.course.lms.sheet import Column, NoRow, Person, Sheet
from hingelab.course.lms.tables import Table

NAME = "brightspace"
FILE_NAME = re.compile(
    r"(?P<who>(?P<id>\d+)-\d+ - (?P<name>[^/]{1,200}?) ?- "
    r"(?P<when>[^/-]{0,30}\b20\d\d\b(?:(?! - )[^/]){0,12}\d\d(?:(?! - )[^/]){0,6})(?:/| - ))"
    r"(?P<file>.+)"
)
INDEX = "index.html"
_CLOCKS = ("%m %d %Y %I%M %p", "%m %d %Y %H%M")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_POINTS = re.compile(
    r"(?i)(?P<name>.*?) Points Grade(?: <Numeric MaxPoints:(?P<max>[^ >]+).*| <.*)?"
)


def read_download(matches: Sequence[tuple[re.Match[str], File]], download: Download) -> None:
    uploads = [Upload(entry, match["file"], _origin(match)) for match, entry in matches]
    for own in download.by_student(uploads):
        if all(upload.origin.local_time for upload in own):
            used = download.newest(own, work_or_name)
        else:  # in no known order, so staff must choose between any two notebooks
            used = sorted(own, key=lambda upload: upload.origin.attempt)
        origin = used[0].origin
        student = safe_id(f"{origin.name}_{origin.lms_id}".replace(" ", "_"))
        download.deliveries.append(Delivery(student, origin, files_of(used)))


def _origin(match: re.Match[str]) -> Origin:
    name, user, who = safe_name(match["name"]), match["id"], match["who"]
    time = _clock(match["when"])
    if not time:
        return Origin(name, NAME, user, unread_time=match["when"], reply_to=who)
    attempt = int(f"{time:%Y%m%d%H%M%S}")
    return Origin(name, NAME, user, local_time=time.isoformat(), attempt=attempt, reply_to=who)


def _clock(text: str) -> datetime | None:
    """Reads `Sep 24, 2024 926 PM` and `24 September 2024 2126`. The colon was dropped."""
    words = re.findall(r"[^\W\d_]+", text.casefold().replace(".", ""))
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)[:_](?=\d)", "", text))
    if len(numbers) == 3 and words and words[0][:3] in _MONTHS:
        day, year, time = numbers
        parts = [str(_MONTHS.index(words[0][:3]) + 1), day, year, time.zfill(4), *words[1:]]
        for form in _CLOCKS:
            with suppress(ValueError):
                return datetime.strptime(" ".join(parts), form)
    return None


def read_sheet(table: Table) -> Sheet | None:
    for header in table.headers():
        logins = [header.column(title) for title in ("Username", "OrgDefinedId", "Email")]
        if header.column("End-of-Line Indicator") is None or logins[:2] == [None, None]:
            continue
        first, last = header.column("First Name"), header.column("Last Name")
        people = [
            Person(row, ids[0] or ids[1], f"{row[first]} {row[last]}".strip(), ids)
            for row in header.body
            if any(ids := tuple(map(row.identity, logins)))
        ]
        matches = enumerate(map(_POINTS.fullmatch, header.titles))
        return Sheet(NAME, table, people, [_column(n, match) for n, match in matches if match])
    return None


def _column(number: int, title: re.Match[str]) -> Column:
    if title["max"]:
        return Column(number, title[0], title["name"], title["max"])
    refusal = (
        "does not end in <Numeric MaxPoints:...>, so its maximum is not known. Make it a "
        "numeric grade item in Brightspace"
    )
    return Column(number, title[0], title["name"], "", refusal)


def people_of(origin: Origin, sheet: Sheet) -> list[Person]:
    """The number in a download is Brightspace's own, and is in no export. Names must do."""
    words = re.split(r"[\s_]+", origin.name)
    for key in [origin.lms_id, *words]:  # some sites put the login before the name
        for person in sheet.with_login(key):
            if agree(origin.name, person.name) and letters(key) not in letters(person.name):
                return [person]
    if not any(person.name for person in sheet.people):
        raise NoRow(
            "Brightspace's download has neither OrgDefinedId nor Username. Export the grades "
            "again with Last Name and First Name"
        )
    people = sheet.with_name(origin.name)
    if len(people) != 1:
        raise NoRow("Several rows have that name" if people else "No row has that name")
    return people


def feedback_file(student: str, origin: Origin, page: bytes) -> tuple[str, bytes]:
    return f"{origin.reply_to}feedback.html", page
