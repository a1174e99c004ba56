"""No absurd forecast, and no interval of zero width, from a zero under Box-Cox or from very few values."""

import numpy as np
import pytest

import tsplug
from tsplug import boxcox
from tsplug.spelling.model_text import parse_model

AIR = tsplug.dataset("AirPassengers")


@pytest.mark.parametrize("name", ["auto_arima", "ets"])
@pytest.mark.parametrize(("row", "value"), [(60, 0), (100, 0), (60, -3), (60, 0.001), (100, 1)])
def test_a_value_near_zero_does_not_wreck_an_automatic_box_cox(name, row, value):
    y = AIR.copy()
    y.iloc[row] = value
    fit = tsplug.model(name, box_cox="auto").fit(y)
    forecast = fit.forecast(1)
    assert 350 < forecast.mean.iloc[0] < 550
    assert forecast.upper[95].iloc[0] < 1000
    assert (fit.box_cox, fit.notes) == (0.5, [boxcox.NEAR_ZERO])


@pytest.mark.parametrize("data", ["sunspot.year", "discoveries", "lynx", "airmiles"])
def test_zeros_and_steep_growth_that_a_power_can_take_leave_it_rs(data):
    y = tsplug.dataset(data).to_numpy()
    assert boxcox.automatic_power(y) == boxcox.guerrero(y)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("auto_arima(D=1)", 13),
        ("auto_arima(d=1)", 2),
        ("arima(seasonal=(0, 1, 0), include_drift=True)", 13),
        ("arima(order=(2, 0, 0), dialect='forecast')", 3),
        ("arima(order=(2, 0, 0), method='CSS')", 5),
    ],
)
def test_values_that_are_fitted_exactly_for_want_of_more_still_have_intervals(text, rows):
    fit = parse_model(text).fit(AIR.iloc[:rows])
    forecast = fit.forecast(1)
    assert 5 < (forecast.upper[95] - forecast.mean).iloc[0] < 50
    assert any("intervals vanish" in note for note in fit.notes)


@pytest.mark.parametrize("name", ["arima", "auto_arima", "ets", "ses"])
def test_one_value_has_no_interval_and_says_so(name):
    fit = tsplug.model(name).fit([np.nan, 7.0])
    forecast = fit.forecast(2)
    assert forecast.mean.tolist() == pytest.approx([7, 7])
    assert forecast.upper[95].isna().all()
    assert any("too short" in note for note in fit.notes)


def test_the_rows_that_gaps_leave_without_a_css_error_do_not_narrow_the_intervals():
    y = tsplug.dataset("presidents")
    by_css, by_likelihood = (tsplug.model("auto_arima", method=each).fit(y).sigma2 for each in ("CSS", "ML"))
    assert 0.6 < by_css / by_likelihood < 1.2
