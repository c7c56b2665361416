"""Run with `streamlit run app.py`."""

from pathlib import Path

from wdro_viz.ui import shell

shell.navigate(Path(__file__).parent / "pages")
