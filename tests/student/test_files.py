from hingelab.sandbox import launcher, limits
from hingelab.student.files import check_paths
from support.courses import by_id, exercise, run
from support.students import HALF, reference
from support.synthetic import dumps, solved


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
