"""Mutates every reference solution mechanically, and judges each mutant with the real checks."""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hingelab.checks.catalogue import Function
from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED
from hingelab.checks.verdicts import Verdict
from hingelab.course.authoring.keys import make_keys
from hingelab.course.layout import Course
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.calls import live

ROOT = Path(__file__).resolve().parents[2]

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.And: [ast.Or],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt],
}
FUNCTIONS = {
    "sum": "mean",
    "mean": "sum",
    "max": "min",
    "maximum": "minimum",
    "argmax": "argmin",
    "log": "log2",
    "exp": "exp2",
    "zeros": "ones",
    "sqrt": "square",
    "abs": "positive",
    "sign": "positive",
    "copy": "view",
    "vstack": "hstack",
}

SAME_LENGTH = "X and y have one row for each example."
OVERWRITTEN = "Every entry is overwritten."
LAST_USE = "The probabilities are not needed again."
ZIPPED = "The two sequences are equally long by the exercise's own terms."
# Why each mutant that passes is a right answer too, by exercise and mutated line.
EQUIVALENT = {
    ("numerical_gradient", "gradient = np.ones(x.shape)"): OVERWRITTEN,
    ("svm_loss_naive", "N, C = (len(y), W.shape[1])"): SAME_LENGTH,
    ("svm_loss_naive", "if j != y[i] and violation >= 0:"): "Either rule at the kink is allowed.",
    ("svm_loss_vectorized", "N = len(y)"): SAME_LENGTH,
    ("squared_hinge_loss", "N = len(y)"): SAME_LENGTH,
    ("softmax_loss_naive", "N, C = (len(y), W.shape[1])"): SAME_LENGTH,
    ("softmax_loss_vectorized", "N = len(y)"): SAME_LENGTH,
    ("softmax_loss_naive", "slopes = probabilities.view()"): LAST_USE,
    ("softmax_loss_vectorized", "slopes = probabilities.view()"): LAST_USE,
    ("minibatch_descent", "for batch, rate in zip(batches, rates, strict=False):"): ZIPPED,
    ("grid_search", "table = np.ones((len(rates), len(regs)))"): OVERWRITTEN,
    ("grid_search", "if accuracy >= best_score:"): "Any of the tied trials may be kept.",
    ("count_confusions", "for true, predicted in zip(y_true, y_predicted, strict=False):"): ZIPPED,
}


@dataclass(frozen=True)
class Mutant:
    exercise: str
    change: str
    """The line as it now reads, or the one that was dropped."""
    function: Function


def variations(node: ast.AST, names: Sequence[str]) -> Iterator[ast.AST]:
    """What may stand in the place of one node."""
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (replaced(node, op=op()) for op in OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=[old]):
            yield from (replaced(node, ops=[op()]) for op in OPERATORS.get(type(old), []))
        case ast.UnaryOp(operand=operand) | ast.Attribute(attr="T", value=operand):
            yield operand
        case ast.Attribute(attr=attr) if attr in FUNCTIONS:
            yield replaced(node, attr=FUNCTIONS[attr])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.keyword(arg="axis"):
            yield replaced(node, value=ast.Constant(None))
        case ast.Name(id=name, ctx=ast.Load()) if name in names:
            # Its neighbours in order of appearance: all pairs would mostly be errors of shape.
            at = names.index(name)
            for other in dict.fromkeys([names[at - 1], names[(at + 1) % len(names)]]):
                yield replaced(node, id=other)
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
            if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
                yield replaced(node, left=right, right=left)
        case ast.AugAssign():
            yield ast.Assign([node.target], node.value, lineno=0)
    if isinstance(node, ast.stmt):
        yield ast.Pass()


def replaced(node: ast.AST, **fields: Any) -> ast.AST:
    twin = copy(node)
    vars(twin).update(fields)
    return twin


def with_one_change(node: ast.AST, names: Sequence[str]) -> Iterator[ast.AST]:
    """Copies of a node, each with one variation somewhere inside."""
    for field, value in ast.iter_fields(node):
        children: Any = value if isinstance(value, list) else [value]
        for at, child in enumerate(children):
            if isinstance(child, ast.AST) and not isinstance(child, ast.arguments):
                for new in (*variations(child, names), *with_one_change(child, names)):
                    changed = [*children[:at], new, *children[at + 1 :]]
                    yield replaced(node, **{field: changed if children is value else new})


def mutants_of(definition: ast.FunctionDef) -> Iterator[Mutant]:
    if ast.get_docstring(definition):
        definition.body.pop(0)
    assigned = [
        node.id
        for node in ast.walk(definition)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    names = list(dict.fromkeys([*(each.arg for each in definition.args.args), *assigned]))
    original = ast.unparse(definition)
    for source in dict.fromkeys(map(ast.unparse, with_one_change(definition, names))):
        lines = zip(original.splitlines(), source.splitlines(), strict=False)
        for old, new in [(old.strip(), new.strip()) for old, new in lines if old != new][:1]:
            namespace: dict[str, Any] = {"np": np}
            exec(compile(source, "mutant", "exec"), namespace)
            change = f"without {old}" if new == "pass" else new
            yield Mutant(definition.name, change, namespace[definition.name])


def mutants_in(course: Course, assignment_id: str) -> Iterator[Mutant]:
    source = Assignment.read(course.source(assignment_id))
    for cell in source.cells:
        if cell.kind == "code" and cell.grading.get("solution"):
            for node in ast.parse(cell.source).body:
                if isinstance(node, ast.FunctionDef) and node.name in source.points:
                    yield from mutants_of(node)


def judged(course: Course) -> list[tuple[Mutant, Verdict]]:
    pairs = []
    for assignment_id in course.assignment_ids():
        keys = make_keys(course, assignment_id, PRACTICE_SEED)
        pairs += [(mutant, keys[mutant.exercise]) for mutant in mutants_in(course, assignment_id)]
    return [(mutant, judge(key, live(mutant.function), 1)) for mutant, key in pairs]


def survivors(results: Sequence[tuple[Mutant, Verdict]]) -> list[tuple[str, str]]:
    return [(m.exercise, m.change) for m, verdict in results if verdict.status == "passed"]
