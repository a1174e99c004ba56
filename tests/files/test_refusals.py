"""A file that cannot be read for certain is refused, with its cause and its remedy."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError, checks
from tsplug.files import ReadNote, sources

GOOD = "date,sales\n2024-01-01,1.5\n2024-01-02,2.5\n2024-01-03,3.5\n2024-01-04,4.5\n2024-01-05,5.5\n"

REFUSED = {
    "empty": ("", {}, "is empty"),
    "header alone": ("date,sales\n", {}, "no rows of numbers"),
    "JSON": ('[{"a": 1}]', {}, "JSON"),
    "word among numbers": (GOOD.replace("3.5", "about 3"), {}, "Row 4 has 'about 3' under 'sales'"),
    "impossible date": (GOOD.replace("01-03", "01-33"), {}, "Row 4 has '2024-01-33'"),
    "annotated last year": ("year,y\n2001,1\n2002,2\n2003,3\n2004 (provisional),4\n", {}, "Row 5 has '2004 "),
    "repeated time": (GOOD.replace("01-03", "01-02"), {}, r"2024-01-02 repeats: rows 3 and 4.*--id"),
    "several series": ("shop,year,y\na,2001,1\na,2002,2\nb,2001,3\nb,2002,4\n", {}, r"--id\), such as 'shop'"),
    "uneven times": (
        "t,y\n0,1\n10,2\n20,3\n33,4\n40,5\n" + "".join(f"{t}0,1\n" for t in range(5, 30)),
        {},
        "33 is off",
    ),
    "two times": ("a,b,y\n2024-01-01,2024-02-01,1\n2024-01-02,2024-02-02,2\n", {}, r"'a', 'b' could be.*--time"),
    "thousands or decimals": ("year;y\n2001;1.234\n2002;987\n2003;2.001\n", {}, r"'1.234'.*--decimal"),
    "decimal commas or two columns": ("y\n12,5\n13,1\n9,75\n", {}, "Row 2 has more cells.*separator=';'"),
    "month or day": ("date,y\n1/24,1\n2/24,2\n3/24,3\n", {}, "Row 2 has '1/24'"),
    "year or day": ("when,y\n24-Jan,1\n24-Feb,2\n24-Mar,3\n", {}, "Row 2 has '24-Jan'.*no time"),
    "unquoted thousands": (GOOD.replace("3.5", "1,234.5"), {}, "Row 4 has more cells"),
    "open quote": (GOOD.replace("2024-01-02", '"2024-01-02'), {}, "Row 3 opens a quotation mark"),
    "blank in a lone column": ("y\n1\n2\n\n4\n", {}, "Row 4 is empty"),
    "misspelt column": (GOOD, {"value": "sale"}, "Did you mean 'sales'"),
    "repeated name": ("year,y,y\n2001,1,2\n2002,3,4\n", {}, "2 columns named 'y'"),
    "respelt series": ("id,year,y\nNorth,2001,1\nnorth,2002,2\n", {"id": "id"}, "look like one series"),
    "unknown zone": (GOOD, {"timezone": "Mars/Olympus"}, "Unknown time zone"),
    "unknown encoding": (GOOD, {"encoding": "klingon"}, "cannot be read as text in 'klingon'"),
    "long separator": (GOOD, {"separator": ";;"}, "one character"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_error_names_the_cause(case):
    text, options, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        tsplug.read(io.BytesIO(text.encode()), **options)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot read"):
            tsplug.read(path)


def test_the_option_settles_thousands():
    text = REFUSED["thousands or decimals"][0]
    assert tsplug.read(io.StringIO(text), decimal=",").tolist() == [1234, 987, 2001]
    assert tsplug.read(io.StringIO(text), decimal=".").tolist() == [1.234, 987, 2.001]


@pytest.mark.parametrize(("separator", "meaning", "value"), [(",", "thousands", 1234), (";", "decimals", 1.234)])
def test_a_comma_that_only_the_separator_settles_gets_a_note(separator, meaning, value):
    with pytest.warns(ReadNote, match=f"taken to mark {meaning}"):
        assert tsplug.read(io.StringIO('year|y\n2001|"1,234"\n2002|"2,500"\n'.replace("|", separator)))[2001] == value


def test_a_header_of_several_rows_gives_the_names_that_differ():
    with pytest.warns(ReadNote, match="below the header"):
        frame = tsplug.read(io.StringIO("Price,Open,Close\nTicker,X,X\nDate,,\n2024-01-01,1,2\n2024-01-02,3,4\n"))
    assert frame.to_dict("list") == {"Open": [1, 3], "Close": [2, 4]}


def test_money_and_accountants_negatives():
    y = tsplug.read(io.StringIO('year,y\n2001,"$1,200.50"\n2002,($30.00)\n2003,\u22125\n2004,7-\n'))
    assert y.tolist() == [1200.5, -30, -5, -7]


def test_percentages_flags_and_marks_for_missing_values():
    frame = tsplug.read(io.StringIO("year,y,open\n2021/22,12%,yes\n2022/23,..,no\n2023/24,?,yes\n"), xreg="open")
    np.testing.assert_array_equal(frame.reset_index(), [[2021, 12, 1], [2022, np.nan, 0], [2023, np.nan, 1]])


def test_a_row_of_totals_is_left_out_with_a_note():
    with pytest.warns(ReadNote, match=r"Row 7 \(Total\)"):
        assert tsplug.read(io.StringIO(GOOD + "Total,17.5\n")).sum() == 17.5


def test_a_column_without_values_is_left_out_with_a_note():
    with pytest.warns(ReadNote, match="no numbers: 'sales'"):
        assert tsplug.read(io.StringIO("year,sales,price\n2001,,3\n2002,,4\n")).name == "price"


def test_the_size_limit_holds_for_what_a_file_unpacks_to(monkeypatch, tmp_path):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 10_000)
    monkeypatch.setattr(sources, "BLOCK", 1000)
    text = ("y\n" + "1\n" * 20_000).encode()
    (path := tmp_path / "large.csv").write_bytes(text)
    pd.DataFrame({"y": np.ones(20_000)}).to_parquet(packed := io.BytesIO())
    pd.DataFrame({"y": np.ones(2000)}).to_excel(book := io.BytesIO(), engine="xlsxwriter", index=False)
    for source in (path, *map(io.BytesIO, (text, gzip.compress(text), packed.getvalue(), book.getvalue()))):
        with pytest.raises(InputError, match="limit of 10,000 bytes"):
            tsplug.read(source)


def test_the_limits_on_rows_and_columns(monkeypatch):
    with pytest.raises(InputError, match="the limit is 100,000"):
        tsplug.read(io.StringIO(("1;" * 100_001 + "1\n") * 2))
    monkeypatch.setattr(checks, "MAX_ROWS", 3)
    for source in (io.BytesIO(GOOD.encode()), io.StringIO(GOOD), io.BytesIO(GOOD.replace("\n", "\r").encode())):
        with pytest.raises(InputError, match="rows; the limit is 3"):
            tsplug.read(source)


def test_the_limit_on_gaps_counts_every_column():
    wide = pd.DataFrame(1.5, pd.Index([1, 2, 3, 99_000], name="t"), range(600)).add_prefix("shop ")
    with pytest.raises(InputError, match="4 rows of 600 columns span 99,000 steps"):
        tsplug.read(io.StringIO(wide.to_csv()))


def test_a_sheet_with_a_stray_cell_in_its_far_corner(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "sparse.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"year": [2001, 2002], "y": [1, 2]}).to_excel(book, sheet_name="a", index=False)
        book.sheets["a"].write("XFD1048576", 1)
    with pytest.raises(InputError, match="cells"):
        tsplug.read(path)
