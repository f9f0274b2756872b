"""An assignment as its released notebook describes it: exercises, points and written questions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hingelab.notebooks.cells import Cell, read_cells
from hingelab.notebooks.editions import line_digest, lines_of, retired_lines


@dataclass(frozen=True)
class Assignment:
    id: str
    cells: Sequence[Cell]
    folder: Path
    """Holds the notebook, its `exercises.py` and, once released, the practice key."""
    source_folder: Path | None = None
    """For staff: where the lines of earlier editions are remembered."""

    @classmethod
    def read(cls, notebook: Path) -> "Assignment":
        return cls(notebook.stem, read_cells(notebook.read_bytes()), notebook.parent)

    @property
    def title(self) -> str:
        return self.cells[0].source.partition("\n")[0].lstrip("# ")

    @cached_property
    def points(self) -> dict[str, float]:
        """For each exercise, in order."""
        return {
            cell.id: float(cell.grading["points"])
            for cell in self.cells
            if cell.grading.get("grade") and not _is_marked_by_staff(cell)
        }

    @cached_property
    def written_points(self) -> dict[str, float]:
        """For each written answer and each of nbgrader's task cells, in order."""
        return {c.id: float(c.grading["points"]) for c in self.cells if _is_marked_by_staff(c)}

    def cell(self, cell_id: str) -> Cell:
        return self._by_id[cell_id]

    @cached_property
    def _by_id(self) -> dict[str, Cell]:
        return {cell.id: cell for cell in self.cells}

    def is_task(self, name: str) -> bool:
        return bool(self.cell(name).grading.get("task"))

    def question_cell(self, name: str) -> Cell:
        """A task asks its own question. An answer's stands in the last prose above it."""
        return self._question_cells[name]

    @cached_property
    def _question_cells(self) -> dict[str, Cell]:
        questions, prose = {}, Cell("markdown", "")
        for cell in self.cells:
            if cell.id in self.written_points:
                questions[cell.id] = cell if self.is_task(cell.id) else prose
            elif cell.kind == "markdown":
                prose = cell
        return questions

    def question(self, name: str) -> str:
        """Its Markdown, from the last heading on."""
        text = self.question_cell(name).source
        headings = [match.start() for match in re.finditer(r"(?m)^#{2,6} ", text)]
        return text[headings[-1] :] if headings and not self.is_task(name) else text

    def code_cell(self, name: str) -> str:
        """The id of the solution cell that defines an exercise, whatever the author called it."""
        return self._code_cells.get(name, f"{name}_code")

    @cached_property
    def _code_cells(self) -> dict[str, str]:
        return {
            name: cell.id
            for cell in self.cells
            if cell.id in self._solution_ids
            for name in re.findall(r"(?m)^(?:def +|class +)?(\w+) *[(=:]", cell.source)
        }

    def has_line(self, line: str) -> bool:
        """Whether this edition of the lesson holds the line, or an earlier one did."""
        line = line.strip()
        retired = self._retired_lines
        return line in self._lines or bool(retired and line_digest(line) in retired)

    @cached_property
    def _lines(self) -> set[str]:
        return lines_of(self.cells) | {""}

    @cached_property
    def _retired_lines(self) -> set[str]:
        return retired_lines(self.source_folder or self.folder)

    def is_untouched(self, cells: Iterable[Cell]) -> bool:
        """Whether these are a handout of any edition, with no line of anybody's added."""
        edited = (cell for cell in cells if not self.has_source(cell))
        return all(self.has_line(line) for cell in edited for line in cell.source.split("\n"))

    def has_source(self, cell: Cell) -> bool:
        """Whether its text is that of a cell of this edition, to the letter."""
        return cell.source in self._sources

    @cached_property
    def _sources(self) -> set[str]:
        return {cell.source for cell in self.cells}

    def has_cell(self, cell: Cell) -> bool:
        """Whether it came with the handout, and was not added. Its id says so, or its opening."""
        first_line = cell.source.strip().partition("\n")[0]
        return bool(cell.id and cell.id in self._by_id) or first_line in self._first_lines

    @cached_property
    def _first_lines(self) -> set[str]:
        return {cell.source.strip().partition("\n")[0] for cell in self.cells} - {""}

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


def _is_marked_by_staff(cell: Cell) -> bool:
    grading = cell.grading
    return bool(grading.get("task") or (grading.get("grade") and grading.get("solution")))


def identify(cells: Iterable[Cell], assignments: Iterable[Assignment]) -> Assignment | None:
    """The assignment whose exercises the cells define and check, whatever the file is called.

    Definitions alone would not do, since a student may paste in all of an earlier week's.
    """
    text = "".join(f"\n{cell.source}" for cell in cells if len(cell.source) < 10**6)
    defined = set(re.findall(r"\n[ \t]*(?:def +)?(\w+) *[(=]", text))
    checked = set(re.findall(r"\ncheck\((\w+)\)", text))

    def likeness(each: Assignment) -> int:
        own = defined & each.points.keys()
        return len(own) + 2 * len(own & checked)

    best = max(assignments, key=likeness, default=None)
    return best if best and defined & best.points.keys() else None
