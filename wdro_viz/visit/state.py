"""All that one visitor has set, as one value, and the snapshot of it that their browser keeps."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from wdro_viz.lessons import BUILT_IN, Lesson, Step, built_in
from wdro_viz.scenario import DEFAULT, Scenario
from wdro_viz.settings.tables import File, Reading
from wdro_viz.topics import OPENINGS, STARTS, TITLES, load_page
from wdro_viz.views.page import Section
from wdro_viz.visit.files import Shelf
from wdro_viz.visit.site import Site

HOME, LESSONS = "explore", "lessons"
MENU = TITLES | {LESSONS: "Lessons"}
HAD_TABLE = "upload"  # a link parameter that lets a reload say what is missing


@dataclass(frozen=True)
class Visit:
    page: str = HOME
    scenario: Scenario = DEFAULT
    # Text that a box could not take, by setting, with the reason. It stays in its box.
    rejected: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    notices: tuple[str, ...] = ()  # shown until the next event
    more: bool = False  # whether the further controls are unfolded
    dialog: str = ""  # "share", "python", "step", "class", or the setting of a table
    share_hide: tuple[str, ...] = ()
    draft: Reading | None = None  # the table in the dialog
    own_lesson: File | None = None
    before_lesson: Scenario = DEFAULT  # the visitor's own settings and tables, given back after a lesson
    bookmarks: Mapping[str, int] = field(default_factory=dict)  # lesson: the step at which it was left
    answers: Mapping[str, str] = field(default_factory=dict)  # "lesson/step": a choice's number, or a guess
    # Each answer as it stood at its first reveal. Going back to change one does not change the score.
    marked: Mapping[str, str] = field(default_factory=dict)
    student: str = ""  # the name for the answer sheet
    is_presenting: bool = False  # whether the phones of a class follow this visit, if it is the teacher's

    @property
    def own_scenario(self) -> Scenario:
        return self.before_lesson if self.scenario.lesson else self.scenario

    @property
    def readings(self) -> list[Reading]:
        tables = [*self.scenario.tables.values(), *self.before_lesson.tables.values()]
        return [table.reading for table in tables] + ([self.draft] if self.draft else [])

    def with_notice(self, notice: str) -> "Visit":
        return replace(self, notices=(*self.notices, notice))

    def starting_from(self, settings: Scenario) -> "Visit":
        """Replace the settings, but not how the app is shown."""
        scenario = replace(settings, talk=self.scenario.talk, hide=self.scenario.hide)
        return replace(self, scenario=scenario, rejected={})


def find_lesson(key: str, visit: Visit, site: Site) -> Lesson | None:
    if site.holds_back(key):
        return None
    if key in BUILT_IN:
        return built_in(key)
    if key == "own" and visit.own_lesson:
        return site.shelf.lesson(visit.own_lesson)
    if key == "own" and site.is_teacher and site.room and site.room.sitting and site.room.sitting.key == key:
        return site.room.sitting.lesson  # a reload has lost the file
    return site.served_lesson if key == "file" else None


def step_of(visit: Visit, site: Site) -> Step | None:
    """The step that is open, if a lesson is."""
    lesson = find_lesson(visit.scenario.lesson, visit, site)
    return lesson.steps[min(visit.scenario.step, len(lesson.steps)) - 1] if lesson else None


def view_of(visit: Visit, site: Site) -> tuple[str, Section] | None:
    """The page and the section whose panels are on show. The list of lessons and a step of words have none."""
    step = step_of(visit, site)
    page = step.page if step else visit.page
    if page in ("", LESSONS):
        return None
    section = step.view if step else load_page(page).section(visit.scenario.section)
    return page, section.as_published() if site.is_published else section


def view_name(visit: Visit, site: Site) -> str:
    """Changes whenever the panels become other panels, so that a late gesture is not taken for one on these."""
    view, scenario = view_of(visit, site), visit.scenario
    return f"{f'{view[0]}/{view[1].key}' if view else LESSONS}/{scenario.lesson}/{scenario.step}"


def opened(page: str, scenario: Scenario, leaving: str = "") -> Scenario:
    """The settings with which the menu opens a page. A page's start comes and goes with it, unless it is changed."""

    def holds(values: Mapping[str, Any]) -> bool:
        return all(getattr(scenario, name) == value for name, value in values.items())

    if holds(left := STARTS.get(leaving, {})):
        scenario = scenario.changed(**{name: getattr(DEFAULT, name) for name in left})
    if holds({name: getattr(DEFAULT, name) for name in STARTS.get(page, {})}):
        scenario = scenario.changed(**STARTS.get(page, {}))
    return scenario.changed(section=OPENINGS.get(page, ""), details=False)


def path_of(page: str, site: Site) -> str:
    return "" if page == HOME else page + "/" * site.is_published


def link_to(page: str, scenario: Scenario, site: Site, in_full: bool = False) -> str:
    """The address of a view, relative to the home page."""
    parameters = scenario.to_link(in_full) | ({HAD_TABLE: "1"} if scenario.tables else {})
    return f"{path_of(page, site)}?{urlencode(parameters, safe=',')}"


def _packed(value: Any) -> Any:
    if isinstance(value, Scenario):
        return {
            "link": value.to_link(),
            "tables": {name: asdict(t.reading) for name, t in value.tables.items()},
        }
    return asdict(value) if isinstance(value, File | Reading) else value


def snapshot(visit: Visit) -> dict[str, Any]:
    """The visit as JSON data. Files go by reference."""
    return {name: _packed(value) for name, value in vars(visit).items()}


def _reading(packed: Mapping[str, Any]) -> Reading:
    return Reading(
        File(**packed["file"]), tuple(map(tuple, packed["options"])), tuple(map(tuple, packed["roles"]))
    )


def _scenario(packed: Mapping[str, Any], shelf: Shelf) -> Scenario:
    tables = {name: shelf.table(_reading(reading)) for name, reading in packed["tables"].items()}
    return DEFAULT.changed(**tables).with_link(packed["link"])[0]


def restore(packed: Mapping[str, Any], shelf: Shelf) -> Visit:
    """The visit of a snapshot. Raises `Missing` if the shelf lacks one of its tables."""
    rebuilt = {
        "scenario": _scenario(packed["scenario"], shelf),
        "before_lesson": _scenario(packed["before_lesson"], shelf),
        "rejected": {name: tuple(entry) for name, entry in packed["rejected"].items()},
        "notices": tuple(packed["notices"]),
        "share_hide": tuple(packed["share_hide"]),
        "draft": packed["draft"] and _reading(packed["draft"]),
        "own_lesson": packed["own_lesson"] and File(**packed["own_lesson"]),
    }
    return Visit(**{**packed, **rebuilt})
