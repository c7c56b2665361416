"""The Decisions page, by pointer and keys."""

import numpy as np
import pandas as pd


def test_more_data_moves_the_reliability_curve_to_the_left(visit):
    tab = visit().click("Decisions", "link").click("Many samples")
    before = np.array(tab.points("reliability", "reliability"))
    assert "of 200 samples" in tab.headline and {"held-out", "95% reliable", "ball holds P"} <= set(
        tab.labels("risk")
    )
    tab.slider("Sample size").focus()
    after = np.array(tab.press("ArrowRight", "ArrowRight", "ArrowRight").points("reliability", "reliability"))
    assert (
        tab.link["n"] == "300"
        and (after[:, 1] <= before[:, 1] + 0.5).all()
        and (after[:, 1] < before[:, 1] - 50).any()
    )


def test_a_table_of_returns_in_per_cent(visit):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(1, 5, (24, 3)).round(2), columns=["Bonds", "Shares", "Gold"]
    )
    frame.insert(0, "Date", [202001 + 100 * (at // 12) + at % 12 for at in range(24)])
    tab = visit("decisions").click("Your own table…")
    file = {"name": "funds.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    tab.page.locator("input[type=file]").set_input_files(file)
    tab.settle().click("Use this table")
    assert tab.link["radius"] != "0.03"
    assert "on the later rows" in tab.headline and tab.slider("Sample size").is_disabled()
    assert tab.plot("decision").locator(".textpoint").all_text_contents() == ["Bonds", "Shares", "Gold"]
    assert "3 assets, read as per cent" in tab.page.get_by_role("region", name="Controls").inner_text()


def test_a_slow_curve_grows_size_by_size_and_survives_an_interruption(visit):
    tab = visit("decisions?section=sizes&seed=412")
    tab.slider("Risk aversion").focus()
    tab.page.keyboard.press("ArrowRight")
    tab.panel("shrinking").get_by_text("so far…").wait_for()
    tab.click("Share").press("Escape")
    assert "so far" not in tab.panel("shrinking").inner_text() and "With 1,000 points" in tab.headline
    assert len(tab.points("shrinking", "heldout")) == 5
