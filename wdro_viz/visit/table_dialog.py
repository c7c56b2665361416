"""The dialog in which a table is previewed, and its reading corrected."""

from collections.abc import Mapping

from markupsafe import Markup

from wdro_viz.core.tables import MAX_CELLS, MAX_ROWS, NeedsOption
from wdro_viz.core.tables.workbook import is_workbook, sheet_names
from wdro_viz.scenario import KINDS
from wdro_viz.settings.kinds import as_options
from wdro_viz.settings.tables import Reading, Table
from wdro_viz.text import counted, rich
from wdro_viz.visit.elements import Element, button, element, event, group, menu, notices, text, words
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit, view_of
from wdro_viz.visit.table_events import drafted_table

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"}
_DECIMALS = {".": "Point, as in 1.5", ",": "Comma, as in 1,5"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
}
_ROLES = {"feature": "Feature", "label": "Label", "unused": "Not used"}
_USES = {"feature": "May be used", "unused": "Not used"}  # where nothing is predicted from features
_FIRST_ROWS, _LAST_ROWS = 4, 2
_FIRST_COLUMNS, _LAST_COLUMNS = 30, 10


def _sheets(draft: Reading, site: Site) -> list[str] | None:
    """A workbook's sheets, or None for text."""

    def read() -> list[str] | None:
        content = site.shelf.content(draft.file)
        return sheet_names(content) if is_workbook(content) else None

    sheets: list[str] | None = site.shelf.once((draft.file, "sheets"), read)
    return sheets


def _options(draft: Reading, table: Table | None, site: Site) -> Element:
    """Each box starts on what was worked out, and says what that was."""
    chosen, found = dict(draft.options), table.frame.attrs if table else {}

    def choice(name: str, label: str, options: Mapping[str, str]) -> Element:
        guess = None if name in chosen else options.get(found.get(name, ""))
        automatic = {"": f"Found: {guess}" if guess else "Work it out"}
        return menu(
            name, label, automatic | dict(options), chosen.get(name, ""), event("table-option", name=name)
        )

    def line(name: str, label: str, guess: int | None) -> Element:
        shown = {
            "value": str(chosen.get(name, "")),
            "placeholder": f"Found: {guess or 'none'}" if table else "",
        }
        return element(
            "box", name, label=label, form="number", event=event("table-option", name=name), **shown
        )

    sheets = _sheets(draft, site)
    return group(
        "options",
        choice("separator", "Separator", _SEPARATORS)
        if sheets is None
        else choice("sheet", "Sheet", as_options(sheets)),
        choice("decimal", "Decimal mark", _DECIMALS),
        line("header", "Header line (0 for none)", found.get("header_line")),
        line("last_line", "Last line", found.get("last_line")),
        choice("encoding", "Encoding", _ENCODINGS) if sheets is None and draft.file.name else None,
    )


def _roles_offered(visit: Visit, site: Site) -> Mapping[str, str]:
    view = view_of(visit, site)
    return _USES if view and not any(KINDS[name].role for name in view[1].settings) else _ROLES


def _column(table: Table, name: str, offered: Mapping[str, str]) -> Element:
    column, roles = table.frame[name], table.roles
    is_long = len(column) > _FIRST_ROWS + _LAST_ROWS
    entries = [*column.iloc[:_FIRST_ROWS], "⋮", *column.iloc[-_LAST_ROWS:]] if is_long else list(column)
    cells = (f"{entry:.10g}" if isinstance(entry, float) else str(entry)[:40] for entry in entries)
    values = Markup().join(
        rich("<div>{x}</div>", x="" if cell in ("nan", "<NA>") else cell) for cell in cells
    )
    options = {role: label for role, label in offered.items() if role != "feature" or name in roles.numeric}
    role = (
        roles.role(name) if roles.role(name) in offered else "feature" if name in roles.inputs else "unused"
    )
    reason = roles.unused[name] if role == "unused" else ""
    return group(
        name,
        menu("role", name, options, role, event("table-role", name=name)),
        words("reason", rich("<div>{reason}</div>", reason=reason), "reason"),
        words("values", values, "values"),
        look="column",
    )


def _preview(table: Table, offered: Mapping[str, str]) -> list[Element | None]:
    (rows, count), names = table.frame.shape, list(table.frame.columns)
    source = table.reading.file.name or "the pasted text"
    said = [f"Read {counted(rows, 'row')} and {counted(count, 'column')} from {source}."]
    if count > _FIRST_COLUMNS + _LAST_COLUMNS:
        names = names[:_FIRST_COLUMNS] + names[-_LAST_COLUMNS:]
        said.append(f"The first {_FIRST_COLUMNS} and the last {_LAST_COLUMNS} are shown.")
    summary = text("summary", " ".join(said + table.frame.attrs["notes"]), "plain", role="status")
    return [summary, group("preview", *(_column(table, name, offered) for name in names))]


def table_dialog(visit: Visit, site: Site) -> list[Element | None]:
    draft, table, faults = visit.draft, None, visit.notices
    if draft:
        try:
            table = drafted_table(visit, site)
        except ValueError as error:
            faults = (error.cause if isinstance(error, NeedsOption) else str(error),)
    sends, has_file = event("table-file"), bool(draft and draft.file.name)
    limits = f"Up to {MAX_ROWS:,} rows and {MAX_CELLS:,} cells. No one else sees the table, and no link carries it."
    return [
        text("limits", limits),
        group(
            "halves",
            element("file", "file", label="Upload CSV, text or xlsx", most=site.max_upload, event=sends),
            element("paste", "paste", label="Or paste from a spreadsheet", replaced=has_file, event=sends),
        ),
        _options(draft, table, site) if draft and draft.file.size <= site.max_upload else None,
        notices(faults),
        *(_preview(table, _roles_offered(visit, site)) if table else ()),
        group(
            "line",
            button("use", "Use this table", event("table-use"), "primary"),
            button("remove", "Remove the current table", event("table-remove"))
            if visit.dialog in visit.scenario.tables
            else None,
        ),
    ]
