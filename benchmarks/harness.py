"""A private server on loopback and a headless Chromium, for benchmarks, browser tests and pictures."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
APP = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_SETTLED = """() => document.querySelector('.stApp')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('.wv-panel, .wv-glossary')
    && !document.querySelector('.wv-waiting:not([hidden]), .wv-stale, .wv-board[aria-busy=true]')
    && [...document.querySelectorAll('.wv-figure:not([hidden])')].every(f => f.querySelector('.main-svg'))"""


def find_chromium() -> str | None:
    """The browser that $CHROMIUM names, or one on the PATH."""
    names = (
        [os.environ["CHROMIUM"]]
        if "CHROMIUM" in os.environ
        else ["chromium", "chromium-browser", "google-chrome"]
    )
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}"


@contextmanager
def serve(command: Sequence[str] = APP, folder: Path = ROOT) -> Iterator[Server]:
    """Run a Streamlit command in `folder` on a free port, from when it listens until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "log").open("w") as log:
        options = ["--server.port", str(port), "--server.headless", "true"]
        process = subprocess.Popen([*command, *options], cwd=folder, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while not _is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.01)
            yield Server(port, process.pid, Path(log.name))
        finally:
            process.kill()
            process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def settle(page: Page) -> None:
    """Wait until Python has finished and every panel is drawn."""
    for _ in range(2):
        page.wait_for_timeout(150)
        page.wait_for_function(_SETTLED, timeout=90_000)


def serve_stock(name: str) -> AbstractContextManager[Server]:
    """One of the stock Streamlit pages that the app is measured against."""
    return serve([sys.executable, "-m", "streamlit", "run", f"{name}.py"], ROOT / "benchmarks" / "stock")
