"""Sliders, dragged points and the game."""

import pytest


def hold_slider(tab, name):
    slider = tab.slider(name)
    box = slider.bounding_box()
    slider.hover()
    tab.page.wait_for_selector(".wv-board[data-frames]")
    tab.settle().page.mouse.down()
    return lambda share: tab.page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)


@pytest.mark.parametrize(
    ("path", "name", "setting"),
    [("", "Radius", "radius"), ("adversary", "Radius", "radius"), ("dual", "Price", "multiplier")],
)
def test_the_picture_moves_while_the_pointer_is_down(visit, path, name, setting):
    tab = visit(path)
    before, move = tab.link, hold_slider(tab, name)
    seen = set()
    for share in (0.2, 0.4, 0.62):
        move(share)
        tab.page.wait_for_timeout(400)
        seen.add((tab.headline, tab.plot("line").evaluate("plot => JSON.stringify(plot.data)")))
    assert len({headline for headline, _ in seen}) == len({data for _, data in seen}) == 3
    assert tab.link == before
    held = tab.headline
    tab.page.mouse.up()
    assert tab.settle().link[setting] == tab.slider(name).get_attribute("aria-valuetext")
    assert tab.headline == held == visit(tab.page.url).headline


@pytest.mark.parametrize("path", ["", "?loss=hinge&order=2", "dual"])
def test_a_frame_of_a_drag_is_the_picture_that_python_draws(visit, path):
    drawing = """plot => [...plot.querySelectorAll('.scatterlayer :is(path, text)')]
        .filter(e => e.getAttribute('d') || e.textContent)
        .map(e => [e.getAttribute('d'), e.getAttribute('transform'), e.textContent].join())"""
    tab = visit(path)
    move = hold_slider(tab, "Price" if path == "dual" else "Radius")
    for share in (0.3, 0.34, 0.38, 0.42, 0.5, 0.52, 0.54):
        move(share)
        tab.page.wait_for_timeout(100)
    tab.page.wait_for_timeout(400)
    held = tab.plot("line").evaluate(drawing)
    tab.page.mouse.up()
    assert held == visit(tab.settle().page.url).plot("line").evaluate(drawing)


def test_play_sweeps_to_the_end(visit):
    tab = visit("?radius=1")
    tab.page.get_by_role("button", name="Play").last.click()
    tab.page.wait_for_url("**radius=3&**")
    assert "λ* = 0" in tab.settle().headline


def test_quick_changes_leave_every_panel_on_the_last(visit):
    tab = visit()
    for _ in range(5):
        tab.slider("Radius").press("ArrowRight")
    assert tab.settle().link["radius"] == "0.18"
    assert "ϱ = 0.18" in tab.panel("note").inner_text()
    assert "ϱ = 0.18" in tab.panel("convergence").inner_text()
    assert tab.headline == visit("?radius=0.18").headline


def test_zoom_hidden_trace_and_sample_survive_and_nothing_goes_blank(visit):
    tab = visit()
    plot = tab.plot("line")
    box = plot.bounding_box()
    tab.drag(box["x"] + 300, box["y"] + 80, 300)
    plot.locator(".legendtoggle").nth(1).click()
    tab.page.wait_for_timeout(600)
    state = """plot => [plot._fullLayout.xaxis.range, plot._fullData.map(trace => trace.visible).indexOf('legendonly'),
        [...plot.data.find(trace => trace.name === 'sample').x]]"""
    before = plot.evaluate(state)
    assert before[0][1] - before[0][0] < 3 and before[1] == 1
    plot.evaluate(
        """plot => { window.blank = 0; (function look() {
            window.blank += !(plot.isConnected && plot.querySelector('.js-line')); requestAnimationFrame(look) })() }"""
    )
    for _ in range(3):
        tab.slider("Radius").press("ArrowLeft")
        tab.settle()
    assert plot.evaluate(state) == before
    assert tab.page.evaluate("window.blank") == 0
    assert tab.click("Reset zoom").plot("line").evaluate(state)[0] == pytest.approx([-3.2, 3.2])


def test_a_large_sample_shows_without_webgl(visit):
    plot = visit("?n=100000").plot("line")
    assert plot.locator("path.point").count() > 200
    assert not plot.locator("canvas").count()


def test_fullscreen(visit):
    tab = visit()
    tab.panel("dual").get_by_role("button", name="Fullscreen").click()
    tab.page.wait_for_function("document.fullscreenElement?.querySelector('.main-svg').clientWidth > 700")


def test_points_can_be_dragged_added_and_removed(visit, four_points):
    tab = visit(f"?{four_points}")

    def points():
        return [float(word) for word in tab.link["points"].split()]

    x, y, unit = tab.handle("line", 3)
    tab.drag(x, y, 0.2 * unit)
    assert points() == pytest.approx([0.1, 0.3, 0.5, 0.9], abs=0.003)
    assert "E f = 0.25" in tab.headline
    tab.drag(x, y, 0)
    assert points() == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9], abs=0.003)
    tab.page.mouse.dblclick(*tab.handle("line", 0)[:2])
    tab.page.wait_for_url("**points=0.3*")

    stage = tab.settle().panel("line").get_by_role("img")
    tab.panel("line").get_by_role("button", name="Fullscreen").focus()
    for key in ("Tab", "n", "Shift+ArrowRight", "Enter"):
        tab.page.keyboard.press(key)
    assert stage.evaluate("stage => stage === document.activeElement")
    tab.page.wait_for_url("**points=0.3+0.52*")


def test_a_finger_works_the_slider(visit):
    tab = visit(size=(390, 844), has_touch=True, is_mobile=True)
    tab.slider("Radius").tap(position={"x": 250, "y": 10})
    assert float(tab.settle().link["radius"]) > 0.3
    assert tab.plot("line").bounding_box()["y"] < tab.slider("Radius").bounding_box()["y"]


def test_be_the_adversary(visit, four_points):
    tab = visit(f"adversary?{four_points}&section=game")
    x, y, unit = tab.handle("line", 0)
    assert "your risk 0.0714" in tab.drag(x, y, 0.695 * unit).headline  # snaps to the jump; only part goes
    tab.click("Start over")
    for index, distance in ((3, 0.1), (2, 0.3)):
        tab.drag(*tab.handle("line", index)[:2], distance * unit)
    assert "budget spent 100%" in tab.headline
    tab.page.get_by_text("Reveal the best attack").click()
    tab.plot("answer").wait_for()
    assert tab.settle().headline.endswith("100%")
