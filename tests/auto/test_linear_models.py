"""`dotm`, `ces` and `subset_ar` against their equations, written out plainly."""

import numpy as np
import pytest

import tsplug

AIR = tsplug.dataset("AirPassengers")
NILE = tsplug.dataset("Nile").to_numpy(float)


def theta_forecasts(y, h, level, alpha, theta):
    """Refits the line by least squares at each row, where the model updates it."""
    y, found = list(y), []
    for t in range(1, len(y) + h + 1):
        slope, intercept = np.polyfit(np.arange(1, t), y[: t - 1], 1) if t > 2 else (0, y[0] * (t - 1))
        trend = (1 - alpha) ** (t - 1) * intercept + (1 - (1 - alpha) ** t) / alpha * slope
        found.append(level + (1 - 1 / theta) * trend)
        y += found[-1:] * (t > len(y))
        level += alpha * (y[t - 1] - level)
    return np.array(found)


def test_dotm_follows_its_equations_and_minimises_the_squares():
    y = NILE
    fit = tsplug.model("dotm").fit(y)
    expected = theta_forecasts(y, 6, *fit.coef)
    np.testing.assert_allclose(np.append(fit.fitted, fit.forecast(6).mean)[2:], expected[2:])

    def squares(coef):
        return ((y - theta_forecasts(y, 0, *coef))[2:] ** 2).sum()

    level, alpha, theta = fit.coef
    for other in (
        (level + 100, alpha, theta),
        (level, alpha * 1.1, theta),
        (level, alpha * 0.9, theta),
        (level, alpha, 2),
    ):
        assert squares(fit.coef) < squares(other)


def test_ces_follows_the_complex_recursion():
    fit = tsplug.model("ces").fit(NILE)
    alpha, forecast, found = complex(*fit.coef), complex(*fit.state.initial[:2]), []
    for value in [*NILE, *[None] * 5]:
        found.append(forecast.real)
        value = forecast.real if value is None else value
        forecast = alpha * complex(value, value - forecast.real) + (1 + 1j - alpha) * forecast
    np.testing.assert_allclose(np.append(fit.fitted, fit.forecast(5).mean), found)


@pytest.mark.parametrize("seasonality", ["simple", "partial", "full", None])
def test_ces_forecasts_a_season(seasonality):
    forecast = tsplug.model("ces", seasonality=seasonality).fit(AIR.iloc[:-12]).forecast(12).mean
    assert np.abs(forecast / AIR[-12:] - 1).mean() < 0.06


def test_subset_ar_recovers_its_coefficients():
    y = np.random.default_rng(0).normal(size=6000)
    for t in range(25, len(y)):
        y[t] += 2 + 0.5 * y[t - 1] + 0.3 * y[t - 24]
    fit = tsplug.model("subset_ar", lags=[24, 1]).fit(y[500:])
    np.testing.assert_allclose(fit.coef[["ar1", "ar24"]], [0.5, 0.3], atol=0.03)
    np.testing.assert_allclose([fit.sigma2, fit.forecast(600).mean.iloc[-1]], [1, 10], rtol=0.05)


def test_subset_ar_does_not_explode():
    y = 1.05 ** np.arange(100.0)
    assert tsplug.model("subset_ar").fit(y).forecast(2000).mean.max() < 1e3 * y[-1]


@pytest.mark.parametrize("name", ["dotm", "ces", "subset_ar"])
def test_paths_have_the_spread_of_the_intervals(name):
    fit = tsplug.model(name).fit(AIR)
    spread = np.diff(np.quantile(fit.simulate(18, paths=4000), [0.1, 0.9], axis=1), axis=0)[0]
    forecast = fit.forecast(18)
    np.testing.assert_allclose(spread, forecast.upper[80] - forecast.lower[80], rtol=0.08)


@pytest.mark.parametrize("name", ["dotm", "ces", "subset_ar"])
def test_gaps_at_the_end_are_steps_already_taken(name):
    fit = tsplug.model(name).fit(NILE)
    later = fit.apply(np.append(NILE, [np.nan] * 3)).forecast(4).to_frame()
    np.testing.assert_allclose(later, fit.forecast(7).to_frame()[3:])


@pytest.mark.parametrize("name", ["dotm", "ces"])
def test_leading_gaps_and_units_change_nothing(name):
    model = tsplug.model(name)
    other = model.fit(np.append([np.nan] * 7, NILE) * 2.0**-200).forecast(5).to_frame() * 2.0**200
    np.testing.assert_allclose(other, model.fit(NILE).forecast(5).to_frame())


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("ces", {"seasonality": "Z"}, "seasonality"),
        ("ces", {"seasonality": "full"}, "needs seasonal data"),
        ("subset_ar", {"lags": 3}, "lags must be a list"),
        ("subset_ar", {"lags": [0]}, "Each lag"),
        ("subset_ar", {"lags": [99]}, "too short"),
    ],
)
def test_refusals_name_the_cause(name, parameters, cause):
    with pytest.raises(tsplug.InputError, match=cause):
        tsplug.model(name, **parameters).fit(NILE)
