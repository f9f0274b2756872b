"""A clean interpreter that imports the libraries once, then forks a child for each submission.

It never holds the key, the seed or the grader's environment, so no child inherits them.
"""

import gc
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from hingelab.notebooks.cells import MAX_CODE
from hingelab.sandbox.child import serve
from hingelab.sandbox.launcher import INHERITED
from hingelab.sandbox.loader import Loaded, Program
from hingelab.sandbox.statements import statements_of
from hingelab.sandbox.wire import Wire, WireError, unpack

JOB_SIZE = 16 * MAX_CODE


def fork_on_request(control: socket.socket, guard: str) -> None:
    confiner, fault = None, ""
    try:
        setup, course_cells = unpack(Path("preload").read_bytes())
        Loaded(Program([], [], setup))
        for cell in course_cells:
            statements_of(cell)
        if guard != "none":
            from hingelab.sandbox.child.confine import Confiner

            confiner = Confiner(by_user=guard == "user")
    except Exception as error:
        fault = "" if guard == "if_possible" else f"{type(error).__name__}: {error}"
    for name in INHERITED:
        os.environ.pop(name, None)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the children
    gc.freeze()  # or a collection in a child would copy every preloaded page

    def become_child(connection: int, scratch: str) -> NoReturn:
        try:
            control.close()
            wire = _wire(connection, connection)
            try:
                if fault:
                    raise RuntimeError(fault)
                if confiner:
                    confiner.confine(Path(scratch))
            except Exception as error:
                wire.send("fault", str(error))
            else:
                serve.serve(wire, scratch)
        finally:
            os._exit(0)

    while True:
        scratch, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
        if not scratch:
            return
        if os.fork() == 0:
            become_child(descriptors[0], os.fsdecode(scratch))
        os.close(descriptors[0])


def serve_on_standard_streams(scratch: str) -> None:
    """Be the child, where there is no fork."""
    wire = _wire(os.dup(0), os.dup(1))
    with Path(os.devnull).open("r+b") as nowhere:
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    with suppress(WireError):
        serve.serve(wire, scratch)


def _wire(source: int, target: int) -> Wire:
    return Wire(open(source, "rb"), open(target, "wb"), JOB_SIZE)


if __name__ == "__main__":
    serve.mute_course_functions()
    if sys.argv[1] == "spawned":
        serve_on_standard_streams(sys.argv[2])
    else:
        try:
            fork_on_request(socket.socket(fileno=int(sys.argv[2])), guard=sys.argv[1])
        finally:  # The grader has finished, or was killed: leave no file and no process.
            shutil.rmtree(Path.cwd(), ignore_errors=True)
            os.killpg(0, signal.SIGKILL)
