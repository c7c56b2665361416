"""A private server on loopback and a headless browser, for benchmarks, browser tests and pictures."""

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

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

ROOT = Path(__file__).parent.parent
APP = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))

_PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox", "firefox-esr"],
}
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_SETTLED = """() => document.querySelector('.wv-app')?.dataset.settled === 'true'
    && !document.querySelector('.wv-waiting:not([hidden]), .wv-stale')
    && [...document.querySelectorAll('.wv-plot')].every(plot => {
        const stage = plot.parentNode, size = plot._fullLayout;
        return stage.clientHeight < 20 || (plot.dataset.drawn === 'true'
            && size.width === stage.clientWidth && size.height === stage.clientHeight);
    })"""


def find_browser(engine: str) -> str | None:
    """The browser that $CHROMIUM or $FIREFOX names, or one on the PATH."""
    named = os.environ.get(engine.upper())
    return next(filter(None, map(shutil.which, [named] if named else _PROGRAMS[engine])), None)


def launch(playwright: Playwright, engine: str) -> Browser:
    if engine == "firefox":
        return playwright.firefox.launch(channel="moz-firefox", executable_path=find_browser(engine))
    return playwright.chromium.launch(executable_path=find_browser(engine), args=_QUIET)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright, "chromium")


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}"


@contextmanager
def _listening(command: Sequence[str], port: int, folder: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.01)
            yield Server(port, process.pid, Path(log.name))
        finally:
            process.kill()
            process.wait()


def serve(command: Sequence[str] = APP, folder: Path = ROOT) -> AbstractContextManager[Server]:
    """Run a Streamlit command in `folder` on a free port, from when it listens until the block ends."""
    port = free_port()
    return _listening([*command, "--server.port", str(port), "--server.headless", "true"], port, folder)


def serve_files(folder: Path) -> AbstractContextManager[Server]:
    """A plain static host."""
    port = free_port()
    return _listening([sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)], port, folder)


def wait_for_python(page: Page) -> None:
    """Until a published site's Python has started."""
    page.wait_for_selector('.wv-app[data-live="true"]', state="attached", timeout=90_000)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def settle(page: Page) -> None:
    """Wait until Python has finished and every panel is drawn."""
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_function(_SETTLED, timeout=90_000)
