"""Looks into a download's notebooks: are they this assignment's, and one for each student?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from math import ceil

from hingelab.archives import File, unzip, within_limits
from hingelab.checks.work import read_notebook
from hingelab.course.layout import Course
from hingelab.course.lms.downloads import Delivery
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment, identify
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.definitions import definitions

SAMPLE = 11  # enough for a majority; the grader opens every notebook anyway
_MOST_NOTEBOOKS = 30
_MOST_ZIPS = 10
_MAY_BE_WORK = (".ipynb", ".zip", ".py", ".json", ".txt")
_STRANGE = "no assignment of this course"


@dataclass
class Findings:
    worked: dict[tuple[str, ...], str] = field(default_factory=dict)
    """The name of each different notebook of this assignment, but the untouched handout."""
    untouched: bool = False
    damaged: bool = False
    others: list[str] = field(default_factory=list)
    """The assignment of each other notebook."""
    other_work: set[str] = field(default_factory=set)
    """Those of them in which an exercise was attempted."""

    @property
    def foreign(self) -> bool:
        """A whole course folder, handed in last week, holds this week's handout as well."""
        return self.is_slip and bool(self.other_work if self.untouched else self.others)

    @property
    def is_slip(self) -> bool:
        """Another assignment's notebook or the blank handout, which displace nobody's work."""
        return not (self.worked or self.damaged) and (self.untouched or bool(self.others))

    @property
    def is_crowd(self) -> bool:
        """Whether the notebooks look like a class's, and not like one student's."""
        folders = {name.rpartition("/")[0] for name in self.worked.values()} - {""}
        return len(self.worked) > 2 or len(folders) > 1


class Survey:
    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment

    @cached_property
    def _known(self) -> list[Assignment]:
        """This assignment first, so that it wins a tie."""
        released = [
            replace(each, source_folder=self._course.source(name).parent)  # for earlier editions
            for name, each in self._course.released_assignments.items()
        ]
        return sorted(released, key=lambda each: each.id != self._assignment)

    def is_slip(self, files: Sequence[File]) -> bool:
        return self.findings(files).is_slip

    def findings(self, files: Sequence[File]) -> Findings:
        findings = Findings()
        files = sorted(_opened(files), key=lambda file: self._assignment not in file.name)
        for file in [file for file in files if ".ipynb" in file.name.lower()][:_MOST_NOTEBOOKS]:
            try:
                if not self._note(file, findings):
                    findings.others.append(_STRANGE)
            except UserError:
                findings.damaged = True
        for file in [file for file in files if file.name.endswith(".py")][:_MOST_NOTEBOOKS]:
            if not findings.worked:  # a notebook saved as a script, perhaps
                with suppress(UserError):
                    self._note(file, findings)
        return findings

    def _note(self, file: File, findings: Findings) -> bool:
        """Whether the file is any assignment's."""
        cells = read_notebook(file)
        owner = identify(cells, self._known)
        if not owner:
            return False
        if owner.id != self._assignment:
            findings.others.append(owner.id)
            if definitions(owner, cells):
                findings.other_work.add(owner.id)
        elif owner.is_untouched(cells):
            findings.untouched = True
        else:
            findings.worked[_content(cells)] = file.name
        return True

    def require_this_class(
        self, deliveries: Sequence[Delivery], known: set[str], with_later_work: bool
    ) -> None:
        sample = deliveries[:: ceil(len(deliveries) / SAMPLE)]
        found = [self.findings(delivery.files) for delivery in sample]
        foreign = [each for each in found if each.foreign]
        own = [each for each in found if (each.worked or each.untouched) and not each.foreign]
        if len(foreign) > len(own) and (len(foreign) > 1 or len(sample) == 1):
            (other, _), *_ = Counter(name for each in foreign for name in each.others).most_common()
            raise UserError(
                f"This is not the download of {self._assignment}: {len(foreign)} of the "
                f"{len(sample)} submissions looked at belong to {other}."
            )
        later = Counter(name for each in own for name in each.other_work if name > self._assignment)
        for other, count in sorted(later.items(), reverse=True):
            if count > max(len(own) / 2, 1) and not with_later_work:
                raise UserError(
                    f"This looks like the download of {other}: {count} of the {len(sample)} "
                    "submissions looked at hold work on that later assignment too. If it is also "
                    f"the download of {self._assignment}, add --with-later-work."
                )
        readable = [file for delivery in deliveries for file in delivery.files if not file.refusal]
        if len(deliveries) > 1 and not any(f.name.lower().endswith(_MAY_BE_WORK) for f in readable):
            files = islice((file for delivery in deliveries for file in delivery.files), 3)
            seen = "; ".join(f"{f.name} ({f.refusal})" if f.refusal else f.name for f in files)
            raise UserError(f"No submission in this download has a notebook to read: {seen}.")
        all_have_several = len(found) > 1 and all(len(each.worked) > 1 for each in found)
        crowds = {
            delivery.student: each
            for delivery, each in zip(sample, found, strict=True)
            if each.is_crowd or all_have_several
            if not delivery.origin.lms and delivery.student not in known
        }
        if sum(len(each.worked) for each in crowds.values()) > len(sample) - len(crowds):
            student, findings = next(iter(crowds.items()))
            first, second, *_ = findings.worked.values()
            raise UserError(
                f"{student} would be one student, but holds different notebooks, such as {first} "
                f"and {second}. If they are a class's, unpack the download, and name the folder "
                "that has one entry for each student. If they are one student's, keep only one."
            )


def _opened(files: Sequence[File]) -> Iterator[File]:
    files = within_limits(list(files))
    yield from files
    for file in [file for file in files if file.name.lower().endswith(".zip")][:_MOST_ZIPS]:
        with suppress(UserError):
            yield from unzip(file)


def _content(cells: Iterable[Cell]) -> tuple[str, ...]:
    return tuple(cell.source.strip() for cell in cells if cell.source.strip())
