"""An assignment as its released notebook describes it: exercises, points and written questions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hingelab.notebooks.cells import Cell, read_cells


@dataclass(frozen=True)
class Assignment:
    id: str
    cells: Sequence[Cell]
    folder: Path
    """Holds the notebook, its `exercises.py` and, once released, the practice key."""

    @classmethod
    def read(cls, notebook: Path) -> "Assignment":
        return cls(notebook.stem, read_cells(notebook.read_bytes()), notebook.parent)

    @property
    def title(self) -> str:
        return self.cells[0].source.partition("\n")[0].lstrip("# ")

    @cached_property
    def points(self) -> dict[str, float]:
        """For each exercise, in order."""
        return self._points(written=False)

    @cached_property
    def written_points(self) -> dict[str, float]:
        return self._points(written=True)

    def _points(self, written: bool) -> dict[str, float]:
        return {
            cell.id: float(cell.grading["points"])
            for cell in self.cells
            if cell.grading.get("grade") and cell.grading["solution"] == written
        }

    @property
    def max_score(self) -> float:
        return sum(self.points.values())

    @property
    def setup(self) -> str:
        return next((cell.source for cell in self.cells if cell.id == "setup"), "")

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.kind == "code"]

    def is_code(self, cell: Cell) -> bool:
        """A solution cell counts even if a slip of the keyboard made it Markdown."""
        return cell.kind == "code" or cell.id in self._solution_ids

    @cached_property
    def _solution_ids(self) -> set[str]:
        return {c.id for c in self.cells if c.kind == "code" and c.grading.get("solution")}


def identify(cells: Iterable[Cell], assignments: Iterable[Assignment]) -> Assignment | None:
    """The assignment of which the cells define the most exercises, whatever the file is called."""
    text = "\n".join(cell.source for cell in cells if len(cell.source) < 10**6)
    defined = set(re.findall(r"(?m)^[ \t]*(?:def +)?(\w+) *[(=]", text))
    best = max(assignments, key=lambda each: len(defined & each.points.keys()), default=None)
    return best if best and defined & best.points.keys() else None
