"""Finds what an author wrote that would be dropped without a word, or released by accident."""

import inspect
import re
from collections.abc import Iterator

from hingelab.checks.exercise import Exercise
from hingelab.checks.folder import EXERCISES_FILE, exercises_of, run_exercises_file
from hingelab.checks.key import PRACTICE_SEED
from hingelab.checks.series import fingerprint
from hingelab.course.layout import Course
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.rubrics import rubric_problem


def authoring_slips(source: Assignment) -> Iterator[str]:
    for name in source.points:
        if source.cell(name).source.strip() != f"check({name})":
            yield (
                f"The test cell {name} should hold check({name}) and nothing else. Other tests, "
                f"hidden or not, are never run: make them extra_checks in {EXERCISES_FILE}."
            )
    cell_ids = {cell.id for cell in source.cells}
    for name in exercises_of(source):
        if name not in source.points and source.code_cell(name) in cell_ids:
            yield (
                f"{name} would never be graded. Under it, put check({name}) in a cell of the type "
                f"Autograder tests, with the id {name}."
            )
    for name in source.written_points:
        if problem := rubric_problem(source.cell(name)):
            yield f"The rubric of {name} {problem}"
    yield from _slips_in_exercises(source)


def shared_names(course: Course, source: Assignment) -> Iterator[str]:
    for other_id in course.assignment_ids():
        if other_id != source.id:
            other = Assignment.read(course.source(other_id))
            if shared := [name for name in source.points if name in other.points]:
                yield (
                    f"{other_id} also has an exercise named {', '.join(shared)}. Rename it in one "
                    "of the two: checks, mistakes and submissions are told apart by these names."
                )


def _slips_in_exercises(source: Assignment) -> Iterator[str]:
    path = source.folder / EXERCISES_FILE
    defined = run_exercises_file(path.read_bytes(), str(path))
    words = re.findall(r"\w+", path.read_text("utf-8", errors="replace"))
    for name, value in defined.items():
        if name.startswith("test_") and inspect.isfunction(value) and words.count(name) == 1:
            yield f'{name} would never run. List it: extra_checks=[Check("a title", {name})].'
    first_run = exercises_of(source)
    for again in defined["EXERCISES"]:
        if again.name in source.points and _inputs(again) != _inputs(first_run[again.name]):
            yield (
                f"The inputs of {again.name} differ from one run to the next. Make examples "
                "from a RandomState with a fixed seed, and in draw use only its argument."
            )


def _inputs(exercise: Exercise) -> bytes:
    return fingerprint([*exercise.cases(PRACTICE_SEED), *exercise.edges]).tobytes()
