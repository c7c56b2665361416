"""The ball: the laws within ϱ of the sample, and whether the true one is among them."""

from dataclasses import replace

import numpy as np

from wdro_viz.cache import cached_apart
from wdro_viz.core.transport import is_inside
from wdro_viz.core.types import Progress
from wdro_viz.scenario import DEFAULT, Scenario
from wdro_viz.text import rich, told_apart
from wdro_viz.topics.distance.ball_charts import disc_chart, laws_chart, shrinking_chart
from wdro_viz.topics.distance.neighbours import Law, distance, neighbours, sampling_distances
from wdro_viz.views import line, line_controls, line_words, snippets
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note, stat

_SIZES = (1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
_REPEATS = 50

_sampling_distances = cached_apart(sampling_distances)


def _simulated(s: Scenario) -> Scenario:
    """This page has no loss, so the one chosen elsewhere must not split the data into classes. And a table
    has no known true distribution."""
    return replace(s, loss=DEFAULT.loss, column="")


def _ball(s: Scenario, progress: Progress) -> Scene:
    had_column, s = s.uses_column, _simulated(s)
    population, sample, support, n = (
        line.population_of(s),
        line.sample_of(s),
        line.support_of(s),
        line.sample_size(s),
    )
    laws = neighbours(sample, n, s.radius, s.order, support)
    truth = Law("the true distribution P", population, distance(sample, population, s.order))
    inside = bool(is_inside(s.radius, truth.distance))
    distances = _sampling_distances(population, s.order, _SIZES, _REPEATS, s.trials, progress=progress)
    away, radius = told_apart(truth.distance, s.radius)
    finding = rich(
        "The true distribution is <b>{away}</b> from this sample, so the ball of radius "
        "<c-adversary><b>{radius}</b></c> {verdict} it.",
        away=away,
        radius=radius,
        verdict="holds" if inside else "misses",
    )
    ball = "every distribution <i>Q</i> with <i>W</i><sub>{p}</sub>(<i>P<sub>n</sub></i>, <i>Q</i>) ≤ ϱ"
    source = "Here P is the chosen population, on {atoms} points; with real data it is unknown."
    source += " <b>So these are simulated data, not your column.</b>" * had_column
    panels: Panels = {
        "headline": headline(finding, stat("The Wasserstein ball", ball, p=s.order)),
        "laws": laws_chart(sample, n, laws, truth, support),
        "disc": disc_chart(s.radius, laws, truth, inside),
        "shrinking": shrinking_chart(np.array(_SIZES), distances, s.radius, n, truth.distance),
        "note": note(
            "The ball holds distributions on points that were never seen." * bool(s.radius),
            rich(source, atoms=population.positions.size),
            line_words.data_source(s),
        ),
    }
    return Scene(panels, {"true_distance": truth.distance, "truth_inside": inside})


def _snippet(s: Scenario) -> str:
    return snippets.sample_code(_simulated(s)) + (
        'found = wv.wasserstein(points, population[0], ball["order"], weights, population[1])\n'
        "true_distance = found.distance\nprint(true_distance)\n"
    )


SECTION = Section(
    "ball",
    "The ball",
    rows=(HEADLINE, Row(("laws", "disc", "shrinking"), shape="stacked"), NOTE),
    parts=(_ball,),
    controls=("radius", "n", "order", line_controls.NEW_SAMPLE, line_controls.DROP_POINTS),
    more=("population", "points", "low", "high"),
    snippet=_snippet,
    sweeps=("radius", "n"),
    stops=line_controls.STOPS,
)
