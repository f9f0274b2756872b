"""Runs the checks under pytest. One session, which is slow to start, serves many attempts."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import pytest

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Check
from hingelab.checks.key import Key
from hingelab.checks.responses import Finding
from hingelab.checks.standard import checks_of
from hingelab.checks.verdicts import Verdict
from hingelab.errors import GraderError
from hingelab.sandbox.calls import Caller

T = TypeVar("T")
Judge = Callable[[Key, Caller, float], Verdict]
"""Takes an exercise's key, the student's function and the points that it is worth."""

UNUSED_PLUGINS = (
    *("cacheprovider", "capture", "doctest", "faulthandler", "junitxml", "logging", "terminal"),
    *("stepwise", "threadexception", "unittest", "unraisableexception", "warnings"),
)
NOT_ATTEMPTED = "Replace the line `raise NotImplementedError()` with your code."


def with_judge(job: Callable[[Judge], T]) -> T:
    """Run `job` inside a pytest session that no project's or user's configuration reaches."""
    plugin = _Judging(job)
    modules = {"hingelab.checks.standard", "hingelab.checks.loss_checks"}
    package = Path(__file__).parent
    options = ["-c", os.devnull, "--noconftest", "--assert=plain", f"--rootdir={package}"]
    options += [f"--confcutdir={package}", *(f"-pno:{name}" for name in UNUSED_PLUGINS)]
    isolated = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
    with patch.dict(os.environ, isolated):
        status = pytest.main([*options, "--pyargs", *sorted(modules)], plugins=[plugin])
    if plugin.error:
        raise plugin.error
    if not plugin.results:
        raise GraderError(f"pytest could not start the checks ({status!r})")
    result: T = plugin.results[0]
    return result


class _Judging:
    """A pytest plugin that supplies the fixtures, and runs each check when the job asks for it."""

    def __init__(self, job: Callable[[Judge], Any]) -> None:
        self._job = job
        self.results: list[Any] = []
        self.error: BaseException | None = None
        self._raised: BaseException | None = None

    @pytest.fixture
    def attempt(self) -> Attempt:
        return self._attempt

    @pytest.fixture
    def part(self) -> str:
        return self._part

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not session.items:
            return True
        self._items = {i.function: i for i in session.items if isinstance(i, pytest.Function)}
        # Named as the next item, it keeps pytest from setting its packages up for every check.
        chains = zip(*(item.listchain()[:-1] for item in session.items), strict=False)
        self._shared = [nodes[0] for nodes in chains if len(set(nodes)) == 1][-1]
        try:
            self.results.append(self._job(self._judge))
        except BaseException as error:  # pytest would swallow it, even Ctrl-C
            self.error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        # The usual report would format a traceback that nobody reads.
        if call.excinfo:
            self._raised = call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        when: Any = call.when
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, when)

    def _judge(self, key: Key, call: Caller, points: float) -> Verdict:
        self._attempt = Attempt(key, call)
        if self._attempt.is_stub:
            return Verdict(key.name, "not_attempted", 0.0, points, findings=[["", NOT_ATTEMPTED]])
        checks = checks_of(key.exercise)
        failures = {check.title: self._run(check) for check in checks}
        findings = dict.fromkeys(
            f for failed in failures.values() if failed for f in failed.findings
        )
        earned = sum(check.weight for check in checks if not failures[check.title])
        return Verdict(
            key.name,
            "failed" if any(failures.values()) else "passed",
            round(points * earned / sum(check.weight for check in checks), 2),
            points,
            list(dict.fromkeys(finding.diagnosis for finding in findings if finding.diagnosis)),
            [[f.diagnosis, f.text] for f in sorted(findings, key=lambda f: not f.diagnosis)],
            {t: None if f and not f.findings else not f for t, f in failures.items()},
        )

    def _run(self, check: Check) -> Failed | None:
        item = self._items[check.test]
        self._part = check.part
        self._raised = None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=self._shared)
        if self._raised is None or isinstance(self._raised, Failed):
            return self._raised
        if isinstance(self._raised, AssertionError):
            return Failed(Finding(str(self._raised)))
        raise self._raised  # a broken check is our fault, not a failure
