import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.arima.model import ARIMA

import tsplug
from recordings import ROOT
from tsplug import FitError, InputError
from tsplug.crosschecking import Answer, compare

FIELD = json.loads((ROOT / "tests/data/field.json").read_text(encoding="utf-8"))
CASES = {case["name"]: case for case in FIELD if case["model"] == "arima"}
ANSWERED = [name for name, case in CASES.items() if "expect" not in case and name not in ("css_arma", "overfit_arma")]
AIRLINE = {"order": (0, 1, 1), "seasonal": (0, 1, 1)}
DEATHS = tsplug.dataset("USAccDeaths")


def arima(**parameters):
    return tsplug.model("statsmodels.arima", **parameters)


def answer(case, name="statsmodels.arima"):
    past, ahead = (pd.DataFrame(case[key], dtype=float) if key in case else None for key in ("xreg", "newxreg"))
    fit = tsplug.model(name, **case["params"]).fit(np.array(case["y"], float), past, case["frequency"])
    return fit, Answer.of(fit, case["h"], ahead)


@pytest.mark.parametrize("name", ANSWERED)
def test_field_cases_reach_rs_optimum(name):
    comparison = compare(answer(CASES[name])[1], Answer(**CASES[name]["r"]))
    assert comparison.equivalent, comparison.misses


@pytest.mark.parametrize(
    ("name", "note"), [("huge_with_mean", ""), ("xreg_zero_dummy", "'law'"), ("css_start_nonstationary", "")]
)
def test_where_r_refuses_it_reaches_the_optimum_of_our_own_engine(name, note):
    fit, ours = answer(CASES[name])
    comparison = compare(ours, answer(CASES[name], "arima")[1])
    assert comparison.equivalent, comparison.misses
    assert note in " ".join(fit.notes)


def test_of_several_peaks_it_reaches_one_at_least_as_high_as_rs():
    assert answer(CASES["overfit_arma"])[0].loglik > CASES["overfit_arma"]["r"]["loglik"] - 0.001


def test_the_estimates_are_those_of_statsmodels():
    y = tsplug.dataset("lh")
    assert_allclose(
        arima(order=(1, 0, 1)).fit(y).coef, ARIMA(y.to_numpy(), order=(1, 0, 1)).fit().params[[1, 2, 0]], 1e-3
    )


@pytest.mark.parametrize(
    "parameters",
    [
        {"order": (2, 0, 0), "include_drift": True, "method": "CSS"},
        {"order": (0, 1, 0), "seasonal": (2, 0, 0), "method": "CSS"},
        {"order": (3, 0, 0), "fixed": {"ar2": 0.1}, "method": "CSS"},
        {"order": (1, 0, 1), "fixed": {"ma1": 0.2, "intercept": 8800}},
        {"order": (1, 0, 1), "transform_pars": False},
    ],
    ids=str,
)
def test_options_reach_the_optimum_of_our_own_engine(parameters):
    fits = (tsplug.model(name, **parameters).fit(DEATHS) for name in ("statsmodels.arima", "arima"))
    theirs, ours = (Answer.of(fit, 6) for fit in fits)
    assert compare(theirs, ours).equivalent
    assert theirs.se == pytest.approx(ours.se, rel=0.02)


def test_a_saved_fit_opens_though_statsmodels_cannot_estimate_its_order():
    table = tsplug.load(ROOT / "tests/statsmodels_plugin/seasonal_css.tsplug").forecast(2).to_frame()
    assert_allclose(table[["mean", "upper_95"]], [[8380.095828, 9002.077532], [7618.621581, 8352.404813]], 1e-9)


def test_the_scale_faults_of_statsmodels_are_corrected():
    fit = arima(**AIRLINE).fit(DEATHS)
    assert fit.coef["ma1"] == pytest.approx(-0.430, abs=5e-4)
    assert fit.residuals.iloc[:13].abs().max() < 0.01 * DEATHS.mean()
    huge = arima(**AIRLINE).fit(DEATHS * 1e9)
    assert_allclose(huge.coef, fit.coef, atol=1e-5)


def test_css_gives_the_mean_as_the_intercept():
    y = tsplug.dataset("LakeHuron")
    fit = arima(order=(2, 0, 0), method="CSS").fit(y)
    least_squares = tsplug.model("statsmodels.autoreg", order=2).fit(y)
    assert_allclose(fit.coef, least_squares.coef)
    assert fit.coef["intercept"] == pytest.approx(y.mean(), abs=0.5)


def test_a_peak_at_the_edge_of_invertibility_is_reached():
    n0072 = "3283.94 3633.13 3845.33 4153.08 4949 5657.66 6293.11 6228.86 6296.3 6327.8 6916 6948.4 7404.2 7429.3"
    fit = arima(order=(2, 0, 1), method="ML").fit(np.array(n0072.split(), float))
    assert fit.loglik > -101.3551 - 0.001  # R's


def test_css_with_gaps_divides_by_the_residuals_that_exist():
    y, parameters = tsplug.dataset("presidents"), {"order": (2, 1, 0), "method": "CSS", "dialect": "forecast"}
    assert arima(**parameters).fit(y).sigma2 == pytest.approx(tsplug.model("arima", **parameters).fit(y).sigma2, 1e-4)


def test_a_high_level_does_not_move_the_fit():
    y = np.log(tsplug.dataset("AirPassengers"))
    plain, raised = arima(**AIRLINE).fit(y), arima(**AIRLINE).fit(y + 1e5)
    assert_allclose(raised.coef, plain.coef, atol=1e-5)
    assert_allclose(raised.forecast(3).mean - 1e5, plain.forecast(3).mean, atol=1e-4)
    assert raised.notes[0].startswith("Unlike R, ")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [arima(order=(1, 1, 1)), arima(order=(3, 0, 0), method="CSS"), tsplug.model("statsmodels.autoreg", order=3)],
    ids=lambda model: model.text,
)
@pytest.mark.parametrize("gaps", [[], [8, 16]], ids=["whole", "gaps"])
def test_an_exact_cycle_is_continued_without_warnings(model, gaps):
    y = np.resize([1.0, 3], 30)
    y[gaps] = np.nan
    assert_allclose(model.fit(y).forecast(4).mean, [1, 3, 1, 3], atol=0.01)


@pytest.mark.parametrize("method", ["CSS", "CSS-ML"])
@pytest.mark.parametrize(("y", "d"), [(np.full(25, 3.0), 0), (2 * np.arange(25.0), 1)], ids=["constant", "line"])
def test_a_series_without_noise_is_continued(y, d, method):
    fit = arima(order=(1, d, 0), include_constant=True, method=method).fit(y[:20])
    assert_allclose(fit.forecast(5).mean, y[20:])


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: arima(order=(1, 0, 1), method="CSS"), InputError, 'use the model "arima"'),
        (lambda: arima(seasonal=(0, 1, 1), period=365).fit(np.arange(2000.0)), InputError, 'Use the model "arima"'),
        (lambda: arima(order=(1, 0, 0), seasonal=(1, 0, 0), method="CSS").fit(DEATHS), InputError, "no CSS"),
        (lambda: arima(order=(1, 0, 0), method="CSS").fit(DEATHS, np.arange(72.0)), InputError, "no CSS"),
        (lambda: arima(order=(12, 0, 0), seasonal=(1, 0, 0)).fit(DEATHS), InputError, "both plain and seasonal"),
        (lambda: arima(**AIRLINE).fit(DEATHS.iloc[:13]), InputError, "too short"),
        (lambda: arima(order=(1, 0, 0), fixed={"ar1": 1.5}).fit(DEATHS), FitError, "not stationary"),
    ],
)
def test_bad_input(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()
