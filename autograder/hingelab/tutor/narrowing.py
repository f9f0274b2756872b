"""Where no edit mends the program: narrows the mistake down, or says how far the work is right."""

import re
from collections.abc import Sequence

import numpy as np

from hingelab.tutor.examples import parts_of
from hingelab.tutor.lines import Line, end_of, headings_above
from hingelab.tutor.matching import GIVEN
from hingelab.tutor.omissions import never_made, never_updated, unused
from hingelab.tutor.recording import RETURNED, Site
from hingelab.tutor.remarks import Remark, listed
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
        swap = first_swap(study) or Swap(_left_empty(study) or result_site(study), wanted[0])
        lines = suspects(study, swap.site)
        remarks = never_updated(study, swap.site) or _confirmed(study, swap, lines)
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
        return [Remark(study.program[first], "The step belongs in the block that starts here.")]
    site = study.source_of(name, min(edit.start, len(study.program) - 1))
    if not site or not study.writers(site):
        return []
    return [
        Remark(study.writers(site)[-1], f"This is the last line to change `{name}` before that.")
    ]


def _left_empty(study: Study) -> Site | None:
    """A list that the result is made from, and to which nothing was added."""
    sites, tables = behind(study, result_site(study)), study.recording.tables
    empty = (site for site in tables if site in sites and not tables[site].size)
    return next((site for site in empty if never_updated(study, site)), None)


def _confirmed(study: Study, swap: Swap, lines: list[Line]) -> list[Remark]:
    if swap.site in study.matches and not swap.site.name.startswith(RETURNED):
        return _stops_short(study, swap)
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
    name = subject(study, swap.site)
    when = " after the loop" if study.is_loop_result(swap.site) else ""
    right = right_so_far([name for line in lines for name in study.right_inputs(line)])
    wrong = on_example(study, f"{name}{when} {_difference(study, swap)}.")
    doubt = "Either this line is wrong, or a step is missing next to it."
    if lines[1:]:
        others = listed([str(line.origin.lineno) for line in lines[:-1]], "or")
        doubt = f"The mistake is here or on line {others}, or a step is missing."
    remarks = [Remark(lines[-1], f"{right} {wrong} {doubt}".strip())] if lines else []
    return remarks + [Remark(line, f"This line goes into {name} too.") for line in lines[:-1]]


def _how_far(study: Study, swap: Swap, lines: list[Line]) -> str:
    right = right_so_far([name for line in lines for name in study.right_inputs(line)])
    wrong = on_example(study, f"{subject(study, swap.site)} {_difference(study, swap)}")
    numbers = listed([str(line.origin.lineno) for line in lines])
    return (
        f"{right} {wrong} by line {lines[-1].origin.lineno}. It comes from lines {numbers}.".strip()
    )


def _wrong_count(study: Study) -> Remark | None:
    names, result = study.lab.exercise.returns, study.recording.run.value
    if len(names) == 1 or any(each is not None for each in parts_of(study.lab.exercise, result)):
        return None
    text = f"This line should return {len(names)} values: {listed(names)}."
    return Remark(study.line_of(result_site(study)), text)


def _no_return(study: Study) -> Remark:
    own = [line for line in study.program if line.source is study.program[0].source]
    last = [line for line in own if line.text != "pass"][-1]
    return Remark(last, "The function ends after this line, without having returned anything.")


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
        if site not in study.matches or study.matches[site].name == GIVEN
        if not study.line_of(site).is_loop and site.name in used
    ]
    doubted.sort(key=lambda each: each[0].line)
    return [
        Remark(study.line_of(site), f"`{site.name}` gets its shape, {shape}, on this line.")
        for site, shape in doubted[-1:]
    ]
