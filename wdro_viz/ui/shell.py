"""Streamlit as the host of a visit: each run carries one request to `respond`, and its messages back."""

import os
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import streamlit as st
from streamlit import runtime

from wdro_viz.cache import DELEGATE
from wdro_viz.cli import LESSON_VARIABLE
from wdro_viz.lessons import Lesson, read_lesson
from wdro_viz.ui import assets, classroom, server
from wdro_viz.ui.progress import ProgressBar
from wdro_viz.visit import MENU, Shelf, Site, arrival, respond
from wdro_viz.visit.sharing import LOOPBACK
from wdro_viz.visit.state import HOME
from wdro_viz.visit.wire import encode


def navigate(folder: Path) -> None:
    """Run the script in `folder` for the page that the visitor arrived at. From there the visit turns pages."""
    # An emoji set before the navigation stops Streamlit from fetching a favicon from the web.
    st.set_page_config(page_icon="🚚", layout="wide")
    home = st.Page(folder / f"{HOME}.py", title="wdro-viz", url_path="home", default=True)
    pages = [st.Page(folder / f"{key}.py", title="wdro-viz") for key in MENU]
    st.navigation([home, *pages], position="hidden").run()


@cache
def _component(_server: object) -> Callable[..., Any]:
    """Registered once a server."""
    return st.components.v2.component("wdro_viz", js=assets.loader(), isolate_styles=False)


@cache
def _served_lesson() -> Lesson | None:
    """The lesson that `wdro-viz --lesson` named."""
    path = os.environ.get(LESSON_VARIABLE)
    return read_lesson(Path(path).read_bytes()) if path else None


def _home_address() -> str:
    """In a classroom it is the address to give out, even on the teacher's own screen."""
    address = urlsplit(urljoin(st.context.url or "http://localhost:8501/", "."))
    announced = st.get_option("browser.serverAddress")
    if address.hostname in LOOPBACK and announced not in LOOPBACK:
        address = address._replace(netloc=announced + (f":{address.port}" if address.port else ""))
    return address.geturl()


def show(script: str) -> None:
    """Host a visit that arrived at the page that this script in pages/ stands for."""
    mount = _component(runtime.get_instance())
    app = mount(key="wv-app", data=encode({"kind": "mount"}), on_request_change=lambda: None)
    request = app.get("request") or arrival(Path(script).stem, urlencode(st.query_params.to_dict()))
    progress = ProgressBar()
    shelf = st.session_state.setdefault("shelf", Shelf())
    most, room = st.get_option("server.maxUploadSize") * 10**6, classroom.the_room()
    is_teacher = bool(room and room.admits(st.context.cookies.get(classroom.TEACHER_COOKIE)))
    site = Site(_home_address(), _served_lesson(), most, shelf, progress, room=room, is_teacher=is_teacher)
    DELEGATE.set(server.POOLS.get("pages"))
    with st.container(key="wv-messages"):
        for place, message in enumerate(chain([{"kind": "heard"}], respond(request, site))):
            mount(
                key=f"wv-message-{place}", data=encode({"request": request["id"], "place": place} | message)
            )
            if message["kind"] == "done":
                progress.hide()
                server.load_ahead()
                DELEGATE.set(server.spare_pool())
    progress.hide()
