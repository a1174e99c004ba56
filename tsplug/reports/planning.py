"""The report of many forecasts: the total and the largest series first, then those that need attention."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import plots
from tsplug.backtesting.notes import by_kind
from tsplug.plots.canvas import ACTUAL, finish, line
from tsplug.plots.forecasts import HORIZONS_OF_HISTORY, LEAST_HISTORY
from tsplug.reports import tables
from tsplug.reports.parts import picture, table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tsplug import ManyForecasts

MOST_CHARTS, MOST_LISTED, MOST_NAMED = 4, 20, 5


def many_forecasts(result: ManyForecasts) -> dict[str, Any]:
    ids, summary = list(result), result.summary()
    summary = summary.iloc[np.argsort(-summary["forecast"].abs().to_numpy(), kind="stable")]
    flagged = summary[summary["attention"] != ""]
    drawn = summary.index[:MOST_CHARTS]
    facts = {"Model": result.model.text, "Forecast": f"{len(ids):,} series, {result.h:,} steps"}
    totals = []
    if len(ids) > 1:
        past, ahead, count = result.summed(max(LEAST_HISTORY, HORIZONS_OF_HISTORY * result.h))
        which = f"the {count:,} series" + " that share the last time and its step" * (count < len(ids))
        facts["Total"] = f"{_figure(ahead.sum())}, over {which}"
        totals.append(picture(partial(_total, past, ahead, f"The total of {which}"), 0.8))

    def charts(places: pd.Index) -> list[Any]:
        return [picture(partial(plots.series_fan_chart, result, ids[place]), 0.6) for place in places[:MOST_CHARTS]]

    return {
        "title": f"Forecasts of {len(ids):,} series",
        "facts": facts | {"Need attention": f"{len(flagged):,}", "Failed": f"{len(result.failures):,}"},
        "notes": [],
        "totals": totals,
        "largest": table(summary.drop(columns="attention").head(MOST_LISTED), 4),
        "largest_charts": charts(drawn),
        "flagged": table(flagged, 4),
        "flagged_charts": charts(flagged.index.difference(drawn, sort=False)),
        "causes": table(causes(result.failures)),
        "grouped_notes": result.grouped_notes,
        "values": table(result.forecasts),
    }


def causes(failures: pd.DataFrame) -> pd.DataFrame:
    """A row for each kind of reason, the commonest first, from a table whose other columns say what failed."""
    kinds = by_kind(enumerate(failures["reason"].tolist()))

    def named(places: list[int]) -> str:
        keys = tables.rounded(failures.drop(columns="reason").iloc[places[:MOST_NAMED]].astype(object))
        listed = [", ".join(filter(None, row)) for row in keys.itertuples(index=False)]
        return "; ".join(listed + ["..."] * (len(places) > MOST_NAMED))

    rows = [(len(places), named(places), reason) for reason, places in kinds]
    return pd.DataFrame(rows, columns=["failed", "which", "reason of the first"])


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _total(past: pd.Series, ahead: pd.Series, title: str, ax: Axes) -> None:
    line(ax, past.index, past.to_numpy(), color=ACTUAL, label="history")
    line(ax, ahead.index, ahead.to_numpy(), color="C0", linewidth=1.8, label="forecast")
    finish(ax, title, past.name, ahead.index)
