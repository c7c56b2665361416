"""`wdro-viz publish`: the whole app as static files."""

import json
from pathlib import Path
from typing import Any

from markupsafe import Markup

from wdro_viz import web
from wdro_viz.lessons import BUILT_IN, Lesson, built_in, read_lesson
from wdro_viz.scenario import DEFAULT, LINKED
from wdro_viz.site import bundle, folder, plans, runtime, worker
from wdro_viz.topics import TITLES, load_page
from wdro_viz.visit import MENU, Site, arrival, respond
from wdro_viz.visit.state import HAD_TABLE, path_of
from wdro_viz.visit.wire import encode

_PLOTLY = "dist/plotly-cartesian.min.js"
_FROM_DISK = Markup(
    '<script>if (location.protocol === "file:") document.write("<p style=margin:3rem>This site needs a web server. '
    'In its folder, run <code>python3 -m http.server -b 127.0.0.1</code> and open http://127.0.0.1:8000")</script>'
)
_NOTICES = Path(__file__).with_name("notices.txt")


def _transport_plans(lesson: Lesson | None) -> bytes:
    """Those of every preset, and of every lesson's steps."""
    views = [
        (section, DEFAULT.changed(**settings))
        for page in TITLES
        for section in load_page(page).sections
        for settings in (section.presets.settings if section.presets else ())
    ]
    views += [
        (step.view, step.scenario(revealed))
        for each in filter(None, [lesson, *map(built_in, BUILT_IN)])
        for step in each.steps
        for revealed in (False, True)
        if step.page and step.view.presets
    ]
    with plans.recorded() as found:
        for section, scenario in views:
            section.scene(scenario)
    return json.dumps(found, separators=(",", ":")).encode()


def _first_answer(page: str, site: Site) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
    """The messages for a page's bare address, and the frames of its main slider."""
    messages = [each for each in respond(arrival(page, ""), site) if not each.get("is_draft")]
    board = messages[0]["board"]
    if not (board and board["reels"]):
        return messages, None
    request = {"state": messages[0]["state"], "events": [], "reel": next(iter(board["reels"]))}
    *_, frames = respond(request | {"drawn": board["signature"]}, site)
    return messages, frames if frames["frames"] else None


def _page(home: str, files: str, scripts: list[str], stored: dict[str, Any]) -> bytes:
    # Without these hints a browser would learn of each script only from the one before.
    hints = [Markup('<link rel="modulepreload" href="{}/{}">').format(files, name) for name in scripts]
    hints.append(Markup('<link rel="preload" href="{}/plotly/plotly.min.js" as="script">').format(files))
    data = Markup(encode(stored).decode().replace("<", "\\u003c"))
    answer = Markup('<script type="application/json" id="wv-stored">{}</script>').format(data)
    return web.bare_page(files, "site/host.js", home, Markup("\n").join([*hints, answer, _FROM_DISK]))


def site_files(lesson_file: bytes | None) -> dict[str, bytes]:
    """By path. All but the pages lie in one folder, which is named after its content."""
    lesson = None if lesson_file is None else read_lesson(lesson_file)
    site = Site("", lesson, is_published=True)
    extras = {worker.PLANS: _transport_plans(lesson)} | ({worker.LESSON: lesson_file} if lesson_file else {})
    python, assets = bundle.python_files(extras), web.files("site")
    assets["plotly/plotly.min.js"] = runtime.unpacked(runtime.PLOTLY, [_PLOTLY])[_PLOTLY]
    keeper, scripts = assets.pop("site/offline.js"), [name for name in assets if name.startswith("web/")]
    answers = {page: _first_answer(page, site) for page in MENU}
    assets |= python | {
        f"frames/{page}.json": encode(frames) for page, (_, frames) in answers.items() if frames
    }

    name = f"files-{web.fingerprint(assets)}"
    fetched = sum(len(content) for path, content in python.items() if not path.endswith(".js"))
    common = {"bytes": fetched, "parameters": [*LINKED, "v", HAD_TABLE]}
    pages = {
        path: _page(
            "../" if path else "./",
            name,
            scripts,
            common | {"messages": messages, "frames": frames and f"{name}/frames/{page}.json"},
        )
        for page, (messages, frames) in answers.items()
        for path in (path_of(page, site), f"{page}/")  # the home page has both
    }
    files = {f"{name}/{path}": content for path, content in assets.items()}
    listed = {
        "version": name,
        "pages": [f"./{path}" for path in pages],
        "files": [f"./{path}" for path in files],
    }
    return {
        **files,
        **{f"{path}index.html": content for path, content in pages.items()},
        "offline.js": f"const SITE = {json.dumps(listed)};\n".encode() + keeper,
        "notices.txt": _NOTICES.read_bytes(),
        ".nojekyll": b"",  # GitHub Pages then serves the files as they are
    }


def publish(target: Path, lesson_file: bytes | None = None) -> None:
    """Raises ValueError, with the cause, and then leaves `target` as it was."""
    folder.written_in(target)  # what can fail quickly goes first
    for download in (runtime.PYODIDE, runtime.NUMPY, runtime.PLOTLY):
        runtime.fetch(download)
    folder.write(target, site_files(lesson_file))
