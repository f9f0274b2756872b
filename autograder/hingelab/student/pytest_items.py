"""A saved notebook as pytest sees it: a group for each exercise, and an item for each check."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from hingelab.checks.folder import practice_keys
from hingelab.checks.key import Key
from hingelab.checks.standard import checks_of
from hingelab.checks.submission import function_here
from hingelab.checks.verdicts import Verdict
from hingelab.checks.work import Work
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import read_cells
from hingelab.student.lookup import assignments_near


def collect_notebook(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    try:
        cells = read_cells(path.read_bytes())
        assignment = identify(cells, assignments_near(path.parent).values())
    except UserError as error:
        return Unreadable.from_parent(parent, path=path, reason=str(error))
    if assignment is None:
        return None
    return Notebook.from_parent(parent, path=path, work=Work(cells), assignment=assignment)


class Unreadable(pytest.File):
    def __init__(self, *, reason: str, **node: Any) -> None:
        super().__init__(**node)
        self._reason = reason

    def collect(self) -> Iterator[pytest.Item]:
        raise self.CollectError(f"{self.path.name} cannot be read: {self._reason}")


class Notebook(pytest.File):
    def __init__(self, *, work: Work, assignment: Assignment, **node: Any) -> None:
        super().__init__(**node)
        self._work, self._assignment = work, assignment

    def collect(self) -> Iterator[pytest.Collector]:
        try:
            keys = practice_keys(self._assignment)
        except UserError as error:
            raise self.CollectError(str(error)) from None
        for name in self._assignment.points:
            yield ExerciseChecks.from_parent(self, name=name, notebook=self, key=keys[name])

    def judge(self, key: Key) -> Verdict:
        _, verdict = function_here(key.name, self._work, self._assignment, key, self.path.parent)
        return verdict


class ExerciseChecks(pytest.Collector):
    def __init__(self, *, notebook: Notebook, key: Key, **node: Any) -> None:
        super().__init__(**node)
        self._notebook, self._key = notebook, key

    def collect(self) -> Iterator[pytest.Item]:
        for check in checks_of(self._key.exercise):
            # Without spaces or signs, which -k could not select.
            name = "_".join(re.findall(r"\w+", check.title.replace("'", "")))
            yield CheckItem.from_parent(self, name=name, exercise=self, title=check.title)

    @cached_property
    def verdict(self) -> Verdict:
        """The checks depend on each other's results, so they run together, when one is selected."""
        return self._notebook.judge(self._key)


class CheckItem(pytest.Item):
    def __init__(self, *, exercise: ExerciseChecks, title: str, **node: Any) -> None:
        super().__init__(**node)
        self._exercise, self._title = exercise, title

    def runtest(self) -> None:
        verdict = self._exercise.verdict
        if not verdict.checks.get(self._title):
            pytest.fail(self._reason(verdict), pytrace=False)

    def _reason(self, verdict: Verdict) -> str:
        not_reached = f"Not reached until the other checks of {verdict.name} pass."
        return verdict.reasons.get(self._title, verdict.message) or not_reached

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self._exercise.name}: {self._title}"
