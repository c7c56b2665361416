"""Answer one request from the browser, a message at a time.

A request has an "id", the last "state" that the browser was told of, and the "events" since. It may also have the
"piece" of a file that was asked for, the signature of a board that is already "drawn", and a "reel" to prepare,
starting "near" one of its stops.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from wdro_viz.visit import board, teaching, wire
from wdro_viz.visit.events import advance
from wdro_viz.visit.files import Missing
from wdro_viz.visit.screen import screen_of, shown_panels
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit, find_lesson, restore, snapshot, step_of, view_of

Message = dict[str, Any]


def arrival(page: str, query: str) -> dict[str, Any]:
    """The request that a host makes for a browser that has only just opened a link."""
    return {"id": 0, "state": None, "events": [{"type": "open", "page": page, "query": query}]}


def respond(request: Mapping[str, Any], site: Site) -> Iterator[Message]:
    """Either "needs" alone; or "screen", any "preview", each "part" after its drafts, "done", and then any "frames".

    A request for frames alone gets no screen.
    """
    if request.get("piece"):
        site.shelf.receive(request["piece"])
    try:
        visit = restore(request["state"], site.shelf) if request["state"] else Visit()
        for event in request["events"]:
            visit = advance(visit, event, site)
        has_acted = bool(request["events"])
        visit = teaching.checked(visit, site, has_acted)
        screen = screen_of(visit, site, has_acted)
    except Missing as missing:
        yield {"kind": "needs", "key": missing.file.key, "offset": missing.offset}
        return
    files = [reading.file for reading in visit.readings] + ([visit.own_lesson] if visit.own_lesson else [])
    site.shelf.keep_only([*files, *visit.readings], unread=[visit.draft.file] if visit.draft else [])
    if has_acted or "reel" not in request:  # else the browser has this screen, and waits for frames
        yield {"kind": "screen", "state": snapshot(visit), "files": [file.key for file in files], **screen}

    view = view_of(visit, site)
    hidden = screen["board"]["veiled"] if view else ()
    room = site.room if teaching.is_presenting(visit, site) else None
    is_owed = bool(room and room.slide and not room.slide.is_whole)  # to the phones
    if view and (request.get("drawn") != screen["board"]["signature"] or is_owed):
        shown, parts = shown_panels(view[1], step_of(visit, site), visit.scenario), tuple[str, ...]()
        if preview := board.preview_of(view[1], visit.scenario, shown, hidden):
            yield {"kind": "preview", "panels": preview}
        for part in board.parts_of(view[1], visit.scenario, shown, hidden, site.progress):
            if room and not part.get("is_draft"):
                room.draw(screen["board"]["signature"], parts := (*parts, wire.packed(part)), is_whole=False)
            yield {"kind": "part", **part}
        if room:
            room.draw(screen["board"]["signature"], parts, is_whole=True)
    yield {"kind": "done"}

    if view and (reel := screen["board"]["reels"].get(name := request.get("reel", ""))):
        near = request.get("near")
        for frames in board.reel_of(reel, *view, visit.scenario, name, near, hidden, site.progress):
            yield {"kind": "frames", **frames}
    _look_ahead(visit, site)


def _look_ahead(visit: Visit, site: Site) -> None:
    """Compute what comes next in a lesson while the speaker talks."""
    lesson, number = find_lesson(visit.scenario.lesson, visit, site), visit.scenario.step
    for step in lesson.steps[number - 1 : number + 1] if lesson else ():
        for revealed in (False, True) if step.page else ():
            with suppress(ValueError):
                step.view.scene(step.scenario(revealed), site.progress)
