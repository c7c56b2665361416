"""Which assumptions the chosen class meets, in words."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from wdro_viz.core.guarantees import Constants
from wdro_viz.text import rich
from wdro_viz.views.page import Words

_ASSUMPTIONS = {"A2": "a semicontinuous loss ≥ 0", "A3": "a Lipschitz loss", "A4": "slow growth from a zero"}


def needs(failing: Sequence[str]) -> str:
    return "needs " + " and ".join(_ASSUMPTIONS.get(name, name) for name in failing)


def table(heads: Sequence[str | Markup], rows: Sequence[Sequence[str | Markup]]) -> Words:
    """A table whose first column names its rows. A short row's last cell spans the rest."""
    html = Markup("<tr>{}</tr>").format(Markup().join(Markup("<th>{}</th>").format(head) for head in heads))
    for name, *cells, last in rows:
        html += Markup('<tr><td>{}</td>{}<td colspan="{}">{}</td></tr>').format(
            name,
            Markup().join(Markup("<td>{}</td>").format(cell) for cell in cells),
            len(heads) - len(cells) - 1,
            last,
        )
    return Words(Markup("<table>{}</table>").format(html))


def _bounded_loss(known: Constants) -> Markup:
    if known.lowest < 0:
        return rich("✗ <i>f</i> falls to {x}; add a constant", x=known.lowest)
    if known.semicontinuous is None:
        return rich("? unclear at a jump; write it with ≥ or ≤")
    if not known.semicontinuous:
        return rich("✗ a jump takes its lower value")
    return rich("✓ top loss <i>M</i> = {x}", x=known.height)


def _growth(known: Constants, labelled: bool) -> Markup:
    if known.order == math.inf:
        return rich("– has no meaning at <i>p</i> = ∞")
    if known.growth is not None:
        return rich(
            "✓ <i>C</i><sub>0</sub> = {x}" + ", at θ = {theta}" * (known.count > 1),
            x=known.growth.constant,
            theta=known.growth.theta,
        )
    if known.has_zero:
        return rich("✗ <i>f</i> leaves 0 faster than <i>d</i><sup><i>p</i></sup>")
    return rich(
        "✗ no <i>f</i> with {zero} found", zero="a zero in each label" if labelled else "an exact zero"
    )


def checklist(known: Constants, labelled: bool) -> Words:
    within = ", within a label" if labelled else ""
    slope = (
        rich("✗ a jump, or all but vertical")
        if known.lipschitz is None
        else rich("✓ slope <i>L</i> = {x}", x=known.lipschitz)
    )
    rows = [
        ("A1 Bounded space", rich("✓ diameter <i>D</i> = {x}{within}", x=known.diameter, within=within)),
        (rich("A2 Semicontinuous, in [0, <i>M</i>]"), _bounded_loss(known)),
        ("A3 Lipschitz loss", slope),
        (
            rich(
                "A4 Some <i>f</i> ≤ <i>C</i><sub>0</sub> <i>d</i>(<i>z</i>, <i>z</i><sub>0</sub>)<sup><i>p</i></sup>"
            ),
            _growth(known, labelled),
        ),
        ("Entropy integral", rich("ℭ = {x}", x=known.entropy)),
    ]
    return table(("Assumption", "For this class"), rows)
