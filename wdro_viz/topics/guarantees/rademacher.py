"""The complexity of Ψ beside that of F, by simulation."""

from wdro_viz.cache import cached_apart
from wdro_viz.core import guarantees
from wdro_viz.core.types import Progress
from wdro_viz.figures.guarantees import rademacher_radius_chart, rademacher_size_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.guarantees import setup
from wdro_viz.views import line, line_controls
from wdro_viz.views.experiment import RERUN
from wdro_viz.views.page import HEADLINE, NOTE, Panels, Row, Scene, Section, headline, note, stat

_SIZES = (1, 10, 100, 1_000, 10_000, 100_000)


_rademacher = cached_apart(guarantees.rademacher)


def _run(
    s: Scenario, order: float, radii: tuple[float, ...], sizes: tuple[int, ...], progress: Progress
) -> guarantees.Rademacher:
    # No price is searched for, so a sample takes a fifth of the usual work.
    setup.check_work(s, order, solves=10 * len(radii), samples=s.repeats * len(sizes) * len(radii) // 5)
    known = setup.constants_of(s, order, progress=progress)
    return _rademacher(
        setup.class_of(s), known, line.population_of(s), radii, sizes, s.repeats, s.trials, progress=progress
    )


def _against_size(s: Scenario, progress: Progress) -> Scene:
    (radius, order, remark), n = setup.priced(s), line.sample_size(s)
    run = _run(s, order, (radius,), tuple(dict.fromkeys((n, *_SIZES))), progress=progress)
    facts = {
        "rademacher_psi": run.psi[0, 0],
        "rademacher_envelopes": run.envelopes[0, 0],
        "rademacher_losses": run.losses[0],
        "cap": run.caps[0],
    }
    panels: Panels = {
        "headline": headline(
            rich(
                "The curves ψ can fit random signs to <c-psi><b>{rademacher_psi:2}</b></c> on average, and the losses "
                "themselves to <b>{rademacher_losses:2}</b>.",
                **facts,
            ),
            stat(
                "Rademacher average of Ψ",
                "E sup<sub>ψ</sub> Σ σ<sub><i>i</i></sub> ψ(<i>Z<sub>i</sub></i>) / <i>n</i>",
            ),
            stat("Of the envelopes Φ", "<c-highlight><b>{rademacher_envelopes:2}</b></c>", **facts),
            stat("Cap on the price", "λ ≤ Λ = <b>{cap}</b>", **facts),
        ),
        "size": rademacher_size_chart(run, n),
        "note": note(
            remark,
            rich(
                "The Rademacher average of Ψ stays bounded as ϱ shrinks, "
                "even where Λ does not. Means of {repeats} draws; λ runs over a grid, which can only understate "
                "Ψ and its envelopes Φ.",
                repeats=s.repeats,
            ),
        ),
    }
    return Scene(panels, facts)


def _against_radius(s: Scenario, progress: Progress) -> Scene:
    radius, order, _ = setup.priced(s)
    run = _run(s, order, tuple(setup.radii_of(s, 9).tolist()), (line.sample_size(s),), progress=progress)
    return Scene({"radius": rademacher_radius_chart(run, radius)})


def _snippet(s: Scenario) -> str:
    return setup.class_code(s, *setup.priced(s)[:2]) + (
        f"run = wv.guarantees.rademacher(family, known, population, radii=[radius], sizes=[n], "
        f"repeats={s.repeats}, seed={s.trials})\n"
        "rademacher_psi, rademacher_losses = run.psi[0, 0], run.losses[0]\n"
        "print(rademacher_psi, rademacher_losses)\n"
    )


SECTION = Section(
    "complexity",
    "Complexity",
    rows=(HEADLINE, Row(("size", "radius"), widths=(3, 2)), NOTE),
    parts=(_against_size, _against_radius),
    controls=(*setup.CONTROLS, RERUN),
    more=("repeats", *setup.MORE),
    snippet=_snippet,
    stops=line_controls.STOPS,
    under="proof",
)
