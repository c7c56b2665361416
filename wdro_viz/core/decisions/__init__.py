"""Decisions from data, judged out of sample: the mean-CVaR portfolio and the newsvendor."""
