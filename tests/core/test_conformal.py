from dataclasses import dataclass

import numpy as np
import pytest
from scipy.signal import lfilter

import tsplug
from toys import Ar1, Spy
from tsplug import InputError


def autoregression(random, rows, coefficients=(0.7,), noise="standard_normal"):
    shocks = random.standard_t(3, rows + 50) if noise == "t" else random.standard_normal(rows + 50)
    return lfilter([1], [1, *-np.array(coefficients)], shocks)[50:]


@pytest.mark.parametrize(
    ("model", "rows", "coefficients", "noise"),
    [
        (Ar1(), 100, (0.7,), "normal"),
        (tsplug.model("sklearn.linear", width=3), 80, (0.5, 0.3), "normal"),
        (tsplug.model("sklearn.linear", width=3), 400, (0.5, 0.3), "t"),
    ],
)
def test_intervals_cover_within_three_points_of_their_level(model, rows, coefficients, noise):
    random, covered = np.random.default_rng(rows), []
    for _ in range(600):
        y = autoregression(random, rows + 4, coefficients, noise)
        lower, upper, _ = model.fit(y[:rows]).forecast(4).intervals
        covered.append((lower[..., 0] <= y[rows:]) & (y[rows:] <= upper[..., 0]))
    assert (100 * np.mean(covered, axis=(0, 2))).tolist() == pytest.approx([80, 95], abs=3)


def test_a_model_that_memorises_its_training_data_still_gets_honest_intervals():
    y = autoregression(np.random.default_rng(3), 6_000)
    model = tsplug.model("sklearn.knn", width=2, n_neighbors=1)
    assert np.nanmax(np.abs(model.fit(y[:3_000]).residuals)) < 1e-9
    scores = tsplug.backtest(model, y, h=3, initial=3_000, refit=False).scores_by_horizon
    assert np.abs(scores[["coverage_80", "coverage_95"]] - [80, 95]).max(axis=None) < 3


def test_the_width_is_a_rank_of_errors_on_rows_that_the_second_training_never_saw():
    spy, y = Spy([]), np.arange(1.0, 41).cumsum()
    forecast = spy.fit(y).forecast(1)
    assert len(spy.trainings) == 1  # until bounds are read
    # The held-out errors are 21 to 40, and the ranks are 80% and 95% of 21.
    assert [forecast.upper[level].item() - y[-1] for level in (80, 95)] == pytest.approx([36.8, 39.95])
    assert spy.trainings == [(1, y[-1]), (1, y[19])]


def test_apply_keeps_the_calibration():
    spy = Spy([])
    fit = spy.fit(np.arange(100.0))
    assert fit.apply([7.0]).forecast(2).upper[95].tolist() == [8, 9]
    assert fit.forecast(1).upper[95].item() == 100 and len(spy.trainings) == 2


def test_too_little_data_for_a_level_is_said():
    forecast = Ar1().fit(autoregression(np.random.default_rng(0), 20)).forecast(2)
    assert forecast.lower[80].notna().all()
    with pytest.raises(InputError, match=r"no 95% interval.*at least 19 errors.*there are 10"):
        forecast.lower[95]
    with pytest.warns(UserWarning, match="no 95% interval"):
        assert forecast.to_frame()["upper_95"].isna().all()
    assert "no 95% interval" in repr(forecast)


def test_too_little_data_for_the_later_steps_is_said():
    forecast = Ar1().fit(autoregression(np.random.default_rng(0), 42)).forecast(30)
    with pytest.warns(UserWarning, match="no 95% interval from step 4 on"):
        assert forecast.upper[95].notna().sum() == 3


def test_too_little_data_to_train_again_is_said():
    with pytest.raises(InputError, match=r"too little data is left.*needs at least 4"):
        Ar1().fit([1, 3, 2, 4]).forecast(1).lower[80]


def test_box_cox_intervals_stay_positive_and_lean_upwards():
    forecast = Ar1(box_cox=0).fit(np.exp(autoregression(np.random.default_rng(0), 200))).forecast(5)
    assert (forecast.lower[95] > 0).all()
    np.testing.assert_allclose(forecast.upper[95] / forecast.mean, forecast.mean / forecast.lower[95])


def test_a_model_with_bounds_of_its_own_is_not_calibrated():
    @dataclass(frozen=True)
    class Sure(Spy):
        def predict(self, state, history, future):
            return tsplug.Prediction(np.zeros(future.h), np.ones(future.h))

    model = Sure([])
    assert model.fit(np.arange(100.0)).forecast(1).upper[95].item() == pytest.approx(1.959964)
    assert len(model.trainings) == 1
