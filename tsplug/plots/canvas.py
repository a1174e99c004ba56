"""What every plot starts from: axes to draw on, and times that matplotlib can place."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from tsplug.time.grids import wall_clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZE = (9.0, 4.0)  # inches


def axes(ax: Axes | None) -> Axes:
    """`ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=SIZE, layout="constrained")[1]


def times(index: pd.Index) -> Any:
    """Positions on the x axis: dates for periods and dates, hours for durations, and numbers as they are."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex):
        return wall_clock(index)
    return (index / pd.Timedelta(hours=1) if isinstance(index, pd.TimedeltaIndex) else index).to_numpy()


def literal(text: object) -> str:
    """Users' text as a label. matplotlib would read what stands between two dollar signs as a formula."""
    return str(text).replace("$", r"\$")
