"""Python's side of worker.js: it carries one request at a time to `respond`, and the messages back."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from wdro_viz.core import transport
from wdro_viz.lessons import read_lesson
from wdro_viz.site.plans import stored_solver
from wdro_viz.visit import Shelf, Site, respond
from wdro_viz.visit.wire import encode

LESSON, PLANS = "lesson.toml", "plans.json"  # beside the package, in the archive
_ARCHIVE = Path(__file__).parents[2]
_LOOK_EVERY = 0.04  # seconds


class _Superseded(BaseException):
    """Not an Exception, which the visit would take for a fault."""


class Worker:
    """`send` takes a message as JSON. `report` takes the fraction done, and says whether the answer is still wanted."""

    def __init__(self, address: str, send: Callable[[str], None], report: Callable[[float], bool]) -> None:
        time.thread_time = time.process_time  # a browser's Python has one thread, and no clock for it
        transport.network_simplex = stored_solver((_ARCHIVE / PLANS).read_text(encoding="utf-8"))
        lesson = read_lesson((_ARCHIVE / LESSON).read_bytes()) if (_ARCHIVE / LESSON).exists() else None
        self._site = Site(address, lesson, shelf=Shelf(), progress=self._progress, is_published=True)
        self._send, self._report, self._looked = send, report, 0.0

    def _progress(self, fraction: float) -> None:
        if time.perf_counter() - self._looked > _LOOK_EVERY:
            if not self._report(float(fraction)):
                raise _Superseded
            self._looked = time.perf_counter()

    def answer(self, text: str) -> None:
        request, self._looked = json.loads(text), time.perf_counter()
        with suppress(_Superseded):
            for place, message in enumerate(respond(request, self._site), 1):
                self._send(encode({"request": request["id"], "place": place} | message).decode())
