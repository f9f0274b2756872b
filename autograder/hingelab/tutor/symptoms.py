"""What a line shows without any experiment: a crash, an overflow, a loop, a spoilt input."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.crashes import crash, operands_of
from hingelab.tutor.experiments import Lab
from hingelab.tutor.lines import Line, Program
from hingelab.tutor.recording import Recorder, Recording, Site
from hingelab.tutor.remarks import Remark, listed, quoted
from hingelab.tutor.study import Study

HIDDEN_LOOP = re.compile(r"\b(apply_along_axis|vectorize|frompyfunc|map)\(")
Operands = list[tuple[ast.expr, Array]]


def symptom(study: Study) -> Remark | None:
    """Where the trouble shows, which need not be where it was made."""
    if study.recording.run.error:
        seen, label = crash(study.program, study.recording), study.example.label
        # The verdict quotes the smallest example, whose lengths of 1 tell the axes apart less well.
        if seen and "has shape" in seen.text and label != study.standing.failures[study.part].label:
            return replace(seen, text=f"{label}, {seen.text[0].lower()}{seen.text[1:]}")
        return seen
    return _not_finite(study) or accidental_table(study)


def still_looping(lab: Lab, program: Program) -> Remark | None:
    """The outermost loop whose passes grow with the number of examples."""
    few, many = lab.cases[-2:]  # the last repeats the rows of the one before it
    code = lab.compiled(program)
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
        for name in lab.changed(example, recording.run):
            spoilt = recording.run.arguments[list(example.arguments).index(name)]
            for line in program:
                if own := _written_into(line, spoilt, recording):
                    through = f"`{own}`, and so into " if own != name else ""
                    return Remark(line, f"This line writes into {through}the caller's `{name}`.")
    return None


def _written_into(line: Line, argument: Array, recording: Recording) -> str:
    """The name under which a line changes an argument's numbers, if it does."""
    for name in [name for name in line.writes if name in line.reads or line.text[:3] == "np."]:
        for event in recording.values.get(Site(line.id, name), [])[-1:]:
            before = recording.scopes[line.id].get(name)
            is_shared = isinstance(event.value, np.ndarray) and np.may_share_memory(
                event.value, argument
            )
            if is_shared and not np.array_equal(np.array(before).flat, np.array(event.array).flat):
                return name
    return ""


def _operations(study: Study) -> Iterator[tuple[Line, ast.expr, Array, Operands]]:
    """Each operation that ran, on each pass, with its result and its operands."""

    def by_pass(line: Line, node: ast.expr) -> dict[tuple[int, ...], Array]:
        events = study.recording.pieces.get(Site(line.id, line.quote(node)), [])
        return {event.turns: event.array for event in events if event.array is not None}

    for line in study.program:
        nodes = [node for node in ast.walk(line.node) if isinstance(node, ast.BinOp | ast.Call)]
        for node in reversed(nodes):
            known = [(operand, by_pass(line, operand)) for operand in operands_of(node)]
            for turns, value in by_pass(line, node).items():
                operands = [(each, values[turns]) for each, values in known if turns in values]
                yield line, node, value, operands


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
        if not all(each.size and np.isfinite(each).all() for _, each in operands):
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


def accidental_table(study: Study) -> Remark | None:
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
