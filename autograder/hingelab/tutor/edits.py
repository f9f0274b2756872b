"""What an edit is, and what a line offers to make edits from."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.lines import Line, Program, headings_above
from hingelab.tutor.recording import Recording


@dataclass(frozen=True)
class Edit:
    """Puts other lines in the place of `program[start:stop]`."""

    start: int
    stop: int
    lines: Sequence[Line]
    blamed: Line
    kind: str
    """What sort of slip it would mend. `wording.py` has a sentence for each."""
    focus: ast.expr | None = None
    """The part of the blamed line that it changes."""
    new_text: str = ""
    """What it puts in the place of the focus, if it changes nothing else."""
    twins: Sequence[Line] = ()
    """Later lines that it changes in the same way."""

    def applied(self, program: Program) -> list[Line]:
        return [*program[: self.start], *self.lines, *program[self.stop :]]


def added(anchor: Line, depth: int, text: str) -> Line:
    return replace(anchor, id=-1, depth=depth, text=text, added=True)


class Scene:
    """One line, with the values that it saw."""

    def __init__(self, program: Program, position: int, recording: Recording) -> None:
        self.program, self.position, self.recording = program, position, recording
        self.line = program[position]
        self.scope = recording.scopes.get(self.line.id, {})

    def rewritten(self, text: str, kind: str, focus: ast.expr | None = None) -> Edit:
        line = replace(self.line, text=text)
        return Edit(self.position, self.position + 1, [line], self.line, kind, focus)

    def replaced(self, node: ast.expr, text: str, kind: str) -> Edit:
        """Brackets keep the new text together, except around a slice, where they may not stand."""
        whole = text if kind == "index" else f"({text})"
        return replace(self.rewritten(self.line.spliced(node, whole), kind, node), new_text=whole)

    def value(self, node: ast.expr) -> Array | None:
        if isinstance(node, ast.Constant):
            return np.array(node.value) if isinstance(node.value, int | float) else None
        event = self.recording.piece(self.line, node)
        return event.array if event else None

    @cached_property
    def nodes(self) -> list[tuple[ast.expr, ast.AST]]:
        """Each expression of the line, and what holds it."""
        # Before Python 3.12, the expressions within an f-string have no true columns.
        has_f_string = any(isinstance(each, ast.JoinedStr) for each in ast.walk(self.line.node))
        if has_f_string or self.line.text.startswith(("def ", "assert ", "raise ")):
            return []
        return [
            (node, parent)
            for parent in ast.walk(self.line.node)
            for node in ast.iter_child_nodes(parent)
            if isinstance(node, ast.expr)
        ]

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return {name: value for name, value in self.scope.items() if value is not None}

    @cached_property
    def counters(self) -> list[str]:
        """The whole numbers that the loops around the line, and within it, go through."""
        loops = [each for each in headings_above(self.program, self.position) if each.is_loop]
        names = [name for loop in loops for name in loop.writes if name in self.arrays]
        within = [
            node.id
            for node, parent in self.nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if isinstance(parent, ast.comprehension)
        ]
        return [name for name in names if is_whole(self.arrays[name], 0)] + within

    @cached_property
    def sizes(self) -> list[str]:
        """An expression for each length of an axis, in the student's names where they have one."""
        names = [n for n, v in self.arrays.items() if is_whole(v, 0) and n not in self.counters]
        known = {int(self.arrays[name]) for name in names}
        for name, value in self.arrays.items():
            for axis, length in enumerate(value.shape):
                if length not in known and length > 1:
                    known.add(length)
                    names.append(f"np.shape({name})[{axis}]")
        return names

    @cached_property
    def positions(self) -> list[str]:
        """Expressions that could pick one row, column or entry."""
        lists = [name for name, value in self.arrays.items() if is_whole(value, 1)]
        looked_up = [f"{name}[{counter}]" for name in lists for counter in self.counters]
        return [n for n, v in self.arrays.items() if is_whole(v, 0)] + looked_up

    def index_arrays(self) -> Iterator[str]:
        """Expressions that could pick one entry from each row."""
        for name, value in self.arrays.items():
            if is_whole(value, 1):
                yield name
                yield f"np.arange(len({name}))"


def is_whole(value: Array | None, dimensions: int) -> bool:
    return value is not None and value.ndim == dimensions and value.dtype.kind in "iu"
