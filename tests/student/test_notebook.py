import re
import shutil
from subprocess import DEVNULL

import nbformat
import pytest
from nbclient import NotebookClient

from support.courses import ENVIRONMENT
from support.students import HALF, IDS, customised, reference, save
from support.synthetic import ROOT, blank, cell, solved

STUB = cell(blank(), "svm_loss_naive_code")["source"]


def executed(notebook, folder):
    client = NotebookClient(notebook, timeout=100)
    return client.execute(cwd=str(folder), env=ENVIRONMENT, stderr=DEVNULL).cells


@pytest.mark.parametrize("name", IDS)
def test_run_all_on_an_untouched_notebook_shows_notices_and_no_traceback(folder, name):
    cells = executed(nbformat.read(folder / name / f"{name}.ipynb", 4), folder / name)
    checks = [each for each in cells if each.source.startswith("check(")]
    assert checks and all("not attempted" in each.outputs[0].data["text/plain"] for each in checks)
    assert not [o for each in cells for o in each.get("outputs", []) if o.get("name") == "stderr"]


def test_check_in_a_kernel_gives_html_text_and_points(tmp_path):
    right, wrong = reference("svm_loss_vectorized"), reference("svm_loss_naive").replace(*HALF)
    codes = [
        f"import numpy as np\nfrom hingelab import *\n{right}\n{wrong}",
        "check(svm_loss_naive)",
        "mine = svm_loss_vectorized\ncheck(mine)",
        "svm_loss_naive = svm_loss_vectorized\ncheck(svm_loss_naive)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, codes)])
    cells = executed(notebook, tmp_path)
    failed, renamed, aliased = ([output.data for output in each.outputs] for each in cells[1:])
    assert "[penalty_gradient_half]" in failed[0]["text/plain"]
    assert "svm_loss_naive" in failed[0]["text/html"]
    assert re.search(r"> +\d+ \|.*reg \* W", failed[1]["text/plain"])
    assert 0 < float(failed[-1]["text/plain"]) < 4
    assert renamed[0]["text/plain"].startswith("✓ svm_loss_vectorized: passed")
    assert aliased[0]["text/plain"].startswith("✓ svm_loss_naive: passed")
    assert aliased[1]["text/plain"] == "4.0"


def test_trace_steps_through_the_function(run_cell):
    run_cell(
        "def svm_initial_loss(classes, delta):\n    rivals = classes\n    return rivals * delta"
    )
    assert "rivals = classes" in run_cell("trace(svm_initial_loss)")


def test_each_call_gives_one_more_hint(run_cell):
    run_cell("def svm_example_loss(): pass")
    for shown in (1, 2, 3, 3):
        assert len(re.findall(r"Hint \d of 3", run_cell("hint(svm_example_loss)"))) == shown
    assert "no quotes and no ( )" in run_cell("hint(2.9)")
    assert "len is not an exercise" in run_cell("hint(len)")


def test_the_checks_beside_the_notebook_come_first(tmp_path, monkeypatch, run_cell):
    monkeypatch.chdir(customised(tmp_path / "week 2"))
    save(tmp_path / "week 2/02_svm.ipynb", blank())
    shown = run_cell(f"{reference('svm_example_loss')}\ncheck(svm_example_loss)")
    assert "passed, 7 of 7 points" in shown
    assert "built for another version of 02_svm: svm_example_loss is worth 7 there" in shown
    assert "folder were built for 02_svm" in run_cell("def relu(x): pass\ncheck(relu)")


def test_another_notebooks_checks_give_way_to_the_shipped_ones(tmp_path, monkeypatch, run_cell):
    monkeypatch.chdir(shutil.copytree(ROOT / "assignments/01_scores", tmp_path / "all"))
    assert "passed" in run_cell(f"{reference('svm_example_loss')}\ncheck(svm_example_loss)")


@pytest.mark.parametrize("slip", [("):", ")"), ("    return", "   return")])
def test_check_says_that_the_edited_cell_did_not_run(folder, monkeypatch, run_cell, slip):
    monkeypatch.chdir(folder / "02_svm")
    run_cell(STUB)
    assert "has not been run" not in run_cell("check(svm_loss_naive)")
    run_cell(reference("svm_loss_naive").replace(*slip))
    shown = run_cell("check(svm_loss_naive)")
    assert re.search(r"did not run \(\w+Error on line \d+", shown) and "raise" not in shown
    run_cell(reference("svm_loss_naive"))
    assert run_cell("check(svm_loss_naive)").startswith("✓")


def test_check_says_that_the_saved_cell_was_never_run(folder, monkeypatch, run_cell):
    monkeypatch.chdir(folder / "02_svm")
    run_cell(STUB)
    save(folder / "02_svm/02_svm.ipynb", solved())
    assert "Run its cell first" in run_cell("check(svm_loss_naive)")
