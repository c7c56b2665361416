"""Run with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from wdro_viz.ui import assets, classroom, server, shell


def main() -> None:
    shell.navigate(Path(__file__).parent / "pages")


app = st.App(main, routes=[*assets.ROUTES, *classroom.ROUTES], lifespan=server.lifespan)
