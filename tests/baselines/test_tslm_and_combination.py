import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug

BELTS = tsplug.dataset("Seatbelts")
Y, PETROL, LATER = BELTS["drivers"].iloc[:180], BELTS[["PetrolPrice"]].iloc[:180], BELTS[["PetrolPrice"]].iloc[180:]
TSLM = tsplug.model("tslm")


def test_the_contributions_add_up_to_the_fitted_values():
    fit = TSLM.fit(Y, PETROL)
    terms = pd.DataFrame(fit.contributions)
    assert set(terms) == {"(Intercept)", "trend", "season", "PetrolPrice"}
    assert_allclose(terms.sum(axis=1), fit.fitted)
    assert_allclose(terms["PetrolPrice"], fit.coef["PetrolPrice"] * PETROL["PetrolPrice"])


@pytest.mark.parametrize("extra", [lambda x: 0 * x, lambda x: 3 - 2 * x, lambda x: 1.0 * (np.arange(len(x)) % 12 == 4)])
def test_a_collinear_regressor_is_left_out_and_named(extra):
    fit = TSLM.fit(Y, PETROL.assign(extra=extra(PETROL["PetrolPrice"])))
    assert np.isnan(fit.coef["extra"])
    assert "Left out 'extra'" in fit.notes[0]
    forecast = fit.forecast(12, LATER.assign(extra=extra(LATER["PetrolPrice"])))
    assert_allclose(forecast.to_frame(), TSLM.fit(Y, PETROL).forecast(12, LATER).to_frame())


def test_a_regressor_far_from_zero_is_kept():
    assert_allclose(TSLM.fit(Y, PETROL + 1e7).coef.iloc[1:], TSLM.fit(Y, PETROL).coef.iloc[1:], 1e-5)


@pytest.mark.parametrize("frequency", [12, 12.4])
def test_a_later_history_keeps_the_trend_and_the_season(frequency):
    y = tsplug.ts(Y.to_numpy(), start=1969, frequency=frequency)
    fit = TSLM.fit(y)
    assert_allclose(fit.apply(y.iloc[131:]).forecast(12).to_frame(), fit.forecast(12).to_frame())


def test_a_combination_averages_forecasts_and_bounds_and_routes_the_regressors():
    snaive = tsplug.model("snaive", box_cox=0)
    fit = tsplug.model("combination", models=["tslm", snaive], weights=[3, 1]).fit(Y, PETROL)
    first, second = TSLM.fit(Y, PETROL), snaive.fit(Y)
    average = 0.75 * first.forecast(12, LATER).to_frame() + 0.25 * second.forecast(12).to_frame()
    assert_allclose(fit.forecast(12, LATER).to_frame(), average)
    assert_allclose(fit.fitted, 0.75 * first.fitted + 0.25 * second.fitted)
    assert "0.7500  Linear regression model\n0.2500  Seasonal naive method" in str(fit)


def test_a_member_without_intervals_leaves_them_to_calibration():
    forecast = tsplug.model("combination", models=["mean", tsplug.model("window_mean", width=1)]).fit(Y).forecast(2)
    assert_allclose(forecast.mean, (Y.mean() + Y.iloc[-1]) / 2)
    assert forecast.prediction.lower is None
    assert (forecast.lower[80] < forecast.upper[80]).all()


@pytest.mark.live_r
def test_tslm_has_the_covariance_and_confidence_intervals_of_r():
    belts = tsplug.dataset("Seatbelts").iloc[3:]
    xreg = belts[["PetrolPrice", "law"]].assign(again=belts["law"] * 2)
    ours, theirs = (tsplug.model(name).fit(belts["drivers"], xreg=xreg) for name in ("tslm", "r.tslm"))
    assert_allclose(ours.vcov, theirs.vcov, rtol=1e-7, atol=1e-9)
    assert_allclose(ours.confint(), theirs.confint(), rtol=1e-7)
