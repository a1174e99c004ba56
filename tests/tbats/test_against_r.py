import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug
from recorded_cases import assert_matches, each_case
from recordings import assert_r_repeats
from tsplug.spelling.model_text import parse_model


@each_case("tbats")
def test_the_answer_is_rs(case):
    assert_matches(case, rtol=1e-6)
    components = parse_model(case["model"]).fit(case["y"]).components
    for name, last in dict(case["components"]).items():
        assert_allclose(components[name][-3:], last, 1e-6, 1e-6 * np.abs(last).max(), err_msg=name)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("tbats", tmp_path)


@pytest.mark.live_r
def test_only_the_intervals_of_a_trend_depart_from_r():
    gas = tsplug.dataset("UKgas").iloc[:48]
    plain = {"use_box_cox": False, "use_arma_errors": False}
    assert tsplug.crosscheck(tsplug.model("tbats", use_trend=False, **plain), gas).verdict == "agree"
    check = tsplug.crosscheck(tsplug.model("tbats", use_trend=True, **plain), gas)
    assert (check.verdict, check.comparison.missed) == ("r-fails", {"intervals"})


@pytest.mark.live_r
@pytest.mark.parametrize("name", ["tbats", "bats"])
def test_the_twin_takes_several_seasons_and_moves_to_any_history_alike(name):
    steps = np.arange(200)
    noise = np.random.default_rng(0).normal(size=200)
    y = tsplug.ts(40 + 5 * np.sin(2 * np.pi * steps / 5) + 9 * np.cos(2 * np.pi * steps / 7) + noise, 1, (5, 7))
    model = tsplug.model(name, use_box_cox=True, use_trend=False, use_arma_errors=False, biasadj=True)
    ours, theirs = model.fit(y.iloc[11:120]), model.twin().fit(y.iloc[11:120])
    assert ours.label == theirs.label
    assert "7" in ours.label.rpartition("{")[2]
    for first in (0, 11, 54, 133):
        mine, reference = (fit.apply(y.iloc[first:]) for fit in (ours, theirs))
        assert_allclose(mine.fitted, reference.fitted, 1e-6)
        assert_allclose(mine.forecast(9).to_frame(), reference.forecast(9).to_frame(), 1e-6)
