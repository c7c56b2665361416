"""Long work runs in other processes, so that a class uses every core and the server stays free to answer.

The pools are loky's. Those of the standard library would start each worker by running the page's script again.
"""

import inspect
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from multiprocessing.shared_memory import SharedMemory
from queue import SimpleQueue
from typing import Any

import loky
import psutil

from wdro_viz import cache
from wdro_viz.core.types import Progress, ignore_progress
from wdro_viz.topics import TITLES, load_page

_HEAVY = 1.0  # seconds after which a job gives way, if others are waiting for its worker
_POLL = 0.04  # seconds
_MOST_RESTARTS = 8
_CACHE_BYTES = 24 * 2**20
_SLOTS = 1024  # for the jobs under way
_WAITING = 255  # in place of the per cent done, until a worker begins the job

_shared: Any = None  # in a worker: for each slot, a byte for the per cent done and one that abandons the job


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes inherit this, so one that is still importing prints no traceback. Windows has no such mask."""
    with ExitStack() as undo:
        if hasattr(signal, "pthread_sigmask"):
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _lower_priority(worker: int, niceness: int, server: int) -> None:
    level = min(psutil.Process(server).nice() + niceness, 19)
    psutil.Process(worker).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", level))


def _start_worker(shared: Any, niceness: int, server: int) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    itself = psutil.Process()
    _lower_priority(itself.pid, niceness, server)

    def end_with_the_server() -> None:
        while itself.ppid() == server and psutil.pid_exists(server):
            time.sleep(1)
        os._exit(0)

    threading.Thread(target=end_with_the_server, daemon=True).start()
    for key in TITLES:
        load_page(key)


def _work(slot: int, module: str, name: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    per_cents, abandoned = (each.buf for each in _shared)

    def progress(fraction: float) -> None:
        if abandoned[slot]:
            raise CancelledError
        per_cents[slot] = int(100 * min(max(fraction, 0), 1))

    progress(0.0)
    return inspect.unwrap(getattr(import_module(module), name))(*arguments, **named, progress=progress)


class Pool:
    """Called with a function and its arguments, it waits for a worker's answer and passes on the progress."""

    def __init__(self, size: int, niceness: int, overflow: "Pool | None" = None) -> None:
        self.size, self._niceness, self._overflow = size, niceness, overflow
        self._shared: list[Any] = [SharedMemory(create=True, size=_SLOTS) for _ in range(2)]
        self._per_cents, self._abandoned = (each.buf for each in self._shared)
        self._jobs, self._free_slots = set[Future[Any]](), SimpleQueue[int]()
        for slot in range(_SLOTS):
            self._free_slots.put(slot)
        self._lock, self._retrying = threading.Lock(), threading.Lock()
        self._executor: Any = None
        self._first_job = Future[Any]()

    @property
    def is_ready(self) -> bool:
        return self._first_job.done()

    def start(self) -> None:
        """Ahead of the first job, which would otherwise wait for the workers' imports."""
        with self._lock:
            self._executor = self._executor or self._started()

    def _started(self) -> Any:
        executor = loky.ProcessPoolExecutor(
            self.size,
            initializer=_start_worker,
            initargs=(self._shared, self._niceness, os.getpid()),
            env={cache.SIZE_VARIABLE: str(_CACHE_BYTES)},
        )
        with _deaf_to_ctrl_c():
            self._first_job = executor.submit(int)  # which starts the workers
        for worker in list(executor._processes):  # at once, or their imports would hold up the first page
            with suppress(psutil.NoSuchProcess):
                _lower_priority(worker, self._niceness, os.getpid())
        return executor

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        for shared in self._shared:
            shared.unlink()

    @contextmanager
    def _job(self, *call: Any) -> Iterator[tuple[Future[Any], int]]:
        self.start()
        slot = self._free_slots.get()
        self._per_cents[slot], self._abandoned[slot] = _WAITING, False
        with self._lock:
            try:
                job = self._executor.submit(_work, slot, *call)
            except BrokenExecutor:
                self._executor = self._started()
                job = self._executor.submit(_work, slot, *call)
        self._jobs.add(job)
        try:
            yield job, slot
        finally:
            self._abandoned[slot] = True
            self._jobs.discard(job)
            job.add_done_callback(lambda _: self._free_slots.put(slot))

    def __call__(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        progress: Progress = ignore_progress,
        **named: Any,
    ) -> Any:
        call, is_suspect = (function.__module__, function.__name__, arguments, named), False
        with ExitStack() as held:
            for _ in range(_MOST_RESTARTS):
                with self._job(*call) as (job, slot):
                    has_ended = self._follow(job, slot, progress)
                if self._overflow and not has_ended:
                    return self._overflow(function, *arguments, progress=progress, **named)
                if not isinstance(job.exception(), BrokenExecutor):
                    return job.result()
                # A worker that dies ends every job. Those that were running try once more, one at a time.
                if self._per_cents[slot] != _WAITING:
                    if is_suspect:
                        break
                    while not (is_suspect := self._retrying.acquire(timeout=_POLL)):
                        progress(0.0)
                    held.callback(self._retrying.release)
        raise ValueError("The computation stopped short, perhaps for want of memory. Try a smaller problem.")

    def _follow(self, job: Future[Any], slot: int, progress: Progress) -> bool:
        """Whether the job came to an end. If not, it is heavy and must give way."""
        began, is_waiting = time.monotonic(), False
        while not wait([job], 6 * _POLL if is_waiting else _POLL).done:
            is_waiting = (done := self._per_cents[slot]) == _WAITING
            progress(0.0 if is_waiting else done / 100)
            if is_waiting:
                began = time.monotonic()
            elif self._overflow and time.monotonic() - began > _HEAVY and len(self._jobs) > self.size:
                return False
        return True
