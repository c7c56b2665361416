"""Distance: what a Wasserstein distance is, and the ball that it defines."""
