"""Dual: the price λ."""
