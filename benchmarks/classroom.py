"""A class of students over websockets on loopback, each changing a control every three seconds."""

import asyncio
import json
import random
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks import harness
from benchmarks.timing import Row

STUDENTS, PERIOD, DURATION = 60, 3.0, 120.0
CONTROLS = ("radius", "loss", "n", "order", "new-sample")
_HOVER = 0.4  # seconds between reaching for the radius slider, which asks for frames, and letting go
_PATIENCE = 60.0


@dataclass
class Record:
    wandering: bool  # whether students take the controls in turn, or each keeps to one
    to_chart: list[float] = field(default_factory=list)
    to_end: list[float] = field(default_factory=list)
    errors: int = 0
    frames_asked: int = 0
    frames_received: set[tuple[int, bytes]] = field(default_factory=set)
    megabytes: list[float] = field(default_factory=list)


class Student:
    """Speaks Streamlit's protocol as a browser does."""

    def __init__(self, socket: websockets.ClientConnection, number: int, record: Record) -> None:
        self.socket, self.record, self.rng = socket, record, random.Random(number)
        self.number, self.turn, self.query, self.view, self.loss = number, number, "", b"", None
        self.drawn, self.finished = asyncio.Event(), asyncio.Event()
        self.widgets: dict[str, Element] = {}
        self.states: dict[str, WidgetState] = {}
        self.events: dict[str, dict] = {}

    async def send(self, *triggers: WidgetState) -> None:
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend([*self.states.values(), *triggers])
        await self.socket.send(request.SerializeToString())

    async def listen(self) -> None:
        async for raw in self.socket:
            message = ForwardMsg.FromString(raw)
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif message.HasField("delta"):
                self._note(message.delta.new_element)
            elif message.HasField("script_finished") and "stock" in self.widgets:
                self.finished.set()

    def _note(self, element: Element) -> None:
        """Remember each widget by its key, and notice the first and the last panel of a new view."""
        kind = element.WhichOneof("type")
        self.record.errors += kind == "exception"
        if kind == "plotly_chart":
            self.drawn.set()
        if kind not in ("bidi_component", "selectbox", "button", "slider"):
            return
        key = getattr(element, kind).id.split("-", 2)[2]
        self.widgets["stock" if kind == "slider" else key] = element
        if kind == "bidi_component" and key.startswith("wv-"):
            content = element.bidi_component.bytes
            self.record.errors += b'"style":"fault"' in content
            signature = re.search(rb'"signature":"(\w+)"', content)[1]
            if key == "wv-frames":
                self.record.frames_received.add((self.number, signature))
            elif key == "wv-board" and signature != self.view:
                self.view = signature
                self.drawn.set()
            elif key == "wv-part-0" and signature == self.view and self.drawn.is_set():
                self.finished.set()

    async def rerun(self, *triggers: WidgetState) -> tuple[float, float]:
        """Seconds to the first chart and to the last."""
        self.drawn.clear()
        self.finished.clear()
        began = time.perf_counter()
        await self.send(*triggers)
        await self.drawn.wait()
        first = time.perf_counter() - began
        await self.finished.wait()
        return first, time.perf_counter() - began

    def _slide(self, name: str, event: str) -> None:
        component = self.widgets[f"slider_{name}"].bidi_component
        shown = json.loads(component.bytes)
        others = [value for index, value in enumerate(shown["values"]) if index != shown["index"]]
        value = shown["signature"] if event == "prepare" else self.rng.choice(others)
        events = self.events.setdefault(name, {})
        events[event] = {"id": time.time_ns() // 10**6, "value": value}
        self.states[name] = WidgetState(id=component.id, json_value=json.dumps(events))

    async def change(self) -> tuple[float, float]:
        self.turn += self.record.wandering
        control = "stock" if "stock" in self.widgets else CONTROLS[self.turn % len(CONTROLS)]
        if control == "stock":
            value = {"data": [self.rng.randrange(101) / 100]}
            self.states[control] = WidgetState(id=self.widgets[control].slider.id, double_array_value=value)
        elif control == "new-sample":
            return await self.rerun(
                WidgetState(id=self.widgets["action_new-sample"].button.id, trigger_value=True)
            )
        elif control == "loss":
            menu = self.widgets["setting_loss"].selectbox
            current = self.loss or menu.options[menu.default]
            self.loss = self.rng.choice([name for name in menu.options if name != current])
            self.states[control] = WidgetState(id=menu.id, string_value=self.loss)
        else:
            if control == "radius" and (self.record.wandering or control not in self.events):
                self._slide(control, "prepare")
                self.record.frames_asked += 1
                await asyncio.gather(self.send(), asyncio.sleep(_HOVER))
            self._slide(control, "commit")
        return await self.rerun()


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


async def _hold_class(server: harness.Server, duration: float, wandering: bool = False) -> Record:
    record, start = Record(wandering), time.perf_counter()

    async def watch_memory() -> None:
        for _ in range(4):
            await asyncio.sleep(duration / 4)
            record.megabytes.append(psutil.Process(server.pid).memory_info().rss / 1e6)

    students = (_attend(server.port, number, start, duration, record) for number in range(STUDENTS))
    await asyncio.wait_for(asyncio.gather(watch_memory(), *students), duration + _PATIENCE)
    return record


def rows(duration: float = DURATION) -> Iterator[Row]:
    """60 students for two minutes, beside a stock page with three charts: the 95th percentile"""
    with harness.serve_stock("three_charts") as server:
        stock = asyncio.run(_hold_class(server, duration))
    for name, wandering in (("each on one control", False), ("each on all five in turn", True)):
        with harness.serve() as server:
            ours = asyncio.run(_hold_class(server, duration, wandering))
            ours.errors += server.log.read_text().count("Traceback")
        counts = f"{len(ours.to_end):,} changes, {ours.errors} errors"
        frames = f"frames for {len(ours.frames_received)} of {ours.frames_asked} new drags"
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
