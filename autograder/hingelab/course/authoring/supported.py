"""Refuses an exercise that hingelab cannot check, or that is declared otherwise than it is."""

import inspect
from collections.abc import Collection, Iterator
from typing import Any

from hingelab.checks.exercise import CacheOf, Case, Exercise, cache_in, leaves
from hingelab.checks.forms import is_sequence, kind
from hingelab.checks.key import PRACTICE_SEED
from hingelab.checks.responses import arguments_of
from hingelab.checks.standard import checks_of
from hingelab.course.authoring.direct import Direct
from hingelab.errors import UserError
from hingelab.sandbox import limits
from hingelab.sandbox.wire import Foreign, TooLarge, pack, plain

SUPPORTED = "numbers, strings, arrays of numbers, and lists, tuples and dicts of those"


def require_supported(exercise: Exercise, reference: Direct, siblings: Collection[str]) -> None:
    for problem in _problems(exercise, reference, siblings):
        raise UserError(f"{exercise.name} cannot be checked: {problem}")


def _problems(exercise: Exercise, reference: Direct, siblings: Collection[str]) -> Iterator[str]:
    """Each may take it that there was none before."""
    if not exercise.examples:
        yield "it has no examples. For a function without arguments, write examples=[{}]."
    yield from _declaration_problems(exercise)
    try:
        drawn = exercise.seeded_cases(PRACTICE_SEED)
    except Exception as error:
        yield f"its draw stops with {type(error).__name__}: {error}"
    for case in [*exercise.examples, *drawn, *exercise.edges]:
        yield from _argument_problems(case, reference, siblings)
        yield from _result_problems(exercise, reference, case)


def _declaration_problems(exercise: Exercise) -> Iterator[str]:
    for field in ("returns", "private", "vectorized", "hints"):
        if isinstance(getattr(exercise, field), str):
            yield f"its {field} must be a list of strings, not one string."
    first = exercise.examples[0]
    cache = cache_in(first)
    differentiable = cache.case if cache else first
    for field, names, known in (
        ("private", exercise.private, exercise.returns),
        ("gradient_of", exercise.parameters, differentiable),
        ("vectorized", exercise.vectorized, first | differentiable),
    ):
        for name in names:
            if name not in known:
                yield f"its {field} names {name}, which is none of {', '.join(known)}."
    judged = [name for name in exercise.returns if name not in exercise.private]
    if len(judged) < max(1, len(exercise.parameters) + (0 if cache else 1)):
        yield "its returns must name the value and then one gradient for each of gradient_of."
    if exercise.vectorized and exercise.vectorized[0] not in first:
        yield "the first of its vectorized must be one of its own arguments."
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
        yield f"an input has the arguments ({', '.join(case)}), but it takes {signature}."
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
    if first.value is None:
        yield "it returns None, and hingelab judges a function by what it returns."
    if not is_sequence(results) or len(results) != len(exercise.returns):
        yield f"its returns names {len(exercise.returns)} values, but it gives {kind(results)}."
    again = [second.value] if len(exercise.returns) == 1 else second.value
    for name, value, repeat in zip(exercise.returns, results, again, strict=True):
        if name not in exercise.private:
            yield from _value_problems(value, f"its {name}")
            if pack(plain(value)) != pack(plain(repeat)):
                yield (
                    "it gives other results for the same input, and hingelab does not support "
                    "randomness or state. Pass the random numbers in as an argument."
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
