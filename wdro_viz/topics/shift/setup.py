"""The two domains that a scenario describes, their distances, and the learners."""

import math
from typing import Any

import numpy as np

from wdro_viz.cache import cached
from wdro_viz.core import shift
from wdro_viz.core.shift.adaptation import score, source_problem, train
from wdro_viz.core.shift.examples import YEARS
from wdro_viz.core.types import Array, Progress, ignore_progress
from wdro_viz.scenario import Scenario
from wdro_viz.settings.tables import Table
from wdro_viz.stops import even_stops, round_step
from wdro_viz.topics.shift.settings import COLUMNS, GAPMINDER, MAX_FEATURES, MOTIONS, OWN, target_columns

_USUAL_REACH = 2.5
_NEGLIGIBLE = 1e-50  # `fit` takes no smaller radius but 0

_gapminder, _trained = cached(shift.gapminder), cached(train)
_choose_radius, _labelled_distance = cached(shift.choose_radius), cached(shift.labelled_distance)


def motion_of(motion: str, s: Scenario) -> float:
    chosen = getattr(s, f"drift_{motion}")
    preset = shift.PRESETS.get(s.drift_example)
    return float(getattr(preset.drift if preset else shift.Drift(), motion) if chosen is None else chosen)


def year_of(s: Scenario) -> int:
    return min(YEARS, key=lambda year: abs(year - YEARS[0] - s.drift_years))


def _columns(s: Scenario) -> tuple[tuple[str, ...], str, str]:
    """The features, the label and the positive class of the visitor's tables."""
    features = COLUMNS.features(s)
    if not features:
        raise ValueError(
            "The tables share no column of numbers besides the label. Give the features the same names."
        )
    if len(features) > MAX_FEATURES:
        raise ValueError(
            f"The tables share {len(features):,} features; the limit is {MAX_FEATURES}. Choose some."
        )
    return features, COLUMNS.label(s), COLUMNS.positive(s)


@cached
def _own_domains(
    source: Table, target: Table, names: tuple[tuple[str, str], ...], *choices: Any
) -> shift.Domains:
    features, label, positive, standardise, seed = choices
    renamed = target.frame[list(dict(names))].rename(columns=dict(names))
    return shift.from_tables(source.frame, renamed, features, label, positive, standardise, seed=seed)


@cached
def _simulated(example: str, n: int, seed: int, *motions: float) -> shift.Domains:
    return shift.simulate(example, n, seed, **dict(zip(MOTIONS, motions, strict=True)))


def domains_of(s: Scenario) -> shift.Domains:
    if s.drift_example == GAPMINDER:
        return _gapminder(year_of(s))
    if s.drift_example == OWN:
        assert s.table is not None and s.target_table is not None
        return _own_domains(
            s.table, s.target_table, tuple(target_columns(s).items()), *_columns(s), s.standardise, s.seed
        )
    return _simulated(s.drift_example, s.drift_n, s.seed, *(motion_of(name, s) for name in MOTIONS))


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
    return np.array([(-4, -2), (6, 3)] if s.drift_example == GAPMINDER else [(-6, -1), (6, 1)])


def suggested(s: Scenario, progress: Progress = ignore_progress) -> shift.Radius:
    return _choose_radius(domains_of(s), s.allowance, s.seed, progress=progress)


def entry_of(s: Scenario) -> float | None:
    return _labelled_distance(domains_of(s), s.drift_flip)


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


def score_at(s: Scenario, radius: float, progress: Progress) -> shift.TargetScore:
    """The fit depends on the source alone, so moving the target refits nothing."""
    domains = domains_of(s)
    return score(
        domains, _trained(source_problem(domains, radius, s.drift_loss, s.drift_flip), progress=progress)
    )
