"""The student's side of the wire: load one submission, then answer calls until it is killed."""

import os
import signal
import sys
import traceback
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import count
from pkgutil import resolve_name
from types import FrameType
from typing import Any

from hingelab.sandbox import limits
from hingelab.sandbox.calls import Live, Outcome, Request, on_copies
from hingelab.sandbox.child.files import work_in
from hingelab.sandbox.failures import CAUGHT, describe, site_among
from hingelab.sandbox.formulas import from_formula
from hingelab.sandbox.loader import Loaded
from hingelab.sandbox.plan import Extent, Stop
from hingelab.sandbox.program import Program
from hingelab.sandbox.surroundings import Printed, alone, silenced
from hingelab.sandbox.tracing import noticed_settrace
from hingelab.sandbox.wire import Function, TooLarge, Wire, plain, unpack


def serve(wire: Wire, scratch: str, on_demand: Collection[str] = ()) -> None:
    work_in(scratch, wire)
    sys.meta_path.insert(0, _AskServer(wire, on_demand))
    sys.path[:0] = ["", scratch]  # a kernel imports from whichever folder is current
    sys.settrace = noticed_settrace
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, partial(_say_where_it_stopped, wire))
    wire.send("started", os.getpid())
    do_job(wire)


def do_job(wire: Wire) -> None:
    fields, extent, until, skipped = wire.receive()
    loaded = Loaded(Program(**fields), in_sandbox=True)
    sys.modules["__main__"] = loaded.module  # where `pickle` looks for a notebook's classes
    with alone():  # once, and not for every call
        _load_and_answer(wire, loaded, Extent(extent), Stop(*until) if until else None, skipped)


def _say_where_it_stopped(wire: Wire, _signal: int, frame: FrameType | None) -> None:
    try:
        frames = reversed(list(traceback.walk_stack(frame)))
        wire.send("stopped", site_among(frames).as_suffix())
    finally:
        os._exit(0)


def _load_and_answer(
    wire: Wire, loaded: Loaded, extent: Extent, until: Stop | None, skipped: list[int]
) -> None:
    plan = loaded.plan
    stops = plan.earlier_stops(extent)
    wire.send_packed(wire.pack({name: list(map(list, each)) for name, each in stops.items()}))

    def announce(position: int) -> None:
        statement = plan.statements[position]
        if not statement.only_defines:
            wire.send("at", position, statement.is_import or position in plan.needed)

    loaded.on_statement = announce
    loaded.on_check = lambda name, stop: wire.send("checked", name, *stop)
    loaded.run(extent, until, skipped, then=lambda: _answer_calls(wire, loaded))


def _answer_calls(wire: Wire, loaded: Loaded) -> None:
    wire.send("loaded", loaded.defined())
    while True:
        name, explainer, requests = wire.receive()
        function = loaded.raw_function(name)
        caller = Live(function, limited=False, failures=loaded.failures)
        with silenced():
            for data, formulas in requests:
                request = Request(*unpack(data, partial(_given, wire, formulas, count(1))))
                if explainer:
                    outcome = _explained(explainer, function, request)
                else:
                    outcome = caller.observe(request)
                if not _reply(wire, outcome):
                    break


def _reply(wire: Wire, outcome: Outcome) -> bool:
    """Whether the call succeeded."""
    data = wire.pack(["returned", *vars(outcome).values()])
    if len(data) > limits.RESULT:
        return _reply(wire, Outcome(error=describe(TooLarge())))
    wire.send_packed(data)
    return not outcome.error


def _explained(explainer: str, function: Function, request: Request) -> Outcome:
    try:
        with Printed():
            return Outcome(plain(resolve_name(explainer)(function, *request.arguments)))
    except CAUGHT as error:
        return Outcome(error=describe(error))


def _given(
    wire: Wire, formulas: Sequence[bytes | None], calls: Iterator[int], position: int
) -> Function:
    if formula := formulas[position]:
        return on_copies(calls, from_formula(formula))

    def callback(*args: Any, **kwargs: Any) -> Any:
        wire.send("callback", position, *plain([list(args), kwargs]))
        value, error = wire.receive()
        if error:
            raise ValueError(error)
        return value

    return callback


class _AskServer:
    """At the first import of a slow library, waits to be replaced by a child that has it."""

    def __init__(self, wire: Wire, libraries: Collection[str]) -> None:
        self._wire, self._libraries = wire, libraries

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._libraries:
            self._wire.send("wants", name)
            self._wire.receive()
