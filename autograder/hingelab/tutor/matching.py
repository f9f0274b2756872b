"""Compares a student's values with the reference's milestones, in whatever layout they come."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from hingelab.checks.exercise import Array
from hingelab.tutor.examples import Example, Milestone, numbers
from hingelab.tutor.recording import Recording, Site

TOLERANCE = 1e-5
GIVEN = "an argument"
Order = tuple[int, ...]


def is_telling(table: Array) -> bool:
    """A size, a counter or an array of zeros says nothing about whether the work is right."""
    entries = table[~np.isnan(table)]
    if entries.size < table.size / 4 or not entries.size:
        return False
    is_whole = bool((entries == entries.round()).all())
    is_count = np.array_equal(entries, np.arange(entries.size))
    return not (is_whole and (entries.min() == entries.max() or is_count))


def orders(table: Array, shape: tuple[int, ...]) -> Iterator[Order]:
    """The orders of a table's axes that give it a shape, apart from axes of length 1."""
    wanted = [length for length in shape if length != 1]
    long = [axis for axis, length in enumerate(table.shape) if length != 1]
    short = [axis for axis, length in enumerate(table.shape) if length == 1]
    if sorted(wanted) == sorted(table.shape[axis] for axis in long) and len(long) <= 4:
        for order in permutations(long):
            if [table.shape[axis] for axis in order] == wanted:
                yield (*order, *short)


def same(got: Array, wanted: Array) -> bool:
    """A pass that either side skipped is left out, if most are not."""
    compared = ~(np.isnan(got) | np.isnan(wanted))
    if 2 * compared.sum() < max(1, (~np.isnan(wanted)).sum(), (~np.isnan(got)).sum()):
        return False
    got, wanted = got[compared], wanted[compared]
    return bool((abs(got - wanted) <= TOLERANCE * (abs(wanted) + 1e-3)).all())


def is_akin(got: Array, wanted: Array) -> bool:
    """The same but for a shift or a positive factor, which each row or column may have its own."""
    if not np.isfinite([got, wanted]).all():
        return False
    for axis in (axis for axis, length in enumerate(got.shape) if length > 2):
        shift = (got - wanted).mean(axis, keepdims=True)
        own, usual = (abs(each).sum(axis, keepdims=True) + 1e-300 for each in (got, wanted))
        if same(got - shift, wanted) or same(got / own, wanted / usual):
            return True
    return False


class Matcher:
    """The milestones of one example, and its arguments, which are right as well."""

    def __init__(self, example: Example) -> None:
        given = (numbers(value) for value in example.arguments.values())
        self._known = list(example.milestones.values())
        self._known += [
            Milestone(-1, GIVEN, each.astype(float)) for each in given if each is not None
        ]
        self._arranged: dict[tuple[int, ...], list[tuple[Milestone, Array]]] = {}
        self._found: dict[tuple[tuple[int, ...], bytes], Milestone | None] = {}
        self._akin: dict[tuple[tuple[int, ...], bytes], Milestone | None] = {}

    def matches(self, recording: Recording) -> dict[Site, Milestone]:
        found = {}
        for site, table in recording.tables.items():
            content = (table.shape, table.tobytes())
            if content not in self._found:
                self._found[content] = self.match(table)
            if (milestone := self._found[content]) and not _has_nan(recording, site):
                found[site] = milestone
        return found

    def akin(self, recording: Recording) -> dict[Site, Milestone]:
        """Values that are a milestone shifted or scaled. Only an experiment shows that harmless."""
        found = {}
        for site, table in recording.tables.items():
            content = (table.shape, table.tobytes())
            if content not in self._akin:
                self._akin[content] = self._nearest(table)
            if milestone := self._akin[content]:
                found[site] = milestone
        return found

    def match(self, table: Array) -> Milestone | None:
        if not is_telling(table):
            return None
        return next((each for each, known in self._like(table.shape) if same(table, known)), None)

    def _nearest(self, table: Array) -> Milestone | None:
        """One with a name, and with one shift or factor for the whole table, if there is any."""
        if not is_telling(table) or self.match(table):
            return None
        near = [
            (not each.name, not is_akin(table.ravel(), known.ravel()), each)
            for each, known in self._like(table.shape)
            if each.name != GIVEN and is_akin(table, known)
        ]
        return min(near, key=lambda each: each[:2])[2] if near else None

    def _like(self, shape: tuple[int, ...]) -> list[tuple[Milestone, Array]]:
        if shape not in self._arranged:
            self._arranged[shape] = [
                (each, each.table.transpose(order).reshape(shape))
                for each in self._known
                for order in orders(each.table, shape)
            ]
        return self._arranged[shape]


def _has_nan(recording: Recording, site: Site) -> bool:
    """Of the student's own making, and not for a skipped pass."""
    return bool((np.isnan(recording.tables[site]) & ~recording.skipped(site)).any())
