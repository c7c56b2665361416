"""What a host tells a visit about the place where it runs."""

import time
from dataclasses import dataclass, field

from wdro_viz.core.types import Progress, ignore_progress
from wdro_viz.lessons import Lesson
from wdro_viz.visit.files import Shelf
from wdro_viz.visit.room import Room


@dataclass(frozen=True)
class Site:
    address: str = "http://localhost:8501/"  # of the home page, as others should open it; or unknown
    served_lesson: Lesson | None = None
    max_upload: int = 200_000_000  # bytes
    shelf: Shelf = field(default_factory=Shelf)
    progress: Progress = ignore_progress
    is_published: bool = False  # as static files: each page is a folder, and Python runs in the browser
    room: Room | None = None  # with --classroom
    is_teacher: bool = False
    asked_at: float = field(default_factory=time.monotonic)  # a host makes one of these for each request

    def holds_back(self, lesson: str) -> bool:
        """The lesson that is being given holds its answers, so only the teacher can open it."""
        sitting = self.room and not self.is_teacher and self.room.sitting
        return bool(sitting and sitting.key == lesson != "own")
