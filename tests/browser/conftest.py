import os
import shutil
from contextlib import closing, contextmanager
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

pytest.register_assert_rewrite("tests.browser.tab")

from tests import harness  # noqa: E402
from tests.browser.line import Line  # noqa: E402
from tests.browser.tab import Tab  # noqa: E402
from wdro_viz import cli  # noqa: E402


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("engine", ["chromium", "firefox"])


@pytest.fixture
def engine():
    return "chromium"


@pytest.fixture(scope="session")
def launch():
    with sync_playwright() as playwright:
        yield cache(lambda engine: harness.launch(playwright, engine))


@pytest.fixture
def browser(launch, engine):
    if harness.find_browser(engine) is None:
        reason = f"{engine.title()} is not on the PATH. Install it, or name it in ${engine.upper()}."
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return launch(engine)


@contextmanager
def quiet_server(*options):
    with harness.serve([*harness.APP, *options]) as server:
        yield server
        log = server.log.read_text()
    assert "Traceback" not in log
    assert "Warning" not in log


@pytest.fixture(scope="session")
def server():
    with quiet_server() as server:
        yield server


@pytest.fixture(scope="session")
def forgetful_server():
    """It drops a visitor's session the moment that the connection goes, as any does after two minutes."""
    with quiet_server("--server.disconnectedSessionTTL", "0") as server:
        yield server


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """A web root, with the published site two folders down."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Publishing needs Node.js.")
    root = tmp_path_factory.mktemp("www")
    cli.publish([str(root / "a course" / "wdro")])
    return root


@pytest.fixture(scope="session")
def site(site_folder):
    """The address of the published site."""
    with harness.serve_files(site_folder) as server:
        yield f"{server.url}/a%20course/wdro"


@pytest.fixture
def line(server):
    with closing(Line(server.port)) as line:
        yield line


@pytest.fixture
def visit(browser, server):
    """Open a path as a new visitor. The test fails on a script error or a request that leaves the machine."""
    tabs = []

    def visit(path="", size=(1280, 720), base=server.url, **options):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        tabs.append(Tab(context.new_page(), base))
        return tabs[-1] if path is None else tabs[-1].open(path)

    yield visit
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture
def four_points():
    return "loss=typed&formula=z>=0.8&low=0&high=1&points=0.1+0.3+0.5+0.7&radius=0.05"
