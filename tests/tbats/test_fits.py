import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug_native.tbats import notes

AIR = tsplug.dataset("AirPassengers")
QUICK = {"use_box_cox": False, "use_trend": False, "use_arma_errors": False}
both = pytest.mark.parametrize("name", ["tbats", "bats"])


def seasonal(rows, *periods, seed=0):
    waves = sum(5 * np.sin(2 * np.pi * np.arange(rows) / period) for period in periods)
    return 100 + waves + np.random.default_rng(seed).normal(size=rows)


@both
def test_gaps_cost_no_other_rows(name):
    gappy = AIR.mask(np.isin(np.arange(144), [50, 51, 100, 130]))
    fit, whole = (tsplug.model(name, use_trend=True, use_damped_trend=False).fit(y) for y in (gappy, AIR))
    assert notes.GAPS in fit.notes
    assert fit.residuals.isna().equals(gappy.isna())
    assert_allclose(fit.fitted[gappy.isna()], AIR[gappy.isna()], 0.1)
    assert_allclose(fit.forecast(12).mean, whole.forecast(12).mean, 0.05)


@both
def test_a_day_that_is_always_missing_does_not_cost_the_season(name):
    y = seasonal(147, 7)
    fit = tsplug.model(name).fit(np.where(np.arange(140) % 7 == 4, np.nan, y[:140]), frequency=7)
    assert_allclose(np.delete(fit.forecast(7).mean, 4), np.delete(y[140:], 4), atol=3)


@both
def test_leading_gaps_are_left_out_as_in_r(name):
    late, cut = (tsplug.model(name).fit(y) for y in (AIR.mask(np.arange(144) < 17), AIR.iloc[17:]))
    assert late.notes == cut.notes
    assert late.fitted.iloc[:17].isna().all()
    pd.testing.assert_frame_equal(late.forecast(5).to_frame(), cut.forecast(5).to_frame())


@both
def test_gaps_at_the_end_put_the_forecast_farther_ahead(name):
    fit = tsplug.model(name).fit(AIR.iloc[:140])
    assert_allclose(
        fit.apply(AIR.mask(np.arange(144) >= 140)).forecast(3).to_frame(), fit.forecast(7).to_frame().iloc[4:]
    )


@both
def test_a_later_history_starts_from_the_states_that_training_reached(name):
    fit = tsplug.model(name).fit(AIR.iloc[:120])
    assert_allclose(fit.apply(AIR.iloc[77:]).fitted, fit.apply(AIR).fitted.iloc[77:])


@both
def test_paths_are_what_the_innovations_would_have_led_to(name):
    fit = tsplug.model(name, use_trend=True, bc_lower=0.1).fit(tsplug.dataset("UKgas").iloc[:60])
    innovations = np.random.default_rng(0).normal(size=(1, 9, 1)) * fit.sigma2**0.5
    path = fit.trained.simulate(fit.history, fit.history.future_from(60, 9), innovations)
    longer = fit.update(pd.Series(path.ravel(), fit.forecast(9).mean.index))
    assert_allclose(longer.residuals.iloc[60:], innovations.ravel(), atol=1e-7 * fit.sigma2**0.5)


@both
def test_the_components_add_up_to_the_series(name):
    fit = tsplug.model(name, use_trend=True, use_arma_errors=False).fit(seasonal(200, 5, 7), frequency=(5, 7))
    parts = pd.DataFrame(fit.components)
    carried = (parts["level"] + fit.coef["phi"] * parts["slope"]).shift()
    total = carried + parts["season1"] + parts["season2"] + fit.residuals.to_numpy()
    assert_allclose(total[1:], parts["observed"][1:])


def test_dates_imply_the_seasons_that_the_series_spans():
    y = pd.Series(seasonal(600, 24, 168), pd.date_range("2024-01-01", periods=600, freq="h"))
    assert re.findall(r"<(\d+),", tsplug.model("tbats", **QUICK).fit(y).label) == ["24", "168"]
    assert tsplug.model("tbats", seasonal_periods=1, **QUICK).fit(y).label == "BATS(1, {0,0}, -, -)"


def test_bats_says_which_periods_it_changed():
    fit = tsplug.model("bats", **QUICK).fit(seasonal(100, 7), frequency=(7.25, 365.25))
    assert fit.label == "BATS(1, {0,0}, -, {7})"
    assert "7.25, 365.25, bats tried 7:" in fit.notes[0]


def test_a_season_of_two_alternates():
    y = np.tile([23.0, 17.0], 20) + np.random.default_rng(0).normal(0, 0.2, 40)
    fit = tsplug.model("tbats", **QUICK).fit(y, frequency=2)
    assert notes.PERIOD_OF_TWO in fit.notes
    assert_allclose(fit.forecast(6).mean, np.tile([23, 17], 3), atol=0.3)


def test_the_aic_of_several_seasons_with_arma_errors_is_the_models_own():
    y = seasonal(150, 3, 5) + np.convolve(np.random.default_rng(1).normal(0, 2, 151), [1, -0.8], "valid")
    fit = tsplug.model("bats", use_box_cox=False, use_trend=False).fit(y, frequency=(3, 5))
    assert notes.LATER_GAMMAS in fit.notes
    assert "{0,0}" not in fit.label
    assert fit.aic == pytest.approx(150 * np.log((fit.residuals**2).sum()) + 2 * (len(fit.coef) + len(fit.seed_states)))


def test_the_lower_bound_stops_at_zero_unless_the_forecast_falls_below():
    y = np.linspace(10, 2, 30) ** 2 + np.linspace(10, 2, 30) * np.random.default_rng(0).normal(0, 0.7, 30)
    fit = tsplug.model("bats", use_box_cox=True, use_trend=True, use_damped_trend=False, bc_lower=0.4).fit(y)
    forecast = fit.forecast(20).to_frame()
    assert notes.BELOW_ZERO in fit.notes
    assert forecast["lower_95"][forecast["mean"] > 0].min() == 0
    assert (forecast["lower_95"] < forecast["mean"]).all()


def test_no_form_has_a_seed_for_every_value():
    fit = tsplug.model("tbats").fit([3.0, 5.0])
    assert notes.SATURATED in fit.notes
    assert fit.sigma2 > 0.1


def test_a_power_is_estimated_where_r_would_start_it_on_its_bound():
    fit = tsplug.model("bats", use_box_cox=True).fit(AIR.iloc[:20])
    assert notes.POWER_ON_BOUND in fit.notes
    assert 0 < fit.box_cox < 1


@both
@pytest.mark.parametrize("y", [np.arange(30.0), np.tile([1.0, 5, 2, 7, 3], 8), np.zeros(9), np.array([4.0])], ids=len)
def test_a_series_without_noise_is_continued(name, y):
    expected = y[-1] + np.arange(1, 5) if len(y) == 30 else np.resize(y[-5:], 4)
    assert_allclose(tsplug.model(name).fit(y, frequency=5).forecast(4).mean, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"seasonal_periods": 1.5}, "at least 2"),
        ({"seasonal_periods": "12"}, "finite number"),
        ({"seasonal_periods": range(2, 20)}, "may hold 10"),
        ({"seasonal_periods": (24, 8766)}, "Use tbats"),
        ({"use_trend": "no"}, "True or False"),
        ({"bc_lower": 1}, "below bc_upper"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(tsplug.InputError, match=message):
        tsplug.model("bats", **parameters)


def test_bad_data_are_named():
    with pytest.raises(tsplug.InputError, match="Rescale"):
        tsplug.model("tbats").fit(AIR * 1e200)
    with pytest.raises(tsplug.FitError, match="simpler forms"):
        tsplug.model("tbats", use_trend=True).fit([1.0, 2.0])
    with pytest.raises(tsplug.InputError, match="needs positive values"):
        tsplug.model("tbats").fit(AIR).apply(AIR.mask(AIR > 600, 0)).forecast(1)


def test_a_saved_fit_forecasts_alike_in_a_new_process(tmp_path):
    fit = tsplug.model("tbats").fit(AIR.mask(np.arange(144) == 70))
    fit.save(tmp_path / "air.tsplug")
    script = (
        "import tsplug; f = tsplug.load('air.tsplug'); print(f.forecast(3).to_frame().to_csv(), f.notes[0].figures)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == f"{fit.forecast(3).to_frame().to_csv()} {notes.GAPS.figures}\n"


def test_a_damaged_state_is_refused():
    model = tsplug.model("tbats", **QUICK)
    packed = model.pack(model.fit(AIR).trained.state)
    with pytest.raises(ValueError, match="do not fit"):
        model.unpack(packed | {"seeds": packed["seeds"][:-1]})
