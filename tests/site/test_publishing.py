"""The command, without the half minute that a whole site takes. tests/browser/test_site.py has that."""

import hashlib
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import wdro_viz as wv
from tests import harness
from wdro_viz import cli
from wdro_viz.core import transport
from wdro_viz.site import folder, plans, runtime


def contents(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        cli.publish([str(each) for each in arguments])
    assert stopped.value.code == 2
    return capsys.readouterr().err


@pytest.mark.parametrize("name", ["index.html", ".git/HEAD", ".wdro-viz.json"])
def test_a_folder_of_someone_elses_is_left_alone(tmp_path, capsys, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert "files that wdro-viz did not write" in refusal(capsys, tmp_path)
    assert "is a file" in refusal(capsys, tmp_path / name)
    assert contents(tmp_path) == {name: b"mine"}


def test_publishing_again_replaces_its_own_files_and_no_others(tmp_path):
    folder.write(tmp_path, {"index.html": b"1", "old/deep/a.js": b"1"})
    (tmp_path / "CNAME").write_text("mine")
    folder.write(tmp_path, {"index.html": b"2", "new/a.js": b"2"})
    assert contents(tmp_path).keys() == {".wdro-viz.json", "CNAME", "index.html", "new/a.js"}
    assert not (tmp_path / "old").exists()
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="CNAME was not written by wdro-viz"):
        folder.write(tmp_path, {"index.html": b"3", "CNAME": b"3"})
    assert contents(tmp_path) == before


def test_an_edited_record_cannot_reach_outside_the_folder(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    folder.write(site := tmp_path / "site", {"index.html": b""})
    record = site / ".wdro-viz.json"
    record.write_text(record.read_text().replace('"index.html"', '"index.html", "../thesis.tex"'))
    folder.write(site, {"index.html": b""})
    assert (tmp_path / "thesis.tex").read_text() == "mine"


@pytest.fixture
def npm(tmp_path, monkeypatch):
    """An empty cache, and a PATH that holds only a stand-in for npm, once it is given a script."""
    (programs := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(programs))
    (kept := tmp_path / "cache").mkdir()
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: kept)

    def install(script):
        (programs / "npm").write_text(f"#!/bin/sh\n{script}\n")
        (programs / "npm").chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("", "npm is not on the PATH. Install Node.js"),
        (
            "echo 'npm error code ENOTFOUND' >&2; exit 1",
            "needs a network. npm said:\n  npm error code ENOTFOUND",
        ),
        (f"echo other > {runtime.PYODIDE.file}", "has the wrong hash"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(tmp_path, capsys, npm, script, cause):
    if script:
        npm(script)
    assert cause in refusal(capsys, tmp_path / "site")
    assert not (tmp_path / "site").exists()
    assert not contents(tmp_path / "cache")


def test_a_download_is_kept_until_it_is_damaged(npm):
    wanted = runtime.PYODIDE._replace(sha256=hashlib.sha256(b"whole\n").hexdigest())
    npm(f"echo whole > {wanted.file}")
    kept = runtime.fetch(wanted)
    npm("exit 1")
    assert runtime.fetch(wanted) == kept
    kept.write_text("damaged")
    with pytest.raises(ValueError, match="could not be fetched"):
        runtime.fetch(wanted)


def test_a_bad_lesson_is_refused_before_any_work(tmp_path, capsys):
    (tmp_path / "bad.toml").write_text('version = 1\ntitle = "x"\n[[step]]\ntitle = "y"\npage = "duel"')
    assert "Step 1, field “page”" in refusal(capsys, tmp_path / "site", "--lesson", tmp_path / "bad.toml")


def test_a_stored_plan_serves_its_own_problem_up_to_rounding_and_no_other(monkeypatch):
    a, b = np.random.default_rng(0).normal(size=(2, 30, 2))
    with plans.recorded() as found:
        expected = wv.wasserstein(a, b).distance
    monkeypatch.setattr(transport, "network_simplex", plans.stored_solver(json.dumps(found)))
    assert wv.wasserstein(np.nextafter(a, 9), b).distance == pytest.approx(expected, rel=1e-14)
    for other in (
        {"a": a + 1e-6, "b": b},
        {"a": a, "b": b, "weights_a": np.arange(1, 31)},
        {"a": a[:9], "b": b},
    ):
        with pytest.raises(ValueError, match="cannot run in a browser"):
            wv.wasserstein(**other)


def test_the_workflow_in_the_docs_passes_actionlint(tmp_path):
    if not shutil.which("actionlint"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("actionlint is not on the PATH.")
    workflow = re.search(r"```yaml\n(.*?)```", (harness.ROOT / "docs/hosting.md").read_text(), re.S)[1]
    assert "wdro-viz publish" in workflow
    linted = subprocess.run(["actionlint", "-"], input=workflow, text=True, capture_output=True, cwd=tmp_path)
    assert (linted.returncode, linted.stdout) == (0, "")
