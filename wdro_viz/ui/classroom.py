"""The routes of a class. Phones get a light page and a socket, as 200 Streamlit sessions would follow too slowly."""

import asyncio
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache

from platformdirs import user_data_path
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from wdro_viz import web
from wdro_viz.cli import CLASSROOM_VARIABLE, LESSON_VARIABLE
from wdro_viz.ui import assets
from wdro_viz.visit import tally
from wdro_viz.visit.phone import Phone
from wdro_viz.visit.room import Room
from wdro_viz.visit.state import LESSONS
from wdro_viz.visit.teaching import JOIN
from wdro_viz.visit.wire import encode

TEACHER_COOKIE, _VOTER_COOKIE = "wdro-teacher", "wdro-voter"
TEACH = "teach"
_COOKIE_SECONDS = 24 * 3600
_LONGEST_REQUEST, _LONGEST_NAME = 100_000, 64
_NO_CLASS = "There is no class here. The teacher starts one with wdro-viz --classroom."
_WRONG_KEY = "This is not the teacher's link. It changes at each start: see where wdro-viz is running."
_UNCACHED = {"Cache-Control": "no-store"}

_waiting: dict[asyncio.Event, Phone] = {}


@cache
def the_room() -> Room | None:
    return Room() if os.environ.get(CLASSROOM_VARIABLE) else None


def _wake(is_for_all: bool) -> None:
    for changed, phone in _waiting.items():
        if is_for_all or phone.is_teacher:
            changed.set()


@contextmanager
def opened() -> Iterator[None]:
    """For as long as the server runs. Any votes are then saved, in case the teacher has not."""
    if not (room := the_room()):
        yield
        return
    loop = asyncio.get_running_loop()
    room.on_change = lambda is_for_all: loop.call_soon_threadsafe(_wake, is_for_all)  # type: ignore[assignment]
    # Each send gives up Python's lock, and by default a thread that computes would keep it for 5 ms.
    sys.setswitchinterval(0.0005)
    try:
        yield
    finally:
        if votes := tally.as_csv(room.sittings):
            folder = user_data_path("wdro-viz", appauthor=False, ensure_exists=True)
            (path := folder / f"votes-{datetime.now():%Y-%m-%d-%H%M%S}.csv").write_bytes(votes.encode())
            print(f"The votes are saved in {path}", flush=True)


def _with_cookie(response: Response, request: Request, name: str, value: str) -> Response:
    response.set_cookie(name, value, _COOKIE_SECONDS, httponly=True, secure=request.url.scheme == "https")
    return response


async def _teach(request: Request) -> Response:
    """The key moves into a cookie, so that no address on the projector holds it."""
    if not (room := the_room()) or not room.admits(request.path_params["key"]):
        return PlainTextResponse(_WRONG_KEY if room else _NO_CLASS, 403)
    onward = RedirectResponse(
        "../" if os.environ.get(LESSON_VARIABLE) else f"../{LESSONS}", headers=_UNCACHED
    )
    return _with_cookie(onward, request, TEACHER_COOKIE, room.key)


async def _join(request: Request) -> Response:
    if not the_room():
        return PlainTextResponse(_NO_CLASS, 404)
    page = HTMLResponse(web.bare_page(assets.folder(), "ui/phone.js"), headers=_UNCACHED)
    return _with_cookie(
        page, request, _VOTER_COOKIE, request.cookies.get(_VOTER_COOKIE) or secrets.token_hex(16)
    )


async def _news(request: Request) -> Response:
    room = the_room()
    is_teacher = room and room.admits(request.cookies.get(TEACHER_COOKIE))
    return PlainTextResponse(str(room.news) if room and is_teacher else "", headers=_UNCACHED)


async def _tell(socket: WebSocket, phone: Phone, changed: asyncio.Event) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the phone has gone
        while await changed.wait():
            changed.clear()
            if messages := phone.messages():
                await socket.send_text(encode(messages).decode())


async def _follow(socket: WebSocket) -> None:
    if not (room := the_room()):
        return await socket.close()
    voter = socket.cookies.get(_VOTER_COOKIE, "")[:_LONGEST_NAME]
    phone, changed = Phone(room, voter, room.admits(socket.cookies.get(TEACHER_COOKIE))), asyncio.Event()
    await socket.accept()
    telling = asyncio.create_task(_tell(socket, phone, changed))
    try:
        with suppress(ValueError, LookupError, TypeError, RecursionError):  # this is not our page
            async for text in socket.iter_text():
                phone.hear(json.loads(text[:_LONGEST_REQUEST]))
                _waiting[changed] = phone
                changed.set()
    finally:
        _waiting.pop(changed, None)
        telling.cancel()
    return None


# Any prefix, so that these are found under Streamlit's base path too.
ROUTES = [
    Route(f"/{{prefix:path}}{TEACH}/{{key}}", _teach),
    Route(f"/{{prefix:path}}{JOIN}", _join),
    Route("/{prefix:path}class-news", _news),
    WebSocketRoute("/{prefix:path}class-socket", _follow),
]
