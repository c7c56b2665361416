"""The pieces of a screen, as plain data. web/elements.js draws each type.

A piece that can be used carries the event to send. The browser adds the user's `value` where there is one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup, escape

from wdro_viz.text import rich

Element = dict[str, Any]
Event = dict[str, Any]


def event(type_: str, /, **arguments: Any) -> Event:
    return {"type": type_, **arguments}


def element(type_: str, key: str, /, **properties: Any) -> Element:
    """`key` tells siblings apart, so that the browser keeps each one's focus and text from screen to screen."""
    return {"type": type_, "key": key, **properties}


def group(key: str, *children: Element | None, **properties: Any) -> Element:
    """Children in a box of the class wv-`key`, unless `look` names another. None is left out."""
    return element(
        "group", key, children=[child for child in children if child], **{"look": key} | properties
    )


def words(key: str, html: Markup, look: str = "aside", **properties: Any) -> Element | None:
    return element("words", key, html=html, look=look, **properties) if html else None


def text(key: str, plain: str, look: str = "aside", **properties: Any) -> Element | None:
    return words(key, rich("{plain}", plain=plain), look, **properties)


def notices(texts: Sequence[str]) -> Element:
    return group("notices", *(text(str(at), each, "notice", role="alert") for at, each in enumerate(texts)))


def button(key: str, label: str, sends: Event, look: str = "", **properties: Any) -> Element:
    return element("button", key, label=escape(label), event=sends, look=look, **properties)


def menu(key: str, label: str, options: Mapping[str, str], value: str, sends: Event, **more: Any) -> Element:
    return element("menu", key, label=label, options=list(options.items()), value=value, event=sends, **more)


def checks(key: str, label: str, options: Mapping[str, str], value: Sequence[str], sends: Event) -> Element:
    return element("checks", key, label=label, options=list(options.items()), value=list(value), event=sends)
