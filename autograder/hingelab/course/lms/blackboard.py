"""Blackboard Learn: the Assignment File Download, and the Grade Center's Work Offline file."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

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
from hingelab.course.lms.sheet import Column, Person, Sheet, confirmed, only
from hingelab.course.lms.tables import NUMBER, Table
from hingelab.errors import UserError

NAME = "blackboard"
FILE_NAME = re.compile(
    r"(?P<who>[^/][^/_]*_[^/]+?)_[^\W\d_]+_(?P<attempt>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
# A calculated column has "up to" before its number, and so does not match.
_TITLE = re.compile(
    rf"(?P<name>.*?) \[[^:\]]+: (?P<maximum>{NUMBER.pattern}) ?(?P<display>[^\]]*)\](?: ?\|\d+)?"
)
_TYPED_IN = "typed-in-blackboard.txt"
_FORM = re.compile(
    r"(?m)^(Submission Field:|Comments:"
    r"|There (is no student submission text data|are no student comments) for this assignment\.)$"
)
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


def read_download(matches: Sequence[tuple[re.Match[str], File]], download: Download) -> None:
    groups: dict[str, list[tuple[re.Match[str], File]]] = {}
    for match, entry in matches:
        groups.setdefault(match["who"], []).append((match, entry))
    title = os.path.commonprefix(list(groups)).rpartition("_")[0]  # noqa: RUF071 (not paths)
    for who, group in groups.items():
        receipts = [entry for match, entry in group if not match["file"]]
        name, user = _name_and_user(who, title, receipts)
        uploads = [Upload(e, m["file"], _origin(name, user, m["attempt"])) for m, e in group]
        used = download.newest([upload for upload in uploads if upload.name], work_or_name)
        origin = max((upload.origin for upload in used or uploads), key=lambda o: o.attempt)
        files = files_of(used)
        if typed := "\n\n".join(filter(None, dict.fromkeys(map(_typed_in, receipts)))).encode():
            files.append(File(_TYPED_IN, len(typed), partial(bytes, typed)))
        download.deliveries.append(Delivery(safe_id(user), origin, files))


def _typed_in(receipt: File) -> str:
    """The student's text and comments. In another language, the form's own words come too."""
    try:
        text = receipt.read().decode(errors="replace").replace("\r\n", "\n")
    except UserError:
        return ""
    body = text.rsplit("\nFiles:\n", 1)[0].partition("\n\n")[2]
    return _FORM.sub("", body).strip()


def _name_and_user(who: str, title: str, receipts: list[File]) -> tuple[str, str]:
    """Titles and user names both may hold underscores. The receipt tells where one ends."""
    for receipt in receipts:
        with suppress(UserError):
            told = re.match(
                r"[^:\n]+: *(.+) \((.+)\)", receipt.read()[:500].decode(errors="replace")
            )
            if told and who.endswith("_" + told[2]):
                return told[1], told[2]
    user = who.removeprefix(title + "_")
    return user, user


def _origin(name: str, user: str, stamp: str) -> Origin:
    clock = "{}-{}-{}T{}:{}:{}".format(*stamp.split("-"))
    attempt = int(stamp.replace("-", ""))
    return Origin(safe_name(name), NAME, user, local_time=clock, attempt=attempt)


def read_sheet(table: Table) -> Sheet | None:
    for header in table.headers():
        matches = enumerate(map(_TITLE.fullmatch, header.titles))
        columns = [_column(number, match) for number, match in matches if match]
        user, last, first = map(header.column, ("Username", "Last Name", "First Name"))
        if columns and user is None and columns[0].number > 2:  # translated, but in the same order
            last, first, user = 0, 1, 2
        if user is None or (not columns and header.column("Availability") is None):
            continue
        logins = [user, header.column("Student ID")]
        people = [
            Person(
                row,
                row.identity(user),
                f"{row[first]} {row[last]}".strip(),
                tuple(map(row.identity, logins)),
            )
            for row in header.body
            if row[user]
        ]
        return Sheet(NAME, table, people, columns)
    return None


def _column(number: int, title: re.Match[str]) -> Column:
    refusal = ""
    if title["display"].casefold() in _NOT_POINTS:
        refusal = f"is shown as {title['display']}. Set its primary display to Score in Blackboard"
    return Column(number, title[0], title["name"], title["maximum"], refusal)


def people_of(origin: Origin, sheet: Sheet) -> list[Person]:
    named = sheet.with_id(origin) if sheet.lms == NAME else []
    person = only(named or sheet.with_login(origin.lms_id))
    has_name = origin.name != safe_name(origin.lms_id)  # only the receipt gives one
    return [confirmed(person, origin.name) if has_name else person]


def feedback_file(student: str, origin: Origin, page: bytes) -> tuple[str, bytes]:
    """Blackboard takes no zip of feedback."""
    return f"{student}.html", page
