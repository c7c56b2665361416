"""Learning: plain ERM beside minimax ERM, under attack, on built-in data and the visitor's own."""

from wdro_viz.topics.learning import attack, fit, landscape, path
from wdro_viz.views.page import Page

PAGE = Page(
    "What does minimax ERM do to a fit, on my data too?",
    (fit.SECTION, attack.SECTION, landscape.SECTION, path.SECTION),
)
