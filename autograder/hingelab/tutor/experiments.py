"""Tells how far a version of the program is right, and which edits take it further."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from types import CodeType
from typing import Any

import numpy as np

from hingelab.checks.exercise import Exercise, size
from hingelab.checks.tolerance import Tolerance
from hingelab.tutor.edits import Edit, added
from hingelab.tutor.examples import EDGES, ORDINARY, Example, is_right, parts_of
from hingelab.tutor.lines import Line, Program, python
from hingelab.tutor.running import Endless, Run, Runner

UNCHANGED = "arguments unchanged"
LINES_WITHOUT_END = 1_500
"""What a version may run if the student's own never ended."""
BATCH = 64

Version = tuple[Edit, CodeType, int]
"""The code makes the edit when `_choice` is that number."""
Levels = tuple[int, ...]
"""For each returned value, the number of stages through which it is right."""


@dataclass(frozen=True)
class Standing:
    levels: Levels
    goal: int
    """The level to aim at. Unusual inputs wait until the ordinary ones are right."""
    failures: dict[int, Example]
    """For each value short of the goal, the smallest example on which it is wrong."""
    crashes: bool


@dataclass(frozen=True)
class Trial:
    edit: Edit
    levels: Levels
    """Empty if the edit only gets the program past its crash."""


class Lab:
    def __init__(
        self, runner: Runner, exercise: Exercise, examples: Sequence[Example], failed: Iterable[str]
    ) -> None:
        self.runner, self.exercise, self.tolerance = runner, exercise, Tolerance.of(exercise)
        self.cases = [each.arguments for each in examples if each.stage == ORDINARY[-1]]
        wanted = {*ORDINARY, EDGES, *failed}
        self.stages = [
            sorted(stage, key=lambda example: size(example.arguments))
            for name, stage in groupby(examples, lambda example: example.stage)
            if name in wanted
        ]
        self.ordinary = sum(stage[0].stage in ORDINARY for stage in self.stages)
        last = self.stages[self.ordinary - 1]
        self.stages.append(
            [Example(UNCHANGED, e.arguments, e.expected, e.milestones) for e in last]
        )
        self._most_lines: dict[Example, int] = {}

    def compiled(self, program: Program) -> CodeType:
        code = self.runner.compiled(python(program))
        assert code, "only a program that has compiled before gets this far"
        return code

    def standing(self, program: Program) -> Standing:
        code = self.compiled(program)
        levels, failures = self._levels(code)
        goal = min(max(self.ordinary, min(levels) + 1), len(self.stages))
        failures = {part: each for part, each in failures.items() if levels[part] < goal}
        crashes = any(self.run(code, example).error for example in failures.values())
        return Standing(levels, goal, failures, crashes)

    def shown_by(self, standing: Standing, part: int, program: Program) -> Example:
        """A failing example with milestones: one that crashes, or has the fewest equal lengths."""
        code = self.compiled(program)
        stage = sorted(self.stages[standing.levels[part]], key=_richness, reverse=True)
        runs = {each: self.run(code, each) for each in stage if each.milestones}
        failing = [each for each, run in runs.items() if part not in self.right(run, each)]
        failing.sort(key=lambda example: not runs[example].error)
        return failing[0] if failing else standing.failures[part]

    def run(self, code: CodeType, example: Example, /, **hooks: Any) -> Run:
        """The student's own version comes first, and sets the bound for the others."""
        if most_lines := self._most_lines.get(example):
            return self.runner.run(code, example.arguments, most_lines, **hooks)
        run = self.runner.run(code, example.arguments, **hooks)
        lines = 0 if isinstance(run.error, Endless) else run.counts.total()
        self._most_lines[example] = 4 * lines + (LINES_WITHOUT_END if run.error else 600)
        return run

    def right(self, run: Run, example: Example) -> set[int]:
        if run.error or (example.stage == UNCHANGED and self.changed(example, run)):
            return set()
        parts = zip(parts_of(self.exercise, run.value), example.expected, strict=True)
        return {k for k, each in enumerate(parts) if is_right(*each, self.tolerance)}

    def changed(self, example: Example, run: Run) -> list[str]:
        """The names of the arrays that a call has altered, and should not have."""
        return [
            name
            for (name, before), after in zip(example.arguments.items(), run.arguments, strict=True)
            if isinstance(before, np.ndarray) and name not in self.exercise.may_change
            if not (before.shape == after.shape and np.allclose(before, after, 1e-9, 1e-9, True))
        ]

    def trials(
        self, program: Program, standing: Standing, edits: Iterable[Edit], budget: int
    ) -> Iterator[Trial]:
        """The edits that take some value further and none back, and those that end a crash."""
        mended: set[Line] = set()
        examples = list(dict.fromkeys(standing.failures.values()))
        for edit, code, choice in self.versions(program, edits):
            if self.runner.spent > budget:
                return
            if edit.blamed in mended:
                continue
            runs = {each: self.run(code, each, _choice=choice) for each in examples}
            is_hopeful = any(k in self.right(runs[e], e) for k, e in standing.failures.items())
            levels = self._levels(code, _choice=choice)[0] if is_hopeful else ()
            if levels and _is_further(levels, standing):
                yield Trial(edit, levels)
                if min(levels) >= standing.goal:
                    mended.add(edit.blamed)
            elif standing.crashes and not any(run.error for run in runs.values()):
                yield Trial(edit, ())

    def versions(self, program: Program, edits: Iterable[Edit]) -> Iterator[Version]:
        for batch in _batches(edits):
            yield from self._versions(program, batch)

    def _levels(self, code: CodeType, **hooks: Any) -> tuple[Levels, dict[int, Example]]:
        names = self.exercise.returns
        parts = [part for part, name in enumerate(names) if name not in self.exercise.private]
        levels = [len(self.stages)] * len(names)
        failures: dict[int, Example] = {}
        for level, stage in enumerate(self.stages):
            for example in stage:
                right = self.right(self.run(code, example, **hooks), example)
                for part in parts:
                    if part not in right and part not in failures:
                        levels[part], failures[part] = level, example
                if len(failures) == len(parts):
                    return tuple(levels), failures
        return tuple(levels), failures

    def _versions(self, program: Program, batch: list[Edit]) -> Iterator[Version]:
        """Compiling takes longer than running, so the versions of one line are compiled as one."""
        first = batch[0]
        lines = _switch([edit.lines[0] for edit in batch], 0, 0) if batch[1:] else first.lines
        text = python([*program[: first.start], *lines, *program[first.stop :]])
        if code := self.runner.compiled(text):
            yield from ((edit, code, choice) for choice, edit in enumerate(batch))
        elif batch[1:]:
            yield from self._versions(program, batch[: len(batch) // 2])
            yield from self._versions(program, batch[len(batch) // 2 :])


def _richness(example: Example) -> tuple[int, int, int]:
    arrays = [each for each in example.arguments.values() if isinstance(each, np.ndarray)]
    lengths = {length for each in arrays for length in each.shape}
    return min(3, *lengths, 3), len(lengths), size(example.arguments)


def _is_further(levels: Levels, standing: Standing) -> bool:
    pairs = [
        (min(new, standing.goal), min(old, standing.goal))
        for new, old in zip(levels, standing.levels, strict=True)
    ]
    return all(new >= old for new, old in pairs) and any(new > old for new, old in pairs)


def _batches(edits: Iterable[Edit]) -> Iterator[list[Edit]]:
    def slot(edit: Edit) -> object:
        if len(edit.lines) != 1 or edit.lines[0].is_heading:
            return id(edit)
        return edit.start, edit.stop, edit.lines[0].depth

    for _, group in groupby(list(edits), slot):
        alike = list(group)
        yield from (alike[start : start + BATCH] for start in range(0, len(alike), BATCH))


def _switch(lines: Sequence[Line], first: int, deeper: int) -> list[Line]:
    """Statements that run the one of `lines` that `_choice` names."""
    line, half = lines[0], len(lines) // 2
    if not half:
        return [added(line, line.depth + deeper, line.text)]
    return [
        added(line, line.depth + deeper, f"if _choice < {first + half}:"),
        *_switch(lines[:half], first, deeper + 1),
        added(line, line.depth + deeper, "else:"),
        *_switch(lines[half:], first + half, deeper + 1),
    ]
