"""The package as a whole: its imports, defaults, command and documented examples."""

import doctest
import re
import socket
import subprocess
import sys
import tomllib
from importlib import import_module
from types import SimpleNamespace

import psutil
import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

import wdro_viz as wv
from benchmarks.harness import ROOT
from wdro_viz import cache, cli
from wdro_viz.scenario import Scenario
from wdro_viz.views import TITLES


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
    app = (
        AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        .run()
        .switch_page(f"pages/{page}.py")
        .run()
    )
    assert not app.exception


def test_options_go_on_to_streamlit():
    assert cli.streamlit_arguments(["--server.port", "8600"]) == [
        "run",
        str(ROOT / "app.py"),
        "--server.port",
        "8600",
    ]


def test_the_classroom_announces_the_real_network(monkeypatch, capsys):
    addresses = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.0.2.7"}
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in addresses.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(entries, SimpleNamespace(isup=True)))
    arguments = cli.streamlit_arguments(["--classroom"])
    assert arguments[2:] == ["--server.address", "0.0.0.0", "--browser.serverAddress", "192.0.2.7"]
    assert "anyone on this network" in capsys.readouterr().out


def test_a_bad_lesson_stops_the_command(tmp_path, capsys):
    (tmp_path / "bad.toml").write_text('version = 1\ntitle = "x"\n[[step]]\ntitle = "y"\npage = "duel"')
    with pytest.raises(SystemExit):
        cli.streamlit_arguments(["--lesson", str(tmp_path / "bad.toml")])
    assert "Step 1, field “page”" in capsys.readouterr().err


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


@pytest.mark.parametrize("module", ["worst_case", "convergence", "hypothesis"])
def test_docstring_examples(module):
    outcome = doctest.testmod(import_module(f"wdro_viz.core.{module}"))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("path", ["README.md", "docs/python.md"])
def test_documented_python_runs(path):
    variables = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / path).read_text(encoding="utf-8"), re.DOTALL):
        exec(block, variables)
    assert variables["found"].risk == pytest.approx(1 / 3)


def test_links_between_documents_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
