"""`fit.update` gives what `apply` gives on the merged rows, and with `refit` what `fit` gives."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import tsplug
from toys import Ar1, Average
from tsplug import InputError

VALUES = tsplug.dataset("AirPassengers").to_numpy()[:60]
MONTHS = pd.date_range("2020", periods=60, freq="MS", name="month")
Y = pd.Series(VALUES, MONTHS, name="y")
X = pd.DataFrame({"x": np.sin(np.arange(66.0))}, pd.date_range("2020", periods=66, freq="MS"))
TSLM, NAIVE = tsplug.model("tslm"), tsplug.model("naive")

INDEXES = {
    "months": MONTHS,
    "periods": MONTHS.to_period(),
    "varying days": MONTHS + pd.to_timedelta(np.arange(60) % 4, "D"),
    "holidays": pd.date_range("2020-10-12", periods=60, freq=pd.offsets.CDay(holidays=["2020-12-25"])),
    "clocks change": pd.date_range("2020-10-22 22:00", periods=60, freq="h", tz="Europe/Paris"),
    "opening hours": pd.date_range("2020-10-22 09:00", periods=60, freq="bh"),
    "fiscal quarters": pd.date_range("2000", periods=60, freq=pd.offsets.FY5253Quarter(weekday=5, startingMonth=1)),
    "decimal years": tsplug.dataset("AirPassengers").index[3:63],
    "years": pd.Index(np.arange(1950, 2010)),
    "rows": pd.RangeIndex(60),
}


def assert_same(fit, expected, xreg=None, check_freq=True):
    assert_frame_equal(fit.forecast(6, xreg).to_frame(), expected.forecast(6, xreg).to_frame())
    assert_frame_equal(pd.DataFrame(fit.y), pd.DataFrame(expected.y), check_freq=check_freq)
    assert fit.notes == expected.notes


@pytest.mark.parametrize("kind", INDEXES)
def test_rows_come_together_singly_overlapping_or_whole(kind):
    y = Y.set_axis(INDEXES[kind])
    fit = singly = TSLM.fit(y.iloc[:50])
    for row in range(50, 60):
        singly = singly.update(y.iloc[row : row + 1])
    for each in (singly, fit.update(y.iloc[50:]), fit.update(y.iloc[45:][::-1]), fit.update(y)):
        assert_same(each, fit.apply(y))
    assert_same(fit.update(y.iloc[50:], refit=True), TSLM.fit(y))
    assert len(fit.y) == 50


@pytest.mark.parametrize("name", ["ets", "auto_arima", "snaive"])
def test_a_loaded_fit_keeps_its_estimates(name, tmp_path):
    fit = tsplug.model(name).fit(Y[:50])
    fit.save(tmp_path / "fit")
    tsplug.load(tmp_path / "fit").update(Y[50:55]).save(tmp_path / "fit")
    assert_same(later := tsplug.load(tmp_path / "fit").update(Y[55:]), fit.apply(Y))
    assert_series_equal(later.coef, fit.coef)


@pytest.mark.parametrize("y", [VALUES, Y], ids=["plain", "dated"])
def test_rows_with_no_times_follow_the_last_unless_they_are_the_whole_series(y):
    fit = TSLM.fit(y[:58], frequency=12)
    fresh, numbered = pd.Series(VALUES[58:]), pd.Series(VALUES)[58:]
    for each in [fit.update(VALUES[58]).update([VALUES[59]]), *map(fit.update, (VALUES[58:], VALUES, fresh, numbered))]:
        assert_same(each, fit.apply(y))
    assert len(NAIVE.fit([1, 2, 1, 2]).update([1, 2, 1, 2]).y) == 8


def test_times_in_a_column_or_as_keys_are_never_ignored():
    fit = NAIVE.fit(Y[:50])
    for table in (Y[45:].reset_index(), Y[45:].rename_axis("date").reset_index()):
        assert_series_equal(fit.update(table).y, Y)
    with pytest.raises(InputError, match="Pass those of the fit"):
        fit.update({"2025-01-01": 1.0})
    with pytest.raises(InputError, match="2025Q1 is not on the fit's step"):
        NAIVE.fit(Y.to_period()).update(pd.Series([1.0], pd.period_range("2025", periods=1, freq="Q")))


def test_a_value_is_revised_but_never_erased():
    fit = NAIVE.fit(Y).update(pd.Series([np.nan, 7.0], MONTHS[-2:]))
    assert fit.y.tolist() == [*VALUES[:-1], 7] and "left the known values as they were" in fit.notes[0]


def test_a_gap_is_missing_until_it_is_filled_and_rows_may_come_before():
    fit = TSLM.fit(Y[5:50])
    gappy = fit.update(Y[53:])
    assert_same(gappy, fit.apply(Y[5:].drop(MONTHS[50:53])))
    assert_same(gappy.update(Y[50:53]).update(Y[:5]), fit.apply(Y), check_freq=False)
    assert_same(fit.update(Y, refit=True), TSLM.fit(Y))
    with pytest.raises(InputError, match="missing"):
        Ar1().fit(Y[:50]).update(Y[53:])


def test_conformal_intervals_come_from_the_training_rows_until_a_refit():
    y = tsplug.dataset("AirPassengers")
    fit = Ar1().fit(y.iloc[:120])
    assert_same(fit.update(y.iloc[120:]), fit.apply(y))
    assert_same(fit.update(y.iloc[120:], refit=True), Ar1().fit(y))


def test_several_columns_are_matched_by_name():
    frame = pd.DataFrame({"a": Y, "b": -Y})
    fit, row = Average().fit(frame[:59]), frame.iloc[59]
    for new in (frame[["b", "a"]][59:].assign(c="text"), row[::-1], row.to_dict(), row.tolist(), frame.to_numpy()[59:]):
        assert_frame_equal(fit.update(new).y, frame)
    with pytest.raises(InputError, match=r"Pass those of the fit: \['a', 'b'\]"):
        fit.update(frame[59:].rename(columns={"b": "c"}))


def test_regressors_come_with_the_new_times():
    fit = TSLM.fit(Y[:50], X)
    for xreg in (X, X[48:60], X[50:60], X.to_numpy()[48:60], X.reset_index(drop=True)):
        assert_same(fit.update(Y[48:], xreg), fit.apply(Y, X), X)
    assert_same(fit.update(Y[48:50] + 1), fit.apply(Y[:50] + (MONTHS[:50] >= MONTHS[48]), X), X)
    assert_same(fit.update(Y.iloc[50], X.iloc[50]), fit.apply(Y[:51], X), X)
    assert fit.update(Y[49:50], [9.0]).history.xreg[-1] == 9
    assert fit.update(Y[55:], X).history.xreg.tolist() == X[:60].to_numpy().tolist()
    with pytest.raises(InputError, match="Pass their values"):
        fit.update(Y[55:], X[55:]).update(Y[50:55])
    for xreg, message in [(None, "Pass their values"), (X[:55], "no row for 2024-08-01"), ([1, 2], "has 2 rows")]:
        with pytest.raises(InputError, match=message):
            fit.update(Y[50:], xreg)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (pd.date_range("2025-01-01", periods=3), "Several new rows fall on the time 2025-01-01"),
        (pd.date_range("2025-01-01", periods=3, freq="QS"), "No two new rows are as close"),
        (pd.Index([2025.0, 2025.083, 2025.167]), "same kind of index"),
        (pd.DatetimeIndex(["2025-01-01", None, "2025-03-01"]), "row for NaT is not on"),
    ],
)
def test_rows_of_another_step_are_refused(times, message):
    with pytest.raises(InputError, match=message):
        NAIVE.fit(Y).update(pd.Series(1.0, times))


def test_unclear_or_distant_row_numbers_are_refused():
    fit = NAIVE.fit(pd.Series(VALUES))
    with pytest.raises(InputError, match="may follow the series or revise its first rows"):
        fit.update(pd.Series([1.0, 2.0]))
    assert fit.update(pd.Series([1.0, 2.0], [0, 1])).y.tolist() == [1, 2, *VALUES[2:]]
    with pytest.raises(InputError, match="Too many gaps"):
        fit.update(pd.Series([1.0], [10**9]))
