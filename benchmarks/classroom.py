"""A class of students over websockets on loopback, each changing a control every three seconds."""

import asyncio
import json
import random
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
    to_chart: list[float] = field(default_factory=list)
    to_end: list[float] = field(default_factory=list)
    errors: int = 0
    megabytes: list[float] = field(default_factory=list)


class Student:
    """Speaks Streamlit's protocol as a browser does. Changes add up, so views are seldom in the cache."""

    def __init__(self, socket: websockets.ClientConnection, number: int, record: Record) -> None:
        self.socket, self.record, self.rng = socket, record, random.Random(number)
        self.turn, self.query = number, ""
        self.widgets: dict[str, Element] = {}
        self.states: dict[str, WidgetState] = {}
        self.events: dict[str, dict] = {}

    async def rerun(self, *triggers: WidgetState) -> tuple[float, float]:
        """Seconds to the first chart and to the end of the script."""
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend([*self.states.values(), *triggers])
        began, first = time.perf_counter(), None
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), _PATIENCE))
            kind, elapsed = message.WhichOneof("type"), time.perf_counter() - began
            if kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "delta" and self._note(message.delta.new_element) and first is None:
                first = elapsed
            elif kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self.record.errors += first is None
                return first or elapsed, elapsed

    def _note(self, element: Element) -> bool:
        """Remember a widget by its key, and say whether this is a chart."""
        kind = element.WhichOneof("type")
        self.record.errors += kind == "exception"
        if kind in ("bidi_component", "selectbox", "button", "slider"):
            key = getattr(element, kind).id.split("-", 2)[2]
            self.widgets["stock" if kind == "slider" else key] = element
            self.record.errors += (
                kind == "bidi_component" and b'"style":"fault"' in element.bidi_component.bytes
            )
            return key == "wv-board"
        return kind == "plotly_chart"

    def _slide(self, name: str, event: str) -> None:
        component = self.widgets[f"slider_{name}"].bidi_component
        shown = json.loads(component.bytes)
        value = shown["signature"] if event == "prepare" else self.rng.choice(shown["values"])
        events = self.events.setdefault(name, {})
        events[event] = {"id": time.time_ns() // 10**6, "value": value}
        self.states[name] = WidgetState(id=component.id, json_value=json.dumps(events))

    async def change(self) -> tuple[float, float]:
        self.turn += 1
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
            self.states[control] = WidgetState(id=menu.id, string_value=self.rng.choice(menu.options))
        else:
            if control == "radius":
                self._slide(control, "prepare")
                await asyncio.gather(self.rerun(), asyncio.sleep(_HOVER))
            self._slide(control, "commit")
        return await self.rerun()


async def _attend(port: int, number: int, start: float, duration: float, record: Record) -> None:
    await asyncio.sleep(PERIOD * number / STUDENTS)
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    async with websockets.connect(
        address, max_size=None, proxy=None, ping_interval=None, open_timeout=_PATIENCE
    ) as socket:
        student, due = Student(socket, number, record), time.perf_counter()
        await student.rerun()
        while (due := max(due + PERIOD, time.perf_counter())) < start + duration:
            await asyncio.sleep(due - time.perf_counter())
            to_chart, to_end = await student.change()
            record.to_chart.append(to_chart)
            record.to_end.append(to_end)


async def _hold_class(server: harness.Server, duration: float) -> Record:
    record, start = Record(), time.perf_counter()

    async def watch_memory() -> None:
        for _ in range(4):
            await asyncio.sleep(duration / 4)
            record.megabytes.append(psutil.Process(server.pid).memory_info().rss / 1e6)

    students = (_attend(server.port, number, start, duration, record) for number in range(STUDENTS))
    await asyncio.wait_for(asyncio.gather(watch_memory(), *students), duration + _PATIENCE)
    return record


def rows(duration: float = DURATION) -> Iterator[Row]:
    """60 students for two minutes, beside a stock page with three charts: the 95th percentile"""
    with harness.serve() as server:
        ours = asyncio.run(_hold_class(server, duration))
        ours.errors += server.log.read_text().count("Traceback")
    with harness.serve_stock("three_charts") as server:
        stock = asyncio.run(_hold_class(server, duration))
    memory = ", ".join(f"{size:.0f}" for size in ours.megabytes)
    yield "to the main chart", np.quantile(ours.to_chart, 0.95), np.quantile(stock.to_chart, 0.95)
    label = (
        f"to the last panel ({len(ours.to_end):,} changes, {ours.errors} errors; {memory} MB at each quarter)"
    )
    yield label, np.quantile(ours.to_end, 0.95), np.quantile(stock.to_end, 0.95)
