"""Other balls: Kullback–Leibler and χ² beside Wasserstein."""
