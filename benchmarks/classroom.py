"""A class of students over websockets on loopback, each changing a control every three seconds."""

import asyncio
import json
import math
import random
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.stock import serve_stock
from benchmarks.timing import Row
from tests import harness
from wdro_viz import CATALOGUE
from wdro_viz.scenario import KINDS

STUDENTS, PERIOD, DURATION = 60, 3.0, 120.0
CONTROLS = ("radius", "loss", "n", "order", "new-sample")
ONE_CONTROL, EVERY_CONTROL = "each on one control", "each on all five in turn"
# Each student opens a view that no one has had, at one of these orders.
NEW_VIEWS = {"new views at p = 1, 2 or ∞": (1, 2, math.inf), "new views at any p": KINDS["order"].stops}
_HOVER = 0.4  # seconds between reaching for the radius slider, which asks for frames, and letting go
_PATIENCE, _SETTLING = 60.0, 8.0
_HEADING = re.compile(rb'{"request":(\d+),"place":\d+,"kind":"(\w+)"')


@dataclass
class Record:
    habit: str
    to_chart: list[float] = field(default_factory=list)
    to_end: list[float] = field(default_factory=list)
    errors: int = 0
    frames_asked: int = 0
    drags_served: set[tuple[int, int]] = field(default_factory=set)  # with at least their first frames
    megabytes: list[float] = field(default_factory=list)


class Student:
    """Speaks Streamlit's protocol as a browser does."""

    def __init__(self, socket: websockets.ClientConnection, number: int, record: Record) -> None:
        self.socket, self.record, self.rng = socket, record, random.Random(number)
        self.number = self.turn = number
        self.drawn, self.finished = asyncio.Event(), asyncio.Event()
        self.widget, self.is_stock = "", False
        self.drags, self.request, self.screen = 0, 0, dict[str, Any]()
        self.has_reached = self.has_frames = False

    async def send(self, *states: WidgetState) -> None:
        request = BackMsg()
        request.rerun_script.SetInParent()
        request.rerun_script.widget_states.widgets.extend(states)
        await self.socket.send(request.SerializeToString())

    async def listen(self) -> None:
        async for raw in self.socket:
            message = ForwardMsg.FromString(raw)
            if message.HasField("delta"):
                self._note(message.delta.new_element)
            elif message.HasField("script_finished") and self.is_stock:
                self.finished.set()

    def _note(self, element: Element) -> None:
        kind = element.WhichOneof("type")
        self.record.errors += kind == "exception"
        if kind == "plotly_chart":
            self.drawn.set()
        elif kind == "slider":
            self.widget, self.is_stock = element.slider.id, True
        elif kind == "bidi_component" and element.bidi_component.id.endswith("wv-app"):
            self.widget = element.bidi_component.id
        elif kind == "bidi_component":
            self._hear(element.bidi_component.bytes)

    def _hear(self, content: bytes) -> None:
        """Only screens are parsed, so that the students leave the processor to the server."""
        heading = _HEADING.match(content)
        if not heading or int(heading[1]) != self.request:
            return
        self.record.errors += b'"style":"fault"' in content
        if heading[2] == b"screen":
            self.screen = json.loads(content)
        elif heading[2] == b"part":
            self.drawn.set()
        elif heading[2] == b"done" and self.drawn.is_set():
            self.finished.set()
        elif heading[2] == b"frames" and b'"frames":null' not in content:
            self.record.drags_served.add((self.number, self.drags))
            self.has_frames = content.endswith(b'"is_last":true}')

    async def rerun(self, *states: WidgetState) -> tuple[float, float]:
        """Seconds to the first chart and to the last."""
        self.drawn.clear()
        self.finished.clear()
        began = time.perf_counter()
        await self.send(*states)
        await self.drawn.wait()
        first = time.perf_counter() - began
        await self.finished.wait()
        return first, time.perf_counter() - began

    def _asking(self, *events: dict[str, Any], **extras: Any) -> WidgetState:
        self.request += 1
        request = {"id": self.request, "state": self.screen["state"], "events": events, **extras}
        return WidgetState(id=self.widget, json_value=json.dumps({"request": request}))

    async def change(self) -> tuple[float, float]:
        if self.is_stock:
            value = {"data": [self.rng.randrange(101) / 100]}
            return await self.rerun(WidgetState(id=self.widget, double_array_value=value))
        if orders := NEW_VIEWS.get(self.record.habit):
            view = {
                "loss": self.rng.choice(list(CATALOGUE)),
                "radius": f"{0.006 * 500 ** self.rng.random():.6g}",
                "order": self.rng.choice(orders),
            }
            return await self.rerun(
                self._asking({"type": "open", "page": "explore", "query": urlencode(view)})
            )
        wandering = self.record.habit == EVERY_CONTROL
        self.turn += wandering
        name = CONTROLS[self.turn % len(CONTROLS)]
        if name == "radius" and (wandering or not self.has_reached):
            self.has_reached = True
            self.drags += 1
            self.record.frames_asked += 1
            await asyncio.gather(self._ask_for_frames(), asyncio.sleep(_HOVER))
        control = self._control(name)
        event = control["event"]
        if control["type"] == "slider":
            others = [value for index, value in enumerate(control["values"]) if index != control["index"]]
        else:
            others = [value for value, _ in control.get("options", ()) if value != control["value"]]
        times = await self.rerun(
            self._asking(event | {"value": self.rng.choice(others)} if others else event)
        )
        if name == "radius" and not (wandering or self.has_frames):
            await self._ask_for_frames()  # the pointer is still on the slider
        return times

    async def _ask_for_frames(self) -> None:
        near = self._control("radius")["index"]
        await self.send(self._asking(reel="radius", near=near, drawn=self.screen["board"]["signature"]))

    def _control(self, name: str) -> dict[str, Any]:
        return next(each for each in _walk(self.screen["elements"]) if each["key"] == name)


def _walk(elements: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for element in elements:
        yield element
        yield from _walk(element.get("children", []))


async def _attend(port: int, number: int, start: float, duration: float, record: Record) -> None:
    await asyncio.sleep(PERIOD * number / STUDENTS)
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    async with websockets.connect(
        address, max_size=None, proxy=None, ping_interval=None, open_timeout=_PATIENCE
    ) as socket:
        student, due = Student(socket, number, record), time.perf_counter()
        listening = asyncio.create_task(student.listen())
        await student.rerun()
        while (due := max(due + PERIOD, time.perf_counter())) < start + duration:
            await asyncio.sleep(due - time.perf_counter())
            to_chart, to_end = await student.change()
            record.to_chart.append(to_chart)
            record.to_end.append(to_end)
        listening.cancel()


async def _hold_class(server: harness.Server, duration: float, habit: str = ONE_CONTROL) -> Record:
    await _attend(server.port, 0, 0, 0, Record(habit))  # the teacher opens the page before the class comes
    await asyncio.sleep(_SETTLING)
    record, start = Record(habit), time.perf_counter()

    async def watch_memory() -> None:
        for _ in range(4):
            await asyncio.sleep(duration / 4)
            family = [main := psutil.Process(server.pid), *main.children(recursive=True)]
            record.megabytes.append(sum(each.memory_info().rss for each in family) / 1e6)

    students = (_attend(server.port, number, start, duration, record) for number in range(STUDENTS))
    await asyncio.wait_for(asyncio.gather(watch_memory(), *students), duration + _PATIENCE)
    return record


def rows(duration: float = DURATION) -> Iterator[Row]:
    """60 students for two minutes, beside a stock page with three charts: the 95th percentile"""
    with serve_stock("three_charts") as server:
        stock = asyncio.run(_hold_class(server, duration))
    for name in (ONE_CONTROL, EVERY_CONTROL, *NEW_VIEWS):
        with harness.serve() as server:
            ours = asyncio.run(_hold_class(server, duration, name))
            ours.errors += server.log.read_text().count("Traceback")
        counts = f"{len(ours.to_end):,} changes, {ours.errors} errors"
        frames = f"first frames for {len(ours.drags_served)} of {ours.frames_asked} new drags"
        memory = ", ".join(f"{size:.0f}" for size in ours.megabytes) + " MB at each quarter"
        yield (
            f"{name}: main chart ({counts})",
            np.quantile(ours.to_chart, 0.95),
            np.quantile(stock.to_chart, 0.95),
        )
        yield (
            f"{name}: last panel ({frames}; {memory})",
            np.quantile(ours.to_end, 0.95),
            np.quantile(stock.to_end, 0.95),
        )
