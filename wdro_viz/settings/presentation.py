"""Settings for what is shown, as opposed to what is computed."""

from dataclasses import dataclass, fields

from wdro_viz.settings.kinds import Flag, Names, Number, Text, setting

MAX_STEPS = 200


@dataclass(frozen=True)
class PresentationSettings:
    section: str = setting("", Text("Section", longest=40))
    talk: bool = setting(False, Flag("Talk mode"))
    details: bool = setting(False, Flag("Show the details"))
    hide: tuple[str, ...] = setting((), Names("Controls to hide", most=100))
    lesson: str = setting("", Text("Lesson", longest=40))
    step: int = setting(1, Number("Step", 1, MAX_STEPS, whole=True))
    revealed: bool = setting(False, Flag("Answer shown"))


PRESENTATION = tuple(field.name for field in fields(PresentationSettings))
