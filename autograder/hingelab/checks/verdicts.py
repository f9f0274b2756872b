"""The results of checking, as data and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from textwrap import fill, indent
from typing import Any, Literal


@dataclass(frozen=True)
class Place:
    """A line of the student's that the tutor points to."""

    line: int
    """From 1, in the `.py` file or within the notebook's cell."""
    text: str
    cell: str = ""
    """The id of that cell."""


@dataclass(frozen=True)
class Verdict:
    """On one exercise."""

    name: str
    status: Literal["passed", "failed", "not_attempted"]
    score: float
    max_score: float
    diagnoses: list[str] = field(default_factory=list)
    findings: list[list[str]] = field(default_factory=list)
    """Each is a diagnosis, which may be empty, and a text."""
    checks: dict[str, bool | None] = field(default_factory=dict)
    """Whether each passed; None if it could not be tried until something else is mended."""
    places: list[Place] = field(default_factory=list)
    """The likeliest first. They are added after the score is fixed."""

    @property
    def mark(self) -> str:
        return {"passed": "✓", "failed": "✗", "not_attempted": "○"}[self.status]

    @property
    def summary(self) -> str:
        status = self.status.replace("_", " ")
        return f"{status}, {self.score:g} of {self.max_score:g} point{'s' * (self.max_score != 1)}"

    @property
    def missed(self) -> str:
        failed = [title for title, passed in self.checks.items() if passed is False]
        waiting = ["the checks that come after"] * (None in self.checks.values())
        return ", ".join(failed + waiting)

    @property
    def message(self) -> str:
        return "\n\n".join(f"[{name}] {text}" if name else text for name, text in self.findings)

    def as_text(self) -> str:
        lines = [f"{self.mark} {self.name}: {self.summary}"]
        if self.status == "failed":
            lines += [
                indent(fill(line, 92) if not line.startswith(" ") else line, "    ")
                for line in self.message.splitlines()
            ]
            lines.append(indent(fill(f"Points lost on: {self.missed}.", 92), "    "))
        return "\n".join(lines)


@dataclass(frozen=True)
class Result:
    """On one submission. Only a graded one has a score."""

    id: str
    status: Literal["graded", "unreadable", "error"]
    max_score: float | None = None
    exercises: Sequence[Verdict] = ()
    message: str = ""
    notes: Sequence[str] = ()
    """What was repaired, for staff."""

    @property
    def score(self) -> float | None:
        if self.status != "graded":
            return None
        return round(sum((verdict.score for verdict in self.exercises), 0.0), 2)

    @property
    def all_passed(self) -> bool:
        return self.status == "graded" and all(v.status == "passed" for v in self.exercises)

    def as_text(self) -> str:
        if self.score is None:
            return f"{self.id}: {self.status}. {self.message}"
        heading = f"{self.id}: {self.score:g} of {self.max_score:g} points"
        return "\n".join([heading, *(verdict.as_text() for verdict in self.exercises)])

    def as_json(self) -> dict[str, Any]:
        exercises = [asdict(verdict) | {"message": verdict.message} for verdict in self.exercises]
        return vars(self) | {"score": self.score, "exercises": exercises}

    @classmethod
    def from_json(cls, raw: Mapping[str, Any]) -> "Result":
        verdicts = [
            Verdict(
                **{key: value for key, value in each.items() if key not in ("message", "places")},
                places=[Place(**place) for place in each.get("places", [])],
            )
            for each in raw["exercises"]
        ]
        return cls(
            raw["id"], raw["status"], raw["max_score"], verdicts, raw["message"], raw["notes"]
        )
