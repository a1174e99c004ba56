"""Lags, rolling means, the calendar, and one training over many series."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError
from tsplug.testing import check_forecaster

WEEK = np.array([3.0, 1, 4, 1, 5, 9, 2])
DAYS = pd.date_range("2024-01-01", periods=400)


@dataclass(frozen=True, kw_only=True)
class Spy(tsplug.WindowedForecaster):
    validation: float = 0
    lessons: list = field(default_factory=list)

    @property
    def held_out(self):
        return self.validation

    def teach(self, training, validation) -> tsplug.LinearLearner:
        self.lessons.append((training, validation))
        return tsplug.LinearLearner(np.zeros((training.input_cells.size, training.layout.target_cells.size)), None)


def linear(**options):
    return tsplug.model("sklearn.linear", **options)


def table(series, times=DAYS):
    """All the series end at the last of `times`."""
    return pd.concat(pd.DataFrame({"unique_id": k, "ds": times[-len(y) :], "y": y}) for k, y in series.items())


def walks(*lengths):
    random = np.random.default_rng(0)
    return {f"s{k}": 10.0**k * (50 + random.normal(size=rows).cumsum()) for k, rows in enumerate(lengths)}


def means(model, frame, h=3, **options):
    result = tsplug.forecast_many(model, frame, h=h, level=None, n_jobs=1, **options)
    assert result.failures.empty
    return {name: result[name]["mean"].to_numpy() for name in result}


def test_features_are_those_that_pandas_makes():
    y = pd.Series(walks(60)["s0"], DAYS[:60])
    Spy(lags=[7, 1], rolling_means=[3, 10], calendar="weekday", scale=False, lessons=(lessons := [])).fit(y)
    weekdays = [y.index.to_series().dt.day_of_week == day for day in range(1, 7)]
    rolled = [y.shift().rolling(width, min_periods=1).mean() for width in (3, 10)]
    expected = np.column_stack([y.shift(1), y.shift(7), *weekdays, *rolled])[7:]
    np.testing.assert_allclose(lessons[0][0].inputs, expected)


@pytest.mark.parametrize("pooled", [False, True])
def test_recursion_feeds_forecasts_to_lags_and_means(pooled):
    y = list(np.random.default_rng(1).normal(size=9))
    for day in DAYS[9:66]:
        y.append(2 + 0.5 * y[-1] - 0.7 * y[-5] + 0.6 * np.mean(y[-3:]) + 3 * (day.day_of_week == 5))
    model = linear(lags=[1, 5], rolling_means=[3], calendar="weekday", pooled=pooled)
    fit = model.fit(pd.Series(y[4:54], DAYS[4:54]))
    np.testing.assert_allclose(fit.forecast(12, level=None).mean, y[54:], rtol=1e-7)
    assert [fit.coef[name] for name in ("ar1", "ar5", "y.mean3.l1")] == pytest.approx([0.5, -0.7, 0.6])


def test_a_large_table_gives_the_same_windows(monkeypatch):
    Spy(lags=[1, 7], rolling_means=[3], lessons=(lessons := [])).fit(walks(60)["s0"])
    samples = lessons[0][0]
    expected = samples.inputs[::2]
    monkeypatch.setattr("tsplug.windows.samples.VALUES_WORTH_A_KERNEL", 0)
    np.testing.assert_array_equal(samples.inputs_of(slice(None, None, 2), float), expected)


def test_no_window_spans_two_series_and_each_has_its_own_scale():
    series = walks(30, 4, 20)
    means(Spy(lags=[1, 5], pooled=True, validation=0.2, lessons=(lessons := [])), table(series))
    scaled = [(y - y.mean()) / y.std() for y in (series["s0"], series["s2"])]
    rows = [np.column_stack([y[4:-1], y[:-5], y[5:]]) for y in scaled]
    for samples, expected in zip(lessons[0], ([rows[0][:20], rows[1][:12]], [rows[0][20:], rows[1][12:]]), strict=True):
        np.testing.assert_allclose(np.c_[samples.inputs, samples.targets[:, 0]], np.vstack(expected))
    assert lessons[0][0].table.shape == (54, 1)
    np.testing.assert_allclose(lessons[0][0].spreads, np.repeat([series["s0"].std(), series["s2"].std()], [20, 12]))


@pytest.mark.parametrize("strategy", ["recursive", "vector", "direct"])
def test_the_units_of_one_series_change_nothing_else(strategy):
    series, model = walks(80, 60, 3), linear(width=4, rolling_means=[7], pooled=True, strategy=strategy)
    before, after = means(model, table(series)), means(model, table(series | {"s1": series["s1"] * 1e200}))
    for name in series:
        np.testing.assert_allclose(after[name], before[name] * (1e200 if name == "s1" else 1), rtol=1e-8)


@pytest.mark.parametrize("transforms", [None, "detrend", ["log", "difference"]])
def test_rows_after_a_cut_off_change_no_forecast_from_it(transforms):
    model, frame = linear(lags=[1, 7], rolling_means=[5], pooled=True), table(walks(150, 120, 33))
    model = tsplug.Transformed(model, transforms) if transforms else model
    altered = frame.assign(y=frame["y"] * np.where(frame["ds"] > DAYS[-31], 5, 1))
    one, other = (
        tsplug.backtest_many(model, each, h=4, cutoffs=[DAYS[-31]], level=80, n_jobs=1).forecasts
        for each in (frame, altered)
    )
    assert len(one) == 12
    pd.testing.assert_frame_equal(*(each[["mean", "lower_80", "upper_80"]] for each in (one, other)))
    assert one["lower_80"].notna().all()


def test_short_constant_and_gappy_series_get_forecasts():
    weeks = np.tile(WEEK, 20)
    gappy = np.r_[weeks[:-3], np.nan, weeks[-2:]]
    series = {"long": weeks, "week": 10 * WEEK, "day": [4.0], "zeros": np.zeros(30), "gappy": gappy}
    made = means(linear(lags=[14], pooled=True), table(series), h=14)
    np.testing.assert_allclose(made["week"], np.tile(10 * WEEK, 2), rtol=0.02)
    np.testing.assert_allclose(made["gappy"], np.tile(WEEK, 2), rtol=0.02)
    assert (made["day"] == 4).all() and (made["zeros"] == 0).all()


def test_a_new_series_scales_itself_after_saving(tmp_path):
    model = linear(lags=[7], rolling_means=[7], pooled=True)
    tsplug.fit_many(model, table({"a": np.tile(WEEK, 30), "b": np.tile(WEEK, 20) * 3})).save(tmp_path / "fits")
    fits = tsplug.load(tmp_path / "fits").update(table({"new": 100 + np.tile(WEEK[::-1], 2) * 50}))
    np.testing.assert_allclose(fits.forecast(7)["new"]["mean"], 100 + WEEK[::-1] * 50)


@pytest.mark.parametrize("kinds", [(0.0, 1.0), ("plain", "eager")])
def test_a_regressor_may_be_constant_within_a_series(kinds):
    frame = table({k: np.tile([1.0, 2, 3] if k % 2 else [1.0, 3, 2], 15) for k in range(4)})
    frame["kind"] = np.array(kinds)[frame["unique_id"] % 2]
    future = frame.groupby("unique_id").tail(3).assign(ds=lambda rows: rows["ds"] + pd.Timedelta(days=3))
    made = means(tsplug.model("sklearn.knn", width=1, pooled=True), frame, future=future.drop(columns="y"))
    np.testing.assert_allclose([made[0], made[1]], [[1, 3, 2], [1, 2, 3]])


@pytest.mark.parametrize(
    ("times", "cycle", "position"),
    [
        (pd.date_range("2024-03-20", "2024-04-01 12:00", freq="h", tz="Europe/Paris"), "hour", "hour"),
        (pd.date_range("2024-10-15", "2024-10-28 12:00", freq="h", tz="Europe/Paris"), "hour", "hour"),
        (
            pd.bdate_range("2024-09-02", "2025-02-10", freq="C", holidays=["2024-12-25", "2025-01-01"]),
            "weekday",
            "day_of_week",
        ),
    ],
)
@pytest.mark.parametrize("features", ["lags", "calendar"])
def test_pooled_seasons_keep_to_the_local_clock_and_the_weekday(times, cycle, position, features):
    y = pd.Series(1.0 + getattr(times, position) ** 2, times)
    wide, options = pd.DataFrame({"a": y, "b": 7 * y + 2}), {"width": 0, "calendar": cycle}
    model = linear(pooled=True, **({"lags": [24 if cycle == "hour" else 5]} if features == "lags" else options))
    for rows in (len(y) - 40, len(y) - 10):  # the break lies ahead, then behind
        made = means(model, wide.iloc[:rows], h=len(y) - rows)
        np.testing.assert_allclose(made["b"], wide["b"].iloc[rows:], atol=0.02 * wide["b"].std())


def test_each_series_has_its_own_transform():
    steps = np.arange(77)
    series = {k: slope * steps + np.tile([1.0, -2, 1, 0, 1, -2, 1], 11) for k, slope in enumerate((2, -5))}
    frame = table({k: y[:70] for k, y in series.items()})
    made = means(tsplug.Transformed(linear(lags=[7], pooled=True), "detrend"), frame, h=7)
    np.testing.assert_allclose([made[0], made[1]], [series[0][70:], series[1][70:]])


def test_a_series_of_another_frequency_is_not_pooled():
    daily, monthly = (
        table(walks(60, 50)),
        table({"monthly": np.arange(40.0)}, pd.date_range("2020", periods=40, freq="MS")),
    )
    with pytest.warns(match="has the frequency 12"):
        result = tsplug.forecast_many(linear(pooled=True), pd.concat([daily, monthly]), h=3, level=None)
    np.testing.assert_allclose(result["s0"]["mean"], means(linear(pooled=True), daily)["s0"])


def test_a_series_that_a_transform_refuses_fails_alone():
    frame, model = table(walks(40, 40) | {"zero": np.zeros(40)}), tsplug.Transformed(linear(pooled=True), "log")
    with pytest.warns(match="1 of 3 series failed"):
        result = tsplug.forecast_many(model, frame, h=2, level=None)
    assert result.failures["unique_id"].tolist() == ["zero"]
    assert "pooled over 2 series" in result.fit("s0").label


@pytest.mark.parametrize("transforms", [None, ["log", "difference"], ["box_cox", "detrend"]])
def test_a_pooled_model_conforms(transforms):
    model = linear(pooled=True, lags=[1, 2, 12], rolling_means=[3], calendar="auto")
    check_forecaster(tsplug.Transformed(model, transforms) if transforms else model)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linear(lags=7), "a list"),
        (lambda: linear(lags=[0]), "Each of lags"),
        (lambda: linear(lags=[1, 1]), "different"),
        (lambda: linear(lags=[1], width=3), "Leave out width"),
        (lambda: linear(rolling_means=[3], width=0), "no rolling_means"),
        (lambda: linear(calendar=["wekday"]), "weekday"),
        (lambda: linear(calendar="hour").fit(np.arange(30.0)), "has none"),
        (lambda: means(linear(lags=[50], pooled=True), table(walks(30, 20))), "longest series is too short"),
        (lambda: tsplug.OnResiduals("naive", linear(pooled=True)), "no pooled model"),
        (lambda: tsplug.model("keras.feedback_lstm", lags=[1, 2]), "no lags"),
    ],
)
def test_misuse_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_window_takes_lags():
    inputs, targets = tsplug.Window(5, lags=[1, 2, 5]).make(np.arange(8.0))
    assert inputs[-1, :, 0].tolist() == [2, 5, 6] and targets[-1, 0, 0] == 7


@pytest.mark.parametrize("kinds", [(0.0, 1.0), ("plain", "eager")])
@pytest.mark.parametrize("xreg", [["kind"], ["price", "kind"]])
def test_a_constant_regressor_needs_no_future(kinds, xreg):
    frame = table(walks(40, 30, 20)).assign(price=lambda rows: rows["ds"].dt.day)
    frame["kind"] = np.array(kinds)[(frame["unique_id"] == "s1").astype(int)]
    past, whole = frame[frame["ds"] < DAYS[-3]], frame.loc[frame["ds"] >= DAYS[-3], ["unique_id", "ds", *xreg]]
    model, future = linear(pooled=True), whole.drop(columns="kind") if "price" in xreg else None
    expected = tsplug.forecast_many(model, past, future=whole, level=None).forecasts
    at_once = tsplug.forecast_many(model, past, h=3, xreg=xreg, future=future, level=None)
    kept = tsplug.fit_many(model, past, xreg=xreg).forecast(3, future=future, level=None)
    for result in (at_once, kept):
        pd.testing.assert_frame_equal(result.forecasts, expected)
