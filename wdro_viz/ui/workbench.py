"""The layout that every page and lesson step shares: controls on the left, the board on the right."""

from collections.abc import Callable, Sequence

import streamlit as st

from wdro_viz.scenario import DEFAULT
from wdro_viz.text import literal_markdown
from wdro_viz.ui import board, controls, sharing, state
from wdro_viz.ui.progress import ProgressBar
from wdro_viz.views.page import Control, Section


def _nothing() -> None:
    pass


def _run_pending_action(progress: ProgressBar) -> None:
    current = state.visit()
    if current.pending is not None:
        try:
            current.scenario = current.pending(current.scenario, progress)
        except ValueError as error:
            current.notices.append(str(error))
        current.pending = None  # not before, so that a run cut short leaves the work to the next


def draw_notices() -> None:
    notices = state.visit().notices
    with st.container(key="wv-notices"):
        while notices:
            st.warning(literal_markdown(notices.pop(0)))


def _draw_tools(page: str, section: Section, in_lesson: bool) -> None:
    scenario = state.visit().scenario
    with st.container(horizontal=True, gap="small", key="wv-tools"):
        if st.button("Share", icon=":material/qr_code:", type="tertiary"):
            sharing.share(section)
        if not scenario.talk:
            if st.button("Python", icon=":material/code:", type="tertiary"):
                sharing.python(section)
            if st.button("As a step", type="tertiary", help="This view as a step for your own lesson"):
                sharing.lesson_step(page, section)
        controls.draw_setting("talk")
        if not (in_lesson or scenario.talk):
            afresh = DEFAULT.changed(section=section.key)
            st.button("Reset all", type="tertiary", on_click=state.start_from, args=(afresh,))


def draw(
    page: str,
    section: Section,
    shown: Sequence[Control],
    more: Sequence[Control] = (),
    framing: board.Framing | None = None,
    above_controls: Callable[[], None] = _nothing,
    above_board: Callable[[ProgressBar], None] = lambda _: None,
) -> ProgressBar:
    """Draw a section. A lesson step gives a `framing`."""
    progress = ProgressBar()
    _run_pending_action(progress)
    scenario = state.visit().scenario
    state.write_link()
    if "all" in scenario.hide:
        main = st.container(key="wv-main")
    else:
        bench = st.container(key="wv-bench", horizontal=True)
        with bench.container(key="wv-controls"):
            above_controls()
            controls.draw_all(shown, page, section)
            if not scenario.talk and any(controls.is_shown(control, scenario) for control in more):
                folder = st.expander("More", key="more", on_change="rerun")
                if folder.open:
                    with folder:
                        controls.draw_all(more, page, section)
            _draw_tools(page, section, in_lesson=framing is not None)
        main = bench.container(key="wv-main")
    with main:
        draw_notices()
        above_board(progress)
        board.draw(page, section, framing or board.Framing(), progress)
    progress.clear()
    return progress
