"""Robust training beside plain training and weight decay, judged on test rows."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from markupsafe import Markup

from wdro_viz.core.plane.training import STEPS
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Progress, within
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.field import worst_arrows
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, percent, rich
from wdro_viz.topics.networks import charts, controls, models
from wdro_viz.topics.networks import data as rows
from wdro_viz.topics.networks.models import Run
from wdro_viz.views.page import HEADLINE, NOTE, Gradual, Panels, Row, Scene, Section, Words, headline, note
from wdro_viz.views.tasks import results_of, results_so_far

DECAYS = (0, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3)

_NAMES = {"plain": "Plain", "decay": "Weight decay", "minimax": "Robust"}
_CONCEPTS = {"plain": "plain", "decay": "deviation", "minimax": "minimax"}
_MEASURES = ("risk", "test", "attacked", "test_risk")
_CLEAR_POINTS = 0.01  # of error


def _best_decay(s: Scenario, progress: Progress) -> Run:
    """Plain training with the weight decay that does best at what robust training aims for."""
    plain = models.runs_of(s)["plain"]
    runs = [plain._replace(recipe=plain.recipe._replace(weight_decay=float(decay))) for decay in DECAYS]
    return runs[np.argmin([found.risk for found in results_of(models.attacks_on(s, runs, STEPS), progress)])]


def _plane(s: Scenario, key: str, found: WorstCase, gloss: str = "") -> Chart:
    traces = [*charts.ground(s, found, _CONCEPTS[key]), *worst_arrows(charts.canvas(s), found)]
    description = f"The adversary raises the loss from {number(found.nominal_risk)} to {number(found.risk)}."
    return charts.plane_chart(s, _NAMES[key], description, traces, gloss)


def _plain_first(s: Scenario, progress: Progress) -> Iterator[Panels]:
    for (found,) in results_so_far(models.attacks_on(s, models.runs_of(s).values(), STEPS), progress):
        yield {"plain": _plane(s, "plain", found)}


def _two_models(s: Scenario, progress: Progress) -> Scene:
    runs = models.runs_of(s)
    attacks = results_of(models.attacks_on(s, runs.values(), STEPS), progress)
    planes = {key: _plane(s, key, found) for key, found in zip(runs, attacks, strict=True)}
    fairness = rich(
        "Weight decay is the usual way to tame a model. It gets the best of {count} strengths, by worst-case "
        "loss on the sample. "
        "For worst-case error, the adversary aims at mistakes alone.",
        count=len(DECAYS),
    )
    return Scene(
        planes
        | {
            "note": note(
                fairness,
                "No rows could be spared, so the sample stands in for test rows."
                * (not rows.data_of(s).held_out),
            )
        }
    )


def _finding(s: Scenario, facts: Mapping[str, float]) -> Markup:
    """Robust training against whichever baseline is the better in each measure."""
    loss, error = facts["minimax_test_risk"], facts["minimax_attacked"]
    if not s.radius:
        return rich(
            "With no adversary, robust training is plain training, whose test error is {x:%}.", x=error
        )
    other_loss, other_error = (
        min(facts[f"{key}_{name}"] for key in ("plain", "decay")) for name in ("test_risk", "attacked")
    )
    blind = min(np.mean(rows.data_of(s).y_test == sign) for sign in (-1, 1))
    if min(error, other_error) >= blind:
        return rich(
            "Under this attack, no model errs less on test rows than a blind guess, at <b>{x:%}</b>.", x=blind
        )

    def verdict(wins: bool, loses: bool, name: str, ours: float | str, theirs: float | str) -> Markup:
        template = "{word} in {name} (<c-minimax><b>{ours}</b></c> against <b>{theirs}</b>)"
        return rich(
            template,
            word="ahead" if wins else "behind" if loses else "about level",
            name=name,
            ours=ours,
            theirs=theirs,
        )

    return rich(
        "On attacked test rows, robust training is {loss} and {error}.",
        loss=verdict(
            models.is_clearly_below(loss, other_loss),
            models.is_clearly_below(other_loss, loss),
            "loss",
            loss,
            other_loss,
        ),
        error=verdict(
            error < other_error - _CLEAR_POINTS,
            other_error < error - _CLEAR_POINTS,
            "error",
            percent(error),
            percent(other_error),
        ),
    )


def _table(s: Scenario, facts: Mapping[str, float], undecided: set[str]) -> Words:
    head = (
        '<tr><td></td><th>On the sample</th><th colspan="3">On {count} test rows</th></tr>'
        "<tr><td></td><td>worst-case loss</td><td>error</td><td>worst-case error</td><td>worst-case loss</td></tr>"
    )
    lines = [rich(head, count=rows.data_of(s).y_test.size)]
    for key, name in _NAMES.items():
        cells = "<td>{risk}</td><td>{test}</td><td>{attacked:%}</td><td>{test_risk}</td>"
        scores: dict[str, float | str] = {each: facts[f"{key}_{each}"] for each in _MEASURES}
        scores["test"] = "undecided" if key in undecided else percent(facts[f"{key}_test"])
        lines.append(rich(f"<tr><th><c-{_CONCEPTS[key]}>{name}</c></th>{cells}</tr>", **scores))
    return Words(rich("<table>{lines}</table>", lines=Markup().join(lines)), "sheet")


def _baseline(s: Scenario, progress: Progress) -> Scene:
    run = _best_decay(s, progress)
    found, decay = models.attacked(run, models.problem_of(s), STEPS), run.recipe.weight_decay
    return Scene({"decay": _plane(s, "decay", found, f"of {number(decay)}")}, {"weight_decay": decay})


def _scores(s: Scenario, progress: Progress) -> Scene:
    runs = models.runs_of(s) | {"decay": _best_decay(s, within(progress, 0, 0))}
    problems = {
        "risk": models.problem_of(s),
        "attacked": models.on_test_rows(s, "zero-one"),
        "test_risk": models.on_test_rows(s, s.margin_loss),
    }
    tasks = {
        f"{key}_{name}": partial(models.attacked, run, problem, STEPS)
        for key, run in runs.items()
        for name, problem in problems.items()
    }
    attacks = results_of([*tasks.values()], progress)
    facts = {name: found.risk for name, found in zip(tasks, attacks, strict=True)}
    for key, run in runs.items():
        facts[f"{key}_test"] = models.error_on_test_rows(s, models.history_of(run)[STEPS].model)
    undecided = {
        key for key, run in runs.items() if models.is_undecided(s, models.history_of(run)[STEPS].model)
    }
    return Scene(
        {
            "headline": headline(
                _finding(s, facts),
                rich("Each time it is set against the better of plain training and weight decay."),
            ),
            "table": _table(s, facts, undecided),
        },
        facts,
    )


def _snippet(s: Scenario) -> str:
    return controls.training_code(s) + (
        f"decayed = [wv.train(X, y, **recipe, **ball | dict(radius=0), weight_decay=each) for each in {DECAYS}]\n"
        "decay = min(decayed, key=lambda each: wv.attack_model(each.hypothesis, X, y, loss, **ball).risk)\n"
        "plain_attacked, decay_attacked, minimax_attacked = (\n"
        '    wv.attack_model(each.hypothesis, X_test, y_test, "zero-one", **ball).risk\n'
        "    for each in (plain, decay, minimax)\n"
        ")\nprint(plain_attacked, decay_attacked, minimax_attacked)\n"
    )


SECTION = Section(
    "comparison",
    "A fair comparison",
    rows=(HEADLINE, Row(("plain", "decay", "minimax"), 1.5), Row(("table",)), NOTE),
    parts=(Gradual(_two_models, _plain_first), _baseline, _scores),
    lead="minimax",
    controls=(*controls.DATA, "model", "radius", "n", "background"),
    more=(*controls.MODEL, *controls.MORE, *controls.EDITS),
    snippet=_snippet,
    stops=controls.STOPS,
    values_in_effect=controls.VALUES_IN_EFFECT,
    on_gesture=rows.on_gesture,
)
