"""For a mistake that no edit mends: finds the first variable whose right value would."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.edits import added
from hingelab.tutor.examples import Example
from hingelab.tutor.lines import Line, end_of, headings_above, python
from hingelab.tutor.matching import Order, orders, same
from hingelab.tutor.recording import RETURNED, Recorder, Recording, Site
from hingelab.tutor.study import Study

BUDGET = 40_000
CONFIRMATIONS = 2


@dataclass(frozen=True)
class Swap:
    """With a milestone in a variable's place, the rest of the program gives the right result."""

    site: Site
    wanted: Array


@dataclass(frozen=True)
class Fit:
    number: int
    order: Order
    sign: int
    per: str
    """An argument by whose length the student has already divided, if any."""

    def table(self, example: Example, like: Array) -> Array | None:
        milestone = example.milestones.get(self.number)
        if not milestone or (milestone.table.ndim, milestone.table.size) != (
            len(self.order),
            like.size,
        ):
            return None
        divisor = len(example.arguments[self.per]) if self.per else 1
        table = milestone.table.transpose(self.order).reshape(like.shape)
        return np.asarray(self.sign * table / divisor)


def first_swap(study: Study) -> Swap | None:
    lab, example = study.lab, study.example
    budget = lab.runner.spent + BUDGET
    stage = lab.stages[study.standing.levels[study.part]]
    others = [each for each in stage if each.milestones and each is not example][-CONFIRMATIONS:]
    recorder = Recorder(lab.runner, study.program)
    recordings = {example: study.recording} | {e: recorder.record(e.arguments) for e in others}
    already_right = set(range(len(example.expected))) - study.standing.failures.keys()
    open_sites = behind(study, result_site(study))
    for site, table in study.recording.tables.items():
        is_own = site.line >= 0 and not site.name.startswith(RETURNED)
        if not is_own or site not in open_sites or lab.runner.spent > budget:
            continue
        fits = dict(_fits(example, table))
        if not fits or not (
            code := lab.runner.compiled(
                python(with_line_after(study, site, f"{site.name} = next(_given)"))
            )
        ):
            continue
        tried = [(e, recording) for e, recording in recordings.items() if site in recording.tables]
        for fit, wanted in fits.items():
            runs = ((lab.run(code, e, _given=_values(fit, e, own, site)), e) for e, own in tried)
            if all({study.part, *already_right} <= lab.right(*each) for each in runs):
                return Swap(site, wanted)
    return None


def suspects(study: Study, site: Site, is_first_swap: bool) -> list[Line]:
    """The lines that lead from values known to be right to this one, in order.

    Before the first swap, a shift or a scale is not the mistake: to undo it would have been a swap.
    """
    harmless = study.akin if is_first_swap else {}
    found = {
        line
        for each in behind(study, site)
        if each == site or (each not in harmless and _can_be_wrong(study, each))
        for line in study.writers(each)
    }
    found |= {heading for line in found for heading in _doubtful_headings(study, line)}
    home = study.line_of(site).source  # its helpers come before it, though they are listed after
    own = [line for line in found if not line.added]
    own.sort(key=lambda line: (line.source is home, line.id))
    return [line for line in own if not _only_hands_back(line)] or own


def _doubtful_headings(study: Study, line: Line) -> list[Line]:
    """The loops and conditions around a line under which no value meets a milestone."""

    def around(each: Line) -> list[Line]:
        return headings_above(study.program, study.positions[each.id])[1:]

    right = [
        each for site in study.matches if study.is_vouched_for(site) for each in study.writers(site)
    ]
    confirmed = {heading for each in right for heading in around(each)}
    return [each for each in around(line) if each not in confirmed and each.reads]


def _only_hands_back(line: Line) -> bool:
    plain = ast.Return | ast.Tuple | ast.Name | ast.Load
    return all(isinstance(node, plain) for node in ast.walk(line.node))


def behind(study: Study, site: Site) -> set[Site]:
    """A value and those that it is made from, back to the first that a milestone vouches for."""
    seen, waiting = {site}, [site]
    while waiting:
        latest = waiting.pop()
        for line in study.writers(latest):
            conditions = headings_above(study.program, study.positions[line.id])[1:]
            own = _inputs(study, latest) if latest.name.startswith(RETURNED) else study.inputs(line)
            for earlier in [*own, *(each for h in conditions for each in study.inputs(h))]:
                if earlier not in seen and (
                    earlier not in study.matches or _is_idle(study, earlier)
                ):
                    waiting.append(earlier)
                seen.add(earlier)
    return seen


def result_site(study: Study) -> Site:
    name = RETURNED if len(study.example.expected) == 1 else f"{RETURNED} {study.part}"
    sites = study.returns(study.program[0].source.name)
    return next((each for each in sites if each.name == name), sites[0])


def _is_idle(study: Study, site: Site) -> bool:
    """The line leaves its variable as it was, as a penalty does when `reg` is 0."""
    before, tables = study.source_of(site.name, study.positions[site.line]), study.recording.tables
    return before is not None and before in tables and np.array_equal(tables[before], tables[site])


def _can_be_wrong(study: Study, site: Site) -> bool:
    if site in study.matches:
        return not study.is_vouched_for(site) and site.line > 0 and not study.line_of(site).is_loop
    replaces = study.source_of(site.name, study.positions[site.line]) is not None
    return study.is_doubtful(site) or study.is_loop_result(site) or replaces


def _inputs(study: Study, site: Site) -> list[Site]:
    """Of a `return` with several values, only those that the one in question is made from."""
    line = study.line_of(site)
    values = getattr(getattr(line.node, "value", None), "elts", None)
    if not values or site.name == RETURNED:
        return list(study.inputs(line))
    own = added(line, line.depth, line.quote(values[int(site.name.split()[1])]))
    return [each for each in study.inputs(line) if each.name in own.reads]


def _fits(example: Example, table: Array) -> Iterator[tuple[Fit, Array]]:
    arrays = {name: each for name, each in example.arguments.items() if getattr(each, "ndim", 0)}
    largest = max(arrays, key=lambda name: len(arrays[name]), default="")
    for sign, per in dict.fromkeys([(1, ""), (-1, ""), (1, largest)]):
        for number, milestone in example.milestones.items():
            for order in orders(milestone.table, table.shape):
                fit = Fit(number, order, sign, per)
                wanted = fit.table(example, table)
                if wanted is not None and not same(table, wanted):
                    yield fit, wanted


def with_line_after(study: Study, site: Site, text: str) -> list[Line]:
    line, position = study.line_of(site), study.positions[site.line]
    is_loop_variable = line.is_loop and not study.is_loop_result(site)
    after = position + 1 if is_loop_variable else end_of(study.program, position)
    given = added(line, line.depth + 1 if is_loop_variable else line.depth, text)
    return [*study.program[:after], given, *study.program[after:]]


def _values(fit: Fit, example: Example, recording: Recording, site: Site) -> Iterator[Array]:
    """The milestone's share for each pass of the loops. It ends at once if there is none."""
    table = fit.table(example, recording.tables[site])
    if table is None:
        return
    for event in recording.values[site]:
        value = np.array(table[event.turns])[()]
        is_index = np.array(event.array).dtype.kind in "iu" and (value == np.round(value)).all()
        yield value.astype(int) if is_index else value
