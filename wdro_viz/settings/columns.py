"""The menus with which a page chooses columns of the visitor's table."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wdro_viz.settings.kinds import Names, Pick, as_options, setting


def named_or_usual(wanted: str, offered: Collection[str], usual: str = "") -> str:
    """A setting may name a column or class of another table, as after a link is opened."""
    return wanted if wanted in offered else usual


def column_menu(
    label: str,
    options: Callable[[Any], Mapping[str, str]],
    chosen: Callable[[Any], str],
    when: Callable[[Any], bool],
    role: str = "",
    belongs_to: tuple[str, ...] = ("table",),
) -> Any:
    return setting(
        "", Pick(label, options=options, chosen=chosen, when=when, role=role, belongs_to=belongs_to)
    )


@dataclass(frozen=True)
class LearningColumns:
    """A label, the class that stands against the rest, and features: their menus, and the choices in effect."""

    settings: tuple[str, str, str]  # the names of those three
    tables: tuple[str, ...]  # the settings that load the tables
    when: Callable[[Any], bool]  # whether the page is using them
    usual_label: Callable[[Any], str]
    usable: Callable[[Any], Collection[str]]  # the columns that may be features if they hold numbers
    usual_features: Callable[[Any, str], Sequence[str]]  # given the label

    def label(self, s: Any) -> str:
        return named_or_usual(getattr(s, self.settings[0]), s.table.frame.columns) or self.usual_label(s)

    def _classes(self, s: Any) -> Mapping[str, str]:
        return s.table.classes(self.label(s))

    def positive(self, s: Any) -> str:
        classes = list(self._classes(s))
        return named_or_usual(getattr(s, self.settings[1]), classes, *classes[-1:])

    def _offered(self, s: Any) -> dict[str, str]:
        usable = set(self.usable(s)) - {self.label(s)}
        return as_options(name for name in s.table.roles.numeric if name in usable)

    def features(self, s: Any) -> tuple[str, ...]:
        offered = self._offered(s)
        named = tuple(name for name in dict.fromkeys(getattr(s, self.settings[2])) if name in offered)
        return named or tuple(name for name in self.usual_features(s, self.label(s)) if name in offered)

    def label_menu(self, words: str) -> Any:
        return column_menu(
            words, lambda s: as_options(s.table.frame.columns), self.label, self.when, "label", self.tables
        )

    def class_menu(self, words: str, when: Callable[[Any], bool]) -> Any:
        return column_menu(
            words, self._classes, self.positive, when, belongs_to=(*self.tables, self.settings[0])
        )

    def feature_menu(self, most: int = 1000) -> Any:
        return setting(
            (),
            Names(
                "Features",
                self._offered,
                self.features,
                most,
                when=self.when,
                role="features",
                belongs_to=self.tables,
            ),
        )
