"""Finds the text of each exercise's code among a student's cells, and what that code relies on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import PurePosixPath

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell

STUB = "raise NotImplementedError"
NAME = re.compile(r"[^\W\d]\w*")
# A statement at the margin with all that is indented under it, and the brackets that close it.
STATEMENT = re.compile(r"(?m)^[^\s#].*(?:\n+[ \t)\]}].*)*")
BOUND = re.compile(r"(?:def|class) +(\w+)|((?:from|import) .*)|([\w, ]+)(?::[^=\n]*)?=(?!=)")


@dataclass(frozen=True)
class Definition:
    cell: str
    line: int
    """The first, from 1, within that cell."""
    text: str


def definitions(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, Definition]:
    """For each exercise that was attempted, its last definition that is not a stub."""
    found: dict[str, Definition] = {}
    for cell in cells:
        if not assignment.is_code(cell) or assignment.has_source(cell):
            continue
        for name, definition in _definitions_in(assignment, cell):
            if STUB in definition.text and (name in found or _is_given(assignment, definition)):
                continue
            found[name] = definition
    return found


def _is_given(assignment: Assignment, definition: Definition) -> bool:
    return assignment.is_untouched([Cell("code", definition.text)])


def _definitions_in(assignment: Assignment, cell: Cell) -> Iterator[tuple[str, Definition]]:
    """The cell, helpers and all, cut only where the definition of another exercise begins."""
    names = "|".join(map(re.escape, assignment.points))
    opening = rf"(?m)^(?:(?:def|class) +({names}) *[(:]|({names}) *=(?!=))"
    matches = list(re.finditer(opening, cell.source)) if names else []
    line, start = 1, 0
    for match, after in zip(matches, [*matches[1:], None], strict=False):
        text = cell.source[start : after.start() if after else None]
        yield match[1] or match[2], Definition(cell.id, line, text.rstrip())
        line, start = line + text.count("\n"), start + len(text)


class Helpers:
    """The student's own statements and files, by the names that they bind."""

    def __init__(
        self, assignment: Assignment, cells: Sequence[Cell], files: Mapping[str, bytes]
    ) -> None:
        self._texts: dict[str, list[str]] = {}
        self._names: dict[str, set[str]] = {}
        for cell in filter(assignment.is_code, cells):
            if assignment.is_untouched([cell]):
                continue
            for statement in STATEMENT.findall(cell.source):
                if bound := BOUND.match(statement):
                    names = NAME.findall(bound[1] or bound[2] or bound[3])
                    self._add(["*"] if statement.endswith("import *") else names, statement)
        for name, data in files.items():
            path = PurePosixPath(name)
            text = (
                data.decode(errors="replace") if path.suffix == ".py" else sha256(data).hexdigest()
            )
            self._add(NAME.findall(str(path.with_suffix(""))), text)

    def _add(self, names: Sequence[str], text: str) -> None:
        for name in set(names) - {"from", "import", "as"}:
            self._texts.setdefault(name, []).append(text)

    def everything(self) -> list[str]:
        return sorted({text for texts in self._texts.values() for text in texts})

    def behind(self, code: str) -> list[str]:
        """All that the code names, directly or through other helpers."""
        reached: set[str] = set()
        waiting = [code, "*"]
        while waiting:
            text = waiting.pop()
            for name in self._named_in(text):
                new = set(self._texts[name]) - reached
                reached |= new
                waiting += new
        return sorted(reached)

    def _named_in(self, text: str) -> set[str]:
        if text not in self._names:  # an exercise's text is met again from each that calls it
            self._names[text] = {text, *NAME.findall(text)} & self._texts.keys()
        return self._names[text]
