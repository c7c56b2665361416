"""Charts of linear models."""
