import pickle
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

import tsplug
from toys import Ar1, Average, Spy
from tsplug import FitError, InputError

RAMP = np.arange(1.0, 21)  # each value is its row's number, so a Spy records which rows it trained on
WALK = 50 + np.random.default_rng(0).normal(size=120).cumsum()


@pytest.mark.parametrize(
    ("options", "trainings", "origins"),
    [
        ({"initial": 17}, [(1, 17), (1, 18), (1, 19)], [17, 18, 19]),
        ({"initial": 17, "window": "sliding"}, [(1, 17), (2, 18), (3, 19)], [17, 18, 19]),
        ({"initial": 18, "window": 5}, [(14, 18), (15, 19)], [18, 19]),
        ({"window": 18}, [(1, 18), (2, 19)], [18, 19]),
        ({"initial": 10, "step": 4}, [(1, 10), (1, 14), (1, 18)], [10, 14, 18]),
        ({"initial": 15, "refit": 2}, [(1, 15), (1, 17), (1, 19)], [15, 16, 17, 18, 19]),
        ({"initial": 17, "refit": False}, [(1, 17)], [17, 18, 19]),
        ({"initial": 17, "refit": "never"}, [(1, 17)], [17, 18, 19]),
        ({"folds": 2, "step": 3}, [(1, 15), (1, 18)], [15, 18]),
        ({"step": 5}, [(1, 10), (1, 15)], [10, 15]),
    ],
)
def test_each_fold_trains_on_its_own_rows(options, trainings, origins):
    spy = Spy([])
    result = tsplug.backtest(spy, RAMP, h=2, **options)
    assert spy.trainings == trainings
    assert result.errors.index.tolist() == [origin - 1 for origin in origins]
    expected = [[1, 2 if origin < 19 else np.nan] for origin in origins]
    np.testing.assert_array_equal(result.errors, expected)


MODELS = {
    "arima": tsplug.model("arima", order=(1, 1, 0), box_cox="auto"),
    "ets": tsplug.model("ses"),
    "drift": tsplug.model("drift"),
    "stranger": Ar1(),
    "transformed": tsplug.Transformed(Ar1(), ["log", "detrend", "min_max"]),
    "windowed": tsplug.model("sklearn.linear", width=3),
}


@pytest.mark.parametrize("refit", [True, 3, False])
@pytest.mark.parametrize("name", MODELS)
def test_nothing_after_an_origin_changes_its_forecasts_or_intervals(name, refit):
    changed = np.where(np.arange(120) < 114, WALK, 2 * WALK)
    results = [tsplug.backtest(MODELS[name], y, h=3, initial=110, refit=refit).forecasts for y in (WALK, changed)]
    before, after = (table[table["origin"] < 114].drop(columns="actual") for table in results)
    assert len(before) == 15 and before.notna().all(axis=None)
    pd.testing.assert_frame_equal(before, after, rtol=1e-12)


@pytest.mark.parametrize("name", MODELS)
def test_a_fold_is_a_fit_or_an_apply(name):
    model, columns = MODELS[name], ["mean", "lower_80", "upper_95"]
    fit = model.fit(WALK[:110])
    for refit, origin, expected in [(True, 110, fit), (False, 115, fit.apply(WALK[:115]))]:
        table = tsplug.backtest(model, WALK, h=3, initial=110, refit=refit).forecasts
        np.testing.assert_allclose(
            table[table["origin"] == origin - 1][columns], expected.forecast(3).to_frame()[columns]
        )
    last = tsplug.backtest(model, WALK, h=1, initial=110).forecasts["mean"].iloc[-1]
    assert last == pytest.approx(model.fit(WALK[:119]).forecast(1).mean.iloc[0])


def test_without_refits_a_windowed_model_predicts_all_origins_in_one_batch():
    @dataclass
    class Last(tsplug.Learner):
        batches: list

        def predict(self, inputs):
            self.batches.append(len(inputs))
            return inputs[:, :1]

    @dataclass(frozen=True, kw_only=True)
    class Windowed(tsplug.WindowedForecaster):
        batches: list = field(default_factory=list)

        def teach(self, training, validation):
            return Last(self.batches)

    model = Windowed(width=2)
    result = tsplug.backtest(model, WALK, h=3, initial=40, refit=False, level=None)
    assert model.batches == [80] * 3  # one for each step that is fed back
    np.testing.assert_allclose(result.errors[1], np.diff(WALK)[39:])


def test_regressors_are_read_at_the_steps_that_are_forecast():
    x = np.random.default_rng(1).normal(size=20)
    result = tsplug.backtest(Average(), 3 + x, h=2, initial=10, xreg={"x": x})
    assert np.nanmax(np.abs(result.errors)) < 1e-12 and result.scores["n"].item() == 19


def test_a_baseline_that_takes_no_regressors_runs_without_them_beside_a_model_that_does():
    result = tsplug.backtest({"aided": Average(), "naive": "naive"}, RAMP, initial=10, xreg={"x": RAMP})
    assert result.scores["MAE"].to_dict() == {"aided": 0, "naive": 1}
    assert result.notes == ["naive takes no regressors, and ran without them."]
    with pytest.raises(InputError, match="takes no regressors"):
        tsplug.backtest(["naive", "drift"], RAMP, xreg={"x": RAMP})


def test_a_missing_regressor_costs_only_its_own_step():
    x = np.where(np.arange(20) == 15, np.nan, 0.0)
    with pytest.warns(UserWarning, match="2 of 10 folds failed"):
        result = tsplug.backtest(Average(), RAMP, h=2, initial=10, xreg={"x": x})
    assert result.failures["origin"].tolist() == [13, 14]
    assert result.scores["n"].item() == 17


def test_several_targets_are_scored_apart():
    frame = pd.DataFrame({"a": np.ones(20), "b": RAMP})
    result = tsplug.backtest(Average(), frame, h=2, initial=18)
    assert result.errors["b"].iloc[0].tolist() == [9.5, 10.5]
    assert result.scores["MAE"].droplevel("model").to_dict() == {"a": 0, "b": 10}
    assert result.forecasts["target"].tolist() == ["a", "b"] * 3


def test_times_label_origins_and_forecasts_across_a_gap():
    y = pd.Series(RAMP, pd.date_range("2020-01-31", periods=20, freq="ME")).drop("2021-07-31")
    result = tsplug.backtest("naive", y, h=2, initial=18)
    assert result.errors.index.strftime("%F").tolist() == ["2021-06-30", "2021-07-31"]
    assert result.forecasts["time"].dt.strftime("%F").tolist() == ["2021-07-31", "2021-08-31", "2021-08-31"]
    assert result.scores["n"].item() == 2 and "no row" in result.notes[0]
    assert len(result.y) == 20


def test_a_failed_fold_is_reported_and_all_models_are_scored_without_it():
    with pytest.warns(UserWarning, match="1 of 10 folds failed.*bad luck"):
        result = tsplug.backtest({"flaky": Spy([], (17,)), "sound": "naive"}, RAMP**2, initial=15, level=None)
    assert result.failures.to_numpy().tolist() == [["flaky", 16, "ZeroDivisionError: bad luck"]]
    assert result.scores[["n", "failed"]].to_numpy().tolist() == [[4, 1], [4, 0]]
    assert result.scores["MAE"].nunique() == 1
    assert "bad luck" in repr(result)


def test_a_model_that_always_fails_does_not_blank_the_others():
    with pytest.warns(UserWarning, match="5 of 10 folds failed"):
        board = tsplug.backtest({"bad": Spy([], range(20)), "sound": "naive"}, RAMP, initial=15).leaderboard()
    assert board["n"].to_dict() == {"sound": 5, "bad": 0} and board.index[0] == "sound"


@pytest.mark.parametrize(
    ("model", "fault", "reason"),
    [
        (Ar1(), np.nan, "takes no missing values"),
        (Ar1(box_cox=0), 0, "needs positive values"),
        (tsplug.Transformed(Ar1(), ["log"]), 0, "positive"),
    ],
)
def test_without_refits_a_later_fault_costs_only_the_folds_that_see_it(model, fault, reason):
    with pytest.warns(UserWarning, match=reason):
        result = tsplug.backtest(model, np.where(RAMP == 18, fault, RAMP), initial=12, refit=False)
    assert result.failures["origin"].tolist() == [17, 18]


def test_a_fold_with_nothing_but_gaps_never_reaches_the_model():
    with pytest.warns(UserWarning, match="only missing values in the 4 rows"):
        result = tsplug.backtest(Average(), np.where(RAMP < 6, np.nan, RAMP), initial=4)
    assert result.failures["origin"].tolist() == [3, 4]


def test_when_every_fold_fails_the_cause_is_raised():
    with pytest.raises(FitError, match=r"Every fold failed.*bad luck"):
        tsplug.backtest(Spy([], range(20)), RAMP)


def test_steps_that_no_origin_reaches_are_not_forecast():
    far, near = (tsplug.backtest("drift", RAMP**2, h=h, initial=15) for h in (10**6, 5))
    pd.testing.assert_frame_equal(far.errors, near.errors)
    assert far.notes == ["The data end 5 steps after the first origin, so h is 5, not 1,000,000."] and not near.notes
    assert tsplug.backtest_many("drift", {"a": RAMP, "b": RAMP[:17]}, h=10**6, initial=15).h == 5


def test_a_result_survives_pickle():
    result = tsplug.backtest(Ar1(), WALK, h=2, initial=110)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).scores, result.scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"initial": 20}, "too short.*Lower initial"),
        ({"initial": 0}, "initial must be a whole number"),
        ({"folds": 20}, "too short.*fewer folds"),
        ({"folds": 2, "initial": 5}, "Give one of them"),
        ({"h": 0}, "horizon"),
        ({"step": -1}, "step must be"),
        ({"window": "slide"}, "Did you mean 'sliding'"),
        ({"refit": "sometimes"}, "always, never"),
        ({"level": 100}, "level must"),
        ({"n_jobs": 0}, "n_jobs cannot be 0"),
        ({"model": []}, "no model"),
        ({"model": ["naive", "naive"]}, "listed twice"),
        ({"model": 3}, "must be a description or a name"),
        ({"y": np.ones(20_000), "initial": 1, "h": 1_000_000}, "pass the limit"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tsplug.backtest(**{"model": "naive", "y": RAMP, **options})
