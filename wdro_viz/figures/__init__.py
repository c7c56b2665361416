"""Results in, charts out. A chart shows itself in a notebook, and `.figure()` gives the plotly figure."""

from wdro_viz.figures.adversary import budget_chart, orders_chart, risk_chart
from wdro_viz.figures.balls import ball_chart
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.convergence import convergence_chart, spread_chart
from wdro_viz.figures.dual import dual_chart
from wdro_viz.figures.line import envelope_chart, plan_chart

__all__ = [
    "Chart",
    "ball_chart",
    "budget_chart",
    "convergence_chart",
    "dual_chart",
    "envelope_chart",
    "orders_chart",
    "plan_chart",
    "risk_chart",
    "spread_chart",
]
