"""Networks: networks and kernel models in the plane, trained against an adversary who searches all of it."""
