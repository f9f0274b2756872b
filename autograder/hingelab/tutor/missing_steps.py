"""Edits that add a statement, made of the student's own variables."""

import ast
import re
from collections.abc import Iterator

from hingelab.checks.exercise import Array
from hingelab.tutor.edits import Edit, Scene, added, is_whole
from hingelab.tutor.lines import Line, end_of, headings_above, written_by


def echoes(scene: Scene) -> Iterator[Edit]:
    """The line before once more, for another variable: what was done to one is due to both."""
    line = scene.program[scene.position - 1]
    if line.is_heading or line.depth < scene.line.depth or len(line.writes) != 1:
        return
    if line.writes[0] in line.reads:
        for name in scene.arrays:
            text = re.sub(rf"\b{line.writes[0]}\b", name, line.text)
            if name not in line.reads and name not in scene.recording.containers:
                yield Edit(
                    scene.position, scene.position, [added(line, line.depth, text)], line, "missing"
                )


def missing_steps(scene: Scene) -> Iterator[Edit]:
    """Before a statement, a step for each variable that it reads."""
    line = scene.line
    if line.text.startswith(("elif ", "def ")):
        return
    block = scene.program[scene.position : end_of(scene.program, scene.position)]
    read = dict.fromkeys(name for each in block for name in each.reads if name in scene.arrays)
    before = scene.program[scene.position - 1]
    for name in sorted(read, key=lambda name: bool(scene.arrays[name].any())):  # blanks first
        if _is_made_in_this_block(scene, name):
            for text in _updates(scene, name, scene.arrays[name]):
                step = added(before, line.depth, text)
                yield Edit(scene.position, scene.position, [step], before, "missing")


def missing_updates(scene: Scene) -> Iterator[Edit]:
    """At the end of a block within a loop, an update of something that was made before the loop."""
    program, position, line = scene.program, scene.position, scene.line
    loops = [each for each in headings_above(program, position) if each.is_loop]
    following = program[position + 1].depth if position + 1 < len(program) else 0
    if not loops or line.is_heading or following >= line.depth:
        return
    if line.text.startswith(("continue", "break", "return")):
        return
    outer = scene.recording.scopes[loops[-1].id]
    made = {name for each in program[: program.index(loops[-1])] for name in each.writes}
    made -= {name for loop in loops for name in loop.writes}
    late = {
        site.name: events[0].array
        for site, events in scene.recording.values.items()
        if site.line == line.id
    }
    scene.arrays.update({name: value for name, value in late.items() if value is not None})
    fresh = [n for n in written_by(program, program.index(loops[0])) if n in scene.arrays]
    fresh += [name for loop in loops for name in loop.writes if name in scene.arrays]
    steps = [n for n, v in scene.arrays.items() if not v.ndim and v.dtype.kind == "f"]
    values = dict.fromkeys(["1", *fresh, *_picked(scene), *steps])
    for depth in range(line.depth, max(following, loops[0].depth), -1):
        names = sorted((n for n in outer if n in made), key=lambda name: name in fresh)
        texts = [t for name in names for t in _accumulations(scene, name, outer[name], [*values])]
        for text in [*_undone(scene, loops[-1], [*values]), *texts]:
            yield Edit(position + 1, position + 1, [added(line, depth, text)], line, "missing")


def missing_guards(scene: Scene) -> Iterator[Edit]:
    """A pass of a loop that should have been skipped."""
    loop = scene.program[scene.position - 1]
    if not loop.text.startswith("for "):
        return
    for counter in [name for name in loop.writes if name in scene.counters]:
        for other in scene.positions:
            if other != counter:
                guard = added(loop, loop.depth + 1, f"if {counter} == {other}: continue")
                yield Edit(scene.position, scene.position, [guard], loop, "unguarded")


def _is_made_in_this_block(scene: Scene, name: str) -> bool:
    """A step for something made further out would be repeated on every pass."""
    loops = [each for each in headings_above(scene.program, scene.position) if each.is_loop]
    start = scene.program.index(loops[-1]) + 1 if loops else 0
    made = any(name in line.writes for line in scene.program[start : scene.position])
    return (made or not loops) and not is_whole(scene.arrays[name], 0)


def _updates(scene: Scene, name: str, value: Array) -> Iterator[str]:
    for size in scene.sizes:
        yield f"{name} = {name} / {size}"
    yield f"{name} = np.maximum(0, {name})"
    if not value.ndim:
        return
    yield f"{name} = 1.0 * ({name} > 0)"
    yield f"{name} = np.exp({name})"
    for other, alike in scene.arrays.items():
        if alike.shape == value.shape and other != name:
            yield f"{name} = {name} * ({other} > 0)"
            yield f"{name} = {name} - {other}"
    for axis in range(value.ndim):
        yield f"{name} = {name} - np.max({name}, {axis}, keepdims=True)"
        yield f"{name} = {name} / np.sum({name}, {axis}, keepdims=True)"
    for index, axis in _entries(scene, value):
        for change in ("= 0", "= 1", "-= 1", f"-= np.sum({name}, {axis})"):
            yield f"{name}[{index}] {change}"


def _entries(scene: Scene, value: Array) -> Iterator[tuple[str, int]]:
    """Indices of single entries, or of one in each row or column, and the axis that they cross."""
    if value.ndim == 1:
        yield from ((position, 0) for position in scene.positions)
    elif value.ndim == 2:
        yield "-1", 0
        for name, labels in scene.arrays.items():
            if is_whole(labels, 1):
                yield f"np.arange(len({name})), {name}", 1
                yield f"{name}, np.arange(len({name}))", 0


def _undone(scene: Scene, loop: Line, values: list[str]) -> Iterator[str]:
    """One more change of an entry that the loop changes more than once, such as putting it back."""
    body = scene.program[scene.program.index(loop) + 1 : scene.position + 1]
    targets = [line.text.split(" ")[0] for line in body if line.writes and not line.is_heading]
    for target in dict.fromkeys(targets):
        if target.endswith("]") and targets.count(target) > 1:
            yield from (f"{target} {sign}= {value}" for sign in ("", "+") for value in values)


def _picked(scene: Scene) -> Iterator[str]:
    """The rows and entries that the student picks out anywhere."""
    for line in scene.program:
        for node in ast.walk(line.node):
            if not isinstance(node, ast.Subscript) or "shape" in line.quote(node):
                continue
            if {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} <= scene.arrays.keys():
                yield line.quote(node)


def _accumulations(
    scene: Scene, name: str, start: Array | None, values: list[str]
) -> Iterator[str]:
    if start is None or not start.size:
        targets, changes = [name], ["{} = {}", "{}.append({})"]
    elif start.any() and start.ndim:
        return
    else:
        picks = [each for each in scene.positions if each not in scene.sizes]
        targets = [name]
        if start.ndim:
            targets += [f"{name}[{pick}]" for pick in picks]
        if start.ndim == 2:
            targets += [f"{name}[:, {pick}]" for pick in picks]
            targets += [f"{name}[{row}, {column}]" for row in scene.counters for column in picks]
        changes = ["{} += {}", "{} -= {}"] + ([] if start.ndim else ["{} = {}"])
    for target in targets:
        for value in values:
            if value != name and value not in scene.recording.containers:
                yield from (change.format(target, value) for change in changes)
