"""Transforms apart from a model, regressors, and synthetic series."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug import InputError, regressors, synthetic
from tsplug.transforms import BoxCox, Detrend, Difference, Log, MinMax, Standardize

DEATHS = pd.DataFrame({name: tsplug.dataset(name) for name in ("mdeaths", "fdeaths")})
HOURS = pd.Series(1.0, pd.date_range("2024-01-01", periods=48, freq="h"))


@pytest.mark.parametrize("transform", [BoxCox(), Detrend(3), Log(), MinMax(), Standardize()], ids=repr)
def test_undo_reverses_apply_on_later_data(transform):
    fitted, later = transform.fit(DEATHS.iloc[:48]), DEATHS.iloc[48:]
    pd.testing.assert_frame_equal(fitted.undo(fitted.apply(later)), later.astype(float))
    assert_allclose(fitted.apply(later), fitted.apply(DEATHS).iloc[48:])


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_scalers_in_any_units(unit):
    y = DEATHS * unit
    assert_allclose(MinMax(-1, 3).fit(y).apply(y).agg(["min", "max"]), [[-1, -1], [3, 3]])
    assert_allclose(Standardize().fit(y).apply(y).agg(["mean", "std"]), [[0, 0], [1, 1]], atol=1e-12)


@pytest.mark.parametrize("transform", [MinMax(), Standardize()], ids=repr)
def test_a_constant_is_only_shifted(transform):
    assert transform.fit([0.1] * 7).apply([0.1, 2.1]).tolist() == [0, 2]


def test_a_trend_refuses_a_test_set_that_it_cannot_place_in_time():
    y = tsplug.ts(2 * np.arange(30.0), 2000, 4)
    timed, untimed = Detrend().fit(y.iloc[:20]), Detrend().fit(y.to_numpy()[:20])
    for trend, placeable in [(timed, y.iloc[:5]), (timed, y.iloc[20:]), (timed, y.to_numpy()), (untimed, y)]:
        assert_allclose(trend.apply(placeable), 0, atol=1e-12)
    for trend, test in [
        (timed, y.to_numpy()[20:]),
        (timed, y.iloc[20:].reset_index(drop=True)),
        (untimed, y.iloc[20:]),
    ]:
        with pytest.raises(InputError, match="cannot tell where"):
            trend.undo(test)


def test_differences_drop_their_first_rows():
    fitted = Difference(12).fit(DEATHS)
    pd.testing.assert_frame_equal(fitted.apply(DEATHS), DEATHS.diff(12).iloc[12:])
    with pytest.raises(InputError, match="Transformed"):
        fitted.undo(DEATHS)


def test_regressors_continue_the_times_of_the_series():
    both = regressors.trend(HOURS, 2, h=3, past=True)
    assert both.iloc[-1].to_dict() == {"trend": 51, "trend^2": 51**2}
    assert both.index[-1] == pd.Timestamp("2024-01-03 02:00")
    pd.testing.assert_frame_equal(both.iloc[-3:], regressors.trend(HOURS, 2, h=3), check_freq=False)
    assert_allclose(both.iloc[:48], regressors.trend(HOURS, 2))


def test_calendar_regressors():
    dummies = regressors.calendar(HOURS)
    assert dummies.shape == (48, 23 + 6)
    assert dummies.columns[dummies.loc["2024-01-02 05:00"] == 1].tolist() == ["hour_5", "weekday_1"]
    assert_allclose(regressors.calendar(HOURS, "hour", h=7, cyclic=True).iloc[-1], [1, 0], atol=1e-12)
    months = pd.Series(1.0, pd.period_range("2020-01", periods=14, freq="M"))
    assert regressors.calendar(months, h=1).iloc[0].idxmax() == "month_3"


def test_seasonal_shapes():
    assert synthetic.seasonality(5, 4, 2, shape="triangle").tolist() == [2, 0, -2, 0, 2]
    assert_allclose(synthetic.seasonality(3, 6, 2, phase=1), [1, -1, -2])


def test_regression_recovers_the_standard_series():
    y = synthetic.standard()
    xreg = {"time": synthetic.trend(1460), "cosine": synthetic.seasonality(1460, 180, phase=30)}
    fit = tsplug.model("tslm", trend=False).fit(y, xreg=xreg)
    assert (abs(fit.coef - [500, 0.1, 40]) < 3 * fit.se).all()
    assert fit.sigma2 == pytest.approx(25, rel=0.1)
    assert y.equals(synthetic.standard())
    assert not y.equals(synthetic.standard(seed=1))


def test_an_autoregression_follows_its_coefficients():
    assert synthetic.autoregressive(6, [1, 2], start=[1, 3], sd=0).tolist() == [1, 3, 5, 11, 21, 43]
    assert synthetic.autoregressive(1, [1, 2], start=[1, 3]).tolist() == [1]
    y = synthetic.autoregressive(50, [0.5], seed=3)
    assert_allclose(y - 0.5 * y.shift(fill_value=0), synthetic.noise(50, seed=3))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: regressors.fourier([1, 2, 3], 1), "need a season"),
        (lambda: regressors.fourier(DEATHS, 7), "from 0 to 6"),
        (lambda: regressors.fourier(DEATHS, [1, 2]), "one K for each period"),
        (lambda: regressors.calendar(DEATHS), "need dates"),
        (lambda: regressors.calendar(HOURS, "hours"), "Did you mean 'hour'"),
        (lambda: synthetic.noise(0), "n must be"),
        (lambda: synthetic.seasonality(9, 4, shape="square"), "Unknown shape"),
        (lambda: synthetic.autoregressive(9, [1, 2], start=[1]), "one for each lag"),
        (lambda: synthetic.autoregressive(9000, [2]), "explosive"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
