"""Stops a child that passes a limit, from outside, where its code cannot interfere."""

import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from hingelab.sandbox import limits
from hingelab.sandbox.failures import out_of_time
from hingelab.sandbox.scratch import Scratch

TICK = 0.05
LAST_WORDS = 0.5
SEES_SLEEP = sys.platform == "linux"  # Windows says that every process is running


@dataclass
class Allowance:
    """Seconds of computing or sleeping. Waiting for a free core is not charged."""

    seconds: float
    spent: float = 0


class Watchdog:
    def __init__(self, pid: int, scratch: Scratch) -> None:
        import psutil  # here, because a notebook in a browser imports this file and has no psutil

        self.allowances: tuple[Allowance, ...] = ()
        self.exchange = 0
        """Numbers the exchange in which the grader is waiting for the child; 0 between them."""
        self.verdict = ""
        self._since = time.monotonic()
        self.overloaded = False
        self._process = psutil.Process(pid)
        self._gone = psutil.NoSuchProcess
        self._scratch = scratch
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._done.set()
        self._thread.join()
        self._kill()

    def _kill(self) -> None:
        with suppress(self._gone):
            self._process.kill()

    def _ask_for_its_line(self) -> None:
        if sys.platform != "win32":
            with suppress(self._gone):
                self._process.send_signal(signal.SIGUSR1)
            self._done.wait(LAST_WORDS)

    def _watch(self) -> None:
        last_cpu, last_exchange = None, 0
        while not self._done.wait(TICK):
            try:
                cpu = sum(self._process.cpu_times()[:2])
                asleep = self._process.status() == "sleeping"
            except self._gone:
                return
            if not SEES_SLEEP:
                asleep = cpu == last_cpu
            cost = 0.0 if last_cpu is None else cpu - last_cpu
            # A child also sleeps while the grader is busy, so one exchange must span the tick.
            if asleep and self.exchange and self.exchange == last_exchange:
                cost = max(cost, TICK)
            if self.exchange != last_exchange:
                self._since = time.monotonic()
            last_cpu, last_exchange = cpu, self.exchange
            if verdict := self._charge(cost):
                self.verdict = verdict
                self._ask_for_its_line()
                self._kill()
                return

    def _charge(self, cost: float) -> str:
        for allowance in self.allowances:
            allowance.spent += cost
            if allowance.spent > allowance.seconds:
                return out_of_time(allowance.seconds)
            if self.exchange and time.monotonic() - self._since > limits.WALL_SECONDS:
                self.overloaded = True
                return f"the machine gave the code too little time in {limits.WALL_SECONDS} s"
        if self._scratch.size() > limits.SCRATCH_FOLDER:
            return (
                f"It was stopped at the limit of {limits.SCRATCH_FOLDER // limits.MB} MB of files."
            )
        return ""
