"""Guarantees: the theorems beside simulation."""
