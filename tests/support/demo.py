"""`make demo`: grades a small synthetic class, in a copy of the course as it now is."""

import random
import re
import sys
from pathlib import Path

from hingelab.cli import main
from hingelab.course.authoring.build import build
from hingelab.course.authoring.stamps import require_fresh
from hingelab.course.layout import Course
from hingelab.errors import UserError
from support.synthetic import (
    ROOT,
    Notebook,
    blank,
    copy_course,
    dumps,
    solved,
    student,
    write_class,
)


def write_demo(root: Path, folder: Path) -> str:
    """Put the copy in `folder` and the class in `folder/class`. Returns the assignment's id."""
    course = Course.at(copy_course(folder, root))
    name = "02_svm" if "02_svm" in course.assignment_ids() else course.assignment_ids()[0]
    try:
        require_fresh(course, name)
    except UserError:
        list(build(course, [name], check_only=False))
    right = dumps(solved(name, root=folder))
    notebooks = {
        "synthetic-right": right,
        "synthetic-blank": dumps(blank(name, folder)),
        "synthetic-unreadable": right[: len(right) // 2],
    }
    for number in range(1, 8):
        notebook = _with_gaps_in_the_answers(student(number, name, folder), random.Random(number))
        notebooks[f"synthetic-{number:02}"] = dumps(notebook)
    write_class(folder / "class", notebooks, name)
    return name


def _with_gaps_in_the_answers(notebook: Notebook, rng: random.Random) -> Notebook:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and cell["metadata"].get("nbgrader", {}).get("solution"):
            label, _, answer = cell["source"].partition("\n")
            kept = [each for each in re.split(r"(?<=\.) ", answer.strip()) if rng.random() < 0.7]
            cell["source"] = f"{label}\n\n{' '.join(kept)}"
    return notebook


if __name__ == "__main__":
    target = Path(sys.argv[1])
    main(["grade", write_demo(ROOT, target), str(target / "class"), "--course", str(target)])
