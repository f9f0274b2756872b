"""Steps through a function on one small example, and marks the values that are right or wrong."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any

import numpy as np

from hingelab.checks.exercise import Array, CacheOf, Case, size
from hingelab.checks.key import Key
from hingelab.checks.verdicts import Place, Verdict
from hingelab.tutor.crashes import crash
from hingelab.tutor.examples import Example, close, numbers
from hingelab.tutor.experiments import Lab
from hingelab.tutor.lines import Line, Program, end_of
from hingelab.tutor.locate import Diagnosis, diagnose, lab_for
from hingelab.tutor.matching import GIVEN, Matcher
from hingelab.tutor.milestones import is_question
from hingelab.tutor.recording import RETURNED, Recorder, Recording, Site
from hingelab.tutor.running import undisturbed


@dataclass(frozen=True)
class Value:
    name: str
    array: Array | None = None
    """With nan for a pass of a loop on which the line did not run."""
    about: str = ""
    """Its shape, or the value in words if it is not numbers."""
    is_right: bool | None = None
    """None where the tutor cannot tell."""
    wrong: Array | None = None
    """Which entries are, if that is known."""
    lesson_name: str = ""
    skipped: Array | None = None
    is_akin: bool = False
    """It is the lesson's value but for a shift or a scale that does no harm."""


@dataclass(frozen=True)
class Step:
    line: int
    """0 for the end of a loop."""
    code: str
    depth: int
    values: list[Value] = field(default_factory=list)
    remark: str = ""
    is_marked: bool = False


@dataclass(frozen=True)
class Trace:
    name: str
    summary: str
    arguments: list[Value] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)


def trace(function: Callable[..., Any], key: Key, verdict: Verdict) -> Trace:
    if verdict.status == "not_attempted":
        return Trace(key.name, "There is nothing to step through yet.")
    with undisturbed():
        lab = lab_for(function, key, verdict)
        if not lab:
            return Trace(key.name, "Its code cannot be followed. Define it with `def`, in a cell.")
        diagnosis = diagnose(lab, verdict) if verdict.status == "failed" else Diagnosis()
        stepper = _Stepper(lab, _example(lab, verdict), diagnosis)
    given = [_plain(name, value) for name, value in stepper.example.arguments.items()]
    places = [remark.place() for remark in diagnosis.remarks]
    return Trace(key.name, stepper.summary(), given, stepper.steps(), places)


def _example(lab: Lab, verdict: Verdict) -> Example:
    """The fullest fixed example with the roundest numbers, unless only others show the mistake."""
    program = lab.runner.work.program
    chosen = min(lab.exercise.examples, key=lambda case: (_decimals(case), -size(case)))
    usual = next(each for each in lab.stages[lab.ordinary - 1] if each.arguments is chosen)
    failures = lab.standing(program).failures if verdict.status == "failed" else {}
    code = lab.compiled(program)
    right = lab.right(lab.run(code, usual), usual)
    return usual if not failures or failures.keys() - right else next(iter(failures.values()))


def _decimals(case: Case) -> int:
    arrays = [each for each in case.values() if isinstance(each, np.ndarray)]
    floats = [each for each in arrays if each.dtype.kind == "f"]
    return next((n for n in (1, 2) if all(np.allclose(a, a.round(n)) for a in floats)), 3)


def _plain(name: str, value: Any) -> Value:
    if (array := numbers(value)) is not None:
        return Value(name, array, f"shape {array.shape}" if array.ndim else "")
    if isinstance(value, CacheOf):
        return Value(name, about=f"from your {value.function}")
    if callable(value):
        return Value(name, about=f"the function {getattr(value, '__name__', '')}".strip())
    if isinstance(value, np.ndarray):
        return Value(name, about=f"shape {value.shape}")
    is_data = value is None or isinstance(value, str | list | tuple | dict)
    return Value(name, about=reprlib.repr(value) if is_data else f"a {type(value).__name__}")


class _Stepper:
    def __init__(self, lab: Lab, example: Example, diagnosis: Diagnosis) -> None:
        self.example, self._lab, self._diagnosis = example, lab, diagnosis
        self._program = lab.runner.work.program
        self._own = self._recorded(self._program)
        self._mended = self._recorded(diagnosis.mended) if diagnosis.mended else None
        self._right = lab.right(self._own.run, example)
        self._is_right = len(self._right) == len(example.expected)
        matcher = Matcher(example)
        self._matches = matcher.matches(self._own)
        self._akin = matcher.akin(self._own)
        self._meant = matcher.matches(self._mended) if self._mended else {}

    def _recorded(self, program: Program) -> Recording:
        return Recorder(self._lab.runner, program, pieces=True).record(self.example.arguments)

    def summary(self) -> str:
        if self._own.run.error:
            return "It does not get to the end on this example."
        return f"Its result is {'right' if self._is_right else 'wrong'} on this example."

    def steps(self) -> list[Step]:
        steps: list[Step] = []
        for position, line in enumerate(self._program):
            if line.text != "pass":
                steps.append(self._step(line))
            for loop in reversed(self._program[:position]):
                if loop.is_loop and end_of(self._program, loop.id) == position + 1:
                    sites = [s for s in self._sites(loop) if s.name not in loop.writes]
                    if sites and not self._own.loops[loop.id]:
                        values = [self._value(site, loop) for site in sites]
                        steps.append(Step(0, "after the loop", loop.depth, values))
        return steps

    def _sites(self, line: Line) -> list[Site]:
        return [site for site in self._own.values if site.line == line.id]

    def _step(self, line: Line) -> Step:
        passes = self._own.passes[line.id]
        values = [
            self._value(site, line)
            for site in self._sites(line)
            if not line.is_loop or site.name in line.writes
        ]
        remark = "" if passes == 1 or values else f"ran {passes} times" if passes else "did not run"
        if not line.depth or line.text == "else:":
            remark = ""
        if line in self._own.failed_at[-1:] and (seen := crash(self._program, self._own)):
            remark = seen.text
        is_marked = any(each.line is line for each in self._diagnosis.remarks)
        return Step(line.origin.lineno, _as_written(line), line.depth, values, remark, is_marked)

    def _value(self, site: Site, line: Line) -> Value:
        events = self._own.values[site]
        table, last = self._own.tables.get(site), events[-1]
        name = site.name
        if name.startswith(RETURNED):
            number = int(name.removeprefix(RETURNED) or 0)
            names = self._lab.exercise.returns
            is_result = line.source is self._program[0].source and len(self._sites(line)) == len(
                names
            )
            name = f"returned {names[number]}" if is_result else "returned"
            if is_result:
                return self._result(name, site, number)
        if table is None or last.array is None:
            return _plain(name, last.value)
        mended = self._mended.tables.get(site) if self._mended else None
        wrong, is_right = None, True if site in self._matches else None
        if mended is not None:
            if mended.shape == table.shape:
                wrong = ~close(table, mended, 1e-6) & ~np.isnan(mended) & ~self._own.skipped(site)
            if wrong is None or wrong.any():
                is_right = False
        milestone = self._meant.get(site) or self._matches.get(site)
        if milestone and milestone.name == GIVEN:
            milestone, is_right = None, None if is_right else is_right
        is_harmless = self._is_right or (mended is not None and is_right is None)
        is_akin = not milestone and site in self._akin and is_harmless
        if is_akin:
            milestone, is_right = self._akin[site], True
        lesson_name = milestone.name if milestone else ""
        about = f"shape {last.array.shape}" if last.array.ndim else ""
        skipped: Array | None = self._own.skipped(site)
        if len(events) > 1 and table.ndim <= 2:
            about = f"{about}, a row for each pass" if about else "on each pass"
        else:
            about = f"{about} on the last of {len(events)} passes".strip() if events[1:] else about
            table, skipped = last.array, None
            wrong = None if wrong is None else np.asarray(wrong[last.turns])
        shown = table.astype(bool) if last.array.dtype == bool else table
        return Value(name, shown, about, is_right, wrong, lesson_name, skipped, is_akin)

    def _result(self, name: str, site: Site, number: int) -> Value:
        value = _plain(name, self._own.values[site][-1].value)
        got, wanted = self._own.values[site][-1].array, self.example.expected[number]
        if wanted is None:  # it is not judged
            return value
        wrong = None
        if got is not None and wanted and [got.shape] == [each.shape for each in wanted]:
            wrong = ~self._lab.tolerance.near(got, wanted[0])
        if is_question(self._lab.exercise):
            wrong = None
        return Value(name, got, value.about, number in self._right, wrong)


def _as_written(line: Line) -> str:
    """A simple statement keeps the student's own spelling, and its line breaks."""
    if line.is_heading or line.origin.col_offset == 0:
        return line.text
    first, last = line.origin.lineno, line.origin.end_lineno or line.origin.lineno
    lines = line.source.text.split("\n")[first - line.source.first_line :][: last - first + 1]
    starts_its_line = not lines[0].encode()[: line.origin.col_offset].strip()
    return dedent("\n".join(lines)) if starts_its_line else line.text
