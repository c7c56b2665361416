"""Learning: plain and minimax ERM for linear models."""
