"""The browser's files, as every host serves them. `bare/` is the page of a host that is not Streamlit."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

from markupsafe import Markup

from wdro_viz.figures.theme import CONCEPTS

_FOLDER = Path(__file__).parent
_PACKAGE = _FOLDER.parent


def _concept_colours() -> str:
    return "".join(
        f".wv-c-{name}{{color:rgb{style.light}}}[data-wv-dark=true] .wv-c-{name}{{color:rgb{style.dark}}}"
        for name, style in CONCEPTS.items()
    )


def _installed(package: str, pattern: str) -> bytes:
    return next(Path(str(distribution(package).locate_file(package))).glob(pattern)).read_bytes()


def files(host: str) -> dict[str, bytes]:
    """By path: the scripts and one style sheet, with those in the folder `host`; plotly.js; and the typeface."""
    scripts = [*_FOLDER.glob("**/*.js"), *(_PACKAGE / host).glob("*.js")]
    sheets = [*sorted(_FOLDER.glob("*.css")), *sorted((_PACKAGE / host).glob("*.css"))]
    return {
        **{path.relative_to(_PACKAGE).as_posix(): path.read_bytes() for path in sorted(scripts)},
        "all.css": b"".join(path.read_bytes() for path in sheets) + _concept_colours().encode(),
        "bare.css": (_FOLDER / "bare" / "page.css").read_bytes(),
        "plotly/plotly.min.js": _installed("plotly", "package_data/plotly.min.js"),
        **{
            f"fonts/{style}.woff2": _installed("streamlit", f"static/**/SourceSansVF-{style}*.woff2")
            for style in ("Upright", "Italic")
        },
    }


def fingerprint(contents: Mapping[str, bytes]) -> str:
    """For a folder's name. It changes when the files do, so a browser can keep them for good."""
    digest = hashlib.sha256()
    for name, content in contents.items():
        digest.update(name.encode())
        digest.update(content)
    return digest.hexdigest()[:10]


def bare_page(folder: str, script: str, home: str = "./", extra: str = "") -> bytes:
    """A page that runs `script` from the `files` in `folder`. Both are relative to `home`."""
    template = Markup((_FOLDER / "bare" / "page.html").read_text(encoding="utf-8"))
    return template.format(folder=folder, script=script, home=home, extra=extra).encode()
