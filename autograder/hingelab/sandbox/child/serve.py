"""The student's side of the wire: load one submission, then answer calls until it is killed."""

import builtins
import os
import sys
from collections.abc import Callable
from dataclasses import astuple
from typing import Any

import hingelab
from hingelab.sandbox import limits
from hingelab.sandbox.calls import LineCounter, Mode, Outcome, describe, observe
from hingelab.sandbox.loader import Loaded, Program
from hingelab.sandbox.wire import Callback, TooLarge, Wire, pack, plain

STARTS_SOMETHING = ("_thread.start", "os.fork", "os.posix_spawn", "os.system", "subprocess.Popen")


def mute_course_functions() -> None:
    """A `check(fn)` in the student's own cell has nobody to report to here."""
    for name in hingelab.__all__:
        setattr(hingelab, name, lambda *args, **kwargs: None)


def serve(wire: Wire, scratch: str) -> None:
    os.chdir(scratch)
    sys.path.insert(0, scratch)
    wire.send("started", os.getpid())

    fields, run_scratch, stopped = wire.receive()
    loaded = Loaded(Program(**fields), in_scratch_folder=True)
    sys.addaudithook(_audit)  # after the set-up: Matplotlib's first import starts a thread
    if loaded.program.module_name != "__main__":
        vars(builtins)["xrange"] = range  # CS231n's files take it from `past`, which few have
    loaded.run(run_scratch, stopped, lambda position, needed: wire.send("at", position, needed))
    attempted = loaded.namespace.keys() | loaded.failures.keys()
    wire.send("loaded", [name for name in loaded.program.wanted if name in attempted])

    while True:
        name, arguments, mode = wire.receive()
        arguments = [
            _call_back(wire, position) if isinstance(argument, Callback) else argument
            for position, argument in enumerate(arguments)
        ]
        reply = pack(["returned", *vars(_call(loaded, name, arguments, mode)).values()])
        if len(reply) > limits.RESULT:
            reply = pack(["returned", *astuple(Outcome(error=describe(TooLarge())))])
        wire.send_packed(reply)


def _call(loaded: Loaded, name: str, arguments: list[Any], mode: Mode) -> Outcome:
    if name not in loaded.namespace:
        failure = loaded.failures.get(name)
        return Outcome(error=failure or f"There is no function named {name}.", stub=not failure)
    with loaded.as_when_checked(name):
        outcome = observe(loaded.namespace[name], arguments, mode)
    if failure := loaded.failures.get(outcome.missing_name):
        outcome.error += f"\n{outcome.missing_name} could not be defined. {failure}"
    return outcome


def _call_back(wire: Wire, position: int) -> Callable[..., Any]:
    def callback(*args: Any, **kwargs: Any) -> Any:
        wire.send("callback", position, plain(args), {k: plain(v) for k, v in kwargs.items()})
        value, error = wire.receive()
        if error:
            raise ValueError(error)
        return value

    return callback


def _audit(event: str, _arguments: tuple[Any, ...]) -> None:
    if event == "sys.settrace":
        LineCounter.interruptions += 1
    elif event.startswith(STARTS_SOMETHING):
        # Not a guard, which confinement is. It gives the grader's result where there is none.
        raise PermissionError("graded code cannot start processes or threads")
