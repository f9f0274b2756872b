"""A sentence about a line, and how it becomes a place in the student's own text."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from hingelab.checks.verdicts import Place
from hingelab.tutor.lines import Line, Source

LONGEST_QUOTE = 48


@dataclass(frozen=True)
class Remark:
    line: Line
    text: str
    focus: ast.expr | None = None
    """The expression concerned, which tells the line of a statement that has several."""

    @property
    def written_at(self) -> tuple[Source, int]:
        """The same for two statements on one line."""
        return self.line.source, _number(self.line, self.focus)

    def number_from(self, other: Line) -> str:
        """For a sentence at another line, which may lie in another function and cell."""
        source, number = self.written_at
        return str(number) if source is other.source else f"{number} of `{source.name}`"

    def place(self) -> Place:
        source, number = self.written_at
        return Place(number, self.text, source.cell, source.text, source.first_line)


def quoted(line: Line, node: ast.expr) -> str:
    text = line.quote(node)
    if len(text) > LONGEST_QUOTE:
        half = LONGEST_QUOTE // 2 - 2
        text = f"{text[:half].rstrip()} … {text[-half:].lstrip()}"
    return f"`{text}`"


def numbers_of(lines: Sequence[Line], seen_from: Line) -> list[str]:
    return list(dict.fromkeys(Remark(line, "").number_from(seen_from) for line in lines))


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if items[1:] else "".join(items)


def _number(line: Line, focus: ast.expr | None) -> int:
    # The tidied statement has the form of the written one, up to the end of a heading.
    pairs = zip(_expressions(line.node), _expressions(line.origin), strict=False)
    written = next((own for tidy, own in pairs if tidy is focus), None)
    if written is None:
        return line.origin.lineno
    if not isinstance(written, ast.BinOp):
        return written.lineno
    right = written.right
    own = line.source.text.split("\n")[right.lineno - line.source.first_line]
    starts_with_operator = own.encode()[: right.col_offset].strip(b" \t(")
    return right.lineno if starts_with_operator else written.left.end_lineno or written.lineno


def _expressions(statement: ast.stmt) -> list[ast.expr]:
    own = [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.expr)]
    return [node for child in own for node in ast.walk(child) if isinstance(node, ast.expr)]
