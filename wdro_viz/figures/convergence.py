"""Convergence curves on log-log axes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.line.convergence import Convergence
from wdro_viz.core.line.rates import NearTie, slope_with_margin
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import axis, layout, power_of_ten, upright
from wdro_viz.text import number

QUANTILES = (0.1, 0.9)


class Series(NamedTuple):
    """Values of shape (sizes, repeats). `in_detail` adds the quantile band and the count of exact zeros."""

    name: str
    values: Array
    concept: str
    in_detail: bool = False
    dash: str = ""
    symbol: str = ""


def slope_in_words(sizes: Array, values: Array) -> str:
    """The fitted slope with its margin, to as many digits as that allows; empty if there is none."""
    slope = slope_with_margin(sizes, values)
    if slope is None:
        return ""
    digits = 1 if slope.margin > 0.09 else 2
    margin = math.ceil(slope.margin * 10**digits) / 10**digits
    return f"slope {round(slope.value, digits) + 0.0:.{digits}f} ± {margin:.{digits}f}".replace("-", "−")


def _size_axis(sizes: Array, n: int | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    limits = min(sizes[0], n or math.inf) / 1.6, max(sizes[-1], n or 0) * 1.6
    title = "sample size n" + (f" (upright line: your n = {n:,})" if n else "")
    xaxis = axis(title, limits, log=True)
    return xaxis, upright(n, limits) if n else []


def _details(sizes: Array, entry: Series, floor: float) -> list[Trace]:
    """The quantile band, which stops at `floor`, and under it the number of runs at exactly 0."""
    low, high = np.quantile(entry.values, QUANTILES, axis=1)
    zeros = (entry.values == 0).sum(axis=1)
    band = marks.band(
        sizes,
        np.maximum(low, floor),
        np.maximum(high, floor),
        entry.concept,
        f"{entry.name}: middle 80%",
        0.12,
    )
    band |= marks.NO_HOVER | {"showlegend": False, "legendgroup": entry.name}
    counts = marks.labels(
        sizes, np.full(sizes.size, floor / 3.5), list(map(str, zeros)), entry.concept, "middle center"
    )
    return [
        marks.exported_as(band, n=sizes, quantile_10=low, quantile_90=high, exact_zeros=zeros),
        *[counts] * bool(zeros.any()),
    ]


def rate_chart(
    title: str,
    sizes: Array,
    series: Sequence[Series],
    n: int | None = None,
    scale: float | None = None,
    extra: Sequence[Trace] = (),
) -> Chart:
    """Means with their fitted slopes beside an n^(−1/2) guide. The axis is sized for a loss of range `scale`."""
    rows = sizes.argsort(kind="stable")
    sizes, series = sizes[rows], [entry._replace(values=entry.values[rows]) for entry in series]
    means = np.array([entry.values.mean(axis=1) for entry in series])
    positive = means[means > 0] if means.any() else np.array([scale or 1.0])
    shows_excess = any(entry.concept != "deviation" for entry in series)
    scale = scale or positive.max()
    top = 10.0 ** math.ceil(math.log10(max(scale, 2 * positive.max())))
    floor = 10.0 ** math.floor(math.log10(min((1e-6 if shows_excess else 1e-3) * scale, positive.min() / 3)))
    has_zeros = any(entry.in_detail and (entry.values == 0).any() for entry in series)
    bottom = floor / 12 if shows_excess or has_zeros else floor
    traces, spoken = [], []
    for entry, mean in zip(series, means, strict=True):
        slope = slope_in_words(sizes, entry.values)
        name = f"{entry.name}, {slope}" if slope else entry.name
        name += "" if mean.any() else ": always 0"
        spoken.append(name)
        if entry.in_detail:
            traces += _details(sizes, entry, floor)
        line = marks.curve(
            sizes, np.where(mean > 0, mean, np.nan), entry.concept, name, dash=entry.dash, marked=True
        )
        line["marker"]["symbol"] = entry.symbol or line["marker"]["symbol"]
        traces.append(marks.exported_as(line | {"legendgroup": entry.name}, n=sizes, mean=mean))
    anchor = 2.2 * (means[:, 0].max() or top / 10) * math.sqrt(sizes[0])
    ends = sizes[[0, -1]]
    traces += [
        *extra,
        marks.curve(ends, anchor / np.sqrt(ends), "guide", "1/√n guide", width=1.5, showlegend=False),
        marks.labels(ends[1:], anchor / np.sqrt(ends[1:]), ["1/√n"], "guide", "top center", cliponaxis=False),
    ]
    xaxis, shapes = _size_axis(sizes, n)
    exponents = np.arange(
        round(math.log10(top)), round(math.log10(floor)), -2 if shows_excess else -1
    ).tolist()
    ticks, texts = [10.0**e for e in exponents], list(map(power_of_ten, exponents))
    if has_zeros:
        ticks, texts = [*ticks, floor / 3.5], [*texts, "runs at 0"]
    yaxis = axis("", (bottom, top), log=True, tickvals=ticks, ticktext=texts)
    description = f"Means of {series[0].values.shape[1]} runs against n, on log scales: {'; '.join(spoken)}."
    return Chart(title, description, traces, layout(xaxis, yaxis, left=60, shapes=shapes))


def excess_and_deviation(run: Convergence | NearTie) -> list[Series]:
    return [
        Series("excess", run.excess, "minimax", in_detail=True),
        Series("deviation", run.deviation, "deviation"),
    ]


def near_tie_chart(run: NearTie) -> Chart:
    exact = marks.curve(run.sizes, run.exact_mean_excess, "loss", "exact mean excess", width=1.2)
    title = f"A near tie: mean and middle 80% of {run.excess.shape[1]} runs"
    return rate_chart(title, run.sizes, excess_and_deviation(run), extra=[exact])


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
    title = f"Convergence at ϱ = {number(run.radius)}: mean and middle 80% of {run.excess.shape[1]} runs"
    if run.is_flat:
        title = f"At ϱ = {number(run.radius)} every θ has risk {number(run.minimax_risk)}: nothing to learn"
    return rate_chart(title, run.sizes, excess_and_deviation(run), n, scale)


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
    best, (xaxis, shapes) = run.thetas[run.best], _size_axis(run.sizes, n)
    traces = [
        *_learners(run, run.thetas),
        marks.curve(run.sizes[[0, -1]], [best] * 2, "guide", "best θ", width=1.5),
    ]
    description = f"The spread of the learned θ against n. The θ of least worst-case risk is {number(best)}."
    return Chart(
        "The learned θ: median and middle 80%", description, traces, layout(xaxis, axis("θ"), shapes=shapes)
    )


def target_chart(run: Convergence, plain_risk: float, n: int | None = None) -> Chart:
    """The true worst-case risk of what was learned, over the least there is and that hypothesis's plain risk."""
    ends, (xaxis, shapes) = run.sizes[[0, -1]], _size_axis(run.sizes, n)
    traces = [
        *_learners(run, run.risks),
        marks.curve(ends, [run.minimax_risk] * 2, "adversary", "target", width=1.5, dash="dash"),
        marks.curve(ends, [plain_risk] * 2, "data", "its plain risk", width=1.5, dash="dashdot"),
    ]
    description = (
        f"The learned worst-case risk against n. Its target is {number(run.minimax_risk)}; the plain "
        f"risk is {number(plain_risk)}."
    )
    return Chart(
        "True worst-case risk of the learned θ",
        description,
        traces,
        layout(xaxis, axis("risk"), shapes=shapes),
    )
