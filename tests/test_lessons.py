"""Each built-in step's claim as numbers, and the lesson reader."""

import math
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from wdro_viz.lessons import BUILT_IN, MAX_BYTES, built_in, check_numbers, read_lesson, step_as_toml
from wdro_viz.scenario import DEFAULT
from wdro_viz.topics import load_page

ROOT = Path(__file__).parent.parent
THIRD = approx(1 / 3)


def falls_like_one_over_n(_, after):
    stalls = after.plain_excess_at_most_data > 1000 * after.excess_at_most_data
    return stalls and (after.excess_slope, after.deviation_slope) == approx((-1, -0.5), abs=0.07)


# For each step: the choice marked correct, and what must hold of its facts before and after the reveal.
CLAIMS = {
    "Why a shift in the data hurts": ("0.3", lambda b, a: (b.risk, a.risk) == approx((0, 0.3))),
    "How big was that shift?": (
        "The same",
        lambda b, a: (
            (b.distance, b.longest_move, a.distance, a.longest_move) == approx((0.25, 0.25, 0.25, 2.5))
        ),
    ),
    "Every shift of that size: the ball": (None, lambda _, a: 0.25 < a.true_distance < 0.35),
    "The worst shift in the ball": (
        "About 0.8",
        lambda _, a: (a.risk, a.split_share) == approx((0.8 + 1 / 70, 1 / 7)),
    ),
    "A shortcut: put a price on moving": ("1.1", lambda _, a: 1 - a.price * 0.2 + a.lift == approx(1.1)),
    "What ψ is for": ("Exactly to the worst-case risk", lambda b, a: b.gap > 0.1 and a.gap == 0),
    "Learning with the adversary in mind": (
        "Near 0.5, though that scraps a part today",
        lambda _, a: (
            (a.plain_theta, a.best_theta) == approx((0, 0.55), abs=1e-3)
            and a.minimax_risk < 0.6 * a.plain_risk
        ),
    ),
    "The morning after": ("0.1", lambda b, a: (b.risk, a.risk) == approx((0.3, 0.1))),
    "Are ten parts enough?": (
        "It falls towards 0",
        lambda _, a: a.excess_slope < -0.7 and a.deviation_slope == approx(-0.5, abs=0.05),
    ),
    "One budget, shared by all the points": (
        "1/3",
        lambda b, a: (b.risk, a.risk, a.split_share) == (0, THIRD, THIRD),
    ),
    "Put a price on the budget": (
        "Exactly to the best attack",
        lambda b, a: b.gap > 0.3 and a.ceiling == a.risk,
    ),
    "Learning becomes one joint minimum": (
        None,
        lambda _, a: 0 < a.best_multiplier < a.cap and 0 < a.best_risk < 1,
    ),
    "How fast does it converge?": ("Like 1/n", falls_like_one_over_n),
    "A loss that jumps": (
        "Yes, but loosely",
        lambda _, a: a.theorem_2 is None and a.theorem_3_beats_at > 1e6,
    ),
    "Your turn": (None, lambda _, a: a.risk > a.nominal_risk),
    "The story": ("About 70%", lambda b, a: (b.risk, a.risk) == approx((0.3, 0.7), abs=0.01)),
    "ϱ is one shared budget": ("Yes", lambda _, a: (a.risk, a.longest_move) == approx((1 / 3, 0.3))),
    "The adversary hunts for bargains": (
        "Moves part of a second point",
        lambda b, a: (b.risk, b.split_share, a.split_share) == (approx(0.25), 0, THIRD),
    ),
    "ψ is a curve you can draw": (
        "It gets flatter",
        lambda b, a: (b.price, a.price, a.lift) == approx((7, 2, 0.1)),
    ),
    "Every λ gives an upper bound": (
        "Up",
        lambda b, a: b.spent > 0.05 and a.price > b.price and (a.spent, a.gap) == (approx(0.05), 0),
    ),
    "λ* is the price of budget": (
        "0",
        lambda b, a: (b.slope, a.multiplier, a.risk) == approx((10 / 3, 0, 1)),
    ),
    "The risk curve and its tangent": (None, lambda _, a: a.slope == a.multiplier == approx(2)),
    "Is robustness a Lipschitz penalty?": (
        "Below it",
        lambda b, a: (
            b.risk == approx(b.lipschitz_ceiling)
            and a.risk_pinf < a.risk_p2 < a.risk < a.lipschitz_ceiling - 0.05
        ),
    ),
    "Plain against minimax": (
        "A trade-off",
        lambda _, a: a.minimax_test > a.plain_test and a.minimax_attacked < a.plain_attacked,
    ),
    "A symmetric sample": ("No", lambda _, a: a.minimax_test == a.plain_test),
    "What more data buys": (
        "Something higher",
        lambda _, a: a.minimax_risk > a.plain_risk_of_best + 0.5 and a.excess_at_most_data < 1e-4,
    ),
    "The rate": ("−1", falls_like_one_over_n),
    "A near tie reaches 1/√n": (None, lambda _, a: a.excess_slope == approx(-0.5, abs=0.05)),
    "Where the 1/ϱ comes from": ("No, far below", lambda _, a: a.lemma_2_cap > 20 * a.best_multiplier),
    "The constants": (
        "About 100,000",
        lambda _, a: 5e4 < a.theorem_2_beats_at < 2e5 and a.b2_beats_at < 100,
    ),
    "When the data drift": (
        "No",
        lambda b, a: (
            b.minimax_target_risk < b.ceiling
            and a.entry_radius > a.used_radius
            and a.minimax_target_risk > a.ceiling
        ),
    ),
    "Exit question": ("0", lambda _, a: (a.kl_risk, a.wasserstein_risk) == (0, THIRD)),
}


@pytest.mark.parametrize(
    "step",
    [step for key in ("tour", "talk", "class") for step in built_in(key).steps],
    ids=lambda step: step.title,
)
def test_the_claim_of_each_step(step):
    choice, holds = CLAIMS[step.title]
    assert (step.choices[step.correct - 1] if step.choices else None) == choice
    before, after = (
        SimpleNamespace(**step.view.scene(step.scenario(shown)).facts) for shown in (False, True)
    )
    assert holds(before, after)


def test_the_tour_keeps_one_running_example():
    steps = built_in("tour").steps
    today, tomorrow = steps[0].settings["points"], steps[0].then["points"]
    assert tomorrow == approx([z + 0.25 for z in today])
    for step in steps:
        samples = [value for name, value in step.settings.items() if name in ("points", "pile_a", "pile_b")]
        assert all(sample in (today, tomorrow) for sample in samples)
        assert step.scenario(True).loss == "band"


@pytest.mark.parametrize(
    "term",
    [
        "loss",
        "risk",
        "Wasserstein distance",
        "radius",
        "ball",
        "adversary",
        "budget",
        "worst-case risk",
        "price",
        "dual function",
        "empirical risk",
        "plain ERM",
        "minimax ERM",
        "excess risk",
        "uniform deviation",
    ],
)
def test_the_tour_explains_a_term_in_bold_before_it_shows_it(term):
    for step in built_in("tour").steps:
        said = " ".join([step.say, step.ask, step.reveal])
        if f"**{term}**" in said:
            return
        panels = step.view.scene(step.scenario(True)).panels
        for chart in (panels[name] for name in step.panels):
            labels = (
                t.get("meta", {}).get("label", t.get("name", ""))
                for t in chart.data
                if t.get("showlegend", True)
            )
            said += " ".join([chart.title, chart.gloss, *labels])
        assert not re.search(rf"\b{term}\b", said, re.IGNORECASE), step.title
    raise AssertionError("The tour never explains it.")


def test_the_exercises_have_the_answers_worked_out_on_paper():
    expected = [0.5, 2, 0.4, 0.25, 0.25, 1.5, (math.sqrt(5 / 3) + 0.5) ** 2, 2, 0, 0.7]
    # The two on networks have their own tests, over many seeds.
    assert [step.answer() for step in built_in("exercises").steps[:10]] == approx(expected)


@pytest.mark.parametrize("key", BUILT_IN)
def test_every_number_in_a_built_in_lesson_exists(key):
    check_numbers(built_in(key))
    assert all(step.reveal for step in built_in(key).steps if step.ask)


def test_a_stored_lesson_of_version_1_and_the_documented_one_open():
    documented = re.search(
        r"```toml\n(.*?)```", (ROOT / "docs/lesson-files.md").read_text(encoding="utf-8"), re.DOTALL
    )
    for content in ((ROOT / "tests/stored/lesson-v1.toml").read_bytes(), documented[1].encode()):
        lesson = read_lesson(content)
        check_numbers(lesson)
        step = lesson.steps[0]
        assert "0.333" in step.fill(step.reveal, step.scenario(True))


def lesson_with(fields):
    step = '[[step]]\ntitle = "A"\npage = "dual"\n'
    return f'version = 1\ntitle = "T"\n{step}{step}{fields}'.encode()


def test_a_view_survives_as_a_step():
    scenario = DEFAULT.changed(
        loss="typed", formula='z"\\', order=math.inf, points=[0.1, 2], multiplier=3, section="price"
    )
    content = 'version = 1\ntitle = "T"\n' + step_as_toml("dual", load_page("dual").sections[0], scenario)
    assert (
        read_lesson(b"\xef\xbb\xbf" + content.replace("\n", "\r\n").encode()).steps[0].scenario(False)
        == scenario
    )


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ("sya = 'x'", "sya"),
        ("say = 3", "say"),
        ("say = '{rusk}'", "say"),
        ("section = 'x'", "section"),
        ("controls = ['radios']", "controls"),
        ("panels = [[]]", "panels"),
        ("choices = ['a']\ncorrect = 2", "correct"),
        ("guess = 'loss'", "guess"),
        ("settings = { radius = -1 }", "settings.radius"),
        ("settings = { self = 1 }", "settings.self"),
        ("settings = { table = 'x.csv' }", "settings.table"),
        ("then = { talk = true }", "then.talk"),
        ("then = { loss = 'typed', formula = '1/z' }", "then"),
    ],
)
def test_a_mistake_names_the_step_and_the_field(fields, name):
    with pytest.raises(ValueError, match=f"Step 2, field “{name}”"):
        check_numbers(read_lesson(lesson_with(fields)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"#" * (MAX_BYTES + 1), "at most"),
        (b"a = " + b"[" * 100_000, "nested|valid TOML"),
        (b"a" + b".a" * 100_000 + b" = 1", "dots"),
        (b"version = 3", "version"),
        ('title = "é"'.encode("cp1252"), "UTF-8"),
        (b'version = 1\ntitle = "T"\n' + b"[[step]]\n" * 201, "1 to 200"),
    ],
    ids=range(6),
)
def test_a_file_past_a_limit_is_refused(content, message):
    with pytest.raises(ValueError, match=message):
        read_lesson(content)


VALUES = [
    "1",
    "-1",
    "nan",
    "inf",
    "true",
    "'x'",
    "''",
    "[]",
    "[1, 'a']",
    "[[1]]",
    "{}",
    "{a = 1}",
    "1979-05-27",
    "9" * 400,
]
NAMES = ["say", "section", "choices", "correct", "guess", "controls", "panels", "share", "settings", "then"]
NAMES += [f"settings.{name}" for name in vars(DEFAULT)]


@settings(max_examples=500, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(st.sampled_from(NAMES), st.sampled_from(VALUES), max_size=3), st.binary(max_size=2))
def test_any_file_gives_a_lesson_or_a_message(fields, noise):
    content = lesson_with("\n".join(f"{name} = {value}" for name, value in fields.items()))
    try:
        outcome = (
            read_lesson(content + b"\n" + noise * (len(fields) == 3))
            .steps[1]
            .scenario(True)
            .to_link()["loss"]
        )
    except ValueError as error:
        outcome = str(error)
    assert re.match("band|Step 2, field|The lesson", outcome)
