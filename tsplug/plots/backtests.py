"""Plots that compare the models of a backtest. A model has the same colour in all of them."""

from collections.abc import Hashable
from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

from tsplug import checks
from tsplug.backtesting import Backtest
from tsplug.errors import InputError
from tsplug.many.polars import in_pandas
from tsplug.plots.canvas import ACTUAL, axes, finish, line, literal, position

if TYPE_CHECKING:
    from matplotlib.axes import Axes


LEGIBLE_STEPS = 600


def backtest_horizons(
    result: Backtest, ax: Axes | None = None, *, score: str = "RMSE", target: Hashable = None
) -> Axes:
    """A score at each step ahead, with a line for each model."""
    table = _of_target(in_pandas(result).scores_by_horizon, result, target)
    by_model = table[checks.choice("score", score, list(table.columns))].to_numpy().reshape(-1, result.h)
    ax = axes(ax)
    for place, (model, values) in enumerate(zip(result.models, by_model, strict=True)):
        marker = "o" if result.h <= 36 else None
        ax.plot(range(1, result.h + 1), values, marker=marker, markersize=4, color=f"C{place}", label=_short(model))
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set_xlabel("steps ahead")
    return finish(ax, _title(f"{score} by horizon", result, target), score)


def backtest_scores(result: Backtest, ax: Axes | None = None, *, score: str = "RMSE", target: Hashable = None) -> Axes:
    """A score as bars, with the best model at the top."""
    ranked = _of_target(in_pandas(result).leaderboard(score), result, target)[score]
    ax = axes(ax)
    colours = [f"C{result.models.index(model)}" for model in ranked.index]
    bars = ax.barh(range(len(ranked)), ranked, 0.6, color=colours, tick_label=[_short(each) for each in ranked.index])
    ax.bar_label(bars, [f"{value:,.0f}" if 1e3 <= value < 1e9 else f"{value:.4g}" for value in ranked], padding=3)
    ax.margins(x=0.18)
    ax.set(xlabel=score, ylim=(len(ranked) - 0.3, -0.7))
    return finish(ax, _title(f"{score} over all horizons", result, target), "")


def backtest_forecasts(
    result: Backtest,
    ax: Axes | None = None,
    *,
    horizon: int | None = None,
    history: int = LEGIBLE_STEPS,
    target: Hashable = None,
) -> Axes:
    """The forecasts made `horizon` steps before, over the series, or over its last `history` steps.

    By default that is one step, or every step if the folds do not overlap.
    """
    y, table = result.y, in_pandas(result).forecasts
    if y is None:
        raise InputError("This plot shows one series. Run backtest on that series, or plot the scores.")
    name = result.targets[position("target", target, result.targets)]
    if len(result.targets) > 1:
        y, table = y[name], table[table["target"] == name]
    if horizon is not None or table.duplicated(["model", "time"]).any():
        horizon = checks.whole_number("horizon", 1 if horizon is None else horizon, 1, result.h)
        table = table[table["horizon"] == horizon]
    first, last = y.index.get_indexer([table["time"].min(), table["time"].max()])
    y = y.iloc[: last + LEGIBLE_STEPS // 10]
    y = y.iloc[max(0, first - max(50, (last - first) // 2)) :].tail(checks.whole_number("history", history, 1))
    part = f", over the last {len(y):,} steps" * bool(y.index[0] > table["time"].min())
    ax = axes(ax)
    line(ax, y.index, y.to_numpy(), color=ACTUAL, label="actual")
    for place, (model, rows) in enumerate(table.groupby("model", sort=False)):
        forecasts = rows.set_index("time")["mean"].reindex(y.index)
        line(ax, y.index, forecasts.to_numpy(), color=f"C{place}", label=_short(model))
    steps = f"1 to {result.h} steps" if horizon is None and result.h > 1 else f"{horizon or 1} step"
    return finish(ax, f"Forecasts {steps}{'s' * ((horizon or 1) > 1)} ahead{part}", name, y.index)


def _of_target(table: pd.DataFrame, result: Backtest, target: Hashable) -> pd.DataFrame:
    name = result.targets[position("target", target, result.targets)]
    if len(result.targets) == 1:
        return table
    return table[table.index.get_level_values("target") == name].droplevel("target")


def _title(text: str, result: Backtest, target: Hashable) -> str:
    return text if len(result.targets) == 1 else f"{text}: {result.targets[0] if target is None else target}"


def _short(model: Hashable) -> str:
    """A long name in lines, so that the legend leaves room for the plot."""
    return literal(fill(str(model), 30, max_lines=3, placeholder=" ..."))
