"""An xlsx workbook to a grid."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wdro_viz.core.tables.cells import quote
from wdro_viz.core.tables.grid import Grid, build_grid
from wdro_viz.core.tables.limits import MAX_UNPACKED_BYTES, SPARE_ROWS, TableError, check_shape, too_large

_UNREADABLE = (
    "This is not a readable xlsx workbook: it is damaged, has a password, or is in another format "
    "such as xls or ods. Save it again as xlsx or CSV."
)
_CHUNK_BYTES = 4_000_000
_MAX_TEXT_BYTES = 1_500_000_000
_SAMPLE_ROWS = 200
_FAR = 1_000  # empty rows
_SMALL_SHEET_BYTES = 50_000_000  # a larger sheet already fills much of any rectangle that the limits allow
_ROW_START = re.compile(rb"""<(?:\w+:)?row\b[^>]*?\sr=["'](\d{1,9})""")
_ROWS_END = re.compile(rb"</(?:\w+:)?sheetData>")
# A cell that only carries a format has no content, and takes no room.
_HAS_CONTENT = rb"[^>]*+(?<!/)>(?!</)"
_COLUMN_OF_CELL = re.compile(rb"""r=["']([A-Za-z]+)\d""" + _HAS_CONTENT)
_ROW_OF_CELL = re.compile(rb"""r=["'][A-Za-z]++(\d+)""" + _HAS_CONTENT)
_CELL_WITHOUT_ADDRESS = re.compile(rb"c(?<=[<:]c)(?! r=)(?=[\s/>])(?![^>]*\sr=)")


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_names(content: bytes) -> list[str]:
    """The visible sheets of a workbook, or none if `content` is not one that can be opened."""
    try:
        with _readable(), CalamineWorkbook.from_filelike(io.BytesIO(_guarded(content)[0])) as book:
            return _visible(book)
    except ValueError:
        return []


def _visible(book: CalamineWorkbook) -> list[str]:
    sheets = (entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet)
    return [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]


def split_workbook(content: bytes, sheet: str | None) -> tuple[Grid, str, list[str], int]:
    """The grid of one sheet, its name, the names of all visible sheets, and how many far rows were cut."""
    with _readable():
        content, far_rows = _guarded(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = _visible(book)
            if sheet is not None and sheet not in book.sheet_names:
                choices = ", ".join(map(quote, names[:20]))
                raise TableError(f"The workbook has no sheet {quote(sheet)}. Choose from {choices}.")
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False)
                for name in (names if sheet is None else [sheet])
            )
            chosen = max(sheets, key=_likeness_to_data)
            rows = chosen.iter_rows() if chosen.height else []
            return build_grid(enumerate(rows, start=1), None), chosen.name, names, far_rows


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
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


def _guarded(content: bytes) -> tuple[bytes, int]:
    """The workbook within the limits, without a few stray rows far below its tables; and their number."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    archive.getinfo("xl/workbook.xml")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large(f"the workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
    sheets = (
        m for m in archive.infolist() if "worksheets/" in m.filename and m.file_size < _SMALL_SHEET_BYTES
    )
    cuts = {member.filename: cut for member in sheets if (cut := _without_far_rows(archive.read(member)))}
    if cuts:
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, cuts[name][0] if name in cuts else archive.read(name))
        content, archive = stream.getvalue(), zipfile.ZipFile(stream)
    _check_size(archive)
    return content, sum(count for _, count in cuts.values())


def _without_far_rows(xml: bytes) -> tuple[bytes, int] | None:
    starts = list(_ROW_START.finditer(xml))
    for at in range(max(len(starts) - SPARE_ROWS, 1), len(starts)):
        if int(starts[at][1]) - int(starts[at - 1][1]) > _FAR and (
            end := _ROWS_END.search(xml, starts[at].end())
        ):
            far = xml[starts[at].start() : end.start()]
            return xml[: starts[at].start()] + xml[end.start() :], len(set(_ROW_OF_CELL.findall(far)))
    return None


def _check_size(archive: zipfile.ZipFile) -> None:
    """Measure the sheets first: calamine fills the rectangle around the cells, however few they are."""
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
