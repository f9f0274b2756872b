"""An LMS's gradebook, whichever system wrote it: its people, and the columns that take grades."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from hingelab.course.lms.downloads import Origin
from hingelab.course.lms.names import agree, letters, spellings
from hingelab.course.lms.tables import Row, Table


class NoRow(Exception):
    """A submission cannot be given to any row. The message says why, and what would tell."""


@dataclass(frozen=True, eq=False)
class Person:
    row: Row
    id: str  # the one that this LMS prefers
    name: str  # "" if the gradebook hides it
    logins: tuple[str, ...]  # and numbers and addresses, in lower case
    groups: tuple[str, ...] = ()
    locked: bool = False


@dataclass(frozen=True)
class Column:
    number: int
    title: str  # as in the file
    name: str  # without what the LMS adds to it
    maximum: str
    refusal: str = ""  # why points cannot be written to it


@dataclass(frozen=True)
class Sheet:
    lms: str
    table: Table
    people: list[Person]
    columns: list[Column]

    def with_id(self, origin: Origin) -> list[Person]:
        """The rows with the id that the download gave, which must be of this LMS."""
        if origin.lms != self.lms:
            raise NoRow(f"From {origin.lms.title()}, but the gradebook is {self.lms.title()}'s")
        return self._ids.get(origin.lms_id, [])

    def with_login(self, login: str) -> list[Person]:
        key = login.casefold()
        return self._logins.get(key) or self._mailboxes.get(key, [])

    def with_name(self, name: str) -> list[Person]:
        return self._names.get(letters(name), [])

    def in_group(self, name: str) -> list[Person]:
        """Everyone in the groups whose names have these letters."""
        return self._groups.get(letters(name), [])

    @cached_property
    def _ids(self) -> dict[str, list[Person]]:
        return self._index(lambda person: [person.id])

    @cached_property
    def _logins(self) -> dict[str, list[Person]]:
        return self._index(lambda person: person.logins)

    @cached_property
    def _mailboxes(self) -> dict[str, list[Person]]:
        return self._index(lambda person: [login.partition("@")[0] for login in person.logins])

    @cached_property
    def _names(self) -> dict[str, list[Person]]:
        return self._index(lambda person: spellings(person.name))

    @cached_property
    def _groups(self) -> dict[str, list[Person]]:
        return self._index(lambda person: map(letters, person.groups))

    def _index(self, keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
        index = defaultdict(list)
        for person in self.people:
            for key in set(keys(person)) - {""}:
                index[key].append(person)
        return dict(index)


def only(people: list[Person]) -> Person:
    if len(people) != 1:
        raise NoRow("Matched several rows" if people else "Matched no row")
    return people[0]


def confirmed(person: Person, name: str, advice: str = "") -> Person:
    if person.name and not agree(name, person.name):
        raise NoRow(f"The row with that id has another name{advice}")
    return person


def one_group(members: list[Person], name: str) -> list[Person]:
    """Tells apart groups such as `Lab 1.1` and `Lab 11`, which have the same letters."""
    groups = {g for person in members for g in person.groups if letters(g) == letters(name)}
    if len(groups) == 1:
        return members
    if name not in groups:
        raise NoRow("Matched several groups")
    return [person for person in members if name in person.groups]
