"""What hingelab keeps about a submission, beside nbgrader's own rows in the gradebook."""

import json
from dataclasses import asdict, dataclass, field

from hingelab.checks.verdicts import Result
from hingelab.course.lms.downloads import Origin


@dataclass(frozen=True)
class Record:
    result: Result
    origin: Origin
    confined: bool
    code: dict[str, tuple[int, str]] = field(default_factory=dict)
    """Each attempted exercise's first line number and text."""
    written: dict[str, str | None] = field(default_factory=dict)
    """Each written answer; None where it was not found."""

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
class Mark:
    """One cell's row in the gradebook, as staff have left it."""

    score: float
    pending: bool
    automatic: float | None
    comment: str
