"""A series laid out by its seasons."""

import calendar
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug.contract.abilities import Abilities
from tsplug.contract.history import Array
from tsplug.data.time.timeline import spell
from tsplug.diagnostics.inputs import on_calendar, one_series
from tsplug.diagnostics.seasonality import require_cycles
from tsplug.plots.canvas import ACTUAL, axes, finish

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_TICKS = 24
MOST_CYCLE_LABELS = 6
# For a cycle of so many steps of a unit: the season of a date, and the seasons' names.
DATED_CYCLES: dict[tuple[int, str], Any] = {
    (7, "day"): (lambda date: date.day_of_week, list(calendar.day_abbr)),
    (24, "hour"): (lambda date: date.hour, [str(hour) for hour in range(24)]),
    (168, "hour"): (
        lambda date: 24 * date.day_of_week + date.hour,
        [f"{day} {hour}:00" for day in calendar.day_abbr for hour in range(24)],
    ),
    (12, "month"): (lambda date: date.month - 1, list(calendar.month_abbr)[1:]),
    (4, "quarter"): (lambda date: date.quarter - 1, ["Q1", "Q2", "Q3", "Q4"]),
}
UNITS = {"hour": (0.04, 0.042), "day": (0.9, 1.1), "month": (28, 31.1), "quarter": (89, 92.1)}  # in days


def season_plot(y: Any, frequency: float | None = None, ax: Axes | None = None) -> Axes:
    """A line for each cycle against the season, coloured by time, as R's `ggseasonplot`."""
    from matplotlib.collections import LineCollection

    table, seasons, cycles, name = _by_cycle(y, frequency, "A season plot")
    ax, places = axes(ax), np.arange(len(seasons))
    lines = LineCollection([np.column_stack([places, cycle]) for cycle in table], array=np.arange(len(table)))
    lines.set_linewidth(1.2 if len(table) < 50 else 0.5)
    ax.add_collection(lines)
    ax.autoscale_view()
    shown = np.unique(np.linspace(0, len(table) - 1, MOST_CYCLE_LABELS).round().astype(int))
    ax.figure.colorbar(lines, ax=ax).set_ticks(shown.tolist(), labels=[cycles[each] for each in shown])
    return _with_seasons(ax, seasons, name)


def subseries_plot(y: Any, frequency: float | None = None, ax: Axes | None = None) -> Axes:
    """Each season's values in order of time, with their mean, as R's `ggsubseriesplot`."""
    table, seasons, _, name = _by_cycle(y, frequency, "A subseries plot")
    ax, places = axes(ax), np.arange(len(seasons))
    ax.plot(np.add.outer(np.linspace(-0.4, 0.4, len(table)), places), table, color=ACTUAL, linewidth=0.8)
    ax.hlines(pd.DataFrame(table).mean(), places - 0.4, places + 0.4, linewidth=2, zorder=3)
    return _with_seasons(ax, seasons, name)


def _by_cycle(y: Any, frequency: float | None, job: str) -> tuple[Array, list[str], list[str], object]:
    """The values as (cycles, seasons), the names of the seasons, the first time of each cycle, and the series' name."""
    history, timeline = one_series(y, frequency)
    require_cycles(history, job, spare=0)
    history, rows = on_calendar(history, Abilities(missing=True))
    period, dates = history.period, history.rows(0, 2).times
    first, seasons = history.first_season, [str(season + 1) for season in range(period)]
    if dates is not None:
        days = (dates[1] - dates[0]) / pd.Timedelta(days=1)
        unit = next((unit for unit, (low, high) in UNITS.items() if low <= days <= high), "")
        if (period, unit) in DATED_CYCLES:
            season_of, seasons = DATED_CYCLES[period, unit]
            first = season_of(dates[0])
    elif period in (4, 12) and frequency is None:  # as R reads a ts
        seasons = DATED_CYCLES[period, "month" if period == 12 else "quarter"][1]
    table = np.pad(history.y, (first, -(first + len(history)) % period), constant_values=np.nan).reshape(-1, period)
    firsts = np.arange(len(history))[rows].searchsorted(np.arange(-first, len(history), period))
    starts = timeline.index[firsts]
    return table, seasons, [spell(start) for start in starts], history.columns[0]


def _with_seasons(ax: Axes, seasons: list[str], name: object) -> Axes:
    step = 1 if len(seasons) <= MOST_TICKS else round(len(seasons) / 7)
    ax.set_xticks(range(0, len(seasons), step), seasons[::step])
    ax.set_xlabel("season")
    return finish(ax, "", name)
