"""Finds a student's answers among their cells, with or without nbgrader's metadata."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import Cell

PLACEHOLDER = "YOUR ANSWER HERE"
LONGEST, MOST_PICTURES = 20_000, 20
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")  # no SVG: scripts
# In a code cell: a comment or string at the margin, no call or assignment, or five words in a row.
PROSE = re.compile(r"""(?m)^[#"']|\A[^=(]+\Z|\b(?:\w+,? ){4}\w""")


@dataclass(frozen=True)
class Written:
    text: str
    found: bool
    pictures: list[str]


def written_answers(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, Written]:
    """Err towards finding too much: that costs staff a look, and too little costs points."""
    given = sorted((cell.source.strip() for cell in assignment.cells), key=len, reverse=True)
    blanks = {c.id: _heading(c) for c in assignment.cells if c.id in assignment.written_points}
    frame = re.compile("|".join([PLACEHOLDER, *map(re.escape, blanks.values())]))

    def own_words(cell: Cell, asked: str) -> str:
        text = PICTURE.sub(lambda match: _digest(match[0]), cell.source)
        text = shortened(text, 50 * LONGEST)
        for theirs in [*given, asked]:
            text = text.replace(theirs, "")
        text = frame.sub("", text).replace("****", "").strip()
        return text + "".join(f"\n[Picture {_digest(each)}]" for each in _pictures(cell))

    def is_added(cell: Cell) -> bool:
        is_exercise = assignment.is_code(cell) and any(_definitions(assignment, cell.source))
        return not is_exercise and cell.source.strip() not in given

    owners = [{n for n, h in blanks.items() if c.id == n or h in c.source} for c in cells]
    loose = [not names and is_added(cell) for cell, names in zip(cells, owners, strict=True)]
    # While any of the student's prose has no certain home, no answer is taken for a blank.
    strays = ((cell.kind, own_words(cell, "")) for cell in compress(cells, loose))
    doubt = any(text and (kind != "code" or PROSE.search(text)) for kind, text in strays)
    answers = {}
    for question, blank in pairwise(assignment.cells):
        if blank.id not in blanks:
            continue
        asked, pieces, following = question.source.strip().rpartition("\n")[2], [], False
        for cell, names, is_loose in zip(cells, owners, loose, strict=True):
            opens = blank.id in names or cell.id == question.id or asked in cell.source
            following = opens or (following and is_loose)
            pieces += [cell] * following
        words = (own_words(cell, asked).strip() for cell in pieces)
        text = shortened("\n\n".join(dict.fromkeys(filter(None, words))))
        found = bool(text) or (not doubt and any(blank.id in names for names in owners))
        pictures = dict.fromkeys(each for cell in pieces for each in _pictures(cell))
        answers[blank.id] = Written(text, found, list(pictures)[:MOST_PICTURES])
    return answers


def shortened(text: str, length: int = LONGEST) -> str:
    """With a digest of the whole, so that a change past the cut is still a change."""
    cut = len(text) > length
    return f"{text[:length]}\n[Cut short; see submitted/. {_digest(text)}]" if cut else text


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _heading(blank: Cell) -> str:
    return blank.source.partition("\n")[0].strip("*# ").replace(PLACEHOLDER, "") or blank.id


def _pictures(cell: Cell) -> list[str]:
    """Photographs of handwriting. Jupyter attaches them, and Colab puts them in the text."""
    pairs = [pair for b in cell.attachments.values() if isinstance(b, dict) for pair in b.items()]
    attached = [f"data:{kind};base64,{''.join(str(data).split())}" for kind, data in pairs]
    return PICTURE.findall(" ".join([cell.source, *attached]))


def exercise_code(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, tuple[int, str]]:
    """For each exercise, the last definition that is not its stub, and its line in the cell."""
    stubs = {name: text for c in assignment.code for name, _, text in _definitions(assignment, c)}
    code = {}
    for cell in filter(assignment.is_code, cells):
        for name, line, text in _definitions(assignment, cell.source):
            if text != stubs.get(name) and not (name in code and stubs.get(name, "\0") in text):
                code[name] = (line, shortened(text))
    return code


def _definitions(assignment: Assignment, source: str) -> Iterator[tuple[str, int, str]]:
    """The cell, helpers and all, cut only where the definition of another exercise begins."""
    names = "|".join(assignment.points)
    matches = list(re.finditer(rf"(?m)^(?:def +({names}) *\(|({names}) *=(?!=))", source))
    line, start = 1, 0
    for match, after in zip(matches, [*matches[1:], None], strict=False):
        text = source[start : after.start() if after else None]
        yield match[1] or match[2], line, text.rstrip()
        line, start = line + text.count("\n"), start + len(text)


def repairs(assignment: Assignment, cells: Sequence[Cell]) -> list[str]:
    """How the notebook's graded cells differ from the handout's, none of which costs points."""
    graded = {cell.id: cell for cell in assignment.cells if cell.grading}
    marked = [cell for cell in cells if cell.grading and cell.id in graded]
    ids = [cell.id for cell in marked]
    if not marked:
        return ["nbgrader's metadata was missing, so the work was found by its content."]
    damage = {
        "deleted or without metadata": [name for name in graded if name not in ids],
        "duplicated": [name for name in graded if ids.count(name) > 1],
        "edited, though locked": [
            cell.id
            for cell in marked
            if not graded[cell.id].grading["solution"]
            and (cell.kind, cell.source) != (graded[cell.id].kind, graded[cell.id].source)
        ],
        "saved with damaged metadata": [
            cell.id
            for cell in marked
            if cell.grading.keys() != graded[cell.id].grading.keys()
            or cell.grading["schema_version"] != graded[cell.id].grading["schema_version"]
        ],
    }
    return [
        f"Restored cells that were {kind}: {', '.join(dict.fromkeys(names))}."
        for kind, names in damage.items()
        if names
    ]
