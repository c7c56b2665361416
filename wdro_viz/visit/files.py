"""The files that a visit uses. The browser keeps them, and sends one in pieces when the shelf lacks it."""

import base64
import hashlib
import threading
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from wdro_viz.lessons import Lesson, read_lesson
from wdro_viz.settings.tables import File, Reading, Table


class Missing(Exception):
    """The browser must send this file, from `offset` on."""

    def __init__(self, file: File, offset: int) -> None:
        super().__init__(file, offset)
        self.file, self.offset = file, offset


class Shelf:
    """One visitor's files, and what was read from them. Anything on it can be dropped and asked for again."""

    def __init__(self) -> None:
        self._contents: dict[str, bytearray] = {}
        self._read: dict[Any, Any] = {}
        self._lock = threading.RLock()  # a run that has been superseded may still be reading

    def receive(self, piece: Mapping[str, Any]) -> None:
        with self._lock:
            content = self._contents.setdefault(piece["key"], bytearray())
            if len(content) == piece["offset"]:
                content += base64.b64decode(piece["bytes"])

    def content(self, file: File) -> bytes:
        content = self._contents.get(file.key, b"")
        if len(content) < file.size:
            raise Missing(file, len(content))
        return bytes(content)

    def once(self, key: tuple[Any, ...], read: Callable[[], Any]) -> Any:
        """What `read` gives or raises, kept for as long as the file or reading that `key` starts with."""
        with self._lock:
            if key not in self._read:
                try:
                    self._read[key] = read()
                except ValueError as error:
                    self._read[key] = error
            found = self._read[key]
        if isinstance(found, ValueError):
            raise found.with_traceback(None)
        return found

    def lesson(self, file: File) -> Lesson:
        lesson: Lesson = self.once((file, "lesson"), lambda: read_lesson(self.content(file)))
        return lesson

    def table(self, reading: Reading) -> Table:
        def parse() -> Table:
            from wdro_viz.core.tables import parse_table

            content = self.content(reading.file)
            frame = parse_table(content, reading.file.name, **dict(reading.options))
            return Table(hashlib.sha256(content).hexdigest(), reading, frame)

        parsed = self.once((replace(reading, roles=()), "frame"), parse)
        table: Table = self.once((reading, "table"), lambda: replace(parsed, reading=reading))
        return table

    def keep_only(self, used: Collection[File | Reading], unread: Collection[File]) -> None:
        """Drop everything but what was read for `used`, and the bytes of `unread`."""
        wanted = {*used, *(replace(each, roles=()) for each in used if isinstance(each, Reading))}
        keys = {file.key for file in unread}
        with self._lock:
            self._read = {key: found for key, found in self._read.items() if key[0] in wanted}
            self._contents = {key: content for key, content in self._contents.items() if key in keys}
