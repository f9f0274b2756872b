"""Causes of a wrong result that lie outside its formula. An experiment confirms each one."""

import numpy as np

from hingelab.checks.exercise import Case
from hingelab.checks.key import Key
from hingelab.checks.responses import Finding, arguments_of, read_all
from hingelab.checks.series import Series
from hingelab.checks.tolerance import Tolerance
from hingelab.sandbox.calls import Caller


def cause_outside_the_formula(
    key: Key, call: Caller, right: set[str], tolerance: Tolerance
) -> list[Finding]:
    if not key.cases[0]:
        return []
    if finding := _notebook_variable(key, call):
        return [finding]
    if key.exercise.parts[0] not in right and (finding := _other_layout(key, call, tolerance)):
        return [finding]
    wrong = set(key.exercise.parts[:2]) - right
    return [key.finding(name) for name in _special_shapes(key, call, wrong, tolerance)]


def _notebook_variable(key: Key, call: Caller) -> Finding | None:
    arguments = arguments_of(key.cases[-1])
    name = call(arguments, "hide_globals").missing_name
    if not name or name == call(arguments).missing_name:
        return None
    text = (
        f"It reads `{name}`, a variable of your notebook, which stays the same whatever the "
        "arguments are. Take the inputs and their sizes from the arguments."
    )
    return Finding(text, "uses_global", "Uses a variable of the notebook")


def _other_layout(key: Key, call: Caller, tolerance: Tolerance) -> Finding | None:
    """Code written for examples in columns, as in CS231n of 2015, is right on transposed inputs."""
    exercise, part = key.exercise, key.exercise.parts[0]
    matrices = [name for name, value in key.cases[0].items() if _is_matrix(value)]
    if len(matrices) < 2:
        return None
    cases = [_transposed(case) for case in key.cases]
    readings = read_all(exercise, call, cases, [None] * len(cases))
    for reading, expected in zip(readings, key.expected, strict=False):
        if not tolerance.agree(reading.values.get(part), expected[part].T):
            return None
    listed = " and ".join(f"`{name}`" for name in matrices)
    text = (
        f"It works when {listed} are transposed, so it is written for the other layout, with "
        "rows and columns exchanged. The docstring gives the shapes that are used here."
    )
    return Finding(text, "transposed_layout", "Written for the transposed layout")


def _is_matrix(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2


def _transposed(case: Case) -> Case:
    return {name: value.T if _is_matrix(value) else value for name, value in case.items()}


def _special_shapes(key: Key, call: Caller, wrong: set[str], tolerance: Tolerance) -> list[str]:
    """The one kind of probe on which a wrong part comes right, or on which alone the code runs."""
    mends: dict[str, list[bool]] = {}
    runs: dict[str, list[bool]] = {}
    for name, probes in key.probes.items():
        trials = [_try(probes, index, call, tolerance) for index in range(len(probes.cases))]
        runs[name] = [right is not None for right in trials]
        mends[name] = [right is not None and not wrong.isdisjoint(right) for right in trials]
    return [name for name in key.probes if _only(name, mends) or _only(name, runs)]


def _try(probes: Series, index: int, call: Caller, tolerance: Tolerance) -> set[str] | None:
    """The parts that are right on one probe, or None after an error."""
    [reading] = read_all(probes.exercise, call, [probes.cases[index]], [probes.forms[index]])
    if reading.outcome.error:
        return None
    expected = probes.expected[index]
    return {part for part, got in reading.values.items() if tolerance.agree(got, expected[part])}


def _only(name: str, results: dict[str, list[bool]]) -> bool:
    """True on every probe of this kind, and on none of another."""
    return all(results[name]) and not any(any(results[other]) for other in results if other != name)
