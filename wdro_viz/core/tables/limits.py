"""How large a table may be."""

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 600_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000

# A title, the header and notes get this many rows on top of the limits.
SPARE_ROWS = 100


class TableError(ValueError):
    """A refusal worded for the user, as opposed to a ValueError from inside a library."""


class NeedsOption(TableError):
    """A refusal that an option settles. `cause` names the option in words, for a page that has a box for it."""

    def __init__(self, cause: str, arguments: str) -> None:
        super().__init__(f"{cause} In Python, pass {arguments}.")
        self.cause, self.arguments = cause, arguments


def too_large(excess: str) -> TableError:
    return TableError(f"The table is too large: {excess}. Keep a sample of the rows, or fewer columns.")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise too_large(f"it takes more than {MAX_BYTES // 10**6} MB")


def check_shape(rows: int, columns: int = 1, cells: int = 0) -> None:
    if rows > MAX_ROWS + SPARE_ROWS:
        raise too_large(f"it has more than {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(f"it has more than {MAX_COLUMNS:,} columns")
    if max(cells, rows * columns) > MAX_CELLS + SPARE_ROWS * MAX_COLUMNS:
        raise too_large(f"it has more than {MAX_CELLS:,} cells")
