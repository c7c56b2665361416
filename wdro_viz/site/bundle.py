"""The Python that a browser runs: Pyodide, and one archive of NumPy, this package and what it imports."""

import re
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from pathlib import Path

from wdro_viz.site import runtime

_PACKAGE = Path(__file__).parent.parent
_LIBRARIES = ("cachetools", "latex2mathml", "markupsafe", "segno", "tomli-w")
_OF_LIBRARIES = re.compile(r".*\.(py|txt)|.*/METADATA|.*/(LICEN[CS]E|licenses/).*")
_OF_PLOTLY = re.compile(r"plotly/package_data/datasets/.*\.csv\.gz|plotly-.*/(METADATA|licenses/.*)")
_OF_NUMPY = re.compile(
    r"(?!.*/(tests|testing|f2py|fft|_pyinstaller)/|.*_tests\.cpython).*\.(py|so)|.*/licenses/.*"
)
# The largest parts of the standard library that neither Pyodide nor any page imports.
_UNUSED = re.compile(
    r"(_pydatetime|_pydecimal|_pyio|_pyrepl|doctest|encodings/(cp|mac_|iso8859_)\w+(?<!cp437)|imaplib|mailbox"
    r"|multiprocessing|optparse|pdb|pickletools|pydoc\w*|smtplib|unittest|wsgiref|xmlrpc)[./].*"
)
# Some hosts do not know that .mjs is JavaScript.
_OF_PYODIDE = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
}


def _installed(name: str, wanted: re.Pattern[str]) -> Iterator[tuple[str, bytes]]:
    for file in distribution(name).files or ():
        if wanted.fullmatch(file.as_posix()) and ".." not in file.parts:
            yield file.as_posix(), file.read_binary()


def _sources() -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(runtime.fetch(runtime.NUMPY)) as wheel:
        yield from ((name, wheel.read(name)) for name in wheel.namelist() if _OF_NUMPY.fullmatch(name))
    for name in _LIBRARIES:
        yield from _installed(name, _OF_LIBRARIES)
    yield from _installed("plotly", _OF_PLOTLY)
    for path in sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.glob("lessons/*.toml")]):
        yield path.relative_to(_PACKAGE.parent).as_posix(), path.read_bytes()


def _write_archive(path: Path, contents: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


def python_files(extras: Mapping[str, bytes]) -> dict[str, bytes]:
    """By path in the site, with `extras` in the archive. It is all compiled now, so no visitor waits for that."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in runtime.unpacked(runtime.PYODIDE, [*_OF_PYODIDE, "python_stdlib.zip"]).items():
            (folder / name).write_bytes(content)
        with zipfile.ZipFile(folder / "python_stdlib.zip") as library:
            used = {name: library.read(name) for name in library.namelist() if not _UNUSED.fullmatch(name)}
        _write_archive(folder / "library.sources", used)
        _write_archive(folder / "app.sources", {**dict(_sources()), **extras})
        runtime.run(
            "node", [str(_PACKAGE / "site" / "compile.mjs")], folder, "The Python could not be compiled."
        )
        names = _OF_PYODIDE | {"library.zip": "library.zip", "app.zip": "app.zip"}
        return {f"python/{new}": (folder / name).read_bytes() for name, new in names.items()}
