"""The Networks page, by pointer and keys."""

import numpy as np

from wdro_viz.core.plane.training import STEPS

# Notes the headline when the first point is drawn.
FIRST_PICTURE = """new MutationObserver(() => {
    if (document.querySelector('[data-panel=minimax] path.point'))
        window.firstWords ??= document.querySelector('[data-panel=headline]').textContent;
}).observe(document, { childList: true, subtree: true })"""


def boundary(tab):
    return (
        tab.plot("minimax")
        .locator("[class*=tracetboundary] .js-line")
        .evaluate_all("all => all.map(e => e.getAttribute('d'))")
    )


def test_the_points_show_while_the_models_train(visit):
    tab = visit(None)
    tab.page.add_init_script(FIRST_PICTURE)
    tab.open("networks?n=500&width=32&depth=4&seed=77")
    assert "Training both models" in tab.page.evaluate("firstWords") and "worst-case loss" in tab.headline


def test_training_plays_pauses_and_scrubs(visit):
    tab = visit("networks?n=40&radius=0.25&order=2")
    trained, price = boundary(tab), tab.labels("descent")
    tab.page.get_by_role("button", name="Play").click()
    tab.panel("headline").get_by_text("after").wait_for()
    tab.click("Pause")
    assert (
        0 < int(tab.link["training_step"]) < STEPS
        and f"after {tab.link['training_step']} step" in tab.headline
    )
    assert boundary(tab) != trained and tab.labels("descent") != price
    tab.slider("Training step").focus()
    assert tab.press("Home").headline.startswith("Before training")
    assert boundary(tab.press("End")) == trained and tab.labels("descent") == price


def test_a_point_dragged_into_the_other_class_bends_the_boundary(visit):
    tab = visit("networks?shape=xor&n=20&radius=0.1&order=2")
    before, (x, y), others = (
        boundary(tab),
        tab.points("minimax", "data")[0],
        np.array(tab.points("minimax", "other")),
    )
    goal = others[0] + (25, -25)
    tab.drag(x, y, *(goal - (x, y)))
    assert (
        np.abs(np.array(tab.points("minimax", "data")) - goal).max(axis=1).min() < 3
        and boundary(tab) != before
    )
    box = tab.plot("plain").bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + 20)
    tab.page.wait_for_function("new URLSearchParams(location.search).get('placed').split(' ').length === 63")
    assert len(tab.settle().points("minimax", "data") + tab.points("minimax", "other")) == 21
    tab.mouse.dblclick(*tab.points("plain", "other")[1])
    assert len(tab.settle().points("minimax", "data") + tab.points("minimax", "other")) == 20
    assert boundary(tab.click("Undo my edits")) == before


def test_each_background_draws_its_own_picture(visit):
    tab, pictures = visit("networks?n=20"), set()
    for name in ("Loss f of a round", "Dual ψ of a round", "Dual ψ of a square", "Prediction"):
        pictures.add(tab.pick("Background", name).plot("minimax").locator("image").get_attribute("href"))
    assert len(pictures) == 4
