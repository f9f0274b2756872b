"""Says what an experiment showed, in the student's names, and without the mended code."""

import ast
import re
from dataclasses import replace

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.examples import ORDINARY, close
from hingelab.tutor.lines import Line, headings_above
from hingelab.tutor.recording import RETURNED, Site
from hingelab.tutor.remarks import Remark, listed, numbers_of, quoted
from hingelab.tutor.repairs import Repair
from hingelab.tutor.study import Study

TOLERANCE = 1e-6
POINTERS = {
    "operator": "Look at the operator in {focus}.",
    "comparison": "Look at the comparison {focus}.",
    "sign": "Look at the sign of {focus}.",
    "constant": "Look at the {focus} on this line.",
    "axis": "Look at the axis in {focus}, and at the shape that it leaves.",
    "index": "Look at what {focus} picks out.",
    "name": "Is {focus} the one that you mean here?",
    "function": "Does {focus} call the function that you mean?",
    "plain python": "{focus} uses one of Python's own functions, which treat arrays and large "
    "numbers differently from NumPy's.",
    "order": "Look at the order within {focus}.",
    "extra": "Does every part of {focus} belong there?",
    "brackets": "Look at what is worked out first in {focus}.",
    "shape": "Look at the shape of {focus}.",
    "incomplete": "Look at {focus}: a term, a factor or an operation is missing there.",
    "whole numbers": "{focus} can hold only whole numbers or True and False, so what is stored "
    "in it later is changed to fit.",
    "alias": "This makes no copy of {focus}, so a change under one name shows under the other.",
    "overwrites": "Each time it runs, this line throws away what `{name}` held.",
    "assignment": "Look at how this line combines the new value with the old.",
    "in place": "This line changes the array itself, under every name that it has.",
    "repeats": "An index that comes up several times is updated only once by this line.",
    "jump": "Look at how much of the loop this line skips.",
    "unused": "This line works out a value, and then does nothing with it.",
    "too deep": "Look at its indentation: should it stand inside the block of line {block}?",
    "too shallow": "Look at its indentation: it stands outside the block above it.",
    "once": "Look at where it stands: before the loop below, and not in it.",
    "too early": "Look at the order of this line and those after it.",
    "harmful": "What is this line for? It spoils a value that the lines below need.",
    "unguarded": "This loop treats all its passes alike, but one of them should not count.",
}


def on_repair(study: Study, repair: Repair, briefly: bool = False) -> Remark:
    """`briefly` leaves out how far the work is right."""
    edit, line = repair.edit, repair.edit.blamed
    if edit.kind == "missing":
        return Remark(line, _missing(study, repair))
    around = headings_above(study.program, study.positions[line.id])
    pointer = POINTERS[edit.kind].format(
        focus=quoted(line, edit.focus) if edit.focus else "",
        name="".join(line.writes[:1]),
        block=around[-1].origin.lineno,
    )
    if edit.kind == "operator" and isinstance(edit.focus, ast.BinOp):
        pointer = _between(line, edit.focus)
    if edit.kind == "index" and isinstance(edit.focus, ast.Name):
        pointer = f"Is it `{edit.focus.id}` itself that you need, or is an index missing?"
    if isinstance(edit.focus, ast.Name) and edit.focus.id not in study.recording.scopes[line.id]:
        work = study.lab.runner.work
        if edit.focus.id in work.data or edit.focus.id in work.shared:
            pointer = f"`{edit.focus.id}` is a variable of your notebook, not of this function."
    right = [] if briefly else study.right_inputs(line, repair.recording)
    sentences = [right_so_far(right), _effect(study, repair), pointer]
    if edit.twins:
        numbers = numbers_of(edit.twins, line)
        sentences.append(f"The same goes for line{'s' if numbers[1:] else ''} {listed(numbers)}.")
    return Remark(line, " ".join(filter(None, sentences)), edit.focus)


def _between(line: Line, node: ast.BinOp) -> str:
    left, right = node.left, node.right
    while isinstance(left, ast.BinOp):
        left = left.right
    while isinstance(right, ast.BinOp):
        right = right.left
    return f"Look at the operator between {quoted(line, left)} and {quoted(line, right)}."


def on_rival(study: Study, repair: Repair, rival: Repair) -> Remark:
    """A second line at which the same thing could be mended."""
    if repair.edit.kind == rival.edit.kind == "missing":
        name = rival.edit.lines[0].writes[0]
        text = f"The missing step would work just as well after this line, as a change of `{name}`."
        return Remark(rival.edit.blamed, text)
    remark = on_repair(study, rival, briefly=True)
    [number] = numbers_of([repair.edit.blamed], remark.line)
    instead = f"A change here would do in place of one at line {number}."
    return replace(remark, text=f"{instead} {remark.text}")


def right_so_far(names: list[str]) -> str:
    shown = [f"`{name}`" for name in dict.fromkeys(names)][-3:]
    return f"{listed(shown)} {'are' if shown[1:] else 'is'} right." if shown else ""


def subject(study: Study, site: Site) -> str:
    if not site.name.startswith(RETURNED):
        return f"`{site.name}`"
    number = site.name.removeprefix(RETURNED).strip()
    order = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
    return f"the {order[int(number)]} value returned" if number else "the value returned"


def contrast(study: Study, site: Site, wanted: Array, shape: tuple[int, ...] | None = None) -> str:
    """How a variable differs from what it should be, as the rest of a sentence about it."""
    got, own = study.recording.tables[site], study.recording.values[site][0].array
    assert own is not None, "it has a table"
    if shape is not None and shape != own.shape:
        has = f"has shape {own.shape}" if own.ndim else "is a single number"
        return f"{has}, where {f'shape {shape}' if shape else 'a single number'} is needed"
    if got.shape != wanted.shape:
        return ""
    if not np.isfinite(got[~study.recording.skipped(site)]).all():
        return "holds inf or nan" if own.ndim else "is not a finite number"
    if got.size == own.size:  # a single pass, as in a helper that is called once
        got, wanted = got.reshape(own.shape), wanted.reshape(own.shape)
    compared = ~(np.isnan(got) | np.isnan(wanted))
    wrong = compared & ~close(got, wanted, TOLERANCE)
    if not wrong.any():
        return ""
    everywhere = " in every entry" if own.ndim else " on every pass" if got.ndim else ""
    if relation := _relation(got[compared], wanted[compared], everywhere):
        return relation
    if not got.ndim:
        return f"is {got:.4g}, where {wanted + 0:.4g} is needed"
    if not own.ndim:
        return _on_passes(wrong.sum(), compared.sum())
    if wrong.ndim == 2 and min(wrong.shape) > 1 and (wrong.sum(axis=1) == 1).all():
        return "is wrong in one entry" + (" of each row" if own.ndim == 2 else " on each pass")
    if np.array_equal(wrong, got < 0) and not wrong.all():
        return "is wrong just where it is negative"
    if got.ndim > own.ndim:
        passes = wrong.reshape(-1, own.size).any(axis=1).sum()
        return _on_passes(passes, len(study.recording.values[site]))
    if wrong.all():
        return "is wrong in every entry"
    return f"is wrong in {wrong.sum()} of its {got.size} entries"


def _on_passes(wrong: int, passes: int) -> str:
    return (
        "is wrong on every pass" if wrong == passes else f"is wrong on {wrong} of {passes} passes"
    )


def _relation(got: Array, wanted: Array, everywhere: str) -> str:
    if not got.any():
        return "is 0" + everywhere
    if close(got, -wanted, TOLERANCE).all():
        return "has the wrong sign"
    gap = float((got - wanted).flat[0])
    # Any two numbers differ by some amount, so for one alone only a round amount tells anything.
    if close(got - wanted, np.array(gap), TOLERANCE).all() and (got.size > 1 or _is_round(gap)):
        return f"is {abs(gap):.4g} too {'high' if gap > 0 else 'low'}{everywhere}"
    ratio = float(abs(got).sum() / (abs(wanted).sum() or np.nan))
    factor = max(ratio, 1 / ratio)
    if close(got, ratio * wanted, TOLERANCE).all() and (got.size > 1 or _is_round(factor)):
        return f"is {factor:.4g} times too {'large' if ratio > 1 else 'small'}"
    return ""


def _is_round(number: float) -> bool:
    return abs(2 * number - round(2 * number)) < TOLERANCE


def on_example(study: Study, sentence: str) -> str:
    """Amounts and shapes are those of one example, and the sentence says so."""
    if not re.search(r"shape \(|runs|is needed|(?<!is 2) times too|too \w+\.$", sentence):
        return sentence[0].upper() + sentence[1:]
    return f"{study.example.label}, {sentence}"


def _difference(study: Study, repair: Repair, site: Site) -> str:
    before, after = study.recording, repair.recording
    if site not in before.tables or site not in after.tables:
        return ""
    return contrast(study, site, after.tables[site], after.shape_of(site))


def _effect(study: Study, repair: Repair) -> str:
    """What the line gives, beside what it gives once it is mended."""
    line = repair.edit.blamed
    passes = study.recording.passes, repair.recording.passes
    body = study.program[study.positions[line.id] + 1] if line.is_heading else line
    if passes[0][body.id] != passes[1][body.id] and not study.recording.run.error:
        own, needed = (_times(each[body.id]) for each in passes)
        if line.is_heading:
            return on_example(
                study, f"the block under this line runs {own}, and should run {needed}."
            )
        if passes[1][body.id]:
            return on_example(study, f"this line runs {own}, and should run {needed}.")
    for site in _results(study, line):
        if difference := _difference(study, repair, site):
            when = " after the loop" if study.is_loop_result(site) else ""
            sentence = f"{subject(study, site)}{when} {difference}."
            if study.example.stage == ORDINARY[0] and "reg" in line.reads and " is 0" in sentence:
                return f"With `reg` = 0, {sentence}"
            return on_example(study, sentence)
    return ""


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _results(study: Study, line: Line) -> list[Site]:
    """A running total is told at the end of its loop, and anything else on its own line."""
    own = [site for site in study.recording.values if site.line == line.id]
    totals = [
        site
        for site in study.recording.values
        if study.is_loop_result(site) and line in study.writers(site)
    ]
    return totals[::-1] + own


def _missing(study: Study, repair: Repair) -> str:
    edit = repair.edit
    name = edit.lines[0].writes[0]
    site = study.source_of(name, edit.start) if edit.start < len(study.program) else None
    after = repair.recording
    is_within = edit.lines[0].depth > study.program[min(edit.start, len(study.program) - 1)].depth
    if is_within:
        return f"A step that changes `{name}` is missing after this line, within the loop."
    text = f"A step that changes `{name}` is missing after this line."
    if site and site.line == edit.blamed.id and study.is_doubtful(site) and site not in study.akin:
        text = f"Either this line is wrong, or a step that changes `{name}` is missing after it."
    if edit.lines[0].depth < edit.blamed.depth:
        text = f"A step that changes `{name}` is missing after the block that ends here."
    if site in study.recording.tables and Site(-1, name) in after.tables:
        shape = after.shape_of(Site(-1, name))
        if difference := contrast(study, site, after.tables[Site(-1, name)], shape):
            text += " " + on_example(study, f"for the lines below, `{name}` {difference}.")
    return text
