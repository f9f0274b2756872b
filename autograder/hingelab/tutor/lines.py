"""A student's code as a list of statements, one to a line, which is easy to vary and to run."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

CLAUSES = ("else:", "elif ", "except", "finally:")
"""These go on with the statement above them."""


@dataclass(frozen=True)
class Source:
    """One function, as the student wrote it."""

    name: str
    cell: str
    first_line: int
    """Within that cell, or within the `.py` file."""
    text: str


@dataclass(frozen=True, eq=False)
class Line:
    """A simple statement or the heading of a block, without comments and in standard spacing."""

    id: int
    """Its position in the student's own program. It stays the same through edits."""
    depth: int
    text: str
    origin: ast.stmt
    """The statement as written, which knows its line numbers."""
    source: Source
    added: bool = False

    @property
    def node(self) -> ast.stmt:
        return _parsed(self.text)

    @property
    def is_loop(self) -> bool:
        return self.text.startswith(("for ", "while "))

    @property
    def is_heading(self) -> bool:
        return self.text.endswith(":")

    @property
    def reads(self) -> list[str]:
        """In the order of the text. Writing into part of a variable, or adding to it, reads it."""
        return _reads(self.text)

    @property
    def writes(self) -> list[str]:
        return _writes(self.text)

    def quote(self, node: ast.expr) -> str:
        return self.text.encode()[node.col_offset : node.end_col_offset].decode()

    def spliced(self, node: ast.expr, text: str) -> str:
        own = self.text.encode()
        return own[: node.col_offset].decode() + text + own[node.end_col_offset :].decode()


Program = Sequence[Line]


def python(program: Program) -> str:
    return "\n".join(" " * line.depth + line.text for line in program)


def end_of(program: Program, start: int) -> int:
    """The position after a statement, its block and any `else`."""
    depth = program[start].depth
    for position in range(start + 1, len(program)):
        line = program[position]
        if line.depth < depth or (line.depth == depth and not line.text.startswith(CLAUSES)):
            return position
    return len(program)


def headings_above(program: Program, position: int) -> list[Line]:
    """The blocks that hold a line, outermost first."""
    headings: list[Line] = []
    depth = program[position].depth
    for line in reversed(program[:position]):
        if line.depth < depth:
            headings.insert(0, line)
            depth = line.depth
    return headings


def written_by(program: Program, start: int) -> list[str]:
    """The names that a simple statement writes, or that the body of a block does."""
    if not program[start].is_heading:
        return program[start].writes
    body = program[start + 1 : end_of(program, start)]
    return list(dict.fromkeys(name for line in body if not line.is_heading for name in line.writes))


def root_name(node: ast.expr) -> str:
    """`dW` for `dW[:, j]`, `dW.T` or `dW.sum()`."""
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_numpy(node: ast.expr) -> bool:
    return root_name(node) in ("np", "numpy")


@lru_cache(maxsize=2048)
def _parsed(text: str) -> ast.stmt:
    if text.startswith("elif "):
        text = "if  " + text[4:]  # the columns stay as they were
    try:
        return ast.parse(text + " pass" if text.endswith(":") else text).body[0]
    except SyntaxError:  # `else:` and the like hold nothing to read or vary
        return ast.Pass()


@lru_cache(maxsize=2048)
def _reads(text: str) -> list[str]:
    node = _parsed(text)
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    updated = [root_name(node.target)] if isinstance(node, ast.AugAssign) else []
    in_order = [name.id for name in sorted(names, key=lambda name: name.col_offset)]
    return list(dict.fromkeys(updated + in_order))


@lru_cache(maxsize=2048)
def _writes(text: str) -> list[str]:
    match _parsed(text):
        case ast.Assign(targets=targets):
            written = [each for target in targets for each in _unpacked(target)]
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target) | ast.For(target=target):
            written = list(_unpacked(target))
        case ast.Expr(value=ast.Call() as call) if is_numpy(call):
            written = [each.value for each in call.keywords if each.arg == "out"] or call.args[:1]
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            written = [method]
        case _:
            written = []
    return [name for name in dict.fromkeys(map(root_name, written)) if name]


def _unpacked(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from _unpacked(each)
    else:
        yield target
