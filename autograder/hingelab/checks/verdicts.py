"""The results of checking, as data and as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
    code: str = ""
    """The source of the student's function that holds the line."""
    code_line: int = 1
    """The number of that source's first line."""

    def as_json(self) -> dict[str, Any]:
        raw: dict[str, Any] = {"line": self.line, "text": self.text}
        if self.cell:
            raw["cell"] = self.cell
        if self.code:
            raw |= {"code": self.code, "code_line": self.code_line}
        return raw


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
    note: str = ""
    """How far the work is right, where the tutor could confirm no line."""
    titles: dict[str, str] = field(default_factory=dict)
    """For the diagnoses whose ids do not read well as words."""
    reasons: dict[str, str] = field(default_factory=dict, compare=False)
    """For each check that did not pass, a message that stands alone. They are not stored."""
    with_stand_ins: bool = field(default=False, compare=False)
    """It was checked with right results in place of a failing helper's. This is not stored."""

    def title(self, diagnosis: str) -> str:
        return self.titles.get(diagnosis) or diagnosis.replace("_", " ").capitalize()

    @property
    def mark(self) -> str:
        return {"passed": "✓", "failed": "✗", "not_attempted": "○"}[self.status]

    @property
    def summary(self) -> str:
        status = self.status.replace("_", " ")
        unit = "point" if self.max_score == 1 else "points"
        return f"{status}, {self.score:g} of {self.max_score:g} {unit}"

    @property
    def missed(self) -> str:
        failed = [title for title, passed in self.checks.items() if passed is False]
        if None in self.checks.values():
            failed.append("the checks that come after" if failed else "every check")
        return ", ".join(failed)

    @property
    def message(self) -> str:
        return "\n\n".join(f"[{name}] {text}" if name else text for name, text in self.findings)

    def as_text(self) -> str:
        lines = [f"{self.mark} {self.name}: {self.summary}"]
        if self.status != "not_attempted":
            paragraphs = self.message.splitlines()
            paragraphs += [f"Line {place.line}: {place.text}" for place in self.places]
            if self.missed:
                paragraphs.append(f"Points lost on: {self.missed}.")
            for paragraph in paragraphs:
                is_code = paragraph.startswith(" ")
                lines.append(indent(paragraph if is_code else fill(paragraph, 92), "    "))
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        raw = vars(self) | {"places": [place.as_json() for place in self.places]}
        del raw["reasons"], raw["with_stand_ins"]
        for optional in ("note", "titles"):
            if not raw[optional]:
                del raw[optional]
        return raw | {"message": self.message}

    @classmethod
    def from_json(cls, raw: Mapping[str, Any]) -> "Verdict":
        fields = {name: value for name, value in raw.items() if name != "message"}
        fields["places"] = [Place(**place) for place in raw.get("places", [])]
        return cls(**fields)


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
        exercises = [verdict.as_json() for verdict in self.exercises]
        return vars(self) | {"score": self.score, "exercises": exercises}

    @classmethod
    def from_json(cls, raw: Mapping[str, Any]) -> "Result":
        verdicts = [Verdict.from_json(each) for each in raw["exercises"]]
        return cls(
            raw["id"], raw["status"], raw["max_score"], verdicts, raw["message"], raw["notes"]
        )
