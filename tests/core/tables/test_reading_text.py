"""Text tables as people save and paste them."""

import numpy as np
import pandas as pd
import pytest

from wdro_viz.core.tables import parse_table, read_table

CLEAN = "größe,income,espèce\n-1.5,1234.5,café\n2.25,987,thé noir\n0.125,2500000,café\n"
EXPECTED = {
    "größe": [-1.5, 2.25, 0.125],
    "income": [1234.5, 987, 2.5e6],
    "espèce": ["café", "thé noir", "café"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)

SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace("thé noir", '"thé\xa0noir"').replace(",", "   "),
    "decimal commas": GERMAN,
    "quoted decimal commas": '"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands points": GERMAN.replace("1234", "1.234").replace("2500000", "2.500.000"),
    "thousands spaces": GERMAN.replace("1234", "1\xa0234").replace("2500000", "2\u202f500 000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("2500000", '"25,00,000"'),
    "apostrophes": CLEAN.replace("1234", "1’234"),
    "currency": CLEAN.replace("1234.5", '"$1,234.50"').replace("987", "987 €"),
    "per cent": CLEAN.replace("0.125", "12.5%"),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-1.5", "(1.5)"),
    "trailing minus": CLEAN.replace("-1.5", "1.5-"),
    "exponent": CLEAN.replace("987", "+9.87E+02"),
    "separate accents": CLEAN.replace("é", "e\u0301", 1),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "pasted bom": "\ufeff" + CLEAN,
    "sep line": "sep=;\r\n" + GERMAN,
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the body": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty columns": "," + CLEAN.replace(",", ",,").replace("\n", "\n,"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "title": "Survey, spring; final\n\n" + CLEAN,
    "padded title": "Survey 2024;;\n;;\n" + GERMAN,
    "export details": "Report\nRows,3\nAuthor,Ana\n" + CLEAN,
    "comments": "# made by a script, version 2\n" + CLEAN,
    "group names": "size,money,\n" + CLEAN,
    "units": f"{HEADER}\n(m),(EUR),(name)\n{BODY}",
    "rule": f"{HEADER}\n-,-,-\n{BODY}",
    "repeated header": CLEAN.replace("2.25", f"{HEADER}\n2.25"),
    "notes": CLEAN + "\nSource: our survey, 2024\nAll values are rounded.\n",
    "total": CLEAN + "Total,2502221.5,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "markdown": f"|{HEADER}|\n|---|---:|:--|\n".replace(",", "|")
    + "|"
    + BODY.replace(",", "|").replace("\n", "|\n|"),
}


def values(content, **options):
    return parse_table(content, **options).to_dict("list")


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_clean_table(form):
    assert values(SAME_TABLE[form]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("word", ["é", "€", "Größe", "±½ µm²", "À l’œil", "ñ", "a"])
def test_short_western_files_keep_their_letters(encoding, word):
    assert values(f"x;y\r\n1;{word}\r\n".encode(encoding)) == {"x": [1], "y": [word]}


@pytest.mark.parametrize("word", ["кот", "猫", "고양이", "✅", "👍👍", "λ≥ϱ", "→", "İı", "ქ", "❌ ✅ ★"])
def test_utf8_is_never_taken_for_windows_text(word):
    assert values(f"x,y\n1,{word}\n".encode())["y"] == [word]


def test_another_encoding_can_be_named():
    assert values("x,y\n1,кот\n".encode("cp1251"), encoding="cp1251")["y"] == ["кот"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("net income\n1 200\n950\n", {"net income": [1200, 950]}),
        ("Weight, kg\n1,5\n2\n", {"Weight, kg": [1.5, 2]}),
        ("Heights, 2024\nh\n1.5\n2.5\n", {"h": [1.5, 2.5]}),
        ("x\n1,5\nbroken\n2,5\n", {"x": ["1.5", "broken", "2.5"]}),
        ("1,5\n2\n3,25", {"column 1": [1.5, 2, 3.25]}),
        ("1.5\n2.5", {"column 1": [1.5, 2.5]}),
        ("7", {"column 1": [7]}),
        ("x,y\n1,5\n2,25\n", {"x": [1, 2], "y": [5, 25]}),
        ("x, y\n1, 5\n2, 25\n", {"x": [1, 2], "y": [5, 25]}),
        ("1,5\n2.5,7\n", {"column 1": [1, 2.5], "column 2": [5, 7]}),
        ("1,5;2,5\n3,5;4,5", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        ("1,5 2,5\n3,5 4,5", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        ("1,cat\n2,dog", {"column 1": [1, 2], "column 2": ["cat", "dog"]}),
        ("0,1,2\n3,4,5", {"column 1": [0, 3], "column 2": [1, 4], "column 3": [2, 5]}),
        ("0,1,2\n0.5,1.5,2.5", {"0": [0.5], "1": [1.5], "2": [2.5]}),
        ("land,2019,2020\nPeru,1.5,2", {"land": ["Peru"], "2019": [1.5], "2020": [2]}),
        ("x,1,2\n4,5,6\n7,8,9", {"x": [4, 7], "1": [5, 8], "2": [6, 9]}),
        (",x\n0,1.5\n1,2.5", {"column 1": [0, 1], "x": [1.5, 2.5]}),
        ("x,x,,x (2)\n1,2,3,4", {"x": [1], "x (3)": [2], "column 3": [3], "x (2)": [4]}),
        ("a,b\ncat,dog\n", {"a": ["cat"], "b": ["dog"]}),
        ("Report\nRows,2\nBy,Ana\n\nname,x\na,1\nb,2", {"name": ["a", "b"], "x": [1, 2]}),
        ("x,tags\n1,a;b;c\n2,d;e;f", {"x": [1, 2], "tags": ["a;b;c", "d;e;f"]}),
        ('x,y\n1,"a, ""b"""\n2,5" nail', {"x": [1, 2], "y": ['a, "b"', '5" nail']}),
        ("y,x\naverage,1\ngood,2\naverage,3", {"y": ["average", "good", "average"], "x": [1, 2, 3]}),
        ("day;x\n01.02.2024;1,5", {"day": ["01.02.2024"], "x": [1.5]}),
        ("1,Room 101\n2,Room 102", {"column 1": [1, 2], "column 2": ["Room 101", "Room 102"]}),
        ("x;y\n1;Ng, 2024\n2;Li, 2023", {"x": [1, 2], "y": ["Ng, 2024", "Li, 2023"]}),
        ("x,y\n1.5,10;20;30\n2.5,40;50;60", {"x": [1.5, 2.5], "y": ["10;20;30", "40;50;60"]}),
        ("# made by a script\n# x y\n1.5 2\n3 4.5", {"x": [1.5, 3], "y": [2, 4.5]}),
        ("x\ty\n1\t2\n\nNote: a, b\nMore, c\nYet, d\nAnd, e", {"x": [1], "y": [2]}),
        ("a,b\n1.234,2.345", {"a": [1.234], "b": [2.345]}),
        ("a;b\n1,234;2,5", {"a": [1.234], "b": [2.5]}),
        ("a;b\n1.234;2,5", {"a": [1234], "b": [2.5]}),
        ("a\tb\n1,234\t2.5", {"a": [1234], "b": [2.5]}),
        ("a\n1,234\n0,234", {"a": [1.234, 0.234]}),
        ("a\n1,234\n1,234,567", {"a": [1234, 1234567]}),
    ],
)
def test_small_tables(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("a;b\n7;8\n1,234;9", r'"a", "1,234" on line 3.*decimal=', {"decimal": ","}, [7, 1.234]),
        ("a\tb\n1.234\t9", r'"1.234" on line 2.*decimal=', {"decimal": ","}, [1234]),
        ("a\n1,234", r'"1,234" on line 2', {"decimal": "."}, [1234]),
        ('a,b\n"1,234",9', r'"1,234" on line 2', {"decimal": "."}, [1234]),
        ("a;b;c\n1,234;1.5;1,5", r'"1,234" on line 2', {"decimal": "."}, [1234]),
        ("a;b\n1.5;1\n2,5;2", r'"1.5" on line 2 and "2,5" on line 3', {"decimal": ","}, [1.5, 2.5]),
        ("1,5\n2,7", r'"1,5" could be one number or several', {"decimal": ","}, [1.5, 2.7]),
        ("1,5\n2,7", r"decimal=", {"decimal": "."}, [1, 2]),
        ("mass,span\nkg,cm\n1.5,2", r"line 1 or on line 2.*header=1", {"header": 1}, [1.5]),
    ],
)
def test_what_is_ambiguous_is_refused_until_an_option_settles_it(text, message, options, expected):
    with pytest.raises(ValueError, match=message):
        parse_table(text)
    assert parse_table(text, **options).iloc[:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no rows of data"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "4 cells on line 2"),
        ("a,b\n1.5,2\n1,234.5,2\n2.5,3", "3 cells on line 3"),
        ("a b c\n1.5 2 3\n4.5 6\n7.5 8 9", "2 cells on line 3"),
        ('a,b\n1,"cat\n2,dog\n', "line 2, a quote"),
        ("a,b\n1,2\n3,4\n\nc,d\n5,6\n7,8", "second table seems to start on line 5"),
        (bytes(range(256)) * 4, "neither text"),
        (b"%PDF\0\1\2\3\4", "neither text"),
        (None, "bytes or text"),
    ],
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(ValueError, match=message):
        parse_table(content)


@pytest.mark.parametrize(
    "options", [{"decimal": ";"}, {"header": -1}, {"header": 9}, {"encoding": 5}, {"encoding": "no"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        parse_table(CLEAN.encode(), **options)


def test_missing_marks_are_missing_among_numbers_but_labels_among_words():
    frame = parse_table("x,y\n1,NA\nNA,None\n#DIV/0!,EU\n-,#N/A\n,\n2,\n")
    np.testing.assert_array_equal(frame["x"], [1, np.nan, np.nan, np.nan, 2])
    assert frame["y"].fillna("gap").tolist() == ["NA", "None", "EU", "gap", "gap"]


def test_rows_left_out_are_counted():
    frame = parse_table(f"Title\n\n{HEADER}\n[m],[EUR],\n{BODY}4,5\n\nNote\nAnother note\n")
    assert frame.attrs["rows_left_out"] == {"title": 1, "header": 1, "empty": 2, "footer": 2}
    assert frame.attrs["header_line"] == 3
    assert "Left out 2 rows of notes or totals below the table." in frame.attrs["notes"]
    assert "1 row, first on line 8" in frame.attrs["notes"][-1]
    assert len(frame) == 4


def test_header_zero_keeps_the_first_row():
    assert values("a,b\nc,d", header=0) == {"column 1": ["a", "c"], "column 2": ["b", "d"]}


def test_files_are_read_like_uploads_and_named_in_messages(tmp_path):
    file = tmp_path / "données.TXT"
    file.write_bytes(GERMAN.encode("cp1252"))
    assert read_table(file).to_dict("list") == EXPECTED
    file.write_bytes(b"")
    with pytest.raises(ValueError, match=r"données\.TXT: The table is empty"):
        read_table(file)
    for path in (tmp_path / "absent.csv", tmp_path, None):
        with pytest.raises(ValueError, match="Cannot read"):
            read_table(path)


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_come_back_exactly(seed):
    generator = np.random.default_rng(seed)
    rows, columns = generator.integers(4, 40), generator.integers(1, 6)
    points = generator.normal(size=(rows, columns)) * 10.0 ** generator.integers(-8, 9, columns)
    frame = pd.DataFrame(points).add_prefix("x ")
    frame.insert(int(generator.integers(columns + 1)), "y", generator.choice(["é, a", "NA", 'b; "c"'], rows))
    frame.iloc[generator.integers(rows), frame.columns.get_loc("x 0")] = np.nan
    separator, decimal = [",.", ";,", "\t,", "\t.", ",,"][seed % 5]
    text = ["", "A title\n", "A title\n\n"][seed % 3] + frame.to_csv(
        sep=separator, decimal=decimal, index=False
    )
    result = parse_table(text.encode(["utf-8", "utf-16", "cp1252", "utf-8-sig"][seed % 4]))
    pd.testing.assert_frame_equal(result, frame, check_exact=True, check_dtype=False)


def test_damaged_text_gives_a_table_or_a_worded_refusal():
    generator = np.random.default_rng(0)
    forms, outcomes = list(SAME_TABLE.values()), set()
    pieces = [*',;\t"\n\r .-0e%(\0é\ud800', "", "1,234", "NA", "sep=", "1e999", "\n\n"]
    for _ in range(400):
        text = forms[generator.integers(len(forms))]
        for _ in range(generator.integers(1, 8)):
            at = generator.integers(len(text) + 1)
            text = text[:at] + pieces[generator.integers(len(pieces))] + text[at + generator.integers(20) :]
        try:
            frame = parse_table(text)
        except ValueError as error:
            assert str(error)[0].isupper() and ". " in str(error), repr(text)
            outcomes.add("refused")
        else:
            assert frame.size and frame.columns.is_unique, repr(text)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
