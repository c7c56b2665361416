"""The user's own data: read a table as people save it, then pick features and a label from it."""

from wdro_viz.core.tables.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, NeedsOption
from wdro_viz.core.tables.reader import parse_table, read_table
from wdro_viz.core.tables.roles import Roles, column_roles
from wdro_viz.core.tables.selection import Selection, label_classes, numeric_columns, select_columns
from wdro_viz.core.tables.series import periods

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "NeedsOption",
    "Roles",
    "Selection",
    "column_roles",
    "label_classes",
    "numeric_columns",
    "parse_table",
    "periods",
    "read_table",
    "select_columns",
]
