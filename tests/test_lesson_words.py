"""Mathematics and steps of words alone, and that a teacher's text never becomes markup."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wdro_viz.lessons import check_numbers, glossary, read_lesson
from wdro_viz.lessons.markup import as_html


def step_of(fields, version=2):
    lesson = read_lesson(f'version = {version}\ntitle = "T"\n[[step]]\ntitle = "A"\n{fields}'.encode())
    check_numbers(lesson)
    return lesson.steps[0]


def said(text, version=2):
    step = step_of(f"page = 'adversary'\nsay = '''{text}'''", version)
    return step.fill(step.say, step.scenario(False))


def test_mathematics_stands_beside_numbers_and_bold():
    html = said(r"**The $\sup_{Q} W_p$** is {risk}, at \$5")
    assert re.fullmatch(
        r"<b>The <math.*<msub><mi>W</mi><mi>p</mi></msub>.*</math></b> is 0.703, at \$5", html
    )
    assert 'display="block"' in said(r"$$x$$") and said("One.\n\nTwo.") == "<p>One.</p><p>Two.</p>"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\mathcal F \mathbb{E} \mathbb R \mathfrak C", "ℱ𝔼ℝℭ"),
        (r"\arg\min_\theta a<b", "argminθa<b"),
        (r"\begin{aligned}a&=b\\c&=d\end{aligned}", "a=bc=d"),
        (r"\begin{cases}1&z\\0&y\end{cases}", "{1z0y"),
        (r"\text{a&b} \varrho^{1-p}", "a&bϱ1−p"),
    ],
)
def test_what_teachers_write_is_drawn(latex, text):
    assert "".join(ElementTree.fromstring(said(f"${latex}$")).itertext()) == text


def test_format_1_reads_exactly_as_before():
    assert said("$5 or $W_p$ \\$\n\n**{risk}**", 1) == "$5 or $W_p$ \\$\n\n<b>0.703</b>"
    for fields, message in (
        (r"page = 'dual'" "\n" r"say = '$\sup_{Q}$'", "no number “Q”"),
        ("", "“page”: is missing"),
        ("score = true", "no such field"),
    ):
        with pytest.raises(ValueError, match=message):
            step_of(fields, 1)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("say = 'It costs $5'", "“say”: a \\$ has no partner"),
        (r"say = '$\supp x$'", r"“\\supp” is not known"),
        (r'say = "$\rho + \theta$"', "single quotes"),
        (r'say = "$\nu$"', "single quotes"),
        (r'say = "$\sup$"', "single quotes"),
        (r"ask = '$\frac{1$'", "“ask”.*brace"),
        ("choices = ['$x^$']", "“choices”.*incomplete"),
        (r"say = '$\def\a{\a\a}\a$'", "defines a command"),
        (f"say = '${'{' * 400}x{'}' * 400}$'", "nested"),
        ("say = '$" + r"\hat" * 200 + " x$'", "nested"),
        ("panels = ['line']", "“panels”: needs a page"),
        ("say = '{risk}'", "no number “risk”"),
        ("page = 'dual'\nscore = true", "step of its own"),
    ],
    ids=range(13),
)
def test_a_mistake_in_the_words_is_named(fields, message):
    with pytest.raises(ValueError, match=message):
        step_of(fields)


PIECES = [
    *(
        "$",
        "$$",
        "**",
        "{",
        "}",
        "<>",
        "<img src=x onerror=a>",
        '"',
        "&",
        "&#60;b&#62;",
        "&lt;i&gt;",
        "\n\n",
        "x",
        "_",
    ),
    *(
        r"\text{",
        r"\href{javascript:a}{x}",
        r'\color{" onclick="a}',
        r"\style{position:fixed}{x}",
        r"\class{wv-tip}{x}",
    ),
    *(r'\hspace{1em" a="}', r"\hspace{9999em}", r"\operatorname{<b>}", r"\unicode{60}", r"\mbox{</math><b>}"),
]


@settings(max_examples=1500, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.booleans())
def test_no_text_becomes_a_tag_a_link_or_a_style(pieces, is_formula):
    try:
        html = as_html("$" * is_formula + "".join(pieces) + "$" * is_formula, 2, lambda match: "0")
    except ValueError:
        return
    for tag in re.findall(r"<[^>]*>?", html):
        assert re.fullmatch(r'</?([bp]|m[a-z]+)( (?!on|href|style|class)[a-z]+="[\w.+-]{1,20}")*>', tag), html
    assert html.count("<b>") <= "".join(pieces).count("**") // 2 and "9999" not in re.sub(r">[^<]*", "", html)


def test_each_phrase_of_the_glossary_is_plain_and_opens_one_entry():
    phrases = [phrase.lower() for entry in glossary() for phrase in entry["phrases"]]
    assert len(set(phrases)) == len(phrases) and all(re.fullmatch("[a-z –-]+", phrase) for phrase in phrases)
