"""Where no edit mends the program: narrows the mistake down, or says how far the work is right."""

from collections.abc import Sequence

from hingelab.tutor.lines import Line, end_of, headings_above
from hingelab.tutor.recording import RETURNED
from hingelab.tutor.remarks import Remark, listed
from hingelab.tutor.repairs import Repair
from hingelab.tutor.study import Study
from hingelab.tutor.substitution import Swap, first_swap, suspects
from hingelab.tutor.symptoms import symptom
from hingelab.tutor.wording import contrast, on_example, right_so_far, subject

MOST_SUSPECTS = 2


def narrowed(studies: Sequence[Study]) -> tuple[list[list[Remark]], str]:
    """Takes a study of each wrong value. Gives the slips, and a note if there is a doubt left."""
    first = studies[0]
    seen = symptom(first)
    if first.recording.run.error:
        return ([[seen, *_never_made(first)]] if seen else []), ""
    slips: list[list[Remark]] = [[seen]] if seen else []
    notes = []
    for study in studies:
        if not study.returns(study.program[0].source.name):
            return [[_no_return(study)]], ""
        swap = first_swap(study) or _at_the_return(study)
        if not swap:
            continue
        lines = suspects(study, swap.site)
        if swap.site in study.matches:
            remarks = _stops_short(study, swap)
        elif len(lines) <= MOST_SUSPECTS:
            remarks = _goes_wrong(study, swap, lines)
        else:
            remarks = []
            notes.append(_how_far(study, swap, lines))
        remarks += _unused(study)
        told = {remark.line for slip in slips for remark in slip}
        if remarks and told.isdisjoint(each.line for each in remarks) and told.isdisjoint(lines):
            slips.append(remarks)
    return slips, "" if slips or not notes else notes[0]


def other_end(study: Study, repair: Repair) -> list[Remark]:
    """A missing step could stand anywhere between a variable's last change and its next use."""
    edit = repair.edit
    name = edit.lines[0].writes[0]
    site = study.source_of(name, min(edit.start, len(study.program) - 1))
    if not site or not study.writers(site):
        return []
    return [
        Remark(study.writers(site)[-1], f"This is the last line to change `{name}` before that.")
    ]


def _at_the_return(study: Study) -> Swap | None:
    name = RETURNED if len(study.example.expected) == 1 else f"{RETURNED} {study.part}"
    sites = study.returns(study.program[0].source.name)
    site = next((each for each in sites if each.name == name), sites[0])
    return Swap(site, study.example.expected[study.part][0])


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
        Remark(last, text + on_example(study, f"{name} {_difference(study, swap)} without it."))
    ]
    if reader := study.next_reader(site):
        before = study.program[study.positions[reader.id] - 1]
        if before is not last:
            text = (
                f"That step has to come by here, because line {reader.origin.lineno} uses {name}."
            )
            remarks.append(Remark(before, text))
    return remarks


def _goes_wrong(study: Study, swap: Swap, lines: list[Line]) -> list[Remark]:
    name = subject(study, swap.site)
    when = " after the loop" if study.is_loop_result(swap.site) else ""
    right = right_so_far([name for line in lines for name in study.right_inputs(line)])
    wrong = on_example(study, f"{name}{when} {_difference(study, swap)}.")
    doubt = "Either this line is wrong, or a step is missing next to it."
    if lines[1:]:
        doubt = f"The mistake is here or on line {lines[0].origin.lineno}, or a step is missing."
    remarks = [Remark(lines[-1], f"{right} {wrong} {doubt}".strip())] if lines else []
    return remarks + [Remark(line, f"This line goes into {name} too.") for line in lines[:-1]]


def _how_far(study: Study, swap: Swap, lines: list[Line]) -> str:
    right = right_so_far([name for line in lines for name in study.right_inputs(line)])
    wrong = on_example(study, f"{subject(study, swap.site)} {_difference(study, swap)}")
    numbers = listed([str(line.origin.lineno) for line in lines])
    return (
        f"{right} {wrong} by line {lines[-1].origin.lineno}. It comes from lines {numbers}.".strip()
    )


def _unused(study: Study) -> list[Remark]:
    read = {name for line in study.program for name in line.reads}
    return [
        Remark(study.line_of(site), f"`{site.name}` is worked out here, but no line uses it.")
        for site in study.recording.values
        if site.name not in read and not site.name.startswith((RETURNED, "_"))
        if study.is_doubtful(site) or site in study.matches
    ][-1:]


def _no_return(study: Study) -> Remark:
    own = [line for line in study.program if line.source is study.program[0].source]
    last = [line for line in own if line.text != "pass"][-1]
    return Remark(last, "The function ends after this line, without having returned anything.")


def _never_made(study: Study) -> list[Remark]:
    """A total that a loop adds to has to be started before that loop."""
    line = study.recording.failed_at[-1]
    loops = [h for h in headings_above(study.program, study.positions[line.id]) if h.is_loop]
    if not isinstance(study.recording.run.error, NameError) or not loops:
        return []
    scope = study.recording.scopes[line.id]
    updated = [name for name in line.writes if name in line.reads and name not in scope]
    return [
        Remark(loops[0], f"`{name}` needs a first value, which no line up to this loop gives it.")
        for name in updated
    ]
