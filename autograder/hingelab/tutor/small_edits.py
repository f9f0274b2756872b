"""Edits of one token: an operator, a constant, an index, an axis, a function or a name."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from hingelab.tutor.edits import Edit, Scene, is_whole
from hingelab.tutor.lines import is_numpy

ARITHMETIC = ("+", "-", "*", "/")
OTHER_OPERATORS = {"*": ["@"], "&": ["|"], "|": ["&"], "^": ["&", "|"], "/": ["//"]}
COMPARISONS = ("<", ">", "==", "!=", "<=", ">=")
OPERATOR = re.compile(r"\*\*|//|[<>=!]=|[-+*/@%&|^<>]|\b(?:and|or|not in|in|is not|is)\b")
FAMILIES = [
    ("sum", "mean", "max", "min", "prod"),
    ("max", "maximum", "minimum"),
    ("min", "minimum", "maximum"),
    ("amax", "amin", "maximum", "sum"),
    ("argmax", "argmin", "max", "min"),
    ("exp", "log"),
    ("log2", "log10", "log1p", "log"),
    ("zeros", "ones", "empty"),
    ("zeros_like", "ones_like", "empty_like", "copy"),
    ("dot", "outer", "multiply", "matmul"),
    ("abs", "sign", "sqrt", "square"),
    ("hstack", "vstack", "column_stack"),
    ("any", "all"),
    ("append", "extend"),
]
MOST_EXCHANGED = 6
ALONG_AXES = ("sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "norm", "reduce")


def token_edits(scene: Scene) -> Iterator[Edit]:
    yield from _assignments(scene)
    for node, parent in scene.nodes:
        match node:
            case ast.BinOp():
                yield from _arithmetic(scene, node, parent)
            case ast.Compare():
                yield from _operators(scene, node, node.left, node.comparators[0], COMPARISONS)
            case ast.BoolOp():
                yield from _operators(scene, node, node.values[0], node.values[1], ("and", "or"))
            case ast.UnaryOp():
                yield scene.replaced(node, scene.line.quote(node.operand), "sign")
                yield scene.replaced(node, f"-({scene.line.quote(node.operand)})", "sign")
            case ast.Constant():
                yield from _constants(scene, node, parent)
            case ast.Subscript():
                yield from _indices(scene, node)
            case ast.Call():
                yield from _calls(scene, node)
            case ast.Tuple() if not isinstance(parent, ast.Subscript):
                yield from _exchanges(scene, node)
            case ast.Attribute(attr="T"):
                yield scene.replaced(node, scene.line.quote(node.value), "shape")
            case ast.Name() if is_whole(scene.value(node), 0) or node.id in scene.counters:
                for name in dict.fromkeys(scene.counters + scene.sizes + scene.positions):
                    yield scene.replaced(node, name, "name")


def _exchanges(scene: Scene, node: ast.Tuple) -> Iterator[Edit]:
    for first, second in combinations(range(min(len(node.elts), MOST_EXCHANGED)), 2):
        items = [scene.line.quote(item) for item in node.elts]
        items[first], items[second] = items[second], items[first]
        yield scene.replaced(node, f"({', '.join(items)})", "order")


def _assignments(scene: Scene) -> Iterator[Edit]:
    line, node = scene.line, scene.line.node
    if isinstance(node, ast.Assign) and scene.value(node.value) is not None:
        yield scene.replaced(node.value, f"-({line.quote(node.value)})", "sign")
    if isinstance(node, ast.Assign) and len(node.targets) == 1:
        target, value = line.quote(node.targets[0]), line.quote(node.value)
        if not isinstance(node.targets[0], ast.Tuple) and set(line.writes) <= scene.scope.keys():
            for operator in ARITHMETIC:
                yield scene.rewritten(f"{target} {operator}= ({value})", "overwrites")
    elif isinstance(node, ast.AugAssign):
        target, value = line.quote(node.target), line.quote(node.value)
        own = line.text[len(target) :].split()[0][:-1]
        for operator in (*ARITHMETIC, ""):
            yield scene.rewritten(f"{target} {operator}= ({value})", "assignment")
        yield scene.rewritten(f"{target} = {target} {own} ({value})", "in place")
        if isinstance(node.target, ast.Subscript) and own in ("+", "-"):
            array, index = line.quote(node.target.value), line.quote(node.target.slice)
            yield scene.rewritten(f"np.add.at({array}, np.s_[{index}], {own}({value}))", "repeats")
    elif isinstance(node, ast.Continue | ast.Break):
        yield scene.rewritten("break" if isinstance(node, ast.Continue) else "continue", "jump")
    elif isinstance(node, ast.Expr):
        yield scene.rewritten(f"return {line.text}", "unused")
        for name in [name for name in line.reads if name in scene.scope][:2]:
            yield scene.rewritten(f"{name} = {line.text}", "unused")


def _arithmetic(scene: Scene, node: ast.BinOp, parent: ast.AST) -> Iterator[Edit]:
    left, right = (f"({scene.line.quote(each)})" for each in (node.left, node.right))
    own = _operator(scene, node.left, node.right).group()
    others = [*ARITHMETIC, *OTHER_OPERATORS.get(own, [])]
    # Only a small constant may become an exponent: a large power is one step that never ends.
    if isinstance(node.right, ast.Constant) and node.right.value in (0.5, 1, 2, 3):
        others.append("**")
    yield from _operators(scene, node, node.left, node.right, others)
    if any(isinstance(each, ast.BinOp) for each in (parent, node.left, node.right)):
        for other in others:
            if other != own:
                yield scene.replaced(node, f"{left} {other} {right}", "operator")
    if own in ("-", "/", "@"):
        yield scene.replaced(node, f"{right} {own} {left}", "order")
    yield scene.replaced(node, left, "extra")
    yield scene.replaced(node, right, "extra")


def _operator(scene: Scene, left: ast.expr, right: ast.expr) -> re.Match[str]:
    start = len(scene.line.text.encode()[: left.end_col_offset].decode())
    found = OPERATOR.search(scene.line.text, start)
    assert found, "an operator stands between two operands"
    return found


def _operators(
    scene: Scene,
    node: ast.expr,
    left: ast.expr,
    right: ast.expr,
    others: Sequence[str],
) -> Iterator[Edit]:
    found, text = _operator(scene, left, right), scene.line.text
    kind = "comparison" if isinstance(node, ast.Compare) else "operator"
    for other in others:
        yield scene.rewritten(text[: found.start()] + other + text[found.end() :], kind, node)


def _constants(scene: Scene, node: ast.Constant, parent: ast.AST) -> Iterator[Edit]:
    own = node.value
    if isinstance(own, bool):
        yield scene.replaced(node, str(not own), "constant")
    elif isinstance(own, int | float):
        others = [0, 1, 2, -1, own - 1, own + 1]
        is_axis = isinstance(parent, ast.keyword) and parent.arg == "axis"
        if not is_axis and not isinstance(parent, ast.Subscript | ast.Slice):
            others += [0.5, own / 2, own * 2, own / 10]
        for other in dict.fromkeys(others):
            if other != own:
                text = repr(float(other) if isinstance(own, float) else other)
                yield scene.replaced(node, text, "axis" if is_axis else "constant")


def _indices(scene: Scene, node: ast.Subscript) -> Iterator[Edit]:
    quote = scene.line.quote
    items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [quote(item) for item in items]
    others = [texts[::-1], [":", *texts], texts[1:], texts[:-1]]
    for position, item in enumerate(items):
        value = scene.value(item)
        if isinstance(item, ast.Slice):
            options = [":", ":-1", "1:", *scene.counters, *scene.index_arrays()]
        elif value is not None and value.ndim:
            options = [":", *scene.index_arrays()]
            options += [f"~({texts[position]})"] if value.dtype == bool else []
        else:
            options = [":", *scene.counters, *scene.positions]
            options += [f"{texts[position]} + 1", f"{texts[position]} - 1"]
        others += [[*texts[:position], each, *texts[position + 1 :]] for each in options]
    if len(items) == 1:
        others += [[each, *texts] for each in (*scene.counters, *scene.index_arrays())]
        others += [[*texts, each] for each in (*scene.counters, *scene.index_arrays())]
    for other in others:
        if other:
            yield scene.replaced(node, f"{quote(node.value)}[{', '.join(other)}]", "index")
    yield scene.replaced(node, quote(node.value), "index")


def _calls(scene: Scene, node: ast.Call) -> Iterator[Edit]:
    quote = scene.line.quote
    function = quote(node.func)
    owner, _, name = function.rpartition(".")
    given = [quote(each) for each in node.args]
    named = {each.arg: quote(each.value) for each in node.keywords}
    if None in named or any(isinstance(e, ast.Starred | ast.GeneratorExp) for e in node.args):
        return

    def call(kind: str, function: str, given: list[str], named: dict[str | None, str]) -> Edit:
        arguments = given + [f"{keyword}={value}" for keyword, value in named.items()]
        return scene.replaced(node, f"{function}({', '.join(arguments)})", kind)

    is_method = bool(owner) and owner not in ("np", "numpy", "math") and not is_numpy(node.func)
    if owner in ("", "math") and name in ("sum", "max", "min", "exp", "log", "sqrt"):
        yield call("plain python", f"np.{name}", given, named)
    for other in dict.fromkeys(each for family in FAMILIES if name in family for each in family):
        is_builtin = not owner and other in ("sum", "max", "min", "abs")
        prefix = f"{owner}." if owner and owner != "math" else "" if is_builtin else "np."
        yield call("function", prefix + other, given, named)
    if name in ALONG_AXES or "axis" in named:
        operand = given[: 0 if is_method else 1] if name in ALONG_AXES else given
        for axis in ("None", "0", "1"):
            yield call("axis", function, operand, {"axis": axis})
            yield call("axis", function, operand, {"axis": axis, "keepdims": "True"})
    for first in range(len(given) - 1):
        swapped = [*given[:first], given[first + 1], given[first], *given[first + 2 :]]
        yield call("order", function, swapped, named)
    if len(given) > 1:
        yield call("extra", function, given[1:], named)
        yield call("extra", function, given[:-1], named)
    for keyword in named:
        yield call("extra", function, given, {k: v for k, v in named.items() if k != keyword})
    if owner and len(given) == 1 and name == "dot":
        yield scene.replaced(node, f"np.dot({given[0]}, {owner})", "order")
    for inner in [owner] if owner and not is_numpy(node.func) else given[:2]:
        yield scene.replaced(node, inner, "extra")
