"""What a line shows without any experiment: a crash, an overflow, a loop, a spoilt input."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from hingelab.checks.exercise import Array, Case
from hingelab.tutor.examples import numbers
from hingelab.tutor.experiments import Lab, changed
from hingelab.tutor.lines import Line, Program, headings_above, is_numpy, python
from hingelab.tutor.recording import Recorder, Recording
from hingelab.tutor.remarks import Remark, listed, quoted
from hingelab.tutor.running import Endless, Stopped
from hingelab.tutor.study import Study

HIDDEN_LOOP = re.compile(r"\b(apply_along_axis|vectorize|frompyfunc|map)\(")


def symptom(study: Study) -> Remark | None:
    """Where the trouble shows, which need not be where it was made."""
    if study.recording.run.error:
        return crash(study.program, study.recording)
    return _not_finite(study) or _accidental_table(study)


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
    seen = [_described(line, each, recording) for each in _operands(node)]
    facts = listed([each for each in seen if each])
    text = f"It stops at {quoted(line, node)}" + (f", where {facts}." if facts else ".")
    return Remark(line, f"{text} {_cause(line, node, recording)}".strip(), node)


def still_looping(lab: Lab, program: Program) -> Remark | None:
    """The outermost loop whose passes grow with the number of examples."""
    few = lab.stages[lab.ordinary - 1][-1].arguments
    many = few | {name: np.concatenate([few[name]] * 2) for name in lab.exercise.vectorized}
    code = lab.runner.compiled(python(program))
    assert code, "the program has run before"
    short, long = (lab.runner.run(code, case).counts for case in (few, many))
    for number, line in enumerate(program, 1):
        repeats = line.is_loop or " for " in line.text or "lambda" in line.text
        if (repeats and long[number] > short[number]) or HIDDEN_LOOP.search(line.text):
            return Remark(line, "This line goes through the examples one at a time.")
    return None


def spoilt_argument(lab: Lab, program: Program) -> Remark | None:
    """The first line after which an argument differs, if it still does at the end."""
    recorder = Recorder(lab.runner, program)
    for example in lab.stages[lab.ordinary - 1]:
        recording = recorder.record(example.arguments)
        for name in changed(example, recording.run.arguments):
            spoilt = recording.run.arguments[list(example.arguments).index(name)]
            for line in program:
                if text := _writes_into(line, name, spoilt, example.arguments, recording):
                    return Remark(line, text)
    return None


def _writes_into(line: Line, name: str, spoilt: Array, case: Case, recording: Recording) -> str:
    for (number, variable), events in recording.values.items():
        if number != line.id or line.is_loop or variable not in line.reads:
            continue
        before = recording.scopes[line.id].get(variable)
        is_shared = isinstance(events[0].value, np.ndarray) and np.shares_memory(
            events[0].value, spoilt
        )
        if (
            is_shared
            and before is not None
            and not np.array_equal(before.flat, events[-1].array.flat)
        ):
            if variable == name:
                return f"This line writes into `{name}` itself, which is the caller's array."
            return f"This line writes into `{variable}`, and so into the caller's `{name}`."
    return ""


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
        name for each in program if loop in headings_above(program, each.id) for name in each.writes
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


def _operands(node: ast.AST) -> list[ast.expr]:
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
    node = line.node
    if not isinstance(node, ast.Assign | ast.AugAssign):
        tested = _described(line, node.test, recording) if hasattr(node, "test") else ""
        return f"It stops on this line, where {tested}." if tested else "It stops on this line."
    target = node.target if isinstance(node, ast.AugAssign) else node.targets[0]
    facts = [_described(line, each, recording) for each in _operands(target)]
    is_plain = not any(
        isinstance(each, ast.Call) and not is_numpy(each) for each in ast.walk(target)
    )
    with suppress(Exception):  # then the index is what failed
        if is_plain and not isinstance(target, ast.Tuple):
            held = numbers(eval(line.quote(target), {"np": np}, dict(recording.latest)))
            kind = (
                " and holds whole numbers"
                if held.dtype.kind != "f" and isinstance(recording.run.error, TypeError)
                else ""
            )
            form = f"has shape {held.shape}" if held.ndim else "is a single number"
            facts = [f"{quoted(line, target)} {form}{kind}"]
    facts.append(_described(line, node.value, recording))
    seen = listed([each for each in facts if each])
    return f"It stops on this line, where {seen}." if seen else "It stops on this line."


def _operations(
    study: Study,
) -> Iterator[tuple[Line, ast.expr, Array, list[tuple[ast.expr, Array]]]]:
    """Each operation that ran, on each pass, with its result and its operands."""
    pieces = study.recording.pieces
    for line in study.program:
        nodes = [n for n in ast.walk(line.node) if isinstance(n, ast.BinOp | ast.Call)]
        for node in reversed(nodes):
            for event in pieces.get((line.id, line.quote(node)), []):
                found = [(o, pieces.get((line.id, line.quote(o)), [])) for o in _operands(node)]
                known = [
                    (o, [e.array for e in events if e.turns == event.turns]) for o, events in found
                ]
                operands = [
                    (o, arrays[0]) for o, arrays in known if arrays and arrays[0] is not None
                ]
                if event.array is not None:
                    yield line, node, event.array, operands


def _not_finite(study: Study) -> Remark | None:
    results = [
        study.recording.values[site][-1].array
        for site in study.returns(study.program[0].source.name)
    ]
    if all(each is None or np.isfinite(each).all() for each in results):
        return None
    for line, node, value, operands in _operations(study):
        if not operands or np.isfinite(value).all() or "inf" in line.quote(node):
            continue
        if not all(np.isfinite(each).all() for _, each in operands):
            continue
        last, given = operands[-1]
        kind = "nan" if np.isnan(value).any() else "-inf" if value.min() == -np.inf else "inf"
        text = f"{quoted(line, node)} gives {kind}"
        if isinstance(node, ast.Call) and "exp" in line.quote(node.func):
            text += f": it overflows, because {quoted(line, last)} reaches {given.max():.4g}"
        elif not given.all():
            text += f", because {quoted(line, last)} {'holds a' if given.ndim else 'is'} 0"
        elif given.min() < 0:
            text += f", where {quoted(line, last)} goes down to {given.min():.4g}"
        return Remark(line, f"{text}.", node)
    return None


def _accidental_table(study: Study) -> Remark | None:
    usual = {milestone.table.shape for milestone in study.example.milestones.values()}
    for line, node, value, operands in _operations(study):
        if isinstance(node, ast.BinOp) and value.ndim == 2 and value.shape not in usual:
            rows = len(value)
            if rows > 1 and {each.shape for _, each in operands} == {(rows,), (rows, 1)}:
                facts = listed(
                    [f"{quoted(line, o)} has shape {each.shape}" for o, each in operands]
                )
                text = f"{facts}, so together they make a {value.shape} table, of every pair."
                return Remark(line, text, node)
    return None
