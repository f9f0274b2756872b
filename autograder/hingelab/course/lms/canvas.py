"""Canvas: the download of submissions, the gradebook's export, group sets and returned files."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from statistics import median

from hingelab.archives import File
from hingelab.course.lms import wrappers
from hingelab.course.lms.downloads import (
    Delivery,
    Download,
    Origin,
    Upload,
    files_of,
    is_work,
    safe_id,
    safe_name,
)
from hingelab.course.lms.names import agree, letters
from hingelab.course.lms.sheet import Column, NoRow, Person, Sheet, confirmed, one_group, only
from hingelab.course.lms.tables import NUMBER, Table, read_table
from hingelab.errors import UserError

NAME = "canvas"
# It stops at the first identity in a name, because the student chose the rest.
FILE_NAME = re.compile(
    r"(?P<who>(?:(?P<name>[^\s./]*?)_)??(?P<late>LATE_)?"
    r"(?P<id>(?:^|(?<=^LATE_))anon_[A-Za-z0-9]+|(?<=_)\d+)"
    r"(?:_(?P<attempt>[1-9]\d{0,19})|(?=_(?:text|link)\.html$)))_(?P<file>[^/]+)"
)
_ANOTHER_NUMBER = re.compile(r"([1-9]\d{0,19})_(.+)")
_TYPED_IN = ("text.html", "link.html")
_GROUP_NUMBER_DIGITS = 3
# Canvas numbers a repeated upload, and from the ninth on gives it a UUID.
_REPEAT = re.compile(r"-(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=\.(ipynb|zip|py)$)")
_ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)$")
_TOTAL = re.compile(r"(?i)(current|final|override) (score|points|grade)")


def read_download(matches: Sequence[tuple[re.Match[str], File]], download: Download) -> None:
    plain = [m for m, _ in matches if m["attempt"] and not _may_be_a_group(m)]
    typical = median(int(match["attempt"]) for match in plain) if plain else None
    for uploads in download.by_student(_upload(*pair, typical) for pair in matches):
        used = [_importable(each) for each in download.newest(uploads, _first_name)]
        if sum(is_work(upload.name) for upload in used) > 1:  # another week's must not set the time
            used.sort(key=lambda upload: download.is_slip(files_of([upload])))
        origin = replace(used[0].origin, reply_to=_reply_to(used))
        anonymous = origin.name == origin.lms_id and origin.name.startswith("anon_")
        student = origin.lms_id if anonymous else f"{origin.name}_{origin.lms_id}"
        download.deliveries.append(Delivery(safe_id(student), origin, files_of(used)))


def _upload(match: re.Match[str], entry: File, typical: float | None) -> Upload:
    name, user, attempt, file = match.group("name", "id", "attempt", "file")
    if _may_be_a_group(match):
        if file in _TYPED_IN:
            name, user, attempt = f"{name}_{user}", attempt, None
        elif (more := _ANOTHER_NUMBER.fullmatch(file)) and _is_third(match, int(more[1]), typical):
            name, user, attempt, file = f"{name}_{user}", attempt, more[1], more[2]
    late = bool(match["late"])
    origin = Origin(safe_name(name or user), NAME, user, late, attempt=int(attempt or 0))
    return Upload(entry, file, origin)


def _may_be_a_group(match: re.Match[str]) -> bool:
    """`team_1_1001_90001_a.ipynb` also reads as user 1, with a file called `90001_a.ipynb`."""
    more = match["file"] in _TYPED_IN or _ANOTHER_NUMBER.fullmatch(match["file"])
    return bool(match["name"] and match["attempt"] and not match["late"] and more)


def _is_third(match: re.Match[str], third: int, typical: float | None) -> bool:
    """Whether the attachment's id is the third number. Those of one week lie close together."""
    second = int(match["attempt"])
    if typical:
        return abs(math.log(third / typical)) < abs(math.log(second / typical))
    return len(match["id"]) <= _GROUP_NUMBER_DIGITS and third > second


def _first_name(name: str) -> str:
    return _REPEAT.sub("", name)


def _importable(upload: Upload) -> Upload:
    return replace(upload, name=_first_name(upload.name)) if upload.name.endswith(".py") else upload


def _reply_to(uploads: list[Upload]) -> str:
    """The attachment whose kind suits feedback best, as `90001.ipynb`."""
    for kind in wrappers.BY_SUFFIX:
        for upload in uploads:
            if upload.origin.attempt and upload.name.lower().endswith(kind):
                return f"{upload.origin.attempt}{kind}"
    return f"{uploads[0].origin.attempt}.other"


def read_sheet(table: Table) -> Sheet | None:
    for header in table.headers():
        user, name = header.column("ID"), header.column("Student", "LastName")
        if user is None or name is None:
            continue
        points = next((r for r in header.body if letters(r[name]) == "pointspossible"), None)
        if points is None:
            raise UserError("The gradebook has no row 'Points Possible'. Export it again.")
        # Totals say "(read only)" there, in the user's language.
        columns = [
            Column(number, title, _ASSIGNMENT_ID.sub("", title), points[number])
            for number, title in enumerate(header.titles)
            if NUMBER.fullmatch(points[number])
            or (not points[number] and _ASSIGNMENT_ID.search(title))
            if not _TOTAL.search(title)
        ]
        first_name = header.column("FirstName")
        logins = [user, *map(header.column, ("SIS User ID", "SIS Login ID", "Integration ID"))]
        people = [
            Person(
                row,
                row.identity(user),
                f"{row[name]} {row[first_name]}".strip(),
                tuple(map(row.identity, logins)),
            )
            for row in header.body
            if row[user]
        ]
        return Sheet(NAME, table, people, columns)
    return None


def with_groups(sheet: Sheet, data: bytes) -> Sheet:
    """The gradebook with each person's group, from Canvas's export of a group set."""
    if sheet.lms != NAME:
        raise UserError("--groups is for Canvas. Moodle's worksheet names the groups itself.")
    members = read_table(data, "group file", _members)
    if not members:
        raise UserError(
            "The group file names nobody's group. It needs the column group_name, and one of "
            "canvas_user_id, login_id and user_id, as in the roster that Canvas offers under "
            "People > the group set > Import."
        )
    groups: dict[Person, str] = {}
    for identity, group in members:
        for person in sheet.with_id(Origin("", NAME, identity)) or sheet.with_login(identity):
            if groups.setdefault(person, group) != group:
                raise UserError(f"The group file has {identity} in {groups[person]} and {group}.")
    people = [replace(p, groups=(groups[p],)) if p in groups else p for p in sheet.people]
    return replace(sheet, people=people)


def _members(table: Table) -> list[tuple[str, str]] | None:
    for header in table.headers():
        group = header.column("group_name")
        if group is not None:
            ids = [header.column(title) for title in ("canvas_user_id", "login_id", "user_id")]
            pairs = [(next(filter(None, map(r.identity, ids)), ""), r[group]) for r in header.body]
            return [pair for pair in pairs if all(pair)]
    return None


def people_of(origin: Origin, sheet: Sheet) -> list[Person]:
    """A group's work has the group's name, and the id of one member."""
    if origin.lms_id.startswith("anon_"):
        raise NoRow("Anonymous; grade a download made once names are shown")
    named, members = sheet.with_id(origin), sheet.in_group(origin.name)
    if named and named[0] in members:
        return [person for person in members if person.groups == named[0].groups]
    if members and not named:  # that member is in another section's gradebook
        return one_group(members, origin.name)
    if members and not agree(origin.name, named[0].name):
        # In another set, a group of the same name would pass its grade to strangers.
        raise UserError(
            f"The download has {named[0].name} in {members[0].groups[0]}, but the group file does "
            "not. Export this assignment's group set. If they have changed groups since, name "
            "that submission's members with --match STUDENT=LOGIN."
        )
    advice = " (for group work, give Canvas's export of the group set with --groups)"
    return [confirmed(only(named), origin.name, advice)]


def feedback_file(student: str, origin: Origin, page: bytes) -> tuple[str, bytes] | None:
    """Canvas hands a file back under the name of the upload, so it must be of the same kind."""
    upload = PurePosixPath(origin.reply_to or f"{origin.attempt}.ipynb")
    if not origin.attempt or upload.suffix not in wrappers.BY_SUFFIX:
        return None
    # Canvas splits the name at underscores, and takes the first bare number for the user.
    name = re.sub(r"[_.~]", "", origin.name)[:50]
    if name.isdigit() or name == "anon":
        name = f"student{name}"
    who = origin.lms_id if origin.lms_id.startswith("anon_") else f"{name}_{origin.lms_id}"
    data = wrappers.BY_SUFFIX[upload.suffix](page)
    return (f"{who}_{upload.stem}_feedback{upload.suffix}", data) if data else None
