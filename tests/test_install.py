"""Installing from a wheel and from a git URL, into clean environments. This needs a package index."""

import os
import shutil
import subprocess
import sys
import urllib.request

import pytest

from tests import harness

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not os.environ.get("CI"), reason="installs every dependency three times; set CI=true to run"
    ),
]

FIRST_VISIT = """
from streamlit.testing.v1 import AppTest
from wdro_viz import cli, lessons
assert cli.app_path().parent.name == "_app" and lessons.built_in("talk").steps
assert (cli.app_path().parent / ".streamlit" / "config.toml").exists()
app = AppTest.from_file(str(cli.app_path().parent / "pages" / "explore.py"), default_timeout=120).run()
assert not app.exception and b"0.703" in app.get("bidi_component")[3].proto.bytes, app.exception
"""


def run(*command, folder):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("source", ["wheel", "git", "linked wheel"])
def test_the_command_runs_from_another_folder(source, tmp_path):
    if source != "git":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, folder=harness.ROOT)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{harness.ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", "env", folder=tmp_path)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    if source == "linked wheel":
        uv = (sys.executable, "-m", "uv", "pip", "install", "-q", "--python", programs / "python")
        run(*uv, "--link-mode", "symlink", "--cache-dir", "env/cache", package, folder=tmp_path)
    else:
        run(programs / "pip", "install", "-q", package, folder=tmp_path)
    run(programs / "python", "-c", FIRST_VISIT, folder=tmp_path)
    with harness.serve([str(programs / "wdro-viz")], tmp_path) as server:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for path in ("", "wdro-files/any/web/main.js", "wdro-files/any/plotly/plotly.min.js"):
            with direct.open(f"{server.url}/{path}") as reply:
                assert reply.status == 200
        assert f"is at {server.url}" in server.log.read_text()
    if source == "wheel":
        run(programs / "wdro-viz", "publish", "site", folder=tmp_path)
        assert "0.703" in (tmp_path / "site" / "index.html").read_text()
    shutil.rmtree(tmp_path / "env")
