"""Plain, bounded data between the grader and student code. Nothing here can run what it reads."""

import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import IO, Any, cast

import msgpack
import numpy as np

from hingelab.sandbox import limits

ARRAY, MATRIX, FOREIGN, CALLBACK, TUPLE, RESULT_OF = range(6)
DTYPES = {np.dtype(code).str for code in "?bhilqBHILQefd"}
NUMPY_TYPES = (np.ndarray, np.generic)
MAX_ITEMS = 10_000
"""In one list or dict. All of a value's lists and dicts together may hold ten times as many."""
MAX_DEPTH = 8

_TUPLE_TAG = msgpack.ExtType(TUPLE, b"")
_pack_array = msgpack.Packer().pack

Function = Callable[..., Any]


class WireError(Exception):
    """The other side has gone, or sent something that is not a message."""


class TooLarge(Exception):
    def __str__(self) -> str:
        return f"the result is past the size limit of {limits.RESULT // limits.MB} MB"


@dataclass(frozen=True)
class Foreign:
    """Stands for a value that is not plain data. Only the name of its type crosses."""

    type_name: str


@dataclass(frozen=True)
class ResultOf:
    """An argument that another of the student's functions makes, such as a forward pass's cache.

    It is `function(*arguments)[position]`, which is made beside the call and so may be any object.
    """

    function: str
    arguments: Sequence[Any]
    position: int


def _foreign(value: Any) -> Foreign:
    return Foreign(type(value).__name__)


def plain(value: Any, on_function: Callable[[Function], Any] = _foreign) -> Any:
    """A copy made of numbers, arrays, text, lists, tuples and dicts, without any behaviour."""
    return _copy(value, 0, count(), on_function)


def _copy(value: Any, depth: int, items: Iterator[int], on_function: Function) -> Any:
    if next(items) > 10 * MAX_ITEMS:
        raise TooLarge
    kind = type(value)
    if value is None or kind is float or (kind in (bool, int) and abs(value) < 2**63):
        return value
    if isinstance(value, NUMPY_TYPES) and value.dtype.kind in "biuf":
        return _plain_array(value)
    if isinstance(value, (str, bytes)):
        if len(value) > limits.RESULT:
            raise TooLarge
        return str(value) if isinstance(value, str) else bytes(value)
    if isinstance(value, (list, tuple, range, Mapping)) and depth < MAX_DEPTH:
        if len(value) > MAX_ITEMS:
            raise TooLarge
        inside = (depth + 1, items, on_function)
        if not isinstance(value, (list, tuple, range)):
            return {_key(_copy(k, *inside)): _copy(v, *inside) for k, v in value.items()}
        copies = [_copy(item, *inside) for item in value]
        return tuple(copies) if isinstance(value, tuple) else copies
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, ResultOf):
        arguments = _copy(value.arguments, depth, items, on_function)
        return ResultOf(value.function, arguments, value.position)
    if isinstance(value, np.ndarray):
        return Foreign(f"array of {value.dtype}")
    return on_function(value) if callable(value) else _foreign(value)


def _plain_array(value: "np.ndarray[Any, Any] | np.generic") -> Any:
    if value.nbytes > limits.RESULT:
        raise TooLarge
    if type(value) is np.float64:
        return float(value)
    array = np.array(value, dtype=value.dtype if value.dtype.str in DTYPES else np.float64)
    if isinstance(value, np.matrix):
        return array.view(np.matrix)
    return array.item() if isinstance(value, np.generic) and value.itemsize > 2 else array


def _key(copied: Any) -> Any:
    try:
        hash(copied)
    except TypeError:
        return _foreign(copied)
    return copied


def pack(message: Any, functions: list[Function] | None = None) -> bytes:
    """Functions stay on this side, in `functions`. Only their positions in it cross."""
    return _packer(functions)(message)


def _packer(functions: list[Function] | None = None) -> Callable[[Any], bytes]:
    """Worth keeping: each has a buffer so large that the heap grows for it, and shrinks again."""
    extend = partial(_extend, functions)
    packer = msgpack.Packer(default=extend, strict_types=True, unicode_errors="replace")
    return cast(Callable[[Any], bytes], packer.pack)


def unpack(data: bytes, function_at: Callable[[int], Any] = _foreign) -> Any:
    try:
        return msgpack.unpackb(
            data,
            ext_hook=partial(_restore, function_at),
            list_hook=_restore_sequence,
            strict_map_key=False,
            max_array_len=MAX_ITEMS + 1,
            max_map_len=MAX_ITEMS,
        )
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        raise WireError from error


def _extend(functions: list[Function] | None, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        code = MATRIX if isinstance(value, np.matrix) else ARRAY
        return msgpack.ExtType(code, _pack_array([value.dtype.str, value.shape, value.tobytes()]))
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return dict(value)
    # msgpack has one kind of sequence, so the others are lists whose first item names their type.
    if isinstance(value, tuple):
        return [_TUPLE_TAG, *value]
    if isinstance(value, ResultOf):
        return [msgpack.ExtType(RESULT_OF, b""), value.function, value.arguments, value.position]
    if isinstance(value, Foreign):
        return msgpack.ExtType(FOREIGN, value.type_name.encode(errors="replace"))
    if callable(value) and functions is not None:
        functions.append(value)
        return msgpack.ExtType(CALLBACK, str(len(functions) - 1).encode())
    raise TypeError(f"{type(value).__name__} cannot cross the wire")


@dataclass(frozen=True)
class _Tag:
    code: int


def _restore(function_at: Callable[[int], Any], code: int, data: bytes) -> Any:
    if code in (TUPLE, RESULT_OF):
        return _Tag(code)
    if code == CALLBACK:
        return function_at(int(data))
    if code == FOREIGN:
        return Foreign(printable(data.decode(), 60))
    dtype, shape, content = msgpack.unpackb(data, max_array_len=8)
    if code not in (ARRAY, MATRIX) or dtype not in DTYPES:
        raise ValueError("not an array of numbers")
    array = np.frombuffer(content, dtype).reshape(shape).copy()
    return array.view(np.matrix) if code == MATRIX else array


def _restore_sequence(items: list[Any]) -> Any:
    if not items or type(items[0]) is not _Tag:
        return items
    return tuple(items[1:]) if items[0].code == TUPLE else ResultOf(*items[1:])


def printable(text: str, length: int = 1_000) -> str:
    """Short text that cannot steer a terminal."""
    if text[:length].isprintable():
        return text[:length]
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text[:length])


class Wire:
    """Messages over a pair of streams, each preceded by its length."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], limit: int) -> None:
        self._reader, self._writer, self._limit = reader, writer, limit
        self.pack = _packer()

    def send(self, *message: Any) -> None:
        self.send_packed(self.pack(list(message)))

    def send_packed(self, data: bytes) -> None:
        try:
            self._writer.write(len(data).to_bytes(4, "big") + data)
            self._writer.flush()
        except OSError as error:
            raise WireError from error

    def receive(self) -> Any:
        try:
            length = int.from_bytes(self._reader.read(4), "big")
            if not 0 < length <= self._limit:
                raise WireError
            return unpack(self._reader.read(length))
        except OSError as error:
            raise WireError from error
