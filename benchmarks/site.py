"""The published site beside the Streamlit app, each on a first visit with nothing cached."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from playwright.sync_api import Browser

from benchmarks.timing import Row
from tests import harness
from wdro_viz.site.publish import publish

REPEATS = 5
# Notes when the first chart has been painted, and when Python is live.
_WATCH = """(function look() {
  requestAnimationFrame(() => setTimeout(() => {
    if (document.querySelector('.js-plotly-plot .trace')) window.charted ??= performance.now();
    if (document.querySelector('.wv-app[data-live]')) window.live = performance.now();
    else if (!window.charted || document.querySelector('.wv-python')) look();
  }));
})()"""
_FETCHED = "performance.getEntriesByType('resource').filter((e) => e.startTime < charted).map((e) => e.name)"


def _first_visit(browser: Browser, url: str, until: str) -> tuple[float, float, list[str]]:
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.add_init_script(_WATCH)
        page.goto(url, wait_until="commit")
        page.wait_for_function(f"window.{until}", polling=200, timeout=90_000)
        return page.evaluate(f"[charted / 1e3, window.live / 1e3, {_FETCHED}]")


def _megabytes(paths: list[Path]) -> float:
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths if path.is_file()) / 1e6


def rows() -> Iterator[Row]:
    """A first visit to the published site, beside the first chart of the Streamlit app on a warm server"""
    with tempfile.TemporaryDirectory() as scratch:
        publish(folder := Path(scratch))
        with harness.serve_files(folder) as site, harness.serve() as app, harness.chromium() as browser:
            _first_visit(browser, app.url, "charted")
            visits = [
                (_first_visit(browser, site.url, "live"), _first_visit(browser, app.url, "charted"))
                for _ in range(REPEATS)
            ]
        early = [folder / "index.html", *(folder / urlsplit(url).path[1:] for url in visits[0][0][2])]
        beside = median(theirs[0] for _, theirs in visits)
        yield f"First chart, after {_megabytes(early):.1f} MB", median(ours[0] for ours, _ in visits), beside
        whole = _megabytes(list(folder.rglob("*")))
        yield f"Python is live; {whole:.1f} MB in all", median(ours[1] for ours, _ in visits), beside
