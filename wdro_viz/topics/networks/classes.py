"""The paper's two example classes, and the bound that Theorem 2 gives for each."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup

from wdro_viz.core.guarantees.assumptions import Constants
from wdro_viz.core.guarantees.classes import kernel_constants, unit_constants
from wdro_viz.core.guarantees.theorems import Bound, theorem_2
from wdro_viz.core.types import Progress
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import axis, layout
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, rich
from wdro_viz.topics.networks.settings import CLASSES
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, Words, headline, note, stat

_ANY_RADIUS = 1.0  # at p = 1 the bound does not depend on it
_NAMES = {"unit": "one unit", "kernel": "Gaussian kernel"}
_CONCEPTS = {"unit": "bound", "kernel": "psi"}
_MEMBERS = {
    "unit": "tanh(<i>w</i>·<i>x</i>), ‖<i>w</i>‖ ≤ 1",
    "kernel": "any of norm ≤ <i>r</i>, for exp(−‖<i>x</i> − <i>x</i>′‖²/<i>σ</i>²)",
}


def _chart(bounds: Mapping[str, Bound], crossings: Mapping[str, float]) -> Chart:
    sizes = np.array([10, 1000 * float(max(crossings.values()))])
    traces = [marks.given(marks.curve(sizes, [1, 1], "guide", "trivial bound M", 1.5))]
    for key, bound in bounds.items():
        traces.append(
            marks.curve(sizes, bound.at(sizes) / bound.trivial, _CONCEPTS[key], _NAMES[key], dash="solid")
        )
        traces.append(
            marks.dots(
                [crossings[key]],
                [1],
                _CONCEPTS[key],
                f"n ≈ {number(float(f'{crossings[key]:.2g}'), 2)}",
                11,
                "circle",
                uid=key,
            )
        )
    top = max(bound.at(10) / bound.trivial for bound in bounds.values())
    description = "; ".join(
        f"{_NAMES[key]} falls below M at n = {number(size)}" for key, size in crossings.items()
    )
    frame = layout(
        axis("sample size n", sizes, log=True), axis("bound ÷ M", (1e-3, 2 * top), log=True), right=120
    )
    return Chart("Both bounds fall as 1/√n, from far above the trivial one", description + ".", traces, frame)


def _table(classes: Mapping[str, Constants], bounds: Mapping[str, Bound]) -> Words:
    lines = [
        rich(
            "<tr><td>Class of models</td><td><i>h</i></td><td>top loss <i>M</i></td><td>slope <i>L</i></td>"
            "<td>width <i>D</i></td><td>entropy ℭ</td><td>bound</td></tr>"
        )
    ]
    for key, known in classes.items():
        cells = Markup().join(
            rich("<td>{x}</td>", x=float(f"{x:.3g}"))
            for x in (known.height, known.lipschitz, known.diameter, known.entropy)
        )
        template = (
            f"<tr><th><c-{_CONCEPTS[key]}>{{name}}</c></th><td>{_MEMBERS[key]}</td>{{cells}}<td>{{total}} / "
            f"√<i>n</i></td></tr>"
        )
        lines.append(rich(template, name=_NAMES[key], cells=cells, total=float(f"{bounds[key].at(1):.3g}")))
    return Words(rich("<table>{lines}</table>", lines=Markup().join(lines)), "sheet")


def _classes(s: Scenario, _progress: Progress) -> Scene:
    classes = {
        "unit": unit_constants(s.input_radius),
        "kernel": kernel_constants(s.input_radius, s.bandwidth, s.norm_bound),
    }
    bounds = {key: theorem_2(known, _ANY_RADIUS, s.delta) for key, known in classes.items()}
    crossings = {key: bound.beats_trivial_at or 1 for key, bound in bounds.items()}
    finding = rich(
        "Theorem 2 needs about <c-bound><b>{unit:2}</b></c> points to say anything of one neural unit, and "
        "<c-psi><b>{kernel:2}</b></c> for the kernel.",
        **{key: float(f"{size:.2g}") for key, size in crossings.items()},
    )
    formula = stat(
        "For the paper's two examples, at any ϱ > 0",
        "excess risk ≤ [48ℭ + 48<i>LD</i> + 3<i>M</i>√(log(2/<i>δ</i>)/2)] / √<i>n</i>",
    )
    reading = rich(
        "<b>The constants are our derivation, not quoted from the paper</b>, and the kernel's ℭ rests on a "
        "covering bound that we have not checked. "
        "The loss is (<i>y</i> − <i>h</i>(<i>x</i>))² with |<i>y</i>| ≤ 1, at <i>p</i> = 1. The bound is for the "
        "exact minimax model, so it does not cover the other tabs."
    )
    panels: Panels = {
        "headline": headline(finding, formula),
        "bounds": _chart(bounds, crossings),
        "table": _table(classes, bounds),
        "note": note(reading),
    }
    return Scene(panels, {f"{key}_size": size for key, size in crossings.items()})


def _snippet(s: Scenario) -> str:
    return (
        "import wdro_viz as wv\n\n"
        f"unit = wv.guarantees.unit_constants({s.input_radius})\n"
        f"kernel = wv.guarantees.kernel_constants({s.input_radius}, {s.bandwidth}, {s.norm_bound})\n"
        f"bounds = [wv.guarantees.theorem_2(known, radius={_ANY_RADIUS}, delta={s.delta}) for known in (unit, "
        f"kernel)]\n"
        "unit_size, kernel_size = (bound.beats_trivial_at for bound in bounds)\nprint(unit_size, kernel_size)\n"
    )


SECTION = Section(
    CLASSES,
    "What theory promises",
    rows=(HEADLINE, Row(("bounds",)), Row(("table",), height=0), NOTE),
    parts=(_classes,),
    controls=("input_radius", "bandwidth", "norm_bound", "delta"),
    snippet=_snippet,
)
