"""Follows a call line by line: to count its steps, and to stop it without a thread or a signal."""

import builtins
import dis
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from hingelab.sandbox import loops
from hingelab.sandbox.failures import PastLimit, out_of_time
from hingelab.sandbox.sources import LIBRARIES
from hingelab.sandbox.surroundings import in_this_thread, replaced
from hingelab.sandbox.wire import Function

UNCOUNTABLE = -1
MOMENT = 0.02
PATIENCE = 20
"""However little CPU time a call gets, it is stopped after this many times its budget."""

_settrace, _sleep = sys.settrace, time.sleep
_cpu_time = time.monotonic if sys.platform == "emscripten" else time.process_time


@dataclass
class Budget:
    """Seconds of computing or sleeping. Waiting for a free core is not charged."""

    seconds: float
    spent: float = 0


def noticed_settrace(function: Any) -> None:
    """Stands in for `sys.settrace`, with which student code could hide its loops."""
    Tracer.interruptions += 1
    _settrace(function)


class Tracer:
    interruptions = 0

    def __init__(self, budget: Budget | None, counting: bool) -> None:
        self.steps = 0
        """Lines of the student's own, and the calls that they make to a library's Python."""
        self._budget, self._counting = budget, counting
        self._open_frames = 0
        self._validating: dict[CodeType, frozenset[int]] = {}
        self._next_look = float("inf")
        self._running = False
        self._stopped: PastLimit | None = None

    def run(self, function: Function, /, *args: Any, **kwargs: Any) -> Any:
        if not self._budget and not self._counting:
            return function(*args, **kwargs)
        replacements: list[tuple[Any, str, Any]] = [(sys, "settrace", noticed_settrace)]
        if self._counting:
            replacements += loops.VISIBLE_ATTRIBUTES
        if self._budget:
            replacements.append((time, "sleep", in_this_thread(self._charged_sleep, _sleep)))
            self._started, self._charged_until = time.monotonic(), _cpu_time()
            self._next_look = 0
        previous, interruptions = sys.gettrace(), Tracer.interruptions
        with replaced(replacements), ExitStack() as self._undo:
            self._running = True
            _settrace(self._enter)
            try:
                return function(*args, **kwargs)
            finally:
                self._running = False
                _settrace(previous)
                self._charge()
                if Tracer.interruptions != interruptions or self._open_frames or not self.steps:
                    self.steps = UNCOUNTABLE

    @staticmethod
    def unseen(step: Function) -> Any:
        """Run code of the checks' own in the middle of a student's call."""
        previous = sys.gettrace()
        _settrace(None)
        try:
            return step()
        finally:
            _settrace(previous)

    def _enter(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        code = frame.f_code
        if not code.co_filename.startswith(LIBRARIES):
            if code not in self._validating:
                self._meet(code, frame.f_globals)
            if self._budget and _spins_in_place(code):
                frame.f_trace, frame.f_trace_opcodes = self._step, True
        elif not self._counting:
            return None
        elif code.co_name in loops.NUMPY_LOOPS and not self._is_validating(frame):
            self._validating[code] = frozenset()
        else:
            # What a library does inside is free: printing an array loops, and is fine.
            if code.co_name == "_vectorize_call" and not self._is_validating(frame):
                self.steps += loops.turns_of_vectorize(frame)
            elif self._is_a_turn(frame) and not self._is_validating(frame):
                self.steps += 1
            return None
        self._open_frames += 1
        return self._step

    def _step(self, frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "return":
            if frame.f_trace_lines:
                self._open_frames -= 1
        elif event != "exception" and frame.f_lineno:
            if self._counting and frame.f_lineno not in self._validating[frame.f_code]:
                self.steps += 1
            if self._budget and time.monotonic() > self._next_look:
                self._look_at_the_clock(frame)
        return self._step

    @staticmethod
    def _is_a_turn(frame: FrameType) -> bool:
        called_by_the_student = frame.f_back is not None and frame.f_back.f_trace is not None
        return called_by_the_student or frame.f_code is loops.HIDDEN_TURN

    def _is_validating(self, frame: FrameType | None) -> bool:
        """Whether the student's nearest line only validates."""
        while frame and frame.f_code not in self._validating:
            frame = frame.f_back
        return frame is not None and frame.f_lineno in self._validating[frame.f_code]

    def _meet(self, code: CodeType, names: dict[str, Any]) -> None:
        """For this call, replace the globals through which the code could loop or sleep unseen."""
        self._validating[code] = frozenset()
        if self._counting:
            self._validating[code] = loops.validating_lines(code.co_filename)
        for name in code.co_names:
            value = names.get(name, vars(builtins).get(name))
            if value is _sleep and self._budget:
                self._lend(names, name, time.sleep)
            elif self._counting and (twin := loops.visible_twin(value)):
                self._lend(names, name, twin)

    def _lend(self, names: dict[str, Any], name: str, twin: Function) -> None:
        original = names.get(name)

        def take_back() -> None:
            if names.get(name) is twin:
                del names[name]
                if original is not None:
                    names[name] = original

        names[name] = twin
        self._undo.callback(take_back)

    def _charge(self) -> None:
        if self._budget:
            now = _cpu_time()
            self._budget.spent += now - self._charged_until
            self._charged_until = now

    def _look_at_the_clock(self, frame: FrameType) -> None:
        assert self._budget
        self._charge()
        now, seconds = time.monotonic(), self._budget.seconds
        # Once stopped, the code gets one more moment, in which `with` and `finally` can tidy up.
        self._next_look = 0 if self._stopped else now + MOMENT
        if self._budget.spent > seconds or now - self._started > PATIENCE * seconds:
            # The same error again, whose traceback ends where the code was first stopped.
            self._stopped = self._stopped or PastLimit(out_of_time(seconds))
            frame.f_trace = _WhenDropped(lambda: self._resume(frame))
            raise self._stopped

    def _resume(self, frame: FrameType) -> None:
        """Python drops a tracer that raises, after which a bare `except:` would loop for ever."""
        _settrace(self._enter)
        frame.f_trace = self._step

    def _charged_sleep(self, seconds: float) -> None:
        if self._running and self._budget:
            self._budget.spent += seconds
            if self._budget.spent > self._budget.seconds:
                raise PastLimit(out_of_time(self._budget.seconds))
        _sleep(seconds)


class _WhenDropped:
    def __init__(self, action: Function) -> None:
        self._action = action

    def __call__(self, *_: object) -> None:
        """It only has to pass for a tracer."""

    def __del__(self) -> None:
        self._action()


@lru_cache(200)
def _spins_in_place(code: CodeType) -> bool:
    """`while True: pass` jumps to itself, for which some Pythons report no new line."""
    return any("JUMP" in i.opname and i.argval == i.offset for i in dis.get_instructions(code))
