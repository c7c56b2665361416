"""Settings of the game on the Adversary page."""

from dataclasses import dataclass

from wdro_viz.settings.kinds import Flag, Numbers, setting

_SAMPLE = ("loss", "n", "seed", "population", "low", "high", "points", "negatives", "table", "column")


@dataclass(frozen=True)
class AdversarySettings:
    moves: tuple[float, ...] = setting(
        (), Numbers("Your moves, as point number and target", most=400, columns=2, belongs_to=_SAMPLE)
    )
    solved: bool = setting(False, Flag("Reveal the best attack", belongs_to=_SAMPLE))
