import json
import zipfile

import pytest

from hingelab.course.authoring.site import write_site
from hingelab.course.layout import Course
from hingelab.errors import UserError
from support.browser import browser_page, cell_with, run_cell, see, served, wait_for_python
from support.courses import by_id, run
from support.pyodide import pyodide

ANSWER = """def mean_squared_error(predictions, targets):
    gaps = predictions - targets
    return gaps @ gaps / gaps.size, gaps * 2 / gaps.size"""
ENDLESS = """def mean_squared_error(predictions, targets):
    while True:
        pass"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("site") / "course"
    run("hingelab", "init", root)
    run("hingelab", "site", "--pyodide", pyodide(), cwd=root)
    return root


def test_a_course_site_holds_its_checks_and_no_answers(root):
    site = root / "dist/site"
    files = {path.name for path in (site / "jupyter/files/01_errors").iterdir()}
    assert files == {"01_errors.ipynb", "exercises.py", "outline.json", "practice.key"}
    (wheel,) = site.rglob("hingelab-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = b"".join(map(archive.read, archive.namelist()))
    assert b"2 * residuals" not in packed
    assert b"2 * residuals" in (root / "source/01_errors/01_errors.ipynb").read_bytes()


def test_a_leak_is_refused_and_leaves_the_last_site(root):
    page = (root / "dist/site/index.html").read_bytes()
    leak = root / "assignments/01_errors/notes.ipynb"
    leak.write_bytes((root / "source/01_errors/01_errors.ipynb").read_bytes())
    try:
        with pytest.raises(UserError, match=r"notes\.ipynb holds the solution"):
            write_site(Course.at(root), ["01_errors"], self_study=False, pyodide=None)
    finally:
        leak.unlink()
    assert (root / "dist/site/index.html").read_bytes() == page


def test_a_student_solves_an_exercise_in_a_browser_and_hands_it_in(root, tmp_path):
    # From dist/, so that the site lies under a sub-path, as on GitHub Pages.
    with served(root / "dist") as address, browser_page() as (page, refused):
        page.goto(f"{address}/site/")
        see(page.locator("body"), "Your work lives in this browser")
        page.get_by_role("link", name="Measuring errors").click()
        wait_for_python(page)
        run_cell(page, cell_with(page, "import check"))
        exercise, check = cell_with(page, "def mean_sq"), cell_with(page, "check(mean_sq")
        run_cell(page, exercise, ENDLESS)
        see(run_cell(page, check), "time limit")
        run_cell(page, exercise, ANSWER.replace("* 2", "* 3"))
        see(run_cell(page, check), "Where to look")
        run_cell(page, exercise, ANSWER)
        see(run_cell(page, check), "mean_squared_error: passed")
        with page.expect_download() as download:
            page.get_by_text("Download to hand in").click()
        handed_in = tmp_path / "class/student001/01_errors/01_errors.ipynb"
        download.value.save_as(handed_in)
        see(run_cell(page, cell_with(page, "progress()")), "Next: the written answers")

        run("hingelab", "site", "--self-study", "--pyodide", pyodide(), cwd=root)
        page.reload()
        see(exercise, "gaps @ gaps")
        wait_for_python(page)
        code = f"from hingelab import reveal\n{ANSWER}\nreveal(mean_squared_error)"
        see(run_cell(page, exercise, code), "2 * residuals")
    assert refused == []
    assert "gaps @ gaps" in json.dumps(json.loads(handed_in.read_bytes())["cells"])
    graded = run("hingelab", "grade", "01_errors", tmp_path / "class", "--json", cwd=root)
    (result,) = by_id(graded).values()
    assert result["score"] == result["max_score"] > 0
