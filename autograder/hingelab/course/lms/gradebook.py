"""Fills the grades into the LMS's own gradebook."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from hingelab.course.grading.export import Standing, counted
from hingelab.course.lms.columns import choices, decimal_mark, maximum_of
from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.sheet import Column, NoRow, Person, Sheet
from hingelab.course.lms.systems import source_of
from hingelab.course.lms.tables import number
from hingelab.errors import UserError

_EXCUSED = ("ex", "n/a", "exempt")
_CHANGED_SINCE = (
    "Left as it was, changed in the LMS since our export (empty the cell to replace it)"
)
_MATCH = "Name a student's row with --match STUDENT=LOGIN."


@dataclass
class Seating:
    """Whose work is each row's."""

    work: dict[Person, list[Standing]] = field(default_factory=lambda: defaultdict(list))
    unmatched: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The students who have no row, by the reason."""
    by_name_alone: list[str] = field(default_factory=list)
    contested: set[Person] = field(default_factory=set)
    """The rows whose name, login or group is also on work that has no row, such as `s001 (1)`."""

    def notes(self) -> list[str]:
        lines = [counted(why, students, every=True) for why, students in self.unmatched.items()]
        return [*lines, _MATCH] if lines else []


@dataclass(frozen=True)
class Filled:
    data: bytes
    notes: list[str]
    receipts: set[str]
    """One for each grade written or replaced, which a later export may then overwrite."""


def seat(
    sheet: Sheet, standings: Sequence[Standing], matches: Iterable[tuple[str, str]] = ()
) -> Seating:
    """`matches` are staff's own pairs of a student and a login, which are taken as they are."""
    told = _told(sheet, standings, matches)
    taken = {person for people in told.values() for person in people}
    seating = Seating()
    for standing in standings:
        student, origin = standing.student, standing.origin
        try:
            people = told.get(student) or source_of(origin).people_of(origin, sheet)
            if student not in told and taken.issuperset(people):
                raise NoRow("Its row was given to other work with --match")
        except NoRow as reason:
            seating.unmatched[str(reason)].append(student)
            seating.contested |= _resembling(origin, sheet) - taken
            continue
        for person in people if student in told else set(people) - taken:
            seating.work[person].append(standing)
        if origin.lms == "brightspace" and student not in told:
            seating.by_name_alone.append(student)
    if not seating.work:
        raise UserError(
            "\n".join(["No submission fits a row of this gradebook.", *seating.notes()])
        )
    return seating


def _resembling(origin: Origin, sheet: Sheet) -> set[Person]:
    candidates = [sheet.with_name(origin.name)]
    if not origin.lms:
        for word in (r"[^\W_]+", r"[^\s_()-]+"):  # a login may hold dots, or end at one
            candidates += map(sheet.with_login, re.findall(word, origin.lms_id))
    named = {people[0] for people in candidates if len(people) == 1}
    return named.union(sheet.in_group(origin.name))


def _told(
    sheet: Sheet, standings: Sequence[Standing], matches: Iterable[tuple[str, str]]
) -> dict[str, set[Person]]:
    students = {standing.student for standing in standings}
    told = defaultdict(set)
    for student, login in matches:
        people = sheet.with_login(login.removeprefix("#"))
        if student not in students:
            raise UserError(f"--match names {student}, who has no submission.")
        if len(people) != 1:
            raise UserError(f"--match names {login}, which is in {len(people)} rows, not in one.")
        told[student].add(people[0])
    return dict(told)


def fill(
    sheet: Sheet,
    column: Column,
    seating: Seating,
    automatic_only: bool,
    earlier: Container[str],
    guessed: bool,
) -> Filled:
    """The same bytes but for the column's cells, and an account of every row.

    `earlier` are the receipts of earlier exports. In a column that was guessed, any other grade
    shows that the guess may be wrong.
    """
    maximum, mark = maximum_of(column), decimal_mark(sheet, column)
    cases: dict[str, list[str]] = defaultdict(list)
    grades: dict[Person, float] = {}
    held = {p: _held(p, column) for p in sheet.people if _holds_grade(sheet, p, column)}
    others = {p for p, grade in held.items() if _receipt(column, p, grade) not in earlier}
    receipts = set()
    for person in sheet.people:
        work = _latest(seating.work.get(person, []))
        students = [standing.student for standing in work] or [person.id]
        obstacle = _obstacle(person, column, work, automatic_only)
        if not obstacle and person in seating.contested:
            obstacle = "work that has no row may be theirs too (choose with --match)"
        if obstacle:
            cases[f"Left as it was, {obstacle}"] += students
            continue
        share = (work[0].total(automatic_only) or 0) / work[0].maximum(automatic_only)
        grade = round(share * maximum, 2)
        if grade > maximum and (sheet.lms == "moodle" or share <= 1):
            grade = maximum
            if share > 1:
                cases["Cut to the maximum, because Moodle skips a higher grade"] += students
        elif grade > maximum:
            cases["Above the maximum, by extra credit"] += students
        if held.get(person, grade) == grade:
            others.discard(person)
        elif person in others and _receipt(column, person, grade) in earlier:
            others.discard(person)
            cases[_CHANGED_SINCE] += students
            continue
        else:
            cases["An earlier grade was replaced"] += students
            receipts.add(_receipt(column, person, held[person]))  # so that a rerun does the same
        grades[person] = grade
        receipts.add(_receipt(column, person, grade))
    if sheet.lms == "moodle":  # it has one column, so only a grade that would be lost is a doubt
        others.intersection_update(grades)
    if guessed and others:
        raise UserError(
            f"'{column.title}' looks like this assignment's column, but holds {len(others)} "
            f"grade(s) that hingelab did not export, so nothing was written."
            f"{choices(sheet.columns)}"
        )
    for person, grade in grades.items():
        sheet.table.write(person.row, column.number, f"{grade:.2f}".replace(".", mark))

    notes = [
        f"Filled {len(grades)} of {len(sheet.people)} rows of '{column.title}', with the"
        f" {'automatic' if automatic_only else 'total'} points scaled to {maximum:g}."
    ]
    if seating.unmatched or any(person not in grades for person in seating.work):
        notes.append("This export is partial: some submissions have no grade in it.")
    notes += [counted(case, students) for case, students in cases.items()]
    if seating.by_name_alone:
        case = "Matched by name, since Brightspace's download has no id that its export has"
        notes.append(counted(case, seating.by_name_alone))
    return Filled(sheet.table.encode(), notes + seating.notes(), receipts)


def _latest(work: list[Standing]) -> list[Standing]:
    """A Canvas group's later upload may come under another member's id."""
    names = {each.origin.name for each in work}
    if len(names) == 1 and all(each.origin.lms == "canvas" for each in work):
        return [max(work, key=lambda each: each.origin.attempt)]
    return work


def _obstacle(person: Person, column: Column, work: list[Standing], automatic_only: bool) -> str:
    if person.row[column.number].casefold() in _EXCUSED:
        return "excused or not assigned"
    if not work:
        return "no submission"
    if person.locked:
        return "its grade cannot be changed in the LMS"
    if len(work) > 1:
        return "several submissions for one row (choose with --match)"
    if work[0].status != "graded":
        return work[0].status
    if work[0].total(automatic_only) is None:
        return "awaiting marking (or use --automatic-only)"
    return "" if work[0].maximum(automatic_only) else "no points to earn"


def _holds_grade(sheet: Sheet, person: Person, column: Column) -> bool:
    cell = person.row[column.number]
    if sheet.lms == "blackboard":  # which writes "Needs Grading" and the like
        return bool(re.search(r"\d", cell))
    return cell.casefold() not in ("", "-", *_EXCUSED)


def _held(person: Person, column: Column) -> float | str:
    """Blackboard shows a grade with a newer attempt as `Needs Grading(7.50)`."""
    cell = person.row[column.number]
    points = number(re.sub(r"^\D*\(|\)$", "", cell))
    return cell if points is None else points


def _receipt(column: Column, person: Person, grade: float | str) -> str:
    return f"{column.title} {person.id} {grade!r}"
