"""Domain shift: unlabelled target data choose the radius, and hidden labels show what it was worth."""

from dataclasses import replace
from functools import partial

import numpy as np
from markupsafe import Markup

from wdro_viz.core.linear.attacking import risks_of
from wdro_viz.core.shift import TargetScore
from wdro_viz.core.shift.examples import PRESETS, YEARS
from wdro_viz.core.transport import is_inside
from wdro_viz.core.types import Progress, in_turn, within
from wdro_viz.figures.shift import boundaries_chart, coupling_chart, radius_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import percent, rich
from wdro_viz.topics.shift import setup, words
from wdro_viz.topics.shift.charts import target_risk_chart
from wdro_viz.topics.shift.settings import GAPMINDER, MOTIONS
from wdro_viz.views import line_controls
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Action,
    Aside,
    Control,
    Page,
    Panels,
    Presets,
    Row,
    Scene,
    Section,
    headline,
    note,
    stat,
)

_CURVE = np.linspace(0, 1, 25) ** 1.4  # the risk changes fastest near 0


def _coupling(s: Scenario, progress: Progress) -> Scene:
    domains, radius = setup.domains_of(s), setup.suggested(s, progress=progress)
    progress(1.0)
    entry = setup.entry_of(s)
    facts = {
        "feature_distance": radius.coupling.distance,
        "source_allowance": radius.source_allowance,
        "target_allowance": radius.target_allowance,
        "suggested_radius": radius.value,
        "entry_radius": entry,
        "target_inside": is_inside(radius.value, entry),
    }
    stats = (
        stat(
            "Distance between the features",
            "<i>W</i><sub>1</sub> = <c-data><b>{feature_distance}</b></c>",
            **facts,
        ),
        stat(
            "Sampling error",
            "ε = <c-bound><b>{source_allowance}</b> + <b>{target_allowance}</b></c>",
            **facts,
        ),
        stat("Radius", "ϱ̂ = <i>W</i><sub>1</sub> + ε = <b>{suggested_radius}</b>", **facts),
        rich("{n} source and {m} target points", n=len(domains.source), m=len(domains.unlabelled)),
    )
    allowance = rich(
        "Features may miss a turn or a mirror. Each sampling error is {times}a sample's distance from a random half "
        "of it: an estimate, not a bound.",
        times="" if s.allowance == 1 else rich("{x} times ", x=s.allowance),
    )
    panels: Panels = {
        "headline": headline(words.coverage(radius.value, entry), *stats),
        "coupling": coupling_chart(radius.coupling, domains, setup.view_of(s)),
        "radius": radius_chart(radius, entry, setup.reach_of(s)),
        "note": note(words.sampling(s), allowance, words.provenance(s)),
    }
    return Scene(panels, facts)


def _coupling_code(s: Scenario) -> str:
    return setup.domains_code(s) + (
        "feature_distance, suggested_radius = chosen.coupling.distance, chosen.value\n"
        "print(feature_distance, suggested_radius, entry_radius)\n"
    )


def _learner_stat(concept: str, outcome: TargetScore) -> Markup:
    name, figure = f"{concept.capitalize()} ERM", f"<c-{concept}><b>{{x}}</b></c>"
    if outcome.target_error is None:
        return stat(name, figure + " on the source", x=outcome.model.nominal_risk)
    return stat(name, figure + " wrong", x=percent(outcome.target_error))


def _learners(s: Scenario, progress: Progress) -> Scene:
    setup.suggested(s, progress=within(progress, 0, 0.5))
    radius, entry = setup.radius_of(s), setup.entry_of(s)
    plain, minimax = (setup.score_at(s, each, within(progress, 0.5, 1)) for each in (0.0, radius))
    stats = (
        stat("From the data" if s.drift_radius is None else "Your radius", "ϱ = <b>{x}</b>", x=radius),
        _learner_stat("plain", plain),
        _learner_stat("minimax", minimax),
        stat(
            f"Certificate, in {s.drift_loss} loss",
            "<i>R</i><sub>ϱ</sub>(<i>P<sub>n</sub></i>, <i>f̂</i>) = <c-bound><b>{x}</b></c>",
            x=minimax.ceiling,
        ),
    )
    models = {"plain": plain.model, "minimax": minimax.model}
    panels: Panels = {
        "headline": headline(words.outcome(plain, minimax), *stats),
        "target": boundaries_chart(setup.domains_of(s), models, setup.view_of(s)),
        "note": note(
            words.verdict(radius, entry, plain, minimax),
            words.comparison(plain, minimax),
            words.caveats(plain, minimax),
            words.provenance(s),
        ),
    }
    facts = {
        "used_radius": radius,
        "entry_radius": entry,
        "target_inside": is_inside(radius, entry),
        "ceiling": minimax.ceiling,
        "plain_source_risk": plain.model.nominal_risk,
        "plain_target_risk": plain.target_risk,
        "plain_target_error": plain.target_error,
        "minimax_source_risk": minimax.model.nominal_risk,
        "minimax_target_risk": minimax.target_risk,
        "minimax_target_error": minimax.target_error,
    }
    return Scene(panels, facts)


def _risks(s: Scenario, progress: Progress) -> Scene:
    radius, entry = setup.radius_of(s), setup.entry_of(s)
    radii = np.unique([*(setup.reach_of(s, radius) * _CURVE), radius, entry or 0.0])
    outcomes = [setup.score_at(s, each, stage) for each, stage in in_turn(radii.tolist(), progress)]
    plain_ceilings = risks_of(outcomes[0].model.problem, outcomes[0].model.hypothesis, radii.tolist())
    return Scene({"risks": target_risk_chart(radii, outcomes, plain_ceilings, radius, entry)})


def _learners_code(s: Scenario) -> str:
    radius = "chosen.value" if s.drift_radius is None else setup.radius_of(s)
    return setup.domains_code(s) + (
        f"plain, minimax = (\n"
        f"    wv.shift.learn(domains, radius, loss={s.drift_loss!r}, label_cost={s.drift_flip})\n"
        f"    for radius in (0, {radius})\n)\n"
        "plain_target_risk, minimax_target_risk, ceiling = plain.target_risk, minimax.target_risk, minimax.ceiling\n"
        "print(plain_target_risk, minimax_target_risk, ceiling, entry_radius)\n"
    )


NEW_SAMPLE = replace(
    line_controls.NEW_SAMPLE, when=lambda s: s.drift != GAPMINDER and s.drift == s.drift_example
)
FOLLOW_DATA = Action(
    "data-radius",
    "Let the data choose ϱ",
    lambda s, _: s.changed(drift_radius=None),
    when=lambda s: s.drift_radius is not None,
)

_MOTIONS = tuple(f"drift_{motion}" for motion in MOTIONS)
_EXAMPLE: tuple[Control, ...] = ("drift", Aside("drift", words.story))
_COLUMN_CONTROLS = ("drift_positive", "drift_features", "standardise")
_TABLES: tuple[Control, ...] = (
    Aside("table", partial(words.upload_role, "source")),
    "table",
    Aside("target_table", partial(words.upload_role, "target")),
    "target_table",
    "drift_label",
)
_PRESET_MOTIONS = {f"drift_{motion}": partial(setup.motion_of, motion) for motion in MOTIONS}
_PRESETS = Presets(
    (
        *({"drift": name} for name in PRESETS),
        *({"drift": GAPMINDER, "drift_years": year - YEARS[0]} for year in YEARS),
    ),
    fixed=(*_MOTIONS, "drift_n", "drift_flip", "seed", NEW_SAMPLE.key),
    words="This site holds the presets. Moving the target, new samples and your own tables need the full app.",
)

PAGE = Page(
    "Can unlabelled target data choose the radius?",
    (
        Section(
            "radius",
            "Choose the radius",
            rows=(HEADLINE, Row(("coupling",), 2.6), Row(("radius",)), NOTE),
            parts=(_coupling,),
            controls=(*_EXAMPLE, *_MOTIONS, "drift_years", NEW_SAMPLE, *_TABLES),
            more=(*_COLUMN_CONTROLS, "drift_n", "allowance", "drift_flip"),
            snippet=_coupling_code,
            sweeps=(*_MOTIONS, "drift_years"),
            values_in_effect=_PRESET_MOTIONS,
            presets=_PRESETS,
        ),
        Section(
            "risk",
            "Risk on the target",
            rows=(HEADLINE, Row(("target",), 1.25), Row(("risks",)), NOTE),
            parts=(_learners, _risks),
            controls=(*_EXAMPLE, "drift_radius", FOLLOW_DATA, *_MOTIONS, "drift_years", *_TABLES),
            more=(*_COLUMN_CONTROLS, NEW_SAMPLE, "drift_n", "allowance", "drift_loss", "drift_flip"),
            snippet=_learners_code,
            sweeps=("drift_radius",),
            stops={"drift_radius": setup.radius_stops},
            values_in_effect={**_PRESET_MOTIONS, "drift_radius": setup.radius_of},
            presets=_PRESETS,
        ),
    ),
)
