"""λ* of the minimiser under the caps of Lemmas 1 and 2."""

import numpy as np
from markupsafe import Markup

from wdro_viz.core import guarantees
from wdro_viz.core.metric import power
from wdro_viz.core.types import Progress
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.guarantees import setup
from wdro_viz.topics.guarantees.checklist import needs
from wdro_viz.topics.guarantees.proof_charts import multiplier_chart
from wdro_viz.views import line_controls
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note, stat

_RADII = 25


def _cap(words: str, formula: str, concept: str, cap: float | None, failing: tuple[str, ...]) -> Markup:
    if cap is None:
        return stat(words, "{x}", x=needs(failing))
    return stat(words, f"{formula} = <c-{concept}><b>{{x}}</b></c>", x=cap)


def _at_radius(s: Scenario, progress: Progress) -> Scene:
    radius, order, remark = setup.priced(s)
    known = setup.constants_of(s, order, progress=progress)
    best = setup.minimiser_of(s, radius, order, progress=progress)
    caps = guarantees.multiplier_caps(known, radius)
    panels: Panels = {
        "headline": headline(
            rich(
                "The best price is <c-psi><b>{x}</b></c>, and the proof need only consider prices up to <b>{cap}</b>.",
                x=best.multiplier,
                cap=caps.least,
            ),
            _cap(
                "Lemma 1",
                "<i>L</i> ϱ<sup>1−<i>p</i></sup>",
                "bound",
                caps.lemma_1,
                known.failing("A2", "A3"),
            ),
            _cap(
                "Lemma 2",
                "<i>C</i><sub>0</sub> 2<sup><i>p</i>−1</sup>(1 + (<i>D</i>/ϱ)<sup><i>p</i></sup>)",
                "bound",
                caps.lemma_2,
                known.failing("A2", "A4"),
            ),
            _cap("Not from the paper", "<i>M</i>/ϱ<sup><i>p</i></sup>", "guide", caps.elementary, ()),
        ),
        "note": note(
            remark,
            rich(
                "The proof needs only the prices up to a cap Λ, and pays 48 Λ<i>D</i><sup><i>p</i></sup>/√<i>n</i> for "
                "them: any 1/ϱ in the bounds enters here. Lemma 2 covers the minimiser only, so <i>f̂</i> is learned "
                "anew at each radius. If λ* levels off at small ϱ for a loss that jumps, that is because a sample "
                "has atoms; under a continuous law it can grow without limit."
            ),
        ),
    }
    facts = {"best_theta": best.theta, "best_multiplier": best.multiplier, "cap": caps.least}
    return Scene(panels, facts | {f"{name}_cap": cap for name, cap in vars(caps).items()})


def _against_radius(s: Scenario, progress: Progress) -> Scene:
    radius, order, _ = setup.priced(s)
    setup.check_work(s, order, _RADII)
    known, radii = setup.constants_of(s, order, progress), setup.radii_of(s, _RADII)
    found = setup.minimisers(setup.class_of(s), setup.sample_of(s), tuple(radii), order, progress=progress)
    multipliers = np.array([best.multiplier for best in found])
    caps = [guarantees.multiplier_caps(known, each) for each in radii]
    unit = (known.height or 1.0) / power(known.diameter, order)
    return Scene({"caps": multiplier_chart(radii, multipliers, caps, radius, unit)})


SECTION = Section(
    "multiplier",
    "Caps on λ*",
    rows=(HEADLINE, Row(("caps",)), NOTE),
    parts=(_at_radius, _against_radius),
    controls=(*setup.CONTROLS, setup.NEW_SAMPLE),
    more=setup.MORE,
    snippet=setup.minimiser_code,
    stops=line_controls.STOPS,
    under="proof",
)
