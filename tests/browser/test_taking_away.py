"""Links, saved charts and uploads."""

import csv
import io
from itertools import combinations
from urllib.parse import parse_qsl, urlsplit

import openpyxl
import pytest
from PIL import Image

from tests import harness
from wdro_viz.lessons import read_lesson
from wdro_viz.scenario import LINKED

NAME = "=1+1<img src=x onerror=alert(1)> $a$ %{x}"


def dialog_code(tab, button):
    return tab.click(button).page.get_by_role("dialog").locator("code").inner_text()


def upload(tab, content, name="mine.csv", button="Your own table"):
    if not tab.page.get_by_role("button", name=button).count():
        tab.click("More")
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    tab.click(button).page.get_by_role("dialog").locator("input[type=file]").set_input_files(file)
    tab.page.locator("dialog :is(.wv-preview, .wv-notices > *)").first.wait_for()
    return tab.settle()


@pytest.mark.firefox
def test_the_link_can_be_copied_over_plain_http(visit):
    tab = visit("?loss=typed")
    tab.page.evaluate("delete Navigator.prototype.clipboard")  # as on any address but localhost
    link = dialog_code(tab, "Share")
    tab.click("Copy the link").press("Escape")
    tab.page.get_by_role("textbox", name="Your loss").click()
    for key in ("Control+a", "Control+v"):
        tab.keyboard.press(key)
    assert tab.page.get_by_role("textbox", name="Your loss").input_value() == link


@pytest.mark.firefox
def test_the_save_menu_works_by_keyboard(visit):
    tab = visit()
    opener, svg = (tab.panel("line").get_by_role("button", name=name) for name in ("Save chart", "SVG"))
    assert tab.tab_to(opener).press("Enter") and svg.is_visible()
    assert tab.tab_to(svg).press("Escape") and not svg.is_visible()
    assert opener.evaluate("e => e === document.activeElement")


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
    tab.press("Escape")
    step = read_lesson(
        f'version = 1\ntitle = "Mine"\n{dialog_code(tab.click("More"), "to a lesson")}'.encode()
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

    assert "dual function ψ" in save("SVG").read_text()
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
    upload(tab, f"Größen\n\n{NAME};Art\n1,5;a\n2,5;b\n;a\n5,0;b\n".encode("cp1252"))
    tab.page.get_by_text("Read 4 rows").wait_for()
    tab.click("Use this table")
    tab.page.get_by_text("1 left out").wait_for()
    assert "from 2 to" in tab.settle().headline  # θ is held to the support, which starts at 1
    assert NAME[:30] in tab.panel("note").inner_text()
    assert not tab.page.locator("img[src=x]").count()

    other = visit(tab.page.url)
    assert "Load it again" in other.notices
    assert other.headline == visit("?loss=absolute").headline
    tab.page.get_by_role("button", name="Share").click()
    tab.page.get_by_text("cannot travel with the link").wait_for()


def test_a_broken_upload_names_its_cause(visit):
    tab = visit()
    assert "not a readable xlsx" in upload(tab, b"PK\x03\x04 and no more", "mine.xlsx").notices


def test_the_preview_can_be_corrected_and_the_snippet_reads_the_same(visit, tmp_path, monkeypatch):
    content = "№;Рост;Вес\n1;1,750;70\n2;1,625;55\n3;1,875;90\n4;1,500;52\n5;1,125;30\n".encode("cp1251")
    tab = upload(visit("?loss=absolute&standardise=false"), content, "heights.data")
    assert "set the decimal mark" in tab.notices and "decimal=" not in tab.notices
    tab.pick("Decimal mark", "Comma").pick("Encoding", "Cyrillic").type("Last line", "5")
    assert [tab.picked(name) for name in ("№", "Рост", "Вес")] == ["Feature", "Feature", "Label"]
    tab.pick("№", "Not used").click("Use this table")
    assert "4 rows of “Рост”" in tab.panel("note").inner_text()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "heights.data").write_bytes(content)
    variables, headline = {}, tab.headline
    exec(dialog_code(tab, "Python"), variables)
    assert f"= {variables['risk']:.3g}" in headline


def test_pasted_text_takes_the_place_of_a_file_and_a_sheet_can_be_picked(visit):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for sheet, count in ((book.active, 5), (book.create_sheet("Autumn"), 3)):
        for row in [["x"], *([at + 0.5] for at in range(count))]:
            sheet.append(row)
    book.save(stream)
    tab = upload(visit(), stream.getvalue(), "terms.xlsx")
    dialog = tab.page.get_by_role("dialog")
    assert "Read 5 rows" in dialog.inner_text()
    assert tab.pick("Sheet", "Autumn") and "Read 3 rows" in dialog.inner_text()
    tab.page.get_by_role("textbox", name="paste").click()
    tab.keyboard.type("y\n1.5\n4.5")
    assert "2 rows of “y”" in tab.click("Use this table").panel("note").inner_text()


def test_a_table_of_several_pieces_arrives_whole(visit):
    content = "x\n" + "".join(f"{at % 1000}.123456789012\n" for at in range(400_000))
    assert "Read 400,000 rows" in upload(visit(), content.encode()).page.get_by_role("dialog").inner_text()


@pytest.mark.parametrize(
    ("size", "width"), [("As on screen", None), ("Paper column", 3.25 * 96), ("Slide", 1280)]
)
@pytest.mark.parametrize(
    ("path", "has_title"),
    [("convergence?repeats=20", True), ("guarantees?section=bounds&talk=true", True), ("", False)],
)
def test_a_saved_chart_has_its_size_and_no_words_overlap_or_are_cut(
    visit, tmp_path, path, has_title, size, width
):
    tab = visit(path)
    tab.page.get_by_role("button", name="Save chart").first.click()
    tab.page.locator(".wv-save:visible select").select_option(size)
    tab.page.get_by_role("checkbox", name="With its title").set_checked(has_title)
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="SVG").click()
    download.value.save_as(tmp_path / "chart.svg")
    tab.page.goto((tmp_path / "chart.svg").as_uri())
    edges = "all => all.map(e => e.getBoundingClientRect()).map(b => [b.left, b.top, b.right, b.bottom])"
    words = tab.page.locator(".annotation-text, .xtitle, .xtick text, .ytick text, .gtitle, .gtitle-subtitle")
    boxes = words.evaluate_all(edges)
    ((left, top, right, bottom),) = tab.page.locator("svg").evaluate_all(edges)
    assert len(boxes) > 8 and width in (None, right - left)
    assert tab.page.locator(".gtitle").count() == has_title
    assert all(left <= box[0] and top <= box[1] and box[2] <= right and box[3] <= bottom for box in boxes)
    for one, other in combinations(boxes, 2):
        assert min(min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1)) < 2
