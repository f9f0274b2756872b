"""Proves that files meant for students hold no solution."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping

from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.notebooks.rubrics import model_answers, withheld_text

SHORTEST_TELLING_SOLUTION = 12


def refuse_solutions(course: Course, files: Mapping[str, bytes]) -> None:
    if leak := first_leak(course, files):
        raise UserError(leak)


def first_leak(course: Course, files: Mapping[str, bytes]) -> str | None:
    """Finds a copy, even if it is indented, wrapped or commented out; not a rewording."""
    texts = {file: "".join(text.split()) for file, text in _texts(files)}
    for label, solution in _solutions(course):
        lines = set(solution.replace(" ", "").split())
        size = sum(map(len, lines))
        if size < SHORTEST_TELLING_SOLUTION:
            continue
        for file, text in texts.items():
            # One line in common, such as a loop's header, is chance. Most of them are not.
            if 2 * sum(len(line) for line in lines if line in text) > size:
                return f"{file} holds the {label}."
    return None


def _solutions(course: Course) -> Iterator[tuple[str, str]]:
    for name in course.assignment_ids():
        source = Assignment.read(course.source(name))
        answers = model_answers(source)
        for cell in source.cells:
            label = f"of {cell.id} in {name}"
            if cell.kind == "code":
                yield f"solution {label}", re.sub("#.*", "", withheld_text(cell))
            elif answer := answers.get(cell.id):
                yield f"solution {label}", answer.text
                yield f"rubric {label}", "\n".join(item.text for item in answer.rubric)


def _texts(files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    for name, content in files.items():
        if name.endswith((".whl", ".zip")):
            with zipfile.ZipFile(io.BytesIO(content)) as inner:
                yield from _texts({f"{name}/{each}": inner.read(each) for each in inner.namelist()})
        elif name.endswith(".ipynb"):
            yield name, "\n".join(cell.source for cell in read_cells(content))
        else:
            yield name, content.decode(errors="replace")
