"""What must hold for every built-in classical model, on series that hypothesis draws from a fixed seed."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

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
    "ets": tsplug.model("ets", components="ANA"),
    "ses": tsplug.model("ses"),
}
EXACT = {name: tsplug.model(name) for name in ("mean", "naive", "snaive", "drift", "tslm")} | {
    "window_mean": tsplug.model("window_mean", width=3),
    "transformed": tsplug.Transformed(tsplug.model("snaive"), ["detrend", "min_max"]),
    "on_residuals": tsplug.OnResiduals(tsplug.model("tslm"), tsplug.model("naive")),
    "combination": tsplug.model("combination", models=("drift", "snaive")),
}
# These choose among models, or search a rough surface, where a rounding error can change the outcome, as in R.
CHOOSING = {name: tsplug.model(name) for name in ("auto_arima", "holt", "holt_winters")} | {
    "auto_ets": tsplug.model("ets"),
    "box_cox": tsplug.model("arima", order=(0, 1, 1), box_cox="auto", biasadj=True),
}
MODELS = OPTIMISED | EXACT | CHOOSING


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


@st.composite
def quarterly(draw):
    random, rows = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(48, 80))
    season = draw(st.sampled_from([0, 3])) * np.resize([1, -2, 0, 1], rows)
    return tsplug.ts(100 + season + random.normal(size=rows) + random.normal(0, 0.5, rows).cumsum(), 2000, 4)


def table(fit):
    return fit.forecast(5).to_frame().to_numpy()


@pytest.mark.parametrize("name", OPTIMISED | EXACT)
@examples(6)
@given(quarterly(), st.sampled_from([1e-6, 0.3, 1e9]), st.sampled_from([0, -100, 1e3]))
def test_rescaling_or_shifting_a_series_rescales_or_shifts_its_forecast(name, y, scale, shift):
    expected, moved = table(MODELS[name].fit(y)), table(MODELS[name].fit((y + shift) * scale))
    half_width = expected[:, -1:] - expected[:, :1]
    assert np.abs((moved / scale - shift - expected) / half_width).max() < (1e-9 if name in EXACT else 0.05)


@pytest.mark.parametrize("name", MODELS)
@examples(3)
@given(quarterly())
def test_intervals_nest(name, y):
    lower, upper, _ = MODELS[name].fit(y).forecast(5, level=(20, 50, 80, 95)).intervals
    assert (np.diff([*lower[::-1], *upper], axis=0) > 0).all()


@pytest.mark.parametrize("name", MODELS)
@examples(3)
@given(y=quarterly())
def test_apply_on_the_training_data_saving_pickling_and_copying_change_nothing(name, tmp_path_factory, y):
    fit, path = MODELS[name].fit(y), tmp_path_factory.getbasetemp() / "property.tsplug"
    copies = [fit.apply(y), pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit)]
    fit.save(path)
    for again in [*copies, tsplug.load(path)]:
        assert np.array_equal(table(again), table(fit)) and again.residuals.equals(fit.residuals)
        assert str(again) == str(fit)


ANY_NUMBER = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-2, 2).map(float)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", MODELS)
@examples(25)
@given(arrays(float, st.integers(1, 30), elements=ANY_NUMBER), st.sampled_from([1, 4, 12]))
def test_any_finite_series_gives_a_finite_forecast_or_a_clear_error(name, y, frequency):
    with suppress(InputError, FitError):
        fit = MODELS[name].fit(y, frequency=frequency)
        assert np.isfinite(fit.forecast(3).mean).all() and len(fit.residuals) == len(y) and fit.label in str(fit)


def test_eight_threads_give_what_one_does():
    random = np.random.default_rng(0)
    jobs = [(model, tsplug.ts(100 + random.normal(size=60).cumsum(), 2000, 4)) for model in 2 * [*MODELS.values()]]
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
