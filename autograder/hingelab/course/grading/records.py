"""What hingelab keeps about a submission, beside nbgrader's own rows in the gradebook."""

import hashlib
import json
from dataclasses import asdict, dataclass, field

from hingelab.checks.verdicts import Result
from hingelab.course.lms.downloads import Origin

LONGEST_TEXT = 20_000
REASONS = {
    "unmarked": "It has not been marked yet.",
    "not_found": "No answer stands at the question. It may be in the other words or files.",
    "answer_changed": "The answer, or what came with it, has changed since it was marked.",
    "code_changed": "The code, or a helper that it uses, has changed since staff looked at it.",
    "verdict_changed": "The checks give another score than when staff looked at it.",
    "points_changed": "Its points have changed since it was marked.",
    "out_of_range": "Its score does not lie between 0 and its points.",
}
REVIEW = REASONS.keys() - {"unmarked", "not_found"}


@dataclass(frozen=True)
class Record:
    result: Result
    origin: Origin
    confined: bool
    code: dict[str, tuple[int, str]] = field(default_factory=dict)
    """Each attempted exercise's first line number and text."""
    written: dict[str, str | None] = field(default_factory=dict)
    """Each written answer: "" for a true blank, and None where staff must look for it."""
    code_cells: dict[str, str] = field(default_factory=dict)
    """The id of the cell that holds each attempted exercise."""
    other_words: list[str] = field(default_factory=list)
    """What the student wrote elsewhere, if an answer was not found."""
    work: str = ""
    """The digest of the files that were graded."""
    checks: str = ""
    """The digest of what they were scored by."""

    def dumps(self) -> str:
        return json.dumps(
            vars(self) | {"result": self.result.as_json(), "origin": asdict(self.origin)}
        )

    @classmethod
    def loads(cls, text: str) -> "Record":
        raw = json.loads(text)
        return cls(
            **raw | {"result": Result.from_json(raw["result"]), "origin": Origin(**raw["origin"])}
        )


@dataclass(frozen=True)
class Graded:
    """A new record, on its way into the gradebook."""

    record: Record
    contents: dict[str, str] = field(default_factory=dict)
    """For each graded cell, a digest of all that a person would judge it by."""


@dataclass(frozen=True)
class Mark:
    """One cell's row in the gradebook, as staff have left it."""

    score: float
    """What counts, extra credit included."""
    pending: bool
    """The total waits for it."""
    automatic: float | None
    comment: str
    reason: str = ""
    """A key of REASONS, if staff should look. A comment alone does not make the total wait."""
    digest: str = ""
    """Of what a mark would be given for now."""
    manual: float | None = None
    extra: float | None = None


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def shortened(text: str) -> str:
    """With a digest of the whole, so that a change past the cut is still a change."""
    if len(text) <= LONGEST_TEXT:
        return text
    return f"{text[:LONGEST_TEXT]}\n[Cut short here. {digest(text)[:8]}]"
