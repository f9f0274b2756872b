"""The one-file notebook, in a kernel that has the libraries but neither hingelab nor its extras."""

import json
import shutil
import sys
import sysconfig
from pathlib import Path
from subprocess import DEVNULL

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from hingelab.course.authoring.one_file import write_one_file
from hingelab.course.layout import Course
from support.synthetic import ROOT, copy_course, solved

EXTRAS = ("hingelab", "_editable", "_hingelab", "nbgrader", "landlock", "pyseccomp", "jupyterlab")


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """Solved, but for one slip."""
    course = Course(copy_course(tmp_path_factory.mktemp("one-file")))
    notebook = nbformat.read(write_one_file(course, "02_svm"), 4)
    for cell, answer in zip(notebook.cells[1:], solved()["cells"], strict=True):
        cell.source = answer["source"]
        if cell.id == "svm_loss_naive_code":
            cell.source = cell.source.replace("2 * reg * W", "reg * W")
    return notebook


def run_all_in_a_bare_kernel(notebook, home):
    libraries, spec = home / "libraries", home / "kernels" / "bare" / "kernel.json"
    libraries.mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not path.name.startswith(EXTRAS):
            (libraries / path.name).symlink_to(path)
    spec.parent.mkdir(parents=True)
    argv = [sys.executable, "-S", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "env": {"PYTHONPATH": str(libraries)}}))
    specs = KernelSpecManager(kernel_dirs=[str(home / "kernels")])
    kernel = AsyncKernelManager(kernel_name="bare", kernel_spec_manager=specs)
    NotebookClient(notebook, kernel, timeout=100).execute(
        cwd=home / "work", cleanup_kc=True, stderr=DEVNULL
    )
    return {cell.id: json.dumps(cell.get("outputs")) for cell in notebook.cells}


def test_run_all_checks_the_work_with_its_own_build(notebook, tmp_path):
    another_build = shutil.copytree(ROOT / "assignments/02_svm", tmp_path / "work")
    (another_build / "exercises.py").write_text("raise SystemExit('the wrong checks')")
    cells = list(notebook.cells)
    imports = next(i for i, cell in enumerate(cells) if "from hingelab import" in cell.source)
    cells.insert(imports + 1, nbformat.v4.new_code_cell(cells[0].source))  # run a second time
    outputs = run_all_in_a_bare_kernel(nbformat.from_dict(notebook | {"cells": cells}), tmp_path)
    assert "passed, 4 of 4" in outputs["svm_loss_vectorized"]
    assert "penalty_gradient_half" in outputs["svm_loss_naive"]
    assert "svm_loss_naive" in outputs["progress"]


def test_the_grader_and_the_marker_ignore_the_first_cell(notebook, course):
    without = nbformat.from_dict(notebook | {"cells": notebook.cells[1:]})
    both = {"with": notebook, "without": without}
    results = course.grade({name: nbformat.writes(each).encode() for name, each in both.items()})
    assert 16 < results["with"]["score"] == results["without"]["score"] < 20
    assert results["with"]["notes"] == results["without"]["notes"]
    assert "_unpack" not in (course.root / "autograded/with/02_svm/02_svm.ipynb").read_text()


def test_the_first_cell_is_collapsed_and_never_committed(notebook):
    assert notebook.cells[0].metadata.jupyter.source_hidden
    for path in ROOT.glob("*/*/0*.ipynb"):
        assert "hingelab-bundle" not in path.read_text("utf-8")
