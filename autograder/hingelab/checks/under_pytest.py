"""Runs an instructor's own checks in a pytest session, so that they behave as pytest's tests do."""

import inspect
import io
import os
import re
import traceback
from collections.abc import Generator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from types import ModuleType
from typing import Any

import pytest

from hingelab.checks.attempt import Attempt, BrokenCheck, Failed
from hingelab.checks.exercise import Check
from hingelab.checks.function_fixture import StudentFunction
from hingelab.checks.responses import Finding
from hingelab.sandbox.wire import printable

UNUSED_PLUGINS = (
    *("cacheprovider", "debugging", "doctest", "faulthandler", "junitxml", "pastebin"),
    *("stepwise", "threadexception", "unittest", "unraisableexception"),
)
ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
LENGTHENING_MESSAGES = ("CI", "BUILD_NUMBER")
ADVICE_ON_OPTIONS = re.compile(r"\s*Use -v to get more diff|, use '-vv' to show")
PREFIX = "hingelab_check_"
LEAVING_OUT = ("skip", "skipif", "xfail")


def run_under_pytest(checks: Sequence[Check], attempt: Attempt) -> dict[str, Sequence[Finding]]:
    """The findings of each check that did not pass, by its title."""
    plugin = _Plugin(checks, attempt)
    here = Path(__file__).parent
    # No project's or user's configuration may reach the session.
    options = ["-c", os.devnull, "--noconftest", f"--rootdir={here}", f"--confcutdir={here}"]
    options += ["--assert=plain", "--capture=sys", "--color=no", "--tb=no", "--no-header"]
    options += ["-Werror::pytest.PytestReturnNotNoneWarning"]  # `return a == b` tests nothing
    options += [f"-pno:{name}" for name in UNUSED_PLUGINS]
    output = io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(output), redirect_stderr(output):
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        for name in LENGTHENING_MESSAGES:
            patch.delenv(name, raising=False)
        # Left to itself, `tmp_path` would first clear up after the user's other pytest runs.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            status = pytest.main([*options, f"--basetemp={scratch}/tmp", str(here)], [plugin])
    if fault := plugin.fault or plugin.student_function.fault:
        raise fault
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise BrokenCheck(f"pytest could not run the checks:\n{output.getvalue()[-2000:]}")
    results = {check.title: plugin.failure_of(check) for check in checks}
    return {title: failed.findings for title, failed in results.items() if failed}


class _Checks(pytest.Module):
    """The checks under names of our own, beside the fixtures and marks of their files."""

    def funcnamefilter(self, name: str) -> bool:
        return name.startswith(PREFIX)

    def classnamefilter(self, name: str) -> bool:
        return False


class _Plugin:
    def __init__(self, checks: Sequence[Check], attempt: Attempt) -> None:
        self._checks = {f"{PREFIX}{number}": check for number, check in enumerate(checks)}
        self._attempt = attempt
        self._passed: set[str] = set()
        self._failed: dict[str, list[Failed]] = {check.title: [] for check in checks}
        self.student_function = StudentFunction(attempt)
        self.fault: BaseException | None = None

    def _fixtures(self) -> dict[str, Any]:
        @pytest.fixture(name="function", scope="session")
        def function() -> StudentFunction:
            return self.student_function

        @pytest.fixture(name="attempt", scope="session")
        def attempt() -> Attempt:
            return self._attempt

        @pytest.fixture(name="part")
        def part(request: pytest.FixtureRequest) -> str:
            return self._checks[request.node.originalname].part

        # Under names that no variable of exercises.py has.
        return {"hingelab_function": function, "hingelab_attempt": attempt, "hingelab_part": part}

    def pytest_collection(self, session: pytest.Session) -> bool:
        module = ModuleType("exercises")
        vars(module).update(self._fixtures())
        for name, check in self._checks.items():
            vars(module).update(getattr(inspect.unwrap(check.test), "__globals__", {}))
            vars(module)[name] = check.test
        collector = _Checks.from_parent(session, path=session.path / "exercises.py")
        collector.obj = module
        collector.own_markers += _marks_of(module)
        session.items = list(session.genitems(collector))
        session.testscollected = len(session.items)
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            reason = report.longreprtext[-1000:]
            self.fault = BrokenCheck(f"pytest cannot collect the checks:\n{reason}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self.fault = excinfo.value

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Function, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        check = self._checks.get(item.originalname)
        error = call.excinfo.value if call.excinfo else None
        if not check or _left_out_by_a_mark(item, report, error):
            return
        if isinstance(error, pytest.FixtureLookupError):
            self.fault = BrokenCheck(
                f"The check '{check.title}' asks for a fixture `{error.argname}`, which does not "
                "exist. The student's function is the fixture `function`."
            )
        elif isinstance(error, Failed):
            self._failed[check.title].append(error)
        elif not report.passed:
            text = self._explanation(check, item, call.excinfo, report)
            self._failed[check.title].append(Failed(Finding(text)))
        elif call.when == "call":
            self._passed.add(check.title)

    def _explanation(
        self,
        check: Check,
        item: pytest.Function,
        excinfo: pytest.ExceptionInfo[BaseException] | None,
        report: pytest.TestReport,
    ) -> str:
        case = f", case {item.callspec.id}," if hasattr(item, "callspec") else ""
        subject = f"The check '{check.title}'{case}"
        if excinfo is None:
            return f"{subject} fails: {report.longreprtext}"
        error = excinfo.value
        if error in self.student_function.raised:
            return f"{subject} stops at an error. {self.student_function.raised[error]}"
        if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
            return f"{subject} gave up, so it earns nothing: {error}"
        is_plain = isinstance(error, AssertionError | pytest.fail.Exception)
        text = str(error) if is_plain else f"{type(error).__name__}: {error}"
        text = printable(ADVICE_ON_OPTIONS.sub("", text)).strip()
        shown = "\n".join([*_failing_line(item, excinfo), text])
        return f"{subject} fails:\n{indent(shown, '    ')}"

    def failure_of(self, check: Check) -> Failed | None:
        if failures := self._failed[check.title]:
            return failures[0]
        if check.title not in self._passed:
            text = f"No case of the check '{check.title}' was run to a pass, so it earns nothing."
            return Failed(Finding(text))
        # Otherwise a function that always raises would earn the points of a `pytest.raises`.
        if "attempt" not in check.fixtures and not self._attempt.does_real_work:
            return Failed()
        return None


def _failing_line(item: pytest.Function, excinfo: pytest.ExceptionInfo[BaseException]) -> list[str]:
    """The check's own line, marked as pytest marks it."""
    name = getattr(item.function, "__name__", "")
    frames = [each for each in traceback.extract_tb(excinfo.tb) if each.name == name]
    return [f"> {each.line}" for each in frames[-1:]]


def _marks_of(module: ModuleType) -> list[pytest.Mark]:
    marks = vars(module).get("pytestmark", [])
    return [each.mark for each in (marks if isinstance(marks, list) else [marks])]


def _left_out_by_a_mark(
    item: pytest.Item, report: pytest.TestReport, error: BaseException | None
) -> bool:
    """A mark is set before the student's code runs. A call of `pytest.skip` may depend on it."""
    gave_up = isinstance(error, pytest.skip.Exception | pytest.xfail.Exception)
    if gave_up:
        return report.when == "setup" and any(map(item.get_closest_marker, LEAVING_OUT))
    return hasattr(report, "wasxfail")
