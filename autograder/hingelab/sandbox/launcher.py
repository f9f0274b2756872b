"""Starts the processes in which student code runs."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

from hingelab.sandbox.wire import pack

Guard = Literal["landlock", "user", "if_possible", "none"]
CAN_FORK = sys.platform == "linux"
# What Python and Matplotlib need to find their own files. The fork server then drops these too.
INHERITED = (
    *("HOME", "PATH", "LD_LIBRARY_PATH", "XDG_CACHE_HOME", "MPLCONFIGDIR"),
    *("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)
ON_DEMAND = {"matplotlib": "matplotlib.pyplot", "IPython": "IPython.core.inputtransformer2"}
"""Slow libraries that many classes never use. The server loads each when a child first wants it."""


@dataclass(frozen=True)
class Launcher:
    folder: Path
    control: socket.socket | None

    def preload(self, library: str) -> None:
        if self.control:
            with suppress(ConnectionError):
                self.control.send(library.encode())

    @contextmanager
    def child(self, scratch: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The streams from and to a new child."""
        with ExitStack() as stack:
            if self.control:
                ours, theirs = socket.socketpair()
                with ours, theirs:
                    reader = stack.enter_context(ours.makefile("rb"))
                    writer = ours.makefile("wb")
                    stack.callback(_close, writer)
                    with suppress(ConnectionError):  # a dead server shows as an empty stream
                        socket.send_fds(self.control, [os.fsencode(scratch)], [theirs.fileno()])
                yield reader, writer
            else:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                process = stack.enter_context(_start(self.folder, "spawned", scratch, **pipes))
                assert process.stdout and process.stdin
                stack.callback(_close, process.stdin)
                yield process.stdout, process.stdin


@contextmanager
def launcher(
    guard: Guard, setup: str = "", course_cells: Sequence[str] = (), preload: Sequence[str] = ()
) -> Iterator[Launcher]:
    """The server runs an assignment's set-up and parses its cells once, for every child."""
    with tempfile.TemporaryDirectory(prefix="hingelab-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        if not CAN_FORK:
            assert guard in ("if_possible", "none"), "only a forked child can be confined"
            yield Launcher(folder, None)
            return
        if guard == "user":
            folder.chmod(0o711)
        (folder / "preload").write_bytes(pack([setup, course_cells, preload]))
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            server = _start(folder, guard, theirs.fileno(), pass_fds=[theirs.fileno()])
        try:
            yield Launcher(folder, ours)
        finally:
            ours.close()
            with suppress(ProcessLookupError):
                os.killpg(server.pid, 9)
            server.wait()


def _close(stream: IO[bytes]) -> None:
    with suppress(OSError):  # closing flushes, which fails if the child is dead
        stream.close()


def _start(folder: Path, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "LD_BIND_NOW": "1",  # or each child would look up the same symbols
    }
    command = [sys.executable, "-m", "hingelab.sandbox.child.server", *map(str, arguments)]
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    # Its own session, so that Ctrl-C cannot look like a crash of the student's code.
    return subprocess.Popen(
        command, cwd=folder, env=environment, start_new_session=True, **(streams | options)
    )
