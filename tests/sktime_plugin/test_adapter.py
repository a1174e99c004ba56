"""tsplug's models give their own numbers as forecasters of sktime. benchmarks/sktime_checks.py runs all its checks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sktime.forecasting.model_selection import ForecastingGridSearchCV
from sktime.split import SingleWindowSplitter
from sktime.utils.estimator_checks import check_estimator

import tsplug
from tsplug_sktime.adapter import TsplugForecaster

Y = pd.Series(tsplug.dataset("AirPassengers").to_numpy(float), pd.period_range("1949-01", periods=144, freq="M"))
X = pd.DataFrame({"wave": np.sin(np.arange(144))}, Y.index)
MODEL = tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1), box_cox=0)


def test_some_of_sktimes_own_checks():
    names = ["test_constructor", "test_get_params", "test_clone", "test_fit_idempotent", "test_predict_quantiles"]
    results = check_estimator(TsplugForecaster("drift"), raise_exceptions=True, tests_to_run=names, verbose=False)
    assert len(results) >= len(names)


def test_forecasts_bounds_and_fitted_values_are_the_models():
    fit, forecaster = MODEL.fit(Y[:120], X[:120]), TsplugForecaster(MODEL).fit(Y[:120], X[:120])
    table = fit.forecast(5, X[120:125]).to_frame()
    expected = pd.concat([fit.fitted[-2:], table["mean"].iloc[[1, 4]]])
    pd.testing.assert_series_equal(forecaster.predict([-1, 0, 2, 5], X), expected, check_names=False)
    assert_allclose(forecaster.predict_interval([2, 5], X, 0.8), table[["lower_80", "upper_80"]].iloc[[1, 4]])
    assert forecaster.get_fitted_params()["wave"] == fit.coef["wave"]


@pytest.mark.parametrize("refit", [False, True])
def test_update(refit):
    forecaster = TsplugForecaster(MODEL).fit(Y[:120], X[:120]).update(Y[120:140], X[120:140], update_params=refit)
    fit = MODEL.fit(Y[:120], X[:120]).update(Y[120:140], X[120:140], refit=refit)
    assert_allclose(forecaster.predict([1, 2], X[140:142]), fit.forecast(2, X[140:142]).mean)


def test_seasons_of_undated_rows():
    forecaster = TsplugForecaster("snaive", sp=12).fit(Y.reset_index(drop=True))
    assert forecaster.predict([1]).to_dict() == {144: Y.iloc[-12]}


def test_a_search_varies_the_model_and_its_parameters():
    grid = [{"model": ["naive"]}, {"model": ["snaive"], "params": [{"period": 5}, {"period": 12}]}]
    search = ForecastingGridSearchCV(TsplugForecaster(), SingleWindowSplitter(list(range(1, 13))), grid, backend=None)
    assert search.fit(Y).best_params_ == {"model": "snaive", "params": {"period": 12}}
