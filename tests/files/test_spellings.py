"""An ordinary monthly, daily and many-series file gives the same result however it was saved."""

import csv
import gzip
import io
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import tsplug

pytestmark = pytest.mark.filterwarnings("ignore::tsplug.files.ReadNote")

MONTHS = pd.date_range("2019-03-01", periods=30, freq="MS")
DAYS = pd.date_range("2023-12-20", periods=45)


def _table(times, shops=None):
    table = pd.DataFrame({"date": np.tile(times, len(shops or "1"))})
    table["sales"] = np.random.default_rng(0).uniform(-500, 30_000, len(table)).round(2)
    table.loc[4, "sales"] = np.nan
    if shops:
        table.insert(0, "shop", np.repeat(shops, len(times)))
    return table


TABLES = {"monthly": _table(MONTHS), "daily": _table(DAYS), "many": _table(MONTHS, ["007", "Köln", "North, East"])}


@dataclass(frozen=True)
class Style:
    separator: str = ","
    marks: str = "."  # the decimal mark, then any mark for thousands
    dates: object = "%Y-%m-%d"  # a format, or a function of a time
    missing: str = ""
    encoding: str = "utf-8"
    newline: str = "\n"
    quoting: int = csv.QUOTE_MINIMAL
    changes: tuple = ()  # functions of the rows

    def number(self, value):
        if np.isnan(value):
            return self.missing
        return f"{value:,.2f}".translate({ord("."): self.marks[0], ord(","): self.marks[1:]})

    def rows(self, table):
        dates = table["date"].map(self.dates) if callable(self.dates) else table["date"].dt.strftime(self.dates)
        rows = [list(table.columns), *table.assign(date=dates, sales=table["sales"].map(self.number)).values.tolist()]
        for change in self.changes:
            rows = change(rows)
        return rows

    def file(self, table):
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline, quoting=self.quoting).writerows(
            self.rows(table)
        )
        return io.BytesIO(text.getvalue().encode(self.encoding))


CHANGES = {
    "shouted names": lambda rows: [[f" {name.upper()} " for name in rows[0]], *rows[1:]],
    "newest first": lambda rows: [rows[0], *rows[:0:-1]],
    "R's row names": lambda rows: [[str(number or ""), *row] for number, row in enumerate(rows)],
    "empty rows": lambda rows: [*rows[:7], [], [""] * len(rows[0]), *rows[7:], []],
    "note": lambda rows: [*rows, [], ["Source: Statistics Office, table 4 (2024)"]],
    "title": lambda rows: [["Sales, 2019 to 2024"], ["Exported on 2024-05-01"], [], *rows],
}
DATES = ["%Y-%m-%d", "%d.%m.%Y %H:%M:%S", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT%H:%M"]
DATES += [lambda time: f"{time.month}/{time.day}/{time:%y}"]
MONTHLY_DATES = ["%Y-%m", "%b %Y", "%B %Y", "%b-%y", "%m/%Y", "%m.%Y", "%YM%m", "%Y%m", "%Y %b"]
OPTIONS = {
    "separator": [";", "\t", "|"],
    "marks": [",", ".,", ",.", ", ", ",\xa0", ".'"],
    "missing": ["NA", "NaN", "#N/A", "-", "null"],
    "encoding": ["utf-8-sig", "utf-16", "cp1252"],
    "newline": ["\r\n", "\r"],
    "quoting": [csv.QUOTE_ALL],
    "dates": DATES,
}
STYLES = {f"{name} {at}": Style(**{name: each}) for name, all in OPTIONS.items() for at, each in enumerate(all)}
STYLES |= {name: Style(changes=(change,)) for name, change in CHANGES.items()}
STYLES["German Excel"] = Style(";", ",.", "%d.%m.%Y", "", "cp1252", "\r\n")


def assert_reads(source, table):
    if "shop" in table:
        read = tsplug.read(source, id="shop")
        assert read.iloc[:, 0].tolist() == table["shop"].tolist()
        times, values = read.iloc[:, 1], read.iloc[:, 2]
        assert read.shape == table.shape
    else:
        values = tsplug.read(source)
        times = values.index
    assert times.tolist() == table["date"].tolist()
    np.testing.assert_array_equal(values, table["sales"])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("kind", TABLES)
def test_each_way_of_saving(kind, style):
    assert_reads(STYLES[style].file(TABLES[kind]), TABLES[kind])


@pytest.mark.parametrize("dates", MONTHLY_DATES)
@pytest.mark.parametrize("kind", ["monthly", "many"])
def test_months_without_a_day(kind, dates):
    assert_reads(Style(dates=dates).file(TABLES[kind]), TABLES[kind])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("é€", "utf-8"), ("京hca", "utf-8"), ("üЖä", "utf-8"), ("é€", "cp1252"), ("Ж京", "utf-16"), ("Ж京", "utf-8-sig")],
)
def test_a_short_name_keeps_its_letters(name, encoding):
    assert tsplug.read(io.BytesIO(f"year,{name}\n2001,1\n2002,3\n".encode(encoding))).name == name


def test_another_encoding_is_named_by_the_user():
    assert tsplug.read(io.BytesIO("year,Łódź\n2001,1\n2002,3\n".encode("cp1250")), encoding="cp1250").name == "Łódź"


def mixed_style(random):
    style = Style(**{name: all[random.integers(len(all))] for name, all in OPTIONS.items() if random.random() < 0.7})
    return replace(style, changes=tuple(change for change in CHANGES.values() if random.random() < 0.5))


@pytest.mark.parametrize("kind", TABLES)
def test_the_ways_mixed(kind):
    random = np.random.default_rng(1)
    for _ in range(30):
        assert_reads(mixed_style(random).file(TABLES[kind]), TABLES[kind])


@pytest.mark.parametrize("kind", TABLES)
def test_the_content_decides_the_format(kind, tmp_path):
    table, path = TABLES[kind], tmp_path / "named-wrongly.csv"
    table.to_parquet(path)
    assert_reads(path, table)
    table.set_index("date").to_parquet(path)
    assert_reads(path, table)
    path.write_bytes(gzip.compress(Style().file(table).read()))
    assert_reads(str(path), table)
    assert_reads(io.StringIO(table.to_csv(index=False)), table)


@pytest.mark.parametrize("kind", TABLES)
def test_a_workbook_with_a_cover_sheet_and_a_title(kind, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        book.book.add_worksheet("Cover").write("A1", "Annual report 2024")
        TABLES[kind].to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        book.sheets["Data"].write("B1", "Sales in euros")
    assert_reads(path, TABLES[kind])
    with pytest.raises(tsplug.InputError, match="Did you mean 'Data'"):
        tsplug.read(path, sheet="Dta")
