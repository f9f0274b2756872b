"""Makes a key, by running the course's reference solutions and mistakes on a seed's inputs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hingelab.checks.attempt import BrokenCheck
from hingelab.checks.catalogue import Function, Mistake
from hingelab.checks.exercise import LOSS_PARTS, Case, Exercise
from hingelab.checks.folder import exercises_of, practice_keys
from hingelab.checks.forms import ANYTHING, form_of
from hingelab.checks.judge import judge
from hingelab.checks.key import PRACTICE_SEED, Key, Keys
from hingelab.checks.responses import Forms, Reading, read
from hingelab.checks.series import Series
from hingelab.checks.showing import as_block
from hingelab.course.authoring.direct import Direct, recording
from hingelab.course.authoring.kinks import jumping_parts, unconfirmed_gradient
from hingelab.course.authoring.references import definitions, mistakes, references
from hingelab.course.authoring.signatures import with_signatures, with_wrong_values
from hingelab.course.authoring.stamps import require_fresh
from hingelab.course.authoring.supported import require_supported
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.calls import live
from hingelab.sandbox.here import working_in
from hingelab.sandbox.surroundings import silenced
from hingelab.tutor.milestones import record

__all__ = ["definitions", "make_key", "make_keys", "mistakes", "references", "with_hidden_inputs"]

MOST_DRAWS = 100


class Unusable(UserError):
    """An input on which the reference gives no result to hold students to."""


def make_keys(course: Course, assignment_id: str, seed: int) -> Keys:
    catalogue, functions = mistakes(course), references(course, assignment_id)
    source = Assignment.read(course.source(assignment_id))
    exercises = exercises_of(source)
    built = {} if seed == PRACTICE_SEED else _built_keys(course, assignment_id)
    keys: Keys = {}
    with working_in(source.folder):
        for name, reference in functions.items():
            key = built.get(name) or _practice_key(exercises[name], reference, catalogue, functions)
            if seed != PRACTICE_SEED:
                key = with_hidden_inputs(key, reference, catalogue, seed)
            keys[name] = replace(key, siblings=keys)
    return keys


def make_key(
    exercise: Exercise, reference: Function, catalogue: Sequence[Mistake], seed: int
) -> Key:
    """For an exercise that stands alone."""
    key = _practice_key(exercise, reference, catalogue, siblings=())
    return key if seed == PRACTICE_SEED else with_hidden_inputs(key, reference, catalogue, seed)


def _built_keys(course: Course, assignment_id: str) -> Keys:
    """A grading key is the practice key and more, so a fresh build saves most of the work."""
    try:
        require_fresh(course, assignment_id)
        return practice_keys(Assignment.read(course.released(assignment_id)))
    except UserError:
        return {}


def _practice_key(
    exercise: Exercise, function: Function, catalogue: Sequence[Mistake], siblings: Collection[str]
) -> Key:
    reference = Direct.of(function)
    own = [mistake for mistake in catalogue if mistake.applies_to(exercise)]
    explanations = {each.diagnosis: each.explanation for each in reversed(own)}
    titles = {each.diagnosis: each.title for each in reversed(own) if each.title}
    with silenced():
        require_supported(exercise, reference, siblings)
        for case in exercise.examples:
            _require_true_gradients(exercise, reference, case)
        redraws = _clear_draw(exercise, reference, PRACTICE_SEED)
        main = _series(exercise, reference, exercise.cases(PRACTICE_SEED, redraws))
        main = replace(main, counts_lines=bool(exercise.vectorized), redraws=redraws)
        edges = _series(exercise, reference, exercise.edges)
        main, edges = with_signatures(main, edges, reference, own)
        # Without the explanation of a special shape, there is nothing to say about it.
        probes = {
            name: _series(exercise, reference, cases)
            for name, cases in exercise.probes.items()
            if name in explanations
        }
    key = Key(exercise, PRACTICE_SEED, main, edges, probes, explanations, titles)
    try:  # both run the exercise's own checks
        helpers = _helper_records(key, reference, siblings)
        return replace(key, helpers=helpers, milestones=record(key, function))
    except BrokenCheck as error:
        raise UserError(f"{key.name} cannot be checked. {error}") from None


def with_hidden_inputs(
    key: Key, function: Function, catalogue: Sequence[Mistake], seed: int
) -> Key:
    """The grading key for a secret seed, from the practice key."""
    exercise, reference = key.exercise, Direct.of(function)
    key = replace(key, seed=seed, milestones=[])
    with silenced():
        redraws = _clear_draw(exercise, reference, seed)
        if not (cases := exercise.seeded_cases(seed, redraws)):
            return key
        with recording(reference.namespace, list(key.helpers)) as records:
            hidden = _series(exercise, reference, cases)
        hidden = replace(hidden, counts_lines=bool(exercise.vectorized), redraws=redraws)
        own = [mistake for mistake in catalogue if mistake.applies_to(exercise)]
        hidden = with_wrong_values(hidden, key.main, reference, own)
    helpers = dict(key.helpers)
    for name, calls in records.items():
        helpers[name] = calls | {"calls": helpers[name]["calls"] + calls["calls"]}
    return replace(key, hidden=hidden, helpers=helpers)


def _clear_draw(exercise: Exercise, reference: Direct, seed: int) -> int:
    """The first of a seed's draws that lies on no kink or tie, where right answers may differ."""
    usable, reasons = [], []
    for redraws in range(MOST_DRAWS):
        cases = exercise.drawn(seed, redraws)
        try:
            readings = [_require_true_gradients(exercise, reference, case) for case in cases]
        except Unusable as reason:
            reasons.append(reason)
            continue
        if not any(jumping_parts(exercise, reference, reading) for reading in readings):
            return redraws
        usable.append(redraws)
    if not usable:
        raise UserError(f"None of {MOST_DRAWS} draws of seeded inputs is usable. {reasons[0]}")
    return usable[0]  # every draw has a tie, so the author means it


def _require_true_gradients(exercise: Exercise, reference: Direct, case: Case) -> Reading:
    reading = _reading(exercise, reference, case)
    if gradient := unconfirmed_gradient(exercise, reference, reading):
        shown = as_block(exercise.name, case)
        if not jumping_parts(exercise, reference, reading):
            raise Unusable(
                f"The reference should pass, but in {exercise.name} its {gradient} differs from "
                f"the central differences of its own value, for\n{shown}"
            )
        if not exercise.penalised:
            raise Unusable(
                f"An input of {exercise.name} lies on a kink, where {gradient} has no single right "
                "value. Move it a little. Or list it in edges, and say in the docstring which "
                f"value is wanted.\n{shown}"
            )
    return reading


def _reading(exercise: Exercise, reference: Direct, case: Case) -> Reading:
    reading = read(exercise, reference, case)
    for fault in reading.faults.values():
        raise Unusable(f"The reference solution of {exercise.name} fails: {fault.text}")
    return reading


def _series(exercise: Exercise, reference: Direct, cases: Sequence[Case]) -> Series:
    all_forms: list[Forms] = []
    expected = []
    for case in cases:
        reading = _reading(exercise, reference, case)
        forms = [form_of(reading.returned[slot.name], exercise.conceal) for slot in exercise.slots]
        # The author of an added loss does not choose its inputs, so any subgradient must do.
        if exercise.penalised and LOSS_PARTS[1] in jumping_parts(exercise, reference, reading):
            forms[1] = ANYTHING
            reading.values |= dict.fromkeys(LOSS_PARTS[1::2], np.empty(0))
        all_forms.append(forms)
        expected.append(reading.values)
    return Series(exercise, cases, all_forms, expected)


def _helper_records(key: Key, reference: Direct, siblings: Collection[str]) -> dict[str, Any]:
    """What the other exercises return to the reference, during all of its checks."""
    others = [name for name in siblings if name != key.name and name in reference.namespace]
    with recording(reference.namespace, others) as records:
        with silenced():
            key.main.read(reference)
        if records:
            judge(key, live(reference.function, limited=False), 1)
    return records
