"""Runs an exercise's checks on a function, and gives the verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from hingelab.checks import standard
from hingelab.checks.attempt import Attempt, Failed
from hingelab.checks.exercise import Check
from hingelab.checks.failing_input import without_repeated_inputs
from hingelab.checks.helpers import Redirected, Replay, exercises_called
from hingelab.checks.key import Key
from hingelab.checks.responses import Finding
from hingelab.checks.series import Series
from hingelab.checks.showing import outline
from hingelab.checks.verdicts import Verdict
from hingelab.sandbox.calls import Caller

NOT_ATTEMPTED = (
    "As last run, it still raises NotImplementedError. Replace that line with your code. If you "
    "already have, run that cell first: it must end without an error."
)
FAILS_ON_HIDDEN = Finding(
    "Something that is right on the practice inputs fails on the grader's own numbers, which "
    "are of the same kind. Compute the result from the arguments, whatever they hold."
)


def judge(key: Key, call: Caller, points: float) -> Verdict:
    return judge_all([(key, call, points)])[0]


def judge_all(entries: Sequence[tuple[Key, Caller, float]]) -> list[Verdict]:
    """For functions that share a process.

    All text is gathered before any hidden input is sent, so no log of earlier calls can carry one
    into a message.
    """
    trials = [_with_credit_for_helpers(key, call) for key, call, _ in entries]
    for trial in trials:
        if hidden := trial.attempt.key.hidden:
            _confirm(trial, hidden)
    return [trial.verdict(points) for trial, (*_, points) in zip(trials, entries, strict=True)]


@dataclass
class Trial:
    attempt: Attempt
    checks: Sequence[Check]
    failures: dict[str, Sequence[Finding]]
    """By title, for each check that did not pass. No findings means that it was not reached."""
    about_helpers: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, key: Key, call: Caller) -> "Trial":
        attempt, checks = Attempt(key, call), standard.checks_of(key.exercise)
        if attempt.readings[0].outcome.stub:
            return cls(attempt, checks, {check.title: [] for check in checks})
        failures: dict[str, Sequence[Finding]] = {}
        for check in checks:
            if not check.needs_pytest and (failed := _call_directly(check, attempt)):
                failures[check.title] = failed.findings
        if others := [check for check in checks if check.needs_pytest]:
            from hingelab.checks.under_pytest import run_under_pytest  # pytest is slow to import

            failures |= run_under_pytest(others, attempt)
        return cls(attempt, checks, failures)

    @property
    def is_stub(self) -> bool:
        return self.attempt.readings[0].outcome.stub

    @property
    def passed(self) -> list[Check]:
        return [check for check in self.checks if check.title not in self.failures]

    @property
    def share(self) -> float:
        earned = sum(check.weight for check in self.passed)
        return earned / sum(check.weight for check in self.checks)

    def verdict(self, points: float) -> Verdict:
        key = self.attempt.key
        if self.is_stub:
            return self._stub_verdict(points)
        reasons = {c.title: self.failures[c.title] for c in self.checks if c.title in self.failures}
        unique = dict.fromkeys(finding for each in reasons.values() for finding in each)
        named_first = sorted(unique, key=lambda finding: not finding.diagnosis)
        findings = [*self.about_helpers, *without_repeated_inputs(named_first), *self._printed()]
        checks: dict[str, bool | None] = {check.title: True for check in self.checks}
        checks |= {title: False if each else None for title, each in reasons.items()}
        return Verdict(
            key.name,
            "failed" if self.failures else "passed",
            round(points * self.share, 2),
            points,
            diagnoses=list(dict.fromkeys(each.diagnosis for each in findings if each.diagnosis)),
            findings=[[each.diagnosis, each.text] for each in findings],
            checks=checks,
            titles={each.diagnosis: each.title for each in findings if each.title},
            reasons={title: self._whole_reason(each) for title, each in reasons.items()},
            with_stand_ins=isinstance(self.attempt.call, Redirected),
        )

    def _whole_reason(self, findings: Sequence[Finding]) -> str:
        together = [*self.about_helpers, *findings, *self._printed()] if findings else []
        return "\n\n".join(finding.text for finding in together)

    def _stub_verdict(self, points: float) -> Verdict:
        name, outcome = self.attempt.key.name, self.attempt.readings[0].outcome
        raiser = outcome.raised_in
        if raiser in ("", name):
            # Where no code of the student's raised it, the function is missing.
            text = NOT_ATTEMPTED if raiser else outcome.error_text or NOT_ATTEMPTED
            return Verdict(name, "not_attempted", 0.0, points, findings=[["", text]])
        text = (
            f"It needs `{raiser}`, which as last run still raises NotImplementedError. "
            "Write that first, and run its cell."
        )
        checks: dict[str, bool | None] = dict.fromkeys(self.failures)
        return Verdict(name, "failed", 0.0, points, findings=[["", text]], checks=checks)

    def _printed(self) -> list[Finding]:
        for reading in self.attempt.readings:
            if printed := reading.outcome.printed.rstrip():
                given = f"Given {outline(reading.case)}, it" if reading.case else "It"
                return [Finding(f"{given} printed:\n{indent(printed, '    ')}")]
        return []


def _call_directly(check: Check, attempt: Attempt) -> Failed | None:
    """Any other exception is our own fault, and must not become a student's failure."""
    fixtures = {"attempt": attempt, "part": check.part}
    try:
        check.test(**{name: fixtures[name] for name in check.fixtures})
    except Failed as failed:
        return failed
    except AssertionError as error:  # as from numpy.testing
        return Failed(Finding(str(error)))
    return None


def _with_credit_for_helpers(key: Key, call: Caller, callers: Collection[str] = ()) -> Trial:
    """`callers` are the exercises whose trials led to this one. They may call each other."""
    own = Trial.of(key, call)
    if not own.failures or (own.is_stub and own.attempt.readings[0].outcome.raised_in == key.name):
        return own
    failing = []
    for name in exercises_called(key, call):
        if name not in callers:
            helper = Redirected(call, function=name)
            if _with_credit_for_helpers(key.siblings[name], helper, [*callers, key.name]).failures:
                failing.append(name)
    if not failing:
        return own

    listed = " and ".join(f"`{name}`" for name in failing)
    needs = f"It calls {listed}, which {'does' if len(failing) == 1 else 'do'} not pass yet."
    own.about_helpers = [Finding(f"{needs} Start there: what follows may come from that.")]
    best = own
    # A replayed forward pass gives the reference's cache, which only a replayed backward can read.
    recorded = [name for name in failing if name in key.helpers]
    for names in (recorded, list(key.helpers)) if recorded else ():
        replays = {name: Replay(key.helpers[name], key.exercise.tolerance) for name in names}
        trial = Trial.of(key, Redirected(call, stand_ins=replays))
        if missed := [name for name, replay in replays.items() if replay.missed]:
            _withhold_findings(trial, missed[0])
        text = f"{needs} So that this costs you nothing here, it was checked with right results"
        trial.about_helpers = [Finding(f"{text} in that place.")]
        if trial.share > best.share or (trial.share == best.share and not missed):
            best = trial
        if not best.failures:
            break
    return best


def _withhold_findings(trial: Trial, helper: str) -> None:
    """They would tell of the replay's nan, and not of the student's code."""
    text = (
        f"It passes `{helper}` other values than the check expects, so the rest cannot be judged "
        "until the functions that it calls pass their own checks."
    )
    trial.failures = {
        title: [Finding(text)] if each else [] for title, each in trial.failures.items()
    }


def _confirm(trial: Trial, hidden: Series) -> None:
    """Take back what does not hold on the hidden inputs. Nothing else of that run is kept."""
    if not (passed := trial.passed):
        return
    # Afresh, or an endless loop on one edge case would cost every point, and only in the grader.
    attempt = Attempt(trial.attempt.key, trial.attempt.call.afresh(), hidden)
    first_part = attempt.exercise.parts[0]
    is_real = attempt.has_a_main_part_right or bool(
        hidden.matching_rows(attempt.readings, first_part, attempt.tolerance)
    )
    for check in passed:
        if check.test is standard.test_values:
            holds = check.part in attempt.right
        elif not is_real:
            holds = not trial.attempt.does_real_work
        elif check.test is standard.test_inputs_unchanged:
            holds = not standard.changed_argument(attempt)
        elif check.test is standard.test_vectorized:
            holds = not standard.sign_of_a_loop(attempt)
        else:
            holds = True
        if not holds:
            trial.failures[check.title] = [FAILS_ON_HIDDEN]
