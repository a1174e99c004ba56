"""What R has no answer for: backtests, paths, gaps and dates, the faults of R, and bad input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug import Departure, InputError
from tsplug.spelling.model_text import parse_model
from tsplug.testing import check_forecaster

AIR, GAS = tsplug.dataset("AirPassengers"), tsplug.dataset("UKgas")
MODELS = [parse_model(text) for text in ("thetaf", "stlf", "bagged_ets(components='ZNA', num=4)")]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def departures(fit):
    return [note.figures for note in fit.notes if isinstance(note, Departure)]


@pytest.mark.parametrize(
    "text",
    [
        "thetaf(box_cox=0)",
        "stlf(method='arima', robust=True)",
        "stlf(method='rwdrift')",
        "stlf(method=thetaf())",
    ],
)
def test_variants_conform(text):
    check_forecaster(parse_model(text))


@each_model
@pytest.mark.parametrize("refit", [True, False])
def test_a_backtest_sees_no_later_rows(model, refit):
    changed = GAS.where(np.arange(108) < 100, 3 * GAS)
    plain, other = (tsplug.backtest(model, y, h=4, initial=96, refit=refit).errors for y in (GAS, changed))
    assert_allclose(other.iloc[4], plain.iloc[4] + 2 * GAS.iloc[100:104].to_numpy())


@each_model
def test_new_rows_move_the_forecast_and_keep_the_season(model):
    fit = model.fit(GAS.iloc[:-5])
    ahead = fit.update(GAS.iloc[-5:] + 2000).forecast(4).mean
    assert ahead.mean() > fit.forecast(9).mean.iloc[-4:].mean() + 100
    assert ahead.argmin() == 2


@each_model
def test_paths_have_the_spread_of_the_intervals(model):
    fit = model.fit(AIR)
    forecast, paths = fit.forecast(12), fit.simulate(12, paths=4000)
    half_width = (forecast.upper[80] - forecast.lower[80]) / 2
    for share, expected in ((0.1, forecast.lower[80]), (0.5, forecast.mean), (0.9, forecast.upper[80])):
        assert ((paths.quantile(share, axis=1) - expected).abs() < 0.12 * half_width).all()


@each_model
def test_gaps_change_little(model):
    gapped = AIR.mask(np.isin(np.arange(144), [0, 3, 50, 51, 130]))
    fit = model.fit(gapped)
    assert_allclose(fit.forecast(12).mean, model.fit(AIR).forecast(12).mean, 0.05)
    assert fit.residuals.isna().equals(gapped.isna())


@each_model
def test_any_series_gives_a_forecast_or_a_clear_error(model):
    random, answered = np.random.default_rng(2), 0
    for _ in range(60):
        values = random.choice([3, 0, 1, -1, 2.5, 1e9, np.nan][: random.integers(1, 8)], random.integers(1, 41))
        try:
            forecast = model.fit(values, frequency=random.choice([1, 2, 4, 4.5])).forecast(5)
        except InputError:
            continue
        assert (forecast.lower[95] <= forecast.upper[95]).all()
        answered += 1
    assert answered >= 20


@each_model
def test_tiny_units_change_little(model):
    small, tiny = (model.fit(AIR * unit).forecast(3).mean / unit for unit in (1e-15, 1e-30))
    assert_allclose(tiny, small, 0.05)


def test_many_series_get_their_own_forecasts():
    table = pd.concat({"air": AIR, "double": 2 * AIR.iloc[12:]}, names=["id", "time"]).rename("y").reset_index()
    for name in ("thetaf", "stlf"):
        found = tsplug.forecast_many(name, table, h=3, id="id", time="time", value="y").forecasts
        assert_allclose(found["mean"].iloc[3:], tsplug.model(name).fit(2 * AIR.iloc[12:]).forecast(3).mean)


@pytest.mark.parametrize("frequency", [1, 4])
def test_theta_gives_each_series_of_a_table_its_own_forecast_and_notes(frequency):
    random, gas = np.random.default_rng(0), GAS.to_numpy()
    plain = [gas, gas[::-1], gas[:50], gas[:8], random.normal(size=108), random.poisson(1, 108), np.ones(108)]
    odd = [gas[:5], gas - 300, np.where(gas > 900, np.nan, gas), gas * np.resize([0, 1, 1, 1], 108), gas * 1e-12]
    table = pd.concat(pd.DataFrame({"id": i, "time": range(len(y)), "y": y}) for i, y in enumerate(plain + odd))
    found = tsplug.forecast_many("thetaf", table, h=6, id="id", time="time", value="y", frequency=frequency)
    for i, y in enumerate(plain + odd):
        fit = tsplug.model("thetaf").fit(y, frequency=frequency)
        assert_allclose(found[i], fit.forecast(6).to_frame(), 1e-9)
        assert list(found.notes.query(f"id == {i}")["note"]) == fit.notes


@pytest.mark.parametrize("text", ["thetaf", "stlf", "holt_winters(dialect='stats')"])
def test_a_gap_at_the_end_puts_the_forecast_farther_ahead(text):
    y = 100 + (np.random.default_rng(0).normal(size=100) + 0.5).cumsum() + np.resize([3, -1, 0, -2], 100)
    fit = parse_model(text).fit(y, frequency=4)
    later, plain = fit.apply(np.append(y, [np.nan] * 8)), fit.forecast(9).to_frame().iloc[-1]
    assert_allclose(later.forecast(1).to_frame().iloc[0], plain, atol=0.15)
    assert_allclose(later.simulate(1, paths=4000).quantile(0.9, axis=1), plain["upper_80"], atol=0.4)


def test_stlf_allows_for_a_year_that_it_has_seen_only_twice():
    random, days = np.random.default_rng(0), np.arange(761)
    dates, covered = pd.date_range("2020-01-01", periods=760), 0
    for _ in range(100):
        y = 100 + 10 * np.sin(2 * np.pi * days / 365.25) + 5 * (days % 7 == 0) + 2 * random.normal(size=761)
        fit = tsplug.model("stlf", etsmodel="ANN").fit(pd.Series(y[:-1], dates))
        forecast = fit.forecast(1)
        covered += forecast.lower[95].item() < y[-1] < forecast.upper[95].item()
    assert covered >= 85
    assert departures(fit) == [("intervals",)]
    assert_allclose(fit.simulate(1, paths=4000).quantile(0.9, axis=1), forecast.upper[80], atol=0.2)


def test_stlf_keeps_the_seasons_that_it_was_trained_with():
    hours = np.arange(700)
    y = pd.Series(50 + hours % 24 + 30 * (hours % 168 >= 120), pd.date_range("2024-01-01", periods=700, freq="h"))
    fit = tsplug.model("stlf").fit(y.iloc[:504])
    assert list(fit.seasons) == ["seasonal_24", "seasonal_168"]
    assert_allclose(fit.forecast(168).mean, y.iloc[504:672], atol=0.5)
    assert list(tsplug.model("stlf").fit(y.iloc[:300]).update(y.iloc[300:]).seasons) == ["seasonal_24"]
    with pytest.raises(InputError, match="more than two cycles of 168"):
        fit.apply(y.iloc[:300]).forecast(1)
    assert "168 steps was left out" in tsplug.model("stlf").fit(y.iloc[:300], frequency=(24, 168)).notes[0]
    assert departures(tsplug.model("stlf", box_cox=0.5).fit(y, frequency=(24, 168))) == [Departure.FIGURES]
    assert departures(tsplug.model("stlf", box_cox=0).fit(y, frequency=(24, 168))) == []


def test_theta_stays_within_a_series_that_changes_sign():
    soi = tsplug.dataset("soi")  # from -1 to 1; R forecasts -18.5 and 15.8
    fit = tsplug.model("thetaf").fit(soi)
    assert 0.3 < np.ptp(fit.forecast(12).mean) < 1
    assert departures(fit) == [Departure.NUMBERS]


def test_bagged_intervals_cover_the_errors_and_not_only_the_members():
    ours, in_r = (
        tsplug.model("bagged_ets", num=10, member_range=each).fit(tsplug.dataset("Nile")).forecast(1)
        for each in (False, True)
    )
    assert ours.mean.equals(in_r.mean)
    single = tsplug.model("ets").fit(tsplug.dataset("Nile")).forecast(1)
    assert_allclose(ours.upper[95] - ours.lower[95], single.upper[95] - single.lower[95], 0.2)


@pytest.mark.parametrize(
    ("text", "y", "message"),
    [
        ("thetaf", [1], "at least 2 values"),
        ("thetaf(biasadj='no')", AIR, "True or False"),
        ("stlf", AIR.to_numpy(), "needs a season"),
        ("stlf", AIR.iloc[:24], "at least 25 values"),
        ("stlf(method='Arima')", AIR, "Did you mean 'arima'"),
        ("stlf(etsmodel='ZQN')", AIR, "Unknown etsmodel"),
        ("stlf(s_window=1)", AIR, "s_window"),
        ("stlf(s_window=())", AIR, "0 values for 1 season"),
        ("stlf(method='naive', damped=True)", AIR, "method='ets' only"),
        ("r.stlf(method=naive())", AIR, "use stlf"),
        ("bagged_ets(num=1)", AIR, "num must be"),
        ("bagged_ets(block_size=145)", AIR, "shorter blocks"),
        ("bagged_ets(num=10000)", np.ones(6000), "Lower num"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input(text, y, message):
    with pytest.raises(InputError, match=message):
        parse_model(text).fit(y)


def test_stlf_takes_no_regressors_with_ets():
    with pytest.raises(InputError, match="takes no regressors"):
        tsplug.model("stlf").fit(AIR, np.arange(144.0))
