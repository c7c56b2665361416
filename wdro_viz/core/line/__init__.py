"""The Wasserstein adversary on an interval: trace the loss, find best moves, price the budget."""
