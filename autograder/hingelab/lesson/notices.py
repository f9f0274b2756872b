"""What a demonstration says when it waits, takes long, is flooded or cannot get its data."""

import io
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

T = TypeVar("T")
MAX_LINES, MAX_CHARACTERS = 20, 2000
SECONDS_PER_DOT = 2


class DataError(ValueError):
    """The data cannot be loaded. A notebook shows the advice alone, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@contextmanager
def once_solved() -> Iterator[None]:
    """Run the block, or say which exercise it is waiting for, so that Run All goes on."""
    try:
        yield
    except NotImplementedError as stub:
        name = traceback.extract_tb(stub.__traceback__)[-1].name
        advice = str(stub) or f"write {name} first"
        print(f"Not attempted yet: {advice}, then run this cell again.")


class FirstLines(io.TextIOBase):
    """Passes on the start of what is written to it, and then says once that there is more."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lines_left, self._characters_left = MAX_LINES, MAX_CHARACTERS
        self.is_cut = False

    def write(self, text: str) -> int:
        if self.is_cut:
            return len(text)
        lines = text[: self._characters_left].splitlines(keepends=True)
        shown = "".join(lines[: self._lines_left])
        self._lines_left -= shown.count("\n")
        self._characters_left -= len(shown)
        self._stream.write(shown)
        if shown != text:
            self.is_cut = True
            self._stream.write("\n[Your code prints more than this. The rest is left out.]\n")
        return len(text)

    def flush(self) -> None:
        self._stream.flush()


def with_dots(items: Iterable[T], label: str) -> Iterator[T]:
    """The items, with a sign of life if they take long. A browser has no thread for tqdm."""
    last_dot, has_begun = time.monotonic(), False
    for item in items:
        yield item
        if time.monotonic() - last_dot > SECONDS_PER_DOT:
            print("." if has_begun else f"{label} ", end="", flush=True)
            last_dot, has_begun = time.monotonic(), True
    if has_begun:
        print()
