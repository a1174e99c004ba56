"""Covariances, intervals of coefficients, fitted values ahead, refits of ETS and `arima_sim`, against R's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import assert_r_repeats, recorded
from tsplug import InputError, dataset, model, synthetic
from tsplug.crosschecking import Answer, compare

R = recorded("inference")
BELTS = dataset("Seatbelts")


def regression(name="arima"):
    described = model(name, order=(1, 0, 1), seasonal=(0, 1, 1), dialect="forecast")
    return described.fit(np.log(BELTS["drivers"]), BELTS[["PetrolPrice", "law"]])


def subset():
    return model("arima", order=(3, 0, 0), fixed={"ar2": 0}).fit(dataset("lh"))


@pytest.mark.parametrize(
    ("name", "fitted"),
    [
        ("regression", regression),
        ("subset", subset),
        pytest.param("regression", lambda: regression("r.arima"), marks=pytest.mark.live_r),
    ],
)
def test_the_covariance_and_the_intervals_of_coefficients_are_rs(name, fitted, tmp_path):
    fitted().save(tmp_path / "fit.tsplug")
    fit = tsplug.load(tmp_path / "fit.tsplug")
    scale = np.outer(fit.se, fit.se)
    assert_allclose(fit.vcov / scale, R[name]["vcov"] / scale, atol=1e-4)
    assert_allclose(fit.confint(90), R[name]["confint"], 1e-4)
    assert list(fit.vcov.columns) == list(fit.confint().index) == list(fit.se.index)
    assert list(fit.confint().columns) == ["lower_95", "upper_95"]


def test_a_model_with_no_standard_errors_says_so():
    with pytest.raises(InputError, match="no standard errors"):
        model("ets").fit(dataset("Nile")).confint()


def test_fitted_values_several_steps_ahead_are_rs():
    fits = {
        "regression": (regression(), 3),
        "drift": (model("arima", order=(1, 1, 0), include_drift=True).fit(dataset("airmiles")), 2),
        "ets": (model("ets", components="AAA", damped=False).fit(dataset("USAccDeaths")), 14),
    }
    for name, (fit, h) in fits.items():
        ours, theirs = fit.fitted_ahead(h), R["fitted"][name]
        assert_allclose(ours.iloc[-len(theirs) :], theirs, 1e-5, err_msg=name)
        assert ours.index.equals(fit.y.index)
        assert ours.iloc[:h].isna().all()


@pytest.mark.parametrize(
    ("data", "rows", "box_cox"), [("AirPassengers", 120, None), ("WWWusage", 80, None), ("UKgas", 80, 0)]
)
def test_an_earlier_fit_as_the_components_of_ets_is_rs_refit(data, rows, box_cox):
    earlier = model("ets", box_cox=box_cox).fit(dataset(data).iloc[:rows])
    refit, theirs = model("ets", components=earlier).fit(dataset(data)), Answer(**R["refit"][data])
    assert compare(Answer.of(refit, 6), theirs).misses == []
    assert (refit.label, refit.coef["alpha"]) == (earlier.label, earlier.coef["alpha"])


def test_only_a_fit_of_ets_can_be_refitted():
    with pytest.raises(InputError, match="letters or a fit of ets"):
        model("ets", components=subset())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("noise", {}),
        ("arma", {"ar": (0.9, -0.5), "ma": (-0.2, 0.25), "sd": 2}),
        ("integrated", {"ma": 0.6, "d": 2}),
        ("short_start", {"ar": 0.95, "ma": 0.5, "n_start": 2}),
    ],
)
def test_arima_sim_is_rs(name, options):
    assert_allclose(synthetic.arima_sim(12, **options, seed=3), R["simulated"][name], 1e-10)


@pytest.mark.parametrize(("ar", "words"), [(1, "not stationary"), (1 - 1e-12, "burn-in")])
def test_arima_sim_refuses_a_start_that_never_fades(ar, words):
    with pytest.raises(InputError, match=words):
        synthetic.arima_sim(12, ar)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("inference", tmp_path)
