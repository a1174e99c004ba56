"""The adapter's own logic, on a stand-in network whose quantiles are known. It needs no PyTorch."""

import shutil
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError, PluginError
from tsplug.testing import check_forecaster
from tsplug_chronos import Chronos, batches, engine
from tsplug_chronos.checkpoints import FILES, Checkpoint
from tsplug_chronos.quantiles import Quantiles

DECILES = np.arange(1, 10) / 10
NORMAL_DECILES = np.array([NormalDist().inv_cdf(each) for each in DECILES])
WALK = 50 + np.random.default_rng(1).normal(size=120).cumsum()


class Autoregression:
    """An AR(1) of the standardised values with unit innovations, plus the regressors, in single precision."""

    probabilities, context, is_bolt, phi = DECILES, 200, False, 1.0

    def __init__(self):
        self.calls = []

    def quantiles(self, values, xreg, h):
        self.calls.append(values.shape)
        values = values.astype(np.float32)
        last = np.take_along_axis(values, len(values[0]) - 1 - np.isnan(values[:, ::-1]).argmin(1)[:, None], 1)
        weights = self.phi ** np.arange(h)[:, None]
        median = self.phi * weights * last + xreg[:, -h:].sum(axis=2, keepdims=True)
        return median[:, None] + NORMAL_DECILES[:, None, None] * np.sqrt(np.cumsum(weights**2, axis=0))


@pytest.fixture
def network(monkeypatch):
    network = Autoregression()
    monkeypatch.setattr(Chronos, "requires", ())
    monkeypatch.setattr(engine, "network", lambda checkpoint, device: checkpoint.folder() and network)
    return network


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    for name in FILES:
        (tmp_path / "model" / name).write_text(name)
    return tmp_path / "model"


@pytest.fixture
def model(network, folder):
    return tsplug.model("chronos", model=folder)


def table_of(series):
    return pd.concat(pd.DataFrame({"id": k, "t": np.arange(len(y)), "y": y}) for k, y in enumerate(series))


def test_it_conforms(model):
    check_forecaster(model)


def test_bounds_within_the_trained_quantiles_are_the_networks(model):
    forecast = model.fit(WALK).forecast(4, level=[70, 80])
    spread = WALK.std() * np.sqrt([1, 2, 3, 4])
    assert np.allclose(forecast.mean, WALK[-1])
    assert np.allclose(forecast.lower[80], WALK[-1] + NORMAL_DECILES[0] * spread)
    assert np.allclose(forecast.upper[70], WALK[-1] + NORMAL_DECILES[-2:].mean() * spread)


def test_tails_are_exact_for_a_laplace_distribution():
    def laplace(p):
        return np.where(p < 0.5, np.log(2 * p), -3 * np.log(2 - 2 * p))

    wanted = np.array([1e-4, 0.025, 0.1, 0.9, 0.975, 0.9999])
    assert np.allclose(Quantiles(DECILES, laplace(DECILES)).at(wanted), laplace(wanted))


def test_the_mean_is_that_of_all_the_quantiles(network, folder, monkeypatch):
    skewed = np.exp(NORMAL_DECILES)
    monkeypatch.setattr(network, "quantiles", lambda values, xreg, h: skewed.reshape(1, 9, 1, 1))
    expected = Quantiles(DECILES, skewed).at((np.arange(100_000) + 0.5) / 100_000).mean()
    for centre, standard in (("median", 1), ("mean", expected)):
        found = tsplug.model("chronos", model=folder, centre=centre).fit(WALK).forecast(1).mean
        assert np.allclose(found, WALK.mean() + standard * WALK.std())


def test_intermittent_demand_gets_the_mean_by_default(network, folder, monkeypatch):
    skewed = np.exp(NORMAL_DECILES)[:, None, None]
    monkeypatch.setattr(network, "quantiles", lambda values, xreg, h: skewed * np.ones((len(values), 1, h, 1)))
    table = table_of([np.resize([0.0, 0, 3], 120), WALK, np.resize([0.0, 0, -3], 120)])
    auto, mean, median = (
        tsplug.forecast_many(Chronos(model=folder, **given), table, 1, time="t").forecasts["mean"].tolist()
        for given in ({}, {"centre": "mean"}, {"centre": "median"})
    )
    assert auto == [mean[0], *median[1:]] and not set(mean) & set(median)
    assert Chronos(model=folder).fit(table.y[:120].to_numpy()).forecast(1).mean.item() == pytest.approx(mean[0])


def test_crossed_quantiles_move_outwards_and_the_median_stays():
    found = Quantiles.uncrossed(DECILES[2:7], np.array([2.0, 4, 3, 6, 5]))
    assert found.values.tolist() == [2, 3, 3, 6, 6]


@pytest.mark.parametrize(("level", "unit"), [(1e12, 1), (0, 1e200), (0, 1e-200)])
def test_single_precision_loses_no_level_or_scale(model, level, unit):
    plain, moved = (model.fit(y).forecast(3).to_frame() for y in (WALK, level + unit * WALK))
    assert np.allclose((moved - level) / unit, plain, atol=1e-3)


def test_a_constant_series_stays_constant(model):
    forecast = model.fit([0.1] * 30).forecast(3)
    assert (forecast.to_frame() == 0.1).all(axis=None)
    assert np.allclose(forecast.total(), 0.3)


def test_a_regressor_that_never_varied_has_no_effect(model):
    fit = model.fit(WALK, xreg=np.zeros(len(WALK)))
    assert np.allclose(fit.forecast(2, xreg=[0, 1]).mean, WALK[-1])


def test_many_series_go_in_few_calls_and_each_gets_its_own_forecast(model, network):
    series = [WALK[: 2 + k % 100] * (k + 1) for k in range(300)]
    found = tsplug.forecast_many(model, table_of(series), id="id", time="t", value="y", h=2).forecasts
    assert len(network.calls) == 3
    assert np.allclose(found["mean"][::2], [y[-1] for y in series])
    assert np.allclose(found["upper_80"][::2], [y[-1] + NORMAL_DECILES[-1] * y.std() for y in series])


def test_a_series_of_one_value_fails_alone(model):
    with pytest.warns(UserWarning, match="too short"):
        found = tsplug.forecast_many(model, table_of([WALK, [3.0]]), id="id", time="t", value="y", h=2)
    assert found.failures["id"].tolist() == [1]


def test_the_origins_of_a_backtest_go_in_one_call(model, network):
    tsplug.backtest(model, WALK, h=3, initial=60)
    assert len(network.calls) == 1


def test_a_call_holds_a_bounded_number_of_values(model, network, monkeypatch):
    monkeypatch.setattr(batches, "MOST_VALUES", 1000)
    assert np.allclose(model.fit(WALK).fitted[2:], WALK[1:-1])
    assert max(map(np.prod, network.calls)) <= 1000


def test_only_the_context_is_read(network, folder):
    fit = tsplug.model("chronos", model=folder, context=10).fit(WALK)
    assert np.allclose(fit.forecast(1).upper[80], WALK[-1] + NORMAL_DECILES[-1] * WALK[-10:].std())
    with pytest.raises(InputError, match="needs 2 values in the last 10 rows"):
        fit.apply([*WALK, *[np.nan] * 9, 1.0]).forecast(1)


@pytest.mark.parametrize(("fitted", "rows"), [(None, 327), (500, 500)])
def test_a_long_series_has_fitted_values_at_its_end_and_says_so(network, folder, fitted, rows):
    y = np.tile(WALK, 50)
    fit = tsplug.model("chronos", model=folder, fitted=fitted).fit(y)
    assert np.allclose(fit.fitted.dropna(), y[-rows - 1 : -1])
    assert f"The last {rows} rows have fitted values" in str(fit)


@pytest.mark.parametrize("phi", [0.0, 0.7, 1.0])
def test_paths_have_the_networks_quantiles_and_its_memory(model, network, phi):
    network.phi, y = phi, np.tile(WALK, 2)[:199]
    forecast = model.fit(y).forecast(6, level=80)
    paths = forecast.paths().T
    assert np.allclose(paths.quantile(0.9), forecast.upper[80], atol=0.15 * y.std())
    weights = np.tril(phi ** np.abs(np.subtract.outer(range(6), range(6))))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    assert np.allclose(paths.corr("spearman"), 6 / np.pi * np.arcsin(weights @ weights.T / 2), atol=0.05)


def test_paths_cost_three_forecasts_beside_the_fitted_values(model, network):
    fit = model.fit(WALK)
    assert fit.fitted.notna().any()
    forecast = fit.forecast(50)
    network.calls.clear()
    forecast.total()
    assert [shape[0] for shape in network.calls] == [1, 1, 1]


def test_a_saved_fit_loads_and_prints_without_its_model(network, folder, tmp_path):
    fit = tsplug.model("chronos", model=folder, device="cuda").fit(WALK)
    fit.save(tmp_path / "fit.tsplug")
    shutil.rmtree(folder)
    loaded = tsplug.load(tmp_path / "fit.tsplug")
    assert (str(loaded), loaded.revision, loaded.model.device) == (str(fit), fit.revision, None)
    with pytest.raises(PluginError, match=r"has no config\.json"):
        loaded.forecast(1)


def test_a_fit_refuses_a_folder_that_has_changed(model, folder):
    fit = model.fit(WALK)
    revision = fit.revision
    (folder / "model.safetensors").write_text("tuned further")
    with pytest.raises(PluginError, match="has changed since this fit"):
        fit.forecast(1)
    assert model.fit(WALK).revision != revision


def test_a_revision_from_a_file_cannot_be_a_branch_or_a_path():
    for revision in ("main", "../" + "a" * 37):
        with pytest.raises(ValueError, match="no revision"):
            Checkpoint("amazon/chronos-2", revision)


def test_pickled_weights_are_refused(model, folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(PluginError, match="Pickled weights are never loaded"):
        model.fit(WALK)


def test_bolt_takes_no_regressors(model, network):
    network.is_bolt = True
    with pytest.raises(InputError, match="is a Chronos-Bolt"):
        model.fit(WALK, xreg=WALK)
    assert not tsplug.model("chronos", model="amazon/chronos-bolt-tiny").can().regressors


def test_a_name_must_be_a_folder_or_of_the_hub(network, folder):
    with pytest.raises(PluginError, match="neither a folder nor a hub name"):
        tsplug.model("chronos", model=folder / "absent").fit(WALK)
    with pytest.raises(PluginError, match="Leave out revision"):
        tsplug.model("chronos", model=folder, revision="main").fit(WALK)


@pytest.mark.parametrize(
    "given", [{"model": 2}, {"model": ""}, {"revision": 1}, {"centre": "mode"}, {"context": 1}, {"fitted": 0.5}]
)
def test_bad_parameters_are_named(given):
    with pytest.raises(InputError, match=next(iter(given))):
        tsplug.model("chronos", **given)


@pytest.mark.parametrize("frequency", ["MS", "B"])
def test_a_combination_keeps_the_batch_and_each_series_result(model, network, frequency):
    both = tsplug.model("combination", models=["drift", "ets", model])
    series = [pd.Series(WALK[k:], pd.date_range("2020-01-01", periods=120 - k, freq=frequency)) for k in range(5)]
    table = pd.concat(pd.DataFrame({"id": k, "t": y.index, "y": y}) for k, y in enumerate(series))
    found = tsplug.forecast_many(both, table, id="id", time="t", value="y", h=3)
    assert [shape[0] for shape in network.calls] == [5]
    for k, y in enumerate(series):
        assert np.allclose(found[k], both.fit(y).forecast(3).to_frame())


def test_a_batched_combination_notes_a_member_that_fails_on_one_series(model):
    both = tsplug.model("combination", models=[tsplug.model("window_mean", width=20), model])
    found = tsplug.forecast_many(both, table_of([WALK[:9], WALK]), id="id", time="t", value="y", h=1)
    assert found.notes["id"].tolist() == [0]
    assert np.allclose(found.forecasts["mean"], [WALK[8], (WALK[-1] + WALK[-20:].mean()) / 2])


def test_a_combination_does_not_go_on_without_the_weights(model, folder):
    shutil.rmtree(folder)
    with pytest.raises(PluginError, match="neither a folder"):
        tsplug.model("combination", models=["drift", model]).fit(WALK)


def test_series_with_regressors_go_in_one_call(model, network):
    table, future = table_of([WALK, -WALK]).assign(x=[0, 2] * 120), pd.DataFrame({"id": [0, 1], "t": 120, "x": [2, 0]})
    found = tsplug.forecast_many(model, table, id="id", time="t", value="y", future=future)
    assert len(network.calls) == 1
    assert np.allclose(found.forecasts["mean"], np.array([1, -1]) * (WALK[-1] + WALK.std()))
