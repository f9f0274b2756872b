"""Scores work inside the running notebook, which may be in a browser and have no processes."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hingelab.checks.folder import practice_keys
from hingelab.checks.judge import judge
from hingelab.checks.verdicts import Verdict
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.calls import live
from hingelab.sandbox.loader import Loaded, Program
from hingelab.student.kernel import Function
from hingelab.student.saved import Saved


def judge_live(assignment: Assignment, name: str, function: Function) -> tuple[Verdict, bool]:
    """The verdict, and whether the function's values are right on ordinary inputs."""
    key = practice_keys(assignment)[name]
    verdict = judge(key, live(function), assignment.points[name])
    return verdict, all(verdict.checks.get(part) for part in key.exercise.parts)


def score_live(assignment: Assignment, names: Mapping[str, Any]) -> list[Verdict]:
    keys = practice_keys(assignment)
    return [
        judge(keys[name], live(names.get(name, _unwritten)), points)
        for name, points in assignment.points.items()
    ]


def score_saved(assignment: Assignment, saved: Saved) -> list[Verdict]:
    return score_live(assignment, _load(Program.of(assignment, saved.cells), saved.path.parent))


def saved_function(program: Program, folder: Path) -> Function | None:
    return _load(program, folder).get(program.wanted[0])


def _load(program, folder):
    sys.path.append(str(folder))
    loaded = Loaded(program)
    loaded.run()
    return loaded.namespace


def _unwritten(*_: object) -> None:
    raise NotImplementedError
