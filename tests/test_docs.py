"""The manual and the docstrings: they run, and what is generated is up to date."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys

import pytest

from tests.harness import ROOT
from tools import write_docs
from wdro_viz.core.ambiguity import BALLS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FUNCTIONS = write_docs.public_functions()


def blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_each_parameter_and_its_example_holds(name):
    text = inspect.getdoc(FUNCTIONS[name])
    listed = re.findall(
        r"^    (\w[\w, ]*):", text.partition("Args:")[2].partition("Returns:")[0], re.MULTILINE
    )
    assert sorted(", ".join(listed).split(", ")) == sorted(inspect.signature(FUNCTIONS[name]).parameters)
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, None, 0))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize(
    "path", [path for path in PAGES if blocks(path, "python")], ids=lambda path: path.name
)
def test_the_examples_on_a_page_run_in_order(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("wdro_viz.core.ambiguity.BALLS", dict(BALLS))  # one example adds to it
    variables = {}
    for block in blocks(path, "python"):
        exec(block, variables)
    assert "wv" in variables


def test_what_is_generated_is_up_to_date():
    for path, text in write_docs.pages().items():
        assert path.read_text(encoding="utf-8") == text, "Run python -m tools.write_docs"


def test_links_between_documents_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_recipes_for_a_loss_a_page_and_a_model_work_as_written(tmp_path):
    shutil.copytree(ROOT / "wdro_viz", tmp_path / "wdro_viz")
    manual = ROOT / "docs" / "architecture.md"
    for block in blocks(manual, "py"):
        path = tmp_path / block.partition("\n")[0].removeprefix("# ")
        path.parent.mkdir(exist_ok=True)
        path.write_text(block, encoding="utf-8")
    (register,) = re.findall(r"`(chart_of_attack.register.*)`", manual.read_text(encoding="utf-8"))
    for name, place, addition in [
        ("core/losses/__init__", "CATALOGUE: ", "from wdro_viz.core.losses.insensitive import Insensitive\n"),
        ("core/losses/__init__", "Band(),", "Insensitive(),"),
        ("topics/__init__", '"dual":', '"growth": "Growth",'),
        ("scenario", "LINK_VERSION =", "from wdro_viz.topics.growth.settings import GrowthSettings\n"),
        ("scenario", "DualSettings,", "GrowthSettings,"),
        ("__init__", '"view":', '"fit_stump": "core.stump",'),
        (
            "figures/results",
            "chart_of.register(Bound",
            f"from dataclasses import replace\nfrom wdro_viz.core.stump import Stump\n{register}\n",
        ),
    ]:
        path = tmp_path / "wdro_viz" / f"{name}.py"
        path.write_text(path.read_text(encoding="utf-8").replace(place, addition + place), encoding="utf-8")
    trial = """
import wdro_viz as wv
print(round(wv.fit([0, 1], [0, 3], "insensitive", 0.1).risk, 6))
print(wv.view("learning", dataset="tips", regressor="insensitive", order=2).facts["minimax_risk"] > 0)
print(wv.view("growth", reach=3).panels["curve"].data[0]["y"][-1].round(6))
stump = wv.fit_stump([[5, -1], [5, 1]], ["no", "yes"])
print(stump.predict([[0, 2]])[0], stump.hypothesis.feature, stump.plot().data[2]["name"])
"""
    printed = subprocess.run([sys.executable, "-c", trial], cwd=tmp_path, capture_output=True, text=True)
    assert printed.stdout.splitlines() == ["0.2", "True", "1.0", "yes 1 minimax ERM"], printed.stderr
