"""Take a view away: as a link with its QR code, as Python, or as a lesson step."""

from dataclasses import replace
from urllib.parse import SplitResult, urlencode, urljoin, urlsplit

import streamlit as st

from wdro_viz.lessons import step_as_toml
from wdro_viz.scenario import KINDS, Scenario
from wdro_viz.text import literal_markdown
from wdro_viz.ui.state import link_of, visit
from wdro_viz.views.page import Action, Aside, Section, control_key

MAX_LINK = 60_000  # the server refuses a request line much longer than this
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _address() -> SplitResult:
    """This page's address. In a classroom it is the one to give out, even on the teacher's own screen."""
    address = urlsplit(st.context.url or "http://localhost:8501/")
    announced = st.get_option("browser.serverAddress")
    if address.hostname in _LOOPBACK and announced not in _LOOPBACK:
        address = address._replace(netloc=announced + (f":{address.port}" if address.port else ""))
    return address


def home_link() -> str:
    return urljoin(_address().geturl(), ".")


def link_to(scenario: Scenario, in_full: bool) -> str:
    return _address()._replace(query=urlencode(link_of(scenario, in_full), safe=",")).geturl()


def warn_if_private(link: str) -> bool:
    """Say so if no one else can open `link`."""
    is_private = urlsplit(link).hostname in _LOOPBACK
    if is_private:
        st.caption(
            "Only this computer can open the app. Start it with `wdro-viz --classroom` to let others in."
        )
    return is_private


def draw_qr_code(link: str, scale: int = 4) -> None:
    import segno

    try:
        code = segno.make(link, error="l", micro=False)
    except segno.DataOverflowError:
        st.info("This link holds too many points for a QR code. The link itself works.")
        return
    st.html(f'<img class="wv-qr" alt="QR code of the link" src="{code.png_data_uri(scale=scale, border=4)}">')


def _hideable(section: Section) -> dict[str, str]:
    controls = (control for control in section.controls + section.more if not isinstance(control, Aside))
    labels = {control_key(c): c.label if isinstance(c, Action) else KINDS[c].label for c in controls}
    return {"all": "All controls", "menu": "The page menu"} | labels


@st.dialog("Share this view", width="large")
def share(section: Section) -> None:
    scenario, hideable = visit().scenario, _hideable(section)
    left, right = st.columns([3, 2])
    with right:
        hidden = st.multiselect(
            "Hide, for embedding in a course page",
            list(hideable),
            [n for n in scenario.hide if n in hideable],
            format_func=hideable.__getitem__,
        )
        shared = replace(scenario, hide=tuple(hidden))
        link = link_to(shared, in_full=True)
        st.code(link, language=None, wrap_lines=True, height=190)
        if scenario.tables:
            st.warning(
                "Your uploaded data cannot travel with the link. Whoever opens it must load the table too."
            )
        if scenario.lesson == "own":
            st.warning(
                "Your uploaded lesson cannot travel with the link. Serve it with `wdro-viz --lesson FILE`."
            )
        if len(link) > MAX_LINK:
            st.warning(
                "This link is too long to open. Use fewer points of your own, or share them as a table."
            )
        warn_if_private(link)
    with left:
        # The same view without the defaults, which never change: the full link would not scan from a projector.
        draw_qr_code(link_to(shared, in_full=False), scale=8)


@st.dialog("These numbers in Python", width="large")
def python(section: Section) -> None:
    try:
        st.code(section.snippet(visit().scenario), language="python", wrap_lines=True)
    except ValueError as error:
        st.error(literal_markdown(str(error)))


@st.dialog("This view as a lesson step", width="large")
def lesson_step(page: str, section: Section) -> None:
    st.caption(
        "Paste this at the end of a lesson file, and fill in the words. The Lessons page has a file to start from."
    )
    st.code(step_as_toml(page, section, visit().scenario), language="toml", wrap_lines=True)
