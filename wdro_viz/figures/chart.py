"""A chart as plain data. plotly's own objects validate every attribute, which costs more than the solves."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from wdro_viz.text import chart_text

if TYPE_CHECKING:
    import plotly.graph_objects as go

Trace = dict[str, Any]


def _with_key(trace: Trace) -> list[Trace]:
    """A copy, as plotly edits what it is given. A dot that stands off from its place would do so in a legend too."""
    marker = trace.get("marker", {})
    if "standoff" not in marker or not trace.get("showlegend", True):
        return [dict(trace)]
    group = {"legendgroup": trace["name"]}
    key = {"type": "scatter", "x": [None], "y": [None], "mode": "markers", "name": trace["name"]}
    return [
        trace | group | {"showlegend": False},
        key | group | {"marker": marker | {"size": 11, "standoff": 0}},
    ]


@dataclass(frozen=True, eq=False)
class Chart:
    """plotly traces and layout, with a plain-text title and a description for those who cannot see it."""

    title: str
    description: str
    data: list[Trace]
    layout: dict[str, Any]
    gloss: str = ""  # how to read it, in lighter type after the title

    def figure(self) -> "go.Figure":
        """The chart as a plotly figure."""
        from wdro_viz.figures.notebook import Figure

        title: dict[str, Any] = {
            "text": chart_text(self.title),
            "x": 0.01,
            "y": 0.95,
            "yref": "container",
            "yanchor": "top",
        }
        title["subtitle"] = {"text": chart_text(self.gloss)}
        # The app writes each name beside its curve, which takes knowing the size on screen.
        legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "tracegroupgap": 0}
        has_one_scale = "scaleanchor" in self.layout["yaxis"]
        frame = {
            "title": title,
            "margin": self.layout["margin"] | {"t": 96, "r": 24},
            "legend": legend,
            "showlegend": True,
            "template": "none",
            "height": 560 if has_one_scale else 440,
            "yaxis": self.layout["yaxis"] | {"automargin": True},  # users' own numbers can be long
        }
        return Figure([each for trace in self.data for each in _with_key(trace)], self.layout | frame)

    def show(self) -> None:
        """Draw it here in a notebook, and otherwise in a new tab of the browser."""
        self.figure().show()

    def _ipython_display_(self) -> None:
        self.show()

    def __repr__(self) -> str:
        return f"<Chart: {self.title}>"
