"""Before each run, a stand-in tries what student code must be able to do, and what it must not."""

import os
import sysconfig
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hingelab.errors import GraderError, UserError
from hingelab.sandbox.calls import Request
from hingelab.sandbox.launcher import Launcher
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session

WAYS_FORWARD = (
    "Nothing was graded. Confinement needs libseccomp, and a Linux kernel of 5.13 or later with "
    "Landlock enabled, such as Ubuntu 22.04's or Debian 12's on a machine or a virtual machine, or "
    "WSL 2's. A container has its host's kernel, or under gVisor one without Landlock, so it helps "
    "only where that kernel has Landlock. If you trust every submission with your account, pass "
    "--unconfined, which is recorded with the grades."
)
SHARED_FOLDERS = (
    "Nothing was graded. Landlock cannot grant access to a folder that is shared from another "
    "system, such as /mnt/c under WSL or a bind mount of Docker Desktop, nor to a package that is "
    "a link to a place outside the environment."
)
TRIAL = """
import ctypes, os, socket
def fork():
    pid = ctypes.CDLL(None).fork()
    if pid < 0:
        raise PermissionError
    pid or os._exit(0)
def succeeds(attempt):
    try:
        eval(attempt)
    except PermissionError:
        return False
    return True
"""


def refusal(cause: object) -> UserError:
    return UserError(f"Student code cannot be confined here: {cause}. {WAYS_FORWARD}")


def prove_confinement(launcher: Launcher, secrets: Iterable[Path]) -> None:
    forbidden, needed = _forbidden(launcher, secrets), _needed(launcher)
    attempts = [*forbidden.values(), *needed.values()]
    try:
        with Session(launcher, Program([TRIAL], ["succeeds"]), {}) as session:
            outcomes = session.function("succeeds").batch([Request([each]) for each in attempts])
    except GraderError as error:
        raise refusal(error) from None
    for action, outcome in zip(forbidden, outcomes, strict=False):
        if outcome.value is not False:
            raise refusal(outcome.error or f"it could {action}")
    for problem, outcome in zip(needed, outcomes[len(forbidden) :], strict=False):
        if outcome.value is not True:
            raise UserError(f"Right work would lose points here: the sandbox cannot {problem}")


def _forbidden(launcher: Launcher, secrets: Iterable[Path]) -> dict[str, str]:
    canary = launcher.folder / "canary"
    canary.touch(0o600)
    unreadable = [canary, Path(f"/proc/{os.getpid()}/environ"), *filter(Path.exists, secrets)]
    return {f"read {path}": _reading(path) for path in unreadable} | {
        "write outside its folder": f"open({str(canary)!r}, 'a')",
        "change a file's permissions": f"os.chmod({str(canary)!r}, 0o600)",
        "open a socket": "socket.socket()",
        "signal the grader": f"os.kill({os.getpid()}, 0)",
        "start a process": "fork()",
    }


def _needed(launcher: Launcher) -> dict[str, str]:
    """What is wrong and how to mend it, for each attempt that must succeed."""
    libraries = [Path(os.__file__), Path(np.__file__), Path(sysconfig.get_path("purelib"))]
    return {
        f"read {path}, so student code could import nothing from there. {SHARED_FOLDERS} Install "
        "Python and hingelab on Linux's own disk, with copies and not links: for instance in a "
        "new environment made by `python3 -m venv ~/hingelab-venv`, or inside the container's "
        "image. The course folder may stay where it is.": _reading(path)
        for path in [*libraries, Path(__file__)]
    } | {
        f"write its files in {launcher.folder.parent}. {SHARED_FOLDERS} Set TMPDIR to a folder "
        "on Linux's own disk, such as /tmp.": "open('trial', 'w')"
    }


def _reading(path: Path) -> str:
    return f"os.close(os.open({str(path.resolve())!r}, os.O_RDONLY))"
