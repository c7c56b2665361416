"""Tables as a visit holds them."""

from wdro_viz.core.tables import parse_table
from wdro_viz.settings.tables import File, Reading, Table
from wdro_viz.visit.wire import encode


def table_of(frame, name="mine.csv"):
    """The table that uploading `frame` as a CSV file gives."""
    text = frame.to_csv(index=False)
    return Table(text, Reading(File(name, name, len(text))), parse_table(text))


def drawn(chart):
    return encode(vars(chart))
