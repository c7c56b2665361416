import os
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

# Our matrices are small, so the BLAS threads of two workers would only spin against each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="two cases of each test, and only the short browser tests"
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--quick"):
        return
    cases, kept = defaultdict(list), set()
    for item in items:
        cases[item.nodeid.partition("[")[0]].append(item)
    for name, (first, *rest) in cases.items():
        if first.get_closest_marker("slow"):
            continue
        if not name.startswith("tests/browser/"):
            kept |= {first, *rest[len(rest) // 2 :][:1]}
        elif first.get_closest_marker("firefox"):
            kept.add(first)
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


@pytest.fixture(autouse=True)
def opened_pages(monkeypatch):
    """`chart.show()` opens a tab. Here its address is only noted."""
    addresses = []
    monkeypatch.setattr("webbrowser.open", lambda address, *_, **__: addresses.append(address))
    yield addresses
    for address in addresses:
        Path(url2pathname(urlsplit(address).path)).unlink()
