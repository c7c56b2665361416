"""An xlsx workbook to a grid."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import reduce

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wdro_viz.core.tables.cells import quote
from wdro_viz.core.tables.grid import Grid, build_grid
from wdro_viz.core.tables.limits import MAX_UNPACKED_BYTES, TableError, check_shape, too_large

_UNREADABLE = (
    "This is not a readable xlsx workbook: it is damaged, has a password, or is in another format "
    "such as xls or ods. Save it again as xlsx or CSV."
)
_CHUNK_BYTES = 4_000_000
_MAX_TEXT_BYTES = 1_500_000_000
_SAMPLE_ROWS = 200
# A cell that only carries a format has no content, and takes no room.
_HAS_CONTENT = rb"[^>]*+(?<!/)>(?!</)"
_COLUMN_OF_CELL = re.compile(rb"""r=["']([A-Za-z]+)\d""" + _HAS_CONTENT)
_ROW_OF_CELL = re.compile(rb"""r=["'][A-Za-z]++(\d+)""" + _HAS_CONTENT)
_CELL_WITHOUT_ADDRESS = re.compile(rb"c(?<=[<:]c)(?! r=)(?=[\s/>])(?![^>]*\sr=)")


def split_workbook(content: bytes, sheet: str | None) -> tuple[Grid, str, list[str]]:
    """The grid of one sheet, its name, and the names of all visible sheets."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = [
                entry.name
                for entry in book.sheets_metadata
                if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
            ]
            if sheet is not None and sheet not in book.sheet_names:
                choices = ", ".join(map(quote, names[:20]))
                raise TableError(f"The workbook has no sheet {quote(sheet)}. Choose from {choices}.")
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False)
                for name in (names if sheet is None else [sheet])
            )
            chosen = max(sheets, key=_likeness_to_data)
            rows = chosen.iter_rows() if chosen.height else []
            return build_grid(enumerate(rows, start=1), None), chosen.name, names
    except TableError:
        raise
    except BaseException as error:
        # Damage surfaces as errors of zipfile, zlib and calamine, or as a Rust panic, which is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise ValueError(_UNREADABLE) from None


def _likeness_to_data(sheet: CalamineSheet) -> tuple[int, int]:
    rows = sheet.to_python(nrows=_SAMPLE_ROWS)
    return sum(type(cell) is float for row in rows for cell in row), sheet.height * sheet.width


def _check_size(archive: zipfile.ZipFile) -> None:
    """Measure the sheets first: calamine fills the rectangle around the cells, however few they are."""
    archive.getinfo("xl/workbook.xml")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large(f"the workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
    area = text_cells = longest_text = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            root = re.search(rb"<(?:\w+:)?(worksheet|sst)\b", stream.read(2_000))
        if root and root[1] == b"sst":
            pieces = (max(map(len, chunk.split(b"si>"))) for chunk in _chunks(archive, member, b"si>"))
            longest_text = max(longest_text, *pieces)
        elif root:
            rows = columns = 0
            for chunk in _chunks(archive, member, b"row>"):
                rows, columns = _extend(rows, columns, chunk)
                check_shape(rows, columns, area + rows * columns)
                text_cells += chunk.count(b't="s"')
            area += rows * columns
    # Each cell gets its own copy of a text that the file stores once.
    if text_cells * longest_text > _MAX_TEXT_BYTES:
        raise too_large("the workbook has very long texts among very many text cells")


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, ending: bytes) -> Iterator[bytes]:
    """The unpacked member in pieces that stop after an `ending`."""
    rest = b""
    with archive.open(member) as stream:
        while block := stream.read(_CHUNK_BYTES):
            head, found, rest = (rest + block).rpartition(ending)
            if len(rest) > 10 * _CHUNK_BYTES:
                raise too_large("one row or text of the workbook takes tens of megabytes")
            yield head + found
    yield rest


def _extend(rows: int, columns: int, chunk: bytes) -> tuple[int, int]:
    """Bounds on the size of a sheet, after one more chunk of its XML."""
    row_numbers = set(_ROW_OF_CELL.findall(chunk))
    last_column = max(map(_column_number, set(_COLUMN_OF_CELL.findall(chunk))), default=0)
    # Addresses are optional: without one, a cell or a row follows the one before.
    if _CELL_WITHOUT_ADDRESS.search(chunk):
        last_column += max(len(_CELL_WITHOUT_ADDRESS.findall(row)) for row in chunk.split(b"row>"))
        row_numbers.update(re.findall(rb"""\sr=["'](\d+)""", chunk))
        rows += len(re.findall(rb"<(?:\w+:)?row\b", chunk))
    rows = max([rows, *(int(digits[:12]) for digits in row_numbers)])
    return rows, max(columns, last_column)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters[:8].upper(), 0)
