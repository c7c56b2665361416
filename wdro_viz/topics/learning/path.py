"""The weights against the radius, the likeness to regularisation, and cross-validation."""

import math
from contextlib import suppress

import numpy as np
from markupsafe import Markup

from wdro_viz.cache import cached_apart
from wdro_viz.core.linear import CrossValidation
from wdro_viz.core.linear.posing import ModelClass, loss_of
from wdro_viz.core.linear.selection import path_of, validate
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Progress, within
from wdro_viz.figures.paths import path_chart, validation_chart
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.learning import controls, models, words
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning.charts import penalty_chart
from wdro_viz.views import work
from wdro_viz.views.page import (
    ABSENT,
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
from wdro_viz.views.radius_words import why_zero

_FOLDS = 5
_ROUNDING = 1e-9
_NOT_ASKED = Words(
    rich(
        "<b>Which ϱ should you use?</b> Cross-validation fits each radius on part of the sample and scores it on the "
        "rest. Here that is slow, or short of rows, so it waits for you. Turn on “Cross-validate ϱ” to run it."
    ),
    "card",
)


def is_a_penalty(problem: Problem) -> bool:
    """Whether the worst-case risk of every model is its empirical risk with a penalty on ‖w‖_*."""
    return problem.ball.label_cost == math.inf and problem.ball.order in loss_of(problem).penalty_orders


_path, _validate = cached_apart(path_of), cached_apart(validate)


def _verdict(problem: Problem, gap: float | None, scale: float) -> Markup:
    if gap is None:
        return rich(
            "The 0-1 loss ignores the length of <i>w</i>, so no penalty on that length can equal the worst case."
        )
    if models.has_infinite_risks(problem):
        return rich(
            "At <i>p</i> = 1 any slope has an infinite squared risk, so every ϱ > 0 gives <i>w</i> = 0 at once. "
            "Try <i>p</i> = 2."
        )
    if is_a_penalty(problem):
        name = {1: "its largest weight", 2: "its length", math.inf: "the sum of its sizes, as in the lasso"}
        return rich(
            f"Here minimax ERM <b>is</b> regularisation: the worst case charges <i>w</i> for {{name}}, "
            f"{words.DUAL_NORM}. Along the path the two risks differ by {{gap}}.",
            name=name[problem.ball.norm],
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
    problem, radii = models.problem_of(s), rows.radii_of(s, 20)
    loss, ball, radius = loss_of(problem), problem.ball, problem.ball.radius
    work.check_fits(problem, len(radii))
    worst = models.attacked(problem, models.fitted(problem, "minimax", within(progress, 0, 0.1))[0])
    path = _path(problem.within(radius=0.0), ModelClass(), radii[1:], progress=within(progress, 0.1, 1))
    dual_norm = float(ball.dual_norm(worst.hypothesis.coef))
    stats = [
        stat("Worst-case risk", "sup E<sub><i>Q</i></sub> ℓ = <c-adversary><b>{x}</b></c>", x=worst.risk)
    ]
    penalised, gap, here = None, None, None
    if not loss.is_scale_free:
        penalised = loss.penalised(path.nominal_risks, path.radii * ball.dual_norm(path.coefs))
        gap = float(np.abs(penalised - path.risks).max())
        here = float(loss.penalised(worst.nominal_risk, radius * dual_norm))
        template = loss.penalised_formula.format("ϱ" + words.DUAL_NORM) + " = <c-bound><b>{x}</b></c>"
        stats.append(stat("Empirical risk with penalty", template, x=here))
        stats.append(stat("Dual norm", words.DUAL_NORM + " = <b>{x}</b>", x=dual_norm))
    finding = "At radius <b>{radius}</b> the adversary adds <c-adversary><b>{added}</b></c> to the risk"
    finding += ", exactly as a penalty on the weights would." if is_a_penalty(problem) else "."
    gaps = "The weights have gaps where no best model exists." * bool(path.separable.any())
    gaps += " The solver did not converge at some radii, whose weights are left out." * (
        not path.converged.all()
    )
    panels: Panels = {
        "headline": headline(
            rich(finding, radius=radius, added=max(worst.risk - worst.nominal_risk, 0.0)), *stats
        ),
        "path": path_chart(path, rows.data_of(s).feature_names, radius),
        "penalty": penalty_chart(path, penalised, radius),
        "note": note(
            words.substitutions(s),
            _verdict(problem, gap, path.risks.max()),
            gaps or Markup(" ").join(words.caveats("minimax", worst)),
            words.talk_credit(s),
        ),
    }
    facts = {
        "minimax_risk": worst.risk,
        "minimax_nominal_risk": worst.nominal_risk,
        "penalised_risk": here,
        "dual_norm": dual_norm,
        "penalty_gap": gap,
        "is_penalty": is_a_penalty(problem),
    }
    return Scene(panels, facts)


def _folds(s: Scenario) -> int:
    return max(min(_FOLDS, rows.data_of(s).y.size), 2)


def _tried(s: Scenario) -> tuple[float, ...]:
    return rows.radii_of(s, 12)


def _validated(s: Scenario, progress: Progress) -> CrossValidation:
    problem = models.problem_of(s).within(radius=0.0)
    work.check_fits(problem, _folds(s) * len(_tried(s)))
    return _validate(problem, ModelClass(), _tried(s), _folds(s), s.seed, progress=progress)


def _validates(s: Scenario) -> bool:
    """Unasked, it runs where it is quick and every class has two rows."""
    if s.cross_validate:
        return True
    with suppress(ValueError):  # the board shows the reason
        problem, y = models.problem_of(s), rows.data_of(s).y
        has_rows = y.size - abs(y.sum()) >= 4 if s.classifies else y.size >= 2
        return has_rows and work.fitting_work(problem, _folds(s) * len(_tried(s))) <= work.QUICK_WORK
    return False


def _validation(s: Scenario, progress: Progress) -> Scene:
    if not _validates(s):
        return Scene({"validation": _NOT_ASKED, "choice": ABSENT})
    found = _validated(s, progress)
    choice = rich("Cross-validation picks <b>ϱ = {radius}</b>.", radius=found.radius)
    cautious = rich("The largest within a standard error of it is {radius}.", radius=found.cautious_radius)
    panels: Panels = {
        "validation": validation_chart(found, models.problem_of(s).ball.radius),
        "choice": note(
            choice, "" if found.radius else why_zero(), cautious * (found.cautious_radius > found.radius)
        ),
    }
    return Scene(panels, {"chosen_radius": found.radius})


def _adopt(s: Scenario, progress: Progress) -> Scenario:
    return s.changed(radius=_validated(s, progress).radius)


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
        'del ball["radius"]\n'
        f"path = wv.coefficient_path(X, y, {list(rows.radii_of(s, 20)[1:])}, loss, **ball)\n"
        "print(minimax_risk, path.coefs)\n"
    )
    if _validates(s):
        code += (
            f"found = wv.cross_validate(X, y, {list(_tried(s))}, loss, folds={_folds(s)}, seed={s.seed}, **ball)\n"
            "chosen_radius = found.radius\nprint(chosen_radius)\n"
        )
    return code


SECTION = Section(
    "path",
    "Choosing ϱ",
    rows=(
        HEADLINE,
        Row(("path", "penalty", "validation"), shape="stacked"),
        NOTE,
        Row(("choice",), height=0, is_spare=True),
    ),
    parts=(_regularisation, _validation),
    controls=(
        *controls.MAIN,
        Action("no-penalty", "Show a case where they differ", _other_case, when=_shows_penalty),
        Action("penalty", "Show a case where they agree", _other_case, when=lambda s: not _shows_penalty(s)),
        "cross_validate",
        Action("adopt-radius", "Use the best ϱ", _adopt, when=_validates),
    ),
    more=(*controls.MORE, "table"),
    snippet=_snippet,
    sweeps=("radius",),
    stops=controls.STOPS,
)
