"""Every page: it fits, it is accessible, and it opens from a link."""

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe

from tests import harness
from wdro_viz.topics import TITLES, load_page

PATHS = [
    f"{'' if page == 'explore' else page}?section={s.key}"
    for page in TITLES
    for s in load_page(page).sections
]
CLIPPED = """() => [...document.querySelectorAll('.wv-figure:not([hidden]) .wv-stage, .wv-card, .wv-sheet')]
    .filter(e => e.checkVisibility() && !e.closest('.wv-row-slim'))
    .filter(e => e.getBoundingClientRect().bottom > innerHeight + 1
        || (e.matches('.wv-words') ? e.scrollHeight > e.clientHeight + 2 : e.clientHeight < 90))
    .map(e => e.closest('.wv-panel').dataset.panel)"""
SMALLEST_TYPE = """() => Math.min(...[...document.querySelectorAll('.wv-app *')]
    .filter(e => e.checkVisibility() && !e.closest('sub, sup, tspan, .wv-page-menu'))
    .filter(e => [...e.childNodes].some(node => node.nodeType === 3 && node.data.trim()))
    .map(e => parseFloat(getComputedStyle(e).fontSize)))"""
# The labels that are missing from their chart, or that run into another.
BAD_LABELS = """() => [...document.querySelectorAll('.wv-figure:not([hidden]) .wv-plot')].flatMap(plot => {
    const labels = [...plot.nextSibling.children], boxes = labels.map(e => e.getBoundingClientRect());
    const named = plot.data.filter(t => t.type === 'scatter' && t.name && t.showlegend !== false);
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right
        && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    return [...(labels.length < named.length ? [`only ${labels.map(e => e.textContent)}`] : []),
            ...labels.filter((_, at) => boxes.some(box => meet(box, boxes[at]))).map(e => e.textContent)];
})"""
STOPS = """() => [...document.querySelectorAll('.wv-app :is(a, button, input, select, textarea, [tabindex])')]
    .filter(e => e.tabIndex >= 0 && !e.disabled && !e.closest('[inert]'))
    .filter(e => e.checkVisibility({ visibilityProperty: true }))"""


def serious_faults(tab):
    found = Axe().run(tab.page, context=".wv-app")
    faults = (fault for fault in found.response["violations"] if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], fault["nodes"][0]["html"][:200]) for fault in faults]


def assert_tab_goes_round(tab):
    """Tab meets every control once, leaves the app, and comes back to the first."""
    stops = tab.page.evaluate_handle(STOPS)
    count, met = stops.evaluate("all => all.length"), []
    while len(met) < count + 10 and met.count(0) < 2:
        tab.keyboard.press("Tab")
        met.append(stops.evaluate("all => all.indexOf(document.activeElement)"))
    assert [place for place in met if place >= 0] == [*range(count), 0]


@pytest.mark.parametrize("path", PATHS)
def test_a_section_fits_every_screen(visit, path):
    tab = visit(path)
    assert not tab.page.locator(".wv-fault").count()
    assert (tab.overflow(), tab.page.evaluate(CLIPPED)) == ([0, 0], [])
    assert tab.page.evaluate(SMALLEST_TYPE) >= 14 and tab.page.evaluate(BAD_LABELS) == []
    assert serious_faults(tab) == []
    for stage in tab.page.locator(".wv-figure:visible").get_by_role("img").all():
        assert len(stage.get_attribute("aria-label")) > 20
    assert_tab_goes_round(tab)

    tab.click("Talk mode", "checkbox")
    assert not tab.page.get_by_test_id("stHeader").is_visible()
    for width, height in ((1280, 720), (1920, 1080)):
        tab.page.set_viewport_size({"width": width, "height": height})
        assert (tab.settle().overflow(), tab.page.evaluate(CLIPPED)) == ([0, 0], [])
        assert tab.page.evaluate(SMALLEST_TYPE) >= 20 and tab.page.evaluate(BAD_LABELS) == []

    tab.page.set_viewport_size({"width": 390, "height": 844})
    assert tab.settle().overflow()[0] == 0
    assert all(panel.bounding_box()["width"] > 340 for panel in tab.page.locator(".wv-panel:visible").all())


@pytest.mark.parametrize("path", ["", "lessons", "lessons?lesson=talk&revealed=true"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_themes_are_accessible(visit, path, scheme):
    tab = visit(path, color_scheme=scheme)
    assert serious_faults(tab) == []
    assert_tab_goes_round(tab)
    if not path:
        paper = tab.plot("line").locator("svg").first.evaluate("e => getComputedStyle(e).backgroundColor")
        assert paper.startswith("rgb(255" if scheme == "light" else "rgb(14")


@pytest.mark.firefox
def test_the_home_page_has_three_charts(visit, four_points):
    tab = visit(f"?{four_points}")
    assert tab.page.locator(".js-plotly-plot").count() == 3
    assert "0.333" in tab.headline
    assert "λ* = 3.33" in tab.headline


def test_a_deep_link_works_on_a_cold_server_that_listens_on_loopback_only(visit, four_points):
    with harness.serve() as cold:
        tab = visit(f"dual?{four_points}", base=cold.url)
        assert "λ* = 3.33" in tab.headline
        assert tab.page.get_by_role("link", name="Lessons").is_visible()
        assert not tab.page.get_by_test_id("stSidebar").count()
        listening = [c.laddr.ip for c in psutil.Process(cold.pid).net_connections() if c.status == "LISTEN"]
        assert listening and set(listening) <= {"127.0.0.1", "::1"}
        assert "mail" not in cold.log.read_text().lower()


def test_settings_carry_across_pages(visit):
    tab = visit("?loss=hinge&radius=0.25&n=50&order=2&seed=7")
    risk = tab.panel("headline").locator(".wv-c-adversary").last.inner_text()
    tab.click("Adversary", "link")
    tab.panel("budget").wait_for()
    assert risk in tab.settle().headline
    assert tab.link == {"loss": "hinge", "radius": "0.25", "n": "50", "order": "2", "seed": "7"}


def test_menus_show_the_setting_after_every_page_change(visit):
    tab = visit("?loss=hinge")
    for page in ("Adversary", "Dual", "Guarantees", "Explore"):
        tab.click(page, "link")
        assert tab.picked("Loss") == "Hinge"


def test_a_junk_link_opens_on_safe_values(visit):
    tab = visit("?loss=<b>&radius=nan&n=1e15&order=0.2&seed=-1&repeats=1e9&points=x")
    assert tab.link == {"loss": "band", "radius": "0.1", "n": "20", "order": "1", "seed": "0"}
    assert "could not be used" in tab.notices


@pytest.mark.firefox
def test_a_bad_formula_gets_a_message_and_keeps_its_text_and_the_charts(visit):
    tab = visit("?loss=typed")
    before = tab.marks("line")
    for text, message in (("log(z)", "undefined at z = -3"), ("z.x <b", "not allowed")):
        assert message in tab.type("Your loss", text).notices
        assert tab.page.get_by_role("textbox", name="Your loss").input_value() == text
        assert tab.marks("line") == before
    tab.type("Your loss", "z^2").assert_same_as(visit("?loss=typed&formula=z^2"))


@pytest.mark.firefox
def test_bad_points_stay_typed_and_a_slip_leaves_no_trace(visit):
    tab = visit("?loss=squared&low=0&high=1&radius=0.05").click("More")
    assert "which is not a number" in tab.type("Your own points", "1, 2, three", "Control+Enter").notices
    tab.slider("Radius").focus()
    tab.press("ArrowRight", "ArrowLeft")
    assert tab.page.get_by_role("textbox", name="Your own points").input_value() == "1, 2, three"
    tab.type("Your own points", "0.1 0.3 0.5 7", "Tab")
    assert "so the support is [−2, 9]" in tab.panel("note").inner_text()
    assert "to 0.295" in tab.type("Your own points", "0.1 0.3 0.5 0.7", "Tab").headline


def test_a_support_can_move_past_its_other_end(visit):
    tab = visit().click("More")
    assert "from 5 to 3" in tab.type("Support: from", "5").notices
    assert (tab.type("Support: to", "10").link["low"], tab.link["high"], tab.notices) == ("5", "10", "")
    assert tab.slider("Parameter θ").get_attribute("aria-valuetext") == "5"


def test_the_theme_can_be_changed_from_streamlits_menu(visit):
    tab = visit().click("Main menu")
    tab.page.get_by_text("Dark").click()
    tab.page.wait_for_function(
        "getComputedStyle(document.querySelector('.main-svg')).backgroundColor.includes('14')"
    )


def test_the_app_works_under_a_base_path(visit):
    with harness.serve([*harness.APP, "--server.baseUrlPath", "course/wdro"]) as server:
        tab = visit("course/wdro/dual?radius=0.2", base=server.url).click("Explore", "link")
        assert "/course/wdro/?loss=band&radius=0.2" in tab.url and tab.points("line", "sample")


@pytest.mark.firefox
def test_a_term_opens_its_glossary_entry_on_hover_and_on_focus(visit):
    tab = visit()
    term, tip = tab.panel("headline").get_by_text("Wasserstein ball"), tab.page.get_by_role("tooltip")
    term.hover()
    assert "All the distributions within" in tip.inner_text()
    tab.mouse.move(100, 600)
    assert not tip.is_visible()
    assert tab.tab_to(term) and "All the distributions within" in tip.inner_text()
    assert tab.press("Escape") and not tip.is_visible()


def test_a_phone_opens_on_the_sentence_the_picture_and_the_radius(visit):
    tab = visit(size=(390, 844), has_touch=True, is_mobile=True)
    parts = tab.panel("headline"), tab.plot("line"), tab.slider("Radius"), tab.menu("Loss"), tab.plot("dual")
    tops = [part.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops) and tops[2] < 800 and len(tab.points("line", "sample")) == 20
    tab.panel("headline").get_by_text("Wasserstein ball").tap()
    assert "All the distributions within" in tab.page.get_by_role("tooltip").inner_text()


def test_the_menu_groups_its_pages_and_works_by_keyboard(visit):
    tab = visit()
    assert not tab.page.get_by_role("link", name="Distance").is_visible()
    tab.tab_to(tab.page.get_by_role("button", name="Basics")).press("Enter", "Tab", "Enter")
    assert "/distance?" in tab.url and not tab.page.get_by_role("link", name="Dual").is_visible()
    assert tab.click("Talk mode", "checkbox").pick("Page", "The ball").panel("disc").is_visible()


@pytest.mark.parametrize("path", ["adversary", "guarantees", "balls"])
def test_the_details_fit_too(visit, path):
    tab = visit(path)
    count = tab.page.locator(".wv-panel").count()
    assert tab.click("Show the details", "checkbox").page.locator(".wv-panel").count() > count
    assert tab.overflow() == [0, 0] and tab.page.evaluate(BAD_LABELS) == []


def test_a_curve_that_is_always_zero_has_its_name(visit):
    tab = visit("convergence?section=radii&radius=0.16&repeats=20")
    assert "ϱ = 0.48: always 0" in tab.labels("radii")
