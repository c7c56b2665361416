"""xlsx files, and tables at and past the limits."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest

from wdro_viz.core.tables import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, parse_table, read_table, workbook

ROWS = [["x", "espèce"], [1.234, "café"], [2.345, "NA"]]
EXPECTED = {"x": [1.234, 2.345], "espèce": ["café", "NA"]}
SHEET = "xl/worksheets/sheet1.xml"


def xlsx(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def rewritten(content, member, change):
    source, stream = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target:
        for name in {*source.namelist(), member}:
            data = source.read(name) if name in source.namelist() else b""
            target.writestr(name, change(data) if name == member else data)
    return stream.getvalue()


def with_rows(xml):
    return rewritten(
        xlsx(data=ROWS), SHEET, lambda data: data.replace(b"</sheetData>", xml + b"</sheetData>")
    )


def test_the_sheet_with_the_data_is_chosen_and_named():
    content = xlsx(blank=[], notes=[["Read me"], ["Version", 2]], data=ROWS)
    frame = parse_table(content)
    assert frame.to_dict("list") == EXPECTED
    assert (frame.attrs["sheet"], frame.attrs["sheets"]) == ("data", ["blank", "notes", "data"])
    assert parse_table(content, sheet="notes").attrs["sheet"] == "notes"
    with pytest.raises(ValueError, match=r'no sheet "other".*"data"'):
        parse_table(content, sheet="other")
    with pytest.raises(ValueError, match="empty"):
        parse_table(content, sheet="blank")


def test_hidden_sheets_are_passed_over():
    content = xlsx(lambda book: setattr(book["old"], "sheet_state", "hidden"), data=ROWS, old=[[1, 2, 3]] * 9)
    assert parse_table(content).attrs["sheet"] == "data"


def test_rows_are_numbered_as_in_the_sheet():
    rows = [[], [None, "Title"], [], *([None, *row] for row in ROWS), [], [None, "Source: us"]]
    frame = parse_table(xlsx(data=rows))
    assert frame.to_dict("list") == EXPECTED
    assert frame.attrs["header_line"] == 4


def test_stored_numbers_say_nothing_about_the_decimal_mark_of_text():
    content = xlsx(data=[["x"], [1.5], ["1,234"], [1.234]])
    with pytest.raises(ValueError, match='"1,234" on row 3'):
        parse_table(content)
    assert parse_table(content, decimal=",")["x"].tolist() == [1.5, 1.234, 1.234]
    assert parse_table(content, decimal=".")["x"].tolist() == [1.5, 1234, 1.234]


def test_cell_types():
    day = datetime.date(2024, 2, 1)
    frame = parse_table(
        xlsx(data=[["x", "day", "ok"], [1e-300, day, True], ["#DIV/0!", day, False], [3, day, True]])
    )
    np.testing.assert_array_equal(frame["x"], [1e-300, np.nan, 3])
    assert frame.iloc[0, 1:].tolist() == ["2024-02-01", "True"]


def test_damaged_workbooks_are_refused():
    content, generator = xlsx(data=ROWS), np.random.default_rng(0)
    other_zip = content.replace(b"xl/workbook.xml", b"xl/workbook.bin")
    for damaged in (content[:-40], b"PK\x03\x04", b"\xd0\xcf\x11\xe0" + bytes(600), other_zip):
        with pytest.raises(ValueError, match="not a readable xlsx"):
            parse_table(damaged)
    refused = 0
    for at in generator.integers(4, len(content), 150):
        try:
            frame = parse_table(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
        except ValueError:
            refused += 1
        else:
            assert frame.to_dict("list") == EXPECTED
    assert refused


@pytest.mark.parametrize(
    ("xml", "excess"),
    [
        (
            b"".join(b'<row r="%d"><c r="A%d"><v>1</v></c></row>' % (n, n) for n in range(1048000, 1048500)),
            "rows",
        ),
        (b'<row r="9"><c r="XFD9"><v>1</v></c></row>', "columns"),
        (
            b"".join(
                b"<row r='%d'><c s='0' r='ZZ%d'><v>1</v></c></row>" % (n, n) for n in range(9, 900000, 999)
            ),
            "cells",
        ),
        (
            b"".join(b'<row r="%d">%s</row>' % (n, b"<c><v>1</v></c>" * 900) for n in range(9, 30000, 999)),
            "cells",
        ),
        (b"<row>" + b"<c><v>1</v></c>" * 900 + b"</row>" + b"<row><c><v>1</v></c></row>" * 30_000, "cells"),
    ],
    ids=["corner", "far column", "far cell", "no cell addresses", "no addresses"],
)
def test_a_small_file_with_a_huge_sheet_is_refused(xml, excess):
    with pytest.raises(ValueError, match=f"too large.*{excess}"):
        parse_table(with_rows(xml))


def test_a_huge_declared_range_or_a_far_formatted_cell_takes_no_room():
    content = with_rows(b'<row r="1048576"><c r="XFC1048576" s="0"/><c r="XFD1048576" s="0"></c></row>')
    content = rewritten(content, SHEET, lambda data: data.replace(b'"A1:B3"', b'"A1:XFD1048576"'))
    assert parse_table(content).to_dict("list") == EXPECTED


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(ValueError, match="unpacks to more than 1 MB"):
        parse_table(with_rows(b" " * 10**6))


def test_one_long_text_in_very_many_cells_is_refused():
    content = with_rows((b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>") * 600)
    strings = b"<sst><si><t>" + b"a" * 30_000 + b"</t></si></sst>"
    with pytest.raises(ValueError, match="very long texts"):
        parse_table(rewritten(content, "xl/sharedStrings.xml", lambda _: strings))


def test_text_past_the_limits_is_refused(tmp_path):
    wide = "1," * (MAX_COLUMNS - 1) + "1\n"
    for text, excess in [
        ("1\n" * (MAX_ROWS + 1000), "rows"),
        ("1," + wide, "columns"),
        (wide * 21_000, "cells"),
        (wide + "1,2\n" * 30_000, "cells"),
    ]:
        with pytest.raises(ValueError, match=f"too large: it has more than [0-9,]+ {excess}"):
            parse_table(text)
    with pytest.raises(ValueError, match="own line"):
        parse_table("1," * 600_000)
    file = tmp_path / "large.csv"
    with file.open("wb") as stream:
        stream.truncate(MAX_BYTES + 1)
    with pytest.raises(ValueError, match="200 MB"):
        read_table(file)


def test_a_hundred_thousand_rows_by_fifty_columns():
    block = np.random.default_rng(0).normal(size=(100, 50)).round(4)
    lines = "".join(";".join(map(str, row)) + "\n" for row in block).replace(".", ",")
    frame = parse_table(";".join(f"x{index}" for index in range(50)) + "\n" + lines * 1000)
    np.testing.assert_array_equal(frame, np.tile(block, (1000, 1)))
