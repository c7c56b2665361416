import os
from urllib.parse import parse_qsl, urlsplit

import pytest

from benchmarks import harness


class Tab:
    """A page of the app, with the few moves that the tests share."""

    def __init__(self, page, base):
        self.page, self.base, self.problems = page, base, []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._check_request)

    def _check_request(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "localhost":
            self.problems.append(f"outside request: {request.url}")

    def open(self, path):
        self.page.goto(path if "://" in path else f"{self.base}/{path}")
        return self.settle()

    def settle(self):
        harness.settle(self.page)
        assert not self.page.get_by_test_id("stException").count()
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def panel(self, name):
        return self.page.locator(f'[data-panel="{name}"]')

    def plot(self, name):
        return self.panel(name).locator(".js-plotly-plot")

    def slider(self, name):
        return self.page.get_by_role("slider", name=name)

    @property
    def headline(self):
        return " ".join(self.panel("headline").inner_text().split())

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def handle(self, panel, index):
        """Where on the screen a draggable marker is."""
        return self.plot(panel).evaluate(
            """(plot, index) => {
                const trace = plot.data.find(trace => trace.meta?.drag), box = plot.getBoundingClientRect();
                const { xaxis, yaxis } = plot._fullLayout;
                return [box.left + xaxis._offset + xaxis.l2p(trace.x[index]),
                        box.top + yaxis._offset + yaxis.l2p(trace.y[index]), xaxis.l2p(1) - xaxis.l2p(0)];
            }""",
            index,
        )

    def drag(self, x, y, right, down=0):
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=6)
        self.page.mouse.up()
        self.page.wait_for_timeout(300)
        return self.settle()

    def overflow(self):
        """How far the page can scroll: across, and down."""
        main = self.page.get_by_test_id("stMain")
        return main.evaluate("e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]")


@pytest.fixture(scope="session")
def browser():
    if harness.find_chromium() is None:
        reason = "Chromium is not on the PATH. Install it, or name a browser in $CHROMIUM."
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with harness.serve() as server:
        yield server
        log = server.log.read_text()
    assert "Traceback" not in log
    assert "Warning" not in log


@pytest.fixture
def visit(browser, server):
    """Open a path as a new visitor. The test fails on a script error or a request that leaves the machine."""
    tabs = []

    def visit(path="", size=(1280, 720), base=server.url, **options):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        tabs.append(Tab(context.new_page(), base))
        return tabs[-1].open(path)

    yield visit
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture
def four_points():
    return "loss=typed&formula=z>=0.8&low=0&high=1&points=0.1+0.3+0.5+0.7&radius=0.05"
