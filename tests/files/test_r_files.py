"""Files that R itself wrote, by r/make.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tsplug

FOLDER = Path(__file__).parent / "r"
SALES = [1.5, np.nan, *range(3, 11)]
DAYS = pd.date_range("2024-02-27", periods=10).tolist()


def read(name, **options):
    return tsplug.read(FOLDER / name, **options)


@pytest.mark.parametrize(
    "name",
    [*(f"monthly{how}.rds" for how in ("", "_xz", "_bz2", "_plain", "_ascii")), "one.rda", "decimal_years.csv"],
)
def test_a_ts_keeps_its_start_and_frequency(name):
    y, air = read(name), tsplug.dataset("AirPassengers").iloc[2:36]
    assert y.tolist() == air.tolist()
    np.testing.assert_allclose(y.index, air.index, rtol=1e-12)
    assert tsplug.model("naive").fit(y).frequency == 12


def test_a_ts_of_integers_with_a_gap_and_a_fractional_frequency():
    y = read("weekly_integers.rds")
    np.testing.assert_array_equal(y, [1, np.nan, *range(3, 21)])
    assert tsplug.model("naive").fit(y).frequency == pytest.approx(365.25 / 7)


def test_a_ts_of_two_columns():
    frame = read("two_columns.rds")
    assert frame.loc[2000.25].to_dict() == {"a": 1, "b": 4}


@pytest.mark.parametrize("name", ["frame.rds", "write_csv.csv", "write_csv2.csv", "write_table.txt"])
def test_a_data_frame(name):
    frame = read(name, value="sales", xreg="open")
    assert frame.index.tolist() == DAYS
    np.testing.assert_array_equal(frame, np.column_stack([SALES, [1, 0] * 5]))


def test_factors_zones_and_zoo():
    assert read("long.rds", id="shop")[["shop", "sales"]].values.tolist() == [["a", 3], ["a", 4], ["b", 1], ["b", 2]]
    hours = pd.date_range("2024-10-27", periods=6, freq="h", tz="Europe/Berlin")
    assert read("zoned.rds").index.tolist() == hours.tolist()
    assert read("zoo.rds").index.tolist() == DAYS
    assert tsplug.model("naive").fit(read("zoo_months.rds")).frequency == 12


def test_a_workspace_of_several_objects_needs_a_name():
    with pytest.raises(tsplug.InputError, match=r"'air', 'frame'.*--sheet"):
        read("two.rda")
    assert len(read("two.rda", sheet="air")) == 34


@pytest.mark.parametrize(
    ("name", "message"), [("function.rds", "such as a function"), ("sequence.rds", "2,000,000,000 rows; the limit")]
)
def test_what_is_no_series_is_refused(name, message):
    with pytest.raises(tsplug.InputError, match=message):
        read(name)


def test_an_xts_keeps_its_zone_or_its_dates():
    assert (
        read("xts_berlin.rds").index.tolist()
        == pd.date_range("2020", periods=24, freq="MS", tz="Europe/Berlin").tolist()
    )
    assert read("xts_days.rds").index.tolist() == DAYS


def test_integer64_and_tsibble():
    assert read("integer64.rds").tolist() == list(range(5_000_000_001, 5_000_000_025))
    assert read("yearquarter.rds").index.tolist() == pd.date_range("2015", periods=24, freq="QS").tolist()


def test_an_msts_keeps_its_seasons():
    assert tsplug.model("naive").fit(read("msts.rds")).history.periods == (7, 28)


def test_a_factor_of_numbers_stays_a_factor():
    assert read("factor.rds", xreg="size")["size"].cat.categories.tolist() == ["1", "2"]
