"""Proves that files meant for students hold no solution."""

import html
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

import nh3

from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.notebooks.rubrics import model_answers, withheld_text

SHORTEST_TELLING_SOLUTION = 12
MARKER = re.compile("BEGIN (SOLUTION|MARK SCHEME)")


def refuse_solutions(course: Course, files: Mapping[str, bytes]) -> None:
    if leak := first_leak(course, files):
        raise UserError(leak)


def refuse_staff_files(course: Course, assignment_id: str, files: Mapping[str, bytes]) -> None:
    """Among an assignment's files for release, those in which no copied text could be found."""
    advice = "Students get every file there: move it out."
    for name, text in _texts(files):
        if marker := MARKER.search(text):
            raise UserError(f"{name} in source/{assignment_id} holds a {marker[0]}. {advice}")
    if f"{assignment_id}.pdf" in files:
        raise UserError(
            f"{assignment_id}.pdf in source/{assignment_id} is named like an export of the "
            f"notebook with its solutions. {advice} If it is meant for them, rename it."
        )
    source = Assignment.read(course.source(assignment_id))
    answers = " ".join(withheld_text(cell) for cell in source.cells if cell.kind == "markdown")
    lesson = " ".join(cell.source for cell in read_cells(files[f"{assignment_id}.ipynb"]))
    for name in files:
        is_linked = re.search(rf"""(\]\(|=["'])(\./)?{re.escape(name)}""", unquote(answers))
        if is_linked and name not in unquote(lesson):
            raise UserError(
                f"{name} in source/{assignment_id} is shown only by a model answer. {advice}"
            )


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
        try:
            yield from _texts_in(name, content)
        except (UserError, zipfile.BadZipFile) as error:
            raise UserError(f"{name} cannot be searched for solutions: {error}.") from None


def _texts_in(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    if name.endswith((".whl", ".zip")):
        with zipfile.ZipFile(io.BytesIO(content)) as inner:
            for each in inner.namelist():
                yield from _texts_in(f"{name}/{each}", inner.read(each))
    elif name.endswith(".ipynb"):
        yield name, "\n".join(cell.source for cell in read_cells(content))
    else:
        text = content.decode(errors="replace")
        yield name, text
        if name.endswith(".html"):  # an exported notebook has tags between the words of its code
            yield name, html.unescape(nh3.clean(text, tags=set()))
