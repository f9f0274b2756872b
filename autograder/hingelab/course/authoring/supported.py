"""Refuses an exercise that hingelab cannot check, or that is declared otherwise than it is."""

import inspect
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from hingelab.checks.exercise import CacheOf, Case, Check, Exercise, cache_in, leaves
from hingelab.checks.forms import is_sequence, kind
from hingelab.checks.key import PRACTICE_SEED
from hingelab.checks.responses import arguments_of
from hingelab.checks.standard import checks_of
from hingelab.course.authoring.direct import Direct
from hingelab.errors import UserError
from hingelab.sandbox import limits
from hingelab.sandbox.wire import Foreign, TooLarge, pack, plain

SUPPORTED = "numbers, strings, arrays of numbers, and lists, tuples and dicts of those"
INPUTS = 'a list with a dict of arguments for each call, such as [{"x": x}]'


def require_supported(exercise: Exercise, reference: Direct, siblings: Collection[str]) -> None:
    for problem in _problems(exercise, reference, siblings):
        raise UserError(f"{exercise.name} cannot be checked: {problem}")


def _problems(exercise: Exercise, reference: Direct, siblings: Collection[str]) -> Iterator[str]:
    """Each may take it that there was none before."""
    if not exercise.examples:
        yield "it has no examples. For a function without arguments, write examples=[{}]."
    for field in ("examples", "edges"):
        if not _are_inputs(getattr(exercise, field)):
            yield f"its {field} must be {INPUTS}."
    yield from _declaration_problems(exercise)
    try:
        if not _are_inputs(exercise.drawn(PRACTICE_SEED)):
            yield f"its draw must return {INPUTS}."
        drawn = exercise.seeded_cases(PRACTICE_SEED)
    except Exception as error:
        yield f"its draw stops with {type(error).__name__}: {error}"
    cases = [*exercise.examples, *drawn, *exercise.edges]
    for case in cases:
        yield from _argument_problems(case, reference, siblings)
        yield from _result_problems(exercise, reference, case)
    outcomes = (reference(arguments_of(case)) for case in cases)
    if all(outcome.value is None and not outcome.error for outcome in outcomes):
        yield "it returns None, and hingelab judges a function by what it returns."


def _are_inputs(cases: Any) -> bool:
    return isinstance(cases, list | tuple) and all(isinstance(case, dict) for case in cases)


def _are_strings(values: Any) -> bool:
    return isinstance(values, list | tuple) and all(isinstance(each, str) for each in values)


def _declaration_problems(exercise: Exercise) -> Iterator[str]:
    for field in ("returns", "private", "vectorized", "may_change", "hints"):
        if not _are_strings(getattr(exercise, field)):
            yield f'its {field} must be a list of strings, such as ["one", "another"].'
    if not _are_strings(exercise.parameters):
        yield "its gradient_of must be an argument's name, or a list of them."
    first = exercise.examples[0]
    cache = cache_in(first)
    differentiable = cache.case if cache else first
    every_argument = dict.fromkeys(name for case in exercise.examples for name in case)
    for field, names, known in (
        ("private", exercise.private, exercise.returns),
        ("gradient_of", exercise.parameters, differentiable),
        ("vectorized", exercise.vectorized, first | differentiable),
        ("may_change", exercise.may_change, every_argument),
    ):
        for name in names:
            if name not in known:
                yield f"its {field} names {name}, which is none of {', '.join(known)}."
    judged = [name for name in exercise.returns if name not in exercise.private]
    if len(judged) < max(1, len(exercise.parameters) + (0 if cache else 1)):
        yield "its returns must name the value and then one gradient for each of gradient_of."
    if exercise.vectorized and exercise.vectorized[0] not in first:
        yield "the first of its vectorized must be one of its own arguments."
    for name in exercise.vectorized:
        if np.isscalar((first | differentiable)[name]):
            yield f"its vectorized names {name}, which has no row for each example."
    extra = exercise.extra_checks
    if not isinstance(extra, list | tuple) or not all(isinstance(each, Check) for each in extra):
        yield 'its extra_checks must be a list such as [Check("a title", its_test)].'
    checks = checks_of(exercise)
    titles = [check.title for check in checks]
    for check in checks:
        if titles.count(check.title) > 1:
            yield f"two of its checks are titled '{check.title}'."
        if not check.weight >= 0:
            yield f"the weight of its check '{check.title}' is negative."


def _argument_problems(case: Case, reference: Direct, siblings: Collection[str]) -> Iterator[str]:
    signature = inspect.signature(reference.function)
    try:
        taken_as = list(signature.bind(*case).arguments)
    except TypeError:
        yield f"an input passes ({', '.join(case)}), in order, but it takes {signature}."
    if set(case) <= signature.parameters.keys() and list(case) != taken_as:
        yield f"arguments are passed in order, and ({', '.join(case)}) is not that of {signature}."
    for name, value in case.items():
        if isinstance(value, CacheOf):
            if value.function not in siblings:
                yield f"its CacheOf names {value.function}, which is no exercise of the assignment."
            forward = Direct.of(reference.namespace[value.function])
            yield from _argument_problems(value.case, forward, siblings)
        elif not callable(value):
            yield from _value_problems(value, f"its argument {name}")


def _result_problems(exercise: Exercise, reference: Direct, case: Case) -> Iterator[str]:
    first, second = (reference(arguments_of(case)) for _ in range(2))
    if first.error or second.error:
        return  # which is reported with its input, unless another draw avoids it
    results = [first.value] if len(exercise.returns) == 1 else first.value
    if not is_sequence(results) or len(results) != len(exercise.returns):
        yield f"its returns names {len(exercise.returns)} values, but it gives {kind(results)}."
    again = [second.value] if len(exercise.returns) == 1 else second.value
    for name, value, repeat in zip(exercise.returns, results, again, strict=True):
        if name not in exercise.private:
            yield from _value_problems(value, f"its {name}")
            yield from _comparison_problems(exercise, plain(value), f"its {name}")
            if pack(plain(value)) != pack(plain(repeat)):
                yield (
                    "it gives other results for the same input, and hingelab does not support "
                    "randomness or state. Pass the random numbers in as an argument."
                )


def _comparison_problems(exercise: Exercise, value: Any, subject: str) -> Iterator[str]:
    """Results for which the usual comparison would give a wrong grade."""
    arrays = [np.asarray(leaf) for leaf in leaves(value)]
    counts = [np.abs(array).max(initial=0) for array in arrays if array.dtype.kind in "iu"]
    # Half a unit, because another seed may give a larger number.
    if max(counts, default=0) * exercise.tolerance >= 0.5:
        yield (
            f"{subject} holds a whole number as large as {max(counts)}, so its neighbours could "
            "pass too. If it is a count, give the exercise a tolerance below "
            f"{0.3 / max(counts):.0e}. If not, make the inputs floats."
        )
    if exercise.conceal and isinstance(value, list) and any(isinstance(v, str) for v in value):
        yield (
            f"{subject} is a list of choices, in which order may or may not matter. To select "
            'several, return a dict such as {"a": True, "b": False}; to rank them, a tuple.'
        )


def _value_problems(value: Any, subject: str) -> Iterator[str]:
    try:
        copy = plain(value)
        if len(pack(copy)) > limits.RESULT:
            raise TooLarge
    except TooLarge:
        yield f"{subject} is too large to pass to or from the sandbox. Use smaller inputs."
    for leaf in leaves(copy):
        if isinstance(leaf, Foreign):
            yield f"{subject} holds {kind(leaf)}, and hingelab supports only {SUPPORTED}."
