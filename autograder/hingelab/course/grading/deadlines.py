"""Due dates, late penalties and extensions, from the course's `deadlines.toml`."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tomli

from hingelab.course.lms.downloads import Origin
from hingelab.errors import UserError

FILE_NAME = "deadlines.toml"
_ZONES = ("timezone", "blackboard_timezone")
_PERCENTS = ("percent_per_day", "max_percent", "marked_late_percent")


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0.0  # of the earned score that is lost
    note: str = ""


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None  # all instants are in UTC, where subtraction ignores summer time
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    zone: tzinfo = timezone.utc
    blackboard_zone: tzinfo = timezone.utc
    percent_per_day: float = 0
    max_percent: float = 100
    marked_late_percent: float = 0

    def lateness(self, student: str, origin: Origin) -> Lateness:
        extension = self.extensions.get(student) or self.extensions.get(origin.lms_id)
        due = extension or self.due
        deadline = f"the {'extended ' if extension else ''}deadline of {self._show(due)}"
        submitted, caveat = self._submitted(origin)
        if due and submitted and submitted > due:
            days = math.ceil((submitted - due) / timedelta(days=1))
            return self._penalty(
                days * self.percent_per_day,
                f"Submitted {self._show(submitted)}{caveat}, on day {days} after {deadline}",
            )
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

    def unused_extensions(self, origins: Mapping[str, Origin]) -> list[str]:
        """Names with an extension but no submission: typos, or students yet to hand in."""
        return sorted(set(self.extensions) - set(origins) - {o.lms_id for o in origins.values()})

    def _submitted(self, origin: Origin) -> tuple[datetime | None, str]:
        if origin.submitted_at:
            return datetime.fromisoformat(origin.submitted_at), ""
        try:
            clock = datetime.fromisoformat(origin.local_time or "")
        except ValueError:
            return None, ""
        # In the hour that repeats each autumn, this takes the earlier instant.
        caveat = f" (taking Blackboard's clock to be in {self.blackboard_zone})"
        return clock.replace(tzinfo=self.blackboard_zone), caveat

    def _show(self, instant: datetime | None) -> str:
        return f"{instant.astimezone(self.zone):%Y-%m-%d %H:%M:%S %Z}" if instant else ""

    def _penalty(self, percent: float, fact: str) -> Lateness:
        percent = min(percent, self.max_percent)
        outcome = f"{percent:g}% of the score is deducted" if percent else "no penalty is applied"
        return Lateness(percent / 100, f"{fact}: {outcome}.")


def read_policy(root: Path, assignment: str) -> Policy:
    """The whole file is checked, because a misspelt table would otherwise mean no penalty."""
    path = root / FILE_NAME
    if not path.exists():
        return Policy()
    known = sorted({assignment, *(folder.name for folder in root.glob("source/*"))})
    try:
        settings = tomli.loads(path.read_text("utf-8-sig"))
        _only(settings, [*_ZONES, *known], "the top level")
        policies = {name: _policy(name, settings) for name in known if name in settings}
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, OverflowError, OSError) as error:
        raise UserError(f"{path}: {error}") from error
    return policies.get(assignment, Policy())


def _policy(name: str, settings: dict[str, Any]) -> Policy:
    table = settings[name]
    if not isinstance(table, dict) or not isinstance(table.get("extensions", {}), dict):
        raise ValueError(f"write [{name}] and [{name}.extensions] as tables.")
    _only(table, ["due", *_PERCENTS, "extensions"], f"[{name}]")
    zone = _zone(settings.get("timezone"), "timezone")
    percents = {key: table[key] for key in _PERCENTS if key in table}
    for key, value in percents.items():
        if type(value) not in (int, float) or not 0 <= value <= 100:
            raise ValueError(f"{key} in [{name}] is {value!r}. Write a bare number, 0 to 100.")
    due = _instant(table.get("due"), zone, f"due in [{name}]")
    extensions = {}
    for student, value in table.get("extensions", {}).items():
        where = f"the extension for {student} in [{name}]"
        if isinstance(value, dict):
            raise ValueError(f'{where} has a dot in its name. Put the name in "quotes".')
        extensions[student] = _instant(value, zone, where)
        if extensions[student] < due:
            raise ValueError(f"{where} ends before the due date.")
    clock = _zone(settings.get("blackboard_timezone", str(zone)), "blackboard_timezone")
    return Policy(due, extensions, zone, clock, **percents)


def _only(table: dict[str, Any], allowed: list[str], where: str) -> None:
    if unknown := [key for key in table if key not in allowed]:
        raise ValueError(f"{unknown[0]!r} is unknown in {where}. Use {', '.join(allowed)}.")


def _zone(name: Any, key: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, TypeError, ValueError, OSError):
        found = "missing" if name is None else repr(name)
        raise ValueError(f'{key} is {found}. Write a zone such as "America/New_York".') from None


def _instant(value: Any, zone: ZoneInfo, where: str) -> datetime:
    if isinstance(value, str):  # a date in quotes, read by the same rules as one without
        with suppress(ValueError):
            value = tomli.loads(f"value = {value}")["value"]
    if type(value) is date:
        value = datetime.combine(value, time.max)
    if not isinstance(value, datetime):
        found = "missing" if value is None else repr(value)
        raise ValueError(f"{where} is {found}. Write a time such as 2030-01-15 23:59:59.")
    instant = value.replace(tzinfo=value.tzinfo or zone)
    if instant.utcoffset() != instant.replace(fold=1).utcoffset():
        raise ValueError(f"{where} falls in a change of the clocks. Add an offset such as -05:00.")
    return instant.astimezone(timezone.utc)
