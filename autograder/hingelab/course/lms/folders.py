"""Plain folders, one for each student, as people and nbgrader's exchange lay them out."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from hingelab.archives import File
from hingelab.course.lms.downloads import Delivery, Download, Origin, is_work, safe_id, safe_name
from hingelab.course.lms.sheet import Person, Sheet, only

NAME = ""
TIMESTAMP = "timestamp.txt"
# Hours east of UTC. CST, IST and BST each mean several zones, and are left to the course's own.
_ZONES = {
    **{"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6},
    **{"CDT": -5, "EST": -5, "EDT": -4, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2},
    **{"EEST": 3, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_STAMP = re.compile(
    r"(?P<clock>\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?) *(?P<zone>[\w/:+-]*)"
)


def origin_of(folder: str) -> Origin:
    return Origin(safe_name(folder), lms_id=folder.encode(errors="backslashreplace").decode())


def owner_of(file: File) -> str:
    """The student that a file belongs to, or "" for none."""
    top, slash, _ = file.name.partition("/")
    if slash:
        return "" if top == ".." else top
    return top.rpartition(".")[0] if is_work(top) else ""


def read_download(
    files: list[File], assignment: str, assignments: Collection[str], download: Download
) -> None:
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        owner = owner_of(file)
        if re.sub(r"(?i)^copy of | ?\(\d+\)$|-copy\d*$", "", owner) in assignments:
            download.strays.append((file, "named after an assignment, and not after a student"))
        elif owner:
            groups[owner].append(replace(file, name=file.name.split("/", 1)[-1]))
        else:
            reason = file.refusal or "not a notebook, a zip or a student's folder"
            download.strays.append((file, reason))
    prefix = assignment + "/"
    by_assignment = any(file.name.startswith(prefix) for own in groups.values() for file in own)
    for owner, own in groups.items():
        if by_assignment:
            own = _without_other_assignments(own, assignment, assignments)
        inside = [file for file in own if file.name.startswith(prefix)]
        outside = [file for file in own if not file.name.startswith(prefix)]
        if inside and not any(is_work(file.name) for file in outside):
            own = [replace(file, name=file.name.removeprefix(prefix)) for file in inside]
            for file in outside:
                if file.name == TIMESTAMP and all(each.name != TIMESTAMP for each in own):
                    own.append(file)
                else:
                    stray = replace(file, name=f"{owner}/{file.name}")
                    download.strays.append((stray, f"outside {prefix}"))
        if own:
            download.deliveries.append(Delivery(safe_id(owner), origin_of(owner), own))


def _without_other_assignments(
    files: list[File], assignment: str, assignments: Collection[str]
) -> list[File]:
    """Drops the folders of the course's other assignments, and any that the exchange stamped."""
    paths = [file.name.partition("/") for file in files]
    others = {top for top, _, rest in paths if rest == TIMESTAMP}.union(assignments) - {assignment}
    return [file for file, path in zip(files, paths, strict=True) if path[0] not in others]


def clock_and_zone(stamp: str) -> tuple[datetime, str]:
    """Splits nbgrader's `2030-01-15 23:59:00.000000 UTC`, or raises ValueError."""
    parts = _STAMP.fullmatch(stamp)
    if not parts:
        raise ValueError(stamp)
    whole, _, fraction = parts["clock"].partition(".")
    microsecond = int(fraction[:6].ljust(6, "0"))
    return datetime.fromisoformat(whole).replace(microsecond=microsecond), parts["zone"]


def instant_of(stamp: str) -> str | None:
    """In UTC, which is also what no zone means, as in nbgrader."""
    try:
        clock, zone = clock_and_zone(stamp)
        if zone in _ZONES:
            time = clock.replace(tzinfo=timezone(timedelta(hours=_ZONES[zone])))
        elif zone.startswith(("+", "-")) or zone == "Z":
            offset = zone if zone == "Z" else zone.ljust(5, "0")
            time = clock.replace(tzinfo=datetime.strptime(offset, "%z").tzinfo)
        else:
            time = clock.replace(tzinfo=ZoneInfo(zone or "UTC"))
        return time.astimezone(timezone.utc).isoformat()
    except (ValueError, KeyError, OSError, OverflowError):
        return None


def people_of(origin: Origin, sheet: Sheet) -> list[Person]:
    return [only(sheet.with_login(origin.lms_id))]


def feedback_file(student: str, origin: Origin, page: bytes) -> tuple[str, bytes]:
    return f"{student}.html", page
