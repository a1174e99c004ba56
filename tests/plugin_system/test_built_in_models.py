"""Every model that tsplug ships passes the conformance kit."""

import pytest

import tsplug
from tsplug.testing import check_forecaster

NETWORK = {"width": 5, "epochs": 2}
SMALL_SEARCH = {"d": 1, "D": 1, "max_p": 1, "max_q": 0, "max_P": 0, "max_Q": 0}
AIRLINE = {"order": (0, 1, 1), "seasonal": (0, 1, 0)}


def small_network(input_shape, output_shape):
    import keras

    layers = [keras.layers.Flatten(), keras.layers.Dense(output_shape[0] * output_shape[1])]
    return keras.Sequential([keras.Input(input_shape), *layers, keras.layers.Reshape(output_shape)])


def ridge():
    from sklearn.linear_model import Ridge

    return Ridge()


# Parameters that a model requires, or that make it quick. Any other model is checked at its defaults.
PARAMETERS = {
    "arima": lambda: AIRLINE,
    "statsmodels.arima": lambda: AIRLINE,
    "r.arima": lambda: AIRLINE,
    "r.auto_arima": lambda: SMALL_SEARCH,
    "r.ets": lambda: {"components": "AAN", "damped": True},
    "bagged_ets": lambda: {"components": "ANA", "num": 3},
    "r.bagged_ets": lambda: {"components": "ANN", "num": 2},
    "r.dshw": lambda: {"period1": 2, "period2": 4} | dict.fromkeys(("alpha", "beta", "gamma", "omega", "phi"), 0.1),
    "r.nnetar": lambda: {"p": 2, "repeats": 2},
    "r.tbats": lambda: {"seasonal_periods": 3, "use_box_cox": False, "use_trend": False, "use_arma_errors": False},
    "r.bats": lambda: {"seasonal_periods": 3, "use_box_cox": False, "use_trend": False, "use_arma_errors": False},
    "keras.custom": lambda: {"network": small_network},
    "sklearn.custom": lambda: {"regressor": ridge()},
    "sklearn.extra_trees": lambda: {"n_estimators": 3},
    "lightgbm": lambda: {"n_estimators": 10},
    "transformed": lambda: {"model": "snaive", "transforms": ["log", "difference"]},
    "on_residuals": lambda: {"first": "tslm", "second": tsplug.model("arima", order=(1, 0, 0))},
}
OURS = tsplug.models().query("plugin in ('core', 'native', 'statsmodels', 'r', 'keras', 'sklearn', 'lightgbm')")


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.live_r] * (plugin == "r")) for name, plugin in OURS["plugin"].items()],
)
def test_conforms(name):
    parameters = (NETWORK if name.startswith("keras.") else {}) | PARAMETERS.get(name, dict)()
    check_forecaster(tsplug.model(name, **parameters))
