"""A teacher's words as HTML. All of them stay text, except {numbers}, **bold** and, from format 2, $mathematics$."""

import re
from collections.abc import Callable

from markupsafe import Markup, escape

from wdro_viz.lessons.mathematics import as_mathml

PLACEHOLDER = re.compile(r"\{(\w+)(:%|:[1-9])?\}")
_MATHEMATICS = re.compile(r"\\\$|\$\$(?P<display>.+?)\$\$|\$(?P<inline>(?:\\.|[^$\\])+)\$|\$", re.DOTALL)
_GAP = "<>"  # stands for a formula in escaped text, which cannot hold it otherwise


def _formula(match: re.Match[str]) -> Markup:
    if match[0] == "$":
        raise ValueError(r"a $ has no partner. Write \$ for a dollar sign.")
    return as_mathml(match[match.lastgroup], match.lastgroup == "display") if match.lastgroup else Markup("$")


def split(text: str, version: int) -> tuple[list[str], list[re.Match[str]]]:
    """The runs of prose, and the formulas between them. Braces in a formula are LaTeX's."""
    formulas = list(_MATHEMATICS.finditer(text)) if version > 1 else []
    ends = [0, *(end for match in formulas for end in match.span()), len(text)]
    return [text[start:stop] for start, stop in zip(ends[::2], ends[1::2], strict=True)], formulas


def as_html(text: str, version: int, figure: Callable[[re.Match[str]], str] | None = None) -> Markup:
    """`figure` gives the HTML for a placeholder. Without it, as in a title, only mathematics is read."""
    prose, formulas = split(text, version)
    html = _GAP.join(str(escape(run)) for run in prose)
    if figure:
        html = PLACEHOLDER.sub(figure, re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", html))
        if version > 1 and len(paragraphs := re.split(r"\n\s*\n", html.strip())) > 1:
            html = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    drawn = map(_formula, formulas)
    return Markup(re.sub(_GAP, lambda _: next(drawn), html))
