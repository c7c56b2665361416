"""Networks: plain and robust training of networks and kernel models, against an adversary who searches the plane."""

from wdro_viz.topics.networks import classes, comparison, experiment, gradient, training
from wdro_viz.views.page import Page

PAGE = Page(
    "What does a true adversary do to a network?",
    (training.SECTION, gradient.SECTION, comparison.SECTION, experiment.SECTION, classes.SECTION),
)
