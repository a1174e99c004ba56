"""A model that learns from all the series at once never sees any of them past a cut-off."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tsplug
from toys import long_table, registered
from tsplug import Abilities, Forecaster

SALES = long_table(6)  # from January to June 2015, until December 2019 to October 2020


@dataclass(frozen=True)
class Shrunk(Forecaster):
    """Halfway from the last value to the mean of all series. It records the last time of each training."""

    abilities = Abilities(pooled=True, regressors=True)
    ends: list = field(default_factory=list)

    def learn(self, history):
        return history.y.mean()

    def learn_many(self, histories):
        self.ends.append(f"{max(each.times[-1] for each in histories):%Y-%m}")
        return np.concatenate([each.y for each in histories]).mean()

    def predict(self, state, history, future):
        return (state + history.y[-1]) / 2 + future.xreg.sum(axis=1)


@dataclass(frozen=True)
class Last(Shrunk):
    def predict(self, state, history, future):
        return np.full(future.h, history.y[-1])


@pytest.mark.parametrize(
    "options",
    [
        {"folds": 3, "step": 6},
        {"initial": 50, "step": 4},
        {"initial": "2019-02", "step": 3, "refit": 2},
        {"initial": "2019-02", "refit": False, "window": 48},
        {"cutoffs": ["2019-03", "2019-08", "2020-03"], "window": "sliding"},
    ],
)
def test_changing_any_series_after_a_cut_off_changes_no_forecast_or_interval_from_it(options):
    changed = SALES.assign(y=SALES["y"] + 50 * (SALES["ds"] > "2019-08-01"))
    results = [tsplug.backtest_many(Shrunk(), each, 2, level=80, **options).forecasts for each in (SALES, changed)]
    before, after = (table[table["origin"] <= "2019-08-01"].drop(columns="actual") for table in results)
    assert before["unique_id"].nunique() == 6 and before.notna().all(axis=None)
    assert_frame_equal(before, after, check_exact=True)
    assert not results[0]["mean"].equals(results[1]["mean"])


def test_a_fold_is_the_forecast_of_the_table_cut_at_its_time():
    model = Shrunk()
    result = tsplug.backtest_many({"pooled": model, "naive": "naive"}, SALES, 2, folds=2, step=12, level=80)
    assert model.ends == ["2019-08", "2020-08"]
    fold = result.forecasts.query("model == 'pooled' and origin < '2020-01-01'")
    cut = tsplug.forecast_many(Shrunk(), SALES[SALES["ds"] <= "2019-08-01"], 2, level=80).forecasts
    np.testing.assert_allclose(fold[["mean", "lower_80"]], cut[["mean", "lower_80"]])
    assert result.scores["n"].nunique() == 1


def test_one_training_and_one_calibration_serve_all_series_and_new_ones(tmp_path):
    model = registered(Shrunk())
    fits = tsplug.fit_many(model, SALES)
    result = fits.forecast(2, level=80)
    assert len(model.ends) == 2 and model.ends[1] < "2018" and result.forecasts.notna().all(axis=None)
    np.testing.assert_allclose(result["s2"], fits["s2"].forecast(2, level=80).to_frame())
    np.testing.assert_allclose(result.total().iloc[2, 1:].tolist(), result.fit("s2").forecast(2, level=80).total())
    fits.save(tmp_path / "fits")
    loaded = tsplug.load(tmp_path / "fits")
    assert_frame_equal(loaded.forecast(2, level=80).forecasts, result.forecasts)
    later = loaded.update(pd.DataFrame({"unique_id": ["new"], "ds": ["2020-10-01"], "y": 0.0}))
    assert later.forecast(1)["new"]["mean"].to_dict() == {pd.Timestamp("2020-11-01"): SALES["y"].mean() / 2}
    assert len(later.model.ends) == 2


def test_a_new_series_has_intervals_that_cover_at_its_own_size(tmp_path):
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=201)
    sizes = np.exp(random.normal(3, 2, 240))
    wide = pd.DataFrame(sizes * (1 + 0.1 * random.normal(size=(201, 240))), days)
    wide.iloc[:197, 40:] = np.nan
    fits = tsplug.fit_many(registered(Last()), wide.iloc[:-1])
    table = fits.forecast(1).forecasts.iloc[40:]
    inside = wide.iloc[-1, 40:].between(table["lower_80"], table["upper_80"])
    assert 0.72 < inside.mean() < 0.88
    fits.save(tmp_path / "fits")
    np.testing.assert_allclose(tsplug.load(tmp_path / "fits")[239].forecast(1).to_frame(), table.iloc[-1:, 2:])


def test_a_level_that_the_training_never_saw_costs_only_its_series():
    frame = SALES.assign(offer=np.where(SALES.index % 2, "none", "flyer"))
    later = frame.groupby("unique_id").cumcount(ascending=False) == 0
    future = frame[later].drop(columns="y").assign(offer=["gift"] + ["none"] * 5)
    with pytest.warns(UserWarning, match="1 of 6 series failed.*new level 'gift'"):
        tsplug.forecast_many(Shrunk(), frame[~later], future=future, level=None)
