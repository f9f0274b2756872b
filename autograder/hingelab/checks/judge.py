"""Runs an exercise's checks on a function, and gives the verdict."""

from collections.abc import Callable, Sequence
from inspect import signature

from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Check
from hingelab.checks.key import Key
from hingelab.checks.responses import Finding
from hingelab.checks.standard import checks_of
from hingelab.checks.verdicts import Verdict
from hingelab.sandbox.calls import Caller

Judge = Callable[[Key, Caller, float], Verdict]
NOT_ATTEMPTED = "Replace the line `raise NotImplementedError()` with your code."


def judge_all(entries: Sequence[tuple[Key, Caller, float]]) -> list[Verdict]:
    return [judge(*entry) for entry in entries]


def judge(key: Key, call: Caller, points: float) -> Verdict:
    attempt = Attempt(key, call)
    if attempt.is_stub:
        return Verdict(key.name, "not_attempted", 0.0, points, findings=[["", NOT_ATTEMPTED]])
    checks = checks_of(key.exercise)
    failures = {check.title: _run(check, attempt) for check in checks}
    findings = dict.fromkeys(f for failed in failures.values() if failed for f in failed.findings)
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


def _run(check: Check, attempt: Attempt) -> Failed | None:
    fixtures = {"attempt": attempt, "part": check.part}
    try:
        check.test(**{name: fixtures[name] for name in signature(check.test).parameters})
    except Failed as failed:
        return failed
    except AssertionError as error:
        return Failed(Finding(str(error)))
    return None
