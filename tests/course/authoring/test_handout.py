import io
import re
import shutil
import sys
import tarfile
import textwrap
import zipfile

import pytest
from hatchling.builders.sdist import SdistBuilder

from hingelab.course.authoring import wheel as wheels
from hingelab.course.authoring.handout import write_handout
from hingelab.course.authoring.leaks import refuse_solutions
from hingelab.course.layout import Course
from hingelab.errors import UserError
from support.courses import ENVIRONMENT, run
from support.synthetic import ROOT, cell, copy_course, solved, source

# As in a student's environment, which has none of the extras.
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(
    "nbgrader nbformat landlock pyseccomp filelock jinja2 tabulate wheel jupyterlab".split()
))
import hingelab.cli
assert hingelab.__file__.startswith(sys.argv.pop(1))
hingelab.cli.main()
"""


@pytest.fixture
def copy(tmp_path):
    return Course(copy_course(tmp_path / "course"))


def test_the_handout_installs_and_works_without_extras(copy, tmp_path, right):
    folder, site = tmp_path / "unzipped", tmp_path / "site"
    with zipfile.ZipFile(write_handout(copy, copy.assignment_ids())) as handout:
        handout.extractall(folder)
    (wheel,) = folder.glob("*.whl")
    assert wheel.name in (folder / "README.md").read_text()
    assert [path.stem for path in sorted(folder.glob("*/*.ipynb"))] == copy.assignment_ids()
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "-t", site, wheel)

    def hingelab(*arguments, status=0):
        command = (sys.executable, "-c", WITHOUT_EXTRAS, site, *arguments)
        return run(*command, cwd=folder, env=ENVIRONMENT | {"PYTHONPATH": str(site)}, status=status)

    (folder / "02_svm/02_svm.ipynb").write_bytes(right)
    checked = hingelab("check", "01_scores", "02_svm", status=1).stdout
    assert re.findall(r"ipynb: (\d+) of 20", checked) == ["0", "20"]
    assert "pip install jupyterlab" in hingelab("start", "../mine").stdout
    assert len(list(tmp_path.glob("mine/*/*.ipynb"))) == 5
    assert "pip install -e '.[staff]'" in hingelab("grade", "02_svm", status=1).stderr


def test_the_sdist_holds_no_solution(copy, tmp_path):
    (built,) = SdistBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with tarfile.open(built) as sdist:
        files = {entry.name: sdist.extractfile(entry).read() for entry in sdist if entry.isfile()}
    assert any(name.endswith("02_svm/practice.key") for name in files)
    assert not [name for name in files if re.match("[^/]+/(source|solutions|tests|docs)/", name)]
    refuse_solutions(copy, files)


def test_a_solution_planted_in_the_package_is_refused(copy, tmp_path, monkeypatch):
    package = shutil.copytree(wheels.PACKAGE, tmp_path / "package")
    monkeypatch.setattr(wheels, "PACKAGE", package)
    code = cell(solved(), "svm_loss_naive_code")["source"]
    (package / "lesson/helper.py").write_text(code.replace("svm_loss_naive", "helper"))
    with pytest.raises(UserError, match=r"helper\.py holds the solution of svm_loss_naive_code"):
        write_handout(copy, ["01_scores"])
    assert not (copy.root / "dist").exists()


@pytest.mark.parametrize(
    ("cell_id", "disguise"),
    [
        ("svm_loss_vectorized_code", lambda text: textwrap.indent(text, "# ")),
        ("numerical_gradient_code", lambda text: text.replace(" = ", "=").replace("\n", "\r\n")),
        ("written_kink", lambda text: textwrap.fill(text, 30)),
    ],
)
def test_a_reformatted_copy_is_refused(cell_id, disguise):
    text = disguise(cell(solved(), cell_id)["source"])
    with pytest.raises(UserError, match=f"notes.md holds the solution of {cell_id}"):
        refuse_solutions(Course(ROOT), {"notes.md": text.encode()})


def test_one_assignment_goes_out_alone_inside_the_wheel_too(copy):
    with zipfile.ZipFile(write_handout(copy, ["02_svm"])) as handout:
        outer = handout.namelist()
        (wheel,) = (name for name in outer if name.endswith(".whl"))
        inner = zipfile.ZipFile(io.BytesIO(handout.read(wheel))).namelist()
    assert {name.split("/")[0] for name in outer if "/" in name} == {"02_svm"}
    assert {name.split("/")[2] for name in inner if "/shipped/" in name} == {"02_svm"}
    assert "02_svm/practice.key" in outer


def test_a_copied_rubric_is_refused():
    rubric = cell(source("02_svm"), "written_kink")["source"].partition("Rubric:")[2]
    with pytest.raises(UserError, match="holds the rubric of written_kink"):
        refuse_solutions(Course(ROOT), {"notes.md": rubric.encode()})
