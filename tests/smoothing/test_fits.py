import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug import FitError, InputError

AIR, GAS, NILE = map(tsplug.dataset, ("AirPassengers", "UKgas", "Nile"))


def with_gaps(y, *rows):
    return y.mask(np.isin(np.arange(len(y)), rows))


def test_the_fit_prints_as_in_r():
    assert str(tsplug.model("ets").fit(AIR)).splitlines()[:15] == [
        "ETS(M,Ad,M)",
        "",
        "  Smoothing parameters:",
        "    alpha = 0.7096",
        "    beta  = 0.0204",
        "    gamma = 0.0001",
        "    phi   = 0.98",
        "",
        "  Initial states:",
        "    l = 120.9939",
        "    b = 1.7705",
        "    s = 0.8944 0.7993 0.9217 1.0592 1.2203 1.2318",
        "        1.1105 0.9786 0.9804 1.011 0.8869 0.9059",
        "",
        "  sigma:  0.0392",
    ]


def test_the_states_add_up_to_the_fitted_values():
    fit = tsplug.model("ets", components="AAA", damped=False).fit(GAS)
    level, slope, season = (fit.states[name] for name in ("level", "slope", "season"))
    assert_allclose(level[3:-1] + slope[3:-1] + season[:-4], fit.fitted.iloc[4:])


@pytest.mark.parametrize("components", ["AAA", "MAM", "MMM"])
def test_a_history_that_begins_after_the_training_data_keeps_season_and_trend(components):
    fit = tsplug.model("ets", components=components, damped=True).fit(GAS.iloc[:60])
    unseen = fit.apply(with_gaps(GAS, *range(60, 67)))
    assert_allclose(fit.apply(GAS.iloc[67:]).fitted, unseen.fitted.iloc[67:], 1e-12)


@pytest.mark.parametrize(
    ("name", "parameters", "y", "words"),
    [
        ("ses", {}, with_gaps(NILE, 3), "Unlike R, which finds no start"),
        ("ets", {"opt_crit": "mae"}, with_gaps(NILE, 30), "Unlike R, which fails on gaps"),
        ("holt_winters", {"seasonal": "multiplicative", "initial": "simple"}, with_gaps(GAS, 30), "Unlike R, the mul"),
        ("holt_winters", {"seasonal": "multiplicative", "exponential": True, "initial": "simple"}, GAS, "a ratio"),
        ("ets", {"gamma": 0.2, "bounds": "admissible"}, NILE, "Unlike R, a fixed gamma"),
        ("ets", {}, with_gaps(NILE, 3), "a gap among the first 10 values"),
        ("ets", {}, tsplug.dataset("cmort"), "whole periods up to 24, and the frequency is 52"),
        ("ets", {}, AIR.iloc[:12], "no longer than one cycle"),
        ("ets", {}, NILE.iloc[:6], "6 values are too few for a likelihood"),
    ],
)
def test_the_notes_tell_what_was_done(name, parameters, y, words):
    fit = tsplug.model(name, **parameters).fit(y)
    assert any(words in note for note in fit.notes)
    assert np.isfinite(fit.forecast(4).to_frame()).all(axis=None)


def test_an_early_gap_hardly_moves_a_fit_that_r_refuses():
    whole, gappy = (tsplug.model("ses").fit(y).forecast(3).to_frame() for y in (NILE, with_gaps(NILE, 3)))
    assert_allclose(gappy, whole, 0.02)


@pytest.mark.parametrize("y", [np.arange(30.0), np.resize([1.0, 5, 2, 4], 30), np.r_[np.ones(20), np.nan, np.ones(9)]])
def test_a_series_without_noise_is_continued(y):
    forecast = tsplug.model("ets").fit(y[:-4], frequency=4).forecast(4)
    assert_allclose([forecast.mean, forecast.lower[95], forecast.upper[95]], [y[-4:]] * 3, atol=1e-6)


def test_the_seed_settles_simulated_intervals():
    first, again, other = (
        tsplug.model("holt", exponential=True, npaths=100, seed=seed).fit(NILE).forecast(3) for seed in (5, 5, 6)
    )
    assert first.to_frame().equals(again.to_frame())
    assert first.mean.equals(other.mean)
    assert (first.upper[95] != other.upper[95]).all()


def test_a_huge_simulation_is_refused_and_its_point_forecasts_are_not():
    fit = tsplug.model("holt", exponential=True, damped=True).fit(NILE)
    with pytest.raises(InputError, match="fewer paths or fewer steps"):
        fit.forecast(100_000)
    assert len(fit.forecast(100_000, level=None)) == 100_000


def test_intervals_that_overflow_are_an_error():
    with pytest.raises(FitError, match="overflow"):
        tsplug.model("ses").fit(NILE * 1e200).forecast(1)


def test_fixed_parameters_outside_the_bounds_are_an_error():
    with pytest.raises(FitError, match="no form has a start within the bounds"):
        tsplug.model("ets", components="AAN", alpha=0.1, beta=5).fit(NILE)


@pytest.mark.parametrize(
    ("name", "parameters", "y", "words"),
    [
        ("ets", {"components": "MAdM"}, AIR, "add damped=True"),
        ("ets", {"components": "ANN", "damped": True}, AIR, "needs a trend"),
        ("ets", {"components": "AAM"}, AIR, "restrict=False"),
        ("ets", {"components": "MNN", "box_cox": 0}, AIR, "no multiplicative part"),
        ("ets", {"components": "MNN"}, AIR - 200, "need positive values"),
        ("ets", {"components": "MAN"}, [1, -1, 2], "need positive values"),
        ("ets", {"components": "ZZM"}, AIR - 200, "need positive values"),
        ("ets", {"components": "ANA"}, NILE, "Pass frequency="),
        ("ets", {"components": "ANA"}, tsplug.dataset("cmort"), "whole periods up to 24"),
        ("ets", {"lower": (0, 0, 0)}, AIR, "four numbers"),
        ("ets", {"lower": (0, 0, 0, 0.99)}, AIR, "lower limit of phi"),
        ("ets", {"ic": "AIC"}, AIR, "Did you mean 'aic'"),
        ("ets", {"nmse": 31}, AIR, "from 1 to 30"),
        ("ses", {"alpha": "0.3"}, AIR, "finite number"),
        ("holt", {}, [1.0], "too short"),
        ("holt_winters", {}, NILE, "needs seasonal data"),
        ("holt_winters", {}, AIR.iloc[:14], "at least 15 values"),
        ("holt_winters", {"exponential": True}, AIR, "seasonal='multiplicative'"),
    ],
)
def test_bad_input_is_named(name, parameters, y, words):
    with pytest.raises(InputError, match=words):
        tsplug.model(name, **parameters).fit(y)


@pytest.mark.parametrize(
    ("part", "change"), [("form", {"period": 400}), ("form", {"period": 0}), ("form", {"season": 9}), ("initial", None)]
)
def test_a_saved_state_of_the_wrong_size_never_reaches_a_kernel(part, change):
    model = tsplug.model("holt_winters")
    packed = model.pack(model.fit(GAS).state)
    with pytest.raises(InputError, match=r"period|component"):
        model.unpack(packed | {part: packed[part] | change if change else np.zeros(3)})
