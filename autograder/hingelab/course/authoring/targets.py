"""Finds mistakes and alternatives that are meant for no exercise of the course."""

import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import decode_source
from pathlib import Path

from rapidfuzz.distance import OSA

from hingelab.checks.folder import exercises_of
from hingelab.course.authoring.references import definitions_in, mistakes_in, solution_files
from hingelab.course.layout import Course
from hingelab.notebooks.assignment import Assignment

MOST_SLIPS = 2


def misspelt_targets(course: Course) -> Iterator[str]:
    """A name unlike any other may be left from a dropped assignment, so it is only mentioned."""
    sources = [Assignment.read(course.source(each)) for each in course.assignment_ids()]
    exercises = [exercise for source in sources for exercise in exercises_of(source).values()]
    names = {exercise.name for exercise in exercises}
    groups = {"penalised", *(exercise.family for exercise in exercises if exercise.family)}
    for folder, targets_in, known in (
        ("mistakes", _targets_of_mistakes, names | groups),
        ("alternatives", _targets_of_alternatives, names),
    ):
        for path in solution_files(course, folder):
            file = path.relative_to(course.root).as_posix()
            strangers = set()
            for function, target in targets_in(path):
                if target in known:
                    continue
                nearest = min(
                    sorted(known), key=lambda name: OSA.distance(name, target), default=""
                )
                if OSA.distance(nearest, target) <= MOST_SLIPS:
                    yield f"{function} in {file} is for {target}. Is that {nearest} misspelt?"
                else:
                    strangers.add(target)
            if strangers:
                listed = ", ".join(sorted(strangers))
                _mention(f"Unused in {file}, as no exercises.py lists them: {listed}.")


def _targets_of_mistakes(path: Path) -> Iterator[tuple[str, str]]:
    for mistake in mistakes_in(path):
        yield from ((mistake.wrong.__name__, target) for target in mistake.targets)


def _targets_of_alternatives(path: Path) -> Iterator[tuple[str, str]]:
    """A function with no `__` in its name is a helper, if the file uses it."""
    words = re.findall(r"\w+", decode_source(path.read_bytes()))
    for name, value in definitions_in(path).items():
        is_own = inspect.isfunction(value) and value.__code__.co_filename == str(path)
        if is_own and ("__" in name or words.count(name) == 1):
            yield name, name.partition("__")[0]


@cache  # once, however many assignments are built
def _mention(text: str) -> None:
    print(text, file=sys.stderr)
