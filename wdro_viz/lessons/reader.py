"""Read a lesson file. Every mistake is reported with its step and field."""

import tomllib
from collections.abc import Collection
from typing import Any

from wdro_viz.lessons.markup import as_html
from wdro_viz.lessons.model import Lesson, Step
from wdro_viz.scenario import DEFAULT
from wdro_viz.settings.presentation import MAX_STEPS, PRESENTATION
from wdro_viz.topics import TITLES, load_page
from wdro_viz.views.page import control_key

VERSION = 2
MAX_BYTES = 500_000
MAX_TEXT = 1_000
_MAX_DOTS = 2_000  # on a line; the time to parse a dotted key grows with the square of its length

_TEXTS = ("title", "page", "section", "say", "ask", "guess", "reveal", "live")
_STEP_FIELDS: dict[str, type] = dict.fromkeys(_TEXTS, str) | dict.fromkeys(
    ("choices", "controls", "panels", "veil"), list
)
_STEP_FIELDS |= {"correct": int, "share": bool, "settings": dict, "then": dict}
_LESSON_FIELDS: dict[str, type] = {"version": int, "title": str, "summary": str, "step": list}
_TYPE_NAMES = {
    str: "text in quotes",
    list: "a list",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
}


def read_lesson(content: bytes) -> Lesson:
    """The lesson in a UTF-8 TOML file, or ValueError."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"A lesson file may have at most {MAX_BYTES:,} bytes.")
    if any(line.count(b".") > _MAX_DOTS for line in content.splitlines()):
        raise ValueError(
            f"A line may have at most {_MAX_DOTS:,} dots. Spread a long list over several lines."
        )
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("The lesson is not UTF-8 text, as TOML requires. Save it again as UTF-8.") from None
    except RecursionError:
        raise ValueError("The lesson is nested too deeply.") from None
    except ValueError as error:
        advice = " Put text with mathematics in 'single quotes'." * (
            "string" in str(error) or "hex" in str(error)
        )
        raise ValueError(f"The lesson is not valid TOML: {error}.{advice * (b'$' in content)}") from None

    if (version := document.get("version", 0)) not in range(1, VERSION + 1):
        raise ValueError(
            f"The lesson, field “version”: must be from 1 to {VERSION}. Begin the file with version = {VERSION}."
        )
    _check_fields("The lesson", document, _LESSON_FIELDS, required=("title", "step"))
    steps = document["step"]
    if not 1 <= len(steps) <= MAX_STEPS or not all(isinstance(step, dict) for step in steps):
        raise ValueError(f"The lesson, field “step”: give 1 to {MAX_STEPS} steps, each under [[step]].")
    return Lesson(
        document["title"],
        document.get("summary", ""),
        tuple(_step(f"Step {at}", raw, version) for at, raw in enumerate(steps, 1)),
    )


def _mistake(place: str, name: str, reason: str) -> ValueError:
    return ValueError(f"{place}, field “{name[:40]}”: {reason}")


def _check_fields(
    place: str, table: dict[str, Any], fields: dict[str, type], required: tuple[str, ...]
) -> None:
    for name, value in table.items():
        if name not in fields:
            raise _mistake(place, name, f"there is no such field. The fields are {', '.join(fields)}.")
        if type(value) is not fields[name]:
            raise _mistake(place, name, f"must be {_TYPE_NAMES[fields[name]]}.")
        if isinstance(value, str) and len(value) > MAX_TEXT:
            raise _mistake(place, name, f"may have at most {MAX_TEXT:,} characters.")
    for name in required:
        if name not in table:
            raise _mistake(place, name, "is missing.")


def _check_among(place: str, name: str, values: Collection[Any], allowed: Collection[str]) -> None:
    for value in values:
        if not isinstance(value, str) or value not in allowed:
            raise _mistake(
                place, name, f"“{str(value)[:40]}” is not one of {', '.join(dict.fromkeys(allowed))}."
            )


def _check_view(place: str, raw: dict[str, Any]) -> None:
    if "page" not in raw:
        for name in raw.keys() & {"section", "controls", "panels", "veil", "guess"}:
            raise _mistake(place, name, "needs a page. Without one, a step is words alone.")
        return
    if raw.get("score"):
        raise _mistake(place, "score", "belongs in a step of its own, with no page.")
    _check_among(place, "page", [raw["page"]], TITLES)
    page = load_page(raw["page"])
    section = page.section(raw.get("section", ""))
    _check_among(place, "section", [raw.get("section", section.key)], [entry.key for entry in page.sections])
    _check_among(
        place, "controls", raw.get("controls", ()), [control_key(c) for c in section.controls + section.more]
    )
    for listed in ("panels", "veil"):
        _check_among(place, listed, raw.get(listed, ()), section.panels())


def _step(place: str, raw: dict[str, Any], version: int) -> Step:
    if version == 1:
        _check_fields(place, raw, _STEP_FIELDS, required=("title", "page"))
    else:
        _check_fields(place, raw, _STEP_FIELDS | {"score": bool}, required=("title",))
    _check_view(place, raw)
    choices = raw.get("choices", [])
    if len(choices) > 6 or not all(isinstance(choice, str) and len(choice) <= 100 for choice in choices):
        raise _mistake(place, "choices", "give at most 6 texts of at most 100 characters each.")
    if "correct" in raw and not 1 <= raw["correct"] <= len(choices):
        raise _mistake(place, "correct", f"must count one of the {len(choices)} choices, from 1.")
    if choices and raw.get("guess"):
        raise _mistake(place, "guess", "a step has either choices or a guess, not both.")
    texts = [(name, raw.get(name, "")) for name in ("title", "say", "ask", "reveal", "live")]
    for name, text in [*texts, *(("choices", choice) for choice in choices)]:
        try:
            as_html(text, version)
        except ValueError as error:
            raise _mistake(place, name, str(error)) from None
    for table in ("settings", "then"):
        for name, value in raw.get(table, {}).items():
            if name in PRESENTATION:
                raise _mistake(place, f"{table}.{name}", "cannot be set by a step.")
            try:
                DEFAULT.changed(**{name: value})
            except ValueError as error:
                raise _mistake(place, f"{table}.{name}", str(error)) from None
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in raw.items()
    }
    return Step(**values, version=version)
