"""Each learner's risk on the target, against the radius."""

import math
from collections.abc import Sequence

from wdro_viz.core.shift.adaptation import TargetScore
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import axis, colour, layout, shade, upright
from wdro_viz.text import number

_HIGHEST_RISK = 6.0  # on the axis; ignoring the features costs at most 1


def target_risk_chart(
    radii: Array, outcomes: Sequence[TargetScore], plain_ceilings: Array, radius: float, entry: float | None
) -> Chart:
    """Each learner's target risk and certificate. `radii` start at 0, and must include `entry`.

    Lines between radii then keep their order, so a drawn certificate holds wherever the true one does.
    """
    ceilings, plain = [outcome.ceiling for outcome in outcomes], outcomes[0].target_risk
    highest = 1.2 * max(1.25, *(outcome.target_risk or 0 for outcome in outcomes))
    top, reach = min(1.5 * 2 ** math.ceil(math.log2(highest / 1.5) - 1e-9), _HIGHEST_RISK), radii[-1]
    traces = [
        marks.curve(radii, ceilings, "bound", "minimax certificate", 2.5),
        marks.curve(radii, plain_ceilings, "plain", "plain certificate", 1.2, "dot"),
    ]
    shapes = upright(radius, radii, "your ϱ")
    description = f"The certificate of minimax ERM goes from {number(ceilings[0])} to {number(ceilings[-1])}."
    if plain is not None and entry is not None:
        name = "plain ERM" + (f": {number(plain)}, off the chart" if plain > top else "")
        traces = [
            marks.curve(
                radii, [outcome.target_risk for outcome in outcomes], "minimax", "minimax ERM", marked=True
            ),
            marks.curve([0, reach], [plain] * 2, "plain", name, 2.5),
            *traces,
        ]
        shapes.append(shade(entry, reach, colour("adversary", 0.07), "target in the ball"))
        description += (
            f" The target enters the ball at radius {number(entry)}; from there its risk stays below."
        )
    frame = layout(
        axis("radius ϱ", (0, reach)),
        axis("mean loss", (0, top)),
        shapes=shapes,
        right=140,
    )
    title = (
        "Each learner's certificate"
        if plain is None
        else "Once the ball holds the target, the certificate bounds its risk"
    )
    return Chart(title, description, traces, frame)
