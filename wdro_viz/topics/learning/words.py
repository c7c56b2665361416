"""What the learning page says about its data, its settings and its fits."""

import math

from markupsafe import Markup

from wdro_viz.core.datasets import PRESETS
from wdro_viz.core.linear.posing import loss_of
from wdro_viz.core.results import WorstCase
from wdro_viz.figures.theme import LEARNERS
from wdro_viz.scenario import Scenario
from wdro_viz.text import counted, listing, number, one_against_the_rest, percent, rich
from wdro_viz.topics.learning import data as rows
from wdro_viz.topics.learning import models
from wdro_viz.topics.learning.settings import COLUMNS

DUAL_NORM = "‖<i>w</i>‖<sub>∗</sub>"


def coloured_name(key: str, found: WorstCase) -> Markup:
    name, concept, *_ = models.named(key, found.hypothesis)
    return rich(f"<c-{concept}>{{name}}</c>", name=name)


def score(s: Scenario, value: float) -> str:
    """An error rate, or a mean loss."""
    return number(value) if rows.data_of(s).class_names is None else percent(value)


def loss_name(s: Scenario) -> str:
    return loss_of(models.problem_of(s)).noun


def score_name(s: Scenario) -> str:
    return loss_name(s) if rows.data_of(s).class_names is None else "error"


def units(s: Scenario) -> str:
    if rows.is_standardised(s):
        return "standard deviations"
    return "the features' own units" if s.learns_from_table else "the axes' units"


def about_data(s: Scenario) -> Markup:
    """Where the rows come from, how many there are, and the unit of ϱ."""
    data, preset = rows.data_of(s), PRESETS[s.dataset]
    if rows.is_edited(s):
        story = rich("Your own {n} points. The test rows are still the preset's.", n=data.y.size)
    elif s.learns_from_table:
        template = "{n} rows to fit, {test} to test, {out} left out as incomplete; {features}."
        assert s.table is not None
        used = {*data.feature_names, data.label_name}
        unused = [name for name in s.table.frame.columns if name not in used]
        template += " Not used: {unused}." * bool(unused)
        story = rich(
            template,
            n=data.y.size,
            test=data.y_test.size if data.held_out else "none",
            out=rows.source_of(s)[1],
            features=counted(len(data.feature_names), "feature"),
            unused=listing(unused),
        )
        if data.class_names:
            story += one_against_the_rest(data.class_names[1], s.table.classes(COLUMNS.label(s)))
    else:
        story = rich("{story}", story=preset.story)
    if rows.is_synthetic(s):
        return story
    credit = "" if s.learns_from_table else f" Source: {preset.credit}, as shipped with plotly."
    return story + rich("{credit} ϱ is in {units}.", credit=credit, units=units(s))


def talk_credit(s: Scenario) -> Markup:
    """Talk mode hides the small print, so the note carries the credit."""
    credit = PRESETS[s.dataset].credit
    return rich("Source: {credit}." if credit and s.talk and not s.learns_from_table else "", credit=credit)


def substitutions(s: Scenario) -> Markup:
    """Each setting that could not be taken as it stands."""
    problem, data, said = models.problem_of(s), rows.data_of(s), []
    if data.class_names and problem.loss != s.classifier:
        said.append(rich("That loss is searched in at most two features, so the hinge stands in."))
    if problem.ball.order != s.order:
        *others, last = map(number, loss_of(problem).orders)
        orders = f"{', '.join(others)} or {last}" if others else last
        said.append(
            rich(
                "Fits take <i>p</i> = {orders}, so this is <i>p</i> = {p}.",
                orders=orders,
                p=problem.ball.order,
            )
        )
    if problem.ball.label_cost != s.label_cost:
        where = " except at <i>p</i> = 1" if loss_of(problem).label_cost_orders else ""
        said.append(rich(f"With this loss labels stay frozen{where}."))
    if rows.is_synthetic(s) and not rows.is_edited(s) and data.y.size != s.n:
        said.append(rich("The nearest n for this preset is {n}.", n=data.y.size))
    if not data.held_out:
        said.append(rich("Rows are too few to hold any out, so the test rows are the sample itself."))
    return Markup(" ").join(said)


def caveats(key: str, found: WorstCase) -> list[Markup]:
    """Whatever keeps a fit from being the one exact answer."""
    if key not in LEARNERS:
        return []
    ball, loss, said = found.problem.ball, loss_of(found.problem), []
    (coef, _), fit = models.fitted(found.problem, key)
    least = found.nominal_risk if key == "plain" else found.risk
    if not fit.converged:
        said.append("<b>the solver did not converge</b>, so a better model may exist")
    if fit.separable:
        said.append(
            "no best model exists, as the risk keeps falling while <i>w</i> grows; its size is arbitrary"
        )
    elif loss.classifies and least < 1e-7 and (key == "plain" or ball.order == math.inf):
        which = "this has the widest margin" if key == "plain" else "this is one"
        said.append(f"many models have zero risk, and {which}")
    if fit.resolution and least:  # a risk of 0 needs no bound
        said.append("found by a search, and within {gap:2} of the least risk of any line")
    if loss.holds_width and coef.any():
        said.append(f"ramp width held at {number(1 / float(ball.dual_norm(coef)), 2)}")
    if not coef.any():
        said.append("<i>w</i> = 0, so it predicts the same everywhere")
    values = {"name": coloured_name(key, found), "gap": min(fit.gap, least)}
    return [rich("{name}: " + "; ".join(said) + ".", **values)] if said else []


def attack_in_words(key: str, worst: WorstCase) -> Markup:
    if not worst.radius:
        return rich("With ϱ = 0 nothing may move, so minimax ERM is plain ERM. Raise ϱ.")
    if models.has_infinite_risks(worst.problem):
        return rich(
            "At <i>p</i> = 1, mass ϱ/<i>s</i> can go a distance <i>s</i>. Its squared loss grows like <i>s</i>², so "
            "any slope has infinite risk and minimax ERM is flat. Try <i>p</i> = 2."
        )
    changes = "shifts <i>y</i> for" if not loss_of(worst.problem).classifies else "flips the label of"
    deeds = ["moves {moved:%} of the mass"] * bool(worst.moved_mass)
    deeds += [changes + " {flipped:%} of the mass"] * bool(worst.flipped_mass)
    values = {"name": coloured_name(key, worst), "moved": worst.moved_mass, "flipped": worst.flipped_mass}
    words = "Against {name} the <c-adversary>adversary</c> "
    if worst.escape:
        deeds.append("sends ever less mass ever further: the worst case is a limit, not attained")
    if not deeds:
        return rich(words + "has no move that raises the risk.", **values)
    added = worst.risk - worst.nominal_risk
    ending = "." if worst.escape or not math.isfinite(added) else ", adding {added} to the risk."
    return rich(words + " and ".join(deeds) + ending, added=max(added, 0.0), **values)
