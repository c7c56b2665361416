from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest


@pytest.fixture(autouse=True)
def opened_pages(monkeypatch):
    """`chart.show()` opens a tab. Here its address is only noted."""
    addresses = []
    monkeypatch.setattr("webbrowser.open", lambda address, *_, **__: addresses.append(address))
    yield addresses
    for address in addresses:
        Path(url2pathname(urlsplit(address).path)).unlink()
