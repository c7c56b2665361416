"""The panels of any page from Python, and the Python for any view."""

from typing import Any

from wdro_viz.core.types import Progress
from wdro_viz.figures.chart import Chart
from wdro_viz.scenario import DEFAULT, KINDS, Scenario
from wdro_viz.settings.presentation import PRESENTATION
from wdro_viz.topics import STARTS, TITLES, load_page
from wdro_viz.views.page import Scene, Section
from wdro_viz.views.snippets import literal


def _watched(scenario: Scenario) -> tuple[Scenario, set[str]]:
    """A copy of the scenario, and the set of the names that have been read from it."""
    read: set[str] = set()

    class Watched(Scenario):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    return Watched(**vars(scenario)), read


def _changed(page: str, scenario: Scenario) -> list[str]:
    start = DEFAULT.changed(**STARTS.get(page, {}))
    return [
        name for name in KINDS if name not in PRESENTATION and getattr(scenario, name) != getattr(start, name)
    ]


def _has_effect(name: str, read: set[str], section: Section, scenario: Scenario) -> bool:
    return name in read and (name not in section.settings or KINDS[name].when(scenario))


def view(page: str, **settings: Any) -> Scene:
    """Compute any page, as the app would draw it.

    Args:
        page: The page's name in a link, such as "learning".
        settings: Named as in a link. One that has no effect is an error. `table` and `target_table` take a
            DataFrame, or a pair of it and a dict that gives some columns the role "feature", "label" or
            "unused".

    Returns:
        A `Scene`, with `panels` and the numbers behind them, `facts`, by name.

    Example:
        >>> import wdro_viz as wv
        >>> scene = wv.view("dual", loss="hinge", radius=0)
        >>> scene.facts["added_risk"]
        0.0
    """
    if not isinstance(page, str) or page not in TITLES:
        raise ValueError(f"There is no page {page!r}. Choose from {', '.join(TITLES)}.")
    keys, scenario = (
        [section.key for section in load_page(page).sections],
        DEFAULT.changed(**STARTS.get(page, {}) | settings),
    )
    if scenario.section and scenario.section not in keys:
        raise ValueError(
            f"The page {page} has no section {scenario.section!r}. Choose from {', '.join(keys)}."
        )
    section, (watched, read) = load_page(page).section(scenario.section), _watched(scenario)
    scene = section.scene(watched)
    for name in _changed(page, scenario):
        if not _has_effect(name, read, section, scenario):
            offered = ", ".join(name for name in section.settings if KINDS[name].when(scenario))
            raise ValueError(f"{name} has no effect on this view. Leave it out, or use one of {offered}.")
    return scene


def _view_code(page: str, section: Section, scenario: Scenario, progress: Progress) -> str:
    """A call of `view` for the main chart, or for another if words stand in its place. Empty if there is none."""
    watched, read = _watched(scenario)
    panels: dict[str, Any] = {}
    for part in section.parts:
        if section.main_panel not in panels:
            panels.update(part(watched, progress).panels)
    charts = [name for name in (section.main_panel, *section.panels()) if isinstance(panels.get(name), Chart)]
    values = {
        name: getattr(scenario, name)
        for name in _changed(page, scenario)
        if _has_effect(name, read, section, scenario)
    }
    settings = "".join(
        f", {name}={value.setting_code() if name in scenario.tables else literal(value)}"
        for name, value in values.items()
    )
    return f"wv.view({page!r}, section={section.key!r}{settings}).panels[{charts[0]!r}]" if charts else ""


def python_code(page: str, section: Section, scenario: Scenario, progress: Progress) -> str:
    """Python that computes the view's numbers and draws its main chart."""
    numbers = section.snippet(scenario)
    chart = section.chart_code or _view_code(page, section, scenario, progress)
    return numbers + f"\nchart = {chart}\nchart.show()\n" * bool(chart)
