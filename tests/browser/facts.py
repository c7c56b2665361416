"""The numbers behind every section and every lesson step. This file is also run by a published site's Python."""

import json
from numbers import Real

from wdro_viz.lessons import BUILT_IN, built_in
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import STARTS, TITLES, load_page
from wdro_viz.visit.wire import encode


def views():
    for page in TITLES:
        for section in load_page(page).sections:
            yield f"{page}/{section.key}", section, DEFAULT.changed(**STARTS.get(page, {}))
            for at, preset in enumerate(section.presets.settings if section.presets else ()):
                yield f"{page}/{section.key} preset {at}", section, DEFAULT.changed(**preset)
    for key in BUILT_IN:
        for at, step in enumerate(built_in(key).steps, 1):
            if step.page:
                yield f"{step.page}/{step.view.key} {key} {at}", step.view, step.scenario(revealed=True)
    # The solvers that use SciPy where it is installed, on data that plotly ships and on drawn data.
    fit = load_page("learning").section("")
    for data, loss in (
        ("tips", "huber"),
        ("gapminder", "absolute"),
        ("iris-all", "logistic"),
        ("overlap", "hinge"),
    ):
        for order in (1, 2, "inf"):
            settings = DEFAULT.changed(dataset=data, seed=7, order=order)
            name = "regressor" if data in ("tips", "gapminder") else "classifier"
            yield f"learning/{fit.key} {data} {order}", fit, settings.changed(**{name: loss})


def all_facts():
    """As JSON: each view's facts, and the kinds of trace that are drawn."""
    facts, traces = {}, set()
    for name, section, scenario in views():
        scene = section.scene(scenario)
        encode([vars(panel) for panel in scene.panels.values()])
        facts |= {
            f"{name}: {key}": float(value) for key, value in scene.facts.items() if isinstance(value, Real)
        }
        traces |= {trace["type"] for panel in scene.panels.values() for trace in getattr(panel, "data", ())}
    return json.dumps([facts, sorted(traces)])
