"""`hingelab export`: every check that a class's grades must pass before they leave."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from hingelab.course.files import write_atomically
from hingelab.course.grading.deadlines import FILE_NAME, Policy
from hingelab.course.grading.export import (
    Standing,
    counted,
    export_csv,
    missing_totals,
    require_possible,
)
from hingelab.course.grading.imports import half_done
from hingelab.course.grading.shelf import Shelf
from hingelab.course.grading.unplaced import read_notices
from hingelab.course.layout import Course
from hingelab.course.lms import canvas
from hingelab.course.lms.columns import choose_column
from hingelab.course.lms.gradebook import Seating, fill, seat
from hingelab.course.lms.sheet import Sheet
from hingelab.course.lms.systems import read_sheet
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment

_WEEKS_LATE = 3  # less than a due date with the wrong month would make them


@dataclass(frozen=True)
class Target:
    """An LMS's gradebook, and what staff have told about it."""

    gradebook: bytes
    column: str | None = None
    groups: bytes | None = None
    matches: Sequence[tuple[str, str]] = ()


def export(
    course: Course,
    assignment: Assignment,
    standings: Sequence[Standing],
    policy: Policy,
    target: Target | None = None,
    automatic_only: bool = False,
) -> tuple[bytes, list[str]]:
    """Returns the file, and notes for staff."""
    require_possible(standings, automatic_only)
    _require_times(assignment, standings)
    _require_this_terms_deadline(standings)
    shelf = Shelf(course.root, assignment.id)
    if problem := half_done(shelf) or "\n".join(shelf.misplaced()):
        raise UserError(problem)
    if target:
        sheet = read_sheet(target.gradebook)
        if target.groups is not None:
            sheet = canvas.with_groups(sheet, target.groups)
        column = choose_column(sheet, assignment.id, assignment.title, target.column)
        seating = seat(sheet, standings, target.matches)
        notes = _check_extensions(shelf, standings, policy, sheet, seating)
        ledger = shelf.state("exports") / "written.json"
        earlier = set(json.loads(ledger.read_bytes())) if ledger.exists() else set()
        guessed = target.column is None
        filled = fill(sheet, column, seating, automatic_only, earlier, guessed)
        write_atomically(ledger, json.dumps(sorted(earlier | filled.receipts)))
        data, notes = filled.data, filled.notes + notes
    else:
        notes = missing_totals(standings, automatic_only)
        notes += _check_extensions(shelf, standings, policy, None, Seating())
        data = export_csv(standings, automatic_only).encode()
    if doubted := [each.student for each in standings if each.doubted]:
        notes.append(counted("To check by hand, as the class report explains", doubted))
    if late := [each.student for each in standings if each.lateness.fraction]:
        notes.append(counted("Lost points for lateness", late))
    if untimed := [each.student for each in standings if policy.cannot_count_days(each.origin)]:
        notes.append(counted("No penalty by the day, since the download tells no time", untimed))
    notices = read_notices(course.root, assignment.id)
    if count := sum(not (notice.passing or notice.dismissed) for notice in notices):
        notes.append(f"{count} file(s) were not placed. See `hingelab unplaced {assignment.id}`.")
    return data, notes


def _require_times(assignment: Assignment, standings: Sequence[Standing]) -> None:
    lines = [f"{s.student}: {s.lateness.doubt}." for s in standings if s.lateness.doubt]
    if lines:
        advice = (
            f"Write each time to submitted/<student>/{assignment.id}/timestamp.txt, in the form "
            f"2030-01-15 23:59:00 UTC, and run `hingelab grade {assignment.id}`."
        )
        raise UserError("\n".join(["A late penalty cannot be worked out.", *lines, advice]))


def _require_this_terms_deadline(standings: Sequence[Standing]) -> None:
    late = [s for s in standings if s.lateness.fraction and s.lateness.days > _WEEKS_LATE * 7]
    if len(late) > max(len(standings) / 2, 1):
        raise UserError(
            f"Most of the class would be over {_WEEKS_LATE} weeks late, so the due date seems to "
            f"be wrong. Correct it in {FILE_NAME} or in formgrader.\n"
            f"{late[0].student}: {late[0].lateness.note}"
        )


def _check_extensions(
    shelf: Shelf,
    standings: Sequence[Standing],
    policy: Policy,
    sheet: Sheet | None,
    seating: Seating,
) -> list[str]:
    """Stops if an extension that names no submission may be meant for a student who is late."""
    unused = policy.unused_extensions({each.student: each.origin for each in standings})
    penalised = [each for each in standings if each.lateness.fraction]
    # Whoever has handed in only other assignments is known by the right id.
    absent = {home.casefold() for home in set(shelf.homes()) - set(shelf.students())}
    absent |= {home.rpartition("_")[2] for home in absent}
    for name in unused if penalised else ():
        people = (sheet.with_login(name) or sheet.with_name(name)) if sheet else []
        if people:
            work = [each for person in people for each in seating.work.get(person, [])]
            late = [each.student for each in work if each.lateness.fraction]
            if late:
                raise UserError(
                    f"The extension for {name} in {FILE_NAME} was not applied, because the "
                    f'download does not give that name. Write "{late[0]}" in its place.'
                )
        elif name not in absent:
            raise UserError(
                f"The extension for {name} in {FILE_NAME} names no submission. If it is for one "
                f"of those who lose points for lateness, use their id: "
                f"{', '.join(each.student for each in penalised)}. If that student has handed in "
                "nothing yet, put # before the line until they do."
            )
    return [f"{FILE_NAME} has an extension for {name}, who has no submission." for name in unused]
