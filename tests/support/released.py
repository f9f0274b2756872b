"""A course as hingelab 0.1 (commit 5bbd5d2) left it, after grading and marking 02_svm.

The archive holds its `gradebook.db`, `submitted/`, `.hingelab/` (with the cached key emptied),
`autograded/`, pages, `deadlines.toml` and `nbgrader_config.py`; `export.csv`, as it exported the
class; and in `held/` its five notebooks, blank and solved. All of the work is synthetic.

| Student | Case |
| --- | --- |
| student001_1001 | Marks, comments, and extra credit on an exercise |
| student002_1002 | Late in Canvas; an override with a comment; an answer that 0.1 misread |
| student003_1003 | Replaced work, with a pasted picture |
| student004_1004 | Unreadable |
| student005_1005 | Both answers in a cell at the end, and marked there |
| student006_1006 | The blank handout |
| student007_1007 | Not marked yet |
| exchange1, exchange2 | Late by `timestamp.txt`; the second has an extension |
"""

import tarfile
from functools import cache
from pathlib import Path

from support.courses import Course
from support.synthetic import copy_course

ARCHIVE = Path(__file__).with_name("course_0_1.tar.xz")


@cache
def files() -> dict[str, bytes]:
    with tarfile.open(ARCHIVE) as archive:
        members = [member for member in archive if member.isfile()]
        return {each.name.removeprefix("./"): archive.extractfile(each).read() for each in members}


def released_course(target: Path) -> Course:
    """That state, under today's assignments."""
    copy_course(target)
    (target / "nbgrader_config.json").unlink()
    for name, data in files().items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(data)
    return Course(target)


def held_notebook(assignment: str, state: str = "solved") -> bytes:
    """As a student holds it: "blank", or "solved" with the written answers left blank."""
    return files()[f"held/{assignment}-{state}.ipynb"]
