"""Of all the moves tried, those that are best at some price: each point's concave frontier of gain against cost."""

import numpy as np

from wdro_viz.core.plan import BestMoves
from wdro_viz.core.plane.moves import Moves
from wdro_viz.core.types import Array


class Frontier:
    """Each point's moves in order of cost. Its first is to stay put, and all its others must gain something."""

    def __init__(self, moves: Moves, costs: Array) -> None:
        kept = moves.ranked(costs - (moves.gains == 0))
        while True:
            points, gains, spent = moves.points[kept], moves.gains[kept], costs[kept]
            slopes = np.empty(kept.size + 1)  # into each move, from the one before it
            with np.errstate(over="ignore"):
                slopes[1:-1] = (gains[1:] - gains[:-1]) / np.maximum(spent[1:] - spent[:-1], 1e-300)
            firsts = np.flatnonzero(np.concatenate([[True], points[1:] != points[:-1]]))
            slopes[firsts] = slopes[-1] = 0
            is_corner = slopes[:-1] > np.maximum(slopes[1:], 0.0)
            is_corner[firsts] = True
            if is_corner.all():
                break
            kept = kept[is_corner]
        self.moves, self._costs, self._slopes, self._firsts = moves.take(kept), spent, slopes[:-1], firsts

    def best_moves(self, prices: Array) -> BestMoves:
        chosen = self._firsts + np.add.reduceat(
            self._slopes > prices[:, None], self._firsts, axis=1, dtype=int
        )
        return BestMoves(
            self.moves.targets.take(chosen, axis=0), self.moves.gains[chosen], self._costs[chosen]
        )
