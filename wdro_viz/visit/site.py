"""What a host tells a visit about the place where it runs."""

from dataclasses import dataclass, field

from wdro_viz.core.types import Progress, ignore_progress
from wdro_viz.lessons import Lesson
from wdro_viz.visit.files import Shelf


@dataclass(frozen=True)
class Site:
    address: str = "http://localhost:8501/"  # of the home page, as others should open it; or unknown
    served_lesson: Lesson | None = None
    max_upload: int = 200_000_000  # bytes
    shelf: Shelf = field(default_factory=Shelf)
    progress: Progress = ignore_progress
    is_published: bool = False  # as static files: each page is a folder, and Python runs in the browser
