"""How `solutions/mistakes/` declares a mistake."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from hingelab.checks.exercise import Exercise

Function = Callable[..., Any]


@dataclass(frozen=True)
class Mistake:
    """A wrong implementation. It takes a right one first, then the exercise's own arguments."""

    wrong: Function
    targets: Sequence[str]
    stacks: bool
    while_right: Sequence[str]
    title: str = ""

    @property
    def diagnosis(self) -> str:
        """The function's name. Variants of one mistake differ after a double underscore."""
        return self.wrong.__name__.partition("__")[0]

    @property
    def explanation(self) -> str:
        """The docstring, which students read: what was seen, the likely cause, what to try."""
        return " ".join((inspect.getdoc(self.wrong) or "").split())

    def applies_to(self, exercise: Exercise) -> bool:
        names = {exercise.name, exercise.family, "penalised" if exercise.penalised else ""}
        return not names.isdisjoint(self.targets)

    def made_in(self, right: Function) -> Function:
        return partial(self.wrong, right)


def mistake(
    *targets: str, stacks: bool = False, while_right: Sequence[str] = (), title: str = ""
) -> Callable[[Function], Mistake]:
    """Declare a mistake in the named exercises or families, or in every `"penalised"` loss.

    One that `stacks` only alters what `right` returns, so it is also recognised on top of another
    mistake in the same value. `while_right` lists values that must be right for the name to fit.
    `title` heads the explanation, where the function's name does not read well as words.
    """
    return lambda wrong: Mistake(wrong, targets, stacks, while_right, title)
