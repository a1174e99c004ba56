"""What must hold for every built-in classical model, on series drawn from fixed seeds."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import tsplug
from tsplug import FitError, InputError

# The optimisers stop where R's do, short of the optimum, so other units agree only to a share of the interval.
OPTIMISED = {
    "arima": tsplug.model("arima", order=(1, 0, 0), seasonal=(0, 1, 1), include_drift=True),
    "arima_css": tsplug.model("arima", order=(2, 0, 0), method="CSS"),
}
EXACT = {name: tsplug.model(name) for name in ("mean", "naive", "snaive", "drift", "tslm")} | {
    "classical_ets": tsplug.model("holt_winters", initial="simple", alpha=0.3, beta=0.1, gamma=0.2),
    "window_mean": tsplug.model("window_mean", width=3),
    "transformed": tsplug.Transformed(tsplug.model("snaive"), ["detrend", "min_max"]),
    "on_residuals": tsplug.OnResiduals(tsplug.model("tslm"), tsplug.model("naive")),
    "combination": tsplug.model("combination", models=("drift", "snaive")),
}
# R's own answers for these depend on the units: its simplex takes one step size for all parameters, and it may choose
# another model or power. Ours are R's.
UNIT_BOUND = {name: tsplug.model(name) for name in ("auto_arima", "ets", "ses", "holt", "holt_winters")} | {
    "box_cox": tsplug.model("arima", order=(0, 1, 1), box_cox="auto", biasadj=True),
}
MODELS = OPTIMISED | EXACT | UNIT_BOUND


def quarterly(count):
    random = np.random.default_rng(0)
    for rows in random.integers(48, 80, count):
        season = random.choice([0, 3]) * np.resize([1, -2, 0, 1], rows)
        yield tsplug.ts(100 + season + random.normal(size=rows) + random.normal(0, 0.5, rows).cumsum(), 2000, 4)


def table(fit):
    return fit.forecast(5).to_frame().to_numpy()


@pytest.mark.parametrize("name", OPTIMISED | EXACT)
def test_rescaling_or_shifting_a_series_rescales_or_shifts_its_forecast(name):
    for y, (scale, shift) in zip(quarterly(12), product([1e-6, 0.3, 1, 1e9], [0, -100, 1e3]), strict=True):
        expected, moved = table(MODELS[name].fit(y)), table(MODELS[name].fit((y + shift) * scale))
        half_width = expected[:, -1:] - expected[:, :1]
        assert np.abs((moved / scale - shift - expected) / half_width).max() < (1e-9 if name in EXACT else 0.01)


@pytest.mark.parametrize("name", MODELS)
def test_intervals_nest(name):
    for y in quarterly(4):
        lower, upper, _ = MODELS[name].fit(y).forecast(5, level=(20, 50, 80, 95)).intervals
        assert (np.diff([*lower[::-1], *upper], axis=0) > 0).all()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("y", list(quarterly(2)))
def test_apply_on_the_training_data_saving_pickling_and_copying_change_nothing(name, y, tmp_path):
    fit, path = MODELS[name].fit(y), tmp_path / "fit.tsplug"
    copies = [fit.apply(y), pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit)]
    fit.save(path)
    for again in [*copies, tsplug.load(path)]:
        assert np.array_equal(table(again), table(fit)) and again.residuals.equals(fit.residuals)
        assert str(again) == str(fit)


@pytest.mark.parametrize("name", MODELS)
def test_a_very_short_new_history_gives_a_forecast_or_a_clear_error(name):
    y, forecast_from = next(quarterly(1)), []
    fit = MODELS[name].fit(y)
    for rows in (1, 2, 5):
        with suppress(InputError):
            later = fit.apply(y.iloc[-rows:])
            assert len(later.residuals) == rows and np.isfinite(table(later)).all()
            forecast_from.append(rows)
    assert 5 in forecast_from  # a year and a quarter, which is enough for every one


ANY_NUMBER = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-2, 2).map(float)


def any_series(rows):
    return arrays(float, rows, elements=ANY_NUMBER) | arrays(float, rows + 12, elements=st.floats(1, 99), unique=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", MODELS)
def test_any_finite_series_gives_a_finite_forecast_or_a_clear_error(name):
    forecast = []

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.integers(1, 30).flatmap(any_series), st.sampled_from([1, 4, 12]))
    def check(y, frequency):
        with suppress(InputError, FitError):
            fit = MODELS[name].fit(y, frequency=frequency)
            assert np.isfinite(fit.forecast(3).mean).all() and len(fit.residuals) == len(y) and fit.label in str(fit)
            forecast.append(y)

    check()
    assert len(forecast) >= 4


def test_eight_threads_give_what_one_does():
    jobs = list(product(MODELS.values(), quarterly(4)))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda job: table(job[0].fit(job[1])), jobs))
    assert np.array_equal(together, [table(model.fit(y)) for model, y in jobs])


@pytest.mark.parametrize("model", [MODELS["arima"], tsplug.model("sklearn.linear", width=2)], ids=["own", "conformal"])
def test_eight_threads_can_share_one_fit(model):
    y, horizons = tsplug.dataset("AirPassengers"), [*range(1, 9)] * 5
    shared, private = model.fit(y), model.fit(y)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda h: (shared.forecast(h).upper[95].tolist(), str(shared)), horizons))
    assert together == [(private.forecast(h).upper[95].tolist(), str(private)) for h in horizons]
