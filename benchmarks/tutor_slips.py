"""Plants slips in the text of a right function. It shares no code or list with the tutor.

Tokens are changed where they stand, as a typing hand would, so precedence may change with them.
Some slips are beyond any edit of the tutor's: a constant from nowhere, or a lost statement.
"""

import ast
import io
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

KINDS = ("operator", "constant", "index", "= for +=", "line left out", "indentation")
OPERATORS = {
    "+": "- *",
    "-": "+ /",
    "*": "+ / **",
    "/": "* // -",
    "**": "* +",
    "@": "*",
    ">": "< >= ==",
    "<": "> !=",
    ">=": "<",
    "<=": ">",
    "==": "!= <",
    "!=": "== >",
    "&": "|",
    "and": "or",
    "+=": "-= *=",
    "-=": "+=",
    "/=": "*= -=",
    "*=": "/= +=",
}


@dataclass(frozen=True)
class Slip:
    kind: str
    first: int
    last: int
    new: tuple[str, ...]
    """What takes the place of lines `first` to `last`. There are as many, so no line moves."""
    lines: frozenset[int]
    """A place on any of these has found it."""

    def planted(self, source: str) -> str:
        lines = source.split("\n")
        return "\n".join([*lines[: self.first - 1], *self.new, *lines[self.last :]])


def slips_in(source: str) -> list[Slip]:
    lines, tree = source.split("\n"), ast.parse(source)
    found = [*_tokens(source, lines), *_indices(tree, lines), *_whole_lines(tree, lines)]
    return [slip for slip in found if compiles(slip.planted(source))]


def compiles(source: str) -> bool:
    try:
        compile(source, "<slip>", "exec")
    except SyntaxError:
        return False
    return True


def around_gap(source: str, after: int) -> frozenset[int]:
    """The statements just before and just after a missing step."""
    spans = sorted(_spans(ast.parse(source)))
    near = [s for s in spans if s[0] <= after][-1:] + [s for s in spans if s[0] > after][:1]
    return frozenset(line for first, last in near for line in range(first, last + 1))


def _spans(tree: ast.AST) -> Iterator[tuple[int, int]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            body = getattr(node, "body", None)
            yield node.lineno, node.lineno if body else node.end_lineno


def _within(kind: str, lines: list[str], line: int, start: int, end: int, new: str) -> Slip:
    text = lines[line - 1]
    return Slip(kind, line, line, (text[:start] + new + text[end:],), frozenset([line]))


def _tokens(source: str, lines: list[str]) -> Iterator[Slip]:
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.line.lstrip().startswith("def "):
            continue
        where = (lines, token.start[0], token.start[1], token.end[1])
        if token.type == tokenize.NUMBER:
            value = ast.literal_eval(token.string)
            for other in {value + 1, value - 1, value * 10, value + 0.3} - {value}:
                yield _within("constant", *where, str(other))
        elif token.type in (tokenize.OP, tokenize.NAME):
            for other in OPERATORS.get(token.string, "").split():
                yield _within("operator", *where, other)
            if token.string in ("+=", "-=", "*=", "/="):
                yield _within("= for +=", *where, "=")


def _indices(tree: ast.AST, lines: list[str]) -> Iterator[Slip]:
    """One index for another that the function uses, two swapped, or the other axis."""
    subscripts = [node for node in ast.walk(tree) if isinstance(node, ast.Subscript)]
    items = [item for node in subscripts for item in getattr(node.slice, "elts", [node.slice])]
    used = sorted({ast.unparse(item) for item in items if not isinstance(item, ast.Slice)})
    changes = [(item, other) for item in items for other in used if other != ast.unparse(item)]
    for node in subscripts:
        if isinstance(node.slice, ast.Tuple):
            changes.append((node.slice, ", ".join(map(ast.unparse, node.slice.elts[::-1]))))
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == "axis":
            changes.append((node.value, "0" if ast.unparse(node.value) != "0" else "1"))
    for node, new in changes:
        if node.lineno == node.end_lineno:
            yield _within("index", lines, node.lineno, node.col_offset, node.end_col_offset, new)


def _whole_lines(tree: ast.AST, lines: list[str]) -> Iterator[Slip]:
    for node in ast.walk(tree):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not isinstance(node, ast.stmt) or hasattr(node, "body") or is_docstring:
            continue
        first, last = node.lineno, node.end_lineno
        own = lines[first - 1 : last]
        if not isinstance(node, ast.Return):
            gap = Slip("line left out", first, last, ("",) * len(own), frozenset())
            if compiles(without := gap.planted("\n".join(lines))):
                yield Slip(gap.kind, first, last, gap.new, around_gap(without, first))
        numbers = frozenset(range(first, last + 1))
        yield Slip("indentation", first, last, tuple("    " + line for line in own), numbers)
        if node.col_offset > 4:
            moved = tuple(line.removeprefix("    ") for line in own)
            yield Slip("indentation", first, last, moved, numbers)
