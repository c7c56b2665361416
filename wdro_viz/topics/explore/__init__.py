"""Explore: ψ, the moved points and the convergence curve."""
