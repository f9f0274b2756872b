"""The built-ins and the NumPy that varied code gets: they keep quiet, and make nothing huge."""

import builtins
import io
import math
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

MOST_ENTRIES = 1_000_000
MAKERS = ("arange", "zeros", "ones", "empty", "full", "eye", "identity", "linspace", "ndindex")


@cache
def modest_numpy() -> ModuleType:
    """An edit may put any number in the place of a size, and one call could fill the memory."""
    module = ModuleType("numpy")
    vars(module).update(vars(np), **{name: _modest(getattr(np, name)) for name in MAKERS})
    return module


def quiet_builtins() -> dict[str, Any]:
    silent = dict.fromkeys(("print", "input", "breakpoint", "display", "help"), _nothing)
    return vars(builtins) | silent | {"open": _open_for_reading}


def _modest(maker: Callable[..., Any]) -> Callable[..., Any]:
    def make(*args: Any, **kwargs: Any) -> Any:
        for argument in args[:1] if maker is np.full else args:
            lengths = argument if isinstance(argument, tuple | list) else [argument]
            entries = math.prod(
                abs(float(n)) for n in lengths if isinstance(n, int | float | np.number)
            )
            if entries ** (2 if maker in (np.eye, np.identity) else 1) > MOST_ENTRIES:
                raise MemoryError
        return maker(*args, **kwargs)

    return make


def _nothing(*_args: Any, **_kwargs: Any) -> None:
    return None


def _open_for_reading(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    """What is written goes nowhere."""
    if set(mode) <= set("rbt"):
        return open(file, mode, *args, **kwargs)  # noqa: PTH123
    return io.BytesIO() if "b" in mode else io.StringIO()
