import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recorded_cases import assert_matches, each_case
from recordings import assert_r_repeats
from tsplug_r import call

GAS = tsplug.dataset("UKgas")


@each_case("classics")
def test_the_answer_is_rs(case):
    if "multiplicative" in case["model"]:  # R's intervals are wrong
        fit = tsplug.model("holt_winters", dialect="stats", seasonal="multiplicative").fit(case["y"])
        assert fit.coef.to_dict() == pytest.approx(case["coef"], 1e-6)
        assert_allclose(fit.forecast(14).mean, case["mean"], 1e-6)
    else:
        assert_matches(case, rtol=1e-4 if case["model"].startswith("nnetar") else 1e-6)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("classics", tmp_path, rel=1e-4)


@pytest.mark.live_r
def test_croston_gives_what_r_does_one_row_later():
    y = [0, 3, 0, 0, 1, 0, 2, 0, 0, 40]
    check = tsplug.crosscheck("croston", y)
    assert (check.verdict, check.comparison.missed) == ("r-fails", {"mean"})
    assert_allclose(check.ours.mean[0], call("function(y) c(forecast::croston(y, 1)$mean)", y=[*y, 0]))


@pytest.mark.live_r
@pytest.mark.parametrize("parameters", [{}, {"gamma": False}, {"beta": False, "box_cox": 0, "biasadj": True}])
def test_holt_winters_and_its_twin_move_to_any_history_alike(parameters):
    model = tsplug.model("holt_winters", dialect="stats", **parameters)
    ours, theirs = model.fit(GAS.iloc[5:60]), model.twin().fit(GAS.iloc[5:60])
    for first in (0, 5, 6, 22, 67):
        mine, reference = (fit.apply(GAS.iloc[first:]) for fit in (ours, theirs))
        assert_allclose(mine.residuals, reference.residuals, 1e-5, 1e-7)
        if "box_cox" not in parameters:  # R estimates the variance again
            assert_allclose(mine.forecast(9).mean, reference.forecast(9).mean, 1e-6)


@pytest.mark.live_r
def test_nnetar_agrees_with_a_regressor_and_a_power():
    xreg = pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(GAS)).cumsum()}, GAS.index)
    check = tsplug.crosscheck(tsplug.model("nnetar", repeats=3, decay=0.2, box_cox="auto"), GAS, xreg)
    assert check.verdict == "agree"


@pytest.mark.live_r
def test_nnetar_is_judged_by_its_label_and_two_percent():
    def comparison(**other):
        reference = tsplug.model("r.nnetar", **{"p": 2, "decay": 0.5} | other)
        return tsplug.crosscheck(tsplug.model("nnetar", p=2, decay=0.5), GAS, h=4, against=reference).comparison

    assert comparison(seed=2, decay=0.52).agrees
    assert comparison(decay=5).missed == {"mean"}
    assert "model" in comparison(size=3).missed


@pytest.mark.live_r
def test_the_structural_model_has_one_step_forecasts_for_fitted_values():
    model, nile = tsplug.model("r.struct_ts", type="level", fixed=(1469, None)), tsplug.dataset("Nile")
    fit = model.fit(nile)
    assert fit.coef["level"] == 1469
    assert_allclose(fit.fitted.iloc[-1], model.fit(nile.iloc[:-1]).forecast(1).mean, 1e-3)
