"""The key: what the reference and each mistake return on a seed's inputs. It holds no code."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from hingelab.checks.exercise import Array, Case, Exercise
from hingelab.sandbox.wire import pack, unpack

PRACTICE_SEED = 0

Values = dict[str, Array]


@dataclass(frozen=True)
class Signature:
    """How one mistake, or two on top of each other, changes the results."""

    diagnoses: list[str]
    values: Values
    """Each part that it changes, over all the inputs, as one vector."""
    while_right: list[str]
    on_edges: bool


@dataclass(frozen=True)
class Key:
    exercise: Exercise
    seed: int
    expected: list[Values]
    on_edges: list[Values]
    on_probes: dict[str, list[Values]]
    signatures: list[Signature]
    explanations: dict[str, str]
    milestones: list[Any] = field(default_factory=list)
    """The tutor's record of the reference's intermediate values. A grading key has none."""

    @property
    def name(self) -> str:
        return self.exercise.name

    @cached_property
    def cases(self) -> list[Case]:
        return self.exercise.cases(self.seed)

    @property
    def public_cases(self) -> int:
        """How many of the first cases a message may show."""
        return len(self.cases if self.seed == PRACTICE_SEED else self.exercise.examples)


Keys = dict[str, Key]


def dump_keys(keys: Keys) -> bytes:
    return pack(
        [
            {each.name: getattr(key, each.name) for each in fields(key)}
            | {"exercise": key.name, "signatures": [vars(each) for each in key.signatures]}
            for key in keys.values()
        ]
    )


def load_keys(data: bytes, exercises: Mapping[str, Exercise]) -> Keys:
    keys = {}
    for raw in unpack(data):
        name, signatures = raw["exercise"], [Signature(**each) for each in raw["signatures"]]
        keys[name] = Key(**raw | {"exercise": exercises[name], "signatures": signatures})
    return keys
