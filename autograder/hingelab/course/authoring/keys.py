"""Makes a key, by running the course's reference solutions and mistakes on a seed's inputs."""

import runpy
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import product
from typing import Any

import numpy as np

from hingelab.checks.catalogue import Function, Mistake
from hingelab.checks.exercise import Array, Case, Exercise
from hingelab.checks.folder import exercises_of
from hingelab.checks.key import Key, Keys, Signature, Values
from hingelab.checks.responses import agree, flattened, read
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.sandbox.calls import Caller, Mode, Outcome, live
from hingelab.sandbox.wire import pack, plain

STEP = 1e-5


def make_keys(course: Course, assignment_id: str, seed: int) -> Keys:
    catalogue = mistakes(course)
    exercises = exercises_of(Assignment.read(course.source(assignment_id)))
    return {
        name: make_key(exercises[name], reference, catalogue, seed)
        for name, reference in references(course, assignment_id).items()
    }


def references(course: Course, assignment_id: str) -> dict[str, Function]:
    source = Assignment.read(course.source(assignment_id))
    namespace: dict[str, Any] = {"np": np}  # not the set-up cell: Matplotlib is slow to import
    for cell in source.cells:
        if cell.kind == "code" and cell.grading.get("solution"):
            exec(compile(cell.source, f"<{cell.id}>", "exec"), namespace)
    for name in source.points:
        if name not in namespace:
            raise UserError(f"{assignment_id} has a test cell {name}, but no such function.")
        if name not in exercises_of(source):
            raise UserError(f"source/{assignment_id}/exercises.py lists no exercise {name}.")
    return {name: namespace[name] for name in source.points}


def mistakes(course: Course) -> list[Mistake]:
    return [value for _, value in definitions(course, "mistakes") if isinstance(value, Mistake)]


def definitions(course: Course, folder: str) -> Iterator[tuple[str, Any]]:
    for path in sorted((course.root / "solutions" / folder).glob("*.py")):
        yield from runpy.run_path(str(path)).items()


def make_key(
    exercise: Exercise, reference: Function, catalogue: Sequence[Mistake], seed: int
) -> Key:
    cases = exercise.cases(seed)
    own = [mistake for mistake in catalogue if mistake.applies_to(exercise)]
    explanations = {m.diagnosis: m.explanation for m in reversed(own)}
    # Without the explanation of a special shape, there is nothing to say about it.
    probes = {name: each for name, each in exercise.probes.items() if name in explanations}
    truth = _by_differences(exercise, reference) if exercise.gradient_of else reference
    return Key(
        exercise,
        seed,
        expected=_results(exercise, truth, cases),
        on_edges=_results(exercise, reference, exercise.edges),  # which may lie on a kink
        on_probes={name: _results(exercise, reference, each) for name, each in probes.items()},
        signatures=_signatures(exercise, reference, own, cases),
        explanations=explanations,
    )


def _results(exercise: Exercise, function: Function, cases: Sequence[Case]) -> list[Values]:
    readings = [read(exercise, _uncounted(function), case) for case in cases]
    for reading in readings:
        for fault in reading.faults.values():
            raise UserError(f"The reference solution of {exercise.name} fails: {fault.text}")
    return [reading.values for reading in readings]


def _uncounted(function: Function) -> Caller:
    def call(arguments: Sequence[Any], mode: Mode = "plain") -> Outcome:
        return live(function)(arguments)

    return call


def _by_differences(exercise: Exercise, reference: Function) -> Function:
    """The reference's value, with central differences of it in place of its own gradient."""
    position = list(exercise.examples[0]).index(exercise.gradient_of)

    def truth(*arguments: Any) -> tuple[Any, Array]:
        def value_at(point: Array) -> Any:
            return reference(*arguments[:position], point, *arguments[position + 1 :])[0]

        x = arguments[position]
        steps = STEP * np.eye(x.size).reshape(-1, *x.shape)
        slopes = [(value_at(x + step) - value_at(x - step)) / (2 * STEP) for step in steps]
        return value_at(x), np.reshape(slopes, x.shape).round(7)

    return truth


def _signatures(
    exercise: Exercise, reference: Function, own: Sequence[Mistake], cases: Sequence[Case]
) -> list[Signature]:
    right = _remembering(reference)
    on_cases, on_edges = (_changes(exercise, right, each) for each in (cases, exercise.edges))
    singles = []
    for mistake in own:
        wrong = _remembering(mistake.made_in(right))
        changed = on_cases(wrong)
        values = on_edges(wrong) if changed == {} else changed
        if values:
            signature = Signature([mistake.diagnosis], values, [*mistake.while_right], not changed)
            singles.append((mistake, wrong, signature))

    signatures = sorted((signature for *_, signature in singles), key=lambda s: -len(s.values))
    for (outer, _, first), (inner, wrong, second) in product(singles, repeat=2):
        overlap = first.values.keys() & second.values.keys()
        fits = outer.stacks and outer.diagnosis != inner.diagnosis and not second.on_edges
        if fits and overlap and (values := on_cases(outer.made_in(wrong))):
            signatures.append(Signature([inner.diagnosis, outer.diagnosis], values, [], False))
    return signatures


def _changes(
    exercise: Exercise, right: Function, cases: Sequence[Case]
) -> Callable[[Function], Values | None]:
    """Gives the parts that a wrong function changes, or None if it has no usable result."""
    expected = [read(exercise, _uncounted(right), case) for case in cases]
    shapes = [[reading.values[part].shape for part in exercise.parts] for reading in expected]
    wanted = {part: flattened(expected, part) for part in exercise.parts}

    def changes(wrong: Function) -> Values | None:
        call = _uncounted(wrong)
        readings = [read(exercise, call, *each) for each in zip(cases, shapes, strict=True)]
        changed = {}
        for part in exercise.parts:
            if (got := flattened(readings, part)) is None:
                return None
            if not agree(wanted[part], got, exercise.tolerance):
                changed[part] = got
        return changed

    return changes


def _remembering(function: Function) -> Function:
    """Every mistake calls the reference on the same few inputs."""
    results: dict[Any, Any] = {}

    def remembered(*arguments: Any) -> Any:
        if any(map(callable, arguments)):
            return function(*arguments)
        inputs = pack(plain(arguments))
        if inputs not in results:
            results[inputs] = function(*arguments)
        return deepcopy(results[inputs])

    return remembered
