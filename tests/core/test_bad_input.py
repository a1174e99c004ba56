"""Each bad input gets one error, which names the cause and then the remedy."""

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError

ARIMA = tsplug.model("arima", order=(2, 1, 2))
Y = np.random.default_rng(0).normal(size=40).cumsum()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([], "y is empty. Pass"),
        (pd.Series([], dtype=float), "y is empty. Pass"),
        (pd.DataFrame(), "y is empty. Pass"),
        (None, "must be a Series.*NoneType"),
        (3.5, "must be a Series.*float"),
        ("sales.csv", "must be a Series.*sales.csv"),
        (np.ones((4, 3, 2)), "3 dimensions"),
        ([[1, 2], [3]], "differ in length. Give"),
        ([np.nan] * 9, "Every value of y is missing. Check"),
        ([None] * 9, "Every value of y is missing. Check"),
        ([1, 2, np.inf, 4], "position 2 is infinite. Correct"),
        ([1, 2, "n/a", 4], "position 2 is text: 'n/a'. Pass numbers"),
        (pd.Series(["1", "2"]), "is text: '1'. Pass numbers"),
        (np.array([1j, 2]), "not a number"),
        (pd.Series(pd.date_range("2020", periods=9)), "not a number"),
        (Y[:3], "too short.*needs at least.*Give more data"),
        (
            pd.Series(Y[:3], pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-02"])),
            "2020-01-02 is a duplicate.*Keep",
        ),
        (pd.Series(Y[:3], pd.to_datetime(["2020-01-01", None, "2020-01-03"])), "no time. Give"),
        (pd.Series(Y[:3], list("abc")), "not all times"),
    ],
)
def test_a_bad_series(y, message):
    with pytest.raises(InputError, match=message):
        ARIMA.fit(y)


@pytest.mark.parametrize("h", [0, -1, 2.5, 10**12, "3", True, np.nan, np.inf, [3]])
def test_a_bad_horizon(h):
    for call in (lambda: ARIMA.fit(Y).forecast(h), lambda: ARIMA.fit(Y, h=h)):
        with pytest.raises(InputError, match="horizon h must be a whole number from 1 to 1,000,000"):
            call()


@pytest.mark.parametrize("level", [0, 100, -5, 150, (0.8, 95), "95", True, np.nan, [[80]]])
def test_a_bad_level(level):
    with pytest.raises(InputError, match="level must"):
        ARIMA.fit(Y).forecast(1, level=level)


@pytest.mark.parametrize("frequency", [0, -12, "M", np.inf, 10**9])
def test_a_bad_frequency(frequency):
    with pytest.raises(InputError, match="frequency must"):
        ARIMA.fit(Y, frequency=frequency)


@pytest.mark.parametrize(
    ("xreg", "message"),
    [
        (None, "fitted with the regressors 'price'. Pass"),
        ({"cost": [1, 2]}, "lacks 'price' and has the extra 'cost'"),
        ({"price": [1]}, "has 1 rows, but the horizon is 2"),
        ({"price": [1, np.nan]}, "'price' is missing"),
    ],
)
def test_bad_future_regressors(xreg, message):
    with pytest.raises(InputError, match=message):
        ARIMA.fit(Y, {"price": np.cos(np.arange(40))}).forecast(2, xreg)
