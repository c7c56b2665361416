"""The panels of any page, from Python."""

from typing import Any

from wdro_viz.scenario import DEFAULT, KINDS, Scenario
from wdro_viz.settings.presentation import PRESENTATION
from wdro_viz.topics import TITLES, load_page
from wdro_viz.views.page import Scene


def view(page: str, **settings: Any) -> Scene:
    """The panels and facts of a page, for settings named as in a link. One that has no effect is an error."""
    if page not in TITLES:
        raise ValueError(f"There is no page {page!r}. Choose from {', '.join(TITLES)}.")
    sections = {section.key: section for section in load_page(page).sections}
    scenario = DEFAULT.changed(**settings)
    if scenario.section and scenario.section not in sections:
        raise ValueError(
            f"The page {page} has no section {scenario.section!r}. Choose from {', '.join(sections)}."
        )
    section, read = load_page(page).section(scenario.section), set()

    class Watched(Scenario):
        def __getattribute__(self, name: str) -> Any:
            read.add(name)
            return super().__getattribute__(name)

    scene = section.scene(Watched(**vars(scenario)))
    for name in settings:
        is_idle = name not in read or (name in section.settings and not KINDS[name].when(scenario))
        if is_idle and name not in PRESENTATION and getattr(scenario, name) != getattr(DEFAULT, name):
            offered = ", ".join(name for name in section.settings if KINDS[name].when(scenario))
            raise ValueError(f"{name} has no effect on this view. Leave it out, or use one of {offered}.")
    return scene
