"""The example notebook runs, and its export to HTML draws every chart with no network."""

import subprocess
import sys

from tests.harness import ROOT

NOTEBOOK = ROOT / "examples" / "tour.ipynb"


def test_the_exported_notebook_draws_its_charts_offline(browser, tmp_path):
    export = [
        sys.executable,
        "-m",
        "nbconvert",
        "--execute",
        "--to",
        "html",
        "--output-dir",
        tmp_path,
        NOTEBOOK,
    ]
    subprocess.run(export, check=True)
    page = browser.new_page(offline=True)
    page.add_init_script(
        "window.define = Object.assign(() => {}, {amd: {}})"
    )  # as require.js does when online
    page.goto((tmp_path / "tour.html").as_uri())
    charts = page.locator(".js-plotly-plot")
    assert charts.count() == NOTEBOOK.read_text(encoding="utf-8").count(".plot()")
    for chart in charts.all():
        chart.locator(".scatterlayer .js-line").first.wait_for(state="attached")
        assert chart.bounding_box()["height"] > 300
    assert "petal width" in charts.nth(1).inner_text()
    assert page.locator(".jp-OutputArea-output[data-mime-type$=stderr]").count() == 0
    page.close()
