import re
import shutil

import pytest

from hingelab.student import lookup, progress
from support.students import HALF, reference, save
from support.synthetic import ROOT, blank, cell, solved

HELPER = "def rivals(n):\n    return n - 1"
RELIES = "def svm_initial_loss(n, delta):\n    return rivals(n) * delta"
ZERO_WEIGHTS = "(np.zeros((2, 10)), np.ones((1, 2)), [0], 0)[0]"


@pytest.fixture
def svm(folder, monkeypatch):
    monkeypatch.chdir(folder / "02_svm")
    return folder / "02_svm/02_svm.ipynb"


def test_progress_adds_up_the_saved_notebooks(folder, svm, run_cell):
    save(folder / "01_scores/01_scores.ipynb", solved("01_scores"))
    save(svm, solved())
    (folder / "04_softmax/04_softmax.ipynb").write_text("")
    (folder / "05_training/05_training.ipynb").unlink()
    shown = run_cell("progress()")
    assert "Course 40 / 100" in shown and "blank" not in shown
    assert "the file is empty" in shown and "not found" in shown
    assert shown.endswith("in 03_regularization.")


def test_a_renamed_notebook_beats_a_newer_blank_one(svm, run_cell):
    save(svm.with_name("homework 2 final.ipynb"), solved(), minutes_ago=9)
    save(svm, blank())
    assert re.search(r"02_svm 20 / 20 [✓ ]+\(homework 2 final.ipynb\)", run_cell("progress()"))


def test_blank_written_answers_are_named_with_their_points(svm, run_cell):
    save(svm, solved(cells={"written_kink": cell(blank(), "written_kink")["source"]}))
    assert "still blank in 02_svm: question 1 (2 points)." in run_cell("progress()")


def test_a_disagreement_with_check_has_its_reason(svm, run_cell):
    run_cell(HELPER)
    run_cell(RELIES)
    assert "passed" in run_cell("check(svm_initial_loss)")
    assert "which holds other code for it. Only saved work counts" in run_cell("progress()")
    save(svm, solved(cells={"svm_initial_loss_code": RELIES}))
    shown = run_cell("progress()")
    assert "changed or deleted" in shown and "rivals" in shown


def test_with_no_file_to_read_the_running_notebook_is_scored(tmp_path, monkeypatch, run_cell):
    monkeypatch.chdir(tmp_path)
    run_cell(reference("svm_loss_naive"))
    shown = run_cell("progress()")
    assert "02_svm 4 / 20" in shown and shown.endswith("Next: svm_example_loss in 02_svm.")


def test_a_one_file_notebook_uses_nothing_that_lies_beside_it(svm, monkeypatch, run_cell):
    for module in (lookup, progress):
        monkeypatch.setattr(module, "is_one_file", lambda: True)
    save(svm, solved())
    svm.with_name("exercises.py").write_text("1 / 0")
    run_cell(reference("svm_loss_naive"))
    assert "02_svm 4 / 20" in run_cell("progress()")


def test_my_function_fetches_only_work_that_is_right(folder, monkeypatch, run_cell):
    wrong = {"svm_loss_naive_code": reference("svm_loss_naive").replace(*HALF)}
    save(folder / "02_svm/mine.ipynb", solved(cells=wrong))
    monkeypatch.chdir(folder / "05_training")
    assert run_cell(f"print(my_function('svm_loss_vectorized'){ZERO_WEIGHTS})") == "9.0"
    for name in ("svm_loss_naive", "error_rate"):
        assert f"pass the check of {name}" in run_cell(f"my_function('{name}')")


def test_my_function_says_when_a_usable_function_fails_its_check(tmp_path, monkeypatch, run_cell):
    monkeypatch.chdir(tmp_path)
    run_cell(
        "def softmax_loss_vectorized(W, X, y, reg):\n"
        "    p = np.exp(X @ W) / np.exp(X @ W).sum(1, keepdims=True)\n"
        "    truth = np.eye(W.shape[1])[y]\n"
        "    loss = -np.log(p[truth == 1]).mean() + reg * np.sum(W**2)\n"
        "    return loss, X.T @ (p - truth) / len(X) + 2 * reg * W"
    )
    assert "does not pass its check" in run_cell("f = my_function('softmax_loss_vectorized')")


def test_my_function_takes_an_upload_whose_checks_are_not_here(tmp_path, monkeypatch, run_cell):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lookup, "shipped_assignments", dict)
    assert "no saved notebook here" in run_cell("my_function('svm_loss_vectorized')")
    upload = solved()
    demo = next(each for each in upload["cells"] if each["source"].startswith("%%demo"))
    demo["source"] = "%%demo\nsvm_loss_vectorized = None"
    upload["cells"].append(upload["cells"].pop(upload["cells"].index(demo)))
    save(tmp_path / "Copy of 02_svm (3).ipynb", upload, minutes_ago=9)
    shutil.copy(ROOT / "assignments/02_svm/02_svm.ipynb", tmp_path)
    shown = run_cell(f"print(my_function('svm_loss_vectorized'){ZERO_WEIGHTS})")
    assert "unchecked" in shown and shown.endswith("9.0")


def test_a_fetched_function_is_fetched_again_once_it_changes(svm, run_cell):
    for note in ("first", "second"):
        code = f"def svm_initial_loss(n, delta):\n    '{note}'\n    return (n - 1) * delta"
        save(svm, solved(cells={"svm_initial_loss_code": code}))
        run_cell("svm_initial_loss = my_function('svm_initial_loss')")
        assert run_cell("print(svm_initial_loss.__doc__)") == note
