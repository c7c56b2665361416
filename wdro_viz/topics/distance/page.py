"""Distance: what a Wasserstein distance is, and the ball that it defines."""

from wdro_viz.topics.distance import ball, piles
from wdro_viz.views.page import Page

PAGE = Page("How far apart are two distributions?", (piles.SECTION, ball.SECTION))
