"""Tables that leave out rows, as an extract of sales leaves out the days with none."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tsplug
from toys import Average
from tsplug import InputError

DAYS, RANDOM = pd.date_range("2024-01-01", periods=120), np.random.default_rng(0)
WHOLE = pd.concat(
    (pd.DataFrame({"id": k, "date": DAYS[10 * k :], "y": RANDOM.poisson(rate, 120 - 10 * k)}))
    for k, rate in enumerate([9, 0.5, 0.5, 0.5])
).reset_index(drop=True)
WHOLE = WHOLE[WHOLE.groupby("id")["y"].cumsum() > 0]  # a series starts at its first sale
SALES = WHOLE[WHOLE["y"] > 0]
LAYOUTS = {"long": SALES, "wide": SALES.pivot(index="date", columns="id", values="y")}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_absent_zeros_give_what_the_whole_table_gives(layout):
    assert SALES.groupby("id")["date"].max().nunique() > 1
    found = tsplug.forecast_many("mean", LAYOUTS[layout], h=3, absent="zero")
    assert found.forecasts.values.tolist() == tsplug.forecast_many("mean", WHOLE, h=3).forecasts.values.tolist()
    assert "treated as zero" in found.notes["note"].iloc[0]
    tested = tsplug.backtest_many("mean", LAYOUTS[layout], h=3, folds=4, absent="zero")
    assert_frame_equal(tested.scores, tsplug.backtest_many("mean", WHOLE, h=3, folds=4).scores)


def test_a_cross_check_sees_the_zeros():
    check = tsplug.crosscheck_many(Average(), SALES, against=Average(), absent="zero")[2]
    assert check.fit.y.tolist() == WHOLE.query("id == 2")["y"].tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("run", [tsplug.forecast_many, tsplug.backtest_many, tsplug.crosscheck_many])
def test_counts_with_no_zero_and_many_absent_rows_are_asked_about(run, layout):
    with pytest.raises(InputError, match=r'counts with no zero.*absent="zero".*absent="missing"'):
        run("mean", LAYOUTS[layout], 1)
    with pytest.raises(InputError, match="Did you mean 'zero'"):
        run("mean", LAYOUTS[layout], 1, absent="zeros")


def test_a_slow_seller_among_many_fast_ones_is_asked_about():
    fast = [pd.DataFrame({"id": 10 + k, "date": DAYS, "y": 5}) for k in range(50)]
    with pytest.raises(InputError, match="of 1 series are absent"):
        tsplug.forecast_many("mean", pd.concat([*fast, SALES.query("id == 1")]), h=1)


@pytest.mark.parametrize(
    ("frame", "absent"),
    [
        (SALES, "missing"),
        (SALES.assign(y=SALES["y"] + 0.5), None),
        (WHOLE.sample(frac=0.7, random_state=0), None),
        (WHOLE.assign(y=WHOLE["y"] + 1).drop([5, 6, 200]), None),
    ],
    ids=["told so", "not counts", "has zeros", "few absent"],
)
def test_other_absent_rows_are_missing(frame, absent):
    found = tsplug.forecast_many("mean", frame, h=1, absent=absent).forecasts
    assert found["mean"].tolist() == pytest.approx(frame.groupby("id")["y"].mean().tolist())
    assert found["date"].tolist() == (frame.groupby("id")["date"].max() + pd.Timedelta(days=1)).tolist()


def test_a_row_with_no_value_stays_missing_among_zeros():
    slow = pd.DataFrame({"id": 9, "date": DAYS[[113, 114, 115, 118]], "y": [2, 1, np.nan, np.nan]})
    history = tsplug.forecast_many("mean", pd.concat([SALES, slow]), h=1, absent="zero").history(9)
    np.testing.assert_array_equal(history, [2, 1, np.nan, 0, 0, np.nan, 0])


@pytest.mark.parametrize("wide", [False, True])
def test_each_series_runs_to_the_last_time_by_its_own_step(wide):
    steps = {"daily": DAYS[:-2], "monthly": pd.date_range("2023", periods=13, freq="MS")}
    series = {
        name: pd.Series(1.0, times) for name, times in (steps | {"workdays": pd.bdate_range(*DAYS[[0, 60]])}).items()
    }
    frame = series if wide else pd.concat(series, names=["id", "date"])
    result = tsplug.forecast_many("naive", frame, h=1, absent="zero")
    assert result.forecasts.iloc[:, 1].dt.strftime("%F").tolist() == ["2024-04-28", "2024-05-01", "2024-04-29"]
    assert result.history("monthly").tolist() == [1] * 13 + [0] * 3


AHEAD = pd.merge(pd.DataFrame({"id": range(4)}), pd.DataFrame({"date": DAYS.shift(2)}), how="cross")
REGRESSORS = {
    "of the time": lambda rows: rows["date"].dt.day / 7,
    "of the series": lambda rows: rows["id"] / 7,
    "of both": lambda rows: rows["id"] * rows["date"].dt.day / 7,
}


@pytest.mark.parametrize("kind", REGRESSORS)
def test_the_regressors_of_an_absent_row_come_from_other_rows_or_from_future(kind):
    whole, sales, future = (each.assign(x=REGRESSORS[kind]) for each in (WHOLE, SALES, AHEAD))
    future = future if kind == "of both" else future[future["date"] > DAYS[-1]]
    found = tsplug.forecast_many(Average(), sales, future=future, absent="zero").forecasts
    assert_frame_equal(found, tsplug.forecast_many(Average(), whole, h=2, future=future).forecasts)


def test_zeros_whose_regressors_are_unknown_are_not_skipped():
    sales, future = (each.assign(x=REGRESSORS["of both"]) for each in (SALES, AHEAD[AHEAD["date"] > DAYS[-1]]))
    with pytest.warns(UserWarning, match="3 of 4 series failed.*'x' has no single number.*That row is absent"):
        result = tsplug.forecast_many(Average(), sales, future=future, absent="zero")
    assert_frame_equal(result[0], tsplug.forecast_many(Average(), sales.query("id == 0"), future=future)[0])


def test_an_empty_cell_of_a_wide_table_keeps_its_regressors():
    wide = pd.DataFrame({"a": [2, np.nan, 4, 5, np.nan], "x": [1, 2, 3, 4, 5.0]}, DAYS[:5])
    assert tsplug.forecast_many(Average(), wide, xreg="x", absent="zero").forecasts["mean"].tolist() == [5.25]


def test_a_sparse_series_takes_the_step_of_its_table():
    table = pd.DataFrame({"id": ["fast"] * 60 + ["slow"] * 3, "date": [*DAYS[:60], *DAYS[[17, 31, 45]]], "y": 2})
    slow = tsplug.forecast_many("mean", table, h=2, absent="zero")["slow"]
    assert slow["mean"].to_dict() == dict.fromkeys(DAYS[60:62], pytest.approx(6 / 43))


def test_a_grouped_note_says_whose_figures_it_has():
    table = pd.DataFrame({"id": np.repeat(["a", "b"], 9), "time": np.tile(np.arange(9), 2), "y": 1.5})
    (note,) = tsplug.forecast_many("naive", table.drop([3, 12, 14]), 1, absent="zero").grouped_notes
    assert note.endswith("treated as zero: 1. (The figures are the first series'.)")
