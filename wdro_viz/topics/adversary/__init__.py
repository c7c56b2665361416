"""Adversary: what a budget can do."""
