"""Where no edit mends the program: narrows the mistake down, or says how far the work is right."""

import re
from collections.abc import Sequence

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.examples import parts_of
from hingelab.tutor.lines import Line, end_of, headings_above
from hingelab.tutor.omissions import never_made, never_updated, unused
from hingelab.tutor.recording import RETURNED, Site
from hingelab.tutor.remarks import Remark, listed, numbers_of
from hingelab.tutor.repairs import Repair
from hingelab.tutor.study import Study
from hingelab.tutor.substitution import Swap, behind, first_swap, result_site, suspects
from hingelab.tutor.symptoms import symptom
from hingelab.tutor.wording import contrast, on_example, right_so_far, subject

MOST_SUSPECTS = 3


def narrowed(studies: Sequence[Study]) -> tuple[list[list[Remark]], str]:
    """Takes a study of each wrong value. Gives the slips, and a note if there is a doubt left."""
    first = studies[0]
    seen = symptom(first)
    if first.recording.run.error:
        if seen and isinstance(first.recording.run.error, NameError):
            return [never_made(first, seen)], ""
        return [[seen, *_shape_made(first, seen)]] if seen else [], ""
    slips: list[list[Remark]] = [[seen]] if seen else []
    notes = []
    for study in studies:
        if not study.returns(study.program[0].source.name):
            return [[_no_return(study)]], ""
        if remark := _wrong_count(study):
            return [[remark]], ""
        wanted = study.example.expected[study.part] or [np.empty(0)]
        found = first_swap(study)
        swap = found or Swap(result_site(study), wanted[0])
        lines = suspects(study, swap.site, bool(found))
        remarks = never_updated(study, swap.site) or _left_at_0(study, swap.site)
        remarks = remarks or _confirmed(study, swap, lines)
        if not remarks:
            notes.append(_how_far(study, swap, lines))
        remarks = [*unused(study), *remarks][: max(2, len(remarks))]
        told = {remark.line for slip in slips for remark in slip}
        if remarks and told.isdisjoint(each.line for each in remarks) and told.isdisjoint(lines):
            slips.append(remarks)
    return slips, "" if slips or not notes else notes[0]


def other_end(study: Study, repair: Repair) -> list[Remark]:
    """A missing step could stand anywhere between a variable's last change and its next use."""
    edit = repair.edit
    name = edit.lines[0].writes[0]
    if all(line.depth < edit.lines[0].depth for line in study.program[edit.start :][:1]):
        first = study.positions[headings_above(study.program, edit.start - 1)[-1].id] + 1
        text = "The missing step belongs in the same block as this line."
        return [Remark(study.program[first], text)]
    site = study.source_of(name, min(edit.start, len(study.program) - 1))
    if not site or not study.writers(site):
        return []
    text = f"The missing step has to start from `{name}` as this line leaves it."
    return [Remark(study.writers(site)[-1], text)]


def loop_behind(study: Study, line: Line) -> list[Remark]:
    """A correction after a loop may only make up for passes that should not have counted."""
    for site in study.inputs(line):
        if study.is_loop_result(site) and study.is_doubtful(site) and site not in study.akin:
            writer = study.writers(site)[0]
            text = (
                f"Or `{site.name}` goes wrong before that, in the loop: "
                f"look at which passes reach line {writer.origin.lineno}."
            )
            return [Remark(headings_above(study.program, study.positions[writer.id])[-1], text)]
    return []


def _left_at_0(study: Study, wrong: Site) -> list[Remark]:
    """A counter, a table or a list that goes into a wrong value, and to which nothing was added."""
    for site in sorted(behind(study, wrong)):
        reader = study.next_reader(site)
        if reader and site.name not in reader.writes and (remarks := never_updated(study, site)):
            return remarks
    return []


def _confirmed(study: Study, swap: Swap, lines: list[Line]) -> list[Remark]:
    if swap.site in study.matches and not swap.site.name.startswith(RETURNED):
        return _stops_short(study, swap)
    if study.is_vouched_for(swap.site) and not lines[1:]:
        name = subject(study, swap.site)
        text = f"{name} is right as far as it goes, but a step is missing in or before this line."
        return [Remark(study.line_of(swap.site), text[0].upper() + text[1:])]
    return _goes_wrong(study, swap, lines) if len(lines) <= MOST_SUSPECTS else []


def _difference(study: Study, swap: Swap) -> str:
    if swap.site not in study.recording.tables:
        return "is not what is needed"
    shape = swap.wanted.shape if swap.site.name.startswith(RETURNED) else None
    return contrast(study, swap.site, swap.wanted, shape) or "is not what is needed"


def _stops_short(study: Study, swap: Swap) -> list[Remark]:
    """The value is one that the reference passes through, but the lines below need a later one."""
    site = swap.site
    name = subject(study, site)
    position = study.positions[site.line]
    is_loop = study.is_loop_result(site)
    last = study.program[end_of(study.program, position) - 1] if is_loop else study.line_of(site)
    where = "the loop that ends here" if is_loop else "this line"
    text = f"{name} is right as far as it goes, but a step is missing in or after {where}. "
    remarks = [
        Remark(
            last,
            text + on_example(study, f"for the lines below, {name} {_difference(study, swap)}."),
        )
    ]
    if reader := study.next_reader(site):
        before = study.program[study.positions[reader.id] - 1]
        if before is not last:
            text = f"The step must come by here, because line {reader.origin.lineno} uses {name}."
            remarks.append(Remark(before, text))
    return remarks


def _goes_wrong(study: Study, swap: Swap, lines: list[Line]) -> list[Remark]:
    if not lines:
        return []
    name = subject(study, swap.site)
    when = " after the loop" if study.is_loop_result(swap.site) else ""
    right = right_so_far([name for line in lines for name in study.right_inputs(line)])
    wrong = on_example(study, f"{name}{when} {_difference(study, swap)}.")
    doubt = "Either this line is wrong, or a step is missing next to it."
    *others, _ = numbers_of(lines, lines[-1])
    if others:
        doubt = f"The mistake is here or on line {listed(others, 'or')}, or a step is missing."
    remark = Remark(lines[-1], f"{right} {wrong} {doubt}".strip())
    also = f"This line goes into {name}, and could not be confirmed as right."
    return [remark, *(Remark(line, also) for line in reversed(lines[:-1]))]


def _how_far(study: Study, swap: Swap, lines: list[Line]) -> str:
    right = right_so_far([name for line in lines for name in study.right_inputs(line)])
    wrong = on_example(study, f"{subject(study, swap.site)} {_difference(study, swap)}")
    numbers = numbers_of(lines, study.program[0])
    return f"{right} {wrong} by line {numbers[-1]}. It comes from lines {listed(numbers)}.".strip()


def _wrong_count(study: Study) -> Remark | None:
    names, result = study.lab.exercise.returns, study.recording.run.value
    if len(names) == 1 or any(each is not None for each in parts_of(study.lab.exercise, result)):
        return None
    text = f"This line should return {len(names)} values: {listed(names)}."
    return Remark(study.line_of(result_site(study)), text)


def _no_return(study: Study) -> Remark:
    own = [line for line in study.program if line.source is study.program[0].source]
    last = [line for line in own if line.text != "pass"][-1]
    return Remark(last, "The work ends here, and no `return` hands back its result.")


def _is_blank_result(study: Study, array: Array) -> bool:
    """Zeros in the shape of something to be returned."""
    shapes = [each.shape for part in study.example.expected for each in part or []]
    return array.shape in shapes and not array.any()


def _shape_made(study: Study, seen: Remark) -> list[Remark]:
    """Of the arrays that did not fit together, the one that no milestone vouches for."""
    line = seen.line
    used = re.findall(r"\w+", line.quote(seen.focus) if seen.focus else line.text)
    if not isinstance(study.recording.run.error, ValueError | IndexError):
        return []
    doubted = [
        (site, array.shape)
        for site in study.inputs(line)
        if (array := study.recording.values[site][-1].array) is not None and array.ndim
        if not study.is_vouched_for(site) and not _is_blank_result(study, array)
        if not study.line_of(site).is_loop and site.name in used
    ]
    doubted.sort(key=lambda each: each[0].line)
    return [
        Remark(study.line_of(site), f"`{site.name}` gets its shape, {shape}, on this line.")
        for site, shape in doubted[-1:]
    ]
