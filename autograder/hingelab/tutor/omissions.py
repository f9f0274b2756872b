"""The traces that a lost line leaves: a name with no value, no update, or no use."""

import re
from itertools import takewhile

from hingelab.tutor.edits import is_whole
from hingelab.tutor.lines import Line, end_of, headings_above, written_by
from hingelab.tutor.matching import is_telling
from hingelab.tutor.recording import RETURNED, Site
from hingelab.tutor.remarks import Remark
from hingelab.tutor.study import Study
from hingelab.tutor.substitution import result_site


def never_made(study: Study, use: Remark) -> list[Remark]:
    """The use of an undefined name, and where the line that gives it a value would go."""
    found = re.search(r"'(\w+)'", str(study.recording.run.error))
    if not found:
        return [use]
    name, line = found[1], use.line
    if loop := _loop_that_updates(study, name, line):
        return _never_started(study, name, loop, use)
    if _is_a_size(study, name):
        sizes = [
            site for site, events in study.recording.values.items() if is_whole(events[0].array, 0)
        ]
        lines = [each for each in map(study.line_of, sizes) if each.depth == 1 and not each.is_loop]
        near = lines[-1] if lines else _last_of_set_up(study)
        return [use, Remark(near, f"`{name}` is used as a size, and could be worked out here.")]
    first = next((each for each in study.program if name in each.reads), line)
    if first.source is line.source and first.id < line.id:  # in a branch that has not run yet
        return [use, Remark(first, f"This line needs `{name}` too, so work it out before both.")]
    if left_over := [each for each in unused(study) if each.line.id < line.id]:
        return [use, *left_over]
    values = getattr(getattr(line.node, "value", None), "elts", [])
    for part, value in enumerate(values if line.text.startswith("return") else []):
        if name in re.findall(r"\w+", line.quote(value)) and (ready := _ready_for(study, part)):
            return [use, Remark(ready, f"A line that works out `{name}` is missing from here on.")]
    return [use]


def never_updated(study: Study, site: Site) -> list[Remark]:
    """A total or a table that is given its first value, and is then left as it is."""
    table, start = study.recording.tables.get(site), study.line_of(site)
    reader = study.next_reader(site)
    if table is None or table.any() or start.is_loop or site.name in start.reads or not reader:
        return []
    around = headings_above(study.program, study.positions[reader.id])
    between = study.program[study.positions[site.line] + 1 : study.positions[reader.id]]
    loop = next((line for line in between if line.is_loop and line not in around), None)
    name, ready = f"`{site.name}`", _ready_for(study, study.part)
    if loop:
        last = study.program[end_of(study.program, study.positions[loop.id]) - 1]
        remarks = [Remark(last, f"The loop that ends here never changes {name}.")]
    else:
        last = between[-1] if between else start
        text = f"{name} is still 0 after this line, and line {reader.origin.lineno} needs it."
        remarks = [Remark(last, text)]
    earliest = ready if ready and start.id < ready.id and site.name in _results(study) else start
    if earliest.id < last.id:
        remarks.append(Remark(earliest, f"A step that changes {name} is missing from here on."))
    return remarks


def unused(study: Study) -> list[Remark]:
    read = {name for line in study.program for name in line.reads}
    return [
        Remark(study.line_of(site), f"`{site.name}` is worked out here, but no line uses it.")
        for site in study.recording.values
        if site.name not in read and not site.name.startswith((RETURNED, "_")) and site.line >= 0
        if study.is_doubtful(site) or site in study.matches
    ][-1:]


def _results(study: Study) -> list[str]:
    return study.line_of(result_site(study)).reads


def _loop_that_updates(study: Study, name: str, use: Line) -> Line | None:
    """The outermost loop that builds up a total for later, or keeps the best value so far."""
    for loop in headings_above(study.program, study.positions[use.id]):
        start = study.positions[loop.id]
        stop = end_of(study.program, start)
        if loop.is_loop and name in written_by(study.program, start):
            later = [line for line in study.program[stop:] if line.source is loop.source]
            if use.is_heading or any(name in line.reads for line in later):
                return loop
    return None


def _never_started(study: Study, name: str, loop: Line, use: Remark) -> list[Remark]:
    before = study.program[study.positions[loop.id] - 1]
    text = f"Line {use.line.origin.lineno} uses `{name}`, but no line has given it a first value."
    remarks = [
        Remark(loop if before.is_heading else before, f"{text} It needs one before the loop.")
    ]
    for site, table in study.recording.tables.items():
        line = study.line_of(site)
        if line.depth == loop.depth and line.id < before.id and not table.any():
            text = f"`{name}` could get its first value here, as `{site.name}` does."
            return [*remarks, Remark(line, text)]
    return [*remarks, use]


def _is_a_size(study: Study, name: str) -> bool:
    """Whether the function fares better if the name is the length of one axis than of another."""
    lab, example = study.lab, study.example
    code = lab.compiled(study.program)
    lengths = {n for value in example.arguments.values() for n in getattr(value, "shape", ())}
    runs = [lab.run(code, example, **{name: length}) for length in sorted(lengths)]
    return len({(not run.error, len(lab.right(run, example))) for run in runs}) > 1


def _last_of_set_up(study: Study) -> Line:
    """Of the lines at the top that compute nothing from the numbers in the arguments."""
    telling = {site.line for site, table in study.recording.tables.items() if is_telling(table)}
    set_up = takewhile(lambda e: not e.is_heading and e.id not in telling, study.program[1:])
    return [study.program[1], *set_up][-1]


def _ready_for(study: Study, part: int) -> Line | None:
    """The student's last line among the steps that the reference takes before a result."""
    name = study.lab.exercise.returns[part : part + 1]
    numbers = [each.number for each in study.example.milestones.values() if each.name in name]
    earlier = [
        study.line_of(site)
        for site, milestone in study.matches.items()
        if 0 <= milestone.number < min(numbers, default=0) and not study.is_loop_result(site)
    ]
    return max(earlier, key=lambda line: line.id, default=None)
