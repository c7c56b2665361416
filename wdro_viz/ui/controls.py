"""Draw the control for a setting from its kind, and put what the user enters into the scenario."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from wdro_viz.scenario import KINDS, Scenario
from wdro_viz.scenario.kinds import (
    Choice,
    Flag,
    Kind,
    Names,
    Number,
    Numbers,
    Pick,
    Slider,
    Text,
    Upload,
    spell_number,
)
from wdro_viz.text import literal_markdown, number, rich
from wdro_viz.ui import bridge, uploads
from wdro_viz.ui.board import signature
from wdro_viz.ui.state import visit
from wdro_viz.views.page import Action, Aside, Control, Section, control_key


def enter(name: str, raw: Any) -> None:
    """Take a value from a control. A bad one stays in its control, with the reason beside it."""
    current = visit()
    try:
        current.scenario = KINDS[name].then(current.scenario.changed(**{name: raw}))
        current.rejected.pop(name, None)
    except ValueError as error:
        current.rejected[name] = str(error)


def is_shown(control: Control, scenario: Scenario) -> bool:
    if control_key(control) in scenario.hide:
        return False
    if isinstance(control, Aside):
        return True
    return (KINDS[control] if isinstance(control, str) else control).when(scenario)


def draw_all(controls: Iterable[Control], page: str, section: Section) -> None:
    current = visit()
    for control in controls:
        if not is_shown(control, current.scenario):
            continue
        if isinstance(control, Action):
            queue = partial(setattr, current, "pending", control.apply)
            st.button(control.label, key=f"action_{control.key}", on_click=queue, width="stretch")
        elif isinstance(control, Aside):
            with suppress(ValueError):  # the board shows the reason
                st.html(rich('<p class="wv-aside">{text}</p>', text=control.text(current.scenario)))
        else:
            kind = KINDS[control]
            if isinstance(kind, Slider):
                _slider(control, kind, page, section)
            elif isinstance(kind, Upload):
                uploads.draw(control, kind, feeds_column="column" in section.controls + section.more)
            else:
                draw_setting(control)


def _slider(name: str, kind: Slider, page: str, section: Section) -> None:
    current = visit()
    scenario = current.scenario
    value, stops = getattr(scenario, name), ()
    with suppress(ValueError):  # the board shows the reason
        stops = section.stops_of(name, scenario)  # type: ignore[assignment]
        if name in section.automatic:
            value = section.automatic[name](scenario)
    value = kind.least if value is None else value
    values = sorted({*stops, value})
    data = {
        "name": name,
        "label": kind.label,
        "help": kind.help,
        "values": ["inf" if stop == math.inf else stop for stop in values],
        "texts": [number(stop, 7 if stop in stops else 4) for stop in values],
        "index": values.index(value),
        "handled": current.handled,
        "pinned": name in (section.sweeps or ("radius",))[:1],
        "signature": signature(page, scenario, name) if name in section.sweeps else None,
        "eager": scenario.talk and name in section.sweeps[:1],
    }

    def prepare(stamp: Any) -> None:
        current.frames_wanted = name, str(stamp)

    bridge.mount("slider", f"slider_{name}", data, commit=partial(enter, name), prepare=prepare)


def draw_setting(name: str) -> None:
    """Any control but a slider or an upload."""
    current, kind, key = visit(), KINDS[name], f"setting_{name}"
    options = _options(kind, current.scenario)
    shown = _as_shown(kind, getattr(current.scenario, name), options)
    if key not in st.session_state:
        current.rejected.pop(name, None)
    if name not in current.rejected and (key not in st.session_state or st.session_state[key] != shown):
        st.session_state[key] = shown

    shared: dict[str, Any] = {
        "key": key,
        "help": kind.help or None,
        "on_change": lambda: enter(name, st.session_state[key]),
    }
    # The value is also the default, because the browser falls back on that when it mounts a control anew.
    value = st.session_state[key]
    if isinstance(kind, Choice | Pick):
        index = list(options).index(value) if value in options else None
        st.selectbox(kind.label, list(options), index, options.__getitem__, **shared)
    elif isinstance(kind, Names):
        st.multiselect(kind.label, list(options), value, options.__getitem__, **shared)
    elif isinstance(kind, Flag):
        st.toggle(kind.label, value, **shared)
    elif isinstance(kind, Numbers):
        st.text_area(kind.label, value, 80, placeholder="0.1, 0.3, 0.5" * (kind.columns == 1), **shared)
    elif isinstance(kind, Text):
        st.text_input(kind.label, value, **shared)
    elif isinstance(kind, Number):
        step, form = (1, "%d") if kind.whole else (0.5, "%g")
        st.number_input(kind.label, value=value, step=step, format=form, **shared)
    if name in current.rejected:
        st.error(literal_markdown(current.rejected[name]))


def _options(kind: Kind, scenario: Scenario) -> Mapping[str, str]:
    if isinstance(kind, Choice):
        return kind.options
    return kind.options(scenario) if isinstance(kind, Pick | Names) and kind.options else {}


def _as_shown(kind: Kind, value: Any, options: Mapping[str, str]) -> Any:
    if isinstance(kind, Numbers):
        words = [spell_number(entry) for entry in value]
        rows = (", ".join(words[at : at + kind.columns]) for at in range(0, len(words), kind.columns))
        return (", " if kind.columns == 1 else "\n").join(rows)
    if isinstance(kind, Names):
        return [name for name in value if name in options]
    return next(iter(options), None) if isinstance(kind, Pick) and value not in options else value
