"""No row that holds a number is lost in silence, and a file with two readings is refused."""

import io

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError
from tsplug.files import ReadNote

pytestmark = pytest.mark.filterwarnings("error")

MONTHS = pd.date_range("2020", periods=36, freq="MS")
ROWS = [f"{month:%B %Y},{100 + k}" for k, month in enumerate(MONTHS)]
FISCAL = [(2020 + k // 12, MONTHS[(k + 3) % 12]) for k in range(36)]


def read(*lines, **options):
    return tsplug.read(io.StringIO("\n".join(lines) + "\n"), **options)


@pytest.mark.parametrize("region", ["", ",North"])
@pytest.mark.parametrize("time", ["January 2023*", "January 2023 (provisional)", "est. January 2023", "January 2023"])
@pytest.mark.parametrize("value", ["136*", "136 (estimated)", "136p"])
def test_a_marked_last_row_is_refused(time, value, region):
    lines = ["Month,Sales" + ",Region" * bool(region), *(row + region for row in ROWS)]
    for last in {f"{time},{value}", f"{time},136"} - {"January 2023,136"}:
        with pytest.raises(InputError, match="Row 38 has"):
            read(*lines, last + region, value="Sales")


@pytest.mark.parametrize("first", ["December 2019,99p", "December 2019*,99", "December 2019*,99*"])
@pytest.mark.parametrize("header", [[], ["Month,Sales"]])
def test_a_marked_first_row_is_not_a_header(first, header):
    with pytest.raises(InputError, match=f"Row {1 + len(header)} has"):
        read(*header, first, *ROWS)


@pytest.mark.parametrize(
    ("above", "below"),
    [
        (["Month,Sales"], ["All,4230"]),
        (["Month,Sales"], [",4230"]),
        (["Month,Sales"], ["Source: census, 2021, table 4"]),
        (["Latitude,52.5", "Longitude,13.4", "Month,Sales"], []),
        (["latitude,longitude,height", "52.5,13.4,38", "", "Month,Sales"], []),
        (["Title,Sales", "Release date,18-02-2026", "Important notes,"], []),
    ],
)
def test_metadata_and_totals_are_left_out_with_a_note(above, below):
    with pytest.warns(ReadNote, match="left out"):
        y = read(*above, *ROWS, *below)
    assert (y.name, y.tolist(), y.index[0]) == ("Sales", list(range(100, 136)), MONTHS[0])


@pytest.mark.parametrize("header", ["Month,Sales", "# Month,Sales", "#Month,Sales"])
def test_comments_are_skipped(header):
    y = read('# A "quote, and commas, 1, 2', "#", header, *ROWS[:9], "# New till, new staff, same shop", *ROWS[9:], "#")
    assert (y.name, y.tolist()) == ("Sales", list(range(100, 136)))


@pytest.mark.parametrize(
    ("comment", "names"), [("# Readings after June 2021", ["column 3", "column 4"]), ("# year month a b", ["a", "b"])]
)
def test_a_comment_over_spaced_columns_is_a_header_only_if_it_names_a_time(comment, names):
    table = read(
        "# Means.", comment, *(f" {each.year} {each.month:4d}  {k}.25  {k}.5 " for k, each in enumerate(MONTHS))
    )
    assert (table.columns.tolist(), table.index.tolist(), table.iloc[-1, -1]) == (names, MONTHS.tolist(), 35.5)


def test_a_hash_may_start_a_name_or_a_value():
    assert read("#,Month,Sales", *(f"{k + 1},{row}" for k, row in enumerate(ROWS))).name == "Sales"
    assert read("shop,Month,Sales", *(f"#a,{row}" for row in ROWS), id="shop").shape == (36, 3)


@pytest.mark.parametrize("mark", "/-.")
def test_a_year_of_two_digits_may_come_first(mark):
    days = pd.date_range("2024-03-01", periods=45)
    rows = [f"{day:%y{mark}%m{mark}%d},{k}" for k, day in enumerate(days)]
    assert read("day,y", *rows).index.tolist() == days.tolist()
    with pytest.raises(InputError, match=r"2001-03-24 or 2024-03-01.*four digits"):
        read("day,y", *rows[:20])
    assert read("day,y", *rows[:20], dayfirst=True).index[-1] == pd.Timestamp("2020-03-24")


@pytest.mark.parametrize(
    "rows",
    [
        ["2001\t1.200 €", "2002\t1.201 €"],
        ["2001\t1.200", "2002\t1.201"],
        ["2001,€1.200", "2002,€1.201"],
        ["1.200", "987"],
    ],
)
def test_a_point_before_three_digits_is_asked_about(rows):
    with pytest.raises(InputError, match="--decimal"):
        read(*rows, time=False, value=f"column {1 + (len(rows[1]) > 3)}")
    assert read(*rows, time=False, value=f"column {1 + (len(rows[1]) > 3)}", decimal=",").iloc[0] == 1200


def test_a_dotted_month_does_not_show_the_decimal_mark():
    with pytest.raises(InputError, match="--decimal"):
        read("Monat;Umsatz", *(f"{month:%m.%Y};1.{200 + k}" for k, month in enumerate(MONTHS)))


@pytest.mark.parametrize(
    "lines",
    [
        ["Year,Month,y", *(f"{year},{month:%b},1" for year, month in FISCAL)],
        ["Year,Month,y", *(f"{year},{month:%m},1" for year, month in FISCAL[::-1])],
        ["Year,Quarter,y", *(f"{year},{month.quarter},1" for year, month in FISCAL[::3])],
        ["Month,y", *(f"{year}-{month:%m},1" for year, month in FISCAL)],
        ["Month,2020,2021", *(f"{month:%b},1,2" for _, month in FISCAL[:12])],
    ],
)
def test_fiscal_years_are_not_shuffled(lines):
    with pytest.raises(InputError, match="fiscal"):
        read(*lines)


@pytest.mark.parametrize("years", [1, 2, 3, 5])
@pytest.mark.parametrize("form", ["%b", "%B", "%m"])
def test_a_row_for_each_month_and_a_column_for_each_year(years, form):
    values = np.append(1990 + np.arange(12 * years - 2), ["", ""]).reshape(years, 12).T
    header = ",".join(["Month", *map(str, range(2020, 2020 + years))])
    y = read(header, *(",".join([f"{month:{form}}", *row]) for month, row in zip(MONTHS, values, strict=False)))
    assert y.tolist() == list(range(1990, 1988 + 12 * years))
    assert y.index.tolist() == pd.date_range("2020", periods=len(y), freq="MS").tolist()


def test_quarters_down_or_across_with_their_totals():
    with pytest.warns(ReadNote, match="Total"):
        down = read(",2020,2021", "Q1,1,5", "Q2,2,6", "Q3,3,7", "Q4,4,8", "Total,10,26")
    with pytest.warns(ReadNote, match="Total"):
        across = read("Year,Q1,Q2,Q3,Q4,Total", "2020,1,2,3,4,10", "2021,5,6,7,8,26")
    assert down.to_dict() == across.to_dict() == dict(zip(MONTHS[::3], range(1, 9), strict=False))


def test_a_marked_year_across_the_page_is_refused():
    with pytest.raises(InputError, match=r"2024\*"):
        read("shop,2021,2022,2023,2024*", "a,1,2,3,4", "b,5,6,7,8", id="shop")


@pytest.mark.parametrize("name", ["week", "YearWeek", "KW"])
@pytest.mark.parametrize("form", ["%G-%V", "%G%V", "%V/%G"])
def test_a_column_named_week_holds_weeks(name, form):
    weeks = pd.date_range("2024-01-01", periods=12, freq="7D")
    assert read(f"{name},y", *(f"{week:{form}},1" for week in weeks)).index.tolist() == weeks.tolist()


def test_a_column_named_quarter_holds_quarters():
    for rows in ([f"{each.year}-{each.quarter},1" for each in MONTHS[::3]], MONTHS[::3].strftime("%Y-%m,1")):
        assert read("quarter,y", *rows).index.tolist() == MONTHS[::3].tolist()


def test_text_is_a_factor_or_is_left_out_with_a_note():
    lines = ["year,y,offer", "2001,1,none", "2002,2,half price", "2004,3,", "2005,4,NA", "2006,4,none"]
    with pytest.warns(ReadNote, match="no row"):
        offer = read(*lines, xreg="offer")["offer"]
    assert offer.cat.add_categories("gap").fillna("gap").tolist() == ["none", "half price", "gap", "", "gap", "none"]
    with pytest.warns(ReadNote, match="no numbers: 'offer'"):
        assert read(*lines[:3]).name == "y"


def test_a_marked_month_or_lone_value_at_the_end_is_not_a_note():
    assert read("year,month,y", *MONTHS.strftime("%Y,%b,1"), "2023,Jan*,7").iloc[-1] == 7
    with pytest.raises(InputError, match="Row 5 has '4p'"):
        read("y", "1", "2", "3", "4p")


def test_figures_of_metadata_above_a_long_table():
    with pytest.warns(ReadNote, match="Station"):
        table = read("Station,4711", "Height,35", "shop,month,y", *(f"a,{row}" for row in ROWS), id="shop")
    assert table["y"].tolist() == list(range(100, 136))


def test_series_may_be_named_by_years():
    assert read("date,2020,2021,2022", *MONTHS.strftime("%Y-%m-%d,1,2,3")).shape == (36, 3)


@pytest.mark.parametrize("time_at", [0, 150, 300])
def test_a_wide_table_between_a_title_and_a_note(time_at):
    values = pd.DataFrame(np.arange(3600).reshape(12, 300) / 4).add_prefix("shop ")
    table = values.copy()
    table.insert(time_at, "date", pd.date_range("2024-01-01", periods=12, freq="MS"))
    found = tsplug.read(io.StringIO(f"Sales by shop\n{table.to_csv(index=False)}Source: the tills\n"))
    pd.testing.assert_frame_equal(found.reset_index(drop=True), values)


@pytest.mark.parametrize("last", ["1234.5", '"1,234.5"'])
def test_every_value_of_a_wide_table_keeps_its_place(last):
    table = pd.DataFrame(np.arange(240).reshape(3, 80) + 0.5, pd.Index([2001, 2002, 2003], name="year")).add_prefix("s")
    table.iloc[1, 70], table.iloc[2, 79] = np.nan, 1234.5
    read = tsplug.read(io.StringIO(table.to_csv().replace("1234.5", last)))
    np.testing.assert_array_equal(read, table)
