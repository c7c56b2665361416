"""Sliders, zooms, dragged points and the game."""

import numpy as np
import pytest

from tests.browser.tab import CENTRES


def hold_slider(tab, name):
    slider = tab.slider(name)
    box = slider.bounding_box()
    slider.hover()
    tab.page.wait_for_selector(".wv-board[data-frames]")
    tab.settle().mouse.down()

    def move(share):
        tab.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        tab.page.wait_for_timeout(150)

    return move


def zoom(tab, panel):
    box = tab.plot(panel).locator(".nsewdrag").bounding_box()
    tab.drag(
        box["x"] + 0.3 * box["width"],
        box["y"] + 0.15 * box["height"],
        0.4 * box["width"],
        0.4 * box["height"],
    )
    assert tab.panel(panel).get_by_role("button", name="Reset zoom").is_visible()


@pytest.mark.parametrize(
    ("path", "name", "setting"),
    [
        ("", "Radius", "radius"),
        ("?loss=hinge&order=2", "Radius", "radius"),
        ("adversary", "Radius", "radius"),
        ("dual", "Price", "multiplier"),
        ("distance", "Slide", "slide"),
        ("distance?section=ball", "Radius", "radius"),
        ("learning", "Radius", "radius"),
        ("learning?section=attack", "Drift", "test_drift"),
        ("networks", "Training step", "training_step"),
        ("decisions?section=samples", "Sample size", "n"),
    ],
)
def test_while_the_pointer_is_down_the_picture_is_the_one_that_python_draws(visit, path, name, setting):
    tab = visit(path)
    before, move = tab.link, hold_slider(tab, name)
    seen = set()
    for share in (0.2, 0.24, 0.4, 0.44, 0.75, 0.78):
        move(share)
        seen.add(tab.headline)
    assert len(seen) > 2 and tab.link == before
    tab.page.wait_for_timeout(300)
    value = tab.slider(name).get_attribute("aria-valuetext").replace("−", "-")
    fresh = visit(f"{tab.url.replace(f'&{setting}=', '&_=')}&{setting}={value}")
    main = tab.page.locator(".wv-panel:has(.wv-figure:visible)").first.get_attribute("data-panel")
    assert tab.headline == fresh.headline
    assert [mark["shape"] for mark in tab.marks(main)] == [mark["shape"] for mark in fresh.marks(main)]
    tab.mouse.up()
    tab.settle().assert_same_as(fresh)


def test_play_sweeps_to_the_end(visit):
    tab = visit("?radius=1")
    tab.page.get_by_role("button", name="Play").last.click()
    tab.page.wait_for_url("**radius=3&**")
    assert "λ* = 0" in tab.settle().headline


def test_a_zoom_survives_and_nothing_goes_blank(visit):
    tab = visit()
    plot, whole = tab.plot("line"), tab.ticks("line")
    zoom(tab, "line")
    zoomed = tab.ticks("line")
    assert zoomed != whole
    plot.evaluate(
        """plot => { window.blank = 0; (function look() {
            window.blank += !(plot.isConnected && plot.querySelector('.js-line')); requestAnimationFrame(look) })() }"""
    )
    tab.slider("Radius").focus()
    for _ in range(3):
        tab.press("ArrowLeft")
    assert tab.ticks("line") == zoomed
    assert tab.page.evaluate("window.blank") == 0
    assert tab.click("Reset zoom").ticks("line") == whole


def test_a_zoom_goes_whole_when_the_axes_under_it_change(visit):
    tab = visit("adversary?radius=1&details=true")
    for panel in ("risk", "orders"):
        zoom(tab, panel)
    tab.slider("Radius").focus()
    tab.press(*["ArrowLeft"] * 18).assert_same_as(visit("adversary?radius=0.1&details=true"))


def test_a_large_sample_shows_without_webgl(visit):
    plot = visit("?n=100000").plot("line")
    assert plot.locator("[class*=tracetsample] .js-fill").bounding_box()["width"] > 800
    assert not plot.locator("canvas").count()


def test_fullscreen(visit):
    tab = visit()
    tab.panel("dual").get_by_role("button", name="Fullscreen").click()
    tab.page.wait_for_function("document.fullscreenElement?.querySelector('.main-svg').clientWidth > 700")


@pytest.mark.firefox
def test_points_can_be_dragged_added_and_removed(visit, four_points):
    tab = visit(f"?{four_points}")
    ticks = tab.ticks("line")
    unit = ticks["1"] - ticks["0"]

    def drawn():
        return sorted((x - ticks["0"]) / unit for x, _ in tab.points("line", "sample"))

    x, y = tab.points("line", "sample")[3]
    tab.drag(x, y, 0.2 * unit)
    assert drawn() == pytest.approx([0.1, 0.3, 0.5, 0.9], abs=0.004)
    assert "from 0.25 to" in tab.headline
    tab.drag(x, y, 0)
    assert drawn() == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9], abs=0.004)
    tab.mouse.dblclick(*tab.points("line", "sample")[0])
    assert tab.settle().link["points"].startswith("0.3 0.5 ")

    tab.tab_to(tab.panel("line").get_by_role("img")).press("n", "Shift+ArrowRight", "Enter")
    assert drawn()[1] == pytest.approx(0.5 + 25 / unit, abs=0.004)
    tab.assert_same_as(visit(tab.url))


def test_quick_drags_move_the_points_under_the_hand(visit, line, four_points):
    tab = visit(f"?{four_points}", base=line.url)
    first, second, *_ = tab.points("line", "sample")
    line.delay, unit = 0.5, (second[0] - first[0]) / 0.2
    for (x, y), distance in ((first, 0.8), (second, 0.1)):
        tab.mouse.move(x, y)
        tab.mouse.down()
        tab.mouse.move(x + distance * unit, y, steps=3)
        tab.mouse.up()
    assert [float(word) for word in tab.settle().link["points"].split()] == pytest.approx(
        [0.4, 0.5, 0.7, 0.9], abs=0.003
    )


def test_removed_points_are_no_longer_drawn(visit):
    tab = visit("learning")
    for _ in range(3):
        tab.mouse.dblclick(*max(tab.points("plane", "data")))
        tab.settle()
    assert "17 points" in tab.page.get_by_role("region", name="Controls").inner_text()
    assert len(tab.points("plane", "data") + tab.points("plane", "other")) == 17


def test_a_finger_works_the_slider_and_the_page_menu(visit):
    tab = visit(size=(390, 844), has_touch=True, is_mobile=True)
    tab.slider("Radius").tap(position={"x": 250, "y": 10})
    assert float(tab.settle().link["radius"]) > 0.3
    assert tab.plot("line").bounding_box()["y"] < tab.slider("Radius").bounding_box()["y"]
    assert tab.pick("Page", "Dual").panel("spending").count()
    assert not tab.page.get_by_role("option", name="Lessons").is_visible()


def test_be_the_adversary(visit, four_points):
    tab = visit(f"adversary?{four_points}&section=game")
    unit = tab.ticks("line")["1"] - tab.ticks("line")["0"]
    home = sorted(tab.points("line", "sample"))
    lane = home[0][1]
    assert "to 0.0714" in tab.drag(home[0][0], lane, 0.696 * unit).headline  # snaps; only part goes
    assert "budget is spent" in tab.drag(home[1][0], lane, 0.5 * unit).notices
    assert "spent: 0%" in tab.drag(*max(tab.points("line", "handles")), -0.697 * unit).headline
    for index, distance in ((3, 0.1), (2, 0.3)):
        tab.drag(home[index][0], lane, distance * unit)
    assert "Your score: 100%" in tab.click("Reveal the best attack", "checkbox").headline


def test_short_drags_count_and_a_point_beside_a_jump_can_go_home(visit):
    tab = visit("adversary?section=game&radius=0.05")
    ticks, lane = tab.ticks("line"), max(y for _, y in tab.points("line", "sample"))
    unit = ticks["1"] - ticks["0"]
    tab.drag(ticks["0"] + 0.975 * unit, lane, 120)
    tab.drag(*min(tab.points("line", "movedmass")), -120)
    assert "moves" not in tab.link
    assert "moves" in tab.drag(ticks["0"] - 0.165 * unit, lane, -0.04 * unit).link


@pytest.mark.parametrize(
    ("path", "panel"), [("learning?dataset=mirror", "plane"), ("shift?section=risk", "target")]
)
def test_a_unit_stays_as_long_on_both_axes(visit, path, panel):
    tab = visit(path)
    for change in (lambda: zoom(tab, panel), *[lambda: tab.click("Talk mode", "checkbox")] * 3):
        change()
        units = []
        for axis in (0, 1):
            ticks = tab.plot(panel).locator(f".{'xy'[axis]}tick text")
            values = [float(text.replace("−", "-")) for text in ticks.all_text_contents()]
            places = ticks.evaluate_all(CENTRES)
            units.append(abs(places[-1][axis] - places[0][axis]) / (values[-1] - values[0]))
        assert units[0] == pytest.approx(units[1], rel=0.01)


def test_arrows_turn_the_page_after_a_point_was_dragged(visit):
    tab = visit("lessons?lesson=class&step=2")
    assert "moves" in tab.drag(*max(tab.points("line", "sample")), 60).link
    assert tab.press("ArrowRight").link["revealed"] == "true"


@pytest.mark.firefox
@pytest.mark.slow
def test_the_piles_can_be_dragged_and_their_mass_played(visit):
    tab = visit("distance?pile_a=0+1&pile_b=4+5")
    (first, _), (second, y) = sorted(tab.points("piles", "pileB"))
    assert "must move 4 on average" in tab.headline
    assert "must move 3 on average" in tab.drag(second, y, -2 * (second - first)).headline
    assert "area 3" in tab.labels("distributions")
    tab.page.get_by_role("button", name="Play").first.click()
    tab.page.wait_for_url("**travel=1*")
    landed, boxes = (np.sort(tab.settle().points("piles", name), axis=0) for name in ("motion", "pileB"))
    assert np.abs(landed - boxes).max() < 1


def test_a_click_on_the_loss_adds_a_point_and_one_in_the_air_does_not(visit, four_points):
    tab = visit(f"adversary?{four_points}")
    (left, y), (right, _), *_ = sorted(tab.points("line", "sample"))
    assert len(tab.drag((left + right) / 2, y - 120, 0).points("line", "sample")) == 4
    assert len(tab.drag((left + right) / 2, y, 0).points("line", "sample")) == 5
