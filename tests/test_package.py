"""The package as a whole: its imports, defaults, command and documented examples."""

import json
import subprocess
import sys
import tomllib

import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

import wdro_viz as wv
from tests.harness import ROOT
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
