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
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from hingelab.notebooks.cells import MAX_CODE
from hingelab.sandbox.child import serve
from hingelab.sandbox.child.rehearsal import rehearse
from hingelab.sandbox.launcher import INHERITED, ON_DEMAND
from hingelab.sandbox.loader import Loaded, course_functions_muted
from hingelab.sandbox.program import Program
from hingelab.sandbox.wire import Wire, WireError, unpack

JOB_SIZE = 16 * MAX_CODE


def fork_on_request(control: socket.socket, guard: str) -> None:
    confiner, fault = None, ""
    try:
        setup, course_cells, modules = unpack(Path("preload").read_bytes())
        for module in modules:
            import_module(module)
        Loaded(Program([], [], setup), in_sandbox=True)
        rehearse(setup, course_cells)
        if guard != "none":
            from hingelab.sandbox.child.confine import Confiner

            confiner = Confiner(by_user=guard == "user")
    except Exception as error:
        fault = "" if guard == "if_possible" else f"{type(error).__name__}: {error}"
    inherited = {name: os.environ.pop(name) for name in INHERITED if name in os.environ}
    on_demand = dict(ON_DEMAND)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the children
    gc.freeze()  # or a collection in a child would copy every preloaded page

    def preload(library: str) -> None:
        os.environ.update(inherited)
        with suppress(Exception):  # then each child tries for itself, and reports the error
            import_module(on_demand.pop(library))
        for name in inherited:
            del os.environ[name]
        gc.freeze()
        if confiner:
            confiner.measure_memory()

    def become_child(connection: int, scratch: str) -> NoReturn:
        try:
            control.close()
            wire = _wire(connection, connection)
            try:
                if fault:
                    raise RuntimeError(fault)
                if confiner:
                    confiner.confine(scratch)
            except Exception as error:
                wire.send("fault", str(error))
            else:
                serve.serve(wire, scratch, on_demand)
        finally:
            os._exit(0)

    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
        if not message:
            return
        if not descriptors:
            preload(message.decode())
            continue
        if os.fork() == 0:
            become_child(descriptors[0], os.fsdecode(message))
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


def main(guard: str, connection: str) -> None:
    if guard == "spawned":
        serve_on_standard_streams(connection)
        return
    try:
        fork_on_request(socket.socket(fileno=int(connection)), guard)
    finally:  # The grader has finished, or was killed: leave no file and no process.
        shutil.rmtree(Path.cwd(), ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    with course_functions_muted():
        main(*sys.argv[1:])
