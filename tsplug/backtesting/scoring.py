"""Groups a backtest's forecasts for scoring, and ranks the scores."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.backtesting.outcome import Outcome
from tsplug.contract.history import Array
from tsplug.scoring import scores

BEST_AT_ZERO = ("ME", "MPE", "ACF1")
BEST_HIGH = ("R2", "n")


def measured(outcome: Outcome, by_horizon: bool) -> dict[str, Array]:
    """Each measure, as (models, targets and horizons, series)."""
    _, h, targets = outcome.actual.shape
    series = np.cumsum(np.diff(outcome.folds.series, prepend=-1) != 0) - 1
    count, steps = int(series.max()) + 1, h if by_horizon else 1
    labels = (np.arange(targets) * steps + np.arange(h)[:, None] % steps) * count + series[:, None, None]
    groups, shared, rows = scores.Groups(labels, targets * steps * count), outcome.shared(), []
    for model, (lower, upper) in enumerate(outcome.bounds):
        points = outcome.points(model, shared)
        row = scores.point_measures(points, groups)
        row |= scores.distribution_measures(points.actual, points.mean, lower, upper, outcome.levels, groups)
        rows.append(row | {"n": groups.count(points.actual - points.mean).astype(int)})
    return {name: np.stack([row[name] for row in rows]).reshape(len(rows), -1, count) for name in rows[0]}


def counted(measure: Array) -> NDArray[np.bool_]:
    """The series that a mean takes: those with a finite score from every model that has any.

    A zero makes a MAPE infinite, and a constant series a MASE. Neither may swamp the rest, or count for one model only.
    """
    finite = np.isfinite(measure)
    return finite & (finite | ~finite.any(axis=2, keepdims=True)).all(axis=0)


@np.errstate(invalid="ignore")
def over_series(measures: dict[str, Array]) -> dict[str, Array]:
    """The mean of each measure over the series, and the total of `n`."""
    if measures["n"].shape[2] == 1:
        return measures
    taken = {name: counted(each) for name, each in measures.items()}
    means = {name: each.sum(axis=2, where=taken[name]) / taken[name].sum(axis=2) for name, each in measures.items()}
    return means | {"n": measures["n"].sum(axis=2)}


def ranked(table: pd.DataFrame, by: str) -> pd.DataFrame:
    loss = table[by].to_numpy(float)
    if by.startswith("coverage_"):
        loss = np.abs(loss - float(by.removeprefix("coverage_")))
    loss = np.abs(loss) if by in BEST_AT_ZERO else -loss if by in BEST_HIGH else loss
    targets = (
        pd.factorize(table.index.get_level_values("target"))[0] if table.index.nlevels > 1 else np.zeros(len(loss))
    )
    return table.iloc[np.lexsort((loss, targets))]
