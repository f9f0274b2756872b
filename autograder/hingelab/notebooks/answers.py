"""Finds a student's written answers among their cells, with or without nbgrader's metadata.

It errs towards finding too much: that costs staff a look, while too little costs points.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from hingelab.archives import File
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell
from hingelab.notebooks.pictures import with_pictures
from hingelab.notebooks.words import has_words, is_bare_phrase, is_boilerplate

PLACEHOLDER = "YOUR ANSWER HERE"
LONGEST_LESSON_CELL = 10**6  # a longer cell is not compared with the lesson line by line


@dataclass(frozen=True)
class Written:
    text: str
    """Whole, as typed, but with each picture as a link that `pictures` resolves."""
    found: bool = True
    """False if there is no text, and yet the answer may be somewhere else."""
    pictures: dict[str, str] = field(default_factory=dict)


def written_answers(
    assignment: Assignment, cells: Sequence[Cell], files: Sequence[File] = ()
) -> dict[str, Written]:
    """`files` are the student's other files. An answer that is found and empty is a true blank."""
    answers = {}
    owners = [_answered_in(assignment, cell) for cell in cells]
    for name in assignment.written_points:
        typed = _passages(assignment, name, cells, owners)
        passages = [_as_markdown(text, cell, files) for cell, text in typed]
        text = "\n\n".join(dict.fromkeys(text for text, _ in passages if text))
        pictures = {link: url for _, each in passages for link, url in each.items()}
        answers[name] = Written(text, pictures=pictures)

    empty = [name for name, answer in answers.items() if not answer.text]
    anything_else = bool(empty and (files or other_words(assignment, cells)))
    another_is_answered = len(empty) < len(answers)
    for name in empty:
        has_its_cell = any(name in names for names in owners)
        if anything_else or assignment.is_task(name) or (another_is_answered and not has_its_cell):
            answers[name] = Written("", found=False)
    return answers


def other_words(
    assignment: Assignment, cells: Sequence[Cell], files: Sequence[File] = ()
) -> list[Written]:
    """All that the student wrote for a reader, but for plain answers that will be marked anyway."""
    passages = []
    for cell in cells:
        if _is_unedited(assignment, cell):
            continue
        if assignment.is_code(cell):
            passage = Written(_words_in_code(assignment, cell))
        else:
            text, pictures = with_pictures(_own_text(assignment, cell), cell, files)
            passage = Written(text, pictures=pictures)
        is_marked = any(assignment.written_points[name] for name in _answered_in(assignment, cell))
        # A photographed page may hold several answers.
        if passage.pictures or (passage.text and not is_marked):
            passages.append(passage)
    return passages


def _as_markdown(text: str, cell: Cell, files: Sequence[File]) -> tuple[str, dict[str, str]]:
    """Code is fenced, or `2*h*x` would lose its stars."""
    if cell.kind != "code" or not text:
        return with_pictures(text, cell, files)
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}\n{text}\n{fence}", {}


def _passages(
    assignment: Assignment, name: str, cells: Sequence[Cell], owners: Sequence[list[str]]
) -> Iterator[tuple[Cell, str]]:
    """What was typed into the question's cell, into the answer's, and into cells added below."""
    question = assignment.question_cell(name)
    last_line = question.source.strip().rpartition("\n")[2]
    below = False
    for cell, answered in zip(cells, owners, strict=True):
        if answered:
            below = name in answered
            if below:
                yield cell, _without_frame(assignment, name, cell)
        elif last_line and (cell.id == question.id or last_line in cell.source):
            below = True
            yield cell, _own_text(assignment, cell)
        elif below and not _is_the_lessons(assignment, cell):
            yield cell, _own_text(assignment, cell)
        elif cell.source.strip() != PLACEHOLDER:  # which a split leaves in a cell of its own
            below = False


def _answered_in(assignment: Assignment, cell: Cell) -> list[str]:
    """The answers whose own cell this is: by its id, or else by the headings in it."""
    if cell.id in assignment.written_points:
        return [] if assignment.is_task(cell.id) else [cell.id]
    return [
        name
        for name in assignment.written_points
        if (title := _heading(assignment.cell(name).source).strip("*# "))
        and title in cell.source
        and re.search(rf"{re.escape(title)}(?!\d)", cell.source)
    ]


def _is_the_lessons(assignment: Assignment, cell: Cell) -> bool:
    """Rather than a cell that the student added."""
    return assignment.has_cell(cell) or bool(cell.source.strip() and _is_unedited(assignment, cell))


def _is_unedited(assignment: Assignment, cell: Cell) -> bool:
    is_short = len(cell.source) < LONGEST_LESSON_CELL
    return is_short and not cell.attachments and assignment.is_untouched([cell])


@cache
def _heading(blank: str) -> str:
    """Such as `**Your answer to question 1**`: a first line with only the placeholder below."""
    first_line, _, rest = blank.strip().partition("\n")
    return first_line if rest.strip() == PLACEHOLDER else ""


def _without_frame(assignment: Assignment, name: str, cell: Cell) -> str:
    """Takes the handout's text off both ends, and never anything out of the middle."""
    text, blank = cell.source.strip(), assignment.cell(name)
    is_unfilled = PLACEHOLDER in text or text == blank.source.strip()
    if is_unfilled and _is_unedited(assignment, cell):
        return ""
    # The cells on either side may have been merged into this one, and the questions renumbered.
    headings = [_heading(assignment.cell(each).source) for each in assignment.written_points]
    for heading in filter(None, headings):
        above, found, below = text.partition(heading)
        if found and _is_unedited(assignment, Cell("markdown", above)):
            text = below
    for following in assignment.cells[assignment.cells.index(blank) + 1 :][:1]:
        first_line = following.source.partition("\n")[0]
        above, found, below = text.partition(f"\n{first_line}")
        is_prose = following.kind == "markdown" and first_line
        if found and is_prose and _is_unedited(assignment, Cell("markdown", below)):
            text = above
    return text.strip().removeprefix(PLACEHOLDER).removesuffix(PLACEHOLDER).strip()


def _own_text(assignment: Assignment, cell: Cell) -> str:
    """An added cell whole, or what the student typed into one of the lesson's."""
    text = cell.source.strip()
    if len(text) >= LONGEST_LESSON_CELL:
        return text
    if not _is_the_lessons(assignment, cell):
        return "" if is_boilerplate(cell.kind, text) else text
    lines = text.split("\n")
    own = [number for number, line in enumerate(lines) if not assignment.has_line(line)]
    if not own:
        return ""
    for given in assignment.cells:
        if given.source.strip() and text.startswith(given.source.strip()):
            return text.removeprefix(given.source.strip()).strip()
    return "\n".join(lines[own[0] : own[-1] + 1]).strip()


def _words_in_code(assignment: Assignment, cell: Cell) -> str:
    own = [line for line in cell.source.split("\n") if not assignment.has_line(line)]
    if own and not _is_the_lessons(assignment, cell) and is_bare_phrase(cell.source):
        return cell.source.strip()
    return "\n".join(line.strip() for line in own if has_words(line))
