"""Serve the browser's files, compressed once and cached for good: their folder's name changes when they do."""

import gzip
from functools import cache
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wdro_viz import web

_STEM = "wdro-files"
_KINDS = {".css": "text/css", ".js": "text/javascript", ".woff2": "font/woff2"}


@cache
def _files() -> dict[str, bytes]:
    return web.files("ui")


@cache
def folder() -> str:
    return f"{_STEM}/{web.fingerprint(_files())}"


def loader() -> str:
    """The script that fetches the rest."""
    return _files()["ui/loader.js"].decode().replace("$FILES", folder())


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_files()[name], 4)


def _serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _files():
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    kind = _KINDS[PurePath(name).suffix]
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(_files()[name], headers=headers, media_type=kind)
    return Response(_compressed(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)


# Any prefix, so that the files are found under Streamlit's base path too.
ROUTES = [Route(f"/{{prefix:path}}{_STEM}/{{version}}/{{name:path}}", _serve)]
