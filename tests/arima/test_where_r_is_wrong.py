import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz
from scipy.optimize import minimize_scalar

import tsplug
from recordings import recorded
from tsplug import dataset

AIR = np.log(dataset("AirPassengers"))
AIRLINE = tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1), dialect="forecast")


def fault(name):
    return recorded("arima")["faults"][name]


def assert_notes(fit, words):
    assert any(note.startswith("Unlike R, ") and words in note for note in fit.notes), fit.notes


def test_a_nonstationary_css_start_is_set_aside(assert_agrees):
    t = np.arange(1, 25)
    fit = tsplug.model("arima", order=(1, 0, 0)).fit(1.1**t + np.sin(t) / 10)
    assert "non-stationary" in fault("climb")["r"]
    assert_agrees(fit, fault("climb")["right"])
    assert_notes(fit, "CSS start")


def test_huge_values_give_the_fit_of_ordinary_ones():
    fit, right = tsplug.model("arima", order=(1, 0, 1)).fit(dataset("Nile") * 1e9), fault("huge")["right"]
    assert "singular" in fault("huge")["r"]
    units, se = np.array([1, 1, 1e9]), np.array(list(right["se"].values()))
    assert (np.abs(fit.coef / units - list(right["coef"].values())) < 0.05 * se).all()
    np.testing.assert_allclose(fit.se / units, se, rtol=0.01)
    assert_notes(fit, "Hessian")


def test_a_high_level_changes_no_estimate():
    fit, right = AIRLINE.fit(AIR + 1e5), fault("high_level")["right"]
    assert abs(fault("high_level")["r"]["coef"]["ma1"] - right["coef"]["ma1"]) > 0.3
    assert fit.coef.to_dict() == pytest.approx(right["coef"], abs=1e-4)
    assert (fit.forecast(8).mean - 1e5).tolist() == pytest.approx(right["mean"], abs=1e-5)
    assert_notes(fit, "diffuse")


@pytest.mark.parametrize(("name", "multiple"), [("zero_regressor", 0), ("collinear", 2)])
def test_a_useless_regressor_is_left_out_and_named(name, multiple, assert_agrees):
    seatbelts = dataset("Seatbelts")
    xreg = pd.DataFrame({"law": seatbelts["law"], "useless": multiple * seatbelts["law"]})
    model = tsplug.model("arima", order=(1, 0, 0), dialect="forecast")
    fit = model.fit(np.log(seatbelts["drivers"].iloc[:-8]), xreg.iloc[:-8])
    assert fault(name)["r"]
    assert_agrees(fit, fault("collinear")["right"], xreg.iloc[-8:])
    assert_notes(fit, "'useless'")


@pytest.mark.parametrize("unit", [1e-6, 1e-7, 1e-12, 1e12])
def test_the_automatic_choice_does_not_depend_on_the_units(unit):
    fit, right = tsplug.model("auto_arima").fit(dataset("WWWusage") * unit), fault("tiny")["right"]
    assert fault("tiny")["r"] != right["label"] == fit.label
    assert (fit.forecast(8).mean / unit).tolist() == pytest.approx(right["mean"], rel=1e-4)


def test_a_season_of_365_reaches_the_maximum_of_the_likelihood():
    t = np.arange(1, 1101)
    y = 10 * np.sin(2 * np.pi * t / 365) + np.sin(t**2.0)
    differences = y[365:] - y[:-365]

    def deviance(theta):
        covariance = toeplitz(np.bincount([0, 365], [1 + theta**2, theta], len(differences)))
        squares = differences @ np.linalg.solve(covariance, differences)
        return len(differences) * np.log(squares) + np.linalg.slogdet(covariance)[1]

    fit = tsplug.model("arima", seasonal=(0, 1, 1)).fit(y, frequency=365)
    assert "350" in fault("long_season")["r"]
    assert deviance(fit.coef["sma1"]) < minimize_scalar(deviance, bounds=(-1, 0), options={"xatol": 1e-3}).fun + 0.002
    assert_notes(fit, "350")


def test_leading_gaps_do_not_move_the_drift(assert_agrees):
    fit = tsplug.model("auto_arima", max_d=1).fit(np.r_[[np.nan] * 3, dataset("austres")])
    wrong, right = fault("leading_gaps")["r"], fault("leading_gaps")["right"]
    assert wrong["mean"][0] - right["mean"][0] == pytest.approx(3 * right["coef"]["drift"])
    assert_agrees(fit, right)
    assert_notes(fit, "drift")


def test_a_small_ar_beside_a_seasonal_ar_has_the_right_likelihood(assert_agrees):
    fixed = {"ar1": 0.003, "sar1": -0.8, "sar2": -0.5}
    fit = tsplug.model("arima", order=(1, 0, 0), seasonal=(2, 1, 0), fixed=fixed).fit(dataset("USAccDeaths"))
    assert fault("small_ar")["r_is_off"]
    assert_agrees(fit, fault("small_ar")["right"])
