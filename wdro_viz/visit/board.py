"""The board: a section's panels in their rows, and the frames that let a slider's drag run without Python."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from wdro_viz.cache import DELEGATE, cached, cached_apart, if_known
from wdro_viz.core.types import Progress, ignore_progress, in_turn
from wdro_viz.scenario import LINKED, Scenario
from wdro_viz.text import rich
from wdro_viz.topics import load_page
from wdro_viz.views.page import Gradual, Panels, Part, Row, Section, Words
from wdro_viz.visit import wire
from wdro_viz.visit.veil import veiled

_BETWEEN_DRAFTS = 0.25  # seconds, as the browser needs time to draw each
_MOST_SECONDS = 10.0  # of work on one slider's frames
_INSTALMENTS = (3, 9, 21)  # frames sent by the end of each


def _for_panels(scenario: Scenario) -> Scenario:
    """Without the settings that only frame the panels, so that no panel can come to depend on them."""
    return scenario.unchecked(section="", details=False, hide=(), lesson="", step=1, revealed=False)


def signature(page: str, section: Section, scenario: Scenario, without: str = "") -> str:
    """Names everything that the panels depend on, except the setting `without`."""
    values = [
        value for name, value in vars(_for_panels(scenario)).items() if name in LINKED and name != without
    ]
    tables = [(name, table.digest) for name, table in scenario.tables.items()]
    return hashlib.blake2b(
        repr((page, section.key, without, values, tables)).encode(), digest_size=12
    ).hexdigest()


def rows_of(section: Section, shown: Sequence[str], is_wide: bool) -> list[Row]:
    """The section's rows, with only these panels. On a wide, low board, up to three pictures share one row."""
    kept = ((row, tuple(name for name in row.panels if name in shown)) for row in section.rows)
    rows = [row if names == row.panels else Row(names, row.height) for row, names in kept if names]
    tall = [row for row in rows if row.height]
    pictures = tuple(name for row in tall for name in row.panels)
    if not is_wide or len(tall) < 2 or len(pictures) > 3:
        return rows
    merged = Row(pictures, widths=(11, 8, 8), shape="stacked" if len(pictures) == 3 else "")
    return [merged if row is tall[0] else row for row in rows if row is tall[0] or not row.height]


def caption_of(section: Section, scenario: Scenario) -> str:
    """The main settings, as the subtitle of a saved chart."""
    names = (name for name in section.controls if isinstance(name, str) and name in LINKED)
    values = (
        (name, LINKED[name].spell(getattr(scenario, name))) for name in names if LINKED[name].when(scenario)
    )
    return ", ".join(f"{name} = {value[:40]}" for name, value in values if value)


def _packed(panels: Panels, hidden: Sequence[str]) -> dict[str, Any]:
    return {name: vars(veiled(panel) if name in hidden else panel) for name, panel in panels.items()}


def preview_of(
    section: Section, scenario: Scenario, shown: Sequence[str], hidden: Sequence[str]
) -> dict[str, Any]:
    with suppress(ValueError):  # the first part gives the reason
        panels = section.preview(_for_panels(scenario)) if section.preview else {}
        return _packed({name: panel for name, panel in panels.items() if name in shown}, hidden)
    return {}


def _drawings(part: Part, scenario: Scenario, progress: Progress) -> Iterator[tuple[Panels, bool]]:
    """The part's panels, after any drafts of them, each with whether it is a draft."""
    scene, due = None, 0.0
    if isinstance(part, Gradual) and not (scene := if_known(lambda: part(scenario, ignore_progress))):
        for draft in part.drafts(scenario, progress):
            if time.monotonic() >= due:
                yield draft, True
                due = time.monotonic() + _BETWEEN_DRAFTS
    yield (scene or part(scenario, progress)).panels, False


def parts_of(
    section: Section, scenario: Scenario, shown: Sequence[str], hidden: Sequence[str], progress: Progress
) -> Iterator[dict[str, Any]]:
    """The panels on show, a part at a time. If the first part fails, its "fault" takes the whole board."""
    missing = set(shown)
    for index, part in enumerate(section.parts):
        try:
            for panels, is_draft in _drawings(part, _for_panels(scenario), progress):
                wanted = {name: panel for name, panel in panels.items() if name in missing}
                yield {"panels": _packed(wanted, hidden), "is_draft": is_draft}
        except ValueError as error:
            fault = Words(rich("{message}", message=str(error)), "fault")
            yield (
                {"panels": _packed(dict.fromkeys(missing, fault), hidden)}
                if index
                else {"fault": vars(fault)}
            )
            return
        missing -= panels.keys()
        if not missing:
            return


def reel_of(
    reel: str,
    page: str,
    section: Section,
    scenario: Scenario,
    name: str,
    near: Any,
    hidden: Sequence[str],
    progress: Progress,
) -> Iterator[dict[str, Any]]:
    """A slider's frames. If the pointer is `near` a stop, they come in growing instalments from there outwards."""
    stops, ends = list(section.stops_of(name, scenario)), []
    if isinstance(near, int):
        stops = [stops[at] for at in sorted(range(len(stops)), key=lambda at: abs(at - near))]
        ends = [end for end in _INSTALMENTS if end < len(stops)]
    # A table stays in the process that has read it.
    frames_of = _frames_apart if section.sweeps_apart and not scenario.tables else _frames_here
    view: dict[str, Any] = {
        "page": page,
        "key": section.key,
        "scenario": _for_panels(scenario),
        "name": name,
        "hidden": hidden,
    }
    for start, end in pairwise([0, *ends, len(stops)]):
        try:
            frames = frames_of(reel, tuple(stops[start:end]), len(stops), **view, progress=progress)
        except ValueError:  # they take too long, or some stop has no picture: the board follows on release
            yield {"reel": reel, "frames": None, "is_last": True}
            return
        yield {"reel": reel, "frames": frames, "is_last": end == len(stops)}


def _frames(
    _reel: str,
    stops: Sequence[float],
    in_all: int,
    *,
    page: str,
    key: str,
    scenario: Scenario,
    name: str,
    hidden: Sequence[str],
    progress: Progress,
) -> str:
    """The first part at each of these stops. Frames repeat each other, so they compress very well."""
    # This thread's own time would miss work that is handed to a pool.
    clock = time.monotonic if DELEGATE.get() else time.thread_time
    part, frames, began = load_page(page).section(key).parts[0], [], clock()
    for done, (value, report) in enumerate(in_turn(stops, progress)):
        if (clock() - began) * in_all > _MOST_SECONDS * max(done, _INSTALMENTS[0]):
            raise ValueError("These frames would take too long.")
        frames.append([value, _packed(part(scenario.changed(**{name: value}), report).panels, hidden)])
    return wire.packed(frames)


_frames_here, _frames_apart = cached(_frames), cached_apart(_frames)
