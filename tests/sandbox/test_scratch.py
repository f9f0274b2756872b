"""A child can delete and rename in its own folder, and hides nothing by it."""

import errno
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from hingelab.sandbox import limits
from hingelab.sandbox.program import Program
from hingelab.sandbox.scratch import Scratch
from hingelab.sandbox.session import Session
from support.grading_one import seeded

TIDYING = """
import os, shutil, tempfile
from pathlib import Path
def f():
    for _ in range(60):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a/b").mkdir(parents=True)
            Path(folder, "a/b/c").write_text("1")
    with tempfile.NamedTemporaryFile() as named, tempfile.TemporaryFile() as nameless:
        named.write(b"1"), nameless.write(b"1")
    Path("a").write_text("new"), Path("b").write_text("old"), Path("kept").mkdir()
    Path("a").replace("b")
    shutil.copy2("b", "c"), shutil.move("c", "kept"), shutil.move("kept", "moved")
    Path("b").rename("d").unlink()
    return os.listdir(), Path("moved/c").read_text()
"""
HOARDING = """
import os
def f():
    files = [open(str(n), "wb", buffering=0) for n in range(4)]
    os.remove("0"), os.remove("1"), open("a", "w"), os.replace("a", "2")
    for file in files:
        file.write(bytes(2**20))
    while True: pass
"""


def called(confined, code, *arguments):
    with Session(confined, Program([code], ["f"]), {}) as session:
        return session.function("f")(arguments)


def test_pythons_own_ways_to_tidy_up_work(confined):
    outcome = called(confined, TIDYING)
    assert (outcome.error, outcome.value) == ("", (["moved"], "new"))


def test_a_deleted_file_that_is_still_open_counts_towards_the_limit(confined, monkeypatch):
    monkeypatch.setattr(limits, "SCRATCH_FOLDER", 4 * limits.MB - 1)
    assert "MB of files" in called(confined, HOARDING).error


def test_nothing_outside_the_folder_can_be_deleted_or_renamed(confined, tmp_path):
    file, folder = tmp_path / "file", tmp_path / "folder"
    file.write_text("kept")
    folder.mkdir()
    code = "import os, posix\nopen('own', 'w')\ndef f(line, file, folder):\n    eval(line)"
    for line in [
        *("os.remove(file)", "os.remove(os.path.relpath(file))", "os.rmdir(folder)"),
        *("os.rename(file, 'a')", "os.replace('own', file)", "os.rmdir(os.getcwd())"),
        *("posix.unlink('own')", "posix.rename('own', 'a')", "os.symlink(file, 'a')"),
    ]:
        assert called(confined, code, line, str(file), str(folder)).error_type == "PermissionError"
    assert file.read_text() == "kept" and folder.is_dir()


paths = st.sampled_from(["a", "b", "a/b", "c/d"])
steps = st.tuples(st.sampled_from(["mkdir", "rmdir", "remove"]), paths) | st.tuples(
    st.just("rename"), st.sampled_from(["b", "c/d", "e"]), paths
)


@seeded(60)
@given(st.lists(steps, max_size=6))
def test_the_folder_ends_as_the_system_itself_would_leave_it(steps):
    def contents(top):
        return {p.relative_to(top): p.is_dir() or p.read_bytes() for p in top.rglob("*")}

    with tempfile.TemporaryDirectory() as parent, ExitStack() as resources:
        ours, real = (Scratch(Path(parent), {"b": b"1", "c/d": b"2"}, resources) for _ in range(2))
        for action, *names in steps:
            error = ours.change(action, [str(ours.path / name) for name in names])
            if action == "rename" and (real.path / names[0]).is_dir():
                assert error == errno.EACCES
                continue
            try:
                getattr(os, action)(*(real.path / name for name in names))
            except OSError as expected:
                assert error == expected.errno
            else:
                assert error == 0
        assert contents(ours.path) == contents(real.path)
