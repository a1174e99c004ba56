import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import tsplug
from toys import Average
from tsplug import InputError

NILE = tsplug.dataset("Nile")


@pytest.fixture(scope="module")
def result():
    return tsplug.backtest(["naive", "mean", "drift"], NILE, h=3, initial=60)


def by_definition(rows):
    actual, mean = rows["actual"], rows["mean"]
    errors, outside = (
        actual - mean,
        (rows["lower_80"] - actual).clip(lower=0) + (actual - rows["upper_80"]).clip(lower=0),
    )
    scale = rows["origin"].map(NILE.diff().abs().expanding().mean())
    return {
        "ME": errors.mean(),
        "MSE": (errors**2).mean(),
        "MAPE": (100 * errors / actual).abs().mean(),
        "MASE": (errors.abs() / scale).mean(),
        "R2": 1 - (errors**2).mean() / actual.var(ddof=0),
        "sMAPE": (200 * errors.abs() / (actual + mean)).mean(),
        "coverage_80": 100 * (outside == 0).mean(),
        "winkler_80": (rows["upper_80"] - rows["lower_80"] + 10 * outside).mean(),
        "pinball_0.9": np.maximum(0.9 * (actual - rows["upper_80"]), 0.1 * (rows["upper_80"] - actual)).mean(),
        "pinball_0.025": np.maximum(0.025 * (actual - rows["lower_95"]), 0.975 * (rows["lower_95"] - actual)).mean(),
        "n": len(rows),
    }


def test_scores_follow_their_definitions_overall_and_by_horizon(result):
    for keys, scores in (("model", result.scores), (["model", "horizon"], result.scores_by_horizon)):
        for key, rows in result.forecasts.groupby(keys):
            expected = by_definition(rows)
            assert scores.loc[key, list(expected)].to_dict() == pytest.approx(expected)


def test_the_crps_of_a_normal_forecast_is_its_closed_form(result):
    """Gneiting et al. (2005)."""
    rows = result.forecasts.query("model == 'drift'")
    sd = (rows["upper_95"] - rows["mean"]) / norm.ppf(0.975)
    z = (rows["actual"] - rows["mean"]) / sd
    exact = sd * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)
    assert result.scores.loc["drift", "CRPS"] == pytest.approx(exact.mean(), rel=1e-9)
    assert result.scores_by_horizon["CRPS"]["drift"].tolist() == pytest.approx(
        list(exact.groupby(rows["horizon"]).mean())
    )


def test_the_pinball_loss_is_the_mean_over_the_bounds(result):
    by_bound = result.scores[["pinball_0.025", "pinball_0.1", "pinball_0.9", "pinball_0.975"]]
    assert result.scores["pinball"].tolist() == pytest.approx(by_bound.mean(axis=1).tolist())


@pytest.mark.parametrize(("level", "tolerance"), [((80, 95), 0.02), ((20, 40, 60, 80, 95, 99), 0.002)])
def test_the_crps_of_a_lognormal_forecast_is_near_its_closed_form(level, tolerance):
    """Baran and Lerch (2015)."""
    y = np.exp(0.4 * np.random.default_rng(0).normal(size=300))
    result = tsplug.backtest(tsplug.model("mean", box_cox=0), y, initial=200, level=level)
    rows = result.forecasts
    mu, sd = np.log(rows["mean"]), np.log(rows["upper_80"] / rows["mean"]) / norm.ppf(0.9)
    z = (np.log(rows["actual"]) - mu) / sd
    tails = norm.cdf(z - sd) + norm.cdf(sd / np.sqrt(2)) - 1
    exact = rows["actual"] * (2 * norm.cdf(z) - 1) - 2 * np.exp(mu + sd**2 / 2) * tails
    assert result.scores["CRPS"].item() == pytest.approx(exact.mean(), rel=tolerance)


def test_the_crps_of_a_forecast_with_no_spread_is_its_absolute_error():
    scores = tsplug.backtest("naive", [5.0] * 10 + [5, 8, 1], h=3, folds=1).scores
    assert scores["CRPS"].item() == pytest.approx(7 / 3)


def test_one_step_scores_are_the_accuracy_of_those_forecasts(result):
    rows = result.forecasts.query("model == 'mean' and horizon == 1")
    expected = tsplug.accuracy(rows["mean"], rows["actual"]).loc["Test set", ["RMSE", "MPE", "ACF1"]]
    assert result.scores_by_horizon.loc[("mean", 1), expected.index].tolist() == pytest.approx(expected.tolist())
    assert result.scores_by_horizon.loc[("naive", 1), "Theil's U"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("by", "loss"),
    [
        ("RMSE", np.positive),
        ("CRPS", np.positive),
        ("ME", abs),
        ("R2", np.negative),
        ("coverage_80", lambda c: abs(c - 80)),
    ],
)
def test_the_leaderboard_puts_the_best_first(result, by, loss):
    board = result.leaderboard(by)
    assert loss(board[by]).is_monotonic_increasing and board[by].nunique() > 1


def test_a_backtest_compares_two_of_its_models(result):
    expected = tsplug.diebold_mariano(result.errors["naive", 2], result.errors["mean", 2], h=2)
    assert result.diebold_mariano("naive", "mean", horizon=2) == expected
    with pytest.raises(InputError, match="Did you mean 'naive'"):
        result.diebold_mariano("naiv", "mean")


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [([1, 2, 3], [1, 2], "of one length"), ([1, 2, 3], [1, 2, 3], "no variance"), ([1], [2], "more than 1 pairs")],
)
def test_diebold_mariano_refuses_what_it_cannot_test(first, second, message):
    with pytest.raises(InputError, match=message):
        tsplug.diebold_mariano(first, second)


@pytest.mark.parametrize("kind", ["horizon", "forecasts", "scores"])
def test_plots_show_every_model(result, kind):
    import matplotlib.pyplot as plt

    ax = result.plot(kind)
    labels = " ".join([*ax.get_legend_handles_labels()[1], *(each.get_text() for each in ax.get_yticklabels())])
    plt.close(ax.figure)
    assert all(name in labels for name in result.models)


def test_names_stay_text_in_html():
    assert "<b>" not in tsplug.backtest({"<b>": "naive"}, NILE)._repr_html_()


def test_accuracy_matches_actual_values_by_time():
    forecast = tsplug.model("naive").fit(NILE.iloc[:90]).forecast(5)
    assert forecast.accuracy(NILE.iloc[92:]).loc["Test set", "ME"] == pytest.approx(
        NILE.iloc[92:95].mean() - NILE.iloc[89]
    )
    with pytest.raises(InputError, match="no value in the forecast's times"):
        forecast.accuracy(NILE.iloc[:50])


def test_accuracy_has_a_row_for_each_target():
    frame = pd.DataFrame({"a": [1.0, 1, 1], "b": [1.0, 2, 3]})
    table = Average().fit(frame).forecast(1).accuracy(pd.DataFrame({"b": [5], "a": [1]}))
    assert table.loc["Test set", "MAE"].to_dict() == {"a": 0, "b": 3}
