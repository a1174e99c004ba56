import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug
from recorded_cases import assert_matches, each_case
from recordings import assert_r_repeats
from tsplug.spelling.model_text import parse_model

AIR = tsplug.dataset("AirPassengers")
GAPPED = AIR.mask(np.isin(np.arange(144), [3, 50, 51, 140]))
WAVE = tsplug.ts(np.sin(np.arange(160.0)), 1949, 12).rename("wave")


@each_case("decomposed")
def test_r_gave_the_same(case):
    if "periods" in case:
        case = case | {"y": tsplug.ts(case["y"], frequency=case["periods"])}
    if "box_cox" in case["model"] or "ETS(M" in case["label"] or case["y"].hasnans:
        # R's stlf and thetaf give y - fitted, and not the innovations of stlm, which the live tests compare.
        case = {name: value for name, value in case.items() if name != "residuals"}
    assert_matches(case, 1e-6)
    if "members" in case:
        assert parse_model(case["model"]).fit(case["y"]).members == case["members"]


@pytest.mark.live_r
def test_r_repeats_its_answers(tmp_path):
    assert_r_repeats("decomposed", tmp_path)


@pytest.mark.live_r
@pytest.mark.filterwarnings("ignore:Dropping seasonal components")
@pytest.mark.parametrize(
    ("text", "y", "given"),
    [
        ("thetaf(box_cox=0)", AIR, {}),
        ("stlf", GAPPED, {}),
        ("stlf(box_cox=0)", GAPPED, {"frequency": (4, 12)}),
        ("stlf", AIR, {"frequency": (12, 100)}),
        ("stlf(method='arima', robust=True)", AIR, {"xreg": WAVE}),
        ("stlf(method='rwdrift', box_cox=0.5, biasadj=True)", GAPPED, {}),
        ("bagged_ets(num=3, member_range=True, seed=7)", tsplug.dataset("Nile"), {}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_twin_agrees_on_the_training_data_and_on_other_rows(text, y, given):
    model, xreg = parse_model(text), given.get("xreg")
    check = tsplug.crosscheck(model, y.iloc[:-9], **given)
    assert check.verdict == "agree", check
    ours, theirs = (each.fit(y.iloc[:-9], **given).apply(y.iloc[5:], xreg) for each in (model, model.twin()))
    assert_allclose(ours.forecast(7, xreg).mean, theirs.forecast(7, xreg).mean, 1e-5)
    assert_allclose(ours.residuals.iloc[-20:], theirs.residuals.iloc[-20:], 1e-3, 1e-3 * ours.residuals.std())


@pytest.mark.live_r
def test_r_forgets_the_bias_adjustment_of_theta():
    check = tsplug.crosscheck(tsplug.model("thetaf", box_cox=0, biasadj=True), AIR)
    assert check.verdict == "r-fails"
    assert [miss[:5] for miss in check.comparison.misses] == ["mean["]
