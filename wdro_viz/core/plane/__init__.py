"""Worst cases and training on a box in the plane, where the adversary can search everywhere."""
