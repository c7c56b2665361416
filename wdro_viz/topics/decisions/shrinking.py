"""How the radii that people use shrink with n, and the curse of dimension."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import ASSETS, MeanCVaR
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.decisions import COVERING, DEPENDABLE, HELD_OUT, USUAL_RADII
from wdro_viz.figures.paths import places_of, ticks_with_zero
from wdro_viz.figures.theme import axis, layout
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, percent, rich
from wdro_viz.topics.decisions import setup
from wdro_viz.topics.decisions.settings import is_portfolio
from wdro_viz.views.page import HEADLINE, NOTE, Gradual, Panels, Row, Scene, Section, headline, note
from wdro_viz.views.tasks import Tasks, results_of, results_so_far

SIZES = np.array([10, 30, 100, 300, 1000])

_PER_STUDY = 3  # tasks
_ACROSS = axis("sample size n", (SIZES[0] / 1.2, SIZES[-1] * 1.2), log=True)


def _dimensions(s: Scenario, progress: Progress) -> Scene:
    problems = Newsvendor(), MeanCVaR()
    tasks = [partial(setup.covering, problem, n, s.seed) for problem in problems for n in SIZES.tolist()]
    radii = np.reshape([*results_of(tasks, progress)], (2, -1))
    line, market = radii / radii[:, :1]
    traces = [
        marks.curve(SIZES, market, "deviation", f"{ASSETS} dimensions", marked=True),
        marks.curve(SIZES, line, "data", "1 dimension", marked=True),
    ]
    chart = Chart(
        f"In {ASSETS} dimensions, {SIZES[-1] // SIZES[0]} times the data only about halves the ball that holds P",
        f"It falls to {percent(line[-1])} of its first size in one dimension, and its lower bound to "
        f"{percent(market[-1])} in {ASSETS}.",
        traces,
        layout(
            _ACROSS,
            axis("share of its first radius", (0, 1.05), tickformat=".0%"),
        ),
        f"At p = 1; in {ASSETS}, a lower bound.",
    )
    reading = rich(
        "The distance <i>W</i>₁ from a sample to the true law <i>P</i> falls only like "
        "<i>n</i><sup>−1/<i>d</i></sup> in <i>d</i> > 2 "
        "dimensions: the curse of dimension. "
        "Lee and Raginsky bound the excess worst-case risk by the complexity of the class over √<i>n</i>, and "
        "never need the ball to hold <i>P</i>."
    )
    return Scene(
        {"dimension": chart, "note": note(reading)},
        {"line_shrinks_to": line[-1], "market_shrinks_to": market[-1]},
    )


def _studies(s: Scenario) -> Tasks[Any]:
    return [task for n in SIZES.tolist() for task in setup.study_of(s, n)]


def _usual_radii(studies: list[Any]) -> Array:
    """Shape (3, sizes): the covering, the reliable and the held-out radius. NaN where none is reliable."""
    runs, held_out, covering = (studies[start::_PER_STUDY] for start in range(_PER_STUDY))
    reliable = [run.reliable_radius for run in runs]
    return np.array([covering, reliable, list(map(setup.middle, held_out))], dtype=float)


def _radii_chart(s: Scenario, usual: Array) -> Chart:
    covering, sizes = usual[0], SIZES[: usual.shape[1]]
    drawn = np.unique([*setup.radius_stops(s), *covering])
    zero, bound = places_of(drawn)[0], "at least " * is_portfolio(s)
    qualifiers = {COVERING: ", at least" * is_portfolio(s), DEPENDABLE: "", HELD_OUT: ", median"}
    traces = []
    for (name, qualifier), radii in zip(qualifiers.items(), usual, strict=True):
        curve = marks.curve(
            sizes, np.where(radii == 0, zero, radii), USUAL_RADII[name], name + qualifier, marked=True
        )
        traces.append(marks.exported_as(curve | marks.NO_HOVER, n=sizes, radius=radii))
    up = axis("radius ϱ", (zero / 1.3, 1.3 * drawn[-1]), log=True) | ticks_with_zero(drawn)
    description = (
        f"A ball that holds P needs a radius of {bound}{number(covering[0], 2)} at first, and "
        f"{number(covering[-1], 2)} at n = {sizes[-1]}."
    )
    gloss = f"Up to n = {sizes[-1]} so far…" * (sizes.size < SIZES.size)
    return Chart(
        "Three ways to choose the radius", description, traces, layout(_ACROSS, up, right=150), gloss
    )


def _smaller_sizes(s: Scenario, progress: Progress) -> Iterator[Panels]:
    for studies in results_so_far(_studies(s), progress):
        if not len(studies) % _PER_STUDY:
            yield {"shrinking": _radii_chart(s, _usual_radii(studies))}


def _radii(s: Scenario, progress: Progress) -> Scene:
    covering, reliable, _ = usual = _usual_radii([*results_of(_studies(s), progress)])
    template = (
        "With {n} points a ball needs a radius of at least {covering} to contain the true law; "
        if is_portfolio(s)
        else "With {n} points, 95% of balls of radius {covering} contain the true law; "
    )
    is_found = np.isfinite(reliable[-1])
    template += (
        "<c-highlight><b>{reliable:2}</b></c> is 95% reliable."
        if is_found
        else "no radius tried is 95% reliable."
    )
    needed = rich("<c-adversary><b>{x:2}</b></c>", x=covering[-1])
    finding = rich(template, n=SIZES[-1], covering=needed, reliable=np.nan_to_num(reliable[-1]))
    facts = {"covering_radius": covering[-1], "first_covering_radius": covering[0]}
    ends = {"first_reliable_radius": reliable[0], "reliable_radius": reliable[-1]}
    return Scene(
        {"headline": headline(finding, setup.not_your_table(s)), "shrinking": _radii_chart(s, usual)},
        facts | {name: None if np.isnan(radius) else radius for name, radius in ends.items()},
    )


def _snippet(s: Scenario) -> str:
    return (
        f"import numpy as np\nimport wdro_viz as wv\n\nradii = {list(setup.radius_stops(s))}\n"
        f"for n in {SIZES.tolist()}:\n    run = {setup.run_code(s, 'radii', 'n')}\n"
        "    reliable_radius, covering_radius = run.reliable_radius, run.covering_radius()\n"
        '    print(n, np.quantile(run.held_out_radii(), 0.5, method="lower"), reliable_radius, covering_radius)\n'
    )


SECTION = Section(
    "sizes",
    "As n grows",
    rows=(HEADLINE, Row(("shrinking", "dimension"), widths=(3, 2)), NOTE),
    parts=(_dimensions, Gradual(_radii, _smaller_sizes)),
    controls=(*setup.SIMULATED, *setup.PRICES),
    more=(*setup.ORDER, setup.REDRAW),
    snippet=_snippet,
    stops=setup.STOPS,
)
