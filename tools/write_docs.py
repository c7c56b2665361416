"""Write the parts of the manual that follow from the code. A test fails while they are out of date."""

import inspect
import math
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import wdro_viz as wv
from wdro_viz.scenario import DEFAULT, LINKED
from wdro_viz.settings import kinds
from wdro_viz.topics import TITLES, load_page

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- Everything below is written by python -m tools.write_docs -->\n"
_NAMESPACES = {
    "wv": wv,
    "wdro_viz.estimators": import_module("wdro_viz.estimators"),
    **{f"wv.{name}": getattr(wv, name) for name in ("datasets", "figures", "guarantees", "shift")},
    "wdro_viz.core.tables": import_module("wdro_viz.core.tables"),
}


def public_functions() -> dict[str, Any]:
    """Each function and estimator, under the first name by which users reach it."""
    found: dict[str, Any] = {}
    for prefix, module in _NAMESPACES.items():
        for name in sorted(module.__all__):
            value = getattr(module, name)
            if (inspect.isfunction(value) or hasattr(value, "get_params")) and value not in found.values():
                found[f"{prefix}.{name}"] = value
    return found


def _signature(function: Any) -> str:
    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        default = ... if inspect.isfunction(parameter.default) else parameter.default
        return parameter.replace(annotation=parameter.empty, default=default)

    return str(inspect.Signature(map(plain, inspect.signature(function).parameters.values()))).replace(
        "Ellipsis", "..."
    )


def _entry(name: str, function: Any) -> str:
    about, arguments, result, example = re.split(
        r"\n\n(?:Args|Returns|Example):\n", inspect.getdoc(function) or ""
    )
    prose = re.sub(r"([*|_^])(?=[^`]*(?:`[^`]*`[^`]*)*$)", r"\\\1", about)
    bullets = [
        f"- `{names.replace(', ', '`, `')}`: {' '.join(words.split())}"
        for names, words in re.findall(r"^    (\w[\w, ]*): (.*(?:\n        .*)*)", arguments, re.MULTILINE)
    ]
    call = f"    {function.__name__}{_signature(function)}"
    parts = f"### `{name}`", call, prose, "\n".join(bullets), f"**Returns.** {' '.join(result.split())}"
    return "\n\n".join([*parts, f"```pycon\n{inspect.cleandoc(chr(10) + example)}\n```"])


def _reference() -> Iterator[str]:
    functions = public_functions()
    for prefix in _NAMESPACES:
        yield f"## `{prefix}`"
        yield from (
            _entry(name, each) for name, each in functions.items() if name.rpartition(".")[0] == prefix
        )


def _limit(value: float) -> str:
    return (
        f"{value:,g}"
        if not value or 1e-3 <= abs(value) < 1e6
        else f"{value:.0e}".replace("e+", "e").replace("e0", "e").replace("-0", "-")
    )


def _values(kind: kinds.Kind) -> str:
    match kind:
        case kinds.Number():
            words = [f"{_limit(kind.least)} to {_limit(kind.most)}" + ", whole" * kind.whole]
            words += ["`auto`"] * kind.optional + [f"`{math.inf}`"] * getattr(kind, "or_infinite", False)
            return ", ".join(words)
        case kinds.Choice():
            return ", ".join(f"`{option}`" for option in kind.options)
        case kinds.Flag():
            return "`true`, `false`"
        case kinds.Numbers():
            return f"up to {kind.most:,} numbers"
        case kinds.Names():
            return "names, with commas"
        case kinds.Pick():
            return "a name"
    return "text"


def _table(heads: str, rows: Iterator[tuple[str, ...]]) -> str:
    lines = [heads.split(", "), ["---"] * (heads.count(",") + 1), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _links() -> Iterator[str]:
    sections = {
        page: ", ".join(f"`{section.key}`" for section in load_page(page).sections) for page in TITLES
    }
    yield "## Pages"
    yield _table(
        "Page, Name, Sections", ((TITLES[page], f"`{page}`", keys) for page, keys in sections.items())
    )
    defaults = {name: spelled and f"`{spelled}`" for name, spelled in DEFAULT.to_link(in_full=True).items()}
    yield "## Settings"
    yield _table(
        "Name, Control, Values, Default",
        ((f"`{name}`", kind.label, _values(kind), defaults[name]) for name, kind in LINKED.items()),
    )


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    generated = {DOCS / "reference.md": _reference(), DOCS / "links.md": _links()}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(blocks) + "\n"
        for path, blocks in generated.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
