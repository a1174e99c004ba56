"""Regressors are matched by name, and by index where they have one."""

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError

MONTHS = pd.date_range("2020-01-01", periods=36, freq="MS")
X = pd.DataFrame(np.random.default_rng(0).normal(size=(36, 2)), MONTHS, ["price", "rain"])
TRUTH = 5 + 2 * X["price"] - 3 * X["rain"]
Y, PAST, AHEAD = TRUTH[:30], X[:30], X[30:]
MODEL = tsplug.model("tslm", trend=False, season=False)

SAME_REGRESSORS = {
    "columns swapped": lambda x: x[["rain", "price"]],
    "rows shuffled": lambda x: x.sample(frac=1, random_state=0),
    "the whole table": lambda x: X,
    "periods": lambda x: x.to_period("M"),
    "month ends": lambda x: x.set_axis(x.index + pd.offsets.MonthEnd()),
    "no times": lambda x: x.reset_index(drop=True),
    "dict of lists": lambda x: x[["rain", "price"]].to_dict("list"),
    "dict of series": lambda x: {"rain": x["rain"][::-1], "price": x["price"]},
}


def assert_exact(fit, ahead):
    np.testing.assert_allclose(fit.forecast(6, ahead, level=None).mean, TRUTH[30:], atol=1e-8)


@pytest.mark.parametrize("form", SAME_REGRESSORS)
def test_the_form_of_the_regressors_changes_nothing(form):
    assert_exact(MODEL.fit(Y, SAME_REGRESSORS[form](PAST)), AHEAD)
    assert_exact(MODEL.fit(Y, PAST), SAME_REGRESSORS[form](AHEAD))


@pytest.mark.parametrize("form", SAME_REGRESSORS)
def test_the_regressors_ahead_give_the_default_horizon(form):
    assert len(MODEL.fit(Y, PAST).forecast(xreg=SAME_REGRESSORS[form](AHEAD))) == 6


def test_arrays_are_matched_by_position_to_the_rows_as_given():
    assert_exact(MODEL.fit(Y[::-1], PAST[::-1].to_numpy()), AHEAD.to_numpy())
    assert_exact(MODEL.fit(Y.drop(MONTHS[4]), PAST.drop(MONTHS[4]).to_numpy()), AHEAD.to_numpy())


def test_decimal_years_match_through_their_rounding():
    y, x = tsplug.ts(Y.to_numpy(), 1970, 52), tsplug.ts(X, 1970, 52)
    x.index = x.index.to_numpy().round(3)
    assert_exact(MODEL.fit(y, x[::-1]), x)


@pytest.mark.parametrize(
    ("ahead", "message"),
    [
        (None, "'price', 'rain'. Pass their values"),
        (AHEAD[["price"]], "lacks 'rain'"),
        (AHEAD.assign(wind=1), "has the extra 'wind'"),
        (AHEAD[:4], r"'price', 'rain'\) has no row for 2022-11-01"),
        (PAST[-6:], "no row for 2022-07-01"),
        (AHEAD.iloc[[0, 0, 1, 2, 3, 4, 5]], "several rows for 2022-07-01"),
        (AHEAD.to_numpy()[:4], "has 4 rows, but the horizon is 6"),
        ({"price": [1] * 6, "rain": [1] * 5}, "'rain' is short"),
        (AHEAD.assign(rain=[1, 1, np.nan, 1, 1, 1]), "'rain' is missing at 2022-09-01"),
        (AHEAD.assign(rain="wet"), "'rain' at 2022-07-01 is text"),
        (AHEAD.set_axis(2022.5 + np.arange(6) / 12), "same kind of index"),
    ],
)
def test_a_mismatch_ahead_is_named(ahead, message):
    with pytest.raises(InputError, match=message):
        MODEL.fit(Y, PAST).forecast(6, ahead)


def test_a_mismatch_in_the_past_is_named():
    with pytest.raises(InputError, match="no row for 2020-01-01"):
        MODEL.fit(Y, X[1:31])
    with pytest.raises(InputError, match="has 36 rows, but y has 30"):
        MODEL.fit(Y, X.to_numpy())
    with pytest.raises(InputError, match="fitted without regressors, but xreg has 'price'"):
        tsplug.model("naive").fit(Y).forecast(6, AHEAD)


def test_a_fit_shares_no_memory_with_the_users_data():
    y, past = Y.copy(), PAST.copy()
    fit = MODEL.fit(y, past)
    pd.testing.assert_frame_equal(past, PAST)
    y.iloc[:], past.iloc[:] = 0, 0
    np.testing.assert_array_equal(fit.history.xreg, PAST)
    np.testing.assert_array_equal(fit.y, Y)


@pytest.mark.parametrize("y", [Y, Y.reset_index(drop=True), Y.to_numpy()], ids=["dated", "numbered", "plain"])
def test_a_table_with_no_times_never_lends_its_past_to_the_future(y):
    table = X.reset_index(drop=True)
    fit = MODEL.fit(y, table[:30])
    for whole in (table, table.to_numpy()):
        assert_exact(fit, whole)
        assert len(fit.forecast(xreg=whole)) == 6
    first_rows = [(None, table[:30]), (30, table[:30]), (6, table[:6]), (36, table), (None, PAST.to_numpy())]
    for h, past in [*first_rows, (6, table[24:30])]:
        with pytest.raises(InputError, match=r"no row for|repeats the regressors of the past"):
            fit.forecast(h, past)


def test_a_regressor_that_repeats_may_start_again():
    cycle = pd.DataFrame({"x": [1.0, 2, 4] * 4})
    fit = MODEL.fit(2 * cycle["x"], cycle)
    for h in (3, 12):
        np.testing.assert_allclose(fit.forecast(h, cycle[:h], level=None).mean, 2 * cycle["x"][:h])
    with pytest.raises(InputError, match="Pass h"):
        fit.forecast(xreg=[1, 2, 4] * 5)


def test_more_fresh_rows_than_the_series_has_need_a_horizon():
    fit = MODEL.fit(Y[:10].reset_index(drop=True), PAST[:10].to_dict("list"))
    ahead = X[10:].reset_index(drop=True)
    np.testing.assert_allclose(fit.forecast(26, ahead, level=None).mean, TRUTH[10:])
    with pytest.raises(InputError, match="Pass h"):
        fit.forecast(xreg=ahead)


@pytest.mark.parametrize("freq", ["MS", "D", "W"])
@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo", "Europe/London", None])
def test_dates_in_another_zone_are_the_same_dates(freq, zone):
    x = X.set_axis(pd.date_range("2020-03-01", periods=36, freq=freq))
    y = TRUTH.set_axis(x.index).tz_localize(zone)
    converted = [x.tz_localize(zone).tz_convert("UTC")] if zone else []
    for table in (x, x.tz_localize("UTC"), x.tz_localize("Pacific/Auckland"), *converted):
        assert_exact(fit := MODEL.fit(y[:30], table), table)
        actual = y.set_axis(table.index)
        assert fit.forecast(6, table).accuracy(actual).loc["Test set", "RMSE"] < 1e-8


def test_times_that_a_zone_could_shift_are_refused():
    hours = X.set_axis(pd.date_range("2020", periods=36, freq="h", tz="Asia/Tokyo"))
    y = TRUTH.set_axis(hours.index)[:30]
    assert_exact(MODEL.fit(y, hours.tz_convert("UTC")), hours.tz_convert("America/Lima"))
    midnights_in_utc = X.tz_localize("Asia/Tokyo").tz_convert("UTC")
    for pair in [(y, hours.tz_convert(None)), (y.tz_localize(None), hours), (Y, midnights_in_utc)]:
        with pytest.raises(InputError, match="Give both one zone"):
            MODEL.fit(*pair)


@pytest.mark.parametrize("y", [Y, Y.reset_index(drop=True), Y.to_numpy()], ids=["dated", "numbered", "plain"])
def test_actual_values_with_no_times_are_one_for_each_step_or_the_whole_series(y):
    forecast, values = MODEL.fit(y, PAST.to_numpy()).forecast(xreg=AHEAD.to_numpy()), TRUTH.to_numpy()
    for actual in (values[30:], pd.Series(values[30:]), values, pd.Series(values)):
        assert forecast.accuracy(actual).loc["Test set", "RMSE"] < 1e-8
    for actual in (values[31:], values[20:], pd.Series(values[20:]), pd.Series(values[:6])):
        with pytest.raises(InputError, match=r"no times to match|no value in the forecast's times"):
            forecast.accuracy(actual)


def test_actual_values_are_not_paired_by_chance():
    with pytest.raises(InputError, match="several rows for 2022-07-01"):
        MODEL.fit(Y, X).forecast(6, X).accuracy(TRUTH.iloc[[30, 30, 31]])
    with pytest.raises(InputError, match="shape"):
        tsplug.accuracy(pd.Series([1.0, 2]), pd.Series([5.0, 1, 2]))
    assert tsplug.accuracy(TRUTH[30:], TRUTH.to_frame()[::-1])["RMSE"].item() == 0


def test_a_dict_of_lists_has_no_times_and_goes_by_position():
    x = np.arange(1.0, 21)
    fit = tsplug.model("tslm", trend=False).fit(2 * x + np.sin(x) / 100, {"x": x})
    assert fit.forecast(3, xreg={"x": [1, 2, 3]}).mean.tolist() == pytest.approx([2, 4, 6], abs=0.02)
