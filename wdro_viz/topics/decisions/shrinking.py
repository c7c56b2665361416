"""How the radii that people use shrink with n, and the curse of dimension."""

import numpy as np

from wdro_viz.cache import cached_apart
from wdro_viz.core import checks
from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.decisions.portfolio import ASSETS, MeanCVaR
from wdro_viz.core.types import Array, Progress, in_turn, within
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.decisions import COVERING, DEPENDABLE, HELD_OUT, USUAL_RADII
from wdro_viz.figures.paths import places_of, ticks_with_zero
from wdro_viz.figures.theme import axis, layout
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, percent, rich
from wdro_viz.topics.decisions import setup
from wdro_viz.topics.decisions.settings import is_portfolio
from wdro_viz.views.page import HEADLINE, NOTE, Row, Scene, Section, headline, note

SIZES = np.array([10, 30, 100, 300, 1000])

_ACROSS = axis("sample size n", (SIZES[0] / 1.2, SIZES[-1] * 1.2), log=True)


@cached_apart
def _covering(problem: MeanCVaR | Newsvendor, seed: int, *, progress: Progress) -> Array:
    """As shares of the first."""
    sizes = in_turn(SIZES, progress)
    radii = np.array([problem.covering_radius(n, checks.generator(seed, 1)) for n, _ in sizes])
    return radii / radii[0]


def _dimensions(s: Scenario, progress: Progress) -> Scene:
    line = _covering(Newsvendor(), s.seed, progress=within(progress, 0, 0.2))
    market = _covering(MeanCVaR(), s.seed, progress=within(progress, 0.2, 1))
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


def _radii(s: Scenario, progress: Progress) -> Scene:
    rows = []
    for n, stage in in_turn(SIZES.tolist(), progress):
        run, held_out, covering = setup.study_of(s, n, stage)
        reliable = run.reliable_radius
        rows.append((covering, np.nan if reliable is None else reliable, setup.middle(held_out)))
    covering, reliable, held_out = np.transpose(rows)
    drawn = np.unique([*setup.radius_stops(s), *covering])
    zero, bound = places_of(drawn)[0], "at least " * is_portfolio(s)
    traces = []
    for name, radii, qualifier in (
        (COVERING, covering, ", at least" * is_portfolio(s)),
        (DEPENDABLE, reliable, ""),
        (HELD_OUT, held_out, ", median"),
    ):
        curve = marks.curve(
            SIZES, np.where(radii == 0, zero, radii), USUAL_RADII[name], name + qualifier, marked=True
        )
        traces.append(marks.exported_as(curve | marks.NO_HOVER, n=SIZES, radius=radii))
    up = axis("radius ϱ", (zero / 1.3, 1.3 * drawn[-1]), log=True) | ticks_with_zero(drawn)
    description = (
        f"A ball that holds P needs a radius of {bound}{number(covering[0], 2)} at first, and "
        f"{number(covering[-1], 2)} at last."
    )
    chart = Chart("Three ways to choose the radius", description, traces, layout(_ACROSS, up, right=150))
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
        {"headline": headline(finding, setup.not_your_table(s)), "shrinking": chart},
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
    parts=(_dimensions, _radii),
    controls=(*setup.SIMULATED, *setup.PRICES),
    more=(*setup.ORDER, setup.REDRAW),
    snippet=_snippet,
    stops=setup.STOPS,
)
