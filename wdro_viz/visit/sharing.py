"""Take a view away: as a link with its QR code, as Python, or as a lesson step."""

from dataclasses import replace
from functools import lru_cache
from urllib.parse import urlsplit

from wdro_viz.lessons import step_as_toml
from wdro_viz.panels import python_code
from wdro_viz.scenario import DEFAULT, KINDS, Scenario
from wdro_viz.settings.kinds import Numbers
from wdro_viz.text import rich
from wdro_viz.views import line
from wdro_viz.views.page import Action, Aside, Section, control_key
from wdro_viz.visit.elements import Element, checks, element, event, group, notices, text, words
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit, link_to

MAX_LINK = 60_000  # the server refuses a request line much longer than this
_MAX_PUBLISHED_LINK = 8_000  # and many static hosts one longer than this
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PRIVATE = "Only this computer can open the app. Start it with wdro-viz --classroom to let others in."


def _is_private(site: Site) -> bool:
    return urlsplit(site.address).hostname in LOOPBACK and not site.is_published


@lru_cache(maxsize=4)  # a class's is drawn after every vote
def qr_code(link: str) -> Element | None:
    import segno

    try:
        picture = segno.make(link, error="l", micro=False).png_data_uri(scale=8, border=4)
    except segno.DataOverflowError:
        return text("qr", "This link holds too many points for a QR code. The link itself works.")
    return words("qr", rich('<img alt="QR code of the link" src="{picture}">', picture=picture), "qr")


def invitation(site: Site) -> Element | None:
    """How the audience gets in."""
    if not site.address:
        return None
    if _is_private(site):
        return text("invitation", _PRIVATE, "invitation")
    return group("invitation", qr_code(site.address), text("address", site.address, "plain"))


def _hideable(section: Section) -> dict[str, str]:
    controls = (control for control in section.controls + section.more if not isinstance(control, Aside))
    labels = {control_key(c): c.label if isinstance(c, Action) else KINDS[c].label for c in controls}
    return {"all": "All controls", "menu": "The page menu"} | labels


def share(visit: Visit, site: Site, _page: str, section: Section) -> list[Element | None]:
    shared = visit.scenario.unchecked(hide=visit.share_hide)
    link = site.address + link_to(visit.page, shared, site, in_full=True)
    warnings = {
        "Your uploaded data cannot travel with the link. Whoever opens it must load the table too.": shared.tables,
        "Your uploaded lesson cannot travel with the link. Serve or publish it with --lesson FILE.": shared.lesson
        == "own",
        "This link is too long to open. Use fewer points of your own, or share them as a file.": len(link)
        > (_MAX_PUBLISHED_LINK if site.is_published else MAX_LINK),
    }
    hidden = checks(
        "hide", "Hide, for embedding in a course page", _hideable(section), shared.hide, event("share-hide")
    )
    details = group(
        "stack",
        element("code", "link", text=link, label="link"),
        notices([warning for warning, applies in warnings.items() if applies]),
        text("private", _PRIVATE) if _is_private(site) else None,
        hidden,
    )
    # The same view without the defaults, which never change: the full link would not scan from a projector.
    return [group("halves", qr_code(site.address + link_to(visit.page, shared, site)), details)]


def python(visit: Visit, site: Site, page: str, section: Section) -> list[Element | None]:
    return [
        element("code", "code", text=python_code(page, section, visit.scenario, site.progress), label="code")
    ]


def _without_tables(s: Scenario, section: Section) -> tuple[Scenario, list[str]]:
    """The nearest settings that a lesson can hold, and a warning if they do not give the same view."""
    bare = s.unchecked(**dict.fromkeys(s.tables))
    bare = replace(bare.following(s), radius=s.radius, multiplier=s.multiplier)
    if not s.tables or ("column" in section.settings and not s.uses_column):
        return s.unchecked(**dict.fromkeys(s.tables)), []
    kind = KINDS["points"]
    if "points" in section.settings and isinstance(kind, Numbers) and line.sample_size(s) <= kind.most:
        classes, (low, high), theta = line.values_by_class(s), line.support_of(s), line.theta_of(s)
        points = {"points": classes[1].tolist(), "negatives": classes[-1].tolist()}
        warning = "The step holds your column as points. Any convergence curve will draw from a built-in population."
        return bare.changed(**points, low=low, high=high, theta=theta, column=DEFAULT.column), [warning]
    return bare, ["A lesson cannot hold your table, so this step will show built-in data in its place."]


def lesson_step(visit: Visit, _site: Site, page: str, section: Section) -> list[Element | None]:
    scenario, warnings = _without_tables(visit.scenario, section)
    how = "Paste this at the end of a lesson file, and fill in the words. The Lessons page has a file to start from."
    step = element("code", "code", text=step_as_toml(page, section, scenario), label="step")
    return [text("how", how, "plain"), notices(warnings), step]
