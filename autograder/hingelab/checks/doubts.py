"""Points staff to lost points that may be the grader's doing, and not the student's."""

import re
from collections.abc import Iterator, Sequence

from hingelab.checks.verdicts import Result, Verdict
from hingelab.checks.work import Work

DOUBT = "Check by hand:"
"""Starts each such note."""
WITHHELD = re.compile(
    r"\b(?:ModuleNotFound|Import|Permission|FileNotFound|URL|Connection)Error\b.*"
    r"|name '(?:In|Out|_i*\d+)' is not defined"
    r"|Its cell crashed or never ended"
    r"|The notebook's cells could not be run"
)


def doubts(work: Work, verdicts: Sequence[Verdict]) -> Iterator[str]:
    """A student can forge either sign, so neither changes a score."""
    lost = [verdict for verdict in verdicts if verdict.status != "passed"]
    saved = work.file.read() if lost and work.file else b""
    for verdict in lost:
        shown = _best_shown(verdict.name, saved)
        if withheld := WITHHELD.search(verdict.message):
            yield (
                f"{DOUBT} {verdict.name} may need something that the grader lacks or forbids "
                f"({withheld[0][:200]})."
            )
        elif shown > verdict.score:
            yield (
                f"{DOUBT} {verdict.name} scored {verdict.score:g} here, "
                f"but its check in the saved notebook shows {shown:g}."
            )


def doubted(result: Result) -> list[str]:
    """The exercises that its notes name."""
    return [note.removeprefix(DOUBT).split()[0] for note in result.notes if note.startswith(DOUBT)]


def _best_shown(name: str, notebook: bytes) -> float:
    """From the first line of `Verdict.as_text`, among the saved outputs."""
    line = rf" {name}: (?:passed|failed), (\d{{1,6}}(?:\.\d\d?)?) of "
    return max(map(float, re.findall(line.encode(), notebook)), default=0)
