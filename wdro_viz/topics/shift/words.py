"""What the Domain shift page says. Stories describe an example as first set; verdicts are computed."""

from markupsafe import Markup

from wdro_viz.core.shift import TargetScore
from wdro_viz.core.shift.examples import PRESETS, YEARS
from wdro_viz.core.transport import is_inside
from wdro_viz.scenario import Scenario
from wdro_viz.text import listing, one_against_the_rest, rich, told_apart
from wdro_viz.topics.shift import setup
from wdro_viz.topics.shift.settings import COLUMNS, GAPMINDER, OWN, unshared_features

_STORIES = {
    "helps": "Feature 2 hints at the class on a tiny scale, which tempts plain ERM. A small shift up spoils the hint.",
    "certifies": "Only feature 1 tells the classes apart, so a shift up leaves the best boundary where it is.",
    "reflection": "The target is mirrored first. That swaps the classes, which features alone cannot show.",
    GAPMINDER: "Is a country in Africa? Learn it in {first}, and use it in {year}. Distances are in the standard "
    "deviations of {first}.",
    OWN: "Both tables are measured in {units}. Target labels, if any, only score the result.",
}
_ROLES = {
    "source": "<b>1. The source</b>, with labels:",
    "target": "<b>2. The target</b>; labels are optional:",
}
_WAITING = "Load both tables. Their features need the same names."


def story(s: Scenario) -> Markup:
    units = "the source's standard deviations" if s.standardise else "their own units"
    template = _STORIES[s.drift] if s.drift == s.drift_example else _WAITING
    return rich(template, first=str(YEARS[0]), year=str(setup.year_of(s)), units=units)


def upload_role(role: str, s: Scenario) -> Markup:
    """What the upload button below is for, once the visitor has turned to their own data."""
    return rich(_ROLES[role] if s.asks_for_tables else "")


def sampling(s: Scenario) -> Markup:
    """Why the feature distance can pass the labelled one, which between two laws it never does."""
    domains = setup.domains_of(s)
    if len(domains.unlabelled) == len(domains.target):
        return Markup()
    return rich("<i>W</i><sub>1</sub> uses only a sample of the target, so it can come out larger.")


def provenance(s: Scenario) -> Markup:
    if s.drift != s.drift_example:
        return rich("<b>This is simulated data, until both tables are loaded.</b>")
    if s.drift in PRESETS:
        return rich(
            "These samples are exactly half of each class. Random labels would add a distance that features "
            "cannot show."
        )
    missing = unshared_features(s) if s.drift == OWN else []
    words = "<b>The target has no {missing}, so any drift there goes unseen.</b> " * bool(missing)
    said = rich(words + "{notes}", missing=listing(missing), notes=" ".join(setup.domains_of(s).notes))
    if s.drift == OWN and s.table is not None:
        said += one_against_the_rest(COLUMNS.positive(s), s.table.classes(COLUMNS.label(s)))
    return said


def coverage(radius: float, entry: float | None) -> Markup:
    words = "The target's unlabelled points suggest a radius of <b>{radius}</b>"
    if entry is None:
        return rich(words + "; only its labels could confirm that.", radius=radius)
    verdict = ", which holds the whole target" if is_inside(radius, entry) else ", which misses the target"
    near, far = told_apart(radius, entry)
    return rich(words + verdict + ", <c-adversary><b>{entry}</b></c> away.", radius=near, entry=far)


def outcome(plain: TargetScore, minimax: TargetScore) -> Markup:
    if minimax.target_risk is None:
        template = (
            "If the ball holds the target, minimax ERM's risk there is at most <c-bound><b>{x}</b></c>."
        )
        return rich(template, x=minimax.ceiling)
    template = (
        "On the target, the risk is <c-plain><b>{plain}</b></c> for plain ERM and "
        "<c-minimax><b>{minimax}</b></c> for minimax ERM."
    )
    return rich(template, plain=plain.target_risk, minimax=minimax.target_risk)


def verdict(radius: float, entry: float | None, plain: TargetScore, minimax: TargetScore) -> Markup:
    if plain.target_risk is None or minimax.target_risk is None:
        return rich(
            "The <c-bound>certificate</c> holds if the target is in the ball, which only its labels could confirm."
        )
    if is_inside(radius, entry):
        words = (
            "The target is in the ball from ϱ = {entry} on, so <b>the <c-bound>certificate</c> must hold</b>."
        )
    else:
        outcome = (
            "<b>it is broken</b>" if minimax.target_risk > minimax.ceiling + 1e-9 else "it happens to hold"
        )
        words = "The target is outside the ball until ϱ = {entry}, so the <c-bound>certificate</c> promises nothing: "
        words += f"{outcome}."
    return rich(words, entry=entry)


def comparison(plain: TargetScore, minimax: TargetScore) -> Markup:
    if plain.target_risk is None or minimax.target_risk is None:
        return Markup()
    if abs(plain.target_risk - minimax.target_risk) < 1e-6:
        return rich("The learners tie.")
    winner, loser = (minimax, plain) if minimax.target_risk < plain.target_risk else (plain, minimax)
    name = "<c-minimax>Minimax ERM</c>" if winner is minimax else "<c-plain>Plain ERM</c>"
    errors = ", yet more errors" if (winner.target_error or 0) > (loser.target_error or 0) else ""
    return rich(f"{name} has the lower risk here{errors}; the theory promises no winner.")


def caveats(plain: TargetScore, minimax: TargetScore) -> Markup:
    said = {
        "At this radius minimax ERM ignores the features.": not minimax.model.coef.any(),
        "The source is separable, so plain ERM has no single answer.": plain.model.nominal_risk < 1e-6,
        "A fit did not converge, so a better model may exist.": not (plain.converged and minimax.converged),
    }
    return Markup(" ").join(words for words, applies in said.items() if applies)
