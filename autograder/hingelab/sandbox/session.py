"""The grader's side of the wire: one submission's functions, restarted whenever they die."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import astuple
from itertools import count
from typing import Any, TypeVar

from hingelab.errors import GraderError
from hingelab.sandbox import limits
from hingelab.sandbox.calls import Caller, Outcome, Request, answer
from hingelab.sandbox.failures import too_many_callbacks
from hingelab.sandbox.launcher import ON_DEMAND, Launcher
from hingelab.sandbox.plan import Extent, Stop, latest
from hingelab.sandbox.program import Program
from hingelab.sandbox.scratch import Scratch
from hingelab.sandbox.watchdog import Allowance, Watchdog
from hingelab.sandbox.wire import Function, Wire, WireError, printable

T = TypeVar("T")
CRASHED = "Python crashed or exited while running it."
STOPPED_STATEMENTS = 3
"""Each time that so many have been stopped, less of the notebook is run."""
FIELD_TYPES = [type(value) for value in astuple(Outcome())[1:]]


class Stopped(Exception):
    """The child is gone. The message is for the student."""


class _WantsLibrary(Exception):
    """The child is about to import a library that the server can load once for everybody."""


class Session:
    def __init__(self, launcher: Launcher, program: Program, helpers: Mapping[str, bytes]) -> None:
        self._launcher, self._program, self._helpers = launcher, program, helpers
        self._resources = ExitStack()
        self._running = False
        self._exchanges = count(1)
        self._until: Stop | None = None
        self._extent = Extent.SCRATCH_TOO
        self._unloadable = ""
        self._defined = list(program.wanted)
        self._stops: dict[str, list[Stop]] = {}
        self._inner_stops: dict[str, list[Stop]] = {name: [] for name in program.wanted}
        self._libraries_left = set(ON_DEMAND)
        self._loading = Allowance(limits.LOADING_SECONDS)
        self.stopped_statements: list[int] = []

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def use(self, action: Callable[["Session"], T]) -> T:
        with self:
            return action(self)

    def at(self, stop: Stop | None) -> "Session":
        """The notebook run afresh up to a stop, or to its end. What was slow is not run again."""
        session = Session(self._launcher, self._program, self._helpers)
        session._until = stop
        session.stopped_statements = list(self.stopped_statements)
        if stop and stop.check and stop.position in session.stopped_statements:
            session.stopped_statements.remove(stop.position)  # it was stopped after that check
        session._extent = max(self._extent, Extent.NEEDED)
        if self._loading.spent > limits.EXERCISE_SECONDS:
            session._extent = Extent.NEEDED
        return session

    def earlier_stops(self) -> dict[str, list[Stop]]:
        self._load()
        return {name: each + self._inner_stops[name] for name, each in self._stops.items()}

    def defined(self) -> list[str]:
        """The exercises that the submission defines, or tries to."""
        self._load()
        return self._defined

    def function(self, name: str) -> Caller:
        return _Remote(self, name)

    def explain(self, name: str, explainer: str, *arguments: Any) -> Outcome:
        """Call `"module:function"` in the child, with the student's function and `arguments`."""
        return _Remote(self, name, explainer)(arguments)

    def call_each(
        self, name: str, explainer: str, requests: Sequence[Request], time: Allowance
    ) -> tuple[list[Outcome], str]:
        """The outcomes so far, and why the child was stopped if it was."""
        outcomes: list[Outcome] = []

        def call_the_rest() -> None:
            self._load()
            if self._unloadable:
                raise Stopped(self._unloadable)
            self._watchdog.allowances = (time,)
            rest = [request.packed for request in requests[len(outcomes) :]]
            self._wire.send(name, explainer, [data for data, _ in rest])
            for _, callbacks in rest:
                outcomes.append(self._outcome(callbacks))
                if outcomes[-1].error:
                    return

        try:
            self._twice_if_it_crashes(call_the_rest)
        except Stopped as stop:
            return outcomes, str(stop)
        return outcomes, ""

    def _twice_if_it_crashes(self, step: Callable[[], T]) -> T:
        """A crash is the student's only if it repeats: the first may be somebody's `kill`."""
        crashes = 0
        while crashes < 2:
            try:
                return step()
            except _WantsLibrary as wish:
                self._stop()
                self._launcher.preload(str(wish))
            except WireError:
                crashes += 1
                self._stop()
                if self._watchdog.overloaded:
                    raise GraderError(self._watchdog.verdict) from None
                if self._watchdog.verdict:
                    raise Stopped(self._watchdog.verdict + self._last_line) from None
        raise Stopped(CRASHED)

    def _start(self) -> None:
        self._stop()
        self._scratch = Scratch(self._launcher.folder, self._helpers, self._resources)
        streams = self._resources.enter_context(self._launcher.child(self._scratch.path))
        self._wire = Wire(*streams, limits.RESULT)
        try:
            # No student code has run yet, so this one message can be believed.
            status, detail = self._wire.receive()
        except WireError:
            raise GraderError("the process for student code did not start") from None
        if status != "started":
            raise GraderError(detail)
        self._last_line = ""
        self._watchdog = Watchdog(detail, self._scratch)
        self._resources.callback(self._watchdog.stop)

    def _stop(self) -> None:
        self._running = False
        self._resources.close()

    def _receive(self) -> Any:
        self._watchdog.exchange = next(self._exchanges)
        while True:
            match reply := self._wire.receive():
                case ["stopped", str(line)]:
                    self._last_line = printable(line)
                    raise WireError
                case _ if self._watchdog.verdict:  # too late
                    raise WireError
                case ["wants", str(library)] if library in self._libraries_left:
                    self._libraries_left.remove(library)
                    raise _WantsLibrary(library)
                case ["files", str(action), list(paths)]:
                    self._wire.send(self._scratch.change(action, paths))
                case _:
                    self._watchdog.exchange = 0
                    return reply

    def _load(self) -> None:
        while not self._running and not self._unloadable:
            try:
                self._twice_if_it_crashes(self._run_statements)
            except Stopped as stop:
                out_of_time = self._loading.spent > self._loading.seconds
                if not out_of_time:
                    self.stopped_statements.append(self._position)
                if out_of_time or len(self.stopped_statements) % STOPPED_STATEMENTS == 0:
                    self._extent = Extent(self._extent - 1)
                if self._extent == Extent.NOTHING:
                    self._unloadable = f"The notebook's cells could not be run. {stop}"

    def _run_statements(self) -> None:
        self._start()
        self._position, self._loading = -1, Allowance(limits.LOADING_SECONDS)
        self._watchdog.allowances = (self._loading,)
        until = list(self._until) if self._until else None
        job = [vars(self._program), int(self._extent), until, self.stopped_statements]
        self._wire.send(*job)
        match self._receive():  # believed too: the student's code has only been parsed
            case dict(stops):
                self._stops = self._stops or {
                    name: [Stop(*stop) for stop in each] for name, each in stops.items()
                }
            case _:
                raise WireError
        while True:
            match self._receive():
                case ["at", int(position), bool(may_be_slow)]:
                    self._position = position
                    seconds = limits.EXERCISE_SECONDS if may_be_slow else limits.SCRATCH_SECONDS
                    self._watchdog.allowances = (self._loading, Allowance(seconds))
                case ["checked", str(name), int(position), int(cells), int(check)] if (
                    name in self._inner_stops
                ):
                    stop = Stop(position, cells, check)
                    self._inner_stops[name] = latest([*self._inner_stops[name], stop])
                case ["loaded", list(names)]:
                    names = [name for name in names if isinstance(name, str)]
                    self._defined = [name for name in self._program.wanted if name in names]
                    self._running = True
                    return
                case _:
                    raise WireError

    def _outcome(self, callbacks: Sequence[Function]) -> Outcome:
        for _ in range(limits.CALLBACKS + 1):
            match self._receive():
                case ["returned", value, *rest] if list(map(type, rest)) == FIELD_TYPES:
                    fields: list[Any] = [printable(x) if x and type(x) is str else x for x in rest]
                    return Outcome(value, *fields)
                case ["callback", int(n), list(args), dict(kwargs)] if 0 <= n < len(callbacks):
                    self._wire.send(*answer(callbacks[n], args, kwargs))
                case _:
                    raise WireError
        self._stop()
        raise Stopped(too_many_callbacks())


class _Remote(Caller):
    def __init__(self, session: Session, name: str, explainer: str = "") -> None:
        self._session, self._name, self._explainer = session, name, explainer
        self._time = Allowance(limits.EXERCISE_SECONDS)
        self._stopped = ""

    def afresh(self) -> Caller:
        return _Remote(self._session, self._name, self._explainer)

    def batch(self, requests: Sequence[Request]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        if requests and not self._stopped:
            outcomes, self._stopped = self._session.call_each(
                self._name, self._explainer, requests, self._time
            )
        if requests and self._stopped:
            outcomes.append(Outcome(error=self._stopped))
        return outcomes
