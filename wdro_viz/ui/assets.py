"""Serve the browser's files, compressed once and cached for good: their folder's name changes when they do."""

import gzip
import hashlib
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wdro_viz.figures.theme import CONCEPTS

_PACKAGE = Path(__file__).parent.parent
_FOLDER = "wdro-files"
_PLOTLY = "plotly/plotly.min.js"


def _concept_colours() -> str:
    return "".join(
        f".wv-c-{name}{{color:rgb{style.light}}}[data-wv-dark=true] .wv-c-{name}{{color:rgb{style.dark}}}"
        for name, style in CONCEPTS.items()
    )


@cache
def _ours() -> dict[str, bytes]:
    scripts = [*sorted(_PACKAGE.glob("web/*.js")), _PACKAGE / "ui" / "host.js"]
    sheets = [*sorted(_PACKAGE.glob("web/*.css")), _PACKAGE / "ui" / "host.css"]
    styles = b"".join(path.read_bytes() for path in sheets) + _concept_colours().encode()
    return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in scripts} | {"all.css": styles}


@cache
def _version() -> str:
    return hashlib.sha256(repr((_ours(), distribution("plotly").version)).encode()).hexdigest()[:10]


def loader() -> str:
    """The script that fetches the rest."""
    script = (_PACKAGE / "ui" / "loader.js").read_text(encoding="utf-8")
    return script.replace("$FILES", f"{_FOLDER}/{_version()}")


def _content(name: str) -> bytes:
    if name == _PLOTLY:
        return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()
    return _ours()[name]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_content(name), 4)


def _serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name != _PLOTLY and name not in _ours():
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(_content(name), headers=headers, media_type=kind)
    return Response(_compressed(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)


# Any prefix, so that the files are found under Streamlit's base path too.
ROUTES = [Route(f"/{{prefix:path}}{_FOLDER}/{{version}}/{{name:path}}", _serve)]
