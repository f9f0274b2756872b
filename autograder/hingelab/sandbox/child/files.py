"""Confinement forbids new folders, deleting and renaming, so `os` asks the grader for them."""

import errno
import os
import pathlib
import shutil
import sys
import tempfile
from collections.abc import Callable

from hingelab.sandbox.tracing import Tracer
from hingelab.sandbox.wire import Wire


def work_in(scratch: str, wire: Wire) -> None:
    def ask(action: str, *paths: tuple[str, int | None]) -> None:
        def exchange() -> list[int]:
            wire.send("files", action, [_absolute(*path, scratch) for path in paths])
            reply: list[int] = wire.receive()
            return reply

        (error,) = Tracer.unseen(exchange)
        if error:
            raise OSError(error, os.strerror(error), paths[0][0])

    def mkdir(path: str, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
        ask("mkdir", (path, dir_fd))

    def rmdir(path: str, *, dir_fd: int | None = None) -> None:
        ask("rmdir", (path, dir_fd))

    def remove(path: str, *, dir_fd: int | None = None) -> None:
        ask("remove", (path, dir_fd))

    def rename(src: str, dst: str) -> None:
        ask("rename", (src, None), (dst, None))

    stand_ins: dict[str, Callable[..., None]] = {
        "mkdir": mkdir,
        "rmdir": rmdir,
        "remove": remove,
        "unlink": remove,
        "rename": rename,
        "replace": rename,
    }
    vars(os).update(stand_ins)
    if sys.version_info < (3, 11):  # whose pathlib keeps the functions that it found at its import
        vars(vars(pathlib)["_normal_accessor"]).update(stand_ins)
    del sys.modules["tempfile"]  # which keeps `unlink`, so the student's code imports it afresh
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    # A copy would fail at its last step, since a file's permissions and times cannot be set.
    shutil.copymode = shutil.copystat = lambda *_, **__: None
    os.chdir(scratch)


def _absolute(path: str, dir_fd: int | None, scratch: str) -> str:
    """`shutil.rmtree` names a file by the open folder that holds it."""
    name = os.fsdecode(path)
    if dir_fd is None:
        return os.path.realpath(name)
    for folder, _, _ in os.walk(scratch):
        if os.path.samestat(pathlib.Path(folder).stat(), os.fstat(dir_fd)):
            return os.path.realpath(pathlib.Path(folder, name))
    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
