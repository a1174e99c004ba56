"""What every plot starts from: axes to draw on, and times that matplotlib can place."""

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.data.time.grids import wall_clock

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIZE = (9.0, 4.0)  # inches
ACTUAL = "0.2"  # the grey of observed values


def axes(ax: Axes | None) -> Axes:
    """`ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=SIZE, layout="constrained")[1]


def detached(height: float = 1) -> Figure:
    """A figure to save, `height` times as tall as a single plot, that pyplot neither shows nor keeps."""
    from matplotlib.figure import Figure

    return Figure((SIZE[0], SIZE[1] * height), layout="constrained")


def times(index: pd.Index) -> Any:
    """Positions on the x axis: dates for periods and dates, hours for durations, and numbers as they are."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex):
        return wall_clock(index)
    return (index / pd.Timedelta(hours=1) if isinstance(index, pd.TimedeltaIndex) else index).to_numpy()


def literal(text: object) -> str:
    """Users' text as a label. matplotlib reads a formula between dollar signs, and hides a leading underscore."""
    return re.sub("^_", " _", str(text).replace("$", r"\$"))


def position(kind: str, name: Hashable, known: Sequence[Hashable]) -> int:
    """Where `name` stands among the targets or models; the first if it is None."""
    return 0 if name is None else checks.position(kind, name, known)


def line(ax: Axes, index: pd.Index, values: Array, **style: Any) -> None:
    """Values in time. One that has a gap on both sides gets a dot, since no line would show it."""
    known = np.pad(~np.isnan(values), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    dots = {"marker": ".", "markevery": alone} if alone.any() else {}
    ax.plot(times(index), values, **{"linewidth": 1.2 if len(values) < 1000 else 0.6, **dots, **style})


def finish(ax: Axes, title: object, ylabel: object, dated: pd.Index | None = None) -> Axes:
    """The title, the legend, and dates that do not overlap."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    if isinstance(dated, pd.DatetimeIndex | pd.PeriodIndex):
        ax.xaxis.set_major_locator(locator := AutoDateLocator())
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    elif dated is not None:
        ax.ticklabel_format(axis="x", useOffset=False, style="plain")
        ax.set_xlabel("hours" if isinstance(dated, pd.TimedeltaIndex) else "")
    ax.set(title=literal(title), ylabel=literal(ylabel))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax
