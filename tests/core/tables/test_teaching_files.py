"""Tables in the shapes that teachers have them, and the columns that are chosen from them by default."""

import io
import os
import shutil
import subprocess
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wdro_viz as wv
from wdro_viz.core.tables import column_roles, parse_table

N = 60


@pytest.fixture
def noise():
    """Rows sorted by class, with features that say nothing about it."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"a": rng.normal(size=N), "b": rng.normal(size=N), "kind": np.repeat(["no", "yes"], 30)}
    )


def through_csv(frame, **options):
    return parse_table(frame.to_csv(**{"index": False} | options))


def values(text, **options):
    return parse_table(text, **options).to_dict("list")


@pytest.mark.parametrize(
    ("name", "column", "reason"),
    [
        ("", np.arange(N), "a row number"),
        ("", np.arange(1, N + 1), "a row number"),
        ("", np.arange(N) * 3 // 2 + 1, "an identifier"),
        ("", np.random.default_rng(1).integers(10**5, 10**8, N), "an identifier"),
        ("n", np.arange(1, N + 1), "a row number"),
        ("PassengerId", np.arange(N) * 7, "an identifier"),
        ("subject_id", np.arange(N) // 3, "an identifier"),
        ("Sample code number", np.arange(N) * 1013, "an identifier"),
        ("", 192601 + np.arange(N) // 12 * 100 + np.arange(N) % 12, "a date"),
        ("when", 20240101 + np.arange(N) // 3, "a date"),
        ("Year", 2007 + np.arange(N) // 20, "a date"),
        ("day", pd.date_range("2024-01-01", periods=3).repeat(20), "a date"),
        ("part", [*range(701, 700 + N), "K-714"], "codes"),
        ("name", [f"car {at % 50}" for at in range(N)], "names or remarks"),
        ("comment", ["fine", "late"] * 30, "names or remarks"),
        ("extra", [None] * N, "empty"),
        ("site", ["north"] * N, "constant"),
    ],
)
@pytest.mark.parametrize("is_last", [False, True])
def test_a_column_that_is_no_measurement_is_named_as_unused(noise, name, column, reason, is_last):
    if is_last and not name:
        name = "Date" if reason == "a date" else "ID"
        reason = reason.replace("a row number", "an identifier")
    noise.insert(3 * is_last, name, column)
    frame = through_csv(noise)
    chosen = wv.select_columns(frame)
    assert (chosen.feature_names, chosen.label_name, chosen.rows_left_out) == (("a", "b"), "kind", 0)
    assert column_roles(frame).unused == {name or "column 1": reason, "kind": "text"}


def test_whole_numbers_that_measure_something_stay():
    rng = np.random.default_rng(0)
    columns = {
        "number": rng.integers(0, 9, N),
        "grams": rng.integers(1900, 2050, N),
        "year": rng.integers(70, 83, N),
    }
    frame = pd.DataFrame(columns | {"price": rng.permutation(N) * 1000 + 10**5, "y": rng.normal(size=N)})
    assert wv.select_columns(frame).feature_names == ("number", "grams", "year", "price")


def test_a_count_is_the_feature_when_nothing_else_is():
    frame = pd.DataFrame({"dose": range(1, 9), "effect": np.sqrt(range(8))})
    assert wv.select_columns(frame).feature_names == ("dose",)
    assert column_roles(frame).inputs[0] == "effect"
    assert wv.select_columns(frame[["dose"]]).feature_names == ("dose",)


def test_roles_can_be_corrected(noise):
    noise.insert(0, "id", range(N))
    roles = column_roles(noise, {"id": "feature", "a": "label", "b": "unused"})
    assert (roles.features(roles.label), roles.label, roles.unused["b"]) == (("id",), "a", "your choice")


def test_a_feature_full_of_gaps_costs_no_rows(noise):
    noise.insert(0, "rare", [1.5, 2.5, *[None] * (N - 2)])
    noise.loc[:5, "b"] = None
    chosen = wv.select_columns(through_csv(noise))
    assert (chosen.feature_names, chosen.rows_left_out) == (("a", "b"), 6)


@pytest.mark.parametrize("mark", ["NA", "n/a", "?", "-"])
def test_a_mark_for_no_answer_is_not_a_class(noise, mark):
    noise.loc[:2, "kind"] = mark
    for chosen in wv.select_columns(through_csv(noise)), wv.select_columns(through_csv(noise), ["a"], "kind"):
        assert (chosen.class_names, chosen.rows_left_out) == (("no", "yes"), 3)


@pytest.mark.parametrize("classes", [["+", "-"], ["AS", "EU", "NA"], ["High", "Low", "None"]])
def test_a_class_that_looks_like_a_mark_stays(noise, classes):
    noise["kind"] = np.resize(classes, N)
    assert wv.select_columns(through_csv(noise)).rows_left_out == 0


SCORES = "name,x,y\nAna,1.5,10\nBo,2.5,20\nCy,4,35\n"


@pytest.mark.parametrize(
    "ending",
    [
        "Mean,2.67,21.7\nSD,1.26,12.6\n",
        "Mean,2.67,21.7\nMin,1.5,10\nMax,4,35\n",
        "All,2.67,21.7\n",
        "Total (n=3),8,65\n",
        "Gesamtergebnis,8,65\n",
        "Итого,8,65\n",
        ",8,65\n",
        "\n,,65\n",
        "\nSecond year\nname,x,y\nDi,9,90\nEd,8,80\n",
        "Table 2: weights\nwho,kg,cm\nDi,9,90\n\nCopyright us\n",
        "\n\n,,,,,7\n",
    ],
)
def test_what_follows_the_table_is_left_out_with_a_note(ending):
    frame = parse_table(SCORES + ending)
    assert frame.to_dict("list") == values(SCORES)
    assert any("below the table" in note for note in frame.attrs["notes"])


@pytest.mark.parametrize("text", [SCORES + "Max,3,30\n", "x\n1\n2\n3\n6\n", "x,y\n0,1\n1,0\n0,0\n1,1\n"])
def test_a_last_row_of_data_stays(text):
    assert len(parse_table(text)) == 4


def test_the_last_line_can_be_set():
    assert values(SCORES + "Total,8,65\n", last_line=5)["name"][-1] == "Total"
    assert values(SCORES, last_line=3)["name"] == ["Ana", "Bo"]


def test_a_page_break_is_not_a_second_table():
    frame = parse_table(f"Report\n{SCORES}Page 2\n{SCORES.replace('5', '7')}")
    assert wv.select_columns(frame, ["x"]).X.size == 6


def test_monthly_factors_with_annual_ones_below():
    text = (
        "This file was made from a database.\nThe rate is from a vendor, Inc.\n\n,Mkt,SMB\n"
        "192607,  2.96, -2.56\n192608,  2.64, -1.17\n192609,  0.36, -1.40\n\n Annual Factors: January-December \n"
        ",Mkt,SMB\n  1927, 29.47, -2.04\n  1928, 35.39, 4.51\n\nCopyright 2024\n"
    )
    chosen = wv.select_columns(parse_table(text))
    assert (chosen.X[:, 0].tolist(), chosen.label_name) == ([2.96, 2.64, 0.36], "SMB")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('options,x\n"1,2",1.234\n3,2.345\n', {"x": [1.234, 2.345]}),
        ("host,x\n192.168.100.200,1.234\n172.116.254.111,2.345\n", {"x": [1.234, 2.345]}),
        ("x\n1.234\n2.345\n", {"x": [1.234, 2.345]}),
        ('item,price\na,"$1,200"\nb,$950\n', {"price": [1200, 950]}),
        (",0,1,2\n0,5,6,7\n1,8,9,10\n", {"0": [5, 8], "2": [7, 10]}),
        (",0\n0,1.5\n1,2.5\n", {"0": [1.5, 2.5]}),
        ('"x" "y"\n"1" 5.1 "a"\n"2" 4.9 "b"\n', {"x": [5.1, 4.9], "y": ["a", "b"]}),
        ('"x","y"\n"Mazda RX4",21,6\n"Fiat 128",32.4,4\n', {"x": [21, 32.4], "y": [6, 4]}),
        ("x\ty\nr1\t1.5\t2\nr2\t2.5\t3\n", {"x": [1.5, 2.5], "y": [2, 3]}),
        ('"x"\n"1" 5.1\n"2" 4.9\n"3" 4.7\n', {"x": [5.1, 4.9, 4.7]}),
        (
            '18.0   8   307.0  1\t"chevy malibu"\n9.0    4   ?      2\t"ford"\n',
            {"column 1": [18, 9], "column 5": ["chevy malibu", "ford"]},
        ),
        ("'x','y'\n'1.5','a, b'\n'2.5','c'\n", {"x": [1.5, 2.5], "y": ["a, b", "c"]}),
        ("'1.5','2'\n'2.5','3'\n", {"column 1": [1.5, 2.5]}),
        ('x,note\n1.5,"one\ntwo\nthree"\n2.5,"four\nfive"\n', {"x": [1.5, 2.5]}),
        ('note;x\n"1\n2\n3\n4\n5";1,5\nb;2,5\n', {"x": [1.5, 2.5]}),
    ],
)
def test_forms_that_other_programs_write(text, expected):
    assert {name: values(text)[name] for name in expected} == expected


def test_the_separator_can_be_set():
    assert values("a:b\n1:2\n", separator=":") == {"a": [1], "b": [2]}


def test_a_stray_cell_far_below_takes_no_time_and_is_no_row():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (["x", "y"], [1.5, 2], [2.5, 3]):
        book.active.append(row)
    book.active["T1000000"] = 7
    book.save(stream)
    tracemalloc.start()
    frame = parse_table(stream.getvalue())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert frame.to_dict("list") == {"x": [1.5, 2.5], "y": [2, 3]}
    assert "far below" in frame.attrs["notes"][1] and peak < 20e6


@pytest.fixture(scope="module")
def saved_by_libreoffice(tmp_path_factory):
    if not (office := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not on the PATH.")
    folder, book = tmp_path_factory.mktemp("office"), openpyxl.Workbook()
    rows = [[at + 1, 1234.5 * (at + 1), (at + 1) / 8, ["thé", "café"][at % 2]] for at in range(6)]
    for row in (["Größen 2024"], [], ["Nr", "Größe", "share", "drink"], *rows, ["Total", "=SUM(B4:B9)"]):
        book.active.append(row)
    for size, share in book.active["B4:C9"]:
        size.number_format, share.number_format = "#,##0.00", "0.0%"
    book.save(folder / "table.xlsx")

    def save(target):
        out = folder / str(abs(hash(target)))
        command = [office, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        command += ["--convert-to", target, "--outdir", out, folder / "table.xlsx"]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return next(out.iterdir())

    return save


# The options are the separator, the quote and the character set.
@pytest.mark.parametrize(
    "target",
    ["xlsx", *(f"csv:Text - txt - csv (StarCalc):{o}" for o in ("44,34,76", "59,34,1", "9,34,65535"))],
)
def test_files_that_libreoffice_saved(saved_by_libreoffice, target):
    chosen = wv.select_columns(wv.read_table(saved_by_libreoffice(target)))
    assert (chosen.feature_names, chosen.class_names) == (("Größe", "share"), ("café", "thé"))
    assert chosen.X.tolist() == [[1234.5 * at, at / 8] for at in range(1, 7)]


@pytest.mark.parametrize(
    ("usual", "odd"), [("5.5", "ca. 5.5"), ("5.5", "5.5*"), ("5", "<5"), ("5", "about 5")]
)
def test_a_remark_in_one_cell_costs_its_row_and_not_its_column(usual, odd):
    rows = [f"{usual},1.5,no", "7,2.5,yes", "7,0.5,no", "2,3.5,yes", f"{odd},1.5,no"]
    chosen = wv.select_columns(parse_table("\n".join(["dose,weight,cured", *rows])))
    assert (chosen.X.shape, chosen.rows_left_out) == ((4, 2), 1)
