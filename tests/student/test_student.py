import re
from subprocess import DEVNULL

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from hingelab import hint, my_function, progress
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.sandbox import launcher, limits
from hingelab.student.files import check_paths
from hingelab.student.start import copy_assignment
from support.courses import ENVIRONMENT, by_id, exercise, run
from support.synthetic import ROOT, cell, dumps, solved

IDS = sorted(path.name for path in (ROOT / "assignments").iterdir())
HALF = ("2 * reg * W", "reg * W")


def reference(name, assignment="02_svm"):
    return cell(solved(assignment), f"{name}_code")["source"]


def executed(notebook, folder):
    client = NotebookClient(notebook, timeout=100)
    return client.execute(cwd=str(folder), env=ENVIRONMENT, stderr=DEVNULL).cells


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my cöurse (1)"
    for assignment in shipped_assignments().values():
        copy_assignment(assignment, folder)
    return folder


def test_start_never_overwrites_work(tmp_path):
    run("hingelab", "start", "--no-lab", cwd=tmp_path)
    kept, lost, *_ = notebooks = sorted(tmp_path.glob("hingelab-course/*/*.ipynb"))
    assert [path.stem for path in notebooks] == IDS
    original = lost.read_bytes()
    kept.write_text("my work")
    lost.unlink()
    output = run("hingelab", "start", "--no-lab", cwd=tmp_path).stdout
    assert (kept.read_text(), lost.read_bytes()) == ("my work", original)
    assert (output.count("Kept your"), output.count("Copied")) == (4, 1)


@pytest.mark.parametrize("name", IDS)
def test_run_all_on_an_untouched_notebook_shows_notices_and_no_traceback(folder, name):
    cells = executed(nbformat.read(folder / name / f"{name}.ipynb", 4), folder / name)
    checks = [each for each in cells if each.source.startswith("check(")]
    assert checks and all("not attempted" in each.outputs[0].data["text/plain"] for each in checks)
    assert not [o for each in cells for o in each.get("outputs", []) if o.get("name") == "stderr"]


def test_check_in_a_kernel_gives_html_text_and_points(tmp_path):
    right, wrong = reference("svm_loss_vectorized"), reference("svm_loss_naive").replace(*HALF)
    codes = [
        f"import numpy as np\nfrom hingelab import check\n{right}\n{wrong}",
        "check(svm_loss_naive)",
        "mine = svm_loss_vectorized\ncheck(mine)",
        "svm_loss_naive = svm_loss_vectorized\ncheck(svm_loss_naive)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, codes)])
    failed, renamed, aliased = (
        [output.data for output in each.outputs] for each in executed(notebook, tmp_path)[1:]
    )
    assert "[penalty_gradient_half]" in failed[0]["text/plain"]
    assert "<b>Penalty gradient half.</b>" in failed[0]["text/html"]
    assert 0 < float(failed[1]["text/plain"]) < 4
    assert renamed[0]["text/plain"].startswith("✓ svm_loss_vectorized: passed")
    assert aliased[0]["text/plain"].startswith("✓ svm_loss_naive: passed")
    assert aliased[1]["text/plain"] == "4.0"


def test_each_call_gives_one_more_hint(capsys):
    def svm_example_loss():
        pass

    for shown in (1, 2, 3, 3):
        hint(svm_example_loss)
        assert len(re.findall(r"Hint \d of 3", capsys.readouterr().out)) == shown
    with pytest.raises(TypeError, match="without calling it"):
        hint(2.9)
    with pytest.raises(ValueError, match="not an exercise"):
        hint(len)


def test_progress_adds_up_the_saved_notebooks(folder, right, monkeypatch, capsys):
    (folder / "01_scores/01_scores.ipynb").write_bytes(dumps(solved("01_scores")))
    (folder / "02_svm/02_svm.ipynb").write_bytes(right)
    (folder / "04_softmax/04_softmax.ipynb").write_text("")
    (folder / "05_training/05_training.ipynb").unlink()
    monkeypatch.chdir(folder / "02_svm")
    progress()
    output = capsys.readouterr().out
    assert re.search(r"Course +40 / 100", output)
    assert "the file is empty" in output and "not found" in output
    assert output.endswith("in 03_regularization.\n")


def test_my_function_fetches_only_work_that_is_right(folder, monkeypatch):
    wrong = {"svm_loss_naive_code": reference("svm_loss_naive").replace(*HALF)}
    (folder / "02_svm/02_svm.ipynb").write_bytes(dumps(solved(cells=wrong)))
    monkeypatch.chdir(folder / "05_training")
    loss, _ = my_function("svm_loss_vectorized")(np.zeros((2, 10)), np.ones((1, 2)), [0], 0)
    assert loss == 9
    for name in ("svm_loss_naive", "error_rate"):
        with pytest.raises(NotImplementedError, match=f"pass the check of {name}"):
            my_function(name)


def test_python_files_are_checked_each_on_its_own(tmp_path):
    header = "from builtins import range\nimport numpy as np\nfrom past.builtins import xrange\n"
    svm = reference("svm_loss_naive") + "\n" + reference("svm_loss_vectorized").replace(*HALF)
    softmax = reference("softmax_loss_naive", "04_softmax")
    # As a Windows editor may save it.
    (tmp_path / "linear_svm.py").write_text(header + svm, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "softmax.py").write_text(header + softmax, encoding="utf-8")
    (tmp_path / "broken.py").write_text("def svm_loss_naive(:")
    files = ["broken.py", "linear_svm.py", "absent.py", "softmax.py"]
    results = by_id(run("hingelab", "check", "--json", *files, cwd=tmp_path, status=1))
    assert list(results) == files
    assert "SyntaxError" in exercise(results["broken.py"], "svm_loss_naive")["message"]
    diagnoses = [each["diagnoses"] for each in results["linear_svm.py"]["exercises"]]
    assert diagnoses == [[], ["penalty_gradient_half"]]
    assert results["absent.py"]["status"] == "unreadable"
    assert results["softmax.py"]["score"] == results["softmax.py"]["max_score"] == 4
    run("hingelab", "check", "softmax.py", cwd=tmp_path)


def test_without_fork_as_on_macos_and_windows_the_results_are_the_same(folder, monkeypatch):
    path = folder / "02_svm/02_svm.ipynb"
    (path.parent / "helper.py").write_text("def start(n, delta): return (n - 1) * delta")
    cells = {
        "svm_initial_loss_code": "from helper import start as svm_initial_loss",
        "car_room_to_fall_code": "def car_room_to_fall():\n    while True: pass",
        "squared_hinge_tie_code": "import os\ndef squared_hinge_tie(v):\n    os._exit(1)",
        "frog_loss_after_fall_code": (
            "def frog_loss_after_fall(fall):\n"
            "    os.write(1, b'noise on the stream')\n"
            "    return 12.9 + 2 * fall"
        ),
        "svm_loss_naive_code": reference("svm_loss_naive").replace(*HALF),
    }
    path.write_bytes(dumps(solved(cells=cells)))
    monkeypatch.setattr(limits, "EXERCISE_SECONDS", 0.5)
    (forked,) = check_paths([path])
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    (spawned,) = check_paths([path])
    assert spawned == forked
    failed = {each.name: each.message for each in spawned.exercises if each.status != "passed"}
    assert list(failed) == ["car_room_to_fall", "squared_hinge_tie", "svm_loss_naive"]
    assert "time limit" in failed["car_room_to_fall"] and "crashed" in failed["squared_hinge_tie"]
