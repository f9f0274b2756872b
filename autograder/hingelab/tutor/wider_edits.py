"""Edits that change more than a token: another name, other brackets, or a piece that was lost."""

import ast
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.edits import Edit, Scene, is_whole
from hingelab.tutor.lines import Line
from hingelab.tutor.small_edits import token_edits

SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@"}
FUNCTIONS = ("np.exp({})", "np.log({})", "np.sqrt({})", "np.abs({})", "np.sign({})")


def wider_edits(scene: Scene) -> Iterator[Edit]:
    yield from other_names(scene)
    for node, parent in scene.nodes:
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            if not _is_exponent(node, parent):
                single = [name for name, value in scene.arrays.items() if not value.ndim]
                for name in dict.fromkeys([*scene.sizes, *single, "-np.inf"]):
                    yield scene.replaced(node, name, "constant")
        elif isinstance(node, ast.BinOp):
            yield from _brackets(scene, node)
        if (value := _operand(scene, node, parent)) is not None:
            yield from _reshaped(scene, node, value)
            if _is_term(node, parent):
                yield from _completed(scene, node, value)


def other_names(scene: Scene) -> Iterator[Edit]:
    for node, parent in scene.nodes:
        if isinstance(node, ast.Name):
            yield from _names(scene, node, parent)


def storage_edits(scene: Scene) -> Iterator[Edit]:
    """An array that is no copy, or that cannot hold fractions."""
    node = scene.line.node
    if isinstance(node, ast.Assign) and (value := scene.value(node.value)) is not None:
        text = scene.line.quote(node.value)
        if value.ndim and value.dtype.kind != "f":
            yield scene.replaced(node.value, f"np.array({text}, float)", "whole numbers")
        if value.ndim and not isinstance(node.value, ast.BinOp):
            yield scene.replaced(node.value, f"np.copy({text})", "alias")


def repeated_slips(scene: Scene) -> Iterator[Edit]:
    """A misunderstanding shows on every line that has the same expression."""
    later = scene.program[scene.position + 1 :]
    repeated: dict[str, dict[Line, ast.expr]] = {}
    for line in later:
        for node in _repeatable(line) if line.source is scene.line.source else []:
            repeated.setdefault(line.quote(node), {})[line] = node
    own = [node for node in _repeatable(scene.line) if scene.line.quote(node) in repeated]
    if not own:
        return
    for edit in (*token_edits(scene), *storage_edits(scene), *wider_edits(scene)):
        if edit.new_text and edit.focus and edit.focus in own:
            twins = {
                line: replace(line, text=line.spliced(node, edit.new_text))
                for line, node in repeated[scene.line.quote(edit.focus)].items()
            }
            lines = [*edit.lines, *(twins.get(line, line) for line in later)]
            yield replace(edit, stop=len(scene.program), lines=lines, twins=list(twins))


def _repeatable(line: Line) -> list[ast.expr]:
    """A name or a constant comes up everywhere, so it counts only as a whole right-hand side."""
    nodes = [n for n in ast.walk(line.node) if isinstance(n, ast.BinOp | ast.Call | ast.Subscript)]
    return [*nodes, line.node.value] if isinstance(line.node, ast.Assign) else [*nodes]


def lost_terms(scene: Scene) -> Iterator[Edit]:
    """A term or a factor that is one of the student's own variables, or a part of this line."""
    parts = {scene.line.quote(n): scene.value(n) for n, _ in scene.nodes if isinstance(n, ast.Call)}
    known = scene.arrays | {text: value for text, value in parts.items() if value is not None}
    for node, parent in scene.nodes:
        value = _operand(scene, node, parent)
        if value is None or not _is_term(node, parent):
            continue
        for name, other in known.items():
            if other.dtype.kind == "f" and other.shape in ((), value.shape, (*value.shape[:1], 1)):
                for operator in "*/+-":
                    text = f"({scene.line.quote(node)}) {operator} {name}"
                    yield scene.replaced(node, text, "incomplete")


def _is_exponent(node: ast.expr, parent: ast.AST) -> bool:
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and node is parent.right


def _operand(scene: Scene, node: ast.expr, parent: ast.AST) -> Array | None:
    """The value of an expression that could be computed with."""
    is_index = isinstance(parent, ast.Subscript | ast.Slice) or (
        isinstance(parent, ast.Attribute) and parent.attr in ("shape", "size")
    )
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_index or is_stored or isinstance(node, ast.Constant) or _is_exponent(node, parent):
        return None
    return scene.value(node)


def _is_term(node: ast.expr, parent: ast.AST) -> bool:
    """A factor or a sign can be supplied once for a whole product."""
    if isinstance(parent, ast.BinOp):
        return isinstance(parent.op, ast.Add | ast.Sub) or (
            isinstance(parent.op, ast.Div) and node is parent.right
        )
    return not isinstance(parent, ast.UnaryOp)


def _names(scene: Scene, node: ast.Name, parent: ast.AST) -> Iterator[Edit]:
    is_called = isinstance(parent, ast.Call) and node is parent.func
    if is_called or node.id in ("np", "numpy", "math") or _is_exponent(node, parent):
        return
    own = scene.arrays.get(node.id, scene.value(node))
    is_stored = isinstance(node.ctx, ast.Store)
    only_measured = isinstance(parent, ast.Attribute) and parent.attr in ("shape", "size")
    containers = scene.recording.containers
    failed_here = scene.line in scene.recording.failed_at
    for name, other in scene.arrays.items() if own is not None else scene.scope.items():
        fits = own is None or other is None or bool(own.ndim) == bool(other.ndim)
        # A list that has been put into itself is more than NumPy can turn into an array.
        nests = name in containers and not containers.isdisjoint(scene.line.writes)
        if (fits or only_measured or failed_here) and not nests:
            yield scene.replaced(node, name, "name")
    if not is_stored and own is not None and own.ndim:
        for position in scene.counters:
            yield scene.replaced(node, f"{node.id}[{position}]", "index")
        for name, other in scene.arrays.items():
            if other.ndim == 1 and other.dtype.kind in "biu" and name != node.id:
                yield scene.replaced(node, f"{node.id}[{name}]", "index")
    elif not is_stored and is_whole(own, 0):
        for name, other in scene.arrays.items():
            if other.ndim == 1:
                yield scene.replaced(node, f"{name}[{node.id}]", "index")


def _brackets(scene: Scene, node: ast.BinOp) -> Iterator[Edit]:
    quote, outer = scene.line.quote, SYMBOLS.get(type(node.op))
    if isinstance(node.left, ast.BinOp) and outer and (inner := SYMBOLS.get(type(node.left.op))):
        a, b, c = quote(node.left.left), quote(node.left.right), quote(node.right)
        yield scene.replaced(node, f"({a}) {inner} (({b}) {outer} ({c}))", "brackets")
        yield scene.replaced(node, f"(({a}) {outer} ({c})) {inner} ({b})", "brackets")
    if isinstance(node.right, ast.BinOp) and outer and (inner := SYMBOLS.get(type(node.right.op))):
        a, b, c = quote(node.left), quote(node.right.left), quote(node.right.right)
        yield scene.replaced(node, f"(({a}) {outer} ({b})) {inner} ({c})", "brackets")
    if isinstance(node.left, ast.Call) and node.left.args and not isinstance(node.op, ast.MatMult):
        call, first = node.left, node.left.args[0]
        tail = scene.line.text.encode()[call.end_col_offset : node.end_col_offset].decode()
        head = scene.line.text.encode()[call.col_offset : first.col_offset].decode()
        rest = scene.line.text.encode()[first.end_col_offset : call.end_col_offset].decode()
        yield scene.replaced(node, f"{head}({quote(first)}){tail}{rest}", "brackets")


def _reshaped(scene: Scene, node: ast.expr, value: Array) -> Iterator[Edit]:
    text = f"({scene.line.quote(node)})"
    if value.ndim == 1:
        yield scene.replaced(node, f"np.reshape({text}, (-1, 1))", "shape")
    elif value.ndim == 2:
        yield scene.replaced(node, f"np.transpose({text})", "shape")
        if 1 in value.shape:
            yield scene.replaced(node, f"np.ravel({text})", "shape")
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult):
        left, right = scene.line.quote(node.left), scene.line.quote(node.right)
        yield scene.replaced(node, f"np.outer({left}, {right})", "shape")


def _completed(scene: Scene, node: ast.expr, value: Array) -> Iterator[Edit]:
    text = f"({scene.line.quote(node)})"
    if value.dtype == bool:
        yield scene.replaced(node, f"np.logical_not({text})", "sign")
        return
    yield scene.replaced(node, f"-{text}", "sign")
    forms = ["{} + 1", "{} - 1"]
    if value.ndim or value.dtype.kind == "f":
        forms += ["2 * {}", "{} / 2", "{} ** 2", "np.maximum(0, {})", *FUNCTIONS]
        forms += [f"{{}} / {size}" for size in scene.sizes]
    if value.ndim:
        forms += ["np.sum({})", "np.mean({})", "1.0 * ({} > 0)"]
    if value.ndim == 2 and np.size(value) > 1:
        forms += ["np.sum({}, 0)", "np.sum({}, 1)"]
    for form in forms:
        yield scene.replaced(node, form.replace("{}", text), "incomplete")
