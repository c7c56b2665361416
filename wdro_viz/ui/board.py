"""Compute a section's parts and send them to the browser: the first at once, the rest as they finish."""

import base64
import hashlib
import zlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from wdro_viz.cache import remembered
from wdro_viz.core.types import Progress, within
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import CONCEPTS
from wdro_viz.scenario import LINKED, Scenario
from wdro_viz.text import rich
from wdro_viz.ui import bridge
from wdro_viz.ui.progress import ProgressBar
from wdro_viz.ui.state import visit
from wdro_viz.ui.turns import TURNS, Stage
from wdro_viz.views.page import Gesture, Panels, Row, Section, Words

_PALETTE = {name: [style.light, style.dark] for name, style in CONCEPTS.items()}
_PRESENTATION = ("talk", "hide", "lesson", "step", "revealed")


@dataclass(frozen=True)
class Framing:
    """What a lesson step shows of a section."""

    panels: tuple[str, ...] = ()  # all, if empty
    veiled: tuple[str, ...] = ()


def signature(page: str, scenario: Scenario, without: str = "") -> str:
    """Names everything that the panels depend on, except the setting `without`."""
    values = [getattr(scenario, name) for name in LINKED if name != without and name not in _PRESENTATION]
    tables = [(name, table.digest) for name, table in scenario.tables.items()]
    return hashlib.blake2b(repr((page, without, values, tables)).encode(), digest_size=12).hexdigest()


def _packed(panels: Panels) -> dict[str, Any]:
    return {
        name: vars(panel) if isinstance(panel, Chart) else {"html": panel.html, "style": panel.style}
        for name, panel in panels.items()
    }


def _settings_in_words(section: Section, scenario: Scenario) -> str:
    """The main settings, as the subtitle of a saved chart."""
    names = (name for name in section.controls if isinstance(name, str) and name in LINKED)
    values = (
        (name, LINKED[name].spell(getattr(scenario, name))) for name in names if LINKED[name].when(scenario)
    )
    return ", ".join(f"{name} = {value[:40]}" for name, value in values if value)


def _fault(error: ValueError) -> Words:
    return Words(rich("{message}", message=str(error)), "fault")


def _shown_rows(section: Section, framing: Framing) -> list[Row]:
    if not framing.panels:
        return list(section.rows)
    rows = []
    for row in section.rows:
        kept = tuple(name for name in row.panels if name in framing.panels)
        rows += [row if kept == row.panels else Row(kept, row.height)] if kept else []
    return rows


@remembered
def _frames(_signature: str, *, scenario: Scenario, section: Section, name: str, progress: Progress) -> str:
    """The first part at every stop of a slider. Frames repeat each other, so they compress very well."""
    stops, frames = section.stops_of(name, scenario), []
    for done, value in enumerate(stops):
        progress(done / len(stops))
        scene = section.parts[0](
            scenario.changed(**{name: value}), within(progress, done / len(stops), (done + 1) / len(stops))
        )
        frames.append([value, _packed(scene.panels)])
    return base64.b64encode(zlib.compress(bridge.encode(frames), 1)).decode()


def _apply_gestures(section: Section, gestures: Any) -> None:
    """The browser repeats each gesture until it is acknowledged, so none is lost between two runs."""
    current = visit()
    for raw in gestures:
        if section.on_gesture and raw["id"] > current.handled_gesture:
            current.handled_gesture = raw["id"]
            gesture = Gesture(
                raw["action"],
                str(raw["group"]),
                int(raw["index"]),
                float(raw["x"]),
                float(raw["y"]),
                bool(raw["pointer"]),
            )
            try:
                current.scenario = section.on_gesture(current.scenario, gesture)
            except ValueError as error:
                current.notices.append(str(error))


def draw(page: str, section: Section, framing: Framing, progress: ProgressBar) -> None:
    current = visit()
    scenario, rows = current.scenario, _shown_rows(section, framing)
    try:
        panels, failed = section.parts[0](scenario, progress).panels, False
    except ValueError as error:
        panels, rows, failed = {"fault": _fault(error)}, [Row(("fault",))], True
    stamp = signature(page, scenario)
    sweeps = {name: signature(page, scenario, name) for name in section.sweeps}
    board = {
        "view": f"{page}/{section.key}",
        "signature": stamp,
        "sweeps": sweeps,
        "handled": current.handled,
        "handledGesture": current.handled_gesture,
        "rows": [vars(row) for row in rows],
        "panels": _packed(panels),
        "veiled": framing.veiled,
        "talk": scenario.talk,
        "settings": _settings_in_words(section, scenario),
        "palette": _PALETTE,
    }
    bridge.mount("board", "wv-board", board, gestures=partial(_apply_gestures, section))
    TURNS.enter(Stage.PAGE)
    if failed:
        return

    with st.container(key="wv-couriers"):
        missing = [name for row in rows for name in row.panels if name not in panels]
        for index, part in enumerate(section.parts[1:]):
            if not missing:
                break
            try:
                panels = part(scenario, progress).panels
            except ValueError as error:
                panels = dict.fromkeys(missing, _fault(error))
            else:
                missing = [name for name in missing if name not in panels]
            bridge.mount(
                "part",
                f"wv-part-{index}",
                {"view": board["view"], "signature": stamp, "panels": _packed(panels)},
            )
        progress.clear()
        TURNS.enter(Stage.AHEAD)
        name, wanted = current.frames_wanted or ("", "")
        if sweeps.get(name) == wanted:
            _send_frames(scenario, wanted, section, name, progress)


def _send_frames(scenario: Scenario, stamp: str, section: Section, name: str, progress: Progress) -> None:
    try:
        frames = _frames(stamp, scenario=scenario, section=section, name=name, progress=progress)
    except ValueError:
        return  # some stop has no picture, so the page follows on release only
    bridge.mount("frames", "wv-frames", {"signature": stamp, "frames": frames})
