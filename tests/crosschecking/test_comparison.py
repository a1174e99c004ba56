"""The check can fail: each figure is held to its tolerance."""

import json
from dataclasses import replace

import numpy as np
import pytest

from recordings import ROOT
from tsplug.crosschecking import Answer, compare

CASES = json.loads((ROOT / "tests/data/field.json").read_text(encoding="utf-8"))
R = Answer(**next(case["r"] for case in CASES if case["name"] == "css_ar3"), residuals=[np.nan, 3, -3, 3])
HALF_WIDTH = (R.upper95 - R.lower95) / 2
LAST_STEP = np.arange(12)[:, None] == 11
# Each moves one figure by a multiple of its tolerance.
MOVES = {
    "ar1": lambda times: {"coef": R.coef | {"ar1": R.coef["ar1"] + times * 1e-4 * (1 + R.coef["ar1"])}},
    "s.e. ar2": lambda times: {"se": R.se | {"ar2": R.se["ar2"] * (1 + times * 0.01)}},
    "sigma2": lambda times: {"sigma2": R.sigma2 * (1 + times * 0.002)},
    "loglik": lambda times: {"loglik": R.loglik + times * 0.001},
    "residuals[4]": lambda times: {"residuals": [0, 3, -3, 3 + times * 0.03]},
    "mean[12]": lambda times: {"mean": R.mean + times * 0.001 * HALF_WIDTH * LAST_STEP},
    "lower95[12]": lambda times: {"lower95": R.lower95 + times * 0.001 * HALF_WIDTH * LAST_STEP},
    "upper95[12]": lambda times: {"upper95": R.upper95 + times * 0.001 * HALF_WIDTH * LAST_STEP},
}


def against_r(**changes):
    return compare(replace(R, **changes), R)


def nudged(by):
    return R.coef | {"ar1": R.coef["ar1"] + by}


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("figure", MOVES)
def test_a_figure_agrees_up_to_its_tolerance_and_no_further(figure, sign):
    assert against_r(**MOVES[figure](0.99 * sign)).agrees
    beyond = against_r(**MOVES[figure](1.01 * sign))
    assert not beyond.agrees
    assert [miss.partition(":")[0] for miss in beyond.misses] == [figure]


def test_a_small_nudge_is_the_same_optimum_and_a_larger_one_is_not():
    small, large = against_r(coef=nudged(0.001)), against_r(coef=nudged(0.01))
    assert (small.agrees, small.equivalent) == (False, True)
    assert (large.agrees, large.equivalent) == (False, False)


def test_the_same_optimum_may_have_a_better_likelihood_but_not_a_worse():
    assert against_r(coef=nudged(0.001), loglik=R.loglik + 0.01).equivalent
    assert not against_r(coef=nudged(0.001), loglik=R.loglik - 0.002).equivalent


@pytest.mark.parametrize(
    "changes",
    [
        {"label": "ARIMA(3,0,1) with non-zero mean"},
        {"coef": R.coef | {"ma1": 0.0}},
        {"coef": {name: value for name, value in R.coef.items() if name != "ar3"}},
        {"coef": nudged(np.nan)},
        {"mean": np.where(LAST_STEP, np.nan, R.mean)},
        {"mean": R.mean[:-1]},
        {"mean": R.mean + 0.01 * HALF_WIDTH},
        {"upper95": np.where(LAST_STEP, np.inf, R.upper95)},
        {"sigma2": R.sigma2 * 1.01},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_these_are_faults_and_not_another_optimiser(changes):
    comparison = against_r(**changes)
    assert not comparison.equivalent
    assert comparison.misses


def test_the_rows_that_css_conditions_on_need_no_residual():
    padded = Answer(residuals=[0, 0, 1, 0])
    assert compare(Answer(residuals=[np.nan, np.nan, 1, 0]), padded).agrees
    assert not compare(Answer(residuals=[np.nan, np.nan, 1, np.nan]), padded).agrees


def test_what_one_side_lacks_is_named():
    comparison = against_r(se={}, loglik=None, lower95=None, upper95=None)
    assert comparison.agrees
    assert comparison.unreported == ["se", "loglik", "lower95", "upper95"]


def test_an_interval_of_no_width_allows_rounding_alone():
    exact = Answer(mean=[42], lower95=[42], upper95=[42])
    assert compare(replace(exact, mean=[42 + 1e-13]), exact).agrees
    assert not compare(replace(exact, mean=[42 + 1e-8]), exact).agrees


def test_a_reference_with_a_share_of_its_own_is_judged_by_its_model_and_forecasts_alone():
    reference = Answer("NNAR(1,1)", sigma2=1, mean=[100, 0], residuals=[5, -5], within=0.02)
    assert compare(Answer("NNAR(1,1)", sigma2=2, mean=[101.9, 0.09]), reference).agrees
    assert compare(Answer("NNAR(2,1)", mean=[102.1, 0]), reference).missed == {"model", "mean"}
