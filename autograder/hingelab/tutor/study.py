"""One program on one failing example: its values, which of them are right, and how they flow."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingelab.tutor.examples import Example, Milestone
from hingelab.tutor.experiments import Lab, Standing
from hingelab.tutor.lines import Line, Program, end_of, headings_above
from hingelab.tutor.matching import GIVEN, Matcher, is_telling
from hingelab.tutor.recording import RETURNED, Recorder, Recording, Site


@dataclass
class Study:
    lab: Lab
    program: Program
    standing: Standing
    part: int
    """Which of the returned values is under study."""

    @cached_property
    def example(self) -> Example:
        return self.lab.shown_by(self.standing, self.part, self.program)

    @cached_property
    def recording(self) -> Recording:
        return Recorder(self.lab.runner, self.program, pieces=True).record(self.example.arguments)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.example)

    @cached_property
    def matches(self) -> dict[Site, Milestone]:
        return self.matcher.matches(self.recording)

    @cached_property
    def akin(self) -> dict[Site, Milestone]:
        return self.matcher.akin(self.recording)

    @cached_property
    def positions(self) -> dict[int, int]:
        return {line.id: position for position, line in enumerate(self.program)}

    def line_of(self, site: Site) -> Line:
        return self.program[self.positions[site.line]]

    def is_loop_result(self, site: Site) -> bool:
        line = self.line_of(site)
        return line.is_loop and site.name not in line.writes

    def is_doubtful(self, site: Site) -> bool:
        """It could be told from a wrong value, and no milestone vouches for it."""
        table = self.recording.tables.get(site)
        return table is not None and site not in self.matches and is_telling(table)

    def source_of(self, name: str, position: int) -> Site | None:
        """Where the value that a line finds in a variable was last changed."""
        around = headings_above(self.program, position)
        for earlier in range(position - 1, self.positions[around[0].id], -1):
            if Site(self.program[earlier].id, name) in self.recording.values:
                ended = [h for h in headings_above(self.program, earlier) if h not in around]
                sites = [Site(line.id, name) for line in [*ended, self.program[earlier]]]
                return next(site for site in sites if site in self.recording.values)
        return None

    def inputs(self, line: Line) -> Iterator[Site]:
        """The values that a line works from, those of its helpers included."""
        for name in line.reads:
            if site := self.source_of(name, self.positions[line.id]):
                yield site
            elif name != line.source.name:
                yield from self.returns(name)

    def returns(self, function: str) -> list[Site]:
        return [
            site
            for site in self.recording.values
            if site.name.startswith(RETURNED) and self.line_of(site).source.name == function
        ]

    def writers(self, site: Site) -> list[Line]:
        if not self.is_loop_result(site):
            return [self.line_of(site)]
        start = self.positions[site.line]
        body = self.program[start + 1 : end_of(self.program, start)]
        return [line for line in body if site.name in line.writes]

    def next_reader(self, site: Site) -> Line | None:
        line = self.line_of(site)
        position = self.positions[line.id]
        start = end_of(self.program, position) if self.is_loop_result(site) else position + 1
        later = (each for each in self.program[start:] if each.source is line.source)
        return next((each for each in later if site.name in each.reads), None)

    def is_vouched_for(self, site: Site) -> bool:
        """An argument under another name is no step of the work, and may be the wrong one."""
        return site in self.matches and self.matches[site].name != GIVEN

    def right_inputs(self, line: Line, mended: Recording | None = None) -> list[str]:
        """The variables behind a line that milestones vouch for.

        A shift or a scale is harmless if the value stays as it is in the mended program.
        """
        own, kept = self.recording.tables, mended.tables if mended else {}
        sites = [
            site
            for site in self.inputs(line)
            if self.is_vouched_for(site)
            or (site in kept and site in self.akin and np.array_equal(kept[site], own[site]))
        ]
        sites = [s for s in sites if self.is_loop_result(s) or not self.line_of(s).is_loop]
        return [
            s.name for s in sites if s.name not in line.writes and not s.name.startswith(RETURNED)
        ]
