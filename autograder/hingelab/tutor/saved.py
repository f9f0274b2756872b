"""The tutor for saved work. It runs inside the sandbox, and gets the public practice key alone."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any

from hingelab.checks.folder import EXERCISES_FILE, PRACTICE_KEY_FILE, keys_from
from hingelab.checks.verdicts import Place, Verdict
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.session import Session
from hingelab.sandbox.wire import Function, printable
from hingelab.tutor.locate import MOST_PLACES, locate

PRELOAD = [__name__]
"""For `launcher`, so that no child has to import the tutor."""
LONGEST_CODE = 20_000


def explainer(assignment: Assignment) -> Callable[[Session, Verdict], Verdict]:
    """For `score`. `assignment` is the released one, which has the practice key."""
    return partial(_explained, assignment)


def locate_saved(
    verdicts: Sequence[Verdict], assignment: Assignment, session: Session
) -> list[Verdict]:
    return [_explained(assignment, session, verdict) for verdict in verdicts]


def in_child(function: Function, exercises: bytes, key: bytes, raw: dict[str, Any]) -> list[Any]:
    verdict = Verdict(**raw)
    located = locate(function, keys_from(exercises, key)[verdict.name], verdict)
    return [[list(astuple(place)) for place in located.places], located.note]


def _explained(assignment: Assignment, session: Session, verdict: Verdict) -> Verdict:
    if verdict.status != "failed":
        return verdict
    files = [
        (assignment.folder / name).read_bytes() for name in (EXERCISES_FILE, PRACTICE_KEY_FILE)
    ]
    needed = ("name", "status", "score", "max_score", "diagnoses", "checks")
    raw = {name: getattr(verdict, name) for name in needed}
    # The answer comes from the student's process, so nothing about it is taken on trust.
    match session.explain(verdict.name, f"{__name__}:in_child", *files, raw).value:
        case [list(places), str(note)]:
            believed = [place for each in places[:MOST_PLACES] if (place := _place(each))]
            return replace(verdict, places=believed, note=printable(note))
    return verdict


def _place(fields: Any) -> Place | None:
    match fields:
        case [int(line), str(text), str(cell), str(code), int(first)] if line >= first >= 1:
            code = printable(code.expandtabs(4), LONGEST_CODE)
            return Place(line, printable(text), printable(cell, 64), code, first)
    return None
