"""The build's proof: right answers pass, stubs score nothing, and each mistake gets its name."""

from collections.abc import Iterator, Sequence
from functools import update_wrapper
from itertools import combinations
from types import FunctionType

import numpy as np

from hingelab.checks.attempt import Attempt, BrokenCheck
from hingelab.checks.catalogue import Function, Mistake
from hingelab.checks.exercise import Case, cache_in
from hingelab.checks.judge import judge
from hingelab.checks.key import Key, Keys
from hingelab.checks.standard import changed_argument
from hingelab.checks.verdicts import Verdict
from hingelab.course.authoring.direct import Direct
from hingelab.course.authoring.keys import with_hidden_inputs
from hingelab.course.authoring.references import definitions, mistakes, references
from hingelab.course.authoring.slips import authoring_slips, shared_names
from hingelab.course.authoring.targets import misspelt_targets
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.sandbox.calls import live
from hingelab.sandbox.here import working_in
from hingelab.sandbox.loader import Loaded
from hingelab.sandbox.program import Program

SEEDS_TRIED = range(1, 4)
SEEDS_FOR_SHAPES = range(1, 21)


def audit(course: Course, assignment_id: str, released: bytes, keys: Keys) -> None:
    folder = course.source(assignment_id).parent
    assignment = Assignment(assignment_id, read_cells(released), folder)
    if problems := [f"- {problem}" for problem in _problems(course, assignment, keys)]:
        raise UserError("\n".join([f"The checks of {assignment_id} do not hold:", *problems]))


def _problems(course: Course, assignment: Assignment, keys: Keys) -> Iterator[str]:
    source = Assignment.read(course.source(assignment.id))
    if shared := list(shared_names(course, source)):
        yield from shared
        return  # the other's mistakes and alternatives would only add false alarms
    yield from misspelt_targets(course)
    yield from authoring_slips(source)
    alternatives, catalogue = list(definitions(course, "alternatives")), mistakes(course)
    functions = references(course, assignment.id)
    with working_in(assignment.folder):
        yield from _exercise_problems(assignment, keys, functions, alternatives, catalogue)


def _exercise_problems(
    assignment: Assignment,
    keys: Keys,
    functions: dict[str, Function],
    alternatives: Sequence[tuple[str, Function]],
    catalogue: Sequence[Mistake],
) -> Iterator[str]:
    stubs = Loaded(Program.of(assignment, assignment.cells))
    stubs.run()
    for name, reference in functions.items():
        key, points = keys[name], assignment.points[name]
        styles = [
            (style, _among_its_kind(style, function, functions))
            for style, function in alternatives
            if style.startswith(f"{name}__")
        ]
        own = [mistake for mistake in catalogue if mistake.applies_to(key.exercise)]
        if not key.exercise.hints:
            yield f"{name} has no hints."
        if name not in stubs.defined():
            yield f"Students would get no `def {name}`. Put the solution markers inside its body."
        yield from _unannounced_shapes(key)
        try:
            if judge(key, stubs.function(name), points).status != "not_attempted":
                yield f"The stub of {name} is not blank. Are its solution markers in place?"
            if changed := changed_argument(Attempt(key, live(reference, limited=False))):
                yield (
                    f"{name} changes its argument {changed} in place. To let students do that, "
                    f'give the exercise may_change=["{changed}"]. Otherwise work on a copy.'
                )
            elif problems := list(_right_answer_problems(key, reference, styles, points)):
                yield from problems
            else:
                yield from _mistake_problems(key, reference, own, points)
        except BrokenCheck as error:
            yield f"{name} cannot be checked. {error}"


def _among_its_kind(label: str, function: Function, others: dict[str, Function]) -> Function:
    """An alternative may use what the references do, and the other exercises of its own style."""
    if not isinstance(function, FunctionType):
        return function
    own, style = function.__globals__, label.partition("__")[2]
    names = {name: own.get(f"{name}__{style}", reference) for name, reference in others.items()}
    given = Direct.of(next(iter(others.values()))).namespace
    copy = FunctionType(
        function.__code__, given | names | own, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _right_answer_problems(
    key: Key, reference: Function, styles: Sequence[tuple[str, Function]], points: float
) -> Iterator[str]:
    """On the practice inputs, and on those of a few other seeds."""
    grading_keys = [with_hidden_inputs(key, reference, [], seed) for seed in SEEDS_TRIED]
    for label, function in [("The reference", reference), *styles]:
        for each in grading_keys if grading_keys[0].hidden else [key]:
            verdict = judge(each, live(function, limited=False), points)
            if verdict.status != "passed":
                yield f"{label} should pass{_doubt(key, verdict)}.\n{verdict.as_text()}"
                break


def _doubt(key: Key, verdict: Verdict) -> str:
    failed = {title for title, passed in verdict.checks.items() if not passed}
    own = {check.title for check in key.exercise.extra_checks if check.needs_pytest}
    return ", or the extra check is at fault" if failed <= own else ""


def _mistake_problems(
    key: Key, reference: Function, own: Sequence[Mistake], points: float
) -> Iterator[str]:
    for mistake in own:
        label = mistake.wrong.__name__
        if unknown := set(mistake.while_right) - set(key.exercise.parts):
            yield f"The while_right of {label} names {min(unknown)}, which {key.name} lacks."
        # Wrapping the reference, it finds the forward pass and its other helpers.
        wrong = update_wrapper(mistake.made_in(reference), reference)
        verdict = judge(key, live(wrong, limited=False), points)
        if verdict.diagnoses != [mistake.diagnosis] or (points and verdict.score == points):
            yield f"{label} should lose points, with its own name.\n{verdict.as_text()}"


def _unannounced_shapes(key: Key) -> Iterator[str]:
    """Code that fails on some shape must fail at home too, and not just on an unlucky seed."""
    at_home = set().union(*map(_traits, key.cases))
    drawn = [case for seed in SEEDS_FOR_SHAPES for case in key.exercise.drawn(seed)]
    if lacking := set().union(*map(_traits, drawn)) - at_home:
        yield f"On some seeds of {key.name}, {min(lacking)}. Add an example of that kind."


def _traits(case: Case) -> set[str]:
    """What code may stumble over in its arguments' shapes."""
    cache = cache_in(case)
    inputs = (case | cache.case) if cache else case
    arrays = {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}
    traits = {f"{name} is {array.ndim}-dimensional" for name, array in arrays.items()}
    lengths = {
        f"{name}.shape[{axis}]": length
        for name, array in arrays.items()
        for axis, length in enumerate(array.shape)
    }
    traits |= {f"{axis} is {length}" for axis, length in lengths.items() if length < 2}
    for first, second in combinations(lengths, 2):
        relation = "equals" if lengths[first] == lengths[second] else "differs from"
        traits.add(f"{first} {relation} {second}")
    return traits
