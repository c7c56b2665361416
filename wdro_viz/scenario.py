"""One frozen, validated value for all settings, and its link form."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from wdro_viz.settings.kinds import Kind, Upload
from wdro_viz.settings.line import LineSettings
from wdro_viz.settings.presentation import PresentationSettings
from wdro_viz.settings.tables import Table
from wdro_viz.topics.adversary.settings import AdversarySettings
from wdro_viz.topics.balls.settings import BallSettings
from wdro_viz.topics.decisions.settings import DecisionSettings
from wdro_viz.topics.distance.settings import DistanceSettings
from wdro_viz.topics.dual.settings import DualSettings
from wdro_viz.topics.guarantees.settings import GuaranteeSettings
from wdro_viz.topics.learning.settings import LearningSettings
from wdro_viz.topics.networks.settings import NetworkSettings
from wdro_viz.topics.shift.settings import ShiftSettings

LINK_VERSION = "1"
_ALWAYS_IN_LINK = ("loss", "radius", "n", "order", "seed")


@dataclass(frozen=True)
class Scenario(
    PresentationSettings,
    BallSettings,
    ShiftSettings,
    GuaranteeSettings,
    DecisionSettings,
    NetworkSettings,
    LearningSettings,
    AdversarySettings,
    DualSettings,
    DistanceSettings,
    LineSettings,
):
    @property
    def tables(self) -> dict[str, Table]:
        """The tables that are loaded, by setting."""
        return {name: table for name in KINDS if name not in LINKED and (table := getattr(self, name))}

    def changed(self, /, **values: Any) -> "Scenario":
        """A copy with these values checked and put in. A bad one raises ValueError."""
        return self.unchecked(**{name: _read(name, raw) for name, raw in values.items()})

    def unchecked(self, /, **values: Any) -> "Scenario":
        """As `dataclasses.replace`, which over so many fields would take a tenth of an answer's time."""
        made = object.__new__(type(self))  # so that `wv.view` still sees what is read from the copy
        vars(made).update(vars(self), **values)
        return made

    def following(self, before: "Scenario") -> "Scenario":
        """This scenario as the user's next after `before`, without the settings that belonged to what changed.

        A first table changes nothing, so that loading it again completes the view of a link.
        """
        changed = {name for name in KINDS if getattr(self, name) != getattr(before, name)}
        changed -= self.tables.keys() - before.tables.keys()
        orphans = (name for name, kind in KINDS.items() if changed.intersection(kind.belongs_to))
        return self.unchecked(**{name: getattr(DEFAULT, name) for name in orphans if name not in changed})

    def to_link(self, in_full: bool = False) -> dict[str, str]:
        """Link parameters: the main five and whatever differs from its default, or every setting."""
        spelled = {
            name: kind.spell(getattr(self, name))
            for name, kind in LINKED.items()
            if in_full or name in _ALWAYS_IN_LINK or getattr(self, name) != getattr(DEFAULT, name)
        }
        return {"v": LINK_VERSION} | spelled if in_full else spelled

    def with_link(self, parameters: Mapping[str, Any]) -> tuple["Scenario", list[str]]:
        """A link's settings, keeping only this scenario's tables; and why any fell back to its default."""
        values: dict[str, Any] = dict(self.tables)
        faults = []
        if parameters.get("v", LINK_VERSION) != LINK_VERSION:
            faults.append("It was made by another version, so some settings may be missing.")
        for name in LINKED:
            if name in parameters:
                try:
                    values[name] = _read(name, parameters[name])
                except ValueError as error:
                    faults.append(str(error))
        return DEFAULT.unchecked(**values), faults


KINDS: dict[str, Kind] = {field.name: field.metadata["kind"] for field in fields(Scenario)}
LINKED = {name: kind for name, kind in KINDS.items() if not isinstance(kind, Upload)}
DEFAULT = Scenario()

if sum(len(fields(base)) for base in Scenario.__bases__) != len(KINDS):
    raise TypeError(
        "Two pages define a setting of the same name, so one would replace the other. Rename the new one."
    )


def _read(name: str, raw: Any) -> Any:
    if name not in KINDS:
        raise ValueError(f"There is no setting “{name[:40]}”.")
    try:
        return KINDS[name].read(raw)
    except ValueError as error:
        raise ValueError(f"{KINDS[name].label} ({name}) {error}.") from None
