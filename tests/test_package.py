"""The package as a whole: its imports, defaults, command and documented examples."""

import doctest
import json
import re
import subprocess
import sys
import tomllib
from importlib import import_module

import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

import wdro_viz as wv
from tests.harness import ROOT
from wdro_viz import cache
from wdro_viz.scenario import Scenario
from wdro_viz.topics import TITLES


def test_importing_loads_only_numpy():
    heavy = "{'streamlit', 'plotly', 'ot', 'scipy', 'pandas'}"
    subprocess.run(
        [sys.executable, "-c", f"import sys, wdro_viz; assert not {heavy} & set(sys.modules)"],
        cwd=ROOT,
        check=True,
    )


def test_every_public_name_exists():
    assert all(getattr(wv, name) is not None for name in wv.__all__)


def test_the_defaults_are_private_and_quick():
    settings = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert settings["server"]["address"] == "localhost"
    assert not any((settings["server"]["showEmailPrompt"], settings["browser"]["gatherUsageStats"]))
    assert settings["runner"]["postScriptGC"] is False
    assert "runner.postScriptGC" in config.get_config_options(), "Streamlit has dropped this hidden option"


@pytest.mark.parametrize("page", [*TITLES, "lessons"])
def test_each_page_runs_without_a_browser(page):
    app = AppTest.from_file(str(ROOT / "pages" / f"{page}.py"), default_timeout=120).run()
    assert not app.exception
    messages = [json.loads(element.proto.bytes) for element in app.get("bidi_component")]
    assert [message["kind"] for message in messages[:3]] == ["mount", "heard", "screen"]
    assert messages[2]["state"]["page"] == page and messages[-1]["kind"] == "done"


def test_the_cache_is_bounded_in_bytes_and_keyed_by_what_is_read():
    calls = []

    @cache.depends_on("seed")
    def large(scenario):
        calls.append(scenario.seed)
        return [bytes(cache.MAX_BYTES // 3)]

    for seed, radius in ((0, 0.1), (0, 0.2), (1, 0.1), (2, 0.1), (0, 0.1)):
        large(Scenario(seed=seed, radius=radius))
    assert calls == [0, 1, 2, 0]
    with pytest.raises(AttributeError, match="radius"):
        cache.depends_on("seed")(lambda scenario: scenario.radius)(Scenario())


@pytest.mark.parametrize("module", ["worst_case", "convergence", "hypothesis", "minimax"])
def test_docstring_examples(module):
    outcome = doctest.testmod(import_module(f"wdro_viz.core.line.{module}"))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("path", ["README.md", "docs/python.md"])
def test_documented_python_runs(path):
    variables = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / path).read_text(encoding="utf-8"), re.DOTALL):
        exec(block, variables)
    assert variables["found"].risk == pytest.approx(1 / 3)


def test_the_loss_in_the_recipe_can_be_pasted_into_the_catalogue():
    (entry,) = re.findall(
        r"```\w*\n(.*?)```", (ROOT / "docs" / "adding-a-loss.md").read_text(encoding="utf-8"), re.DOTALL
    )
    source = (ROOT / "wdro_viz" / "core" / "losses" / "__init__.py").read_text(encoding="utf-8")
    exec(
        source.replace("    for loss in (\n", f"    for loss in (\n{entry}"), module := {"__name__": __name__}
    )
    assert module["CATALOGUE"]["insensitive"].function(2.0) == 1.5


def test_links_between_documents_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
