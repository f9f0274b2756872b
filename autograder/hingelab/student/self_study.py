"""The references and model answers that `reveal` shows, packed so that no viewer displays them."""

import json
import re
import zlib
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from hingelab.errors import UserError
from hingelab.notebooks.assignment import Assignment
from hingelab.notebooks.definitions import definitions
from hingelab.notebooks.rubrics import model_answers
from hingelab.student.lookup import course_around
from hingelab.student.start import write_whole

ANSWERS_FILE = "answers.sealed"
MARKER_LINE = re.compile(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?")


def seal(released: Assignment, source: Assignment) -> bytes:
    code = definitions(released, source.cells)
    answers = model_answers(source)
    contents = {
        "references": {
            name: MARKER_LINE.sub("", each.text).rstrip() for name, each in code.items()
        },
        "answers": {
            name: {"text": answer.text, "rubric": [[i.points, i.text] for i in answer.rubric]}
            for name, answer in answers.items()
        },
    }
    return zlib.compress(json.dumps(contents).encode())


def unseal(path: Path) -> dict[str, Any]:
    try:
        contents: dict[str, Any] = json.loads(zlib.decompress(path.read_bytes()))
    except (zlib.error, ValueError):
        raise UserError(f"{path} is damaged. `hingelab start` writes it again.") from None
    return contents


def add_answers(released: Assignment, course: Path) -> bool:
    """Seal an assignment's answers into its folder, if its source is on this computer."""
    if source := _source_in_a_clone(released):
        write_whole(course / released.id / ANSWERS_FILE, seal(released, source))
    return source is not None


def _source_in_a_clone(released: Assignment) -> Assignment | None:
    """From the clone that the terminal is in, or else the one that hingelab was installed from."""
    for root in (course_around(Path()), _installed_from()):
        if root and (path := root / "source" / released.id / f"{released.id}.ipynb").is_file():
            source = Assignment.read(path)
            if (source.points, source.written_points) == (released.points, released.written_points):
                return source
    return None


def _installed_from() -> Path | None:
    try:
        origin = json.loads(metadata.distribution("hingelab").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    return Path(url2pathname(urlparse(origin["url"]).path)) if "dir_info" in origin else None
