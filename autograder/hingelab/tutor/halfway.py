"""With two slips in one value, no single edit mends it, but one can bring a step to a milestone."""

from collections.abc import Iterator
from typing import Any

from hingelab.checks.exercise import Array
from hingelab.tutor.edits import Edit, Scene
from hingelab.tutor.examples import numbers
from hingelab.tutor.recording import RETURNED, Site
from hingelab.tutor.small_edits import token_edits
from hingelab.tutor.study import Study
from hingelab.tutor.substitution import behind, result_site, with_line_after

BUDGET = 30_000
MOST_SITES = 3


def halfway_edits(study: Study) -> Iterator[Edit]:
    """For each of the first doubtful values, the edits that make it one of the reference's."""
    lab, recording = study.lab, study.recording
    if recording.run.error or not study.returns(study.program[0].source.name):
        return
    budget = lab.runner.spent + BUDGET
    reached = {milestone.number for milestone in study.matches.values()}
    for site in _first_doubts(study):
        watched = with_line_after(study, site, f"_watch({site.name})")
        for line in study.writers(site):
            edits = token_edits(Scene(study.program, study.positions[line.id], recording))
            for edit, code, choice in lab.versions(watched, edits):
                if lab.runner.spent > budget:
                    return
                seen = _Seen()
                lab.run(code, study.example, _choice=choice, _watch=seen.add)
                table = seen.table(study, site)
                milestone = None if table is None else study.matcher.match(table)
                if milestone and milestone.number >= 0 and milestone.number not in reached:
                    yield edit
                    break


def _first_doubts(study: Study) -> list[Site]:
    """A running total counts at the end of its loop."""
    sites = behind(study, result_site(study))
    running = {
        (line.id, s.name) for s in sites if study.is_loop_result(s) for line in study.writers(s)
    }
    return [
        site
        for site in study.recording.tables
        if site in sites and site not in running and study.is_doubtful(site)
        if site.line >= 0 and not site.name.startswith(RETURNED)
    ][:MOST_SITES]


class _Seen:
    def __init__(self) -> None:
        self._arrays: list[Array | None] = []

    def add(self, value: Any) -> None:
        self._arrays.append(numbers(value))

    def table(self, study: Study, site: Site) -> Array | None:
        events = study.recording.values[site]
        if len(events) != len(self._arrays):
            return None
        pairs = zip(events, self._arrays, strict=True)
        return study.recording.stacked(site, [event._replace(array=own) for event, own in pairs])
