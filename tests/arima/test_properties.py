import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz
from statsmodels.tsa.arima_process import arma_acovf

import tsplug
from ctrl_c import assert_stops
from tsplug import InputError

AIR = np.log(tsplug.dataset("AirPassengers"))


@pytest.mark.parametrize("seed", range(20))
def test_the_likelihood_is_the_gaussian_density(seed):
    random = np.random.default_rng(seed)
    ar, ma, sar, sma = random.uniform(-0.8, 0.8, 4)
    y = random.normal(size=random.integers(20, 150))
    y[random.choice(len(y), 3 * (seed % 2), replace=False)] = np.nan
    fixed = {"ar1": ar, "ma1": ma, "sar1": sar, "sma1": sma}
    fit = tsplug.model("arima", order=(1, 0, 1), seasonal=(1, 0, 1), include_mean=False, fixed=fixed).fit(y, None, 4)

    polynomials = np.convolve([1, -ar], [1, 0, 0, 0, -sar]), np.convolve([1, ma], [1, 0, 0, 0, sma])
    seen = ~np.isnan(y)
    covariance = toeplitz(arma_acovf(*polynomials, len(y)))[seen][:, seen]
    sigma2 = y[seen] @ np.linalg.solve(covariance, y[seen]) / seen.sum()
    loglik = -0.5 * (seen.sum() * (1 + np.log(2 * np.pi * sigma2)) + np.linalg.slogdet(covariance)[1])
    assert (fit.sigma2, fit.loglik) == pytest.approx((sigma2, loglik), rel=1e-9)


@pytest.mark.parametrize("level", [0, 1e6])
def test_no_origin_sees_a_later_value(level):
    y = (AIR + level).to_numpy().copy()
    y[[0, 11, 12, 13, 40]] = np.nan
    fit = tsplug.model("arima", order=(1, 1, 0), seasonal=(0, 1, 1)).fit(y, frequency=12)
    for origin in (1, 13, 14, 20, 41):
        changed = fit.history.with_values(np.where(np.arange(144) < origin, y, y + 50))
        before, after = (fit.trained.predict_origins(each, [origin], 13).mean for each in (fit.history, changed))
        np.testing.assert_array_equal(before, after)


def test_awkward_series_give_a_finite_forecast_or_a_clear_error():
    import awkward_series

    outcomes = awkward_series.outcomes(300)
    assert outcomes["forecast"] > outcomes["refused"] > 0


def test_no_kernel_reads_outside_an_array(tmp_path):
    # The checks are compiled in, so these kernels get a cache of their own.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    script = Path(__file__).parent.parent / "awkward_series.py"
    finished = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.count("compiling kernels") == 1


def test_ctrl_c_stops_a_fit_that_would_take_hours():
    warm_up = """
y = np.random.default_rng(0).normal(size=3_000_000)
y[::1000] = np.nan
tsplug.model("arima", order=(1, 0, 0)).fit(y[:50])
"""
    assert_stops(warm_up, 'tsplug.model("arima", order=(3, 0, 3), seasonal=(2, 0, 2)).fit(y, frequency=400)')


@pytest.mark.parametrize(
    ("name", "parameters", "y", "words"),
    [
        ("arima", {"order": (-1, 0, 0)}, AIR, "p in order must be a whole number from 0"),
        ("arima", {"order": (10**6, 0, 0)}, AIR, "from 0 to 100"),
        ("arima", {"order": (1, 0)}, AIR, "three whole numbers"),
        ("arima", {"seasonal": (0, 1, 1, 12)}, AIR, "period comes from the frequency"),
        ("arima", {"seasonal": (0, 1, 1)}, AIR.tolist(), "Pass frequency="),
        ("arima", {"seasonal": (2, 1, 0), "period": 1440}, AIR, "Fourier terms"),
        ("arima", {"order": (2, 1, 2), "seasonal": (0, 1, 1)}, AIR.iloc[:14], "too short"),
        ("arima", {"method": "css"}, AIR, "Did you mean 'CSS'"),
        ("arima", {"order": (1, 0, 0), "fixed": {"ar2": 0}}, AIR, "Unknown fixed coefficient 'ar2'"),
        ("arima", {"box_cox": 0}, AIR - 5, "needs positive values"),
        ("arima", {"oder": (1, 0, 0)}, AIR, "Did you mean 'order'"),
        ("arima", {"lambda_": 0}, AIR, "lambda is box_cox"),
        ("arima", {"xreg": AIR}, AIR, "Pass it with the data"),
        ("Arima", {}, AIR, "dialect='forecast'"),
        ("auto_arima", {"ic": "AICc"}, AIR, "Did you mean 'aicc'"),
        ("auto_arima", {"stepwise": "False"}, AIR, "True or False"),
        ("auto_arima", {"D": 1}, AIR.iloc[:10], "too short"),
    ],
)
def test_bad_input_is_named(name, parameters, y, words):
    with pytest.raises(InputError, match=words):
        tsplug.model(name, **parameters).fit(y)


@pytest.mark.parametrize("change", [{"coefficients": np.zeros(1)}, {"orders": (0, 1, 1, 0, 1, 1, -12)}])
def test_a_saved_state_of_the_wrong_size_never_reaches_a_kernel(change):
    model = tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1))
    with pytest.raises(ValueError, match=r"coefficients|order"):
        model.unpack(model.pack(model.fit(AIR).state) | change)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("arima", {"order": (1, 1, 0)}),
        ("auto_arima", {"seasonal": False}),
        ("ets", {"components": "ZZN"}),
        ("holt", {}),
    ],
)
def test_trading_days_stay_consecutive_for_a_model_with_no_season(name, parameters):
    days = pd.date_range("2024-01-02", periods=144, freq=pd.offsets.CustomBusinessDay(holidays=["2024-07-04"]))
    model = tsplug.model(name, **parameters)
    assert model.fit(AIR.set_axis(days)).coef.equals(model.fit(AIR.to_numpy(), frequency=5).coef)
    assert not model.twin().can().seasonal
