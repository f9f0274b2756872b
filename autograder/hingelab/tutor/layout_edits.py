"""Edits of where a statement stands: in or out of a block, earlier, later, or nowhere."""

from collections.abc import Iterator
from dataclasses import replace

from hingelab.tutor.edits import Edit, Scene, added
from hingelab.tutor.lines import CLAUSES, Line, Program, end_of, headings_above

LONGEST_RUN = 4
"""How many neighbouring statements may have been indented together by mistake."""


def layout_edits(scene: Scene) -> Iterator[Edit]:
    program, position, line = scene.program, scene.position, scene.line
    if not line.depth or line.text.startswith(CLAUSES) or line.text == "pass":
        return
    if not line.is_heading:  # first, for a line that is moved past its use is as good as gone
        yield Edit(position, position + 1, [replace(line, text="pass")], line, "harmful")
    yield from _reordered(program, position, position + 1)
    if [each.depth for each in program[position + 1 : position + 3]] == [line.depth] * 2:
        yield from _reordered(program, position, position + 2)
    stop = position
    for _ in range(LONGEST_RUN):
        stop = end_of(program, stop)
        yield from _outwards(program, position, stop)
        yield from _inwards(program, position, stop)
        if stop == len(program) or program[stop].depth != line.depth:
            break


def _at_depth(lines: Program, depth: int) -> list[Line]:
    return [replace(line, depth=line.depth - lines[0].depth + depth) for line in lines]


def _outwards(program: Program, start: int, stop: int) -> Iterator[Edit]:
    line, moved = program[start], program[start:stop]
    placeholder = added(line, line.depth, "pass")
    for heading in reversed(headings_above(program, start)[1:]):
        first = program.index(heading)
        last = end_of(program, first)
        outside = _at_depth(moved, heading.depth)
        yield Edit(start, last, [placeholder, *program[stop:last], *outside], line, "too deep")
        if stop == start + 1 and not heading.text.startswith(CLAUSES):
            yield Edit(
                first, stop, [*outside, *program[first:start], placeholder], line, "too deep"
            )


def _inwards(program: Program, start: int, stop: int) -> Iterator[Edit]:
    line, moved = program[start], program[start:stop]
    for depth in range(line.depth + 1, program[start - 1].depth + 1):
        yield Edit(start, stop, _at_depth(moved, depth), line, "too shallow")
    if stop == start + 1:
        for later in range(stop, len(program)):
            if program[later].depth < line.depth:
                break
            if program[later].depth == line.depth and program[later].is_loop:
                inside = _at_depth(moved, line.depth + 1)
                yield Edit(start, later + 1, [*program[stop : later + 1], *inside], line, "once")
                break


def _reordered(program: Program, start: int, stop: int) -> Iterator[Edit]:
    """After a later statement that has to do with the same variable."""
    moved, line, later = program[start:stop], program[start], stop
    reads = {name for each in moved for name in each.reads}
    writes = {name for each in moved for name in each.writes}
    for _ in range(LONGEST_RUN):
        if line.is_heading or later == len(program) or program[later].depth != line.depth:
            return
        other, later = program[later], end_of(program, later)
        if writes & {*other.reads, *other.writes} or reads & {*other.writes}:
            yield Edit(start, later, [*program[stop:later], *moved], line, "too early")
