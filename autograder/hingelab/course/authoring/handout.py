"""Packs what students get, and proves that no solution is in it."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.cells import read_cells
from hingelab.notebooks.shipped import PACKAGE

SOLUTION = re.compile(r"BEGIN SOLUTION[^\n]*\n(.*?)[^\n]*END SOLUTION", re.DOTALL)
SHORTEST_TELLING_SOLUTION = 12
README = """# hingelab

With Python 3.10 or later, in this folder:

    python3 -m venv .venv
    . .venv/bin/activate        # on Windows: .venv\\Scripts\\activate
    pip install "{wheel}[lab]"
    jupyter lab

Start with {first}. Before you hand a notebook in, save it and run `hingelab check` on its file,
which gives the score that the grader will give.
"""


def write_handout(course: Course) -> Path:
    files = wheel(course)
    ids = course.assignment_ids()
    files["README.md"] = README.format(wheel=next(iter(files)), first=ids[0]).encode()
    files |= {f"{name}/{name}.ipynb": course.released(name).read_bytes() for name in ids}
    return write_zip_without_solutions(course, "handout.zip", files)


def wheel(course: Course) -> dict[str, bytes]:
    """The package with this course's own checks and points."""
    with tempfile.TemporaryDirectory() as folder:
        (built,) = WheelBuilder(str(PACKAGE.parents[1])).build(
            directory=folder, versions=["standard"]
        )
        return {Path(built).name: Path(built).read_bytes()}


def write_zip_without_solutions(course: Course, name: str, files: Mapping[str, bytes]) -> Path:
    refuse_solutions(course, files)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file, content in files.items():
            entry = zipfile.ZipInfo(file)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    path = course.root / "dist" / name
    write_atomically(path, packed.getvalue())
    return path


def refuse_solutions(course: Course, files: Mapping[str, bytes]) -> None:
    """Finds a copy, even if it is indented, wrapped or commented out; not a rewording."""
    texts = {file: "".join(text.split()) for file, text in _texts(files)}
    for name in course.assignment_ids():
        for cell in Assignment.read(course.source(name)).cells:
            solution = re.sub(r"#.*| ", "", "\n".join(SOLUTION.findall(cell.source)))
            lines = set(solution.split())
            size = sum(map(len, lines))
            for file, text in texts.items() if size >= SHORTEST_TELLING_SOLUTION else ():
                # One line in common, such as a loop's header, is chance. Most of them are not.
                if 2 * sum(len(line) for line in lines if line in text) > size:
                    raise UserError(f"{file} holds the solution of {cell.id} in {name}.")


def _texts(files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    for name, content in files.items():
        if name.endswith((".whl", ".zip")):
            with zipfile.ZipFile(io.BytesIO(content)) as inner:
                yield from _texts({f"{name}/{each}": inner.read(each) for each in inner.namelist()})
        elif name.endswith(".ipynb"):
            yield name, "\n".join(cell.source for cell in read_cells(content))
        else:
            yield name, content.decode(errors="replace")
