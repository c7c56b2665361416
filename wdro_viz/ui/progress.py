"""Progress for long work, which also gives way to the visitor's next change."""

import time

import streamlit as st

_LOOK_EVERY = 0.004  # seconds
_SHOW_AFTER = 0.12
_REDRAW_EVERY = 0.15


class ProgressBar:
    """A `Progress` that shows itself only if the work turns out to be long."""

    def __init__(self) -> None:
        self._slot = st.container(key="wv-progress").empty()
        self._began, self._drawn, self._looked = time.perf_counter(), 0.0, 0.0
        self._shown, self._is_hidden = -1.0, False
        self._session = st.session_state

    def __call__(self, fraction: float) -> None:
        if (now := time.perf_counter()) - self._looked < _LOOK_EVERY:
            return
        self._looked = now
        _ = "shelf" in self._session  # Streamlit stops a superseded run when it touches the session
        is_due = now - self._began > _SHOW_AFTER and now - self._drawn > _REDRAW_EVERY
        if is_due and fraction != self._shown and not self._is_hidden:
            self._drawn, self._shown = now, fraction
            self._slot.progress(min(max(fraction, 0.0), 1.0), "Computing…")

    def hide(self) -> None:
        """From here on no one is waiting, so it only gives way."""
        if self._drawn and not self._is_hidden:
            self._slot.empty()
        self._is_hidden = True
