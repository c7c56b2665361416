"""A section's controls as elements. Each setting's kind says which."""

import math
from collections.abc import Iterable
from contextlib import suppress

from wdro_viz.scenario import KINDS, Scenario
from wdro_viz.settings.kinds import (
    Choice,
    Flag,
    Kind,
    Names,
    Number,
    Numbers,
    Pick,
    Slider,
    Upload,
    spell_number,
)
from wdro_viz.text import counted, number, rich
from wdro_viz.views.page import Action, Aside, Control, Section, control_key
from wdro_viz.visit.elements import Element, button, checks, element, event, group, menu, text, words
from wdro_viz.visit.state import Visit


def is_shown(control: Control, scenario: Scenario) -> bool:
    if control_key(control) in scenario.hide:
        return False
    return isinstance(control, Aside) or (KINDS[control] if isinstance(control, str) else control).when(
        scenario
    )


def main_slider(section: Section) -> str:
    return (*section.sweeps, "radius")[0]


def elements_for(controls: Iterable[Control], visit: Visit, section: Section) -> list[Element | None]:
    return [_element(each, visit, section) for each in controls if is_shown(each, visit.scenario)]


def _element(control: Control, visit: Visit, section: Section) -> Element | None:
    if isinstance(control, Action):
        return button(control.key, control.label, event("press", key=control.key))
    if isinstance(control, Aside):
        with suppress(ValueError):  # the board shows the reason
            return words(f"about-{control.key}", control.text(visit.scenario))
        return None
    kind = KINDS[control]
    if isinstance(kind, Slider):
        return _slider(control, kind, visit.scenario, section)
    return _upload(control, visit.scenario) if isinstance(kind, Upload) else setting(control, visit)


def _slider(name: str, kind: Slider, scenario: Scenario, section: Section) -> Element:
    value, stops = getattr(scenario, name), list[float]()
    with suppress(ValueError):  # the board shows the reason
        stops = list(section.stops_of(name, scenario))
        if name in section.values_in_effect:
            value = section.values_in_effect[name](scenario)
    value = kind.least if value is None else value
    values = sorted({*stops, value})
    return element(
        "slider",
        name,
        label=kind.label,
        help=kind.help,
        values=["inf" if stop == math.inf else stop for stop in values],
        texts=[number(stop, 7 if stop in stops else 4) for stop in values],
        index=values.index(value),
        event=event("set", name=name),
        pinned=name == main_slider(section),
        is_swept=name in section.sweeps,
        eager=scenario.talk and name in section.sweeps[:1],
    )


def _upload(name: str, scenario: Scenario) -> Element:
    about = rich("")
    if table := scenario.tables.get(name):
        (rows, columns), notes = table.frame.shape, " ".join(table.frame.attrs["notes"])
        template = "{name}: {rows}, {columns}. {notes}"
        about = rich(
            template,
            name=table.name,
            rows=counted(rows, "row"),
            columns=counted(columns, "column"),
            notes=notes,
        )
    opener = button("open", f"{KINDS[name].label}…", event("dialog", name=name))
    return group(name, opener, words("about", about), look="stack")


def in_place_of_a_table(visit: Visit, section: Section) -> list[Element | None]:
    """A published site has no table reader, so it offers the section's boxes for numbers."""
    boxes = [
        setting(name, visit)
        for name in section.settings
        if isinstance(KINDS[name], Numbers) and KINDS[name].when(visit.scenario)
    ]
    why = "Reading a table needs the full app: install wdro-viz and run it on your computer."
    return [text("why", why + " Here you can paste numbers." * bool(boxes), "plain"), *boxes]


def setting(name: str, visit: Visit) -> Element:
    """Any control but a slider or an upload."""
    kind, scenario, sends = KINDS[name], visit.scenario, event("set", name=name)
    value = getattr(scenario, name)
    if isinstance(kind, Choice):
        return menu(name, kind.label, kind.options, value, sends)
    if isinstance(kind, Pick):
        return menu(name, kind.label, kind.options(scenario), kind.chosen(scenario), sends)
    if isinstance(kind, Names) and kind.options and kind.chosen:
        return checks(name, kind.label, kind.options(scenario), kind.chosen(scenario), sends)
    if isinstance(kind, Flag):
        return element("toggle", name, label=kind.label, help=kind.help, value=value, event=sends)
    typed, error = visit.rejected.get(name, (_as_text(kind, value), ""))
    form = "lines" if isinstance(kind, Numbers) else "number" if isinstance(kind, Number) else "text"
    example = "0.1, 0.3, 0.5" if isinstance(kind, Numbers) and kind.columns == 1 else ""
    shown = {"label": kind.label, "help": kind.help, "form": form, "placeholder": example}
    return element("box", name, value=typed, error=error, event=sends, **shown)


def _as_text(kind: Kind, value: object) -> str:
    if not (isinstance(kind, Numbers) and isinstance(value, tuple)):
        return kind.spell(value)
    entries = [spell_number(entry) for entry in value]
    rows = (", ".join(entries[at : at + kind.columns]) for at in range(0, len(entries), kind.columns))
    return (", " if kind.columns == 1 else "\n").join(rows)
