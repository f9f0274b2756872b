"""Writes a notebook that needs nothing beside it: its first cell carries the engine."""

import base64
from pathlib import Path

import nbformat

from hingelab.course.authoring.handout import zip_without_solutions
from hingelab.course.authoring.release import dumps
from hingelab.course.authoring.stamps import released_files
from hingelab.course.authoring.wheel import package_files
from hingelab.course.files import write_atomically
from hingelab.course.layout import Course
from hingelab.errors import UserError
from hingelab.student.start import CHECK_FILES

MAX_BUNDLE = 10 * 2**20
# A new folder for every kernel: one with a fixed name could hold another build, or another user's.
FIRST_CELL = """#@title hingelab: run this cell first for the checks {{ display-mode: "form" }}
# It unpacks hingelab and the files of {id} into a temporary folder. It downloads and installs
# nothing. Leave it as it is: the grader ignores it.
def _unpack(archive):
    import base64, io, os, shutil, sys, tempfile, zipfile

    # Only once: the functions that the notebook has imported would not work with a second copy.
    if getattr(sys.modules.get("hingelab"), "unpacked_from", None) != archive:
        home = tempfile.mkdtemp(prefix="hingelab-")
        zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))).extractall(home)
        for name in [name for name in sys.modules if name.split(".")[0] == "hingelab"]:
            del sys.modules[name]
        sys.path.insert(0, home)
    import hingelab

    hingelab.unpacked_from = archive
    for name in {data_files!r}:
        if not os.path.exists(name):
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            shutil.copy(os.path.join(hingelab.__path__[0], "shipped", "{id}", name), name)
    print("The checks of {id} are ready.")


_unpack("{archive}")
del _unpack"""


def write_one_file(course: Course, assignment_id: str) -> Path:
    files = package_files(course, [assignment_id])
    files = {name: files[name] for name in files if not name.startswith("hingelab/course/")}
    files["hingelab/shipped/one-file"] = b""  # so that no checks in the folder are preferred
    archive = base64.b64encode(zip_without_solutions(course, files)).decode()
    if len(archive) > MAX_BUNDLE:
        raise UserError(
            f"The files of {assignment_id} pass the limit of {MAX_BUNDLE // 2**20} MB for one "
            "notebook. Hand it out as a zip, without --one-file."
        )
    code = FIRST_CELL.format(
        id=assignment_id, data_files=_data_files(course, assignment_id), archive=archive
    )
    collapsed = {"cellView": "form", "jupyter": {"source_hidden": True}, "editable": False}
    notebook = nbformat.read(course.released(assignment_id), 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(code, metadata=collapsed))
    notebook.cells[0].id = "hingelab-bundle"
    path = course.root / "dist" / f"{assignment_id}.ipynb"
    write_atomically(path, dumps(notebook))
    return path


def _data_files(course: Course, assignment_id: str) -> list[str]:
    """What the lesson's own cells may open or import."""
    ours = {f"{assignment_id}.ipynb", *CHECK_FILES}
    return sorted(released_files(course, assignment_id).keys() - ours)
