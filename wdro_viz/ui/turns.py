"""Take turns at long work. Python runs one thread at a time, and threads that compete all finish late.

First charts go before the rest of a page, and that before work that no one is waiting for. Within a stage
the oldest run goes first, except that a heavy one falls further and further back, and so stalls no one.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum

_TURN = 0.004  # seconds between looks at the queue
_QUICK = 0.03  # processor seconds after which a first chart counts as long work
_USUAL = 0.2  # processor seconds that a run may use without losing its place
_PENALTY = 4  # seconds of standing lost for each processor second past that
_ABSENT = 0.1  # a run unheard of for this long is waiting on something else, and is passed over


class Stage(IntEnum):
    FIRST_CHART = 0
    PAGE = 1
    AHEAD = 2  # frames for a drag, or a lesson's next step


@dataclass
class _Run:
    began: float = field(default_factory=time.perf_counter)
    heard: float = field(default_factory=time.perf_counter)
    clock: float = field(default_factory=time.thread_time)
    used: float = 0.0
    stage: Stage = Stage.FIRST_CHART
    is_waiting: bool = False
    call: threading.Event = field(default_factory=threading.Event)

    @property
    def place(self) -> tuple[Stage, float]:
        stage = max(self.stage, Stage.PAGE) if self.used > _QUICK else self.stage
        return stage, self.began + _PENALTY * max(self.used - _USUAL, 0)


class Turns:
    def __init__(self) -> None:
        self._runs: dict[int, _Run] = {}

    @contextmanager
    def joined(self) -> Iterator[None]:
        """Queue this thread's run of the page."""
        self._runs[threading.get_ident()] = _Run()
        try:
            yield
        finally:
            self._runs.pop(threading.get_ident(), None)
            self._call_first()

    def enter(self, stage: Stage) -> None:
        if run := self._runs.get(threading.get_ident()):
            run.stage = stage

    def is_mid_turn(self) -> bool:
        run = self._runs.get(threading.get_ident())
        return run is not None and not run.is_waiting and time.perf_counter() - run.heard < _TURN

    def wait(self, seconds: float) -> bool:
        """Whether this thread may go on. If not, it has waited up to `seconds` and should ask again."""
        run = self._runs.get(threading.get_ident())
        if run is None:
            return True
        # Waiting is not charged. If it were, runs would lose their place by asking, and none would ever go on.
        run.used += 0 if run.is_waiting else time.thread_time() - run.clock
        run.heard, run.clock = time.perf_counter(), time.thread_time()
        run.call.clear()
        run.is_waiting = self._call_first() is not run
        if run.is_waiting:
            run.call.wait(seconds)
        return not run.is_waiting

    def _call_first(self) -> _Run | None:
        now = time.perf_counter()
        present = [run for run in list(self._runs.values()) if run.is_waiting or now - run.heard < _ABSENT]
        first = min(present, key=lambda run: run.place, default=None)
        if first is not None:
            first.call.set()
        return first


TURNS = Turns()
