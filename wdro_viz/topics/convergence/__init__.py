"""Convergence: how fast the excess risk vanishes."""
