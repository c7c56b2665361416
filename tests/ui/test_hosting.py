"""The command, and the server that it starts."""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from types import SimpleNamespace

import psutil
import pytest
from streamlit import config, net_util
from streamlit.web import skills
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from tests import harness
from wdro_viz import cli
from wdro_viz.ui import assets, server

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def test_options_go_on_to_streamlit():
    arguments = cli.streamlit_arguments(["--server.port", "8600"])
    assert arguments == ["run", str(harness.ROOT / "app.py"), "--server.port", "8600"]


@pytest.mark.parametrize("real", ["wlan0", "wlp3s0", "en0", "Wi-Fi", "eth0", "Ethernet"])
@pytest.mark.parametrize(
    "other", ["docker0", "vboxnet0", "VMware Network Adapter VMnet1", "bridge100", "wg0", "Ethernet 2"]
)
def test_the_classroom_announces_the_real_network_and_lists_the_rest(monkeypatch, capsys, real, other):
    addresses = {"lo": "127.0.0.1", other: "10.0.0.1", real: "192.168.7.7"}
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in addresses.items()}
    entries[other] += [SimpleNamespace(family=psutil.AF_LINK, address="0A-00-27-00-00-05")] * (
        other == "Ethernet 2"
    )
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(entries, SimpleNamespace(isup=True)))
    monkeypatch.setenv(cli.CLASSROOM_VARIABLE, "")  # so that it is put back
    arguments = cli.streamlit_arguments(["--classroom"])
    assert arguments[2:] == ["--server.address", "0.0.0.0", "--browser.serverAddress", "192.168.7.7"]
    assert f"10.0.0.1 ({other})" in capsys.readouterr().out


def test_a_bad_lesson_stops_the_command(tmp_path, capsys):
    (tmp_path / "bad.toml").write_text('version = 1\ntitle = "x"\n[[step]]\ntitle = "y"\npage = "duel"')
    with pytest.raises(SystemExit):
        cli.streamlit_arguments(["--lesson", str(tmp_path / "bad.toml")])
    assert "Step 1, field “page”" in capsys.readouterr().err


@pytest.fixture
def started(monkeypatch):
    """Start up with the project's options and these. Any look-up of an address fails the test."""
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: pytest.fail("Streamlit looked up an address"))
    monkeypatch.chdir(harness.ROOT)

    def start(**options):
        config.get_config_options(force_reparse=True, options_from_flags=options)
        server.keep_to_this_network()

    yield start
    config.get_config_options(force_reparse=True)


def test_by_default_only_this_machines_names_are_served(started):
    started()
    assert all(
        _is_origin_allowed(f"http://{host}", host)
        for host in ("localhost:8501", "127.0.0.1:8501", "[::1]:8501")
    )
    assert not _is_origin_allowed("http://rebound.example:8501", "rebound.example:8501")
    assert not _is_origin_allowed("http://other.example", "localhost:8501")


@pytest.mark.parametrize(
    "options",
    [
        {"browser.serverAddress": "wdro.example"},
        {"server.address": "0.0.0.0"},
        {"server.allowedHosts": ["wdro.example"]},
    ],
)
def test_a_server_that_is_opened_up_answers_to_its_name(started, options):
    started(**options)
    assert _is_origin_allowed("https://wdro.example", "wdro.example")
    assert not _is_origin_allowed("http://other.example", "wdro.example")


def test_streamlit_promotes_nothing(started, monkeypatch):
    started(**{"server.headless": False})
    monkeypatch.setattr(skills, "are_skills_installed", lambda: False)
    assert not skills.should_show_skills_nudge() and not skills.should_recommend_skills_in_console()


def test_libraries_that_load_later_use_one_thread_and_no_other_backend(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('POT imported torch')")
    code = (
        "from wdro_viz.ui import server; server.spare_the_processor(); import ot, scipy.linalg, threadpoolctl;"
        "print([pool['num_threads'] for pool in threadpoolctl.threadpool_info()])"
    )
    environment = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(harness.ROOT)])
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    assert set(json.loads(done.stdout)) == {1}


@pytest.fixture(scope="module")
def running():
    with harness.serve() as running:
        DIRECT.open(f"{running.url}/_stcore/health").close()
        yield running


def test_the_server_prints_its_address(running):
    assert f"wdro-viz is at {running.url}" in running.log.read_text()


def test_plotly_is_compressed_and_cached(running):
    folder = re.search(r'FILES = "(.*)"', assets.loader())[1]
    request = urllib.request.Request(
        f"{running.url}/{folder}/plotly/plotly.min.js", headers={"Accept-Encoding": "gzip"}
    )
    with DIRECT.open(request) as reply:
        assert "immutable" in reply.headers["Cache-Control"]
        assert b"plotly.js" in gzip.decompress(reply.read())[:100]
    with pytest.raises(urllib.error.HTTPError, match="404") as refusal:
        DIRECT.open(f"{running.url}/{folder}/ui/shell.py")
    refusal.value.close()


def test_the_nginx_recipe_passes_the_longest_link(running, tmp_path):
    if not (nginx := shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on the PATH.")
    recipe = re.search(r"```nginx\n(.*?)```", (harness.ROOT / "docs" / "hosting.md").read_text(), re.DOTALL)[
        1
    ]
    port, scratch = (
        harness.free_port(),
        "".join(
            f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        ),
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {scratch}"
        f"server {{ listen 127.0.0.1:{port}; {recipe.replace('8501', str(running.port))} }} }}"
    )
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as proxy:
        try:
            while proxy.poll() is None and not harness.is_listening(port):
                time.sleep(0.05)
            with DIRECT.open(f"http://localhost:{port}/dual?points={'1+' * 29_000}") as reply:
                assert reply.status == 200
        finally:
            proxy.terminate()
