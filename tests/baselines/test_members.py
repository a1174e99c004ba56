"""`best`, and what it and `combination` do when a member fails."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug import model

AIR = tsplug.dataset("AirPassengers")
WALKS = ["naive", "drift", "snaive"]
LOGGED = model("drift", box_cox=0)


@dataclass(frozen=True)
class Broken(tsplug.Forecaster):
    stage: str = "learn"
    abilities = tsplug.Abilities(intervals=True)

    def learn(self, history):
        if self.stage == "learn":
            raise ZeroDivisionError("no luck")

    def predict(self, state, history, future):
        return np.full(future.h, np.nan)


@pytest.mark.parametrize("by", ["RMSE", "MAE"])
def test_best_picks_the_winner_of_the_backtest_and_is_that_model(by):
    fit = model("best", models=WALKS, h=12, by=by).fit(AIR)
    board = tsplug.backtest(WALKS, AIR, 12, folds=3, step=12).leaderboard(by)[by]
    assert fit.picked == board.index[0] == "snaive"
    assert fit.scores == pytest.approx(board.to_dict())
    assert fit.notes == [f"Picked snaive, by the {by} of its backtest."]
    ours, own = fit.forecast(12), model("snaive").fit(AIR).forecast(12)
    assert_allclose(ours.to_frame(), own.to_frame())
    assert_allclose(ours.total(), own.total())


def test_each_series_gets_its_own_winner():
    steps = np.arange(48)
    table = pd.DataFrame(
        {"rising": 3.0 * steps, "seasonal": steps % 12}, pd.period_range("2020-01", periods=48, freq="M")
    )
    result = tsplug.forecast_many(model("best", models=WALKS), table, 2)
    assert [note.split(",")[0] for note in result.notes["note"]] == ["Picked drift", "Picked snaive"]
    assert_allclose(result.forecasts["mean"], [144, 147, 0, 1])


def test_winners_that_differ_only_in_a_parameter_are_counted_apart():
    steps, widths = np.arange(48), [model("window_mean", width=width) for width in (1, 6)]
    result = tsplug.forecast_many(model("best", models=widths), pd.DataFrame({"a": steps, "b": steps % 2}), 1)
    assert [note.split(",")[0] for note in result.grouped_notes] == [
        "a: Picked window_mean(width=1)",
        "b: Picked window_mean(width=6)",
    ]


@pytest.mark.parametrize("name", ["best", "combination"])
@pytest.mark.parametrize("stage", ["learn", "predict"])
def test_the_others_serve_when_a_member_fails(name, stage):
    fit = model(name, models=[Broken(stage), "snaive"]).fit(AIR)
    assert_allclose(fit.forecast(12).to_frame(), model("snaive").fit(AIR).forecast(12).to_frame())
    assert ("ZeroDivisionError: no luck" if stage == "learn" else "no finite forecast") in fit.notes[-1]
    with pytest.raises(tsplug.FitError, match=f"No model of {name} is left"):
        model(name, models=[Broken(stage)]).fit(AIR)


@pytest.mark.parametrize("name", ["best", "combination"])
def test_a_member_that_fails_on_a_later_history_gives_way_with_a_warning(name):
    y = pd.Series(1.05 ** np.arange(40))
    fit, later = model(name, models=[LOGGED, "naive"]).fit(y), pd.concat([y, pd.Series([-1.0], [40])])
    with pytest.warns(UserWarning, match=r"drift\(box_cox=0.*failed"):
        assert_allclose(fit.apply(later).forecast(2).mean, -1)


@pytest.mark.parametrize("name", ["best", "combination"])
def test_gaps_need_only_one_member_that_takes_them(name):
    gappy = AIR.mask(np.arange(144) == 20)
    fit = model(name, models=[Broken(), "snaive"]).fit(gappy)
    assert "Broken takes no missing values" in fit.notes[-1]
    assert_allclose(fit.forecast(12).mean, AIR.iloc[-12:])


def test_the_weights_of_the_members_that_are_left_are_scaled_again(tmp_path):
    y = AIR - 200
    model("combination", models=["naive", LOGGED, "mean"], weights=[3, 5, 1]).fit(y).save(tmp_path / "fit.tsplug")
    fit = tsplug.load(tmp_path / "fit.tsplug")
    assert_allclose(fit.forecast(1).mean, 0.75 * y.iloc[-1] + 0.25 * y.mean())
    assert fit.notes[0].startswith("Left out of the combination, as drift(box_cox=0")


def test_the_median_is_that_of_the_forecasts_and_of_the_bounds():
    each = [model(name).fit(AIR).forecast(12).to_frame() for name in WALKS]
    assert_allclose(
        model("combination", models=WALKS, average="median").fit(AIR).forecast(12).to_frame(), np.median(each, 0)
    )
    with pytest.raises(tsplug.InputError, match="median takes no weights"):
        model("combination", average="median", weights=[1, 2])


def test_a_combination_of_pooled_models_is_pooled():
    members = [model("sklearn.linear", width=width, pooled=True) for width in (2, 3)]
    table = pd.DataFrame({"air": AIR, "backwards": AIR.to_numpy()[::-1]})
    each = [tsplug.forecast_many(member, table, 3, level=None).forecasts["mean"] for member in members]
    both = tsplug.forecast_many(model("combination", models=members), table, 3, level=None)
    assert_allclose(both.forecasts["mean"], np.mean(each, axis=0))
    for name in ("best", "combination"):
        with pytest.raises(tsplug.InputError, match="pooled"):
            model(name, models=[members[0], "ets"])


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_best_serves_a_very_short_series(rows):
    fit = model("best", models=["naive", "mean"]).fit(AIR.iloc[:rows])
    assert fit.picked == "naive"
    assert ("without a backtest" in fit.notes[0]) == (rows == 1)


@pytest.mark.parametrize(
    "description",
    [
        model("best", models=["tslm", "snaive"]),
        model("best", models=["drift", "window_mean"]),
        model("combination", models=WALKS, average="median"),
    ],
    ids=["best", "conformal", "median"],
)
def test_they_conform(description):
    tsplug.testing.check_forecaster(description)
