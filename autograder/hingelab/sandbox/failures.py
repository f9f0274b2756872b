"""What went wrong in a student's code, in words for the student."""

import errno
import linecache
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from types import FrameType

from hingelab.sandbox import limits
from hingelab.sandbox.sources import LIBRARIES, place_of
from hingelab.sandbox.wire import TooLarge, printable


class Unusable(Exception):
    """The message is the whole explanation."""


class PastLimit(BaseException):
    """Not an `Exception`, which the student's code is likelier to catch."""


CAUGHT = (Exception, SystemExit, PastLimit)


def out_of_time(seconds: float) -> str:
    return f"It was stopped at the time limit of {seconds:g} s. Look for a loop that never ends."


def too_many_callbacks() -> str:
    return f"It passed the limit of {limits.CALLBACKS:,} calls of the function given."


@dataclass(frozen=True)
class Site:
    function: str = ""
    filename: str = ""
    line: int = 0

    def as_suffix(self) -> str:
        if not self.filename:
            return ""
        return f"\nIn {self.function}, at {quoted(self.filename, self.line)}"


def site_of(error: BaseException) -> Site:
    """The last line of the student's own that led to the error."""
    return site_among(traceback.walk_tb(error.__traceback__))


def site_among(frames: Iterable[tuple[FrameType, int]]) -> Site:
    """The frames come outermost first, each with its line."""
    site = Site()
    for frame, line in frames:
        code = frame.f_code
        if not code.co_filename.startswith((*LIBRARIES, "<timed")):
            # A comprehension or a lambda goes by the name of the function that holds it.
            name = site.function if code.co_name.startswith("<") else code.co_name
            site = Site(name or code.co_name, code.co_filename, line or frame.f_lineno or 0)
    return site


def describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        summary = f"It ran out of memory (the grader's limit is {limits.MEMORY // limits.MB} MB)."
    elif isinstance(error, OSError) and error.errno == errno.EFBIG:
        summary = f"It wrote a file past the size limit of {limits.FILE // limits.MB} MB."
    elif isinstance(error, TooLarge):
        summary = f"It was stopped: {error}."
    elif isinstance(error, Unusable | PastLimit):
        summary = str(error)
    else:
        summary = printable(f"{type(error).__name__}: {text_of(error)}", 400)
    return printable(summary + site_of(error).as_suffix())


def text_of(error: BaseException) -> str:
    try:
        return printable(str(error), 400)
    except Exception:  # the student's own exception class
        return ""


def quoted(filename: str, line: int) -> str:
    return f"line {place_of(filename, line)[1]}:\n    {linecache.getline(filename, line).strip()}"
