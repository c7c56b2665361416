"""One visit, with no Streamlit in it: `advance` applies an event, `screen_of` draws a state, and `respond` does both.

The browser holds the last state that it was told of, and the events since. Every request carries both, so each
event applies once and in order, and a server that has forgotten the visitor answers as well as one that has not.
"""

from wdro_viz.visit.events import advance
from wdro_viz.visit.files import Shelf
from wdro_viz.visit.responses import arrival, respond
from wdro_viz.visit.screen import screen_of
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import MENU, Visit

__all__ = ["MENU", "Shelf", "Site", "Visit", "advance", "arrival", "respond", "screen_of"]
