"""A function argument that is a plain formula travels to the child, which saves calling it back.

Code goes only from the grader to the child, and only code that holds no value but its literals.
"""

import builtins
import dis
import marshal
import math
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from hingelab.sandbox.wire import Function

MODULES = {"np": np, "math": math}


def as_formula(function: Function) -> bytes | None:
    """Its code, unless it could keep state or know more than its arguments."""
    if type(function) is not FunctionType or function.__closure__:
        return None
    if function.__defaults__ or function.__kwdefaults__:
        return None
    known = vars(builtins) | MODULES
    for name in _global_names(function.__code__):
        if name not in known or function.__globals__.get(name, known[name]) is not known[name]:
            return None
    return marshal.dumps(function.__code__)


def from_formula(data: bytes) -> Function:
    names: dict[str, Any] = {**MODULES, "__builtins__": builtins}  # NumPy imports through it
    return FunctionType(marshal.loads(data), names)


@lru_cache(1_000)
def _global_names(code: CodeType) -> frozenset[str]:
    def walk(code: CodeType) -> Iterator[str]:
        for instruction in dis.get_instructions(code):
            if instruction.opname.endswith(("_GLOBAL", "_NAME")):
                yield instruction.argval
            elif isinstance(instruction.argval, CodeType):
                yield from walk(instruction.argval)

    return frozenset(walk(code))
