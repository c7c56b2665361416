"""The published site, served as plain files under a sub-path."""

import gzip
import json
import math
from pathlib import Path

import pytest

from tests import harness
from tests.browser import facts
from tests.browser.tab import WORDS, Tab
from wdro_viz import cli
from wdro_viz.topics import TITLES

pytestmark = pytest.mark.slow  # publishing alone takes half a minute

# Runs Python on the site's own interpreter and archive.
RUN = """async (source) => {
  const folder = new URL("../python/", document.querySelector("script[type=module]").src).href;
  const script = `onmessage = async ({ data: [folder, source] }) => {
    const [{ loadPyodide }, module] = [await import(folder + "pyodide.js"), await import(folder + "pyodide.asm.js")];
    const options = { indexURL: folder, stdLibURL: folder + "library.zip", createPyodideModule: module.default };
    const python = await loadPyodide(options);
    python.unpackArchive(await (await fetch(folder + "app.zip")).arrayBuffer(), "zip");
    try { postMessage(python.runPython(source)); } catch (error) { postMessage(error.message); }
  }`;
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
  worker.postMessage([folder, source]);
  return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
}"""
LESSON = """version = 1
title = "Mine"
[[step]]
title = "</script><img src=x> A drift of my own"
page = "shift"
say = "The features are {feature_distance} apart."
share = true
settings = { drift_right = 0.37, seed = 5 }
"""


def tolerance(name):
    """Training runs in single precision, and a simulation's choice among near ties is settled by rounding."""
    if name.startswith("networks/"):
        return {"rel_tol": 1e-3, "abs_tol": 1e-4}
    is_simulated = name.endswith(("_slope", "_at_most_data"))
    return {"rel_tol": 2e-3, "abs_tol": 1e-6} if is_simulated else {"rel_tol": 1e-6, "abs_tol": 1e-8}


@pytest.fixture
def published(visit, site):
    return lambda path="", **options: visit(path, base=site, **options)


def without_python(published):
    """A tab whose Python starts only when the function that comes with it is called."""
    tab, held = published(None), []
    tab.page.context.route("**/app.zip", lambda route: held.append(route))

    def release():
        while not held:
            tab.page.wait_for_timeout(50)
        held[0].continue_()
        harness.wait_for_python(tab.page)
        return tab.settle()

    return tab, release


def test_every_section_and_step_has_the_facts_of_the_full_app(published):
    start = "from wdro_viz.site.worker import Worker\nWorker('', print, print)\n"
    answer = published("lessons/").page.evaluate(
        RUN, start + Path(facts.__file__).read_text() + "all_facts()"
    )
    assert answer.startswith("["), answer
    (theirs, traces), (ours, _) = json.loads(answer), json.loads(facts.all_facts())
    assert theirs.keys() == ours.keys()
    # That step's model scores all but 0 everywhere, so rounding decides the sign.
    del ours["networks/training networks 6: minimax_test"]
    assert not {
        name: (value, theirs[name])
        for name, value in ours.items()
        if not math.isclose(value, theirs[name], **tolerance(name))
    }
    assert set(traces) <= {"scatter", "bar", "heatmap", "contour"}  # which the site's smaller plotly.js has


@pytest.mark.parametrize("page", [page for page in TITLES if page != "shift"])
def test_a_page_opens_before_python_as_it_does_in_the_full_app(published, visit, page):
    tab, _ = without_python(published)
    tab.open("" if page == "explore" else f"{page}/")
    assert tab.page.evaluate(WORDS) == visit(page).page.evaluate(WORDS)
    assert tab.overflow() == [0, 0]


@pytest.mark.firefox
def test_a_link_shows_what_it_shows_in_the_full_app(published, visit):
    query = "loss=typed&formula=abs(sin(3*z))&radius=0.07&n=37&order=2&seed=12"
    assert published(f"dual/?{query}").page.evaluate(WORDS) == visit(f"dual?{query}").page.evaluate(WORDS)


def test_the_radius_drags_while_python_starts_and_nothing_is_lost(published, visit):
    tab, release = without_python(published)
    first = tab.open("").headline
    assert tab.page.get_by_text("Starting Python").is_visible()
    tab.page.wait_for_selector(".wv-board[data-frames]")
    box = tab.slider("Radius").bounding_box()
    tab.mouse.click(box["x"] + 0.7 * box["width"], box["y"] + box["height"] / 2)
    radius = tab.slider("Radius").get_attribute("aria-valuetext")
    tab.page.wait_for_timeout(500)
    assert first != tab.headline == visit(f"?radius={radius}").headline
    opacity = "panel => getComputedStyle(panel.lastChild).opacity"
    assert tab.panel("line").evaluate(opacity) == "1"
    # The frames are those of the old loss, so now they must look out of date.
    tab.menu("Loss").select_option("hinge")
    tab.page.wait_for_timeout(600)
    assert tab.panel("line").evaluate(opacity) == "0.4"
    assert release().headline == visit(f"?radius={radius}&loss=hinge").headline
    assert not tab.page.get_by_role("progressbar").count()


def test_a_link_with_other_settings_shows_no_stored_numbers(published):
    tab, release = without_python(published)
    tab.page.goto(f"{tab.base}/?seed=1")
    tab.page.wait_for_timeout(1000)
    assert tab.page.locator(".wv-app").inner_text() == "Starting Python…"
    assert release().headline != published().headline


def test_the_menu_and_a_trackers_link_need_no_python(published):
    tab, _ = without_python(published)
    first = tab.open("explore/?fbclid=abc").headline
    tab.unfold("Dual")
    with tab.page.expect_navigation():
        tab.page.get_by_role("link", name="Dual").click()
    assert tab.settle().page.title() == "Dual · wdro-viz"
    tab.page.go_back()
    assert tab.settle().headline == first


@pytest.mark.parametrize("file", ["pyodide.asm.wasm", "library.zip", "app.zip"])
def test_a_download_that_fails_says_so_and_can_be_tried_again(published, file):
    tab = published(None)
    tab.page.context.route(f"**/{file}", lambda route: route.abort(), times=1)
    tab.page.goto(f"{tab.base}/?radius=0.2")
    tab.page.get_by_text("Python could not start").wait_for()
    assert "Moving the data by 0.2" in tab.click("Try again").headline
    tab.problems.clear()  # the worker's error


@pytest.mark.firefox
def test_long_work_gives_way_to_the_next_change(published):
    tab = published("networks/?section=convergence")
    harness.wait_for_python(tab.page)
    tab.page.get_by_role("button", name="Run").click()
    tab.page.get_by_role("progressbar").wait_for()
    tab.page.get_by_role("link", name="Explore").click()
    tab.page.get_by_text("Moving the data by").wait_for()
    # The experiment takes a quarter of a minute. Had it been finished, its result would now be there at once.
    tab.settle().page.go_back()
    tab.page.wait_for_function("document.querySelector('.wv-python progress:not([hidden])')?.value > 0.1")
    assert tab.page.get_by_role("progressbar").evaluate("bar => bar.value") < 0.9


def test_pages_are_folders_in_links_in_the_history_and_in_the_qr_code(published):
    tab = published()
    harness.wait_for_python(tab.page)
    tab.click("Dual", "link").slider("Radius").press("ArrowRight")
    headline = tab.settle().headline
    assert tab.url.startswith(f"{tab.base}/dual/?")
    link = tab.click("Share").page.get_by_role("dialog").locator("code").inner_text()
    assert tab.page.get_by_alt_text("QR code").evaluate("image => image.naturalWidth") > 100
    assert link.startswith(f"{tab.base}/dual/?v=1") and published(link).headline == headline
    assert "wv.worst_case" in tab.press("Escape").click("Python").page.get_by_role("dialog").inner_text()
    for _ in range(2):
        tab.page.go_back()
    assert "Moving the data" in tab.settle().headline
    tab.page.go_forward()
    assert tab.settle().page.title() == "Dual · wdro-viz"


def test_points_are_dragged_and_a_chart_is_saved(published, four_points):
    tab = published(f"adversary/?{four_points}")
    before = tab.link["points"]
    tab.drag(*tab.points("line", "sample")[0], 40)
    assert tab.link["points"] != before
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG"), ("HTML", b"<!doctype")):
        tab.panel("line").get_by_role("button", name="Save chart").click()
        with tab.page.expect_download() as saved:
            tab.panel("line").get_by_role("button", name=kind).click()
        assert Path(saved.value.path()).read_bytes().startswith(start)


def test_what_needs_the_full_app_says_so_and_leaves_a_way_on(published, visit):
    tab = published("shift/?seed=3")
    assert "install wdro-viz" in tab.panel("fault").inner_text()
    assert tab.click("Back to the preset").headline == visit("shift").headline
    assert tab.page.get_by_text("need the full app").is_visible() and not tab.slider("Shift right").count()
    assert tab.pick("Drift", "Gapminder").headline == visit("shift?drift=gapminder").headline
    tab.click("Explore", "link").click("New sample").click("Domain shift", "link")
    assert tab.headline == visit("shift?drift=gapminder").headline and tab.link["seed"] == "0"
    tab.click("Adversary", "link").click("More").click("Your own table")
    dialog = tab.page.get_by_role("dialog")
    assert "needs the full app" in dialog.inner_text()
    dialog.get_by_role("textbox").first.click()
    tab.keyboard.insert_text("0.5\n1.5\n-0.25\n0.75\n")
    assert tab.press("Control+Enter", "Escape").link["points"] == "0.5 1.5 -0.25 0.75"


def test_a_phone_gets_the_chart_and_the_radius_on_its_first_screen(published):
    tab = published(size=(390, 760), has_touch=True, is_mobile=True)
    harness.wait_for_python(tab.page)
    box, before = tab.slider("Radius").bounding_box(), tab.settle().headline
    assert box["y"] + box["height"] < 760 and tab.overflow()[0] == 0
    tab.page.touchscreen.tap(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
    assert tab.settle().headline != before


def test_after_one_visit_it_works_with_no_server(visit, site_folder):
    with harness.serve_files(site_folder) as server:
        tab = visit(base=f"{server.url}/a%20course/wdro")
        tab.page.wait_for_function("navigator.serviceWorker.controller")
    tab.page.context.new_cdp_session(tab.page).send("Network.clearBrowserCache")
    assert (
        tab.open("learning?dataset=iris&radius=0.2").headline
        == visit("learning?dataset=iris&radius=0.2").headline
    )


def test_the_site_is_small(site_folder):
    files = [path for path in site_folder.rglob("*") if path.is_file()]
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) < 15e6


@pytest.mark.usefixtures("site_folder")
def test_a_site_opens_on_its_own_lesson_and_shows_a_new_publishing(visit, tmp_path):
    (lesson := tmp_path / "mine.toml").write_text(LESSON)
    cli.publish([str(tmp_path / "site"), "--lesson", str(lesson)])
    with harness.serve_files(tmp_path / "site") as server:
        tab = visit(base=(base := server.url))
        assert "</script><img src=x> A drift of my own" in tab.bar.inner_text()
        tab.page.get_by_alt_text("QR code").wait_for()
        assert tab.page.locator(".wv-invitation").inner_text().strip() == f"{base}/"
        said = tab.bar.inner_text()
        tab.page.wait_for_function("navigator.serviceWorker.controller")
        tab.page.reload()  # now a link with settings, so Python computes it
        assert tab.settle().bar.inner_text() == said
        cli.publish([str(tmp_path / "site")])
        later = Tab(tab.page.context.new_page(), base)
        assert "Moving the data" in later.open("").pick("Loss", "Hinge").headline
        tab.page.get_by_role("button", name="Save chart").first.click()
        with tab.page.expect_download() as saved:
            tab.page.get_by_role("button", name="HTML").click()
        assert "plotly.js" in Path(saved.value.path()).read_text()
