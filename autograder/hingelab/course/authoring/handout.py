"""Packs what students get, and proves that no solution is in it."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from hingelab.course.authoring.leaks import refuse_solutions
from hingelab.course.authoring.stamps import released_folders
from hingelab.course.authoring.wheel import wheel, zip_entry
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course

README = """# Getting started

You need Python 3.10 or later, from python.org. Unzip this download, open a terminal in its folder,
and copy the lines for your system. Only the second needs the network.

**Windows**, in PowerShell or the Command Prompt:

    py -m venv .venv
    .venv\\Scripts\\python -m pip install "{wheel}[lab]"
    .venv\\Scripts\\python -m jupyterlab

**macOS and Linux**, in Terminal:

    python3 -m venv .venv
    .venv/bin/python -m pip install "./{wheel}[lab]"
    .venv/bin/python -m jupyterlab

JupyterLab opens in your browser. Open `{first}/{first}.ipynb` there. To come back another day, run
the last line again.

Keep each notebook in its folder, which holds its checks. When you get another assignment, move its
folder in here. There is nothing to install again, unless its checks say so.

Save before you hand a notebook in. `progress()`, in any cell, gives the score of the saved file.
"""


def write_handout(course: Course, ids: Sequence[str]) -> Path:
    # A second download becomes "...any.any (1).whl", in which pip still finds a whole tag.
    files = {name.replace(".whl", ".any.whl"): data for name, data in wheel(course, ids).items()}
    files["README.md"] = README.format(wheel=next(iter(files)), first=ids[0]).encode()
    return write_zip_without_solutions(course, "handout.zip", files | released_folders(course, ids))


def write_zip_without_solutions(course: Course, name: str, files: Mapping[str, bytes]) -> Path:
    path = course.root / "dist" / name
    write_atomically(path, zip_without_solutions(course, files))
    return path


def zip_without_solutions(course: Course, files: Mapping[str, bytes]) -> bytes:
    refuse_solutions(course, files)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zip_entry(name, content), content)
    return packed.getvalue()
