"""The pinned Pyodide, NumPy and plotly.js: fetched by npm and pip, checked, and kept for next time."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

_PATIENCE = 600  # seconds


class Download(NamedTuple):
    title: str
    file: str
    sha256: str
    client: str
    arguments: str  # which make the client save `file` in the current folder


PYODIDE = Download(
    "Pyodide 314.0.8",
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "npm",
    "pack pyodide@314.0.8 --ignore-scripts --fetch-retries=0",
)
# For its build without maps and 3-D, which starts in half the time of the one in plotly's wheel.
PLOTLY = Download(
    "plotly.js 4.4.0",
    "plotly.js-4.4.0.tgz",
    "5d3a8e02b8124c4b392399e70b2e075d74c1ce05d4501833aeb2a39216c78bd4",
    "npm",
    "pack plotly.js@4.4.0 --ignore-scripts --fetch-retries=0",
)
NUMPY = Download(
    "NumPy 2.6.0",
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pip",
    "download numpy==2.6.0 --platform pyemscripten_2026_0_wasm32 --python-version 3.14 --only-binary=:all: "
    "--no-deps --retries 1 --disable-pip-version-check",
)


def run(program: str, arguments: list[str], folder: Path, failure: str) -> None:
    """Run npm, node or pip. If that fails, a ValueError says `failure`, and then the program's own last words."""
    if program == "pip":
        command = [sys.executable, "-m", "pip"]
    elif found := shutil.which(program):
        command = [found]
    else:
        raise ValueError(f"{program} is not on the PATH. Install Node.js 18 or later, which brings it.")
    try:
        done = subprocess.run(command + arguments, cwd=folder, capture_output=True, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        raise ValueError(f"{failure} {program} had not finished after {_PATIENCE} seconds.") from None
    if done.returncode:
        said = [line[:200] for line in done.stderr.decode(errors="replace").splitlines() if line.strip()]
        raise ValueError("\n  ".join([f"{failure} {program} said:", *said[-6:]]))


def _is_intact(path: Path, wanted: Download) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == wanted.sha256


def fetch(wanted: Download) -> Path:
    kept = user_cache_path("wdro-viz", appauthor=False, ensure_exists=True) / wanted.file
    if _is_intact(kept, wanted):
        return kept
    print(f"Fetching {wanted.title} with {wanted.client}…", flush=True)
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        failure = f"{wanted.title} could not be fetched. The first publishing needs a network."
        run(wanted.client, wanted.arguments.split(), Path(scratch), failure)
        if not _is_intact(fetched := Path(scratch, wanted.file), wanted):
            raise ValueError(
                f"The {wanted.title} that {wanted.client} fetched has the wrong hash, so it is not used."
            )
        return fetched.replace(kept)


def unpacked(wanted: Download, names: Collection[str]) -> dict[str, bytes]:
    """Some files of an npm package."""
    with tarfile.open(fetch(wanted)) as package:
        return {name: package.extractfile(f"package/{name}").read() for name in names}  # type: ignore[union-attr]
