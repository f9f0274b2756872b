"""Where things are in a course folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from shlex import quote

from filelock import BaseFileLock, FileLock, Timeout

from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.shipped import assignments_in


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Course":
        course = cls(folder.resolve())
        if not course.assignment_ids():
            raise UserError(
                f"{course.root} is not a course folder: it has no source/<id>/<id>.ipynb. "
                "Run this in the course repository, or name it with --course."
            )
        return course

    def assignment_ids(self) -> list[str]:
        notebooks = (self.root / "source").glob("*/*.ipynb")
        return sorted(path.stem for path in notebooks if path.stem == path.parent.name)

    @cached_property
    def released_assignments(self) -> dict[str, Assignment]:
        return assignments_in(self.root / "assignments")

    def require(self, assignment_id: str) -> None:
        if assignment_id not in (known := self.assignment_ids()):
            raise UserError(f"There is no assignment {assignment_id}, only {', '.join(known)}.")

    def assignment(self, assignment_id: str) -> Assignment:
        """As released, which must agree with the source on what is graded."""
        self.require(assignment_id)
        source = Assignment.read(self.source(assignment_id))
        if self.released(assignment_id).exists():
            released = Assignment.read(self.released(assignment_id))
            if (released.points, released.written_points) == (source.points, source.written_points):
                return replace(released, source_folder=source.folder)
        raise UserError(f"assignments/{assignment_id} is behind its source. Run `hingelab build`.")

    def submitted(self, student: str, assignment_id: str) -> Path:
        return self.root / "submitted" / student / assignment_id

    def graded_assignment(self, assignment_id: str) -> Assignment:
        assignment = self.assignment(assignment_id)
        if not self.gradebook.exists():
            raise UserError(
                f"Nothing has been graded yet. Run `hingelab grade {quote(assignment_id)}`."
            )
        return assignment

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One run at a time. The system frees the lock when its holder dies."""
        self.state.mkdir(mode=0o700, exist_ok=True)
        lock = self._lock
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another run in this course to finish.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @cached_property
    def _lock(self) -> BaseFileLock:
        return FileLock(self.state / "lock")

    def source(self, assignment_id: str) -> Path:
        return self._notebook("source", assignment_id)

    def released(self, assignment_id: str) -> Path:
        return self._notebook("assignments", assignment_id)

    def solved(self, assignment_id: str) -> Path:
        return self._notebook("solutions", assignment_id)

    def _notebook(self, tree: str, assignment_id: str) -> Path:
        return self.root / tree / assignment_id / f"{assignment_id}.ipynb"

    def autograded(self, student: str, assignment_id: str) -> Path:
        return self._notebook(f"autograded/{student}", assignment_id)

    def feedback(self, student: str, assignment_id: str) -> Path:
        return self._notebook(f"feedback/{student}", assignment_id).with_suffix(".html")

    def report(self, assignment_id: str) -> Path:
        return self.root / "reports" / f"{assignment_id}.html"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def seed(self) -> Path:
        return self.state / "seed"

    @property
    def state(self) -> Path:
        return self.root / ".hingelab"
