"""LaTeX as MathML, which browsers draw with no script or font of ours. Only known tags and attributes pass."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import accumulate
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

MAX_NESTING = 30

_TAGS = re.compile(
    "math|mrow|mstyle|mpadded|mphantom|menclose|mspace|mi|mn|mo|mtext|"
    "msub|msup|msubsup|munder|mover|munderover|mfrac|msqrt|mroot|mtable|mtr|mtd"
)
_ATTRIBUTES = re.compile(
    "display|displaystyle|scriptlevel|mathvariant|accent|form|fence|stretchy|largeop|"
    "movablelimits|columnalign|linethickness|width|minsize|maxsize|lspace|rspace"
)
_PLAIN_VALUE = re.compile(r"[a-z-]{1,20}|[+-]?\d(\.\d{1,4})?(em|pt)?")
_MACRO = re.compile(r"\\(def|(re)?new[a-z]+|DeclareMathOperator)(?![a-zA-Z])")
# What TOML makes of \beta, \frac, \rho, \theta and \nu between double quotes.
_EATEN_BACKSLASH = re.compile(r"[\b\f\r]|\t[a-z]|\n(u|e|eq|abla|ot|otin)(?![a-zA-Z])")
_OPERATORS = re.compile(r"\\(argmin|argmax|arg)(?![a-zA-Z])")
_ALPHABETS = {
    "script": ("MATHEMATICAL SCRIPT", "SCRIPT"),
    "double-struck": ("MATHEMATICAL DOUBLE-STRUCK", "DOUBLE-STRUCK"),
    "fraktur": ("MATHEMATICAL FRAKTUR", "BLACK-LETTER"),
    "bold": ("MATHEMATICAL BOLD",),
}


def _lettered(letter: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, so the letter itself must be of that alphabet."""
    name = unicodedata.name(letter, "").removeprefix("LATIN ").removeprefix("GREEK ").replace("LETTER ", "")
    for alphabet in _ALPHABETS.get(variant, ()):
        try:
            return unicodedata.lookup(f"{alphabet} {name}")
        except KeyError:
            continue
    return letter


def _written(node: Element, depth: int = 0) -> Markup:
    if depth > 3 * MAX_NESTING:
        raise RecursionError
    if node.tag != "mtext" and re.match(r"\\.|&$", node.text or ""):
        raise ValueError(f"“{(node.text or '')[:30]}” is not known there")
    text = "".join(_lettered(each, node.get("mathvariant", "")) for each in html.unescape(node.text or ""))
    attributes = dict(node.attrib)
    if node.tag == "mi" and (node.text or "").startswith("&#") and text.isascii():
        attributes["mathvariant"] = "normal"  # \mathrm gives the plain letter by its number
    listed = "".join(
        f' {name}="{value}"'
        for name, value in attributes.items()
        if _ATTRIBUTES.fullmatch(name) and _PLAIN_VALUE.fullmatch(value)
    )
    tag = node.tag if _TAGS.fullmatch(node.tag) else "mrow"
    inside = escape(text) + Markup().join(_written(child, depth + 1) for child in node)
    return Markup(f"<{tag}{listed}>") + inside + Markup(f"</{tag}>")


@lru_cache(maxsize=1024)
def as_mathml(latex: str, is_display: bool) -> Markup:
    """ValueError says what is wrong with the formula."""
    from latex2mathml.converter import convert_to_element

    shown = f"the formula “{' '.join(latex.split())[:40]}”"
    if _EATEN_BACKSLASH.search(latex):
        raise ValueError(f"{shown} has lost a backslash. Put text with mathematics in 'single quotes'.")
    if _MACRO.search(latex):
        raise ValueError(f"{shown} defines a command, which a lesson cannot do. Write it out.")
    braces = [1 if brace == "{" else -1 for brace in re.findall(r"\\.|[{}]", latex) if len(brace) == 1]
    if sum(braces) or min(accumulate(braces), default=0) < 0:
        raise ValueError(f"{shown} has a brace without its partner.")
    if max(accumulate(braces), default=0) > MAX_NESTING:
        raise ValueError(f"{shown} is nested more than {MAX_NESTING} deep.")
    known = _OPERATORS.sub(r"\\operatorname{\1}", latex).replace("{aligned}", "{align*}")
    try:
        return _written(convert_to_element(known, display="block" if is_display else "inline"))
    except ValueError as error:
        raise ValueError(f"{shown} cannot be read: {error}.") from None
    except Exception:  # the converter's errors share no base class, and carry no words
        raise ValueError(f"{shown} is incomplete, or nested too deeply.") from None
