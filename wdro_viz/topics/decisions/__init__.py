"""Decisions: a portfolio and a newsvendor out of sample, and how to choose the radius."""
