"""Quick hands, Back, a bad connection and a server that starts again."""

import pytest

from tests import harness

TABLE = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"x\n1.5\n2.5\n6.5\n"}
LESSON = 'version = 1\ntitle = "Mine"\n' + "".join(
    f'[[step]]\ntitle = "Part {name}"\npage = "dual"\n' for name in "ABC"
)


@pytest.mark.firefox
@pytest.mark.slow
def test_a_menu_keeps_its_pick_while_the_pointer_rests_on_a_slider(visit):
    tab = visit("learning?classifier=logistic")
    tab.pick("Loss", "Hinge")
    tab.slider("Radius").hover()
    tab.page.wait_for_selector(".wv-board[data-frames]")
    assert (tab.settle().picked("Loss"), "classifier" in tab.link) == ("Hinge", False)
    tab.assert_same_as(visit("learning"))


def test_an_answer_stands_over_its_own_charts(visit):
    tab = visit("lessons?lesson=class&talk=true&step=7").press("ArrowRight", "ArrowRight")
    tab.page.wait_for_selector(".wv-board[data-frames]")
    assert tab.settle().picked("Loss").startswith("Welsch")
    tab.assert_same_as(visit("lessons?lesson=class&talk=true&step=8&revealed=true"))


@pytest.mark.firefox
def test_arrow_keys_and_then_another_page_at_once(visit):
    tab = visit("?radius=0.2")
    tab.slider("Radius").focus()
    for _ in range(6):
        tab.keyboard.press("ArrowRight")
    tab.click("Dual", "link")
    assert (tab.link["radius"], tab.slider("Radius").get_attribute("aria-valuetext")) == ("0.45", "0.45")


@pytest.mark.firefox
@pytest.mark.parametrize("delay", [0, 0.3])
def test_seven_quick_presses_are_seven_turns(visit, line, delay):
    tab = visit("lessons?lesson=class", base=line.url)
    line.delay = delay
    for _ in range(7):
        tab.keyboard.press("ArrowRight")
        tab.page.wait_for_timeout(40)
    assert (tab.settle().link["step"], tab.link["revealed"]) == ("4", "true")


def test_half_typed_text_goes_before_the_next_event(visit):
    tab = visit("lessons?lesson=talk&step=6&loss=typed")
    tab.page.get_by_role("textbox", name="Your loss").click()
    tab.keyboard.press("Control+a")
    tab.keyboard.type("abs(z)")
    tab.press("PageDown")  # the last step, so there is no page to turn
    assert tab.link["formula"] == "abs(z)"


@pytest.mark.firefox
@pytest.mark.slow
def test_back_and_forward(visit):
    tab = visit()
    entries = tab.page.evaluate("history.length")
    tab.pick("Loss", "Huber").click("Dual", "link")
    assert tab.page.evaluate("history.length") > entries
    tab.page.evaluate("history.back()")
    tab.panel("convergence").wait_for()
    assert tab.settle().picked("Loss") == "Huber"
    tab.page.evaluate("history.forward()")
    tab.panel("spending").wait_for()
    tab.settle().assert_same_as(visit("dual?loss=huber"))


def test_arriving_adds_no_entry_to_the_history(visit):
    tab = visit(None)
    before = tab.page.evaluate("history.length")
    assert tab.open("explore").page.evaluate("history.length") == before + 1
    assert "0.703" in tab.headline and not tab.page.get_by_role("dialog").count()


@pytest.mark.parametrize("restarts", [False, True])
def test_a_visit_carries_on_after_the_connection_was_lost(visit, line, forgetful_server, restarts):
    tab = (
        visit("?loss=absolute&standardise=false&radius=0.3", base=line.url)
        .click("More")
        .click("Your own table")
    )
    tab.page.locator("[type=file]").set_input_files(TABLE)
    tab.page.get_by_text("Read 3 rows").wait_for()
    headline = tab.click("Use this table").headline
    tab.click("Lessons", "link").page.locator("[type=file]").set_input_files(
        {"name": "mine.toml", "mimeType": "text/plain", "buffer": LESSON.encode()}
    )
    tab.bar.wait_for()
    tab.settle()

    line.cut()
    tab.keyboard.press("ArrowRight")
    tab.page.get_by_text("Waiting for the server").wait_for()
    line.mend(forgetful_server.port if restarts else None)
    assert "Part B" in tab.settle().bar.inner_text()
    assert "Part C" in tab.press("ArrowRight").bar.inner_text()
    assert tab.click("Explore", "link").headline == headline
    assert "3 rows of “x”" in tab.panel("note").inner_text()


def test_a_sleeping_laptop_carries_on_from_the_next_click(visit, line):
    with harness.serve() as first:
        line.mend(first.port)
        tab = visit("?loss=hinge&radius=0.25", base=line.url)
        line.cut()
    with harness.serve() as second:
        line.mend(second.port)
        tab.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        tab.click("Adversary", "link").assert_same_as(
            visit("adversary?loss=hinge&radius=0.25", base=line.url)
        )


@pytest.mark.parametrize("file", ["main.js", "panel.js", "plotly.min.js", "all.css"])
def test_a_download_that_fails_is_tried_again(visit, file):
    tab = visit(None)
    tab.page.route(f"**/{file}", lambda route: route.abort(), times=1)
    assert len(tab.open("").points("line", "sample")) > 10


def test_reset_stops_a_sweep(visit):
    tab = visit("?radius=0.01").click("More")
    tab.page.get_by_role("button", name="Play").first.click()
    tab.page.wait_for_function("document.querySelector('.wv-scrubbing')")
    tab.click("Reset all").page.wait_for_timeout(400)
    tab.settle().assert_same_as(visit().click("More"))


def test_the_last_sections_charts_never_stand_under_the_next_ones_name(visit):
    tab = visit("convergence?repeats=1000&loss=welsch&section=near-tie")
    tab.page.get_by_role("button", name="The rate").click()
    tab.page.locator("[data-key=experiment][aria-pressed=true]").wait_for()
    assert not tab.page.locator(".wv-figure:visible").count()
    tab.page.get_by_text("Computing…").first.wait_for()


@pytest.mark.firefox
def test_a_slow_click_counts_although_leaving_a_box_moves_the_button(visit):
    tab = visit("?loss=typed")
    tab.page.get_by_role("textbox", name="Your loss").click()
    tab.keyboard.press("Control+a")
    tab.keyboard.type("abs(z)")
    button = tab.page.get_by_role("button", name="New sample").bounding_box()
    tab.mouse.click(button["x"] + 40, button["y"] + button["height"] - 4, delay=500)
    assert (tab.settle().link["formula"], tab.link["seed"]) == ("abs(z)", "1")


def test_the_controls_work_all_through_a_long_outage(visit, line):
    tab = visit(base=line.url)
    line.cut()
    for _ in range(8):
        tab.page.wait_for_timeout(1500)
        tab.page.get_by_role("button", name="New sample").click(timeout=2000)
    line.mend()
    assert tab.settle().link["seed"] == "8"
