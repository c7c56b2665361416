"""Every page: it fits, it is accessible, and it opens from a link."""

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks import harness
from wdro_viz.views import TITLES, load_page

PATHS = [
    f"{'' if page == 'explore' else page}?section={s.key}"
    for page in TITLES
    for s in load_page(page).sections
]
CLIPPED = """() => [...document.querySelectorAll('.wv-figure:not([hidden]) .wv-stage, .wv-card:not([hidden])')]
    .filter(e => e.getBoundingClientRect().bottom > innerHeight + 1
        || (e.matches('.wv-card') ? e.scrollHeight > e.clientHeight + 2 : e.clientHeight < 90))
    .map(e => e.closest('.wv-panel').dataset.panel)"""


def serious_faults(tab):
    found = Axe().run(tab.page, context=".wv-board, .wv-slider, .wv-lesson, .wv-aside, .wv-glossary")
    faults = (fault for fault in found.response["violations"] if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], fault["nodes"][0]["html"][:200]) for fault in faults]


@pytest.mark.parametrize("path", PATHS)
def test_a_section_fits_every_screen(visit, path):
    tab = visit(path)
    assert not tab.page.locator(".wv-fault").count()
    assert (tab.overflow(), tab.page.evaluate(CLIPPED)) == ([0, 0], [])
    assert serious_faults(tab) == []
    for stage in tab.page.locator(".wv-figure:visible").get_by_role("img").all():
        assert len(stage.get_attribute("aria-label")) > 20

    tab.page.get_by_text("Talk mode").click()
    tab.settle()
    assert not tab.page.get_by_test_id("stHeader").is_visible()
    for width, height in ((1280, 720), (1920, 1080)):
        tab.page.set_viewport_size({"width": width, "height": height})
        assert (tab.settle().overflow(), tab.page.evaluate(CLIPPED)) == ([0, 0], [])

    tab.page.set_viewport_size({"width": 390, "height": 844})
    assert tab.settle().overflow()[0] == 0
    assert all(panel.bounding_box()["width"] > 340 for panel in tab.page.locator(".wv-panel:visible").all())


@pytest.mark.parametrize("path", ["", "lessons", "lessons?lesson=talk&revealed=true"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_themes_are_accessible(visit, path, scheme):
    tab = visit(path, color_scheme=scheme)
    assert serious_faults(tab) == []
    if not path:
        paper = tab.plot("line").evaluate("plot => plot.layout.paper_bgcolor")
        assert paper.startswith("rgba(255" if scheme == "light" else "rgba(14")


def test_the_home_page_has_three_charts(visit, four_points):
    tab = visit(f"?{four_points}")
    assert tab.page.locator(".js-plotly-plot").count() == 3
    assert "0.333" in tab.headline
    assert "λ* = 3.33" in tab.headline


def test_a_deep_link_works_on_a_cold_server_that_listens_on_loopback_only(visit, four_points):
    with harness.serve() as cold:
        tab = visit(f"dual?{four_points}", base=cold.url)
        assert "λ* = 3.33" in tab.headline
        assert tab.page.get_by_role("link", name="Domain shift").is_visible()
        assert not tab.page.get_by_test_id("stSidebar").count()
        listening = [c.laddr.ip for c in psutil.Process(cold.pid).net_connections() if c.status == "LISTEN"]
        assert listening and set(listening) <= {"127.0.0.1", "::1"}
        assert "mail" not in cold.log.read_text().lower()


def test_settings_carry_across_pages(visit):
    tab = visit("?loss=hinge&radius=0.25&n=50&order=2&seed=7")
    risk = tab.panel("headline").locator(".wv-c-adversary").first.inner_text()
    tab.click("Adversary", "link")
    tab.panel("budget").wait_for()
    assert risk in tab.settle().headline
    assert tab.link == {"loss": "hinge", "radius": "0.25", "n": "50", "order": "2", "seed": "7"}


def test_menus_show_the_setting_after_every_page_change(visit):
    tab = visit("?loss=hinge")
    for page in ("Adversary", "Dual", "Guarantees", "Explore"):
        tab.click(page, "link")
        assert tab.page.get_by_role("combobox", name="Loss").input_value() == "Hinge"


def test_a_junk_link_opens_on_safe_values(visit):
    tab = visit("?loss=<b>&radius=nan&n=1e15&order=0.2&seed=-1&repeats=1e9&points=x")
    assert tab.link == {"loss": "band", "radius": "0.1", "n": "20", "order": "1", "seed": "0"}
    assert "could not be used" in tab.page.get_by_test_id("stAlert").inner_text()


def test_a_bad_formula_gets_a_message_and_stays_typed(visit):
    tab = visit("?loss=typed")
    box = tab.page.get_by_role("textbox", name="Your loss")
    for text, message in (("log(z)", "undefined at z = -3"), ("z.x <b", "not allowed")):
        box.fill(text)
        box.press("Enter")
        tab.page.get_by_role("alert").filter(has_text=message).wait_for()
        assert box.input_value() == text
    box.fill("z^2")
    box.press("Enter")
    tab.plot("line").wait_for()


def test_bad_points_get_a_message_and_stay_typed(visit):
    tab = visit()
    tab.page.get_by_text("More", exact=True).click()
    box = tab.page.get_by_role("textbox", name="Your own points")
    box.fill("1, 2, three")
    box.press("Control+Enter")
    tab.page.get_by_text("which is not a number").wait_for()
    tab.slider("Radius").press("ArrowRight")
    assert tab.settle() and box.input_value() == "1, 2, three"
    box.fill("11\n12.5\n19")
    box.press("Control+Enter")
    tab.page.wait_for_url("**points=*")
    assert (tab.settle().link["points"], tab.link["high"]) == ("11 12.5 19", "21")
