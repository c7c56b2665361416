"""What a page is made of. A page is data and pure functions; a host draws it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from markupsafe import Markup

from wdro_viz.core.types import Array, Progress, ignore_progress
from wdro_viz.figures.chart import Chart
from wdro_viz.scenario import DEFAULT, KINDS, Scenario
from wdro_viz.settings.kinds import Slider
from wdro_viz.text import rich


@dataclass(frozen=True)
class Words:
    """A panel of text. A headline gives the finding, a note reads the picture, and a card is a boxed sheet."""

    html: Markup
    style: Literal["headline", "note", "sheet", "card", "fault", "absent"] = "note"


ABSENT = Words(Markup(), "absent")  # it gives up its space


def stat(words: str, template: str, **values: Any) -> Markup:
    """A formula or number after its name. The rest is as in `rich`."""
    return rich("{words}: {body}", words=words, body=rich(template, **values))


def headline(finding: Markup, *stats: Markup) -> Words:
    """One plain sentence with the live numbers, over the formulas in smaller type."""
    formulas = Markup(" ").join(rich("<span>{each}</span>", each=each) for each in stats if each)
    template = '<p class="wv-finding">{finding}</p> <p class="wv-formulas">{formulas}</p>'
    return Words(rich(template, finding=finding, formulas=formulas), "headline")


def note(*sentences: Markup | str) -> Words:
    """What to notice. Keep it to two lines, about 260 characters."""
    return Words(Markup(" ").join(filter(None, sentences)))


Panels = Mapping[str, Chart | Words]


@dataclass(frozen=True)
class Scene:
    """Panels by name, and the numbers behind them for lessons, snippets and tests."""

    panels: Panels
    facts: Mapping[str, Any] = field(default_factory=dict)


# Computes some of a section's panels. A ValueError is shown in their place.
Part = Callable[[Scenario, Progress], Scene]


@dataclass(frozen=True)
class Gradual:
    """A slow part, with drafts of its panels to show meanwhile. A draft is true, and says what it lacks."""

    finished: Part
    drafts: Callable[[Scenario, Progress], Iterator[Panels]]  # they leave the part's long work in the cache

    def __call__(self, scenario: Scenario, progress: Progress) -> Scene:
        return self.finished(scenario, progress)


@dataclass(frozen=True)
class Row:
    """Panels side by side. Rows share the spare height by `height`; 0 is as tall as its text."""

    panels: tuple[str, ...]
    height: float = 1
    widths: tuple[float, ...] = ()
    # "stacked" puts the second and third panels one above the other, and "slim" is as tall as one bar.
    shape: Literal["", "stacked", "slim"] = ""
    is_detail: bool = False  # shown on request, or when a lesson names one of its panels
    is_spare: bool = False  # left out in talk mode, where the leading pictures need its room


HEADLINE, NOTE = Row(("headline",), height=0), Row(("note",), height=0)


@dataclass(frozen=True)
class Action:
    """A button."""

    key: str
    label: str
    apply: Callable[[Scenario, Progress], Scenario]
    when: Callable[[Scenario], bool] = lambda _scenario: True


@dataclass(frozen=True)
class Aside:
    """Small print among the controls. It is hidden along with the setting that it explains."""

    key: str
    text: Callable[[Scenario], Markup]


Control = str | Action | Aside  # a string names a setting


def control_key(control: Control) -> str:
    return control if isinstance(control, str) else control.key


@dataclass(frozen=True)
class Gesture:
    """What the user did to a `draggable` trace. x and y are in the chart's units."""

    action: Literal["move", "add", "remove"]
    group: str
    index: int  # of the marker; −1 when adding
    x: float
    y: float
    start: tuple[float, float] = (0.0, 0.0)  # where the marker was
    aim: float = 0.0  # how far off in x a hand may be; 0 for an exact move

    def grabbed(self, places: Array) -> int | None:
        """Which of `places`, of shape (k, 1) or (k, 2), the marker stood for.

        Indices shift as points come and go, and a quick hand is ahead of the picture. Places do not.
        """
        distances = np.abs(places - self.start[: places.shape[1]]).max(axis=1)
        return int(distances.argmin()) if distances.size else None


@dataclass(frozen=True)
class Presets:
    """What a published site offers of a section that needs POT, which cannot run in a browser."""

    settings: tuple[Mapping[str, Any], ...]  # each is solved when the site is published
    fixed: tuple[str, ...]  # the keys of the controls that would lead elsewhere
    words: str  # says what needs the full app

    def restored(self, scenario: Scenario) -> Scenario:
        return scenario.changed(**{name: getattr(DEFAULT, name) for name in self.fixed if name in KINDS})


@dataclass(frozen=True)
class Section:
    """One screenful: it fits 1280x720 without scrolling."""

    key: str
    title: str
    rows: tuple[Row, ...]
    # The first part is quick and is drawn at once. Later ones may be slow, and show progress.
    parts: tuple[Part, ...]
    controls: tuple[Control, ...]
    # Python that sets variables named after facts to the same values, through the public interface.
    snippet: Callable[[Scenario], str]
    # An expression for the main chart in the snippet's variables. Without one, the code calls `wv.view` for it.
    chart_code: str = ""
    more: tuple[Control, ...] = ()  # folded away under "More"
    sweeps: tuple[str, ...] = ()  # sliders whose drag the first part follows frame by frame
    sweeps_apart: bool = False  # whether frames need no cached long work, so that a worker can make them
    # Stops for sliders whose range depends on the scenario, and the value in effect where it may differ.
    stops: Mapping[str, Callable[[Scenario], Sequence[float]]] = field(default_factory=dict)
    values_in_effect: Mapping[str, Callable[[Scenario], float]] = field(default_factory=dict)
    on_gesture: Callable[[Scenario, Gesture], Scenario] | None = None
    preview: Callable[[Scenario], Panels] | None = None  # fills an empty board while a slow first part runs
    on_table: Callable[[Scenario, Progress], Scenario] | None = (
        None  # suits the settings to a table just loaded
    )
    lead: str = ""  # the panel of the leading picture, if it is not the first chart
    under: str = ""  # the section whose tab opens this one's
    presets: Presets | None = None

    @property
    def settings(self) -> tuple[str, ...]:
        """The settings that have a control here."""
        return tuple(control for control in self.controls + self.more if isinstance(control, str))

    @property
    def main_panel(self) -> str:
        return self.lead or next(row for row in self.rows if row.height).panels[0]

    def panels(self, with_details: bool = True) -> tuple[str, ...]:
        return tuple(name for row in self.rows if with_details or not row.is_detail for name in row.panels)

    def stops_of(self, name: str, scenario: Scenario) -> Sequence[float]:
        kind = KINDS[name]
        assert isinstance(kind, Slider)
        return self.stops[name](scenario) if name in self.stops else kind.stops

    def as_published(self) -> "Section":
        """Without the controls that need POT. A link may still have set them, hence the button."""
        if (presets := self.presets) is None:
            return self
        back = Action(
            "preset",
            "Back to the preset",
            lambda s, _: presets.restored(s),
            lambda s: s != presets.restored(s),
        )
        controls, more, sweeps = (
            tuple(each for each in offered if control_key(each) not in presets.fixed)
            for offered in (self.controls, self.more, self.sweeps)
        )
        limit = Aside("presets", lambda _: rich("{words}", words=presets.words))
        return replace(
            self, controls=(*controls, back, limit), more=more, sweeps=tuple(map(control_key, sweeps))
        )

    def scene(self, scenario: Scenario, progress: Progress = ignore_progress) -> Scene:
        """Every part at once."""
        scenes = [part(scenario, progress) for part in self.parts]
        return Scene(
            {name: panel for scene in scenes for name, panel in scene.panels.items()},
            {name: fact for scene in scenes for name, fact in scene.facts.items()},
        )


@dataclass(frozen=True)
class Page:
    question: str
    sections: tuple[Section, ...]  # in the order of their tabs
    unnamed: str = ""  # the section that a link or a lesson step means when it names none, if not the first

    def section(self, key: str) -> Section:
        """The section with this key, or else the one that needs no name."""
        keyed = {section.key: section for section in self.sections}
        return keyed.get(key) or keyed.get(self.unnamed, self.sections[0])
