"""Scores a notebook: each function as it stood at its check or at the end, whichever is better."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from hingelab.archives import list_files
from hingelab.checks.doubts import doubts
from hingelab.checks.judge import judge_all
from hingelab.checks.key import Key, Keys
from hingelab.checks.verdicts import Result, Verdict
from hingelab.checks.work import Work, helpers_beside
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.sandbox.calls import borrowed
from hingelab.sandbox.here import Here
from hingelab.sandbox.launcher import Launcher
from hingelab.sandbox.plan import Stop
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session
from hingelab.sandbox.wire import Function

Loading = TypeVar("Loading", Session, Here)
Explain = Callable[[Session, Verdict], Verdict]


@dataclass(frozen=True)
class Version:
    verdict: Verdict
    stop: Stop | None
    """Where in the notebook the function stood so. None is the end."""


def score(
    name: str,
    work: Work,
    assignment: Assignment,
    keys: Keys,
    launcher: Launcher,
    explain: Explain | None = None,
) -> Result:
    """`explain` is asked about each failure afterwards, in a child that has seen no input."""
    return score_and_cells(name, work, assignment, keys, launcher, explain)[0]


def score_and_cells(
    name: str,
    work: Work,
    assignment: Assignment,
    keys: Keys,
    launcher: Launcher,
    explain: Explain | None = None,
) -> tuple[Result, dict[str, Sequence[Cell]]]:
    """Also the cells up to its check, for each exercise that counts as it stood there."""
    session = session_of(work, assignment, launcher)
    versions = best_versions(session, list(assignment.points), partial(_judged, assignment, keys))
    verdicts = _explained(session, versions, explain) if explain else [v.verdict for v in versions]
    notes = [*doubts(work, verdicts), *work.notes]
    if stopped := len(session.stopped_statements):
        notes.append(f"Skipped {stopped} top-level statement(s) that crashed or ran too long.")
    cells = {v.verdict.name: work.cells[: v.stop.cells] for v in versions if v.stop}
    return Result(name, "graded", assignment.max_score, verdicts, notes=notes), cells


def session_of(work: Work, assignment: Assignment, launcher: Launcher) -> Session:
    files = _course_files(assignment.folder, tuple(assignment.code)) | dict(work.helpers)
    return Session(launcher, Program.of(assignment, work.cells), files)


def score_here(name: str, work: Work, assignment: Assignment, keys: Keys, folder: Path) -> Result:
    """In this process, unconfined, with `folder` as the notebook's own. For one's own work only."""
    here = Here(Program.of(assignment, work.cells), folder)
    versions = best_versions(here, list(assignment.points), partial(_judged, assignment, keys))
    return Result(name, "graded", assignment.max_score, [version.verdict for version in versions])


def function_here(
    name: str, work: Work, assignment: Assignment, key: Key, folder: Path
) -> tuple[Function, Verdict]:
    """The version of one exercise that counts, for another notebook's experiments."""
    here = Here(Program.of(assignment, work.cells), folder)
    (version,) = best_versions(here, [name], partial(_judged, assignment, {name: key}))
    function = here.at(version.stop).use(lambda chosen: chosen.loaded.raw_function(name))
    return borrowed(name, function), version.verdict


def best_versions(
    whole: Loading, names: Sequence[str], judge_some: Callable[[Loading, list[str]], list[Verdict]]
) -> list[Version]:
    """What does not pass at the end is judged again at each check where it may have differed."""

    def judged_at(stop: Stop, some: list[str]) -> list[Verdict]:
        return whole.at(stop).use(lambda earlier: judge_some(earlier, some))

    verdicts, stops = whole.use(lambda end: (judge_some(end, list(names)), end.earlier_stops()))
    best = {name: Version(verdict, None) for name, verdict in zip(names, verdicts, strict=True)}
    for stop in sorted({stop for name in names for stop in stops.get(name, [])}, reverse=True):
        again = [
            n for n in names if stop in stops.get(n, []) and best[n].verdict.status != "passed"
        ]
        if again:
            for name, verdict in zip(again, judged_at(stop, again), strict=True):
                best[name] = max(best[name], Version(verdict, stop), key=_merit)
    return list(best.values())


def _merit(version: Version) -> tuple[float, int, bool]:
    """Of equal scores, the message about a check is the one that the student has seen."""
    status = ["not_attempted", "failed", "passed"].index(version.verdict.status)
    return version.verdict.score, status, version.stop is not None


def _judged(
    assignment: Assignment, keys: Keys, loaded: Session | Here, names: list[str]
) -> list[Verdict]:
    return judge_all([(keys[n], loaded.function(n), assignment.points[n]) for n in names])


def _explained(session: Session, versions: Sequence[Version], explain: Explain) -> list[Verdict]:
    verdicts = {version.verdict.name: version.verdict for version in versions}
    failed = [version for version in versions if version.verdict.status == "failed"]
    for stop in {version.stop for version in failed}:
        with session.at(stop) as fresh:
            for version in failed:
                if version.stop == stop:
                    verdicts[version.verdict.name] = explain(fresh, version.verdict)
    return list(verdicts.values())


@cache
def _course_files(folder: Path, code: tuple[str, ...]) -> dict[str, bytes]:
    """The modules and data that were released for the lesson's own cells."""
    files = [
        file
        for file in list_files(folder)
        if not file.name.endswith((".ipynb", ".key")) and file.name != "exercises.py"
    ]
    return helpers_beside("", files, [Cell("code", source) for source in code])
