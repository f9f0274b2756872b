"""Follows the instructors' page from `init` to a grade, with hingelab installed from a wheel."""

import csv
import io
import json
import re
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from hingelab.course.authoring.stamps import files_in
from support.courses import ENVIRONMENT, run
from support.manual import code_blocks, page
from support.synthetic import ROOT, copy_course

PAGE = page("instructors")


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    home = tmp_path_factory.mktemp("instructor")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(home), versions=["standard"])
    run(
        sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "-t", home / "lib", wheel
    )
    script = code_blocks(PAGE, "sh")[1].replace("hingelab mark", "#") + " --automatic-only >out.csv"
    run("bash", "-ec", script, cwd=home, env=ENVIRONMENT | {"PYTHONPATH": str(home / "lib")})
    return home / "my-course"


def test_the_starter_is_graded_and_exported(followed):
    (row,) = csv.DictReader((followed / "out.csv").read_text().splitlines())
    assert (row["student"], row["total"], row["maximum"]) == ("student001", "3", "3")
    assert not list(followed.rglob("pyproject.toml"))
    assert ".whl" in (followed / "requirements.txt").read_text()


def test_its_wheel_holds_neither_our_course_nor_the_starters_solution(followed):
    with zipfile.ZipFile(followed / "dist/handout.zip") as handout:
        (wheel,) = (name for name in handout.namelist() if name.endswith(".whl"))
        names = zipfile.ZipFile(io.BytesIO(handout.read(wheel))).namelist()
    notebooks = [name for name in names if name.endswith(".ipynb")]
    assert notebooks == ["hingelab/shipped/01_errors/01_errors.ipynb"]


def test_an_existing_course_gets_only_the_settings_that_it_lacks(tmp_path):
    copy_course(tmp_path)
    (tmp_path / "nbgrader_config.py").write_text("mine")
    (tmp_path / "nbgrader_config.json").unlink()
    before = files_in(tmp_path)
    said = run("hingelab", "init", tmp_path, cwd=tmp_path).stdout
    written = {Path(path).name for path in re.findall("Wrote (.*)", said)}
    assert written == {".gitignore", "nbgrader_config.json", "requirements.txt"}
    assert files_in(tmp_path).items() >= before.items()


def test_the_settings_are_those_that_our_own_course_is_tested_with(followed):
    for name in ("nbgrader_config.py", "nbgrader_config.json"):
        assert (followed / name).read_bytes() == (ROOT / name).read_bytes()


def test_the_walk_through_quotes_the_second_course():
    folder = ROOT / "tests/second_course/source/01_network"
    notebook = json.loads((folder / "01_network.ipynb").read_bytes())
    lines = [line for cell in notebook["cells"] for line in cell["source"]]
    lines += (folder / "exercises.py").read_text("utf-8").splitlines()
    walk = PAGE.partition("## Adapt our five lessons")[0]
    quoted = "\n".join(code_blocks(walk, "python") + code_blocks(walk, "text")).splitlines()
    assert {line.strip(" ,") for line in quoted} <= {line.strip(" ,\n") for line in lines}
