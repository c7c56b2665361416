"""Convex programs with many rows and few shared unknowns, and the solvers for them."""
