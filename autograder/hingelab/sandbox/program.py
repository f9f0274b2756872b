"""A submission's code, and what the course knows about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.sandbox.sources import Origin, register
from hingelab.sandbox.statements import DEMO_MAGIC, statements_of


@dataclass(frozen=True)
class Program:
    cells: Sequence[str]
    wanted: Sequence[str]
    """The names of the exercises."""
    setup: str = ""
    course_cells: Sequence[str] = ()
    demonstrations: Sequence[int] = ()
    """Positions in `cells` of the course's set-up and demonstrations, edited or not."""
    module_name: str = "__main__"
    places: Sequence[tuple[str, int]] = ()
    """Each cell's id, and the number of its first line."""
    numbers: Sequence[int] = ()
    """Each cell's position in the whole notebook."""

    @classmethod
    def of(cls, assignment: Assignment, cells: Iterable[Cell]) -> "Program":
        """What to run of a submission's cells."""
        numbered = {number: cell for number, cell in enumerate(cells) if assignment.is_code(cell)}
        demos = {n: cell.source for n, cell in numbered.items() if DEMO_MAGIC.match(cell.source)}
        if set(demos.values()).issubset(assignment.code):  # ours change no object of a student's
            numbered = {number: cell for number, cell in numbered.items() if number not in demos}
        code = list(numbered.values())
        courses = {c.id for c in assignment.cells if c.kind == "code" and not c.grading}
        courses = (courses | {"setup"}) - {""}
        return cls(
            cells=[cell.source for cell in code],
            wanted=list(assignment.points),
            setup=assignment.setup,
            course_cells=assignment.code,
            demonstrations=[i for i, cell in enumerate(code) if cell.id in courses],
            places=[(cell.id, cell.first_line) for cell in code],
            numbers=list(numbered),
        )

    def blocks(self) -> Iterator[tuple[Sequence[int], str]]:
        """Each cell's position and code, joined to the next where it was split inside a block."""
        places = self.places or [("", 1)] * len(self.cells)
        for run in self._runs():
            source = "\n".join(self.cells[i] for i in run)
            register(source, [Origin(*places[i], self.cells[i].count("\n") + 1) for i in run])
            yield run, source

    def _runs(self) -> Iterator[Sequence[int]]:
        start = 0
        for end in range(1, len(self.cells) + 1):
            if end < len(self.cells) and self.cells[end].lstrip("\n")[:1] in " \t":
                continue
            pieces = self.cells[start:end]
            if len(pieces) > 1 and not all(map(_compiles, pieces)) and _compiles("\n".join(pieces)):
                yield range(start, end)
            else:
                yield from ([position] for position in range(start, end))
            start = end


def _compiles(source: str) -> bool:
    return all(statement.code for statement in statements_of(source, False))
