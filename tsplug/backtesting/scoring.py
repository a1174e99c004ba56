"""Groups a backtest's forecasts for scoring, and ranks the scores."""

from __future__ import annotations

import numpy as np
import pandas as pd

from tsplug.backtesting.outcome import Outcome
from tsplug.contract.history import Array
from tsplug.scoring import scores

BEST_AT_ZERO = ("ME", "MPE", "ACF1")
BEST_HIGH = ("R2", "n")


def measured(
    outcome: Outcome, bounds: list[Array], levels: tuple[float, ...], by_horizon: bool, by_series: bool
) -> dict[str, Array]:
    """Each measure, in the order (model, target, horizon, series). Unless `by_series`, it is averaged over series."""
    _, h, targets = outcome.actual.shape
    series = np.cumsum(np.diff(outcome.folds.series, prepend=-1) != 0) - 1
    count, steps = int(series.max()) + 1, h if by_horizon else 1
    labels = (np.arange(targets) * steps + np.arange(h)[:, None] % steps) * count + series[:, None, None]
    groups, shared, rows = scores.Groups(labels, targets * steps * count), outcome.shared(), []
    for model, (lower, upper) in enumerate(bounds):
        points = outcome.points(model, shared)
        row = scores.point_measures(points, groups)
        for place, level in enumerate(levels):
            row |= scores.interval_measures(points.actual, lower[place], upper[place], level, groups)
        rows.append(row | {"n": groups.count(points.actual - points.mean).astype(int)})
    measures = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    if by_series or count == 1:
        return measures
    # A series of zeros has an infinite MAPE, and a constant one an infinite MASE. Neither may swamp the rest.
    across = scores.Groups(np.arange(len(measures["n"])) // count, len(rows) * targets * steps)
    with np.errstate(invalid="ignore"):
        means = {name: across.mean(np.where(np.isinf(each), np.nan, each)) for name, each in measures.items()}
    return means | {"n": across.sum(measures["n"]).astype(int)}


def ranked(table: pd.DataFrame, by: str) -> pd.DataFrame:
    loss = table[by].to_numpy(float)
    if by.startswith("coverage_"):
        loss = np.abs(loss - float(by.removeprefix("coverage_")))
    loss = np.abs(loss) if by in BEST_AT_ZERO else -loss if by in BEST_HIGH else loss
    targets = (
        pd.factorize(table.index.get_level_values("target"))[0] if table.index.nlevels > 1 else np.zeros(len(loss))
    )
    return table.iloc[np.lexsort((loss, targets))]
