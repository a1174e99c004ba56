"""The variance of ETS where the data have gaps, and where a fit is applied to other data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug

AIR = tsplug.dataset("AirPassengers")


def generated(rows, alpha, beta=0.0, gamma=0.0, period=1, seed=0):
    """An additive ETS whose innovations have the variance 1."""
    level, growth, seasons, y = 1000.0, 0.0, np.zeros(period), np.empty(rows)
    for t, error in enumerate(np.random.default_rng(seed).normal(size=rows)):
        y[t] = level + growth + seasons[t % period] + error
        level, growth = level + growth + alpha * error, growth + beta * error
        seasons[t % period] += gamma * error
    return y


@pytest.mark.parametrize(
    ("components", "smoothing", "period"),
    [
        ("ANN", {"alpha": 0.01}, 1),
        ("ANN", {"alpha": 0.99}, 1),
        ("MNN", {"alpha": 0.5}, 1),
        ("AAN", {"alpha": 0.5, "beta": 0.1}, 1),
        ("ANA", {"alpha": 0.3, "gamma": 0.5}, 4),
    ],
)
def test_intervals_keep_their_level_among_gaps(components, smoothing, period):
    whole = generated(6000, **smoothing, period=period)
    y = np.where((np.random.default_rng(1).random(6000) < 0.4) & (np.arange(6000) > 20), np.nan, whole)
    fit = tsplug.model("ets", components=components, damped=False, **smoothing).fit(y, frequency=period)
    origins = np.arange(500, 5990)
    ahead = fit.trained.predict_origins(fit.history, origins, 3, (80,))
    errors = (whole[origins[:, None] + np.arange(3)] - ahead.mean[..., 0]) / ahead.sd[..., 0]
    after_a_gap = np.isnan(y[origins - 1])
    assert_allclose([errors[after_a_gap].std(axis=0), errors[~after_a_gap].std(axis=0)], 1, atol=0.06)
    assert components[0] == "M" or fit.sigma2 == pytest.approx(1, abs=0.06)
    assert fit.notes[-1].figures == ("sigma2", "intervals")


def test_gaps_at_the_end_are_steps_of_the_forecast():
    fit = tsplug.model("ets", components="AAA", damped=True).fit(AIR)
    late = fit.apply(np.append(AIR, [np.nan] * 14))
    late_width, width = (each.upper[95] - each.mean for each in (late.forecast(16), fit.forecast(30)))
    freedom = len(AIR) - len(fit.coef)
    assert_allclose(late_width, width.iloc[14:] * np.sqrt(freedom / (freedom - 1)))


def test_more_data_give_the_variance_anew_as_in_r():
    """forecast(ets(AirPassengers, model = early, use.initial.values = TRUE), h = 2)."""
    early = tsplug.model("ets").fit(AIR.iloc[:120])
    assert_allclose(early.apply(AIR).forecast(2).lower[95], [407.1294, 394.6221], atol=0.03)
    assert early.apply(AIR.iloc[:120]).forecast(2).to_frame().equals(early.forecast(2).to_frame())


def test_a_history_too_short_for_a_variance_keeps_that_of_training():
    fit = tsplug.model("ets", components="AAA", damped=False).fit(AIR)
    forecast = fit.apply(AIR.iloc[:15]).forecast(1)
    assert (forecast.upper[95] - forecast.mean).iloc[0] == pytest.approx(1.959964 * fit.sigma2**0.5)
