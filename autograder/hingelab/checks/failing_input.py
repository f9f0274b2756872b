"""For a wrong result with no name: the smallest failing input, and the entries that are off."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from hingelab.checks.exercise import LOSS_PARTS, Array, size
from hingelab.checks.forms import TEXT, Form, is_shape, numbers, pieces
from hingelab.checks.responses import Finding, Reading
from hingelab.checks.series import Series
from hingelab.checks.showing import as_block, as_literal
from hingelab.checks.tolerance import Tolerance

ENTRIES_SHOWN = 4
LONGEST_STRING = 200
MEANINGS = {
    "data loss": "The loss is wrong already with reg = 0",
    "data gradient": "dW is wrong already with reg = 0",
    "penalty": "What reg adds to the loss is wrong",
    "penalty's gradient": "What reg adds to dW is wrong",
}


def first_failure(
    series: Series, part: str, readings: Sequence[Reading], tolerance: Tolerance
) -> Finding:
    if faults := [reading.faults[part] for reading in readings if part in reading.faults]:
        return min(faults, key=lambda fault: not fault.diagnosis)
    failing = [
        index
        for index, reading in enumerate(readings)
        if not tolerance.agree(reading.values[part], series.expected[index][part])
    ]
    index = min(failing, key=lambda each: size(series.cases[each]))
    exercise, reading, case = series.exercise, readings[index], series.cases[index]
    got, wanted = reading.values[part], series.expected[index][part]

    if exercise.penalised:
        headline = MEANINGS[part]
        if part in LOSS_PARTS[:2]:
            case = case | {"reg": 0.0}
        details = _entries_off(got, wanted, tolerance, exercise.conceal)
    else:
        headline = "The result is wrong" if part == "result" else f"`{part}` is wrong"
        form = series.forms[index][exercise.parts.index(part)]
        value = reading.returned[part]
        details = _first_piece_off(part, value, form, wanted, tolerance, exercise.conceal)
    if not np.isfinite(got).all() and np.isfinite(wanted).all():
        headline += ": it holds inf or nan. Look for an overflow, a division by 0 or a log of 0"
    if not case:
        return Finding("\n".join([f"{headline}.", *details]))
    shown = f"The smallest input that shows it:\n{as_block(exercise.name, case)}"
    return Finding("\n".join([f"{headline}. {shown}", *details]), shown=shown)


def without_repeated_inputs(findings: Sequence[Finding]) -> Iterator[Finding]:
    latest = ""
    for finding in findings:
        if finding.shown and finding.shown == latest:
            yield replace(finding, text=finding.text.replace(latest, "The same input shows it."))
        else:
            yield finding
        latest = finding.shown or latest


def _first_piece_off(
    part: str, value: Any, form: Form, wanted: Array, tolerance: Tolerance, conceal: bool
) -> Iterator[str]:
    """A nested result's pieces lie one after the other in `wanted`."""
    if conceal and form != []:  # of several choices, to say which is off is to give the answer
        yield f"Yours is {as_literal(value)[:LONGEST_STRING]}."
        return
    start = 0
    for label, piece, inner in pieces(value, form, part):
        got = numbers(piece, inner, label)
        right = wanted.ravel()[start : start + got.size].reshape(got.shape)
        start += got.size
        if tolerance.agree(got, right):
            continue
        if label != part:
            yield f"The first difference is in `{label}`."
        if isinstance(piece, bool | np.bool_) and right in (0, 1):
            yield f"Yours is {piece}." if conceal else f"Yours is {piece}, expected {bool(right)}."
        elif is_shape(inner):
            yield from _entries_off(got, right, tolerance, conceal)
        else:
            yield _strings_off(piece, inner.removeprefix(TEXT))
        return


def _strings_off(got: str, wanted: str) -> str:
    """Long ones are shown from a little before their first difference."""
    if max(len(got), len(wanted)) <= LONGEST_STRING:
        return f"Yours is {got!r}, expected {wanted!r}."
    first = next(at for at, pair in enumerate(zip_longest(got, wanted)) if pair[0] != pair[1])
    start = max(0, first - 20)
    end = start + LONGEST_STRING
    return f"From position {start}, yours has {got[start:end]!r}, expected {wanted[start:end]!r}."


def _entries_off(got: Array, wanted: Array, tolerance: Tolerance, conceal: bool) -> Iterator[str]:
    def comparison(index: tuple[int, ...]) -> str:
        return _number(got[index]) + ("" if conceal else f", expected {_number(wanted[index])}")

    if not got.ndim:
        yield f"Yours is {comparison(())}."
        return
    off = np.argwhere(~tolerance.near(got, wanted)).tolist()
    yield f"Entries that are off, {len(off)} of {got.size}:"
    for index in off[:ENTRIES_SHOWN]:
        yield f"    {index} is {comparison(tuple(index))}"
    if len(off) > ENTRIES_SHOWN:
        yield "    ..."


def _number(value: float) -> str:
    """A count in full, since it may be off in its last digit only."""
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"
