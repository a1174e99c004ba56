import numpy as np
import pytest

import tsplug
from recordings import assert_r_repeats, recorded
from tsplug import dataset
from tsplug.boxcox import guerrero

AIR = np.log(dataset("AirPassengers"))
GAPPY = AIR.mask(np.isin(np.arange(144), [4, 29, 30, 124]))
SEATBELTS = dataset("Seatbelts")
DEATHS, CAUSES = np.log(SEATBELTS["drivers"].iloc[:-8]), SEATBELTS[["kms", "PetrolPrice", "law"]]
AIRLINE = {"order": (0, 1, 1), "seasonal": (0, 1, 1), "dialect": "forecast"}
FORECAST = {"dialect": "forecast"}

GIVEN = {
    "css_ar": ("cmort", {"order": (3, 0, 0), "method": "CSS"}),
    "white_noise": ("lh", {}),
    "no_mean": (dataset("LakeHuron").diff().dropna(), {"order": (1, 0, 2), "include_mean": False}),
    "ml": ("LakeHuron", {"order": (2, 0, 1), "method": "ML"}),
    "untransformed": ("lh", {"order": (1, 0, 1), "transform_pars": False}),
    "twice_differenced": ("austres", {"order": (0, 2, 1)}),
    "seasonal_ar": ("nottem", {"order": (1, 0, 0), "seasonal": (2, 1, 0)}),
    "seasonal_css": ("USAccDeaths", {"order": (1, 1, 1), "seasonal": (0, 1, 1), "method": "CSS"}),
    "own_period": (np.log(dataset("lynx")), {"order": (2, 0, 0), "seasonal": (0, 0, 1), "period": 10}),
    "fixed_ma": (AIR, {"order": (0, 1, 2), "seasonal": (0, 1, 1), "fixed": {"ma2": 0.1}}),
    "fixed_mean": ("lh", {"order": (1, 0, 0), "fixed": {"intercept": 2.5}}),
    "all_fixed": ("lh", {"order": (1, 0, 0), "fixed": {"ar1": 0.5, "intercept": 2.4}}),
    "gaps": (GAPPY, AIRLINE),
    "gaps_css": ("presidents", {"order": (2, 0, 0), "method": "CSS"}),
    "random_walk": ("Nile", {"order": (0, 1, 0)} | FORECAST),
    "constant": ("UKgas", AIRLINE | {"order": (1, 0, 0), "include_constant": True, "box_cox": 0.25}),
    "trend": ("LakeHuron", {"order": (2, 0, 0), "include_drift": True} | FORECAST),
    "forecast_css": ("WWWusage", {"order": (1, 1, 1), "method": "CSS"} | FORECAST),
    "biasadj": ("AirPassengers", AIRLINE | {"box_cox": "auto", "biasadj": True}),
    "regressors": (DEATHS, {"order": (1, 0, 0), "seasonal": (1, 0, 0)} | FORECAST, CAUSES),
}
CHOSEN = {
    "lynx": ("lynx", {}),
    "approximated": ("wineind", {}),
    "quarterly": ("woolyrnq", {}),
    "drift": ("austres", {"max_d": 1}),
    "full_search": ("lh", {"stepwise": False}),
    "bic": ("LakeHuron", {"ic": "bic"}),
    "stationary": ("Nile", {"stationary": True}),
    "not_seasonal": ("USAccDeaths", {"seasonal": False}),
    "given_d": ("ldeaths", {"d": 1, "D": 1, "max_P": 0}),
    "no_drift": ("airmiles", {"d": 1, "allowdrift": False}),
    "adf": ("BJsales", {"test": "adf"}),
    "ocsb": ("UKgas", {"seasonal_test": "ocsb", "box_cox": 0}),
    "few_models": ("sunspot.year", {"nmodels": 7}),
    "box_cox": ("JohnsonJohnson", {"box_cox": "auto", "biasadj": True}),
    "gaps": (GAPPY, {}),
    "regressors": (DEATHS, {"max_P": 1, "max_Q": 1}, CAUSES[["PetrolPrice", "law"]]),
    "three_values": ([4, 7, 5], {}),
    "five_values": ([4, 7, 5, 9, 8], {}),
}
CASES = [("arima", "given", name, case) for name, case in GIVEN.items()]
CASES += [("auto_arima", "chosen", name, case) for name, case in CHOSEN.items()]


def ends(series):
    return series.to_numpy()[[0, 1, 2, -3, -2, -1]]


@pytest.mark.parametrize(("model", "group", "name", "case"), CASES, ids=[f"{each[1]}-{each[2]}" for each in CASES])
def test_fit_agrees_with_r(model, group, name, case, assert_agrees):
    y, parameters, xreg = (*case, None)[:3]
    past, future = (None, None) if xreg is None else (xreg.iloc[:-8], xreg.iloc[-8:])
    fit = tsplug.model(model, **parameters).fit(dataset(y) if isinstance(y, str) else y, past)
    answer = recorded("arima")[group][name]

    assert_agrees(fit, answer, future)
    for criterion in {"aic", "aicc", "bic"} & set(answer):
        np.testing.assert_allclose(getattr(fit, criterion), np.array(answer[criterion], float), atol=0.002)
    if len(y) > 5 or isinstance(y, str):
        tolerance = 1e-3 * fit.sigma2**0.5
        np.testing.assert_allclose(ends(fit.residuals), np.array(answer["residual_ends"], float), atol=tolerance)
        if "fitted_ends" in answer:
            np.testing.assert_allclose(ends(fit.fitted), np.array(answer["fitted_ends"], float), 1e-5, tolerance)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("applied", AIRLINE),
        ("applied_drift", {"order": (1, 0, 0), "seasonal": (0, 1, 0), "include_drift": True} | FORECAST),
    ],
)
def test_apply_is_arima_with_a_model(name, parameters, assert_agrees):
    applied = tsplug.model("arima", **parameters).fit(AIR.iloc[:108]).apply(AIR)
    assert_agrees(applied, recorded("arima")["given"][name], figures=("coef", "mean", "lower95", "upper95"))


@pytest.mark.parametrize("name", ["AirPassengers", "lynx", "UKgas", "presidents"])
def test_guerrero_gives_rs_power(name):
    fit = tsplug.model("arima").fit(dataset(name))
    assert guerrero(fit.history.y, fit.frequency) == pytest.approx(recorded("arima")["guerrero"][name], abs=1e-7)


def test_a_fit_prints_as_in_r():
    assert str(tsplug.model("arima", **AIRLINE).fit(AIR)).splitlines() == [
        "ARIMA(0,1,1)(0,1,1)[12]",
        "",
        "Coefficients:",
        "          ma1     sma1",
        "      -0.4018  -0.5569",
        "s.e.   0.0896   0.0731",
        "",
        "sigma^2 = 0.001371:  log likelihood = 244.70",
        "AIC = -483.40   AICc = -483.21   BIC = -474.77",
    ]


def test_the_trace_lists_each_model_tried(capsys):
    fit = tsplug.model("auto_arima", trace=True).fit(dataset("WWWusage"))
    assert min(fit.trace, key=lambda tried: tried[1]) == (fit.label, fit.aicc)
    assert len(capsys.readouterr().out.splitlines()) == len(fit.trace) > 5


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    # R's last digits depend on the processor, and an optimiser magnifies them.
    assert_r_repeats("arima", tmp_path, rel=1e-3)
