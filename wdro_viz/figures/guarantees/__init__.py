"""Charts of the proof, the bounds and the two-hypothesis example."""
