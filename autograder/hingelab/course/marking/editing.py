"""Changes to a rubric, at the desk or in source/. Every mark that used an item follows it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hingelab.course.marking.desk import Conflict, Desk
from hingelab.course.marking.rubric import Item, Rubric
from hingelab.course.marking.saving import read_number, rubric_of
from hingelab.course.nbgrader import marks
from hingelab.errors import UserError

LONGEST_ITEM = 1_000


class Stored(NamedTuple):
    text: str
    share: float
    """Of the question's points."""
    removed: bool = False


def stored_item(desk: Desk, item: int) -> Stored:
    query = "SELECT text, share, removed FROM hingelab_rubric WHERE id = ?"
    text, share, removed = desk.db.execute(query, (item,)).fetchone()
    return Stored(text, share, bool(removed))


def change_item(desk: Desk, cell: str, item: int | None, new: Stored) -> int:
    """Adds the item if it has no id yet."""
    name = desk.assignment.id
    if item is None:
        adding = "INSERT INTO hingelab_rubric VALUES (NULL, ?, ?, ?, ?, 1, NULL)"
        item = desk.db.execute(adding, (name, cell, new.text, new.share)).lastrowid
        assert item
    if (old := stored_item(desk, item)) != new:
        update = "UPDATE hingelab_rubric SET text = ?, share = ?, removed = ? WHERE id = ?"
        desk.db.execute(update, (*new, item))
        desk.db.execute(
            """INSERT INTO hingelab_log (assignment, cell, field, items, old, new)
            VALUES (?, ?, 'item', ?, ?, ?)""",
            (name, cell, item, json.dumps(old), json.dumps(new)),
        )
    return item


def follow(desk: Desk, cell: str) -> int:
    return marks.follow_rubric(desk.db, desk.assignment.id, cell, desk.maxima[cell])


def followed(count: int) -> str:
    return f"{count} mark{'' if count == 1 else 's'} followed"


def edit_rubric(
    desk: Desk, who: str, cell: str, typed: Sequence[Mapping[str, Any]]
) -> tuple[int | None, str]:
    """`typed` has each row of the dialog, with the item that it first showed as `seen`."""
    rubric = rubric_of(desk, cell)
    if not rubric.maximum:
        raise UserError("This question is worth 0 points, so an item can have no weight.")
    changes = [change for row in typed if (change := _change(desk, rubric, row))]
    if not changes:
        return None, "The rubric is as it was."
    with marks.action(desk.db, who, "Changed the rubric") as action:
        for number, new in changes:
            change_item(desk, cell, number, new)
        count = follow(desk, cell)
    return action, f"Changed the rubric, and {followed(count)}."


def _change(desk: Desk, rubric: Rubric, row: Mapping[str, Any]) -> tuple[int | None, Stored] | None:
    """Colleagues conflict only where they change the same item."""
    seen = row["seen"] and Item(row["seen"]["id"], row["seen"]["text"], row["seen"]["points"])
    text, typed = " ".join(row["text"].split()), row["points"]
    points = read_number(typed, "An item's points", -rubric.maximum, rubric.maximum)
    # The dialog shows four decimals, which must not count as a change of a third.
    same_weight = seen and points is not None and abs(points - seen.points) < 1e-4
    if same_weight and text == seen.text and not row["removed"]:
        return None
    if seen and seen not in rubric.items:
        raise Conflict(f"Somebody else has changed “{seen.text}” meanwhile.")
    if row["removed"]:
        return seen.id, stored_item(desk, seen.id)._replace(removed=True)
    if not seen and not text and points is None:
        return None
    if points is None or not text:
        raise UserError("An item needs both its words and its points.")
    if len(text) > LONGEST_ITEM:
        raise UserError(f"An item is past the limit of {LONGEST_ITEM:,} characters.")
    if not seen and any((item.text, item.points) == (text, points) for item in rubric.items):
        return None  # it arrived before, and the reply did not
    share = stored_item(desk, seen.id).share if same_weight else points / rubric.maximum
    return (seen.id if seen else None), Stored(text, share)


def adopt_source(desk: Desk) -> list[str]:
    """Takes in what changed in source/ since the desk last looked. Other edits stay."""
    notes = []
    for cell in desk.models:
        if desk.maxima.get(cell) and desk.assignment.written_points.get(cell):
            with marks.action(desk.db, "source/", "Took the rubric from source/"):
                _adopt_rubric(desk, cell)
                count = follow(desk, cell)
            if count:
                notes.append(f"The rubric of {desk.title(cell)} has changed: {followed(count)}.")
    return notes


def _adopt_rubric(desk: Desk, cell: str) -> None:
    worth = desk.assignment.written_points[cell]
    now = [Stored(item.text, item.points / worth) for item in desk.models[cell].rubric]
    rows = desk.db.execute(
        """SELECT id, source FROM hingelab_rubric
        WHERE assignment = ? AND cell = ? AND source NOT NULL ORDER BY id""",
        (desk.assignment.id, cell),
    )
    earlier = {item: Stored(*json.loads(source)) for item, source in rows}
    pairs = _matched(earlier, now)
    remember = "UPDATE hingelab_rubric SET source = ? WHERE id = ?"
    for item, source in pairs:
        new = source
        if item is not None:
            new, was = stored_item(desk, item), earlier[item]
            if source.text != was.text:
                new = new._replace(text=source.text)
            if abs(source.share - was.share) > 1e-5:
                new = new._replace(share=source.share)
        desk.db.execute(remember, (json.dumps(source), change_item(desk, cell, item, new)))

    # An item that has left source/ stays for as long as it explains somebody's mark.
    if gone := earlier.keys() - {item for item, _ in pairs}:
        used = {item for row in desk.rows(cell) for item in row.mark.items or ()}
        for item in gone - used:
            change_item(desk, cell, item, stored_item(desk, item)._replace(removed=True))
            desk.db.execute(remember, (None, item))


def _matched(earlier: Mapping[int, Stored], now: list[Stored]) -> list[tuple[int | None, Stored]]:
    """By their words; and in order, where as many were reworded as went missing."""
    by_text = {source.text: item for item, source in earlier.items()}
    matches = [by_text.pop(source.text, None) for source in now]
    missing = [item for item in earlier if item not in matches]
    if len(missing) == matches.count(None):
        matches = [item or missing.pop(0) for item in matches]
    return list(zip(matches, now, strict=True))
