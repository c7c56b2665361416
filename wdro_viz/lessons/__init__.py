"""Lessons are TOML files; docs/lesson-files.md has the format. The built-in ones lie beside this module."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from wdro_viz.lessons.model import Lesson, Step, check_numbers, step_as_toml
from wdro_viz.lessons.reader import MAX_BYTES, read_lesson

BUILT_IN = ("tour", "talk", "class", "decisions", "networks", "exercises")
FOLDER = Path(__file__).parent

__all__ = [
    "BUILT_IN",
    "FOLDER",
    "MAX_BYTES",
    "Lesson",
    "Step",
    "built_in",
    "check_numbers",
    "glossary",
    "read_lesson",
    "step_as_toml",
]


@cache
def built_in(key: str) -> Lesson:
    return read_lesson((FOLDER / f"{key}.toml").read_bytes())


@cache
def glossary() -> list[dict[str, Any]]:
    """Each entry has a "term", its "meaning", and the "phrases" that open it wherever they are written."""
    entries = tomllib.loads((FOLDER / "glossary.toml").read_text(encoding="utf-8"))
    return [{"term": term, **entry} for term, entry in entries.items()]
