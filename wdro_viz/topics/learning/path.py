"""The weights against the radius, the likeness to regularisation, and cross-validation."""

import math

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import depends_on
from wdro_viz.core import linear
from wdro_viz.core.linear import CoefficientPath, CrossValidation
from wdro_viz.core.types import Array, Progress, ignore_progress, within
from wdro_viz.figures.paths import path_chart, validation_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.learning import controls, models, words
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning.charts import penalty_chart
from wdro_viz.topics.learning.models import Problem
from wdro_viz.views.page import (
    HEADLINE,
    NOTE,
    Action,
    Panels,
    Row,
    Scene,
    Section,
    Words,
    headline,
    note,
    stat,
)

_FOLDS = 5
_ROUNDING = 1e-9
_NOT_ASKED = Words(
    rich(
        "<b>Which ϱ should you use?</b> Turn on “Cross-validate ϱ” to fit each radius on part of the sample "
        "and score it on the rest. The rest is clean, so this prices the risk of overfitting, not of an attack."
    ),
    "card",
)


def is_a_penalty(problem: Problem) -> bool:
    """Whether the worst-case risk of every model is its plain risk with a penalty on ‖w‖_*."""
    orders = {"hinge": (1,), "logistic": (1,), "squared": (2,), "absolute": (1, 2, math.inf)}
    return problem.label_cost == math.inf and problem.order in orders.get(problem.loss, ())


def _penalised(problem: Problem, nominal_risks: Array | float, radii: Array | float, coefs: Array) -> Array:
    penalty = radii * problem.steepness(coefs)
    return (np.sqrt(nominal_risks) + penalty) ** 2 if problem.loss == "squared" else nominal_risks + penalty


@depends_on(*rows.DATA)
def _path(s: Scenario, problem: Problem, progress: Progress = ignore_progress) -> CoefficientPath:
    data = rows.data_of(s)
    return linear.coefficient_path(
        data.X, data.y, rows.radii_of(s, 20)[1:], progress=progress, **vars(problem)
    )


def _verdict(problem: Problem, gap: float | None, scale: float) -> Markup:
    if gap is None:
        return rich(
            "The 0-1 loss ignores the length of <i>w</i>, so no penalty on that length can equal the worst case."
        )
    if problem.has_infinite_risks:
        return rich(
            "At <i>p</i> = 1 any slope has an infinite squared risk, so every ϱ > 0 gives <i>w</i> = 0 at once. "
            "Try <i>p</i> = 2."
        )
    if is_a_penalty(problem):
        name = {1: "its largest weight", 2: "its length", math.inf: "the sum of its sizes, as in the lasso"}
        return rich(
            f"Here minimax ERM <b>is</b> regularisation: the worst case charges <i>w</i> for {{name}}, "
            f"{words.DUAL_NORM}. Along the path the two risks differ by {{gap}}.",
            name=name[problem.norm],
            gap=rich("rounding only") if gap <= _ROUNDING * scale else rich("up to {gap:2}", gap=gap),
        )
    if gap <= _ROUNDING * scale:
        return rich(
            "The two risks agree along this path, but with these settings they need not for other models."
        )
    return rich(
        "Here the worst case is <b>not</b> that penalty: along the path the two risks differ by up to {gap}.",
        gap=gap,
    )


def _regularisation(s: Scenario, progress: Progress) -> Scene:
    problem, radius = models.problem_of(s), models.radius_of(s)
    models.check_fits(s, problem, len(rows.radii_of(s, 20)))
    learner = models.minimax_of(s, within(progress, 0, 0.1))
    path, worst = _path(s, problem, progress=within(progress, 0.1, 1)), learner.worst
    steepness = float(problem.steepness(worst.coef))
    stats = [
        stat("worst-case risk", "sup E<sub><i>Q</i></sub> ℓ = <c-adversary><b>{x}</b></c>", x=worst.risk)
    ]
    penalised, gap, here = None, None, None
    if problem.loss != "zero-one":
        penalised = _penalised(problem, path.nominal_risks, path.radii, path.coefs)
        gap = float(np.abs(penalised - path.risks).max())
        here = float(_penalised(problem, worst.nominal_risk, radius, worst.coef))
        formula = "(√(E ℓ) + ϱ{})²" if problem.loss == "squared" else "E ℓ + ϱ{}"
        template = formula.format(words.DUAL_NORM) + " = <c-bound><b>{x}</b></c>"
        stats.append(stat("plain risk with penalty", template, x=here))
        stats.append(stat("dual norm of the weights", words.DUAL_NORM + " = <b>{x}</b>", x=steepness))
    stats.append(stat("plain risk", "E ℓ = <c-data><b>{x}</b></c>", x=worst.nominal_risk))
    gaps = "The weights have gaps where no best model exists." * bool(path.separable.any())
    gaps += " The solver did not converge at some radii, whose weights are left out." * (
        not path.converged.all()
    )
    panels: Panels = {
        "headline": headline(*stats),
        "path": path_chart(path, rows.data_of(s).feature_names, radius),
        "penalty": penalty_chart(path, penalised, radius),
        "note": note(
            words.substitutions(s),
            _verdict(problem, gap, path.risks.max()),
            gaps or Markup(" ").join(words.caveats(s, learner)),
            words.talk_credit(s),
        ),
    }
    facts = {
        "minimax_risk": worst.risk,
        "minimax_nominal_risk": worst.nominal_risk,
        "penalised_risk": here,
        "dual_norm": steepness,
        "penalty_gap": gap,
        "is_penalty": is_a_penalty(problem),
    }
    return Scene(panels, facts)


def _folds(s: Scenario) -> int:
    return max(min(_FOLDS, rows.data_of(s).y.size), 2)


def _tried(s: Scenario) -> tuple[float, ...]:
    return rows.radii_of(s, 12)


@depends_on(*rows.DATA)
def _validated(s: Scenario, problem: Problem, progress: Progress = ignore_progress) -> CrossValidation:
    models.check_fits(s, problem, _folds(s) * len(_tried(s)))
    data = rows.data_of(s)
    return linear.cross_validate(
        data.X, data.y, _tried(s), folds=_folds(s), seed=s.seed, progress=progress, **vars(problem)
    )


def _validation(s: Scenario, progress: Progress) -> Scene:
    if not s.cross_validate:
        return Scene({"validation": _NOT_ASKED})
    found = _validated(s, models.problem_of(s), progress=progress)
    return Scene(
        {"validation": validation_chart(found, models.radius_of(s))}, {"chosen_radius": found.radius}
    )


def _adopt(s: Scenario, progress: Progress) -> Scenario:
    return s.changed(radius=_validated(s, models.problem_of(s), progress=progress).radius)


def _shows_penalty(s: Scenario) -> bool:
    try:
        return is_a_penalty(models.problem_of(s))
    except ValueError:  # the board shows the reason
        return False


def _other_case(s: Scenario, _progress: Progress) -> Scenario:
    frozen = s.changed(label_cost=math.inf)
    if s.classifies:
        return frozen.changed(classifier="hinge", order=2 if _shows_penalty(s) else 1)
    return frozen.changed(regressor="squared", order=math.inf if _shows_penalty(s) else 2)


def _snippet(s: Scenario) -> str:
    code = controls.fit_code(s) + (
        f"path = wv.coefficient_path(X, y, radii={list(rows.radii_of(s, 20)[1:])}, **problem)\n"
        "print(minimax_risk, path.coefs)\n"
    )
    if s.cross_validate:
        code += (
            f"found = wv.cross_validate(X, y, radii={list(_tried(s))}, folds={_folds(s)}, seed={s.seed}, **problem)\n"
            "chosen_radius = found.radius\nprint(chosen_radius)\n"
        )
    return code


SECTION = Section(
    "path",
    "Choosing ϱ",
    rows=(HEADLINE, Row(("path",)), Row(("penalty", "validation")), NOTE),
    parts=(_regularisation, _validation),
    controls=(
        *controls.MAIN,
        Action("no-penalty", "Show a case where they differ", _other_case, when=_shows_penalty),
        Action("penalty", "Show a case where they agree", _other_case, when=lambda s: not _shows_penalty(s)),
        "cross_validate",
        Action("adopt-radius", "Use the best ϱ", _adopt, when=lambda s: s.cross_validate),
    ),
    more=(*controls.MORE, "table"),
    snippet=_snippet,
    sweeps=("radius",),
    stops=controls.STOPS,
)
