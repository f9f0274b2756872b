"""Records what each catalogued mistake, and each pair that can stack, returns on some inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hingelab.checks.catalogue import Function, Mistake
from hingelab.checks.exercise import Array
from hingelab.checks.responses import flattened
from hingelab.checks.series import Series, Signature, Values
from hingelab.checks.tolerance import Tolerance, near
from hingelab.course.authoring.direct import Direct, remembering

SAME_BUT_FOR_ROUNDING = 1e-9


@dataclass(frozen=True)
class Effect:
    """The parts that a wrong function changes, each over all the inputs as one vector."""

    mistakes: Sequence[Mistake]
    function: Function
    changed: Values


def with_signatures(
    main: Series, edges: Series, reference: Direct, mistakes: Sequence[Mistake]
) -> tuple[Series, Series]:
    """A mistake is looked for on the edges only if it shows nowhere else."""
    on_main = _singles(main, reference, mistakes)
    unseen = [each.mistakes[0] for each in on_main if not each.changed]
    on_edges = _singles(edges, reference, unseen)
    return _holding(main, on_main + _pairs(main, reference, on_main)), _holding(edges, on_edges)


def with_wrong_values(
    hidden: Series, main: Series, reference: Direct, mistakes: Sequence[Mistake]
) -> Series:
    """Hidden inputs name no mistake. They only confirm that a wrong first part was computed."""
    first = main.exercise.parts[0]
    named = {name for each in main.signatures if first in each.rows for name in each.diagnoses}
    singles = _singles(hidden, reference, [each for each in mistakes if each.diagnosis in named])
    singles = [each for each in singles if first in each.changed]
    effects = singles + _pairs(hidden, reference, singles)
    rows = [each.changed[first] for each in effects if first in each.changed]
    return replace(hidden, wrong_values={first: np.array(rows)} if rows else {})


def _singles(series: Series, reference: Direct, mistakes: Sequence[Mistake]) -> list[Effect]:
    """Those that change more parts come first."""
    right, effects = remembering(reference.function), []
    for mistake in mistakes:
        wrong = remembering(mistake.made_in(right))
        if (changed := _changes(series, replace(reference, function=wrong))) is not None:
            effects.append(Effect([mistake], wrong, changed))
    return sorted(effects, key=lambda each: -len(each.changed))


def _pairs(series: Series, reference: Direct, singles: Sequence[Effect]) -> list[Effect]:
    effects = []
    for on_top, beneath in product(singles, repeat=2):
        outer, inner = on_top.mistakes[0], beneath.mistakes[0]
        overlap = on_top.changed.keys() & beneath.changed.keys()
        if outer.stacks and outer.diagnosis != inner.diagnosis and overlap:
            wrong = outer.made_in(beneath.function)
            if changed := _changes(series, replace(reference, function=wrong)):
                effects.append(Effect([inner, outer], wrong, changed))
    return effects


def _changes(series: Series, wrong: Direct) -> Values | None:
    """None if the function has no usable result."""
    readings, tolerance = series.read(wrong), Tolerance.of(series.exercise)
    changed = {}
    for part, wanted in series.wanted.items():
        if (got := flattened(readings, part)) is None:
            return None
        if not tolerance.agree(got, wanted):
            changed[part] = got
    return changed


def _holding(series: Series, effects: Sequence[Effect]) -> Series:
    """Many mistakes give one part the same values, which are stored once."""
    matrices: dict[str, Array] = {}

    def row_of(part: str, values: Array) -> int:
        matrix = matrices.get(part, np.empty((0, len(values))))
        same = near(values, matrix, SAME_BUT_FOR_ROUNDING, series.exercise.relative).all(axis=1)
        if same.any():
            return int(same.argmax())
        matrices[part] = np.vstack([matrix, values])
        return len(matrix)

    signatures = [
        Signature(
            [mistake.diagnosis for mistake in effect.mistakes],
            {part: row_of(part, values) for part, values in effect.changed.items()},
            list(effect.mistakes[0].while_right) if len(effect.mistakes) == 1 else [],
        )
        for effect in effects
        if effect.changed
    ]
    return replace(series, signatures=signatures, wrong_values=matrices)
