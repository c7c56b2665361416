"""The one browser component: it draws the board, the sliders and the lesson bar with the files in static/."""

import binascii
import hashlib
import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import plotly
import streamlit as st
import streamlit.components.v1 as components_v1
from streamlit import runtime

from wdro_viz.ui.state import visit

STATIC = Path(__file__).parent / "static"


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        floats = {
            "float64": binascii.b2a_base64(np.ascontiguousarray(value, "<f8").data, newline=False).decode()
        }
        return floats if value.ndim < 2 else floats | {"shape": value.shape}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be sent to the browser")


def encode(data: Any) -> bytes:
    """JSON, with numeric arrays as base64."""
    return json.dumps(
        data, default=_as_json, separators=(",", ":"), allow_nan=False, check_circular=False
    ).encode()


@cache
def _version() -> str:
    """Part of the files' URLs, so that a browser never runs stale ones after an upgrade."""
    content = b"".join(path.read_bytes() for path in sorted(STATIC.iterdir()))
    return hashlib.sha256(content + plotly.__version__.encode()).hexdigest()[:10]


@cache
def _component(_server: object) -> Callable[..., Any]:
    """Registered once a server. Declaring a first-generation component is how Streamlit serves a folder."""
    ours = components_v1.declare_component(f"static_{_version()}", path=STATIC)
    plotlys = components_v1.declare_component(
        f"plotly_{_version()}", path=Path(plotly.__file__).parent / "package_data"
    )
    loader = (STATIC / "loader.js").read_text(encoding="utf-8")
    loader = loader.replace("$STATIC", f"component/{ours.name}").replace(
        "$PLOTLY", f"component/{plotlys.name}"
    )
    return st.components.v2.component("wdro_viz", js=loader, isolate_styles=False)


def _deliver(key: str, name: str, handler: Callable[[Any], None]) -> None:
    event = st.session_state[key].get(name)
    if isinstance(event, dict) and isinstance(event.get("id"), int):
        handler(event.get("value"))
        visit().handled = max(visit().handled, event["id"])


def mount(kind: str, key: str, data: dict[str, Any], **handlers: Callable[[Any], None]) -> None:
    """Draw `data` with static/<kind>.js. Each handler gets the value of the browser's event of that name."""
    callbacks = {
        f"on_{name}_change": partial(_deliver, key, name, handler) for name, handler in handlers.items()
    }
    _component(runtime.get_instance())(key=key, data=encode({"kind": kind} | data), **callbacks)
