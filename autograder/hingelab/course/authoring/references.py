"""Loads what a course's author wrote: reference solutions, mistakes and alternatives."""

import dis
import inspect
import linecache
import runpy
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from hingelab.checks.catalogue import Function, Mistake
from hingelab.checks.folder import exercises_of
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.sandbox.here import working_in
from hingelab.sandbox.statements import Statement, statements_of
from hingelab.sandbox.surroundings import silenced


def references(course: Course, assignment_id: str) -> dict[str, Function]:
    """They share one namespace, with whatever they use of the set-up and the other cells."""
    source = Assignment.read(course.source(assignment_id))
    exercises = exercises_of(source)
    cells = [cell for cell in source.cells if cell.kind == "code"]
    needed = _needed_statements(source, cells)
    namespace: dict[str, Any] = {"__name__": "__main__", "np": np}
    with working_in(source.folder), silenced():
        for cell in cells:
            try:
                for code in _code_to_run(assignment_id, cell, needed):
                    exec(code, namespace)
            except Exception as error:
                where = f"The cell {cell.id} of source/{assignment_id}"
                raise UserError(f"{where} stops with {type(error).__name__}: {error}") from None

    for name in source.points:
        if name not in namespace:
            raise UserError(
                f"{assignment_id} has a test cell with the id {name}, but no such function. "
                "Give each test cell the name of its function as its id."
            )
        if name not in exercises:
            raise UserError(f"source/{assignment_id}/exercises.py lists no exercise {name}.")
        if inspect.isclass(namespace[name]) or not callable(namespace[name]):
            raise UserError(f"hingelab checks only functions, and {name} is not one.")
    return {name: namespace[name] for name in source.points}


def _is_solution(cell: Cell) -> bool:
    """Not one that staff mark: that is a script, such as for a plot, and may read anything."""
    return bool(cell.grading.get("solution") and not cell.grading.get("grade"))


def _needed_statements(source: Assignment, cells: Sequence[Cell]) -> set[Statement]:
    """Those that define what the solutions read. The rest, such as Matplotlib, would be slow."""
    solutions = [s for cell in cells if _is_solution(cell) for s in statements_of(cell.source)]
    given = [s for cell in cells if not _is_solution(cell) for s in statements_of(cell.source)]
    needed = {each for each in given if each.is_import and "*" in each.binds}
    defined = {name for each in solutions for name in each.binds}
    seen = {name for each in solutions for name in _globals_read(each.code)} - defined
    waiting = list(seen)
    while waiting:
        name = waiting.pop()
        if name == "my_function":
            raise UserError(
                f"An exercise of {source.id} depends on my_function, which hingelab does not "
                "support: the grader has none of the student's other notebooks. Pass that "
                "function in as an argument, or set both exercises in one assignment."
            )
        for statement in given:
            if name in statement.binds:
                needed.add(statement)
                new = _globals_read(statement.code) - seen - defined
                waiting += new
                seen |= new
    return needed


def _globals_read(code: CodeType | None) -> set[str]:
    if code is None:
        return set()
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    names = {each.argval for each in dis.get_instructions(code) if each.opname in loads}
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return names.union(*map(_globals_read, inner))


def _code_to_run(assignment_id: str, cell: Cell, needed: set[Statement]) -> list[CodeType]:
    if not _is_solution(cell):
        return [each.code for each in statements_of(cell.source) if each in needed and each.code]
    filename = f"<{assignment_id}/{cell.id}>"
    lines = cell.source.splitlines(keepends=True)
    linecache.cache[filename] = (len(cell.source), None, lines, filename)
    return [compile(cell.source, filename, "exec")]


def mistakes(course: Course) -> list[Mistake]:
    return [each for path in solution_files(course, "mistakes") for each in mistakes_in(path)]


def mistakes_in(path: Path) -> Iterator[Mistake]:
    """A family of them may stand in a list."""
    for value in definitions_in(path).values():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, Mistake):
                yield each


def definitions(course: Course, folder: str) -> Iterator[tuple[str, Any]]:
    for path in solution_files(course, folder):
        yield from definitions_in(path).items()


def solution_files(course: Course, folder: str) -> list[Path]:
    return sorted((course.root / "solutions" / folder).glob("*.py"))


def definitions_in(path: Path) -> dict[str, Any]:
    return _run(path, path.read_bytes())


@lru_cache(maxsize=100)
def _run(path: Path, _content: bytes) -> dict[str, Any]:
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise UserError(f"{path} cannot be loaded: {type(error).__name__}: {error}") from None
