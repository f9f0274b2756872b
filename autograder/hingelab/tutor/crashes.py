"""Says where a run stopped and what the values there were, in the student's own names."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.examples import numbers
from hingelab.tutor.lines import Line, Program, headings_above, is_numpy, root_name
from hingelab.tutor.recording import Recording
from hingelab.tutor.remarks import Remark, listed, quoted
from hingelab.tutor.running import Endless, Stopped

HARMLESS = ("np", "range", "len", "list")


def crash(program: Program, recording: Recording) -> Remark | None:
    error = recording.run.error
    if not recording.failed_at or type(error) is Stopped:
        return None
    line = recording.failed_at[-1]
    if isinstance(error, Endless):
        return _endless(program, recording)
    if isinstance(error, NameError) and (name := re.search(r"'(\w+)'", str(error))):
        return Remark(line, f"This line uses `{name[1]}`, but no line before it gives it a value.")
    if isinstance(error, NotImplementedError):
        return Remark(line, f"`{line.source.name}` stops here: this part is not written yet.")
    node = next(_unfinished(line, line.node, recording), None)
    if node is None:
        return Remark(line, _failed_store(line, recording))
    seen = [_described(line, each, recording) for each in operands_of(node)]
    facts = listed([each for each in seen if each])
    text = f"It stops at {quoted(line, node)}" + (f", where {facts}." if facts else ".")
    return Remark(line, f"{text} {_cause(line, node, recording)}".strip(), node)


def _endless(program: Program, recording: Recording) -> Remark:
    line = recording.failed_at[-1]
    around = [*headings_above(program, program.index(line)), line]
    loops = [each for each in around if each.is_loop]
    if not loops:
        return Remark(line, "It was still on this line when it had run far longer than it needs.")
    loop = max(loops, key=lambda each: recording.turns.get(each.id, 0))
    passes = recording.turns.get(loop.id, 0)
    text = f"This loop was still going after {passes:,} passes on a small example."
    within = {
        name
        for each in program
        if loop in headings_above(program, program.index(each))
        for name in each.writes
    }
    tested = [name for name in loop.reads if name in recording.scopes[loop.id]]
    if loop.text.startswith("while ") and tested and within.isdisjoint(tested):
        text += f" No line in it changes {listed([f'`{name}`' for name in tested], 'or')}."
    return Remark(loop, text)


def _unfinished(line: Line, node: ast.AST, recording: Recording) -> Iterator[ast.expr]:
    """Innermost first, the operations that gave no value on the line's last pass."""
    if isinstance(node, ast.expr) and line.quote(node) in recording.finished[line.id]:
        return
    if not isinstance(node, ast.Lambda | ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            is_target = isinstance(node, ast.Assign | ast.AugAssign) and child is not node.value
            if not is_target:
                yield from _unfinished(line, child, recording)
    if isinstance(
        node, ast.BinOp | ast.Call | ast.Subscript | ast.Compare | ast.Attribute | ast.UnaryOp
    ):
        yield node


def operands_of(node: ast.AST) -> list[ast.expr]:
    operands: list[ast.expr] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.Call) and child is node.func:
            operands += [child.value] if isinstance(child, ast.Attribute) else []
        elif isinstance(child, ast.Tuple | ast.List):
            operands += child.elts
        elif isinstance(child, ast.expr):
            operands.append(child)
    return operands[:3]


def _described(line: Line, node: ast.expr, recording: Recording) -> str:
    event = recording.piece(line, node)
    if event and event.array is not None:
        return f"{quoted(line, node)} {_form(event.array)}"
    return f"{quoted(line, node)} is None" if event and event.value is None else ""


def _form(value: Array) -> str:
    return f"has shape {value.shape}" if value.ndim else f"is {value.item():.4g}"


def _cause(line: Line, node: ast.expr, recording: Recording) -> str:
    error = recording.run.error
    if isinstance(error, OverflowError):
        return "The result is too large for a float: it overflows."
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
        return "In Python, `^` is not a power."
    if isinstance(node, ast.BinOp | ast.Compare) and isinstance(error, ValueError):
        return "Those shapes do not fit together."
    if not isinstance(node, ast.Call):
        return ""
    function = line.quote(node.func)
    if is_numpy(node.func) and function.endswith(("max", "min")) and len(node.args) == 2:
        return f"`{function}` does not compare its two arguments: it takes the second as an axis."
    if function in ("max", "min") and isinstance(error, ValueError) and node.args[1:]:
        return f"Python's own `{function}` compares single numbers, not arrays."
    if isinstance(error, TypeError) and str(error).endswith("is not callable"):
        return f"`{function}` is not a function, but the bracket after it calls it."
    return ""


def _failed_store(line: Line, recording: Recording) -> str:
    """Every expression of the line gave a value, so it failed in what it did with them."""
    node = line.node
    if isinstance(node, ast.Assign | ast.AugAssign):
        target = node.target if isinstance(node, ast.AugAssign) else node.targets[0]
        facts = [*_target(line, target, recording), _described(line, node.value, recording)]
    else:
        facts = [_described(line, each, recording) for each in operands_of(node)]
    seen = listed([each for each in facts if each])
    return f"It stops on this line, where {seen}." if seen else "It stops on this line."


def _target(line: Line, target: ast.expr, recording: Recording) -> list[str]:
    calls = [each for each in ast.walk(target) if isinstance(each, ast.Call)]
    held = None
    if not isinstance(target, ast.Tuple) and all(root_name(each) in HARMLESS for each in calls):
        with suppress(Exception):  # then it is the index that failed
            held = numbers(eval(line.quote(target), {"np": np}, dict(recording.latest)))
    if held is None:
        return [_described(line, each, recording) for each in operands_of(target)]
    form = f"has shape {held.shape}" if held.ndim else "is a single number"
    if held.dtype.kind != "f" and held.ndim and isinstance(recording.run.error, TypeError):
        form = "holds True and False" if held.dtype == bool else "holds whole numbers"
    return [f"{quoted(line, target)} {form}"]
