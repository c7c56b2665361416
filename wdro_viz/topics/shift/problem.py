"""The two domains that a scenario describes, their distances, and the learners."""

import math

import numpy as np

from wdro_viz.cache import depends_on
from wdro_viz.core import shift
from wdro_viz.core.linear import Attack
from wdro_viz.core.shift.adaptation import score, train
from wdro_viz.core.shift.examples import YEARS
from wdro_viz.core.types import Array, Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.stops import even_stops, round_step
from wdro_viz.topics.shift.settings import (
    GAPMINDER,
    MAX_FEATURES,
    MOTIONS,
    OWN,
    features_of,
    label_of,
    positive_of,
    target_columns,
)

# The settings that each thing depends on. Moving the target changes no fit.
_TABLES = ("table", "target_table", "drift_label", "drift_positive", "drift_features", "standardise")
_SOURCE = ("drift", "drift_n", "seed", *_TABLES)
_DOMAINS = (*_SOURCE, "drift_years", *(f"drift_{motion}" for motion in MOTIONS))

_USUAL_REACH = 2.5
_NEGLIGIBLE = 1e-50  # `fit` takes no smaller radius but 0


def motion_of(motion: str, s: Scenario) -> float:
    chosen = getattr(s, f"drift_{motion}")
    preset = shift.PRESETS.get(s.drift_example)
    return float(getattr(preset.drift if preset else shift.Drift(), motion) if chosen is None else chosen)


def year_of(s: Scenario) -> int:
    return min(YEARS, key=lambda year: abs(year - YEARS[0] - s.drift_years))


def _columns(s: Scenario) -> tuple[list[str], str, str]:
    """The features, the label and the positive class of the visitor's tables."""
    features = features_of(s)
    if not features:
        raise ValueError(
            "The tables share no column of numbers besides the label. Give the features the same names."
        )
    if len(features) > MAX_FEATURES:
        raise ValueError(
            f"The tables share {len(features):,} features; the limit is {MAX_FEATURES}. Choose some."
        )
    return features, label_of(s), positive_of(s)


@depends_on(*_DOMAINS)
def domains_of(s: Scenario) -> shift.Domains:
    if s.drift_example == GAPMINDER:
        return shift.gapminder(year_of(s))
    if s.drift_example == OWN:
        assert s.table is not None and s.target_table is not None
        names = target_columns(s)
        target = s.target_table.frame[list(names)].rename(columns=names)
        return shift.from_tables(s.table.frame, target, *_columns(s), s.standardise, seed=s.seed)
    return shift.simulate(
        s.drift_example, s.drift_n, s.seed, **{name: motion_of(name, s) for name in MOTIONS}
    )


def domains_code(s: Scenario) -> str:
    """Python that defines `domains`, and the radius that the data suggest as `chosen`."""
    if s.drift_example == GAPMINDER:
        code = f"domains = wv.shift.gapminder(year={year_of(s)})"
    elif s.drift_example == OWN:
        assert s.table is not None and s.target_table is not None
        columns = "features={!r}, label={!r}, positive={!r}".format(*_columns(s))
        names = target_columns(s)
        kept = f"target = target[{list(names)!r}].set_axis({list(names.values())!r}, axis=1)\n"
        code = (
            f"source, target = {s.table.code()}, {s.target_table.code()}\n"
            f"{kept * bool(s.target_table.reading.roles)}"
            f"domains = wv.shift.from_tables(source, target, {columns}, standardise={s.standardise}, seed={s.seed})"
        )
    else:
        motions = ", ".join(f"{name}={motion_of(name, s)}" for name in MOTIONS)
        code = f"domains = wv.shift.simulate({s.drift_example!r}, n={s.drift_n}, seed={s.seed}, {motions})"
    return (
        f"import wdro_viz as wv\n\n{code}\n"
        f"chosen = wv.shift.choose_radius(domains, allowance={s.allowance}, seed={s.seed})\n"
        f"entry_radius = wv.shift.labelled_distance(domains, label_cost={s.drift_flip})\n"
    )


def view_of(s: Scenario) -> Array | None:
    """Corners of the plane that hold the example at its usual settings."""
    if s.drift_example == OWN:
        return None
    return np.array([(-4, -2), (6, 4)] if s.drift_example == GAPMINDER else [(-6, -4), (6, 4)])


@depends_on(*_DOMAINS, "allowance")
def suggested(s: Scenario, progress: Progress = ignore_progress) -> shift.Radius:
    return shift.choose_radius(domains_of(s), s.allowance, s.seed, progress)


@depends_on(*_DOMAINS, "drift_flip")
def entry_of(s: Scenario) -> float | None:
    return shift.labelled_distance(domains_of(s), s.drift_flip)


def radius_of(s: Scenario) -> float:
    radius = suggested(s).value if s.drift_radius is None else s.drift_radius
    return radius if radius >= _NEGLIGIBLE else 0.0


def reach_of(s: Scenario, radius: float = 0) -> float:
    """The end of a radius axis. It doubles when it must, so it rarely moves."""
    usual = _USUAL_REACH
    if s.drift_example == OWN and not s.standardise:
        usual = round_step(float(np.linalg.norm(domains_of(s).source.std(axis=0))) or 1.0)
    needed = max(usual, 1.1 * max(suggested(s).value, entry_of(s) or 0), radius)
    return float(usual * 2 ** math.ceil(math.log2(needed / usual)))


def radius_stops(s: Scenario) -> tuple[float, ...]:
    return even_stops(0, reach_of(s), 50)


@depends_on(*_SOURCE, "drift_loss", "drift_flip")
def _trained(s: Scenario, radius: float, progress: Progress = ignore_progress) -> tuple[Attack, bool]:
    unmoved = domains_of(Scenario(**{name: getattr(s, name) for name in _SOURCE}))
    return train(unmoved.source, unmoved.source_labels, radius, s.drift_loss, s.drift_flip, progress)


def outcome_at(s: Scenario, radius: float, progress: Progress = ignore_progress) -> shift.Outcome:
    return score(domains_of(s), *_trained(s, radius, progress=progress), s.drift_loss)
