"""The stock Streamlit pages that the app is measured against."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path

from tests.harness import Server, serve


def serve_stock(name: str) -> AbstractContextManager[Server]:
    return serve([sys.executable, "-m", "streamlit", "run", f"{name}.py"], Path(__file__).parent)
