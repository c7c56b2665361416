"""A chart as plain data. plotly's own objects validate every attribute, which costs more than the solves."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import plotly.graph_objects as go

Trace = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Chart:
    """plotly traces and layout, with a plain-text title and a description for those who cannot see it."""

    title: str
    description: str
    data: list[Trace]
    layout: dict[str, Any]

    def figure(self) -> "go.Figure":
        """The chart as a plotly figure."""
        import plotly.graph_objects as go

        from wdro_viz.text import chart_text

        title = {"text": chart_text(self.title), "x": 0.01, "y": 0.98, "yref": "container", "yanchor": "top"}
        legend = self.layout["legend"] | {"yref": "paper", "yanchor": "bottom"}
        frame = {
            "title": title,
            "margin": self.layout["margin"] | {"t": 76},
            "legend": legend,
            "template": "none",
        }
        return go.Figure(self.data, self.layout | frame)

    def _ipython_display_(self) -> None:
        self.figure().show(config={"showSendToCloud": False, "displaylogo": False})
