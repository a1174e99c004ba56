"""What holds for every wrapper."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from toys import Ar1, registered
from tsplug import InputError, OnResiduals, Transformed
from tsplug.contract.panel import Panel
from tsplug.transforms import BoxCox, Detrend, Difference, MinMax, Standardize

AIR = tsplug.dataset("AirPassengers")
AR2 = tsplug.model("statsmodels.autoreg", order=2)
VAR = tsplug.model("statsmodels.var", order=2)
LINE = tsplug.model("tslm", season=False)


class Centred(type(AR2)):
    """Its fitted values draw on the whole history, as a smoother's do."""

    def one_step(self, state, history):
        return tsplug.OneStep(np.full(len(history), history.y.mean()))


WRAPPERS = [
    *(Transformed(AR2, each) for each in (Detrend(2), Difference(), Difference(12), BoxCox(), MinMax(-1, 1))),
    Transformed(AR2, ["log", Difference("season"), "difference", "standardize"]),
    OnResiduals(LINE, AR2),
    OnResiduals(AR2, "snaive"),
    Transformed(OnResiduals("snaive", AR2), "log"),
]
every_wrapper = pytest.mark.parametrize("model", WRAPPERS, ids=lambda model: model.text)


def with_gaps(y):
    y = y.astype(float)
    y.iloc[[40, 125, 126, 137]] = np.nan
    return y


def table(fit, h=14, **options):
    return fit.forecast(h, **options).to_frame().to_numpy()


@pytest.mark.parametrize("model", [*WRAPPERS, OnResiduals(Centred(order=1), AR2)], ids=lambda model: model.text)
@pytest.mark.parametrize("refit", [True, False])
def test_later_data_change_nothing_that_was_fitted_or_forecast_before_them(model, refit):
    changed = AIR.copy()
    changed.iloc[124:] *= np.linspace(3, 9, 20)
    before, after = (tsplug.backtest(model, y, h=4, initial=120, refit=refit).forecasts for y in (AIR, changed))
    unaffected = before["origin"] <= AIR.index[123]
    columns = ["mean", "lower_95", "upper_95"]
    assert unaffected.sum() == 5 * 4
    assert_allclose(before.loc[unaffected, columns], after.loc[unaffected, columns], rtol=1e-12, equal_nan=False)
    assert not np.allclose(before.loc[~unaffected, "mean"], after.loc[~unaffected, "mean"])


def test_a_new_history_changes_no_scaler_or_trend():
    fit = Transformed("naive", ["box_cox", "detrend", "standardize", "min_max"]).fit(AIR.iloc[:120])
    learned = fit.state.learned.copy()
    applied = fit.apply(AIR * np.where(np.arange(144) < 120, 1, 50))
    assert applied.transforms == fit.transforms
    assert np.array_equal(applied.state.learned, learned)
    assert_allclose(applied.fitted.iloc[:120], fit.fitted)
    assert fit.transforms != fit.model.fit(AIR).transforms


@every_wrapper
def test_each_fold_is_a_fresh_fit(model):
    result = tsplug.backtest(model, AIR, h=3, initial=135, step=3)
    means = result.forecasts["mean"].to_numpy().reshape(-1, 3)
    assert_allclose(means[:3], [model.fit(AIR.iloc[:rows]).forecast(3).mean for rows in (135, 138, 141)])


@every_wrapper
@pytest.mark.parametrize("y", [AIR, with_gaps(AIR)], ids=["whole", "gaps"])
def test_forecasts_from_many_origins_are_those_of_apply(model, y):
    fit = model.fit(y.iloc[:100])
    origins = range(120, 144, 3)
    batch = fit.trained.predict_origins(fit.apply(y).history, origins, 14, (95,))
    for row, origin in enumerate(origins):
        single = table(fit.apply(y.iloc[:origin]), level=95)
        assert np.isfinite(single).all()
        assert_allclose(np.hstack([batch.mean[row], batch.lower[0, row], batch.upper[0, row]]), single, rtol=1e-9)


@every_wrapper
def test_fitted_values_are_one_step_forecasts(model):
    fit = model.fit(AIR)
    assert fit.fitted.iloc[100] == pytest.approx(fit.apply(AIR.iloc[:100]).forecast(1).mean.iloc[0])


@every_wrapper
def test_a_history_that_starts_later_keeps_its_place_in_time(model):
    fit = model.fit(AIR)
    assert_allclose(table(fit.apply(AIR.iloc[50:])), table(fit))


@every_wrapper
def test_save_and_load_change_nothing(model, tmp_path):
    fit = model.fit(with_gaps(AIR))
    fit.save(tmp_path / "fit.tsplug")
    loaded = tsplug.load(tmp_path / "fit.tsplug")
    assert loaded.model == model
    assert str(loaded) == str(fit)
    assert np.array_equal(table(loaded), table(fit))


@pytest.mark.parametrize("model", [WRAPPERS[0], WRAPPERS[5], WRAPPERS[7]], ids=lambda model: model.text)
def test_conformance(model):
    tsplug.testing.check_forecaster(model)


@pytest.mark.parametrize("transform", [Standardize(), Standardize(scale=False), MinMax(2, 5), Detrend(0)], ids=repr)
def test_scaling_is_invisible_to_a_linear_model(transform):
    plain, wrapped = AR2.fit(AIR), Transformed(AR2, transform).fit(AIR)
    assert_allclose(table(wrapped), table(plain))
    assert_allclose(wrapped.forecast(5).se, plain.forecast(5).se)
    assert_allclose([wrapped.fitted, wrapped.residuals], [plain.fitted, plain.residuals], atol=1e-9)


def test_residuals_stay_on_the_log_scale():
    fit = Transformed("naive", ["log", "standardize"]).fit(AIR)
    assert_allclose(fit.residuals, np.log(AIR).diff(), atol=1e-12)
    assert fit.label == "Naive method after log, standardize"
    assert fit.forecast(2).se is None


@pytest.mark.parametrize("lag", [1, 12])
def test_a_gap_at_the_end_is_forecast_across(lag):
    fit = Transformed(tsplug.model("statsmodels.autoreg", order=0 if lag > 1 else 2), Difference(lag)).fit(AIR)
    ended = AIR.mask(np.arange(144) >= 141)
    assert_allclose(table(fit.apply(ended), 14), table(fit.apply(AIR.iloc[:141]), 17)[3:])


def test_a_model_without_intervals_gets_conformal_ones():
    forecast = Transformed(registered(Ar1()), ["log", "difference"]).fit(AIR).forecast(3)
    assert (forecast.lower[80] < forecast.mean).all()
    assert (forecast.mean < forecast.upper[80]).all()


def test_differences_of_several_series_have_the_intervals_of_the_var_in_levels():
    y = tsplug.dataset("Seatbelts")[["front", "rear"]]
    fit = Transformed(VAR, "difference").fit(y)
    first, second = fit.ar
    companion = np.vstack([np.hstack([np.eye(2) + first, second - first, -second]), np.eye(4, 6)])
    psi = np.array([np.linalg.matrix_power(companion, step)[:2, :2] for step in range(8)])
    variance = np.einsum("hij,jk,hik->hi", psi, fit.covariance, psi).cumsum(axis=0)
    assert_allclose(fit.forecast(8).se, np.sqrt(variance))


def test_columns_known_only_in_the_past_are_transformed_and_not_forecast():
    y = tsplug.dataset("Seatbelts")[["front", "rear"]]
    model = tsplug.model("sklearn.linear", width=3, strategy="vector", targets=["rear"])
    wrapped = Transformed(model, "min_max").fit(y, h=4)
    assert_allclose(wrapped.forecast(4).mean, model.fit(y, h=4).forecast(4).mean)
    assert wrapped.transforms[0]["shift"] == y.min().to_dict()


def test_an_ar_on_the_residuals_of_a_regression_is_their_sum():
    xreg = tsplug.regressors.fourier(AIR, 2, h=6, past=True)
    first = LINE.fit(AIR, xreg=xreg)
    second = AR2.fit(first.residuals)
    fit = OnResiduals(LINE, AR2).fit(AIR, xreg=xreg)
    assert_allclose(table(fit, 6, xreg=xreg), table(second, 6) + first.forecast(6, xreg=xreg).mean.to_numpy()[:, None])
    assert_allclose(fit.residuals, second.residuals, atol=1e-9)
    assert fit.coef["second.ar1"] == pytest.approx(second.coef["ar1"])


@pytest.mark.parametrize(("walk", "lag"), [("naive", 1), ("snaive", 12)])
def test_the_first_stage_builds_on_the_corrections(walk, lag):
    assert_allclose(table(OnResiduals(walk, AR2).fit(AIR), 30), table(Transformed(AR2, Difference(lag)).fit(AIR), 30))


def test_regressors_go_to_the_second_stage_if_the_first_takes_none():
    x = pd.DataFrame({"x": tsplug.synthetic.noise(103)})
    y = (3 * x["x"]).cumsum().iloc[:100]
    forecast = OnResiduals("naive", LINE).fit(y, xreg=x).forecast(3, xreg=x)
    assert_allclose(forecast.mean, (3 * x["x"]).cumsum().iloc[100:])


@pytest.mark.filterwarnings("ignore:1 of 14 folds failed")
def test_a_negative_value_fails_only_the_folds_that_see_it():
    y = AIR.mask(np.arange(144) == 142, -1)
    result = tsplug.backtest(Transformed("naive", "log"), y, h=3, initial=130, refit=False)
    assert set(result.failures["origin"]) <= {AIR.index[142]}
    assert result.forecasts["mean"].notna().sum() >= 12 * 3


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Transformed("naive", "detrnd"), "Did you mean 'detrend'"),
        (lambda: Transformed("naive", Detrend), "a name or an object"),
        (lambda: Transformed("naive", []), "number of transforms"),
        (lambda: Transformed(Detrend(), "log"), "must be a description or a name"),
        (lambda: Transformed("naive", "log").fit([1, 0, 2]), "needs positive values"),
        (lambda: Transformed("naive", Detrend(3)).fit([1, 2, 3]), "needs 4 values"),
        (lambda: Transformed("naive", Difference(12)).fit([1, 2, 3]), "no two values 12 steps apart"),
        (lambda: Transformed("naive", Difference("season")).fit([1, 2, 3]), "needs a season"),
        (lambda: Transformed("naive", "log").fit(AIR, xreg=AIR), "takes no regressors"),
        (lambda: OnResiduals("snaive", "mean").fit(AIR.iloc[:12]), "too short"),
        (lambda: Difference(0), "lag must be"),
        (lambda: BoxCox(None), "a number or 'auto'"),
        (lambda: MinMax(1, 1), "low must be below high"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_residuals_in_hindsight_are_noticed_in_every_series_of_a_batch():
    fit = OnResiduals(Centred(order=1), AR2).fit(AIR)
    values = np.stack([np.full((144, 1), 300.0), fit.history.values])  # a constant hides the hindsight
    panel = Panel.of_copies(fit.history, values, fit.history.xreg)
    batch = tsplug.Batch(panel, np.array([0, 1, 1]), np.zeros(3, np.intp), np.array([144, 100, 130]))
    alone = [fit.trained.predict(history, batch.future(0, 3)).mean for history in batch]
    assert_allclose(fit.trained.predict_batch(batch, 3).mean, alone)
