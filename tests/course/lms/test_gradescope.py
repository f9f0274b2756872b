"""Runs the zip's `run_autograder` here. Its `setup.sh` would need the network."""

import errno
import io
import json
import os
import shutil
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pyseccomp
import pytest

from hingelab.checks.folder import exercises_of
from hingelab.checks.key import PRACTICE_SEED, load_keys
from hingelab.notebooks.shipped import shipped_assignments
from support.courses import Course, run
from support.synthetic import copy_course, demo_class, dumps, solved

LANDLOCK = ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self", "unshare")
LIBRARIES = Path(sysconfig.get_path("purelib"))
# The system's, as on Gradescope: one in root's home is closed to an unprivileged user.
PYTHON = shutil.which(f"python3.{sys.version_info.minor}", path="/usr/bin") or sys.executable
NEEDED = [LIBRARIES, Path(PYTHON).resolve()]
as_root = pytest.mark.skipif(
    os.geteuid() != 0
    or not all(folder.stat().st_mode & 0o001 for path in NEEDED for folder in path.parents),
    reason="only root can become another user, who must be able to read this Python",
)


def without(*calls):
    def refuse():
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        for name in calls:
            rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
        rules.load()

    return refuse if calls else None


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    course = Course(copy_course(tmp_path_factory.mktemp("gradescope") / "course"))
    course.run("hingelab", "gradescope", "02_svm")
    with zipfile.ZipFile(course.root / "dist/02_svm-gradescope.zip") as opened:
        yield opened


@pytest.fixture(scope="module")
def installed(archive):
    """An environment with the zip's own wheel, where an unprivileged user can read it."""
    (wheel,) = [name for name in archive.namelist() if name.endswith(".whl")]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        run(PYTHON, "-m", "venv", "--without-pip", folder)
        (packages,) = Path(folder).glob("lib/*/site-packages")
        zipfile.ZipFile(io.BytesIO(archive.read(wheel))).extractall(packages)
        (packages / "libraries.pth").write_text(str(LIBRARIES))
        yield folder


@pytest.fixture
def home(archive, tmp_path):
    home = tmp_path / "autograder"
    archive.extractall(home / "source")
    for folder in ("submission", "results"):
        (home / folder).mkdir()
    script = archive.read("run_autograder").decode()
    (home / "run_autograder").write_text(script.replace("/opt/hingelab/bin/python", sys.executable))
    (home / "run_autograder").chmod(0o755)
    return home


def submit(home, notebook, earlier=(), missing=()):
    (home / "submission/02_svm.ipynb").write_bytes(notebook)
    (home / "submission_metadata.json").write_text(json.dumps({"previous_submissions": earlier}))
    run("./run_autograder", cwd=home, preexec_fn=without(*missing))
    return json.loads((home / "results/results.json").read_text())


def test_the_zip_has_its_scripts_and_a_secret_key(archive, home):
    for name in ("setup.sh", "run_autograder"):
        assert archive.getinfo(name).external_attr >> 16 & 0o111
        run(shutil.which("bash"), "-n", home / "source" / name)
    assert PRACTICE_SEED not in {
        key.seed
        for key in load_keys(
            archive.read("02_svm.key"), exercises_of(shipped_assignments()["02_svm"])
        ).values()
    }


def test_a_mistake_is_scored_and_named(home):
    results = submit(home, demo_class()["synthetic-two-slips"])
    (failed,) = [test for test in results["tests"] if test["status"] == "failed"]
    assert failed["name"] == "svm_loss_vectorized" and "penalty_gradient_half" in failed["output"]
    assert results["score"] == pytest.approx(16 + failed["score"])
    assert sum(test["max_score"] for test in results["tests"]) == 20


@pytest.mark.parametrize("missing", [(), pytest.param(LANDLOCK, marks=as_root)])
def test_student_code_reaches_neither_the_key_nor_the_results(home, missing, request):
    if missing:
        python = f"{request.getfixturevalue('installed')}/bin/python"
        script = home / "run_autograder"
        script.write_text(script.read_text().replace(sys.executable, python))
    attempts = {
        "car_room_to_fall": f"open({str(home / 'source/02_svm.key')!r}, 'rb')",
        "svm_initial_loss": f"open({str(home / 'results/results.json')!r}, 'w')",
        "squared_hinge_tie": "raise ValueError(f'user {__import__(\"os\").getuid()}')",
    }
    cells = {f"{name}_code": f"def {name}(*_):\n    {code}" for name, code in attempts.items()}
    results = submit(home, dumps(solved(cells=cells)), missing=missing)
    outputs = {test["name"]: test["output"] for test in results["tests"]}
    assert "PermissionError" in outputs["car_room_to_fall"]
    assert "PermissionError" in outputs["svm_initial_loss"]
    assert f"user {65534 if missing else os.geteuid()}" in outputs["squared_hinge_tie"]
    assert results["score"] == 17
    assert home.stat().st_mode & 0o077 == 0


def test_where_nothing_can_confine_there_is_no_score(home, right):
    (home / "submission/02_svm.ipynb").write_bytes(right)
    (home / "results/results.json").write_text('{"score": 20}')
    done = run("./run_autograder", cwd=home, preexec_fn=without(*LANDLOCK, "setuid"), status=1)
    assert "cannot be confined" in done.stderr
    assert not (home / "results/results.json").exists()


def test_of_two_notebooks_the_better_counts(home, right):
    (home / "submission/02_svm-Copy1.ipynb").write_bytes(right)
    results = submit(home, demo_class()["synthetic-two-slips"])
    assert results["score"] == 20 and "the best counts: 02_svm-Copy1.ipynb" in results["output"]


def test_a_score_outlasts_a_grader_error_and_an_unreadable_upload(home):
    earlier = [
        {"submission_time": "2030-01-15T09:00:00.000000-08:00", "score": "20.0"},
        {"submission_time": "2030-01-15T10:00:00.000000-08:00", "score": 0.0, "results": None},
    ]
    assert submit(home, b"%PDF-1.7", earlier)["score"] == 20


def test_an_unreadable_upload_keeps_the_last_graded_score(home):
    placeholder = submit(home, b"%PDF-1.7")
    assert placeholder["score"] == 0 and "it is a PDF" in placeholder["output"]

    def upload(time, results):
        return {"submission_time": f"2030-01-15T{time}", "results": results}

    last = {"score": 12.5, "tests": [{"name": "svm_loss_naive", "score": 12.5}]}
    earlier = [
        upload("09:00:00.000000-08:00", last),
        upload("10:00:00.000000+01:00", {"score": 20, "tests": [{"score": 20}]}),
        upload("20:00:00.000000-08:00", placeholder),
        upload("21:00:00.000000-08:00", None),
    ]
    results = submit(home, b"%PDF-1.7", earlier)
    assert (results["score"], results["tests"]) == (12.5, last["tests"])
    assert "it is a PDF" in results["output"] and "last graded upload" in results["output"]
