"""The app in Chromium beside a stock Streamlit page, timed inside the page from the user's action to the paint."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Locator, Page

from benchmarks.stock import serve_stock
from benchmarks.timing import Row
from tests import harness
from wdro_viz.core.types import ignore_progress
from wdro_viz.figures.chart import Chart
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import TITLES, load_page
from wdro_viz.views.page import Section

REPEATS = 11

# Resolves to the milliseconds from the last input event to the first new picture and to the finished page,
# and the number of frames in between on which the main chart was blank.
_WATCH = """(stock) => {
  const picture = () => stock ? document.querySelector('.js-line')?.getAttribute('d')
                              : document.querySelector('.wv-board').dataset.painted;
  const before = picture(), unfinished = '.wv-stale, .wv-app[data-settled=false]';
  let began = performance.now(), first = 0, blank = 0;
  const events = new AbortController();
  for (const name of ['pointerdown', 'pointerup', 'change', 'click'])
    addEventListener(name, () => first || (began = performance.now()), { capture: true, signal: events.signal });
  let painted;
  const shown = new Promise((resolve) => (painted = resolve));
  window.watched = new Promise((resolve) => {
    const look = () => requestAnimationFrame(() => setTimeout(() => {
      const now = performance.now() - began;
      blank += !document.querySelector('.js-plotly-plot .trace');
      if (!first && picture() && picture() !== before) painted((first = now));
      if ((first && !document.querySelector(unfinished)) || (!first && now > 5000)) {
        events.abort();
        resolve([first, now, blank]);
      } else look();
    }));
    look();
  });
  window.watched.first = shown;
}"""
_NUDGE = """(input) => {
  input.value = (Number(input.value) + 1 + Math.floor(input.max / 20)) % (Number(input.max) + 1);
  for (const name of ['input', 'change']) input.dispatchEvent(new Event(name, { bubbles: true }));
}"""
_SCRUB = """async (input) => {
  const plot = document.querySelector('.js-plotly-plot'), began = performance.now();
  let drawn = 0, step = 1;
  for (const name of ['plotly_react', 'plotly_animatingframe']) plot.on(name, () => drawn++);
  while (performance.now() - began < 3000) {
    step = input.value === input.max ? -1 : input.value === '0' ? 1 : step;
    input.value = Number(input.value) + step;
    input.dispatchEvent(new Event('input'));
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - began) / drawn;
}"""


def _timed(page: Page, action: Callable[[], object], stock: bool = False) -> tuple[float, float, int]:
    page.evaluate(_WATCH, stock)
    action()
    first, last, blank = page.evaluate("window.watched")
    page.wait_for_timeout(400) if stock else harness.settle(page)
    return first / 1e3, last / 1e3, blank


def _open(browser: Browser, url: str, height: int = 720) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": height})
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .trace", state="attached", timeout=90_000)
    return page


def _stock_move(page: Page, turn: int) -> float:
    thumb = page.get_by_role("slider").locator("..").bounding_box()
    page.mouse.move(thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2)
    page.mouse.down()
    page.mouse.move(300 + 61 * turn, thumb["y"], steps=2)
    page.wait_for_timeout(50)
    return _timed(page, page.mouse.up, stock=True)[0]


def radius_to_repaint() -> Iterator[Row]:
    """A change of ϱ to the repainted main chart on the home page, beside the stock page: median of 11"""
    with harness.chromium() as browser, harness.serve() as app, serve_stock("tiny") as stock:
        tiny, cold, warm = (_open(browser, url) for url in (stock.url, app.url, f"{app.url}/?seed=1"))
        warm.get_by_role("slider", name="Radius").hover()
        warm.wait_for_selector(".wv-board[data-frames]")
        floor, timings = [], {cold: [], warm: []}
        for turn in range(REPEATS):
            floor.append(_stock_move(tiny, turn))
            for page, found in timings.items():
                found.append(
                    _timed(page, partial(page.get_by_role("slider", name="Radius").evaluate, _NUDGE))
                )
        for label, page in (("through Python, before frames arrive", cold), ("from frames", warm)):
            firsts, _, blanks = zip(*timings[page], strict=True)
            yield f"{label} ({sum(blanks)} blank frames)", median(firsts), median(floor)


def sudden_drag() -> Iterator[Row]:
    """From reaching the radius slider and at once moving it, to a new picture, beside the stock page: median of 11"""
    with harness.chromium() as browser, harness.serve() as app, serve_stock("tiny") as stock:
        tiny, page = _open(browser, stock.url), _open(browser, app.url)
        floor, firsts = [], []
        for turn in range(REPEATS):
            floor.append(_stock_move(tiny, turn))
            page.get_by_role("button", name="New sample").click()  # so that there are no frames
            harness.settle(page)
            track = page.get_by_role("slider", name="Radius").bounding_box()
            page.evaluate(_WATCH, False)
            page.mouse.move(
                track["x"] + track["width"] * (0.25, 0.7)[turn % 2], track["y"] + track["height"] / 2
            )
            page.mouse.down()
            firsts.append(page.evaluate("window.watched.first") / 1e3)
            page.mouse.up()
            harness.settle(page)
        yield "the first move", median(firsts), median(floor)
        yield "the very first, on a server that has just started", firsts[0], median(floor)
        yield "the slowest", max(firsts), max(floor)


def first_openings() -> Iterator[Row]:
    """Opening each page from the menu on a new server, to its leading chart, beside the stock page's repaint"""
    with harness.chromium() as browser, harness.serve() as app, serve_stock("tiny") as stock:
        tiny, page = _open(browser, stock.url), _open(browser, app.url)
        floor = median(_stock_move(tiny, turn) for turn in range(REPEATS))
        for key in list(TITLES)[1:]:
            page.evaluate(_WATCH, False)
            page.locator(f'nav a[data-key="{key}"]').dispatch_event("click")
            first, last, _ = page.evaluate("window.watched")
            harness.settle(page)
            yield f"{TITLES[key]} (last panel after {last:,.0f} ms)", first / 1e3, floor


def dragging() -> Iterator[Row]:
    """Time between chart updates during a drag, beside the 20 ms of 50 updates a second"""
    with harness.chromium() as browser, harness.serve() as app:
        for path, name in (
            ("", "Radius"),
            ("adversary", "Radius"),
            ("dual", "Price"),
            ("?loss=welsch&order=2", "Radius"),
            ("networks", "Training step"),
            ("decisions?section=samples", "Sample size"),
        ):
            page = _open(browser, f"{app.url}/{path}")
            slider = page.get_by_role("slider", name=name)
            slider.hover()
            page.wait_for_selector(".wv-board[data-frames]")
            harness.settle(page)
            interval = slider.evaluate(_SCRUB) / 1e3
            yield f"/{path}: {1 / interval:.0f} updates a second", interval, 1 / 50
            page.close()


def _action(control: Locator) -> Callable[[], object]:
    """One change of a control; for a menu, the last click."""
    if control.get_by_role("slider").count():
        return partial(control.get_by_role("slider").evaluate, _NUDGE)
    if control.get_by_role("combobox").count():
        control.get_by_role("combobox").click()
        return control.locator("option:not(:checked)").first.click
    return control.click


def _each_control(page: Page) -> Iterator[tuple[str, float, float]]:
    controls = "[aria-label=Controls] > "
    changeable = ":is(button, :has([type=range], select, [type=checkbox]))"
    keys = page.locator(controls + changeable).evaluate_all("all => all.map(e => e.dataset.key)")
    for key in keys:
        control = page.locator(f'{controls}[data-key="{key}"]')
        if key not in ("tour", "more", "step", "reset") and control.count():
            first, last, _ = _timed(page, _action(control))
            if first:  # else the control had nothing to change, as when λ is already λ*
                yield key, first, last


def _opens_on_a_chart(section: Section) -> bool:
    return any(
        isinstance(panel, Chart) for panel in section.parts[0](DEFAULT, ignore_progress).panels.values()
    )


def every_control() -> Iterator[Row]:
    """Every control of every section, each changed once, beside the stock page: the median and the slowest"""
    with harness.chromium() as browser, harness.serve() as app, serve_stock("tiny") as stock:
        tiny = _open(browser, stock.url)
        floor = median(_stock_move(tiny, turn) for turn in range(REPEATS))
        for key, title in TITLES.items():
            timings = []
            for section in filter(_opens_on_a_chart, load_page(key).sections):
                page = _open(browser, f"{app.url}/{key}?section={section.key}")
                harness.settle(page)
                for more in page.get_by_role("button", name="More", exact=True).all():
                    more.click()
                    harness.settle(page)
                timings += _each_control(page)
                page.close()
            slowest, slowest_whole = (max(timings, key=lambda timing, at=at: timing[at]) for at in (1, 2))
            yield (
                f"{title}: median of {len(timings)}, to the leading chart",
                median(t[1] for t in timings),
                floor,
            )
            yield f"{title}: slowest to the leading chart ({slowest[0]})", slowest[1], floor
            yield f"{title}: slowest to the last panel ({slowest_whole[0]})", slowest_whole[2], floor


def start_up() -> Iterator[Row]:
    """From starting the server to the first chart, beside the stock page: median of 5"""

    def timed(server: AbstractContextManager[harness.Server]) -> float:
        began = time.perf_counter()
        with server as running:
            page = _open(browser, running.url)
            elapsed = time.perf_counter() - began
            page.close()
        return elapsed

    with harness.chromium() as browser:
        ours, theirs = zip(
            *((timed(harness.serve()), timed(serve_stock("tiny"))) for _ in range(5)), strict=True
        )
    yield "start to first chart", median(ours), median(theirs)
