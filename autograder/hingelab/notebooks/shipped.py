"""The course that comes with this copy of the package, as data."""

from functools import cache
from pathlib import Path

from hingelab.notebooks.assignment import Assignment

PACKAGE = Path(__file__).parents[1]


def assignments_in(tree: Path) -> dict[str, Assignment]:
    """Each `<id>/<id>.ipynb` under a folder, by id."""
    notebooks = sorted(path for path in tree.glob("*/*.ipynb") if path.stem == path.parent.name)
    return {path.stem: Assignment.read(path) for path in notebooks}


@cache
def shipped_assignments() -> dict[str, Assignment]:
    is_editable = PACKAGE.parent.name == "autograder"
    return assignments_in(
        PACKAGE.parents[1] / "assignments" if is_editable else PACKAGE / "shipped"
    )
