"""Links, saved charts and uploads."""

import csv
from urllib.parse import parse_qsl, urlsplit

import pytest
from PIL import Image

from benchmarks import harness
from wdro_viz.lessons import read_lesson
from wdro_viz.scenario import LINKED

NAME = "=1+1<img src=x onerror=alert(1)> $a$ %{x}"


def dialog_code(tab, button):
    tab.page.get_by_role("button", name=button).click()
    return tab.page.get_by_role("dialog").locator("code").filter(has_text="=").first.inner_text()


def upload(tab, text, name="mine.csv"):
    if not tab.page.get_by_role("button", name="Your own table").count():
        tab.page.get_by_text("More", exact=True).click()
    tab.page.get_by_role("button", name="Your own table").click()
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode("cp1252")}
    tab.page.get_by_role("dialog").locator("input[type=file]").set_input_files(file)


def test_a_share_link_restores_the_view_on_another_server(visit, four_points):
    tab = visit(f"dual?{four_points}&multiplier=5&seed=9")
    link = dialog_code(tab, "Share")
    assert tab.page.get_by_alt_text("QR code").evaluate("image => image.naturalWidth") > 100
    assert set(dict(parse_qsl(urlsplit(link).query, keep_blank_values=True))) == {"v", *LINKED}
    with harness.serve() as restarted:
        again = visit(f"dual?{urlsplit(link).query}", base=restarted.url)
        assert (again.headline, again.link) == (tab.headline, tab.link)


def test_a_link_can_hide_controls(visit):
    tab = visit("?hide=loss,n")
    assert tab.slider("Radius").count() == 1
    assert tab.slider("Sample size").count() == tab.page.get_by_role("combobox").count() == 0
    bare = visit("?hide=all,menu")
    assert bare.page.get_by_role("slider").count() == 0
    assert not bare.page.get_by_role("link", name="Dual").is_visible()
    assert bare.page.locator(".js-plotly-plot").count() == 3


def test_the_view_as_python_and_as_a_step(visit, four_points):
    tab, variables = visit(f"adversary?{four_points}"), {}
    exec(dialog_code(tab, "Python"), variables)
    assert variables["risk"] == pytest.approx(1 / 3)
    tab.page.keyboard.press("Escape")
    step = read_lesson(
        f'version = 1\ntitle = "Mine"\n{dialog_code(tab.settle(), "As a step")}'.encode()
    ).steps[0]
    assert step.view.scene(step.scenario(True)).facts["risk"] == pytest.approx(1 / 3)


def test_a_chart_saves_in_every_format(visit, four_points, tmp_path):
    tab = visit(f"?{four_points}")

    def save(label):
        tab.panel("line").get_by_role("button", name="Save chart").click()
        with tab.page.expect_download() as download:
            tab.panel("line").get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / f"chart.{label.lower()}")
        return tmp_path / f"chart.{label.lower()}"

    assert "moved points" in save("SVG").read_text()
    with Image.open(save("PNG")) as picture:
        assert picture.width >= 1800
    rows = list(csv.DictReader(save("CSV").read_text(encoding="utf-8-sig").splitlines()))
    (moved,) = (row for row in rows if row["series"] == "moved mass")
    assert (float(moved["z"]), float(moved["mass"])) == pytest.approx((0.8, 1 / 3))
    page = save("HTML")
    tab.page.context.set_offline(True)
    tab.page.goto(page.as_uri())
    assert tab.page.locator(".js-line").count() >= 3
    assert not tab.page.locator("[data-title*=Share]").count()


def test_an_uploaded_column_feeds_the_page_stays_text_and_stays_private(visit):
    tab = visit("?loss=absolute&standardise=false")
    upload(tab, f"Größen\n\n{NAME};Art\n1,5;a\n2,5;b\n;a\n5,0;b\n")
    tab.page.get_by_text("Read 4 rows").wait_for()
    tab.click("Use this table")
    tab.page.get_by_text("1 left out").wait_for()
    assert "E f = 2" in tab.settle().headline  # θ is held to the support, which starts at 1
    assert NAME[:30] in tab.panel("note").inner_text()
    assert not tab.page.locator("img[src=x]").count()

    other = visit(tab.page.url)
    assert "Load it again" in other.page.get_by_test_id("stAlert").inner_text()
    assert other.headline == visit("?loss=absolute").headline
    tab.page.get_by_role("button", name="Share").click()
    tab.page.get_by_text("cannot travel with the link").wait_for()


def test_a_broken_upload_names_its_cause(visit):
    tab = visit()
    upload(tab, "not a workbook", "mine.xlsx")
    assert "xlsx" in tab.page.get_by_role("dialog").get_by_test_id("stAlert").inner_text()
