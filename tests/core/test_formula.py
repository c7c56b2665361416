import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wdro_viz as wv
from wdro_viz.core.formula.parsing import MAX_LENGTH, parse_formula

Z = np.linspace(-2, 2, 9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-z^2 + 1", 1 - Z**2),
        ("2^z^2", 2 ** (Z**2)),
        ("(z >= 0) + (z >= 1)", (Z >= 0) * 1.0 + (Z >= 1)),
        ("-1 < z <= 1", (Z > -1) & (Z <= 1)),
        ("z < -1 or not z < 1", (Z < -1) | (Z >= 1)),
        ("max(0, z, theta)", np.maximum(Z, 0.5)),
        ("sqrt(z) if z > 0 else 0", np.sqrt(Z.clip(0))),
        ("abs(z − θ) ≥ 1", np.abs(Z - 0.5) >= 1),
        ("  clip(z, 0, 1) *\n pi", Z.clip(0, 1) * np.pi),
    ],
)
def test_values(text, expected):
    assert parse_formula(text)(Z, 0.5) == pytest.approx(expected * 1.0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os')", "not allowed"),
        ("z.real", "not allowed"),
        ("[z][0]", "not allowed"),
        ("(lambda: 1)()", "not allowed"),
        ("max(*z)", "not allowed"),
        ("1j", "not allowed"),
        ("eval(z)", "Unknown function"),
        ("x + 1", "Unknown name"),
        ("2z", "products"),
        ("z\0", "complete expression"),
        ("max(z)", "two or more"),
        ("", "empty"),
        ("z" + "+z" * MAX_LENGTH, "limit"),
        ("-" * 100 + "z", "nested"),
        ("9^9^9^9", "unbounded"),
        ("z + 0x" + "f" * 280, "unbounded"),
        ("log(z) > 0", "undefined"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(ValueError, match=message):
        wv.worst_case(text, [0.0], 0.1, support=(-1, 1))


def test_nested_comparison_chains_are_evaluated_once():
    text = "z"
    for _ in range(35):
        text = f"0<({text})<2"
    assert wv.worst_case(text, [-0.5], 0.1, support=(-1, 1)).risk == pytest.approx(0.2)


def combine(parts):
    forms = ["({} + {})", "({} * {})", "({} / {})", "({} ^ {})", "({} > {})", "max({}, {})", "({} % {})"]
    forms += [f"{name}({{}})" for name in ("abs", "sqrt", "exp", "log", "sin", "tanh", "floor", "sign", "-")]
    return st.builds(str.format, st.sampled_from(forms), parts, parts)


FORMULAS = st.recursive(
    st.sampled_from(["z", "z", "theta", "0", "1", "0.3", "7", "1e9"]), combine, max_leaves=8
)


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(FORMULAS | st.text(max_size=30), st.sampled_from([1, 1.5, 2, np.inf]))
def test_any_text_gives_a_sound_answer_or_a_message(text, order):
    try:
        found, message = wv.worst_case(text, [-0.7, 0.0, 0.4], 0.2, order, (-1, 1)), None
    except ValueError as error:
        message = str(error)
    if message:
        assert any(word in message for word in ("loss", "formula", "Unknown", "takes"))
    else:
        plain = wv.hypothesis(text)([-0.7, 0.0, 0.4]).mean()  # the text may be a catalogue name
        assert plain - 1e-12 * (abs(plain) + found.scored.scale) <= found.risk < np.inf
        assert found.gap <= 1e-6 * found.scored.scale + 1e-14 * abs(found.risk)
