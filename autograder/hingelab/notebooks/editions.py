"""Tells the lesson's lines from a student's, also in a notebook that was handed out before an edit.

The build keeps a digest of every line that it retires, in a file beside the notebook.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from hingelab.notebooks.cells import Cell

EARLIER_LINES = ".earlier-lines"


def lines_of(cells: Iterable[Cell]) -> set[str]:
    return {line.strip() for cell in cells for line in cell.source.split("\n")}


def line_digest(line: str) -> str:
    return hashlib.sha256(line.encode()).hexdigest()[:12]


def retired_lines(folder: Path) -> set[str]:
    path = folder / EARLIER_LINES
    return set(path.read_text("utf-8").split()) if path.exists() else set()


def remember_retired_lines(folder: Path, old: Iterable[Cell], new: Iterable[Cell]) -> None:
    if retired := set(map(line_digest, lines_of(old) - lines_of(new))):
        digests = sorted(retired | retired_lines(folder))
        (folder / EARLIER_LINES).write_text("\n".join(digests) + "\n", "utf-8")
