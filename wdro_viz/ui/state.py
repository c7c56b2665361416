"""One visitor's scenario, kept in their session and mirrored in the URL."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from wdro_viz.lessons import Lesson
from wdro_viz.scenario import DEFAULT, Scenario

_HAD_TABLE = "upload"  # a link parameter that lets a reload say what is missing


@dataclass
class Visit:
    scenario: Scenario = DEFAULT
    link: dict[str, str] | None = None  # what the URL held after the last run
    rejected: dict[str, str] = field(default_factory=dict)  # setting: why its control's text was not taken
    handled: int = 0  # the newest event from the browser that has been applied
    handled_gesture: int = 0
    frames_wanted: tuple[str, str] | None = None  # a slider, and the signature of the rest of the scenario
    own_lesson: Lesson | None = None
    before_lesson: Scenario = DEFAULT  # the visitor's own settings, given back when they leave a lesson
    bookmarks: dict[str, int] = field(default_factory=dict)  # lesson: the step at which it was left
    notices: list[str] = field(default_factory=list)  # shown once
    pending: Callable[..., Any] | None = None  # a button's work, done in the run so that it can show progress


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    current: Visit = st.session_state["visit"]
    return current


def read_link() -> dict[str, str] | None:
    """Take the settings from the URL if it is new, and return its parameters if so.

    Moving to another page empties the URL, and the settings carry over.
    """
    current, parameters = visit(), st.query_params.to_dict()
    if not parameters or parameters == current.link:
        return None
    current.link = parameters
    current.scenario, faults = current.scenario.with_link(parameters)
    if _HAD_TABLE in parameters and not current.scenario.tables:
        current.notices.append(
            "This view used an uploaded table, which no link can carry. Load it again under More."
        )
    if faults:
        current.notices.append(
            "Part of this link could not be used, so defaults stand in. " + " ".join(faults[:4])
        )
    return parameters


def link_of(scenario: Scenario, in_full: bool = False) -> dict[str, str]:
    return scenario.to_link(in_full) | ({_HAD_TABLE: "1"} if scenario.tables else {})


def start_from(settings: Scenario) -> None:
    """Replace the settings, but not how the app is shown or the tables that were loaded."""
    current = visit()
    kept: dict[str, Any] = {
        "talk": current.scenario.talk,
        "hide": current.scenario.hide,
        **current.scenario.tables,
    }
    current.scenario = replace(settings, **kept)
    current.rejected.clear()


def write_link() -> None:
    current = visit()
    link = link_of(current.scenario)
    if link != st.query_params.to_dict():
        st.query_params.from_dict(link)
    current.link = link
