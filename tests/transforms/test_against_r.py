import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import assert_r_repeats, recorded
from tsplug import Transformed, regressors
from tsplug.transforms import Detrend, Difference, Standardize

R = recorded("transforms")
AIR = tsplug.dataset("AirPassengers")


def assert_forecast(fit, r, rtol=1e-8):
    forecast = fit.forecast(len(r["mean"]))
    assert_allclose(
        [forecast.mean, forecast.lower[95], forecast.upper[95]], [r["mean"], r["lower95"], r["upper95"]], rtol=rtol
    )


def test_the_trend_of_cmort():
    cmort = tsplug.dataset("cmort")
    trend = Detrend().fit(cmort)
    assert_allclose([trend.parameters["intercept"], trend.parameters["time"]], R["line"]["coef"])
    assert_allclose(trend.apply(cmort).iloc[:3], R["line"]["residuals"])


def test_a_parabola_is_carried_into_the_forecast():
    fit = Transformed("snaive", Detrend(2)).fit(AIR)
    assert_allclose([fit.transforms[0][name] for name in ("intercept", "time", "time^2")], R["parabola"]["coef"], 1e-6)
    assert_forecast(fit, R["parabola"])


def test_box_cox_and_log():
    fit = Transformed("drift", "box_cox").fit(AIR)
    assert fit.transforms[0]["power"] == pytest.approx(R["guerrero"]["power"], abs=1e-7)
    assert_forecast(fit, R["guerrero"], 1e-6)
    assert_forecast(Transformed("snaive", "log").fit(AIR), R["log"])


def test_standardize_is_rs_scale():
    y = tsplug.dataset("presidents")
    assert_allclose(Standardize().fit(y).apply(y).iloc[:5], np.array(R["scaled"], dtype=float))


def test_an_arma_of_differences_has_the_intervals_of_the_arima():
    arma = tsplug.model("arima", order=(1, 0, 1), include_mean=False, fixed={"ar1": 0.65, "ma1": 0.53})
    assert_forecast(Transformed(arma, "difference").fit(tsplug.dataset("WWWusage")), R["integrated"], 1e-4)
    ar = tsplug.model("arima", order=(1, 0, 0), include_mean=False, fixed={"ar1": -0.3})
    assert_forecast(Transformed(ar, ["log", Difference("season"), "difference"]).fit(AIR), R["airline"], 1e-3)


def test_fourier_terms():
    found = {
        "past": regressors.fourier(AIR, 6),
        "ahead": regressors.fourier(AIR, 2, h=14),
        "two": regressors.fourier(np.arange(800), [3, 2], [7, 365.25]),
    }
    for name, terms in found.items():
        assert list(terms) == list(R["fourier"][name])
        assert_allclose(terms.iloc[[0, 1, -1]].T, list(R["fourier"][name].values()), atol=1e-11)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("transforms", tmp_path)
