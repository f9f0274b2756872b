"""Splits a cell into top-level statements, with the global names that each binds and reads."""

import __future__

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType

from hingelab.sandbox.sources import filename_of

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEMO_MAGIC = re.compile(r"\s*%%demo\b.*\n?")
WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(?:time|capture|prun|demo)\b.*|^%time +(?=\w)", re.MULTILINE)
CONTINUED_MAGIC = re.compile(r"^[ \t]*[!%](?:.*\\\n)+.*", re.MULTILINE)
BLOCK_START = re.compile(r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
CACHED_CELLS = 1_000  # The fork server parses the course's cells, which most notebooks keep.


@dataclass(frozen=True)
class Unparsed:
    """A block with a syntax error."""

    text: str
    message: str
    line: int


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    """By which the course's statements are known wherever they move."""
    filename: str
    node: ast.stmt | ast.Module | Unparsed
    code: CodeType | None = None

    @property
    def is_demo(self) -> bool:
        return isinstance(self.node, ast.Module)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, FUNCTIONS)

    @cached_property
    def only_defines(self) -> bool:
        """It calls nothing, so it takes no time and changes nothing but its own name."""
        node = self.node
        if not isinstance(node, FUNCTIONS):
            return False
        return not node.decorator_list and not _holds(node.args, ast.Call)

    @cached_property
    def is_quick(self) -> bool:
        if isinstance(self.node, ast.Assign | ast.AnnAssign | ast.Delete):
            return not _holds(self.node, ast.Call)
        return self.is_import or isinstance(self.node, (*FUNCTIONS, ast.ClassDef))

    @cached_property
    def binds(self) -> frozenset[str]:
        if isinstance(self.node, Unparsed):
            return frozenset(re.findall(r"(?m)^[ \t]*def\s+(\w+)", self.text))
        if self.is_demo:
            return frozenset(map(_among_demos, _bound(self.node)))
        return frozenset(_bound(self.node))

    @cached_property
    def reads(self) -> frozenset[str]:
        """With the names of attributes too, which does no harm and is quick to find."""
        names = set(_names(self.code)) if self.code else set()
        if names & {"get_ipython", "my_function"}:  # a magic's code, or the name, is still text
            names.update(re.findall(r"\w+", self.text))
        if isinstance(self.node, ast.Module):
            names.update(map(_among_demos, names - set(_bound(self.node))))
        return frozenset(names)


def _among_demos(name: str) -> str:
    """Demonstrations share their variables with each other alone."""
    return f"demo:{name}"


def _holds(node: ast.AST, kind: type) -> bool:
    return any(isinstance(each, kind) for each in ast.walk(node))


def _bound(statement: ast.AST) -> Iterator[str]:
    pending: list[ast.AST] = [statement]  # and no recursion, which a long `elif` chain would break
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Name(ctx=ast.Store() | ast.Del()):
                yield node.id
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case _ if not isinstance(node, (*COMPREHENSIONS, ast.Lambda)):
                pending += ast.iter_child_nodes(node)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@lru_cache(CACHED_CELLS)
def statements_of(source: str, lazy_annotations: bool = False) -> tuple[Statement, ...]:
    filename, lines = filename_of(source), source.split("\n")
    flags = __future__.annotations.compiler_flag if lazy_annotations else 0
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    statements = []
    for node in (nodes := _parsed(source)):
        if isinstance(node, Unparsed):
            statements.append(Statement(node.text, filename, node))
            continue
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        try:
            if isinstance(node, ast.Expr) and node is nodes[-1]:  # the cell's result
                code = compile(ast.Expression(node.value), filename, "eval", flags)
            else:
                code = compile(ast.Module([node], []), filename, "exec", flags)
        except UNPARSABLE as error:
            statements.append(Statement(text, filename, _unparsed(text, error, 0)))
        else:
            statements.append(Statement(text, filename, node, code))
    return tuple(statements)


@lru_cache(CACHED_CELLS)
def demo_statement(source: str) -> Statement:
    """A `%%demo` cell is run whole."""
    filename = filename_of(source)
    try:
        node = ast.parse(WRAPPING_MAGIC.sub(r"\1", source))
        return Statement(source, filename, node, compile(node, filename, "exec"))
    except UNPARSABLE:
        return Statement(source, filename, ast.Module([], []))


def nodes_of(source: str) -> list[ast.stmt]:
    """The statements that can be parsed, numbered by the lines of `source`. Do not change them."""
    return [node for node in _parsed(source) if isinstance(node, ast.stmt)]


@lru_cache(CACHED_CELLS)
def _parsed(source: str) -> tuple[ast.stmt | Unparsed, ...]:
    try:
        return tuple(_parse(source).body)
    except UNPARSABLE:
        return tuple(_salvaged(source))


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        source = WRAPPING_MAGIC.sub(r"\1", source)
    try:
        return ast.parse(source)
    except SyntaxError:
        return ast.parse(_without_magics(source))


def _without_magics(source: str) -> str:
    """IPython's translation, with the lines that it drops put back."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    def on_one_line(magic: re.Match[str]) -> str:
        return magic[0].replace("\\\n", " ") + "\n" * magic[0].count("\n")

    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        python: str = TransformerManager().transform_cell(CONTINUED_MAGIC.sub(on_one_line, source))
    except Exception:  # IPython gives up in several ways, and Python's own error says more
        return source
    return "\n" * blank_lines + python


def _salvaged(source: str) -> Iterator[ast.stmt | Unparsed]:
    """Parse each unindented block alone, so that a syntax error costs only its own function."""
    lines_before, decorators = 0, ""
    for block in BLOCK_START.split(source):
        if block.startswith("@"):
            decorators += block
            continue
        block, decorators = decorators + block, ""
        try:
            yield from ast.increment_lineno(_parse(block), lines_before).body
        except UNPARSABLE as error:
            yield _unparsed(block, error, lines_before)
        lines_before += block.count("\n")


def _unparsed(text: str, error: Exception, lines_before: int) -> Unparsed:
    message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    return Unparsed(text, message, lines_before + (getattr(error, "lineno", None) or 1))
