"""The chart that each result's `plot()` gives."""

from functools import singledispatch

from wdro_viz.core.decisions.experiment import OutOfSample
from wdro_viz.core.decisions.portfolio import Portfolio
from wdro_viz.core.divergences import Reweighting
from wdro_viz.core.guarantees.data_dependent import DataBound
from wdro_viz.core.guarantees.simulation import Rademacher
from wdro_viz.core.guarantees.theorems import Bound
from wdro_viz.core.guarantees.two import TwoHypotheses
from wdro_viz.core.inputs import feature_names
from wdro_viz.core.line.convergence import Convergence
from wdro_viz.core.line.duality import DualCurve
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.rates import NearTie
from wdro_viz.core.linear.posing import LinearModel
from wdro_viz.core.linear.selection import CoefficientPath, CrossValidation
from wdro_viz.core.records import Result
from wdro_viz.core.results import WorstCase
from wdro_viz.core.shift.adaptation import Radius, TargetScore
from wdro_viz.core.transport import Coupling
from wdro_viz.figures import marks, piles
from wdro_viz.figures.balls import ball_chart
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.convergence import convergence_chart, near_tie_chart
from wdro_viz.figures.decisions import risk_chart, weights_chart
from wdro_viz.figures.field import field_chart
from wdro_viz.figures.guarantees import (
    bound_chart,
    rademacher_radius_chart,
    rademacher_size_chart,
    theorem_1_chart,
    wrong_chart,
)
from wdro_viz.figures.line import envelope_chart
from wdro_viz.figures.paths import path_chart, validation_chart
from wdro_viz.figures.plane import model_chart
from wdro_viz.figures.shift import boundaries_chart, coupling_chart, radius_chart
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number


@singledispatch
def chart_of(result: Result) -> Chart:
    raise TypeError(f"Register a chart for {type(result).__name__} in {__name__}.")


@singledispatch
def chart_of_attack(hypothesis: object, found: WorstCase) -> Chart:
    """A worst case is drawn in the way that suits its kind of hypothesis."""
    raise TypeError(f"Register a chart for {type(hypothesis).__name__} in {__name__}.")


chart_of_attack.register(Hypothesis, lambda _, found: envelope_chart(found))
chart_of_attack.register(LinearModel, lambda _, found: model_chart(found))


@chart_of.register
def _(found: WorstCase) -> Chart:
    return field_chart(found) if found.problem.ball.is_box else chart_of_attack(found.hypothesis, found)


@chart_of.register
def _(curve: DualCurve) -> Chart:
    rows = curve.multipliers.argsort()
    trace = marks.curve(
        curve.multipliers[rows], curve.ceilings(curve.radius)[rows], "psi", "ceiling E ψ", 2.5
    )
    frame = layout(axis("price λ", log=bool(curve.multipliers.min() > 0)), axis("risk"))
    return Chart(f"The dual at ϱ = {number(curve.radius)}", "The mean of ψ against λ.", [trace], frame)


@chart_of.register
def _(path: CoefficientPath) -> Chart:
    return path_chart(path, feature_names(path.feature_names, path.coefs.shape[1]))


@chart_of.register
def _(run: Rademacher) -> Chart:
    return rademacher_size_chart(run) if run.sizes.size >= run.radii.size else rademacher_radius_chart(run)


@chart_of.register
def _(radius: Radius) -> Chart:
    return radius_chart(radius, None, 1.3 * radius.value or 1.0)


@chart_of.register
def _(scored: TargetScore) -> Chart:
    domains, concept = scored.domains, "minimax" if scored.model.radius else "plain"
    return boundaries_chart(domains, {concept: scored.model})


@chart_of.register
def _(plan: Coupling) -> Chart:
    if plan.source.shape[1] > 1 or plan.notes:
        return coupling_chart(plan)
    is_few = len(plan.source) + len(plan.target) <= piles.MAX_DRAWN
    return (piles.piles_chart if is_few else piles.distribution_chart)(plan, piles.frame_of(plan))


chart_of.register(OutOfSample, risk_chart)
chart_of.register(Portfolio, weights_chart)
chart_of.register(Reweighting, ball_chart)
chart_of.register(Convergence, convergence_chart)
chart_of.register(NearTie, near_tie_chart)
chart_of.register(CrossValidation, validation_chart)
chart_of.register(Bound, bound_chart)
chart_of.register(DataBound, theorem_1_chart)
chart_of.register(TwoHypotheses, wrong_chart)
