"""Due dates, late penalties and extensions, from `deadlines.toml` and from formgrader."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tomli

from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.folders import clock_and_zone
from hingelab.errors import UserError

FILE_NAME = "deadlines.toml"
# Their downloads give a clock time with no zone.
_CLOCKS = {"blackboard_timezone": "blackboard", "brightspace_timezone": "brightspace"}
_PERCENTS = ("percent_per_day", "max_percent", "marked_late_percent")
_SAME_TIME = timedelta(minutes=1)  # formgrader has no field for seconds


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0.0  # of the earned score that is lost
    note: str = ""
    doubt: str = ""  # why the penalty cannot be worked out, and so no grade may be exported
    days: int = 0  # begun since the deadline, where that is known


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None  # all instants are in UTC, where subtraction ignores summer time
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    """By names in lower case."""
    zone: tzinfo = timezone.utc
    clocks: Mapping[str, tzinfo] = field(default_factory=dict)
    percent_per_day: float = 0
    max_percent: float = 100
    marked_late_percent: float = 0

    def extension(self, student: str, origin: Origin) -> datetime | None:
        return max(filter(None, map(self.extensions.get, _names(student, origin))), default=None)

    def lateness(self, student: str, origin: Origin) -> Lateness:
        lateness = self._as_told(student, origin)
        if self.percent_per_day and (doubt := self._doubt(student, origin, lateness)):
            return Lateness(0, f"{doubt}, so a late penalty may yet apply.", doubt)
        return lateness

    def _doubt(self, student: str, origin: Origin, as_told: Lateness) -> str:
        if origin.unread_time and not self._submitted(origin)[0]:
            return f"The time of submission, {origin.unread_time!r}, is not understood"
        if origin.replaced_time and not (origin.submitted_at or origin.unread_time):
            earlier = self._show(datetime.fromisoformat(origin.replaced_time))
            return f"This work has no time of submission, and replaced work of {earlier}"
        if origin.submitted_at and origin.zoneless:
            local = datetime.fromisoformat(origin.submitted_at).replace(tzinfo=self.zone)
            as_local = self._as_told(student, replace(origin, submitted_at=local.isoformat()))
            if as_local.fraction != as_told.fraction:
                return f"The time {local:%Y-%m-%d %H:%M:%S} may be in UTC or in {self.zone}"
        return ""

    def _as_told(self, student: str, origin: Origin) -> Lateness:
        extension = self.extension(student, origin)
        due = extension or self.due
        deadline = f"the {'extended ' if extension else ''}deadline of {self._show(due)}"
        submitted, caveat = self._submitted(origin)
        if due and submitted and submitted > due:
            days = math.ceil((submitted - due) / timedelta(days=1))
            fact = f"Submitted {self._show(submitted)}{caveat}, on day {days} after {deadline}"
            return replace(self._penalty(days * self.percent_per_day, fact), days=days)
        if due and submitted:
            note = f"Submitted {self._show(submitted)}{caveat}, within {deadline}."
            return Lateness(note=note if extension or caveat else "")
        if origin.marked_late:
            fact = f"{origin.lms.title()} marked this submission late, but not by how much"
            if extension:
                return self._penalty(0, f"{fact}, and it may have met {deadline}")
            return self._penalty(self.marked_late_percent, fact)
        if due and origin.lms != "canvas":  # Canvas would have marked it
            return self._penalty(0, f"The time of submission is not known, for {deadline}")
        return Lateness()

    def cannot_count_days(self, origin: Origin) -> bool:
        """Whether a penalty by the day is set, but escapes this student for want of a time."""
        if not self.percent_per_day or self._submitted(origin)[0]:
            return False
        return origin.lms != "canvas" or (origin.marked_late and not self.marked_late_percent)

    def unused_extensions(self, origins: Mapping[str, Origin]) -> list[str]:
        """Names with an extension but no submission: typos, logins, or students yet to hand in."""
        used = {name for student, origin in origins.items() for name in _names(student, origin)}
        return sorted(set(self.extensions) - used)

    def _submitted(self, origin: Origin) -> tuple[datetime | None, str]:
        if origin.submitted_at:
            # A deadline of 23:59:59 includes all of that second.
            return datetime.fromisoformat(origin.submitted_at).replace(microsecond=0), ""
        with suppress(ValueError):
            clock, abbreviation = clock_and_zone(origin.unread_time)
            if clock.replace(tzinfo=self.zone).tzname() == abbreviation:  # such as CST or BST
                return clock.replace(tzinfo=self.zone), ""
        try:
            clock = datetime.fromisoformat(origin.local_time or "")
        except ValueError:
            return None, ""
        # In the hour that repeats each autumn, this takes the earlier instant.
        zone = self.clocks.get(origin.lms, self.zone)
        return clock.replace(tzinfo=zone), f" (taking {origin.lms.title()}'s clock to be in {zone})"

    def _show(self, instant: datetime | None) -> str:
        return f"{instant.astimezone(self.zone):%Y-%m-%d %H:%M:%S %Z}" if instant else ""

    def _penalty(self, percent: float, fact: str) -> Lateness:
        percent = min(percent, self.max_percent)
        outcome = f"{percent:g}% of the score is deducted" if percent else "no penalty is applied"
        return Lateness(percent / 100, f"{fact}: {outcome}.")


def _names(student: str, origin: Origin) -> set[str]:
    return {student.casefold(), origin.lms_id.casefold()}


def read_policy(
    root: Path,
    assignment: str,
    due: datetime | None = None,
    extensions: Mapping[str, datetime | timedelta] | None = None,
) -> Policy:
    """`due` and `extensions` are formgrader's. A time without a zone is in UTC, as in nbgrader."""
    policy = _read_file(root, assignment)
    due = _agreed(policy.due, due, f"The due date of {assignment}")
    if not due:
        if policy.extensions or policy.percent_per_day or policy.marked_late_percent:
            raise UserError(
                f"{root / FILE_NAME}: due in [{assignment}] is missing. Write a time such as "
                "2030-01-15 23:59:59, or set the due date in formgrader."
            )
        return policy
    ends = dict(policy.extensions)
    for student, given in (extensions or {}).items():
        if given:
            end = due + given if isinstance(given, timedelta) else given
            key = student.casefold()
            ends[key] = _agreed(ends.get(key), end, f"The extension for {student}") or due
    for student, end in ends.items():
        if end < due:
            raise UserError(
                f"The extension for {student} ends before the due date of {assignment}."
            )
    return replace(policy, due=due, extensions=ends)


def _agreed(ours: datetime | None, theirs: datetime | None, what: str) -> datetime | None:
    if theirs and not theirs.tzinfo:
        theirs = theirs.replace(tzinfo=timezone.utc)
    if ours and theirs and abs(ours - theirs) >= _SAME_TIME:
        raise UserError(
            f"{what} is {ours:%Y-%m-%d %H:%M %Z} in {FILE_NAME}, but {theirs:%Y-%m-%d %H:%M %Z} "
            "in formgrader. Make them agree, or remove one."
        )
    return ours or theirs


def _read_file(root: Path, assignment: str) -> Policy:
    """The whole file is checked, because a misspelt table would otherwise mean no penalty."""
    path = root / FILE_NAME
    if not path.exists():
        if strays := sorted(root.glob("[Dd]eadline*.[Tt][Oo][Mm][Ll]*")):
            raise UserError(f"{strays[0]} would be ignored. Name it {FILE_NAME}, or move it away.")
        return Policy()
    known = sorted({assignment, *(folder.name for folder in root.glob("source/*"))})
    try:
        settings = tomli.loads(path.read_text("utf-8-sig"))
        _only(settings, ["timezone", *_CLOCKS, *known], "the top level")
        policies = {name: _policy(name, settings) for name in known if name in settings}
        if assignment in policies:
            return policies[assignment]
        return _zones(settings) if "timezone" in settings else Policy()
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, OverflowError, OSError) as error:
        raise UserError(f"{path}: {error}") from error


def _zones(settings: dict[str, Any]) -> Policy:
    clocks = {lms: _zone(settings[key], key) for key, lms in _CLOCKS.items() if key in settings}
    return Policy(zone=_zone(settings.get("timezone"), "timezone"), clocks=clocks)


def _policy(name: str, settings: dict[str, Any]) -> Policy:
    table = settings[name]
    if not isinstance(table, dict) or not isinstance(table.get("extensions", {}), dict):
        raise ValueError(f"write [{name}] and [{name}.extensions] as tables.")
    _only(table, ["due", *_PERCENTS, "extensions"], f"[{name}]")
    policy = _zones(settings)
    percents = {key: table[key] for key in _PERCENTS if key in table}
    for key, value in percents.items():
        if type(value) not in (int, float) or not 0 <= value <= 100:
            raise ValueError(f"{key} in [{name}] is {value!r}. Write a bare number, 0 to 100.")
    due = _instant(table["due"], policy.zone, f"due in [{name}]") if "due" in table else None
    extensions = {}
    for student, value in table.get("extensions", {}).items():
        where = f"the extension for {student} in [{name}]"
        if isinstance(value, dict):
            raise ValueError(f'{where} has a dot in its name. Put the name in "quotes".')
        extensions[student.strip().casefold()] = _instant(value, policy.zone, where)
    return replace(policy, due=due, extensions=extensions, **percents)


def _only(table: dict[str, Any], allowed: list[str], where: str) -> None:
    if unknown := [key for key in table if key not in allowed]:
        raise ValueError(f"{unknown[0]!r} is unknown in {where}. Use {', '.join(allowed)}.")


def _zone(name: Any, key: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, TypeError, ValueError, OSError):
        found = "missing" if name is None else repr(name)
        raise ValueError(f'{key} is {found}. Write a zone such as "America/New_York".') from None


def _instant(value: Any, zone: tzinfo, where: str) -> datetime:
    if isinstance(value, str):  # a date in quotes, read by the same rules as one without
        with suppress(ValueError):
            value = tomli.loads(f"value = {value}")["value"]
    if type(value) is date:
        value = datetime.combine(value, time.max)
    if not isinstance(value, datetime):
        raise ValueError(f"{where} is {value!r}. Write a time such as 2030-01-15 23:59:59.")
    instant = value.replace(tzinfo=value.tzinfo or zone)
    if instant.utcoffset() != instant.replace(fold=1).utcoffset():
        raise ValueError(f"{where} falls in a change of the clocks. Add an offset such as -05:00.")
    return instant.astimezone(timezone.utc)
