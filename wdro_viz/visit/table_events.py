"""Loading a table: a draft is previewed and corrected in the dialog, and then put to use."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from wdro_viz.scenario import DEFAULT, KINDS
from wdro_viz.settings.kinds import Upload
from wdro_viz.settings.tables import File, Reading, Table
from wdro_viz.visit.site import Site
from wdro_viz.visit.state import Visit, view_of

_OPTIONS = ("sheet", "separator", "decimal", "encoding", "header", "last_line")


def _column_settings(visit: Visit, site: Site) -> dict[str, Any]:
    """The open view's own choices of columns, which overrule the table's roles."""
    view = view_of(visit, site)
    names = view[1].settings if view and visit.dialog == "table" else ()
    return {name: getattr(visit.scenario, name) for name in names if KINDS[name].role}


def reading_in_use(visit: Visit, site: Site) -> Reading | None:
    """That of the dialog's table, with the roles that the page gives its columns."""
    if not (table := visit.scenario.tables.get(visit.dialog)):
        return None
    roles = dict(table.reading.roles)
    chosen = {KINDS[name].role: value for name, value in _column_settings(visit, site).items()}
    label = chosen.get("label") or table.roles.label
    if features := chosen.get("features"):
        roles |= dict.fromkeys(table.roles.features(label), "unused") | dict.fromkeys(features, "feature")
    if label and label != table.roles.label:
        roles = {name: role for name, role in roles.items() if role != "label"} | {label: "label"}
    return replace(table.reading, roles=tuple(sorted(roles.items())))


def _overruled(visit: Visit, site: Site, table: Table) -> dict[str, Any]:
    """Defaults for the choices of columns that the corrected roles contradict."""
    roles = table.roles

    def agrees(name: str, value: Any) -> bool:
        if KINDS[name].role == "features":
            return set(value) == set(roles.features(roles.label))
        return bool(
            value == roles.label
            if KINDS[name].role == "label"
            else dict(table.reading.roles).get(value) != "unused"
        )

    settings = _column_settings(visit, site)
    return {name: getattr(DEFAULT, name) for name, value in settings.items() if not agrees(name, value)}


def drafted_table(visit: Visit, site: Site) -> Table:
    """The table in the dialog, or ValueError with the reason that there is none."""
    if visit.draft is None:
        raise ValueError("Choose a file, or paste some cells.")
    if visit.draft.file.size > site.max_upload:
        raise ValueError(
            f"The table is too large: it takes more than {site.max_upload / 1e6:g} MB. Keep a sample of the rows."
        )
    return site.shelf.table(visit.draft)


def choose_file(visit: Visit, _site: Site, value: dict[str, Any] | None) -> Visit:
    """A file or pasted text takes the other's place. Options stay only while pasted text is being edited."""
    if value is None:
        return visit if visit.draft and visit.draft.file.name else replace(visit, draft=None)
    file = File(**value)
    if visit.draft and not (visit.draft.file.name or file.name):
        return replace(visit, draft=replace(visit.draft, file=file))
    return replace(visit, draft=Reading(file))


def set_option(visit: Visit, _site: Site, name: str, value: str) -> Visit:
    if visit.draft is None or name not in _OPTIONS:
        return visit
    is_line = name in ("header", "last_line") and value.isdecimal()
    options = dict(visit.draft.options) | {name: int(value) if is_line else value}
    chosen = tuple(sorted((name, value) for name, value in options.items() if value != ""))
    return replace(visit, draft=replace(visit.draft, options=chosen))


def set_role(visit: Visit, _site: Site, name: str, value: str) -> Visit:
    if visit.draft is None:
        return visit
    others = {column: role for column, role in visit.draft.roles if not role == value == "label"}
    return replace(visit, draft=replace(visit.draft, roles=tuple(sorted((others | {name: value}).items()))))


def _put(visit: Visit, table: Table | None) -> Visit:
    scenario = visit.scenario.unchecked(**{visit.dialog: table}).following(visit.scenario)
    return replace(visit, scenario=scenario, dialog="", draft=None)


def use(visit: Visit, site: Site) -> Visit:
    """On a page about one column, the table's first becomes the sample at once."""
    kind, view = KINDS.get(visit.dialog), view_of(visit, site)
    if not isinstance(kind, Upload) or view is None:
        return visit
    table = drafted_table(visit, site)
    if "column" in view[1].settings and not table.roles.numeric:
        raise ValueError("This table has no column of numbers. Check the separator and the decimal mark.")
    if (old := visit.scenario.tables.get(visit.dialog)) and old.origin == table.origin:
        # A correction is not a new table, so settings stay.
        corrected = visit.scenario.changed(**{visit.dialog: table})
        visit = replace(
            visit, scenario=corrected.changed(**_overruled(visit, site, table)).following(corrected)
        )
    visit = _put(visit, table)
    changes = dict(kind.implies)
    if "column" in view[1].settings and not visit.scenario.uses_column:
        changes["column"] = (*table.roles.inputs, *table.roles.numeric)[0]
    scenario = visit.scenario.changed(**changes)
    with suppress(ValueError):  # the board shows the reason
        scenario = view[1].on_table(scenario, site.progress) if view[1].on_table else scenario
    return replace(visit, scenario=scenario)


def remove(visit: Visit, _site: Site) -> Visit:
    return _put(visit, None) if isinstance(KINDS.get(visit.dialog), Upload) else visit
