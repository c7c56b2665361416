"""The convergence curve for networks and kernel models, against the best model found."""

from dataclasses import replace
from functools import partial

import numpy as np

from wdro_viz.cache import cached_apart
from wdro_viz.core.plane.attacking import solve
from wdro_viz.core.plane.training import STEPS, Recipe, descend
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Progress
from wdro_viz.figures.convergence import Series, falls, rate_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.networks import controls, models
from wdro_viz.topics.networks.data import data_of, kept_rows
from wdro_viz.topics.networks.models import Run
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Action,
    Panels,
    Row,
    Scene,
    Section,
    Words,
    headline,
    note,
    stat,
)
from wdro_viz.views.tasks import results_of

SIZES, REPEATS = (10, 20, 50, 100, 200), 5
_POPULATION = 500  # test rows
_LONGER = 4 * STEPS  # for the model that sees the whole population


@cached_apart
def _risk(run: Run, population: Problem, *, progress: Progress) -> float:
    *_, last = descend(*run, progress)
    return solve(population, last.model).risk


def _risks(population: Problem, recipe: Recipe, progress: Progress) -> tuple[Array, float]:
    """The population's worst-case risk for each size and sample, and the least that any model reached."""
    rng, rows = np.random.RandomState(recipe.seed), population.sample
    samples = [rows.take(rng.randint(len(rows.positions), size=size)) for size in np.repeat(SIZES, REPEATS)]
    runs = [Run(population, recipe._replace(steps=_LONGER))]
    runs += [Run(replace(population, sample=sample), recipe) for sample in samples]
    informed, *risks = results_of([partial(_risk, run, population) for run in runs], progress)
    return np.reshape(risks, (len(SIZES), REPEATS)), min(informed, *risks)


def _waiting(s: Scenario) -> Scene:
    data_of(s)  # a fault in the data is better shown now than after the wait
    invitation = rich(
        "<p>It trains a robust model on each of {samples} samples, of {least} to {most} points. It then measures "
        "how far each one's worst-case risk on the population lies above that of the best model found.</p>"
        "<p>Press <b>Run the experiment</b> among the controls. It takes several seconds, and any change of "
        "setting stops it.</p>",
        samples=len(SIZES) * REPEATS,
        least=SIZES[0],
        most=SIZES[-1],
    )
    finding = rich("This experiment asks how much data robust training needs, and runs when you start it.")
    return Scene(
        {"headline": headline(finding), "curve": Words(invitation, "card"), "note": note()},
        {"repeats": REPEATS},
    )


def _curve(s: Scenario, progress: Progress) -> Scene:
    if not s.run_experiment:
        return _waiting(s)
    problem, rows = models.on_test_rows(s, s.margin_loss), kept_rows(data_of(s).y_test, _POPULATION)
    risks, best = _risks(replace(problem, sample=problem.sample.take(rows)), models.recipe_of(s), progress)
    sizes, excess = np.array(SIZES), risks - best
    title = (
        "More data brings the model nearer the best one found"
        if falls(sizes, excess)
        else "More data does little for the excess here"
    )
    chart = rate_chart(title, sizes, [Series("minimax ERM", excess, "minimax", in_detail=True)])
    chart.layout["yaxis"]["title"]["text"] = "excess over the best model found"
    chart.layout["xaxis"] |= {"tickvals": list(SIZES), "ticktext": list(map(str, SIZES))}
    first, last = excess.mean(axis=1)[[0, -1]]
    finding = rich(
        "From {least} to {most} points, the worst-case risk in excess of the best model found goes from "
        "<b>{first:2}</b> to <c-minimax><b>{last:2}</b></c>.",
        least=SIZES[0],
        most=SIZES[-1],
        first=first,
        last=last,
    )
    reading = rich(
        "Each sample is drawn with replacement from a population of {count} {kind} rows. The best model found is "
        "the best of these and one trained on that population; a better one would raise every excess alike. The "
        "line 1/√<i>n</i> is only for comparison.",
        kind="test" if data_of(s).held_out else "sample",
        count=rows.size,
    )
    panels: Panels = {
        "headline": headline(finding, stat("Worst-case risk of the best model found", "<b>{x}</b>", x=best)),
        "curve": chart,
        "note": note(reading),
    }
    return Scene(panels, {"repeats": REPEATS, "best_risk": best, "first_excess": first, "last_excess": last})


def _snippet(s: Scenario) -> str:
    code = controls.setup_code(s) + f"sizes, repeats = {SIZES}, {REPEATS}\n"
    code += controls.thinning_code("_test", data_of(s).y_test.size, _POPULATION)
    return code + s.run_experiment * (
        f"rng, risks = np.random.RandomState({s.seed}), []\n"
        "for size in np.repeat(sizes, repeats):\n"
        "    rows = rng.randint(len(y_test), size=size)\n"
        "    model = wv.train(X_test[rows], y_test[rows], classes=(-1, 1), **recipe, **ball).hypothesis\n"
        "    risks.append(wv.attack_model(model, X_test, y_test, loss, **ball).risk)\n"
        f"best_risk = min(wv.train(X_test, y_test, **recipe, **ball, steps={_LONGER}).risk, *risks)\n"
        "print(np.reshape(risks, (-1, repeats)).mean(axis=1) - best_risk)\n"
    )


_RUN = Action(
    "run-experiment",
    "Run the experiment",
    lambda s, _: s.changed(run_experiment=True),
    when=lambda s: not s.run_experiment,
)
SECTION = Section(
    "convergence",
    "As n grows",
    rows=(HEADLINE, Row(("curve",)), NOTE),
    parts=(_curve,),
    controls=(_RUN, *controls.SOURCE, "model", "radius"),
    more=(*controls.MODEL, *controls.MORE),
    snippet=_snippet,
    stops=controls.STOPS,
)
