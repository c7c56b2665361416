"""Guarantees: what the theorems promise, and how that compares with what happens."""

from wdro_viz.topics.guarantees import bounds, data, multiplier, proof, rademacher, two
from wdro_viz.views.page import Page

PAGE = Page(
    "What do the theorems promise, and what really happens?",
    tuple(module.SECTION for module in (bounds, data, two, proof, rademacher, multiplier)),
    unnamed="proof",
)
