"""For a wrong result with no name: the smallest failing input, and the entries that are off."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hingelab.checks.exercise import LOSS_PARTS, Array, Exercise, size
from hingelab.checks.key import Values
from hingelab.checks.responses import Finding, Reading, agree, near

ENTRIES_SHOWN = 4
MEANINGS = dict(
    zip(
        LOSS_PARTS,
        (
            "The loss is wrong already with reg = 0",
            "dW is wrong already with reg = 0",
            "What reg adds to the loss is wrong",
            "What reg adds to dW is wrong",
        ),
        strict=True,
    )
)


def first_failure(
    exercise: Exercise,
    part: str,
    readings: Sequence[Reading],
    expected: Sequence[Values],
    public: int,
    tolerance: float,
) -> Finding:
    """Only the first `public` readings may be shown; the rest belong to the grading key."""
    if faults := [reading.faults[part] for reading in readings[:public] if part in reading.faults]:
        return min(faults, key=lambda fault: not fault.diagnosis)
    failing = [
        index
        for index, (reading, values) in enumerate(zip(readings, expected, strict=False))
        if not agree(reading.values.get(part), values[part], tolerance)
    ]
    index = min(failing, key=lambda i: (i >= public, size(readings[i].case)))
    case = readings[index].case
    if index >= public:  # not even an error's text, which may quote the input
        return Finding(
            "Something that is right on the worked examples fails on the grader's own numbers. "
            "Compute the result from the arguments, whatever they hold. `check` in your notebook "
            "tries inputs of the same kind, and shows any that fails."
        )
    got, wanted = readings[index].values[part], expected[index][part]
    if exercise.penalised:
        headline = MEANINGS[part]
        case = case | {"reg": 0.0} if part in LOSS_PARTS[:2] else case
    else:
        headline = "The result is wrong" if part == "result" else f"`{part}` is wrong"
    if not np.isfinite(got).all():
        headline += ": it holds inf or nan. Look for an overflow, a division by 0 or a log of 0"
    lines = [f"{headline}. The smallest input that shows it:" if case else f"{headline}."]
    lines += [_assignment(name, value) for name, value in case.items()]
    return Finding("\n".join(lines + _entries_off(got, wanted, tolerance, exercise.conceal)))


def _assignment(name: str, value: Any) -> str:
    prefix = f"    {name} = "
    if callable(value):
        title = str(value.__doc__ or getattr(value, "__name__", "a function"))
        return prefix + title.split("\n")[0]
    if isinstance(value, list | tuple):
        return prefix + str([np.asarray(item).tolist() for item in value])
    text = np.array2string(np.asarray(value), separator=", ", prefix=prefix, suppress_small=True)
    return f"{prefix}{text}"


def _entries_off(got: Array, wanted: Array, tolerance: float, conceal: bool) -> list[str]:
    def comparison(index: tuple[int, ...]) -> str:
        return f"{got[index]:.6g}" + ("" if conceal else f", expected {wanted[index] + 0:.6g}")

    if not got.ndim:
        return [f"Yours is {comparison(())}."]
    off = np.argwhere(~near(got, wanted, tolerance)).tolist()
    lines = [f"Entries that are off, {len(off)} of {got.size}:"]
    lines += [f"    {index} is {comparison(tuple(index))}" for index in off[:ENTRIES_SHOWN]]
    return lines + ["    ..."] * (len(off) > ENTRIES_SHOWN)
