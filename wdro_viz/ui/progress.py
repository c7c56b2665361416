"""Progress for long work, which also gives way: to the visitor's next change, and to other visitors."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

_SHOW_AFTER = 0.3  # seconds
_REDRAW_EVERY = 0.15
_QUICK = 0.04  # work that has run longer than this steps aside for work that has just begun
_LONGEST_PAUSE = 0.25


class _Starts:
    """The visitors whose page is being drawn up to its first chart."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.threads: set[int] = set()

    def leave(self) -> None:
        with self.changed:
            self.threads.discard(threading.get_ident())
            if not self.threads:
                self.changed.notify_all()


_STARTS = _Starts()


@contextmanager
def first_in_line() -> Iterator[None]:
    """Long work in other threads waits for this block, until the block reports progress as long work does."""
    _STARTS.threads.add(threading.get_ident())
    try:
        yield
    finally:
        _STARTS.leave()


class ProgressBar:
    """A `Progress` that shows itself only if the work turns out to be long."""

    def __init__(self) -> None:
        self._slot = st.container(key="wv-progress").empty()
        self._began, self._drawn = time.perf_counter(), 0.0

    def __call__(self, fraction: float) -> None:
        self.unseen(fraction)
        now = time.perf_counter()
        if now - self._began > _SHOW_AFTER and now - self._drawn > _REDRAW_EVERY:
            self._drawn = now
            self._slot.progress(min(max(fraction, 0.0), 1.0), "Computing…")

    def unseen(self, _fraction: float) -> None:
        """A `Progress` that only gives way."""
        _ = "visit" in st.session_state  # Streamlit stops a superseded run when it touches the session
        if time.perf_counter() - self._began > _QUICK:
            self.step_back()
            if _STARTS.threads:
                with _STARTS.changed:
                    _STARTS.changed.wait_for(lambda: not _STARTS.threads, _LONGEST_PAUSE)

    @staticmethod
    def step_back() -> None:
        if threading.get_ident() in _STARTS.threads:
            _STARTS.leave()

    def clear(self) -> None:
        if self._drawn:
            self._slot.empty()
