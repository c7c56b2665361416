"""Navigation, and the frame round every page."""

from functools import cache
from pathlib import Path

import streamlit as st
from threadpoolctl import threadpool_limits

from wdro_viz.figures.theme import CONCEPTS
from wdro_viz.ui import bridge, controls, lesson_home, lesson_player, state, workbench
from wdro_viz.ui.turns import TURNS
from wdro_viz.views import TITLES, load_page
from wdro_viz.views.page import Page

_WELCOME = (
    '<h1 class="wv-question">wdro-viz: learning against the worst nearby distribution</h1>'
    '<p class="wv-aside">After Lee &amp; Raginsky, NeurIPS 2018</p>'
)
_MENU = TITLES | {"lessons": "Lessons"}


@cache
def _prepare_server() -> None:
    # Our matrices are small and our visitors many: BLAS threads would only spin against each other.
    threadpool_limits(1)


@cache
def _styles(talk: bool, bare: bool) -> str:
    names = ["shell.css", "board.css", *["bare.css"] * (talk or bare), *["talk.css"] * talk]
    colours = "".join(
        f".wv-c-{name}{{color:rgb{style.light}}}[data-wv-dark=true] .wv-c-{name}{{color:rgb{style.dark}}}"
        for name, style in CONCEPTS.items()
    )
    return f"<style>{''.join((bridge.STATIC / name).read_text(encoding='utf-8') for name in names)}{colours}</style>"


def navigate(folder: Path) -> None:
    """Run the page in `folder` that the URL names."""
    _prepare_server()
    with TURNS.joined():
        # An emoji set before the navigation stops Streamlit from fetching a favicon from the web.
        st.set_page_config(page_title="wdro-viz", page_icon="🚚", layout="wide")
        current, is_new = state.visit(), "pages" not in st.session_state
        link = state.read_link()
        if link is not None:
            lesson_player.follow_link(link)
        pages = {
            key: st.Page(folder / f"{key}.py", title=title, default=key == "explore")
            for key, title in _MENU.items()
        }
        st.session_state["pages"] = pages
        page = st.navigation(list(pages.values()), position="top")
        if is_new and link is None and page.url_path == "" and lesson_player.served_lesson() is not None:
            lesson_player.go_to("file", 1)
            st.switch_page(pages["lessons"])
        st.html(
            _styles(current.scenario.talk, "menu" in current.scenario.hide or bool(st.context.is_embedded))
        )
        page.run()


def show(script: str) -> None:
    """Draw the page that this script in pages/ stands for."""
    if "pages" not in st.session_state:
        # On a cold server, Streamlit runs a deep link's script without app.py.
        navigate(Path(script).parent)
        return
    key = Path(script).stem
    if key == "lessons":
        if not lesson_player.draw():
            lesson_home.draw()
        return
    lesson_player.step_out()
    page = load_page(key)
    section = page.section(state.visit().scenario.section)
    workbench.draw(
        key,
        section,
        section.controls,
        section.more,
        above_controls=lambda: _draw_signpost(key, page),
        above_board=lambda _: _draw_sections(page),
    )


def _draw_signpost(key: str, page: Page) -> None:
    scenario, pages = state.visit().scenario, st.session_state["pages"]
    if scenario.talk:
        chosen = st.selectbox(
            "Page",
            list(_MENU),
            list(_MENU).index(key),
            format_func=_MENU.__getitem__,
            key=f"page_{key}",
            label_visibility="collapsed",
        )
        if chosen != key:
            st.switch_page(pages[chosen])
    elif key == "explore" and not scenario.hide:
        st.html(_WELCOME)
        if st.button(
            "New here? Take the tour", icon=":material/play_arrow:", type="primary", width="stretch"
        ):
            lesson_player.go_to("talk", 1)
            st.switch_page(pages["lessons"])
    else:
        st.html(f'<h1 class="wv-question">{page.question}</h1>')


def _draw_sections(page: Page) -> None:
    scenario = state.visit().scenario
    if len(page.sections) == 1 or {"all", "section"} & set(scenario.hide):
        return
    titles = {section.key: section.title for section in page.sections}
    key = f"section_{page.sections[0].key}"
    if st.session_state.get(key) != page.section(scenario.section).key:
        st.session_state[key] = page.section(scenario.section).key
    st.segmented_control(
        "Section",
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        default=st.session_state[key],
        required=True,
        label_visibility="collapsed",
        on_change=lambda: controls.enter("section", st.session_state[key]),
    )
