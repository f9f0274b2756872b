"""What an instructor writes to define an exercise. Its points stand in the source notebook."""

import inspect
import linecache
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from zlib import crc32

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Array = NDArray[Any]
Case = dict[str, Any]
"""One call's arguments by name, passed in order.

Each is a number, a string, an array, a list, tuple or dict of such, a `CacheOf`, or a function.
A function runs in the grader on whatever the student passes it, so it must keep no state, and
its work must not grow with the value of an argument.
"""
LOSS_PARTS = ("data loss", "data gradient", "penalty", "penalty's gradient")
REPEATS = 5


class CacheOf:
    """An argument: the last value that the student's own forward pass returns for these inputs."""

    def __init__(self, function: str, /, **case: Any) -> None:
        self.function, self.case = function, case


@dataclass(frozen=True)
class Check:
    """A pytest function and its share of an exercise's points.

    It gets the student's function from the fixture `function`.
    """

    title: str
    test: Callable[..., None]
    weight: float = 1
    part: str = ""

    @property
    def fixtures(self) -> list[str]:
        return _parameters(self.test)

    @cached_property
    def needs_pytest(self) -> bool:
        """A check that uses nothing of pytest's is called directly, which is much quicker."""
        test = inspect.unwrap(self.test)
        if not inspect.isfunction(test) or not {"attempt", "part"}.issuperset(self.fixtures):
            return True
        if test.__module__.startswith("hingelab."):
            return False
        source = "".join(linecache.getlines(test.__code__.co_filename))
        return not source or bool(re.search(r"\bassert\b|\b(import|from) pytest\b", source))


@dataclass(frozen=True)
class Slot:
    """Where a judged value lies in what the function returns."""

    name: str
    position: int
    item: str | None = None
    """Its key, if it is one of a dict of gradients."""
    gradient_of: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Exercise:
    """A function that students write. The reference in `source/` supplies its right answers."""

    name: str
    hints: Sequence[str]
    """From a nudge to an outline, never the code."""
    examples: Sequence[Case]
    """Fixed inputs that any message may show. They should expose every likely mistake."""
    draw: Callable[[RandomState], Iterable[Case]] = lambda _: ()
    """Seeded inputs. The grader draws more of them, from a secret seed."""
    edges: Sequence[Case] = ()
    """Fixed unusual inputs, worth one small check of their own."""
    returns: Sequence[str] = ("result",)
    """A name for each returned value; several are returned as a tuple and marked apart."""
    private: Sequence[str] = ()
    """Those of `returns` that may hold whatever the student likes, such as a cache."""
    gradient_of: str | Sequence[str] = ""
    """The last values returned are gradients by these arguments, held against central differences.

    They are gradients of the first value. With a `CacheOf`, the arguments are the forward pass's,
    and the first other argument is the gradient that arrives from above.
    """
    vectorized: Sequence[str] = ()
    """The arguments with one row per example, if the function must not loop over them."""
    may_change: Sequence[str] = ()
    """Arguments that the function is free to change in place, such as an optimiser's state."""
    conceal: bool = False
    """Never show the expected value, because it is the answer to a question.

    If that is a string, its case and the spaces around it do not matter.
    """
    tolerance: float = 1e-4
    """Relative to each expected entry, or to 1 if that is smaller; loose enough for float32."""
    relative: bool = False
    """The tolerance is relative to small entries too, so that 1e-9 does not pass for 1e-11."""
    extra_checks: Sequence[Check] = ()
    family: str = ""
    """A name under which mistakes apply to several exercises at once."""
    penalised: bool = False
    """The function is `(W, X, y, reg) -> (loss, dW)`; the data and the penalty are judged apart."""
    probes: Mapping[str, Sequence[Case]] = field(default_factory=dict)
    """Inputs of a special shape, under the diagnosis for code that works on those alone."""

    @cached_property
    def parts(self) -> Sequence[str]:
        """The values that are marked apart."""
        return LOSS_PARTS if self.penalised else [slot.name for slot in self.slots]

    @property
    def parameters(self) -> Sequence[str]:
        """The names in `gradient_of`."""
        if isinstance(self.gradient_of, str):
            return [self.gradient_of] if self.gradient_of else []
        return self.gradient_of

    @cached_property
    def slots(self) -> list[Slot]:
        judged = [name for name in self.returns if name not in self.private]
        parameter_of = dict(zip(reversed(judged), reversed(self.parameters), strict=False))
        cache = cache_in(self.examples[0])
        inputs = cache.case if cache else self.examples[0]
        slots = []
        for name in judged:
            position, parameter = self.returns.index(name), parameter_of.get(name, "")
            if isinstance(inputs.get(parameter), dict):
                for item in inputs[parameter]:
                    slots.append(Slot(f"{name}[{item!r}]", position, item, parameter))
            else:
                slots.append(Slot(name, position, None, parameter))
        return slots

    def cases(self, seed: int, redraws: int = 0) -> list[Case]:
        """The examples, smallest first, and then the seeded inputs."""
        return self._with_more_rows([*sorted(self.examples, key=size), *self.drawn(seed, redraws)])

    def seeded_cases(self, seed: int, redraws: int = 0) -> list[Case]:
        return self._with_more_rows(self.drawn(seed, redraws))

    def drawn(self, seed: int, redraws: int = 0) -> list[Case]:
        # RandomState, because NumPy promises that its stream never changes.
        stream = (crc32(self.name.encode()) + redraws) % 2**32
        return list(self.draw(RandomState([seed % 2**32, seed >> 32, stream])))

    def _with_more_rows(self, cases: list[Case]) -> list[Case]:
        """The last case again with its rows repeated: only a loop runs more lines on that."""
        if not self.vectorized or not cases:
            return cases
        return [*cases, self._repeated(cases[-1])]

    def _repeated(self, case: Case) -> Case:
        longer = dict(case)
        for name, value in case.items():
            if isinstance(value, CacheOf):
                longer[name] = CacheOf(value.function, **self._repeated(value.case))
            elif name in self.vectorized:
                longer[name] = np.concatenate([value] * REPEATS)
        return longer


@cache
def _parameters(test: Callable[..., None]) -> list[str]:
    return list(inspect.signature(test).parameters)


def cache_in(case: Case) -> CacheOf | None:
    return next((value for value in case.values() if isinstance(value, CacheOf)), None)


def leaves(value: Any) -> Iterator[Any]:
    """Everything inside nested lists, tuples and dicts, in order."""
    if isinstance(value, CacheOf):
        yield from leaves(value.case)
    elif isinstance(value, dict):
        yield from leaves(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def size(case: Case) -> int:
    return sum(leaf.size for leaf in leaves(case) if isinstance(leaf, np.ndarray))


def normal(rng: RandomState, *shape: int) -> Array:
    """Unit-scale numbers with two decimals, so that a message can show them exactly."""
    return np.round(rng.standard_normal(shape), 2)
