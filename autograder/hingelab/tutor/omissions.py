"""The traces that a lost line leaves: a name with no value, no update, or no use."""

import re

from hingelab.tutor.lines import Line, end_of, headings_above
from hingelab.tutor.matching import is_telling
from hingelab.tutor.recording import RETURNED, Site
from hingelab.tutor.remarks import Remark
from hingelab.tutor.study import Study


def never_made(study: Study) -> list[Remark]:
    """Where a line that gives an undefined name its value would go."""
    error, line = study.recording.run.error, study.recording.failed_at[-1]
    found = re.search(r"'(\w+)'", str(error)) if isinstance(error, NameError) else None
    if not found:
        return []
    name, position = found[1], study.positions[line.id]
    if left_over := [each for each in unused(study) if each.line.id < line.id]:
        return left_over
    loops = [each for each in headings_above(study.program, position) if each.is_loop]
    if loops and any(name in each.writes and name in each.reads for each in study.program):
        before = _line_before(study, loops[0])
        return [
            Remark(before, f"`{name}` needs a first value by here, before the loop updates it.")
        ]
    values = getattr(getattr(line.node, "value", None), "elts", [])
    for part, value in enumerate(values if line.text.startswith("return") else []):
        if name in re.findall(r"\w+", line.quote(value)) and (ready := _ready_for(study, part)):
            return [Remark(ready, f"A line that works out `{name}` is missing from here on.")]
    return []


def never_updated(study: Study, site: Site) -> list[Remark]:
    """A total or a table that is started, and then left as it is by the loop that follows."""
    table = study.recording.tables.get(site)
    reader = study.next_reader(site)
    if table is None or is_telling(table) or study.line_of(site).is_loop or not reader:
        return []
    between = study.program[study.positions[site.line] + 1 : study.positions[reader.id]]
    loop = next((line for line in between if line.is_loop), None)
    if not loop or loop in headings_above(study.program, study.positions[reader.id]):
        return []
    last = study.program[end_of(study.program, study.positions[loop.id]) - 1]
    remarks = [Remark(last, f"The loop that ends here never changes `{site.name}`.")]
    ready = _ready_for(study, study.part)
    if ready and loop.id < ready.id < last.id:
        remarks.append(Remark(ready, f"A step that changes `{site.name}` is missing from here on."))
    return remarks


def unused(study: Study) -> list[Remark]:
    read = {name for line in study.program for name in line.reads}
    return [
        Remark(study.line_of(site), f"`{site.name}` is worked out here, but no line uses it.")
        for site in study.recording.values
        if site.name not in read and not site.name.startswith((RETURNED, "_")) and site.line >= 0
        if study.is_doubtful(site) or site in study.matches
    ][-1:]


def _line_before(study: Study, line: Line) -> Line:
    before = study.program[study.positions[line.id] - 1]
    return line if before.is_heading or before.text == "pass" else before


def _ready_for(study: Study, part: int) -> Line | None:
    """The student's last line among the steps that the reference takes before it starts a result."""
    name = study.lab.exercise.returns[part : part + 1]
    numbers = [each.number for each in study.example.milestones.values() if each.name in name]
    earlier = [
        study.line_of(site)
        for site, milestone in study.matches.items()
        if 0 <= milestone.number < min(numbers, default=0) and not study.is_loop_result(site)
    ]
    return max(earlier, key=lambda line: line.id, default=None)
