"""sktime's forecasters give their own numbers as tsplug models."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sktime.forecasting.compose import make_reduction
from sktime.forecasting.naive import NaiveForecaster
from sktime.forecasting.sarimax import SARIMAX
from sktime.forecasting.trend import PolynomialTrendForecaster
from sktime.forecasting.var import VAR

import tsplug
from tsplug.testing import cases

AIR = tsplug.dataset("AirPassengers").to_numpy(float)[:60]
MONTHS = pd.Series(AIR, pd.period_range("1949-01", periods=60, freq="M"))
X = pd.DataFrame({"wave": np.sin(np.arange(63.0))})


def custom(forecaster):
    return tsplug.model("sktime.custom", forecaster=forecaster)


@pytest.mark.parametrize(
    "case", [each for each in cases(custom(NaiveForecaster())) if "saving" not in str(each)], ids=str
)
def test_conforms(case):
    case()


def test_forecasts_intervals_and_fitted_values_are_sktimes():
    forecaster = SARIMAX(order=(1, 1, 0))
    fit = custom(forecaster).fit(AIR, X[:60])
    assert not forecaster.is_fitted
    forecaster.fit(pd.Series(AIR), X[:60])
    ours = fit.forecast(3, X[60:]).to_frame()
    assert_allclose(ours["mean"], forecaster.predict([1, 2, 3], X[60:]))
    bounds = ours[["lower_80", "upper_80", "lower_95", "upper_95"]]
    assert_allclose(bounds, forecaster.predict_interval([1, 2, 3], X[60:], [0.8, 0.95]))
    assert_allclose(fit.fitted, forecaster.predict(list(range(-59, 1)), X[:60]))


@pytest.mark.parametrize("step", ["MS", "ME", "2MS", "QS", "QS-FEB", "YE", "W-WED", "D", "B", "h", "15min"])
def test_the_forecaster_sees_the_dates(step):
    y = pd.Series(AIR, pd.date_range("2001-01-01", periods=60, freq=step))
    fit = custom(NaiveForecaster("drift")).fit(y)
    last = fit.state.forecaster.cutoff[0]
    assert last == (y.index[-1].to_period(last.freq) if isinstance(last, pd.Period) else y.index[-1])
    assert_allclose(fit.forecast(2).mean, tsplug.model("drift").fit(y).forecast(2).mean)


def test_newer_rows_are_used_and_later_ones_are_not():
    model = custom(NaiveForecaster(sp=12))
    assert_allclose(model.fit(MONTHS[:40]).update(MONTHS[40:]).forecast(12).mean, AIR[-12:])
    ours, native = (tsplug.backtest(each, MONTHS, h=3, folds=3).forecasts["mean"] for each in (model, "snaive"))
    assert_allclose(ours, native)


def test_a_forecaster_that_needs_its_horizon():
    from sklearn.ensemble import ExtraTreesRegressor

    model = custom(make_reduction(ExtraTreesRegressor(3), strategy="direct", window_length=4))
    with pytest.raises(tsplug.InputError, match="must know the horizon"):
        model.fit(MONTHS)
    fit = model.fit(MONTHS, h=3)
    assert_allclose(fit.forecast(2, level=None).mean, model.fit(MONTHS, h=3).forecast(level=None).mean[:2])
    with pytest.raises(tsplug.InputError, match="fitted for 3 steps"):
        fit.forecast(4)


def test_one_without_intervals_gets_conformal_ones():
    table = custom(PolynomialTrendForecaster()).fit(MONTHS).forecast(2).to_frame()
    assert (table["lower_95"] < table["upper_95"]).all()


def test_several_columns():
    y = pd.DataFrame({"b": AIR, "a": AIR[::-1] + X["wave"][:60]})
    ours, theirs = custom(VAR()).fit(y).forecast(2, level=95), VAR().fit(y)
    assert_allclose(ours.mean, theirs.predict([1, 2]))
    assert_allclose(ours.upper[95], theirs.predict_interval([1, 2], coverage=0.95).xs("upper", axis=1, level=2))


def test_saving_is_refused_and_pickling_works(tmp_path):
    fit = custom(NaiveForecaster()).fit(MONTHS)
    with pytest.raises(tsplug.PluginError, match="only as pickles"):
        fit.save(tmp_path / "fit.tsplug")
    assert not list(tmp_path.iterdir())
    assert pickle.loads(pickle.dumps(fit)).forecast(1).mean.item() == AIR[-1]


def test_bad_input():
    with pytest.raises(tsplug.InputError, match="must be an sktime forecaster"):
        custom(NaiveForecaster)
    with pytest.raises(tsplug.FitError, match="NaiveForecaster could not be fitted"):
        custom(NaiveForecaster(window_length=100)).fit(MONTHS)
