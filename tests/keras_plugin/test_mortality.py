"""The eight cmort networks, against the figures from R's keras."""

import numpy as np
import pytest

import tsplug
from mortality_study import study
from recordings import recorded

PARAMETERS = [4, 161, 10, 865, 865, 105, 393, 657]
MSE = [32.95, 29.59, 29.33, 22.40, 21.99, 24.41, 22.94, 21.99]
CONVERGED = tsplug.model("keras.linear", width=3, validation_split=0, batch_size=413, epochs=500, learning_rate=0.05)


@pytest.mark.parametrize(("label", "parameters", "mse"), list(zip(study.NETWORKS, PARAMETERS, MSE, strict=True)))
def test_a_network_has_its_size_and_reaches_its_error(label, parameters, mse):
    fits = [model.fit(study.x_train, xreg) for model, xreg in (study.network(label, seed=seed) for seed in range(3))]
    assert fits[0].n_parameters == parameters
    assert (fits[0].n_windows, fits[0].n_validation_windows, fits[0].residuals.count()) == (371, 42, 413)
    assert np.median([study.training_mse(fit) for fit in fits]) <= 1.1 * mse


def test_a_converged_linear_network_is_r_autoregression():
    coef, r = CONVERGED.fit(study.x_train).coef, recorded("windows")
    assert list(coef.index) == list(r["css"]["coef"])
    assert coef.to_numpy()[:3] == pytest.approx(list(r["css"]["coef"].values())[:3], abs=1e-3)
    assert coef.to_dict() == pytest.approx(r["least_squares"], abs=1e-4)


@pytest.mark.live_r
def test_it_crosschecks_against_r():
    check = tsplug.crosscheck(CONVERGED, study.x_train)
    assert check.verdict in ("agree", "equivalent"), check


def test_the_test_years_change_no_weight_scaler_or_trend(monkeypatch):
    learned, learn = [], tsplug.Transformed.learn

    def recording(self, history):
        state = learn(self, history)
        windowed = state.inner.state
        weights = windowed.learners[0].weights.trainable
        learned.append([state.learned.ravel(), windowed.centre, windowed.spread, weights])
        return state

    monkeypatch.setattr(tsplug.Transformed, "learn", recording)
    model, season = study.network("4 dense, season", epochs=3)
    later = np.arange(len(study.cmort)) >= study.TRAINING_WEEKS
    errors = [
        tsplug.backtest(
            tsplug.Transformed(model, "detrend"),
            study.cmort + change * later,
            initial=study.TRAINING_WEEKS,
            xreg=season.add(change * later, axis=0),
            refit=False,
            level=None,
        ).errors
        for change in (0, 50)
    ]
    first, second = map(np.concatenate, learned)
    assert np.array_equal(first, second) and not errors[0].equals(errors[1])
