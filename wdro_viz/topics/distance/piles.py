"""Two piles of points to drag, and the cheapest plan between them."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached
from wdro_viz.core.inputs import bounded_array
from wdro_viz.core.transport import Coupling, wasserstein
from wdro_viz.core.types import Array, Progress, Support
from wdro_viz.figures.piles import distribution_chart, piles_chart
from wdro_viz.scenario import DEFAULT, Scenario
from wdro_viz.stops import even_stops, round_step
from wdro_viz.text import rich
from wdro_viz.topics.distance.settings import MAX_PILE
from wdro_viz.topics.distance.sliding import Sliding, divergences, rounded, sliding, sliding_chart
from wdro_viz.views.line_controls import ORDER
from wdro_viz.views.page import HEADLINE, Action, Gesture, Panels, Row, Scene, Section, headline, stat
from wdro_viz.views.snippets import literal

_DEFINITION = "min<sub>plans</sub> (Σ mass × length<sup><i>p</i></sup>)<sup>1/<i>p</i></sup>"
_DEFINITIONS = {1: "min<sub>plans</sub> Σ mass × length", math.inf: "min<sub>plans</sub> longest move"}


def _piles(s: Scenario) -> tuple[Array, Array]:
    if not (s.pile_a and s.pile_b):
        raise ValueError("Each pile needs at least one point.")
    return np.sort(bounded_array("Pile A", s.pile_a)), np.sort(bounded_array("Pile B", s.pile_b))


def _step(s: Scenario) -> float:
    """A round length, about a tenth of what the piles span."""
    both = np.concatenate(_piles(s))
    return round_step(
        max(np.ptp(both), 1e-6 * np.abs(both).max(), 1e-9) / 12 if np.ptp(both) else max(abs(both[0]) / 8, 1)
    )


def _reach(s: Scenario) -> Support:
    """The slides on offer: from where pile B stands until it has passed over pile A."""
    (a, b), step = _piles(s), _step(s)
    across = round((a.mean() - b.mean()) / step)
    return (min(across, 0) - 2) * step, (max(across, 0) + 2) * step


def _frame(s: Scenario) -> Support:
    """It holds the piles at every slide on offer, so that it keeps still."""
    (a, b), (least, most), step = _piles(s), _reach(s), _step(s)
    return min(a[0], b[0] + min(least, s.slide)) - step / 2, max(a[-1], b[-1] + max(most, s.slide)) + step / 2


@cached
def _sliding(a: tuple[float, ...], b: tuple[float, ...], order: float, reach: Support) -> Sliding:
    return sliding(wasserstein(a, b, order), reach)


def _finding(plan: Coupling) -> Markup:
    if not plan.distance:
        return rich(
            "The piles are the same, so no mass has to move: their distance is <c-adversary><b>0</b></c>."
        )
    how = {1: "on average", 2: "in root mean square", math.inf: "in its longest move"}.get(
        plan.order, "in the mean of order {p}"
    )
    template = (
        "To turn <c-data>pile A</c> into <c-other>pile B</c>, the mass must move <c-adversary><b>{x}</b></c> "
    )
    return rich(template + how + ".", x=plan.distance, p=plan.order)


def _compare(s: Scenario, _progress: Progress) -> Scene:
    (a, b), frame, (least, most) = _piles(s), _frame(s), _reach(s)
    a, slid = rounded(a, a, b), rounded(b + s.slide, a, b)
    plan, (variation, kl) = wasserstein(a, slid, s.order), divergences(a, slid)
    formula = (
        "<i>W</i><sub>{p}</sub> = "
        + _DEFINITIONS.get(s.order, _DEFINITION)
        + " = <c-adversary><b>{x}</b></c>"
    )
    panels: Panels = {
        "headline": headline(
            _finding(plan),
            stat("Wasserstein distance", formula, p=s.order, x=plan.distance),
            stat("Total variation", "<c-psi><b>{x}</b></c>", x=variation),
            stat("KL divergence", "KL(A‖B) = <c-deviation><b>{x}</b></c>", x=kl),
        ),
        "piles": piles_chart(plan, frame, s.travel, is_draggable=True),
        "distributions": distribution_chart(plan, frame),
        "sliding": sliding_chart(
            _sliding(s.pile_a, s.pile_b, s.order, (min(least, s.slide), max(most, s.slide))), s.slide
        ),
    }
    longest = float(np.abs(plan.targets - plan.sources).max())
    return Scene(
        panels, {"distance": plan.distance, "total_variation": variation, "kl": kl, "longest_move": longest}
    )


def _edit(s: Scenario, gesture: Gesture) -> Scenario:
    """Points land on a fine grid, so that a hand can make two coincide. A new one joins the nearer pile."""
    a, b = _piles(s)
    key, grid = gesture.group, _step(s) / 5
    if gesture.action == "add":
        key = "a" if np.abs(a - gesture.x).min() <= np.abs(b + s.slide - gesture.x).min() else "b"
    pile, slide = (a, 0.0) if key == "a" else (b, s.slide)
    place = float(f"{round((gesture.x - slide) / grid) * grid:.12g}")
    if gesture.action == "add" and pile.size == MAX_PILE:
        raise ValueError(f"A pile takes at most {MAX_PILE} points here. wv.wasserstein takes millions.")
    if gesture.action == "remove" and pile.size == 1:
        raise ValueError("That is the last point of its pile. Add another first.")
    if gesture.action != "add":
        pile = np.delete(pile, gesture.grabbed(pile[:, None] + slide) or 0)
    return s.changed(**{f"pile_{key}": sorted([*pile.tolist(), *[place] * (gesture.action != "remove")])})


def _snippet(s: Scenario) -> str:
    slid = f"[z + {s.slide} for z in {list(s.pile_b)}]" if s.slide else list(s.pile_b)
    return (
        f"import wdro_viz as wv\n\nfound = wv.wasserstein({list(s.pile_a)}, {slid}, order={literal(s.order)})\n"
        "distance = found.distance\nprint(distance, found.sources, found.targets, found.masses)\n"
    )


SECTION = Section(
    "piles",
    "Two piles",
    rows=(HEADLINE, Row(("piles",), 1.3), Row(("distributions", "sliding"))),
    parts=(_compare,),
    controls=(
        "travel",
        "slide",
        *ORDER,
        Action("alike", "Make B a copy of A", lambda s, _: s.changed(pile_b=s.pile_a, slide=0)),
        Action(
            "first-piles",
            "Back to the first piles",
            lambda s, _: s.changed(pile_a=DEFAULT.pile_a, pile_b=DEFAULT.pile_b, slide=0, travel=0),
            when=lambda s: (s.pile_a, s.pile_b) != (DEFAULT.pile_a, DEFAULT.pile_b),
        ),
    ),
    more=("pile_a", "pile_b"),
    snippet=_snippet,
    chart_code="found.plot()",
    sweeps=("travel", "slide"),
    stops={"slide": lambda s: even_stops(*_reach(s), 40)},
    on_gesture=_edit,
)
