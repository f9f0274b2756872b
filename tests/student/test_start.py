import json
import os
import pty
import select
import shutil
import signal
import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner

from hingelab.cli import main
from hingelab.notebooks.shipped import shipped_assignments
from hingelab.student import lookup
from hingelab.student.start import copy_assignment
from support.courses import ENVIRONMENT
from support.students import IDS


def start(monkeypatch, folder):
    monkeypatch.chdir(folder)
    done = CliRunner().invoke(main, ["start", "--no-lab"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.fixture
def upgraded(tmp_path):
    """02_svm as a later release has it."""
    svm = shipped_assignments()["02_svm"]
    folder = shutil.copytree(svm.folder, tmp_path / "upgraded")
    for name in ("exercises.py", "02_svm.ipynb"):
        (folder / name).write_bytes((folder / name).read_bytes() + b"\n")
    return replace(svm, folder=folder)


def test_start_never_overwrites_work(tmp_path, monkeypatch):
    start(monkeypatch, tmp_path)
    kept, lost, *_ = notebooks = sorted(tmp_path.glob("hingelab-course/*/*.ipynb"))
    assert [path.stem for path in notebooks] == IDS
    assert all(path.with_name("practice.key").exists() for path in notebooks)
    original = lost.read_bytes()
    kept.write_text("my work")
    lost.unlink()
    output = start(monkeypatch, tmp_path)
    assert (kept.read_text(), lost.read_bytes()) == ("my work", original)
    assert (output.count("Kept your"), output.count("Copied")) == (4, 1)


@pytest.mark.parametrize("inside", [".", "02_svm"])
def test_inside_the_course_it_makes_no_second_one(folder, monkeypatch, inside):
    assert start(monkeypatch, folder / inside).count("Kept your") == len(IDS)
    assert len(list(folder.rglob("*.ipynb"))) == len(IDS)


def test_an_upgrade_reaches_the_checks_and_leaves_the_work(folder, upgraded, monkeypatch):
    svm = folder / "02_svm"
    (svm / "02_svm.ipynb").write_text("my work")
    monkeypatch.setattr(lookup, "shipped_assignments", lambda: {"02_svm": upgraded})
    assert lookup.assignment_with("svm_loss_naive", svm).folder == upgraded.folder
    copy_assignment(upgraded, folder)
    assert (svm / "exercises.py").read_bytes() == (upgraded.folder / "exercises.py").read_bytes()
    assert (svm / "02_svm.ipynb").read_text() == "my work"


def test_checks_that_start_did_not_write_are_kept_and_used(folder, upgraded):
    svm = folder / "02_svm"
    (svm / "exercises.py").write_text("mine")
    assert "exercises.py is not the one" in copy_assignment(upgraded, folder)[-1]
    assert (svm / "exercises.py").read_text() == "mine"
    assert lookup.assignment_with("svm_loss_naive", svm).folder == svm


def test_one_ctrl_c_asks_jupyters_question_and_leaves_it_running(tmp_path):
    settings = {"ServerApp": {"allow_root": True, "ip": "127.0.0.1", "port": 0}}
    settings["LabApp"] = {"open_browser": False, "extension_manager": "readonly"}
    (tmp_path / "jupyter_config.json").write_text(json.dumps(settings))
    homes = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), str(tmp_path))
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)

    def read_until(text):
        seen = b""
        while text not in seen:
            assert select.select([terminal], [], [], 100)[0], seen
            seen += os.read(terminal, 4096)

    process = subprocess.Popen(
        ["hingelab", "start"], cwd=tmp_path, env=ENVIRONMENT | homes, **streams
    )
    try:
        read_until(b"Use Control-C")
        process.send_signal(signal.SIGINT)
        read_until(b"(y/[n])?")
        os.write(terminal, b"n\n")
        read_until(b"resuming operation")
        process.terminate()
        assert process.wait(100) == 0
    finally:
        process.kill()
        os.close(terminal)
        os.close(other_end)
