"""Arrays on their way between a demonstration and a student's function."""

from collections.abc import Sequence
from typing import Any

import numpy as np

LARGEST_COPY = 1_000_000  # bytes: the digits are copied, and a batch of photographs is not


def expendable(value: Any) -> Any:
    """A stand-in through which the original cannot be changed."""
    if isinstance(value, list):
        return [expendable(item) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    if value.nbytes <= LARGEST_COPY:
        return value.copy()
    view = value.view()
    view.flags.writeable = False
    return view


def tidy(result: Any, arguments: Sequence[Any]) -> Any:
    """Any form of a call's result that the checks accept, as a number, an array or a tuple."""
    if not isinstance(result, list | tuple | range | np.ndarray | np.generic):
        return result
    try:
        array = np.asarray(result)
    except ValueError:  # several results, of different shapes
        return tuple(tidy(each, arguments) for each in result)  # type: ignore[union-attr]
    if array.dtype.kind not in "biuf":
        return result
    if array.dtype == np.float16:
        array = array.astype(np.float32)
    # Spare axes of length one go, but a gradient keeps the shape of what it is the gradient of.
    squeezed = array.squeeze()
    first = next((each for each in arguments if isinstance(each, np.ndarray)), None)
    if first is not None and array.ndim and squeezed.shape == first.squeeze().shape:
        return array.reshape(first.shape)
    return squeezed if squeezed.ndim else squeezed.item()


def as_array(value: Any) -> Any:
    """A list of rows or an `np.matrix` as a plain array, and anything else as it is."""
    return np.asarray(value) if isinstance(value, list | tuple | np.matrix) else value
