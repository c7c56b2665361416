"""The Decisions page, on simulated data and on tables as people keep them."""

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from pytest import approx

import wdro_viz as wv
from tests.tables_in_use import drawn, table_of
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import load_page
from wdro_viz.topics.decisions.history import about_history

SECTION = load_page("decisions").section("sample")
RETURNS = pd.DataFrame(
    np.random.default_rng(0).normal(0.01, 0.05, (40, 3)).round(4), columns=["<b>a", "b", "c"]
)
MONTHS = pd.date_range("2020-01-02", periods=40, freq="31D")


def words(scene, panel="headline"):
    return Markup(scene.panels[panel].html).striptags()


def on_table(frame, **settings):
    return DEFAULT.changed(table=table_of(frame), radius=0.002, **settings)


def test_the_bands_are_the_weights_and_end_in_equal_shares():
    chart = wv.view("decisions").panels["decision"]
    bands = np.array([trace["y"] for trace in chart.data if trace.get("fill")])
    heights = bands[:, ::-1][:, : bands.shape[1] // 2] - bands[:, : bands.shape[1] // 2]
    assert heights[:, 0] == approx(wv.out_of_sample("portfolio", [0], 30, 1).decisions[0, 0])
    assert heights[:, -1] == approx(0.1) and "equal shares" in chart.title


def test_the_sentence_says_whether_the_promise_was_kept():
    assert "broke its word" in words(wv.view("decisions", radius=0)) and "kept its word" in words(
        wv.view("decisions", radius=0.2)
    )


def test_the_page_says_that_the_order_barely_improves_and_the_portfolio_does():
    assert "not a better decision" in words(
        wv.view("decisions", section="samples", decision="newsvendor", n=10)
    )
    assert "is lowest at ϱ = 0.05" in words(wv.view("decisions", section="samples"))


def test_the_three_radii_are_marked_where_the_table_puts_them():
    scene = wv.view("decisions", section="samples", radius=0.033)
    lines = {shape["name"]: shape["x0"] for shape in scene.panels["risk"].layout["shapes"]}
    names = {
        "held-out": "held_out_radius",
        "95% reliable": "reliable_radius",
        "ball holds P": "covering_radius",
    }
    assert lines == {"your ϱ": 0.033} | {name: scene.facts[fact] for name, fact in names.items()}
    assert scene.facts["reliability"] == wv.out_of_sample("portfolio", [0.033]).reliability[0]


@pytest.mark.parametrize(
    "frame",
    [
        RETURNS.assign(date=MONTHS.strftime("%Y-%m-%d")),
        RETURNS.assign(date=MONTHS.strftime("%Y-%m-%d")).sample(frac=1, random_state=0),
        RETURNS.assign(when=MONTHS.strftime("%d/%m/%Y"))[::-1],
        RETURNS.assign(when=MONTHS.strftime("%m/%d/%Y"))[::-1],
        RETURNS.assign(when=MONTHS.strftime("%b %Y"))[::-1],
        RETURNS.assign(SPX=np.linspace(3000.5, 3500, 40), Month=MONTHS.month, Total=RETURNS.sum(axis=1)),
        RETURNS.assign(when=pd.period_range("2000", periods=40, freq="Q").astype(str))[::-1],
        pd.concat([RETURNS[:5], RETURNS[:1].assign(b=-99.99), RETURNS[5:]]),
        RETURNS.assign(year=MONTHS.year)[::-1],
        (100 * RETURNS).round(2).assign(month=MONTHS.strftime("%Y%m").astype(int)),
        RETURNS.map(lambda value: f"{100 * value:.2f}%").assign(row=range(40)),
        pd.concat([RETURNS[:5], RETURNS[:1].assign(b=np.nan), RETURNS[5:]]),
    ],
    ids=[
        "ISO",
        "shuffled",
        "day first",
        "month first",
        "month names",
        "a level, a month and a total",
        "quarters",
        "a code for missing",
        "years",
        "per cent",
        "per cent signs",
        "a gap",
    ],
)
def test_a_table_decides_on_its_earlier_rows_and_is_judged_on_its_later_ones(frame):
    scene, exact = SECTION.scene(on_table(frame)), wv.portfolio(RETURNS[:28], 0.002)
    losses = np.sort(-RETURNS[28:].to_numpy() @ exact.weights)[::-1]
    judged = losses.mean() + 10 * (losses[0] + losses[1] + 0.4 * losses[2]) / 2.4
    assert (scene.facts["certificate"], scene.facts["true_risk"]) == approx((exact.risk, judged))
    assert "on the later rows" in words(scene) and b"<b>" not in drawn(scene.panels["decision"])


def test_the_reading_of_the_units_is_stated_and_can_be_overruled():
    frame = (100 * RETURNS).round(2)
    assert "per cent" in about_history(on_table(frame))
    assert "read as written" in about_history(on_table(frame, return_units="fractions"))


@pytest.mark.parametrize("settings", [{}, {"decision": "newsvendor", "order": 2}])
def test_the_code_for_a_table_gives_the_same_certificate(settings, tmp_path, monkeypatch):
    frame = (100 * RETURNS).round(2).assign(date=MONTHS.strftime("%Y-%m-%d"))[::-1]
    frame = frame.assign(sold=np.arange(40) % 7 * 10 + 200) if settings else frame
    monkeypatch.chdir(tmp_path)
    frame.to_csv("mine.csv", index=False)
    scenario, variables = on_table(frame, **settings), {}
    exec(SECTION.snippet(scenario), variables)
    assert variables["certificate"] == approx(SECTION.scene(scenario).facts["certificate"])


def test_the_code_prints_the_median_radius_that_is_drawn(monkeypatch):
    monkeypatch.setattr("wdro_viz.topics.decisions.shrinking.SIZES", np.array([10]))
    scenario, printed = DEFAULT.changed(n=10, seed=8), []  # its two middle radii differ
    page = load_page("decisions")
    exec(page.section("sizes").snippet(scenario), {"print": lambda *row: printed.extend(row)})
    assert printed[1] == page.section("samples").scene(scenario).facts["held_out_radius"]


def test_many_assets_share_a_band():
    wide = pd.DataFrame(np.random.default_rng(1).normal(0, 0.05, (20, 40))).add_prefix("fund ")
    chart = SECTION.scene(on_table(wide)).panels["decision"]
    assert chart.data[0]["name"] == "29 others"


@pytest.mark.parametrize(
    ("frame", "settings", "cause"),
    [
        (100 * (1 + RETURNS).cumprod(), {}, "looks like a price"),
        (RETURNS[["b"]].assign(date=MONTHS), {}, "two columns of returns"),
        (RETURNS[:3], {}, "3 complete rows"),
        (RETURNS, {"decision": "newsvendor"}, "cannot be a demand"),
    ],
)
def test_a_table_that_does_not_suit_gets_the_reason(frame, settings, cause):
    with pytest.raises(ValueError, match=cause):
        SECTION.scene(on_table(frame, **settings))


def test_choosing_the_radius_runs_unasked_where_it_is_quick_and_explains_a_zero():
    quick, slow = (wv.view("learning", section="path", classifier=loss) for loss in ("hinge", "ramp"))
    assert quick.facts["chosen_radius"] == 0 and "say nothing of a shift" in words(quick, "choice")
    assert "chosen_radius" not in slow.facts and "waits for you" in words(slow, "validation")


def test_an_index_of_dates_orders_the_rows():
    newest_first = wv.view("decisions", table=RETURNS.set_index(MONTHS)[::-1], radius=0.002)
    assert newest_first.facts == approx(SECTION.scene(on_table(RETURNS)).facts)


def test_one_vast_demand_does_not_coarsen_the_order():
    sales = np.append(5000, np.random.default_rng(0).poisson(10, 59))
    scene = wv.view(
        "decisions",
        table=pd.DataFrame({"sales": sales, "price": 2.5 + sales % 2}),
        decision="newsvendor",
        radius=0,
    )
    assert scene.facts["quantity"] == np.quantile(sales[:42], 0.8, method="inverted_cdf")
