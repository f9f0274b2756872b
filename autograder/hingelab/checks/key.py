"""The key: what the reference and each mistake return on an exercise's inputs. It holds no code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hingelab.checks.exercise import Case, Exercise
from hingelab.checks.responses import Finding
from hingelab.checks.series import Series, Signature, Values, fingerprint
from hingelab.errors import UserError
from hingelab.sandbox.wire import WireError, pack, unpack

PRACTICE_SEED = 0
FORMAT = 2
"""Raise it when an older hingelab could no longer read a key, or would judge wrongly by it."""
REBUILD = "Get the assignment's folder again. Its instructor makes it with `hingelab build`."


@dataclass(frozen=True)
class Key:
    exercise: Exercise
    seed: int
    main: Series
    """The examples and the practice seed's inputs, the same at home and in the grader."""
    edges: Series
    probes: dict[str, Series]
    explanations: dict[str, str]
    titles: dict[str, str]
    hidden: Series | None = None
    """In a grading key, the inputs of its secret seed. No message may tell of them."""
    helpers: dict[str, Any] = field(default_factory=dict)
    """What the other exercises that the reference calls returned to it. See `helpers.py`."""
    milestones: list[Any] = field(default_factory=list)
    """The tutor's record of the reference's intermediate values. A grading key has none."""
    siblings: Mapping[str, "Key"] = field(default_factory=dict, repr=False, compare=False)
    """The keys of the whole assignment."""

    @property
    def name(self) -> str:
        return self.exercise.name

    @property
    def cases(self) -> Sequence[Case]:
        return self.main.cases

    @property
    def expected(self) -> list[Values]:
        return self.main.expected

    @property
    def on_edges(self) -> list[Values]:
        return self.edges.expected

    def finding(self, diagnosis: str) -> Finding:
        return Finding(self.explanations[diagnosis], diagnosis, self.titles.get(diagnosis, ""))


Keys = dict[str, Key]


def dump_keys(keys: Keys) -> bytes:
    return pack({"format": FORMAT, "keys": {name: _dump_key(key) for name, key in keys.items()}})


def _dump_key(key: Key) -> dict[str, Any]:
    return {
        "seed": key.seed,
        "parts": list(key.exercise.parts),
        "main": _dump_series(key.main),
        "edges": _dump_series(key.edges),
        "probes": {name: _dump_series(series) for name, series in key.probes.items()},
        "hidden": _dump_series(key.hidden) if key.hidden else None,
        "explanations": key.explanations,
        "titles": key.titles,
        "helpers": key.helpers,
        "milestones": key.milestones,
    }


def _dump_series(series: Series) -> dict[str, Any]:
    return {
        "fingerprint": fingerprint(series.cases),
        "forms": series.forms,
        "expected": series.expected,
        "counts_lines": series.counts_lines,
        "redraws": series.redraws,
        "signatures": [[each.diagnoses, each.rows, each.while_right] for each in series.signatures],
        "wrong_values": series.wrong_values,
    }


def load_keys(data: bytes, exercises: Mapping[str, Exercise]) -> Keys:
    """Refuses a key that was not made for these exercises and this hingelab."""
    keys: Keys = {}
    for name, raw in _contents(data).items():
        if name not in exercises:
            raise UserError(f"The key has an exercise {name}, which exercises.py lacks. {REBUILD}")
        try:
            keys[name] = _load_key(raw, exercises[name], keys)
        except (LookupError, TypeError, ValueError):
            raise UserError(f"The key of {name} is damaged. {REBUILD}") from None
    return keys


def _contents(data: bytes) -> dict[str, Any]:
    try:
        file = unpack(data)
    except WireError:
        file = None
    match file:
        case {"format": int(number)} if number > FORMAT:
            raise UserError(
                "The key was built by a newer hingelab. Install the one that came with the "
                "assignment, and restart the kernel."
            )
        case {"format": int(number), "keys": dict(keys)} if number == FORMAT:
            return keys
    raise UserError(f"The key is damaged, or was built by an older hingelab. {REBUILD}")


def _load_key(raw: dict[str, Any], exercise: Exercise, siblings: Keys) -> Key:
    if list(raw["parts"]) != list(exercise.parts) or raw["probes"].keys() - exercise.probes.keys():
        raise _made_for_others(exercise)
    main_cases = exercise.cases(PRACTICE_SEED, raw["main"]["redraws"])
    hidden = None
    if raw["hidden"]:
        hidden_cases = exercise.seeded_cases(raw["seed"], raw["hidden"]["redraws"])
        hidden = _load_series(raw["hidden"], exercise, hidden_cases)
    return Key(
        exercise,
        raw["seed"],
        main=_load_series(raw["main"], exercise, main_cases),
        edges=_load_series(raw["edges"], exercise, exercise.edges),
        probes={
            name: _load_series(each, exercise, exercise.probes[name])
            for name, each in raw["probes"].items()
        },
        explanations=raw["explanations"],
        titles=raw["titles"],
        hidden=hidden,
        helpers=raw["helpers"],
        milestones=raw["milestones"],
        siblings=siblings,
    )


def _load_series(raw: dict[str, Any], exercise: Exercise, cases: Sequence[Case]) -> Series:
    if not np.allclose(raw["fingerprint"], fingerprint(cases), rtol=0, atol=1e-6):
        raise _made_for_others(exercise)
    return Series(
        exercise,
        cases,
        raw["forms"],
        raw["expected"],
        raw["counts_lines"],
        raw["redraws"],
        [Signature(*each) for each in raw["signatures"]],
        raw["wrong_values"],
    )


def _made_for_others(exercise: Exercise) -> UserError:
    return UserError(
        f"The key of {exercise.name} was built with another exercises.py, or by a hingelab with "
        f"other inputs. Install the hingelab that came with the assignment, if you have another. "
        f"{REBUILD}"
    )
