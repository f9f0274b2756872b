"""The way from a code object's filename back to the cell that it came from."""

import hashlib
import io
import linecache
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

LIBRARIES = (
    "<frozen",
    sysconfig.get_path("purelib"),
    str(Path(linecache.__file__).parent),
    str(Path(np.__file__).parents[1]),
    str(Path(__file__).parents[1]),
)
"""Code whose filename starts with none of these is the student's."""


@dataclass(frozen=True)
class Origin:
    cell: str
    first_line: int
    """1 in a notebook. The cells of a `.py` file start further down."""
    length: int


_origins: dict[str, Sequence[Origin]] = {}


@lru_cache(1_000)
def filename_of(source: str) -> str:
    return f"<cell-{hashlib.sha1(source.encode()).hexdigest()[:12]}>"


def register(source: str, origins: Sequence[Origin]) -> None:
    """There are several origins where a block was split across cells."""
    filename = filename_of(source)
    if filename not in linecache.cache:
        lines = io.StringIO(f"{source}\n", newline="\n").readlines()
        linecache.cache[filename] = (len(source), None, lines, filename)
    _origins[filename] = origins


def place_of(filename: str, line: int) -> tuple[str, int]:
    """The cell's id, if it has one, and the line within that cell or `.py` file."""
    for origin in _origins.get(filename, ()):
        if line <= origin.length:
            return origin.cell, origin.first_line + line - 1
        line -= origin.length
    return "", line
