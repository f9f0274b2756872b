"""`hingelab start`: puts the notebooks in a folder."""

from collections.abc import Iterator
from pathlib import Path

from hingelab.notebooks.shipped import shipped_assignments


def copy_notebooks(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Yield each notebook's path, and whether it is new. Existing work is never touched."""
    for notebook in (each.folder / f"{each.id}.ipynb" for each in shipped_assignments().values()):
        target = folder / notebook.stem / notebook.name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as copy:
                copy.write(notebook.read_bytes())
        except FileExistsError:
            yield target, False
        else:
            yield target, True
