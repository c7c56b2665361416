"""Decisions: what the radius does to a decision's promise and to its true risk, and how to choose it."""

from wdro_viz.topics.decisions import many, one, shrinking
from wdro_viz.views.page import Page

PAGE = Page("Which radius should I choose?", (one.SECTION, many.SECTION, shrinking.SECTION))
