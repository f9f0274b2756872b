"""Records the values that a reference passes through. They are numbers, and a few names."""

import inspect
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np

from hingelab.checks.attempt import Attempt
from hingelab.checks.exercise import Array, Case, Check, Exercise, size
from hingelab.checks.key import Key
from hingelab.checks.responses import arguments_of
from hingelab.sandbox.calls import live
from hingelab.tutor.examples import inputs_of, leaves, parts_of
from hingelab.tutor.lines import Program, end_of
from hingelab.tutor.matching import is_telling
from hingelab.tutor.reading import Unreadable, read_work
from hingelab.tutor.recording import RETURNED, Recorder, Site
from hingelab.tutor.running import Runner, undisturbed

LARGEST_MILESTONE = 150
LARGEST_INPUT = 2_000
MOST_INPUTS = 40
Function = Callable[..., Any]


def record(key: Key, reference: Function) -> list[Any]:
    """Plain data for `Key.milestones`, which `examples_of` reads."""
    exercise = key.exercise
    own = inputs_of(key)
    tried = [(title, case, True) for title, case in _inputs_of_extra_checks(key, reference)]
    inputs = own + tried
    with undisturbed():
        steps = _steps(exercise, reference, [case if kept else None for _, case, kept in inputs])
    return [
        [
            stage,
            None if number < len(own) else case,
            _expected(key, reference, case),
            steps[number],
        ]
        for number, (stage, case, _) in enumerate(inputs)
    ]


def _expected(key: Key, reference: Function, case: Case) -> list[list[Array] | None]:
    exercise = key.exercise
    result = live(reference, limited=False)(arguments_of(case)).value
    free = set(exercise.private)
    for edge, values in zip(exercise.edges, key.on_edges, strict=True):
        if edge is case and exercise.penalised and not values[exercise.parts[1]].size:
            free.add(exercise.returns[1])  # on a kink
    parts = zip(exercise.returns, parts_of(exercise, result), strict=True)
    return [None if name in free else leaves(part) for name, part in parts]


def is_question(exercise: Exercise) -> bool:
    """Its answer is a prediction or a formula in plain numbers, which details would give away."""
    values = exercise.examples[0].values()
    return exercise.conceal or all(isinstance(value, int | float | str) for value in values)


def _inputs_of_extra_checks(key: Key, reference: Function) -> Iterator[tuple[str, Case]]:
    """A check that draws new inputs each time is left out, or no two builds would agree."""
    for check in key.exercise.extra_checks:
        cases, again = (_inputs_of_check(key, reference, check) for _ in range(2))
        if pickle.dumps(cases) == pickle.dumps(again):
            yield from ((check.title, case) for case in cases)


def _inputs_of_check(key: Key, reference: Function, check: Check) -> list[Case]:
    """The small, plain inputs for which the reference returns something."""
    tried: list[Case] = []

    def spy(*arguments: Any, **named: Any) -> Any:
        given = inspect.signature(reference).bind(*arguments, **named).arguments
        case = deepcopy(dict(given))
        result = reference(*arguments, **named)
        in_order = list(case) == list(inspect.signature(reference).parameters)[: len(case)]
        if _is_plain(case) and in_order and size(case) <= LARGEST_INPUT:
            tried.append(case)
        return result

    attempt = Attempt(key, live(spy, limited=False))
    tried.clear()
    if check.needs_pytest:
        from hingelab.checks.under_pytest import run_under_pytest  # pytest is slow to import

        run_under_pytest([check], attempt)
    elif check.fixtures == ["attempt"]:
        with suppress(AssertionError):  # the build reports a reference that fails a check
            check.test(attempt)
    return tried[:MOST_INPUTS]


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(name, str) and _is_plain(each) for name, each in value.items())
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    return is_array or isinstance(value, int | float)


def _steps(exercise: Exercise, reference: Function, cases: Sequence[Case | None]) -> list[Any]:
    """For each case, a number, a name and a table for each distinct value of the reference's."""
    steps: list[Any] = [[] for _ in cases]
    if is_question(exercise):
        return steps
    try:
        work = read_work(reference, exercise)
    except Unreadable:
        return steps
    recorder = Recorder(Runner(work), work.program, pieces=True)
    found: dict[tuple[str, Site], dict[int, Array]] = {}
    for position, case in enumerate(cases):
        if case is not None:
            for name, site, table in _tables(exercise, recorder, case):
                found.setdefault((name, site), {})[position] = table
    distinct: dict[object, tuple[str, Site]] = {}
    for name, site in sorted(found, key=lambda each: not each[0]):
        tables = found[name, site]
        if any(map(is_telling, tables.values())):
            content = tuple((position, table.tobytes()) for position, table in tables.items())
            distinct.setdefault(content, (name, site))
    in_order = sorted(distinct.values(), key=lambda each: _time_of(work.program, *each))
    for number, (name, site) in enumerate(in_order):
        for position, table in found[name, site].items():
            steps[position].append([number, name, table])
    return steps


def _time_of(program: Program, name: str, site: Site) -> tuple[int, bool]:
    """A line's expressions come before its result, and a loop's results after its last line."""
    line = program[site.line]
    is_loop_result = line.is_loop and name and name not in line.writes
    return end_of(program, site.line) - 1 if is_loop_result else site.line, bool(name)


def _tables(
    exercise: Exercise, recorder: Recorder, case: Case
) -> Iterator[tuple[str, Site, Array]]:
    recording = recorder.record(case)
    returned = {f"{RETURNED} {number}": name for number, name in enumerate(exercise.returns)}
    returned[RETURNED] = exercise.returns[0]
    for is_named, kept in ((True, recording.values), (False, recording.pieces)):
        for site, events in kept.items():
            table = recording.stacked(site, events)
            is_argument = not is_named and site.name in case
            if table is not None and table.size <= LARGEST_MILESTONE and not is_argument:
                name = returned.get(site.name, site.name) if is_named else ""
                yield name, site, _rounded(table)


def _rounded(table: Array) -> Array:
    """Without the last digits, which differ between processors."""
    return np.array([float(f"{entry:.13g}") for entry in table.flat]).reshape(table.shape)
