"""Wasserstein distributionally robust learning, exact and live."""
