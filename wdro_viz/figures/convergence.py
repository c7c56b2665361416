"""Convergence curves on log-log axes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.arguments import checks_results
from wdro_viz.core.line.convergence import Convergence
from wdro_viz.core.line.rates import NearTie, slope_with_margin
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import axis, colour, layout, loggable, power_of_ten, upright
from wdro_viz.text import number

QUANTILES = (0.1, 0.9)


class Series(NamedTuple):
    """Values of shape (sizes, repeats). `in_detail` adds the quantile band."""

    name: str
    values: Array
    concept: str
    in_detail: bool = False
    shade: float = 1.0  # of the concept's colour, for a graded family of curves


def slope_in_words(sizes: Array, values: Array) -> str:
    """The fitted slope with its margin, to as many digits as that allows; empty if there is none."""
    slope = slope_with_margin(sizes, values)
    if slope is None:
        return ""
    digits = 1 if slope.margin > 0.09 else 2
    margin = math.ceil(slope.margin * 10**digits) / 10**digits
    return f"slope {round(slope.value, digits) + 0.0:.{digits}f} ± {margin:.{digits}f}".replace("-", "−")


def size_axis(sizes: Array, n: int | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    limits = min(sizes[0], n or math.inf) / 1.3, max(sizes[-1], n or 0) * 1.1
    return axis("sample size n", limits, log=True), upright(n, limits, "your n") if n else []


def _band(sizes: Array, entry: Series, zero: float) -> Trace:
    """The quantile band. A quantile of exactly 0 is drawn at the height `zero`."""
    low, high = np.quantile(entry.values, QUANTILES, axis=1)
    name = f"{entry.name}: middle 80%"
    band = marks.band(sizes, np.maximum(low, zero), np.maximum(high, zero), entry.concept, name, 0.12)
    band |= marks.NO_HOVER | {"showlegend": False, "legendgroup": entry.name}
    zeros = (entry.values == 0).sum(axis=1)
    return marks.exported_as(band, n=sizes, quantile_10=low, quantile_90=high, exact_zeros=zeros)


def _mean(sizes: Array, entry: Series, zero: float, is_crowded: bool) -> list[Trace]:
    """The mean with its slope, and a hollow marker on the row of 0 wherever every run was 0."""
    mean, slope = entry.values.mean(axis=1), slope_in_words(sizes, entry.values)
    line = marks.curve(sizes, loggable(mean), entry.concept, entry.name, marked=True, legendgroup=entry.name)
    line["line"]["color"] = line["marker"]["color"] = colour(entry.concept, entry.shade)
    between = ", " if is_crowded else "<br>"
    words = between.join(filter(None, (entry.name, slope))) if mean.any() else f"{entry.name}: always 0"
    traces = [marks.labelled(marks.exported_as(line, n=sizes, mean=mean), words)]
    if (at_zero := sizes[mean == 0]).size:
        drop = marks.curve(sizes, np.maximum(mean, zero), entry.concept, width=1, dash="dot")
        hollow = marks.dots(
            at_zero, np.full(at_zero.size, zero), entry.concept, "0 in every run", 9, opacity=0
        )
        hollow = marks.exported_as(hollow | marks.NO_HOVER, n=at_zero, mean=np.zeros(at_zero.size))
        # With no mean above 0, there is no curve for the words to stand by.
        traces += [
            drop,
            hollow | {"showlegend": not is_crowded} if mean.any() else marks.labelled(hollow, words),
        ]
    return traces


def rate_chart(
    title: str,
    sizes: Array,
    series: Sequence[Series],
    n: int | None = None,
    scale: float | None = None,
    extra: Sequence[Trace] | None = None,
) -> Chart:
    """Means with their fitted slopes, on an axis sized for a loss of range `scale`.

    `extra` traces stand in place of the n^(−1/2) guide.
    """
    rows = sizes.argsort(kind="stable")
    sizes, series = sizes[rows], [entry._replace(values=entry.values[rows]) for entry in series]
    means = np.array([entry.values.mean(axis=1) for entry in series])
    bands = np.array([np.quantile(entry.values, QUANTILES, axis=1) for entry in series if entry.in_detail])
    drawn = np.append(means, bands)
    positive = drawn[drawn > 0] if drawn.any() else np.array([scale or 1.0])
    highest = math.ceil(math.log10(max(scale or 0, 2 * positive.max())))
    lowest = min(math.floor(math.log10(positive.min())), highest - 2)
    exponents = range(highest, lowest, -math.ceil((highest - lowest) / 3))
    ticks = {10.0**e: power_of_ten(e) for e in exponents}
    # A log axis has no 0, so exact zeros get a row of their own, below a break.
    gap, zero = 10 ** ((highest - lowest) / 6), 10.0**lowest
    if not drawn.all():
        ticks |= {zero / gap**0.2: "⋮", (zero := zero / gap**1.1): "0"}
    traces = [_band(sizes, entry, zero) for entry in series if entry.in_detail]
    ends = sizes[[0, -1]]
    guide = 2.2 * (means[:, 0].max() or positive.max() / 10) * np.sqrt(ends[0] / ends)
    traces += [marks.given(marks.curve(ends, guide, "guide", "1/√n", width=1.5))] if extra is None else extra
    is_crowded = len(series) > 2
    for entry in series:
        traces += _mean(sizes, entry, zero, is_crowded)
    xaxis, shapes = size_axis(sizes, n)
    kinds = {entry.concept == "deviation" for entry in series}
    words = "gap in risk" if len(kinds) == 2 else "uniform deviation" if True in kinds else "excess risk"
    yaxis = axis(
        words,
        (zero / gap ** (0.5 + is_crowded), 10.0**highest * gap**0.2),
        log=True,
        tickvals=[*ticks],
        ticktext=[*ticks.values()],
    )
    runs = series[0].values.shape[1]
    spoken = "; ".join(f"{each.name} {slope_in_words(sizes, each.values)}".strip() for each in series)
    description = f"Means of {runs} runs against n, on log scales: {spoken}."
    gloss = f"Mean and middle 80% of {runs} runs." if bands.size else ""
    return Chart(
        title, description, traces, layout(xaxis, yaxis, 66, 210 if is_crowded else 140, shapes=shapes), gloss
    )


def falls(sizes: Array, values: Array) -> bool:
    """Whether the mean at the most data is under half of that at the least."""
    means = values.mean(axis=1)
    return bool(means[sizes.argmax()] < means[sizes.argmin()] / 2)


def learning_title(run: Convergence) -> str:
    if run.is_flat:
        return f"Every θ has risk {number(run.minimax_risk)}, so there is nothing to learn"
    if run.thetas.size == 1:
        return "With one hypothesis, there is no θ to learn"
    if not run.excess.any():
        return "Every sample found the best θ"
    if falls(run.sizes, run.excess):
        return "More data closes the gap to the best θ"
    return "How far the learned θ's risk is from the best"


def excess_and_deviation(run: Convergence | NearTie, in_detail: bool = True) -> list[Series]:
    return [
        Series("excess risk", run.excess, "minimax", in_detail),
        Series("uniform deviation", run.deviation, "deviation"),
    ]


def near_tie_chart(run: NearTie) -> Chart:
    exact = marks.curve(run.sizes, run.exact_mean_excess, "loss", "its exact mean", width=1.2)
    title = "In a near tie, the excess risk falls only like 1/√n"
    return rate_chart(title, run.sizes, excess_and_deviation(run), extra=[exact])


@checks_results
def convergence_chart(run: Convergence, n: int | None = None, scale: float | None = None) -> Chart:
    """The excess worst-case risk and the uniform deviation against n.

    Args:
        run: A result of `convergence`.
        n: A sample size to mark.
        scale: The loss's range, which holds the axis still from run to run.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> run = wv.convergence(["abs(z)", "abs(z - 1)"], [0, 0, 1], 0.1, support=(0, 1), sizes=[10, 100])
        >>> chart = wv.figures.convergence_chart(run)
    """
    return rate_chart(learning_title(run), run.sizes, excess_and_deviation(run), n, scale)


def _learners(run: Convergence, of_hypotheses: Array) -> list[Trace]:
    """The median and the middle 80% of a number that each hypothesis has, over both learners' picks."""
    traces = []
    for name, concept, chosen in (
        ("plain ERM", "plain", run.plain_chosen),
        ("minimax ERM", "minimax", run.chosen),
    ):
        # Values that occurred: halfway between two separate optima is a θ that no run picked.
        shares = QUANTILES[0], 0.5, QUANTILES[1]
        low, median, high = np.quantile(of_hypotheses[chosen], shares, axis=1, method="inverted_cdf")
        traces += [
            marks.band(
                run.sizes, low, high, concept, f"{name}: middle 80%", showlegend=False, legendgroup=name
            ),
            marks.curve(run.sizes, median, concept, name, marked=True, legendgroup=name),
        ]
    return traces


@checks_results
def spread_chart(run: Convergence, n: int | None = None) -> Chart:
    """The median and the middle 80% of the learned θ against n.

    Args:
        run: A result of `convergence`.
        n: A sample size to mark.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> run = wv.convergence(["abs(z)", "abs(z - 1)"], [0, 0, 1], 0.1, support=(0, 1), sizes=[10, 100])
        >>> chart = wv.figures.spread_chart(run)
    """
    best, (xaxis, shapes) = run.thetas[run.best], size_axis(run.sizes, n)
    traces = [
        *_learners(run, run.thetas),
        marks.curve(run.sizes[[0, -1]], [best] * 2, "guide", "best θ", width=1.5),
    ]
    description = f"The spread of the learned θ against n. The θ of least worst-case risk is {number(best)}."
    return Chart(
        "Where each learner's θ settles", description, traces, layout(xaxis, axis("θ"), shapes=shapes)
    )


def target_chart(run: Convergence, plain_risk: float, n: int | None = None) -> Chart:
    """The true worst-case risk of what was learned, over the least there is and its risk with no adversary."""
    ends, (xaxis, shapes) = run.sizes[[0, -1]], size_axis(run.sizes, n)
    traces = [
        *_learners(run, run.risks),
        marks.curve(
            ends, [run.minimax_risk] * 2, "adversary", "least worst-case risk", width=1.5, dash="dash"
        ),
        marks.given(marks.curve(ends, [plain_risk] * 2, "data", "its risk with no adversary", width=1.5)),
    ]
    description = (
        f"The learned worst-case risk against n. Its target is {number(run.minimax_risk)}; with no "
        f"adversary the risk is {number(plain_risk)}."
    )
    return Chart(
        "More data removes the sampling error, not the adversary",
        description,
        traces,
        layout(xaxis, axis("true worst-case risk"), shapes=shapes),
        "Median and middle 80%.",
    )
