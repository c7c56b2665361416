"""Domain shift: a radius from unlabelled target data."""
