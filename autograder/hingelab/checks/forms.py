"""The form of a result, and its conversion to numbers, which are all that is compared or stored.

A form is plain data: an array's shape, a dict of forms, a list of forms, or one of the words below.
"""

import hashlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.sandbox.wire import Foreign, printable

Form = Any
ANYTHING = "anything"
NOTHING = "nothing"
CHOICE = "choice"
"""A string that answers a question, so that its form must not give it away."""
TEXT = "text:"
"""Any other string. The right one follows the colon."""
DIGEST_BYTES = 8


class Misfit(Exception):
    """A value does not have the form that it should."""

    def __init__(self, text: str, transposed: bool = False) -> None:
        super().__init__(text)
        self.transposed = transposed


def form_of(value: Any, conceal: bool = False) -> Form:
    if value is None:
        return NOTHING
    if isinstance(value, str):
        return CHOICE if conceal else TEXT + value
    if isinstance(value, dict):
        return {name: form_of(item, conceal) for name, item in value.items()}
    if (array := _numeric(value)) is not None:
        return list(array.shape)
    if isinstance(value, list | tuple):
        return [form_of(item, conceal) for item in value]
    return ANYTHING


def is_shape(form: Form) -> bool:
    return isinstance(form, list | tuple) and (not form or isinstance(form[0], int))


def numbers(value: Any, form: Form, label: str) -> Array:
    """An array keeps its shape. Anything else becomes one vector, in the order of `pieces`."""
    if is_shape(form):
        return _array(value, tuple(form), label)
    if isinstance(form, str):
        return _word(value, form, label)
    vectors = [
        numbers(item, shape, name).ravel() for name, item, shape in pieces(value, form, label)
    ]
    return np.concatenate([np.empty(0), *vectors])


def fits(value: Any, form: Form) -> bool:
    try:
        numbers(value, form, "")
    except Misfit:
        return False
    return True


def pieces(value: Any, form: Form, label: str) -> Iterator[tuple[str, Any, Form]]:
    """The arrays and strings inside a value, each with its label and its form."""
    if is_shape(form) or isinstance(form, str):
        yield label, value, form
    elif isinstance(form, dict):
        if not isinstance(value, dict) or value.keys() != form.keys():
            raise Misfit(f"`{label}` should be {kind(form)}, but is {kind(value)}")
        for name, inner in form.items():
            yield from pieces(value[name], inner, f"{label}[{name!r}]")
    else:
        if not is_sequence(value) or len(value) != len(form):
            raise Misfit(f"`{label}` should hold {len(form)} values, but is {kind(value)}")
        for position, inner in enumerate(form):
            yield from pieces(value[position], inner, f"{label}[{position}]")


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)


def kind(value: Any) -> str:
    """In words that follow "is"."""
    if isinstance(value, Foreign):
        return f"a value of type {value.type_name}"
    if isinstance(value, str):
        return "a string"
    if isinstance(value, dict):
        keys = printable(", ".join(map(repr, value)), 200)
        return f"a dict with the keys {keys}" if value else "an empty dict"
    if isinstance(value, list | tuple):
        return f"a sequence of {len(value)}"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, bytes):
        return "a value of type bytes"
    return "None" if value is None else "a single number"


def _numeric(value: Any) -> Array | None:
    try:
        array = np.asarray(value)
    except ValueError:  # lists of unequal lengths
        return None
    return array if array.dtype.kind in "biuf" else None


def _array(value: Any, shape: tuple[int, ...], label: str) -> Array:
    array = _numeric(value)
    if array is None:
        wanted = "an array of numbers" if shape else "a number"
        raise Misfit(f"`{label}` should be {wanted}, but is {kind(value)}")
    if array.shape == shape:
        return array.astype(float)
    # np.matrix has no other way to hold a vector, and keepdims leaves a number in a box.
    is_vector = isinstance(value, np.matrix) and len(shape) == 1 and 1 in array.shape
    if (is_vector or not shape) and array.size == math.prod(shape):
        return array.astype(float).reshape(shape)
    if not shape:
        raise Misfit(f"`{label}` should be a single number, but is {kind(array)}")
    transposed = len(shape) == 2 and array.shape == shape[::-1]
    raise Misfit(f"`{label}` should have shape {shape}, but is {kind(array)}", transposed)


def _word(value: Any, form: str, label: str) -> Array:
    if form == NOTHING and value is not None:
        raise Misfit(f"`{label}` should be None, but is {kind(value)}")
    if form in (ANYTHING, NOTHING):
        return np.empty(0)
    if not isinstance(value, str):
        raise Misfit(f"`{label}` should be a string, but is {kind(value)}")
    text = value.strip().casefold() if form == CHOICE else value
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return np.array(list(digest[:DIGEST_BYTES]), dtype=float)
