"""What a statement may change without binding its name, as far as its syntax tells."""

import ast
import re
from collections.abc import Iterator

from hingelab.sandbox.statements import Statement, Unparsed

WORKS_UNSEEN = re.compile(
    r"""import\ +\* | \b(exec|globals|setattr)\ *\( | \bsys\.path\b | \bos\.(chdir|environ)\b
    | (%|_magic\(.)(run|env|pylab|time|capture|prun|writefile|file|autoreload|cd)\b""",
    re.VERBOSE,
)
REMOVING = frozenset({"remove", "unlink", "rename", "replace", "rmtree", "move"})
QUOTED_NAME = re.compile(r"""["'][\w./-]+["']""")


def removed_files(statement: Statement) -> list[str]:
    """`os.remove("a.npy")`. The names keep their quotes."""
    return QUOTED_NAME.findall(statement.text) if statement.reads & REMOVING else []


def works_unseen(statement: Statement) -> bool:
    """It can supply any name, or a file to import."""
    text = statement.text.removeprefix("%time ")  # which is parsed as the statement that it times
    return not statement.is_function and bool(WORKS_UNSEEN.search(text))


def altered(statement: Statement) -> set[str]:
    """`a[0] = 1`, `a.b = 1` and `global a`."""
    names: set[str] = set()
    for node in _walk(statement):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                names.update(_root(node))
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                names.update(_root(node))
            case ast.Global(names=declared):
                names.update(declared)
    return names


def commanded(statement: Statement) -> set[str]:
    """`a.append(1)` and `update(a)`, whose results are not used."""
    names: set[str] = set()
    for node in _walk(statement):
        match node:
            case ast.Expr(ast.Call(func=ast.Name("print" | "display"))):
                pass
            case ast.Expr(ast.Call() as call):
                names.update(_given_to(call))
    return names


def lent(statement: Statement) -> set[str]:
    """`x = a.pop()`, `x = update(a)` and `alias = a`."""
    names: set[str] = set()
    for node in _walk(statement):
        match node:
            case ast.Call():
                names.update(_given_to(node))
            case ast.Assign(value=value) | ast.For(iter=value):
                names.update(_root(value))
    return names


def _walk(statement: Statement) -> Iterator[ast.AST]:
    return iter(()) if isinstance(statement.node, Unparsed) else ast.walk(statement.node)


def _given_to(call: ast.Call) -> Iterator[str]:
    if isinstance(call.func, ast.Attribute):
        yield from _root(call.func)
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        yield from _root(argument)


def _root(node: ast.AST) -> Iterator[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
