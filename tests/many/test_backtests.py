import numpy as np
import pandas as pd
import pytest

import tsplug
from toys import Ar1, long_table
from tsplug import InputError

SALES = long_table(4)
SERIES = {name: rows["y"] for name, rows in SALES.set_index("ds").groupby("unique_id")}
MODELS = {"seasonal": "snaive", "stranger": Ar1()}


@pytest.mark.parametrize(
    "options", [{"folds": 3, "step": 2}, {"initial": 50, "refit": False}, {"initial": 50, "window": 48, "refit": 4}]
)
def test_each_series_is_backtested_as_it_would_be_alone(options):
    result = tsplug.backtest_many(MODELS, SALES.sample(frac=1, random_state=0), h=3, **options)
    alone = {name: tsplug.backtest(MODELS, y, h=3, **options) for name, y in SERIES.items()}
    for name, each in alone.items():
        pd.testing.assert_frame_equal(result.errors.loc[name], each.errors, check_freq=False)
        by_series = result.scores_by_series.xs(name, level="unique_id")
        pd.testing.assert_frame_equal(by_series, each.scores.drop(columns="failed"))
    assert result.scores["MASE"].tolist() == pytest.approx(np.mean([b.scores["MASE"] for b in alone.values()], axis=0))
    assert len(result.forecasts) == sum(len(each.forecasts) for each in alone.values())


def test_a_short_or_bad_series_is_reported_and_costs_no_other():
    months = pd.date_range("2020-01-01", periods=2, freq="MS")
    bad = pd.DataFrame({"unique_id": ["s1 short"] * 2 + ["s2 bad"] * 2, "ds": [*months] * 2, "y": [1, 2, 3, np.inf]})
    with pytest.warns(UserWarning, match="2 series have no fold"):
        result = tsplug.backtest_many("naive", pd.concat([SALES, bad]), h=2, folds=2)
    short, infinite = result.failures["reason"]
    assert "too short" in short and "infinite" in infinite
    pd.testing.assert_frame_equal(result.scores, tsplug.backtest_many("naive", SALES, h=2, folds=2).scores)


def test_a_series_of_zeros_does_not_swamp_the_percentage_errors():
    spike = SERIES["s0"].reset_index().assign(unique_id="zeros", y=lambda rows: 1.0 * (rows.index == 3))
    scores = [tsplug.backtest_many("mean", each, folds=2).scores for each in (SALES, pd.concat([SALES, spike]))]
    assert scores[0]["MAPE"].item() == pytest.approx(scores[1]["MAPE"].item())


def test_a_score_says_how_many_series_it_counts_and_counts_the_same_for_every_model():
    wide = pd.DataFrame({"a": [1.0, 2, 4, 7], "b": [3.0, 2, 4, 5], "stopped": [3.0, 1, 0, 0]})
    result = tsplug.backtest_many(["naive", "mean"], wide, initial=2, level=None)
    assert result.series_counted[["MAE", "MAPE"]].to_numpy().tolist() == [[3, 2]] * 2
    assert "Of 3 series, they count 2 for MPE, MAPE" in result.notes[-1]
    # Here only the mean's percentage errors are infinite: the naive forecast of the one zero is exact.
    wide["stopped"] = [3.0, 0, 0, 9]
    scores = [tsplug.backtest_many(["naive", "mean"], each, initial=2).scores for each in (wide, wide[["a", "b"]])]
    assert scores[0]["MAPE"].tolist() == scores[1]["MAPE"].tolist()


@pytest.mark.parametrize("name", ["model", "origin", "horizon", "time"])
def test_an_id_is_never_overwritten_by_a_column_of_the_result(name):
    with pytest.raises(InputError, match=f"'{name}' has the name of a column of the result"):
        tsplug.backtest_many("naive", SALES.rename(columns={"unique_id": name}), id=name)


def test_what_needs_one_series_or_one_fold_is_refused():
    with pytest.raises(InputError, match="No series has a fold"):
        tsplug.backtest_many("naive", SALES, initial=500)
    with pytest.raises(InputError, match="on one series"):
        tsplug.backtest_many(["naive", "mean"], SALES, folds=5).diebold_mariano("naive", "mean")
