"""Load a visitor's own table, from a file or from pasted text."""

import hashlib
from dataclasses import replace
from typing import Any

import streamlit as st

from wdro_viz.scenario.kinds import Table, Upload
from wdro_viz.text import literal_markdown, rich
from wdro_viz.ui.state import visit

_DECIMALS = {None: "Work it out", ".": "Point, as in 1.5", ",": "Comma, as in 1,5"}


def draw(name: str, kind: Upload, feeds_column: bool) -> None:
    """With `feeds_column`, a new table's first numeric column becomes the sample at once."""
    table = getattr(visit().scenario, name)
    if st.button(f"{kind.label}…", key=f"open_{name}", icon=":material/upload:", width="stretch"):
        _dialog(name, kind, feeds_column)
    if table is not None:
        rows, columns = table.frame.shape
        template = '<p class="wv-aside">{name}: {rows} rows, {columns} columns. {notes}</p>'
        st.html(
            rich(
                template,
                name=table.name,
                rows=rows,
                columns=columns,
                notes=" ".join(table.frame.attrs["notes"]),
            )
        )


def _parse(content: bytes | str, file_name: str, **options: Any) -> Table:
    """The last table read is kept in the session, so that pressing a button does not read it again."""
    from wdro_viz.core.tables import parse_table

    digest = hashlib.sha256(content if isinstance(content, bytes) else content.encode())
    digest.update(repr((file_name, options)).encode())
    last = st.session_state.get("last_table")
    if last is None or last.digest != digest.hexdigest():
        with st.spinner("Reading…"):
            frame = parse_table(content, file_name, **options)
        st.session_state["last_table"] = last = Table(digest.hexdigest(), file_name or "pasted.tsv", frame)
    return last


def _use(name: str, kind: Upload, table: Table | None, feeds_column: bool = False) -> None:
    from wdro_viz.core.tables import numeric_columns

    current = visit()
    changes: dict[str, Any] = {name: table}
    if table is not None and feeds_column and current.scenario.column not in table.frame.columns:
        changes["column"] = next(iter(numeric_columns(table.frame)), "")
    current.scenario = kind.then(replace(current.scenario, **changes))
    st.session_state.pop("last_table", None)
    st.rerun()


@st.dialog("Your own data", width="large")
def _dialog(name: str, kind: Upload, feeds_column: bool) -> None:
    from wdro_viz.core.tables import MAX_CELLS, MAX_ROWS

    st.caption(
        f"Up to {MAX_ROWS:,} rows and {MAX_CELLS:,} cells. The table stays in your session, and no link carries it."
    )
    left, right = st.columns(2)
    file = left.file_uploader("Upload CSV, TSV or xlsx", ["csv", "tsv", "txt", "xlsx"], key=f"file_{name}")
    pasted = right.text_area("Or paste from a spreadsheet", key=f"paste_{name}")
    first, second, third = st.columns(3)
    options = {
        "decimal": first.selectbox(
            "Decimal mark", list(_DECIMALS), format_func=_DECIMALS.__getitem__, placeholder=_DECIMALS[None]
        ),
        "header": second.number_input(
            "Header line (0 for none)", 0, MAX_ROWS, None, placeholder="Work it out"
        ),
        "sheet": third.text_input("Sheet", placeholder="The first with data") or None,
    }
    table = None
    if file is not None or pasted.strip():
        try:
            table = _parse(file.getvalue(), file.name, **options) if file else _parse(pasted, "", **options)
        except ValueError as error:
            st.error(literal_markdown(str(error)))
    if table is not None:
        rows, columns = table.frame.shape
        st.text(" ".join([f"Read {rows:,} rows and {columns:,} columns.", *table.frame.attrs["notes"]]))
        st.html(
            f'<div class="wv-preview">{table.frame.iloc[:5, :12].to_html(index=False, border=0, na_rep="")}</div>'
        )
    with st.container(horizontal=True):
        if st.button("Use this table", type="primary") and table is not None:
            _use(name, kind, table, feeds_column)
        if getattr(visit().scenario, name) is not None and st.button("Remove the current table"):
            _use(name, kind, None)
