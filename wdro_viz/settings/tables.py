"""A visitor's own table, and how it was read. It stays in their visit and never enters a link."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

if TYPE_CHECKING:
    from wdro_viz.core.tables import Roles

PASTED = "pasted.tsv"
_MOST_CLASSES_LISTED = 200


@dataclass(frozen=True)
class File:
    """A file that the visitor's browser holds, and sends when it is asked to."""

    key: str
    name: str  # empty for pasted text
    size: int


@dataclass(frozen=True)
class Reading:
    """Enough to read a table again: its file, the options of `read_table`, and corrected roles."""

    file: File
    options: tuple[tuple[str, Any], ...] = ()
    roles: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Table:
    content_digest: str
    reading: Reading
    frame: Any = field(compare=False, repr=False)  # a pandas DataFrame
    _latest: dict[str, tuple[str, Any]] = field(default_factory=dict, compare=False, repr=False, init=False)

    @property
    def name(self) -> str:
        return self.reading.file.name or PASTED

    @property
    def origin(self) -> tuple[File, str | None]:
        """The file and its sheet, which a correction leaves as they are."""
        return self.reading.file, self.frame.attrs.get("sheet")

    @cached_property
    def digest(self) -> str:
        """Names all that results depend on, so that equal tables share them."""
        described = self.content_digest, self.name, self.reading.options, self.reading.roles
        return hashlib.sha256(repr(described).encode()).hexdigest()

    @cached_property
    def roles(self) -> "Roles":
        from wdro_viz.core.tables import column_roles

        # A correction in the dialog outlives its column when the header line or the separator changes.
        return column_roles(
            self.frame, {name: role for name, role in self.reading.roles if name in self.frame}
        )

    def latest(self, purpose: str, choice: Any, compute: Callable[[], Any]) -> Any:
        """`compute()`, kept until the choice changes. It may be too large for the shared cache."""
        kept = self._latest.get(purpose)
        if kept is None or kept[0] != repr(choice):
            self._latest[purpose] = kept = repr(choice), compute()
        return kept[1]

    def classes(self, label: str) -> Mapping[str, str]:
        """A column's classes as a menu's options, with the usual positive class last."""
        from wdro_viz.core.tables import label_classes

        names = self.latest(
            "classes", label, lambda: label_classes(self.frame, label)[-_MOST_CLASSES_LISTED:]
        )
        return {name: name for name in names}

    def code(self) -> str:
        """Python that reads the same table."""
        options = "".join(f", {name}={value!r}" for name, value in self.reading.options)
        return f"wv.read_table({self.name!r}{options})"

    def setting_code(self) -> str:
        """Python for this table as a setting of `wv.view`."""
        return f"({self.code()}, {dict(self.reading.roles)})" if self.reading.roles else self.code()

    @classmethod
    def of(cls, frame: Any, roles: Mapping[str, str] | None = None) -> "Table":
        """A DataFrame that comes from Python, with any corrections to its columns' roles."""
        from pandas.util import hash_pandas_object

        from wdro_viz.core.tables.roles import Role

        roles, frame = roles or {}, frame.rename(columns=str)
        if frame.columns.empty:
            raise ValueError("has no columns")
        if not isinstance(roles, Mapping) or any(role not in get_args(Role) for role in roles.values()):
            raise ValueError('takes its roles as a dict from columns to "feature", "label" or "unused"')
        if missing := [name for name in roles if str(name) not in frame]:
            raise ValueError(f"has no column {missing[0]!r} to give a role to")
        try:
            rows = hash_pandas_object(frame)
        except TypeError:  # cells such as lists
            rows = hash_pandas_object(frame.map(repr))
        content = hashlib.sha256(repr(list(frame)).encode() + rows.to_numpy().tobytes())
        named = tuple(sorted((str(name), role) for name, role in roles.items()))
        return cls(content.hexdigest(), Reading(File("", "", 0), roles=named), frame)
