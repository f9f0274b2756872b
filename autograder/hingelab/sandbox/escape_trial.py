"""Before each run, a stand-in submission tries what student code must be unable to do."""

import os
from collections.abc import Iterable
from pathlib import Path

from hingelab.errors import GraderError, UserError
from hingelab.sandbox.launcher import Launcher
from hingelab.sandbox.program import Program
from hingelab.sandbox.session import Session

WAYS_FORWARD = (
    "Nothing was graded. Grade on Linux 5.13 or later with Landlock enabled and libseccomp "
    "installed (WSL 2, a container or a virtual machine will do). If you trust every submission "
    "with your account, pass --unconfined, which is recorded with the grades."
)
TRIAL = """
import ctypes, os, socket
def fork():
    pid = ctypes.CDLL(None).fork()
    if pid < 0:
        raise PermissionError
    pid or os._exit(0)
def succeeds(index):
    try:
        eval({attempts!r}[index])
    except PermissionError:
        return False
    return True
"""


def refusal(cause: object) -> UserError:
    return UserError(f"Student code cannot be confined here: {cause}. {WAYS_FORWARD}")


def prove_confinement(launcher: Launcher, secrets: Iterable[Path]) -> None:
    canary = launcher.folder / "canary"
    canary.touch(0o600)
    unreadable = [canary, Path(f"/proc/{os.getpid()}/environ"), *filter(Path.exists, secrets)]
    attempts = {
        f"read {path}": f"os.open({str(path.resolve())!r}, os.O_RDONLY)" for path in unreadable
    } | {
        "write outside its folder": f"open({str(canary)!r}, 'a')",
        "change a file's permissions": f"os.chmod({str(canary)!r}, 0o600)",
        "open a socket": "socket.socket()",
        "signal the grader": f"os.kill({os.getpid()}, 0)",
        "start a process": "fork()",
    }
    program = Program([TRIAL.format(attempts=list(attempts.values()))], ["succeeds"])
    try:
        with Session(launcher, program, {}) as session:
            succeeds = session.function("succeeds")
            for index, action in enumerate(attempts):
                outcome = succeeds([index])
                if outcome.value is not False:
                    raise refusal(outcome.error or f"it could {action}")
    except GraderError as error:
        raise refusal(error) from None
