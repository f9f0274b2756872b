"""A question's rubric as staff have left it, and the score that ticked items give."""

from collections.abc import Sequence
from dataclasses import dataclass

from hingelab.course.nbgrader.database import Database

FULL_MARKS = 0
"""Ticked in place of items. It gives the question's points, however the items are weighed."""


@dataclass(frozen=True)
class Item:
    id: int
    text: str
    points: float
    removed: bool = False
    """Marks remember a removed item, so that its removal can be undone."""


@dataclass(frozen=True)
class Rubric:
    maximum: float
    items: list[Item]

    def applied(self, ticked: Sequence[int]) -> list[Item]:
        if FULL_MARKS not in ticked:
            return [item for item in self.items if item.id in ticked]
        earning = [item for item in self.items if item.points > 0]
        adds_up = round(sum(item.points for item in earning) - self.maximum, 4) == 0
        return earning if adds_up else [Item(FULL_MARKS, "Full marks", self.maximum)]

    def score(self, ticked: Sequence[int]) -> float:
        total = sum(item.points for item in self.applied(ticked))
        return round(min(max(total, 0.0), self.maximum), 4)


def read_rubric(db: Database, assignment: str, cell: str, maximum: float) -> Rubric:
    items = read_items(db, assignment, cell, maximum)
    return Rubric(maximum, [item for item in items if not item.removed])


def read_items(db: Database, assignment: str, cell: str, maximum: float) -> list[Item]:
    """Each item is stored as a share of its question, so it follows a change of the points."""
    rows = db.execute(
        """SELECT id, text, share, removed FROM hingelab_rubric
        WHERE assignment = ? AND cell = ? ORDER BY id""",
        (assignment, cell),
    )
    return [
        Item(number, text, round(share * maximum, 6), bool(removed))
        for number, text, share, removed in rows
    ]
