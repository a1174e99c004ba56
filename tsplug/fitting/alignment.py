"""Keeps seasons to the weekday and the local clock, where holidays or daylight saving would shift them.

A seasonal model is handed the series on the calendar's regular grid. There a holiday, a closed Saturday afternoon and
the hour that spring skips are gaps, and the hour that autumn repeats has its first value. Its forecasts are then read
at the user's times. Nothing outside `Trained` counts in anything but the user's rows.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsplug.contract.abilities import Abilities
from tsplug.contract.batch import Batch
from tsplug.contract.history import Array, Future, History
from tsplug.contract.panel import Indices, Panel, edges_of, groups_of
from tsplug.contract.prediction import Prediction

CYCLES_TO_FILL_FROM = 4


def needs_alignment(history: History, can: Abilities) -> bool:
    """A season that the user counts in rows, such as 252 trading days, is not tied to the calendar."""
    calendar: Any = history.calendar
    if calendar is None or calendar.regular is None or not can.seasonal:
        return False
    used = (can.period,) if can.period else history.periods
    return not set(map(int, used)).isdisjoint(map(int, calendar.periods))


@dataclass(frozen=True)
class Alignment:
    """A history on its regular grid. `places` has the row there of each of its own rows, and of some steps ahead."""

    history: History
    places: Indices

    @classmethod
    def of(cls, history: History, origin: int, can: Abilities, h: int = 0) -> Alignment:
        """Training started at the offset `origin`."""
        calendar: Any = history.calendar
        steps = history.first_step + np.append(origin - history.offset, np.arange(max(1, len(history) + h)))
        trained_from, first = (places := calendar.regular_steps(steps))[:2].tolist()
        places = places[1:] - first
        values, xreg = history.values, history.xreg
        if not np.array_equal(own := places[: len(history)], np.arange(len(history))):
            sources, absent = _sources(own)
            values, xreg = values[sources], xreg[sources]
            values[absent] = np.nan
            _fill(values, _to_fill(history, absent, can), int(calendar.frequency))
            values.flags.writeable = xreg.flags.writeable = False
        own_seasons = history.frequency == calendar.frequency
        start = (
            calendar.start + first / history.frequency
            if own_seasons
            else 1 + (first - trained_from) / history.frequency
        )
        moved = {"offset": origin + first - trained_from, "calendar": calendar.regular, "first_step": first}
        return cls(replace(history, values=values, xreg=xreg, start=start, **moved), places)

    def after(self, origins: Indices, h: int) -> tuple[Indices, Indices]:
        """The regular rows that are known after so many of the user's, and the steps from there to the next `h`."""
        ahead = self.places[origins[:, None] + np.arange(h)].clip(0)
        reached = np.append(0, np.maximum.accumulate(self.places) + 1)[origins]
        known = np.minimum(reached, ahead.min(axis=1, initial=len(self.history)))  # a repeated hour is forecast again
        return known, ahead - known[:, None]

    def at_own_rows(self, fitted: Array, residuals: Array, actual: Array, seen: Array) -> tuple[Array, Array]:
        """One-step forecasts and residuals of the regular rows `seen`, for the user's rows `actual`."""
        places = self.places[: len(actual)]
        fitted, residuals, seen = (
            np.where(places[:, None] < 0, np.nan, each[places.clip(0)]) for each in (fitted, residuals, seen)
        )
        # A repeated hour has the forecast of the first, and its own error in the same units.
        with np.errstate(invalid="ignore", divide="ignore"):
            share = np.where((actual == seen) | (seen == fitted), 1, (actual - fitted) / (seen - fitted))
        return fitted, residuals * share

    def by_own_rows(self, detail: Any) -> Any:
        """A summary's detail, in which whatever has a row for each regular row gets one for each of the user's."""
        if isinstance(detail, Mapping):
            return {name: self.by_own_rows(each) for name, each in detail.items()}
        by_row = isinstance(detail, np.ndarray) and detail.shape[:1] == (len(self.history),)
        return detail[self.places.clip(0)] if by_row else detail


def aligned_training(history: History, can: Abilities) -> Alignment:
    alignment = Alignment.of(history, history.offset, can)
    alignment.history.horizon = _horizon(history, can)
    return alignment


def aligned_future(history: History, future: Future, can: Abilities, origin: int) -> tuple[History, Future, Indices]:
    """What to ask of the model, and which of its steps ahead are the user's."""
    alignment = Alignment.of(history, origin, can, future.h)
    (known,), (steps,) = alignment.after(np.array([len(history)]), future.h)
    sources, _ = _sources(steps)
    return alignment.history.rows(0, int(known)), Future(len(sources), future.xreg[sources], future.levels), steps


def aligned_batch(batch: Batch, h: int, can: Abilities, origin: int) -> tuple[Batch, Indices] | None:
    """The batch on regular grids, and each history's steps to its next `h` times; None if it is on them already."""
    panel = batch.panel
    calendars = {} if panel.calendars is None else {id(each): each for each in panel.calendars.tolist()}
    needy = {key for key, each in calendars.items() if needs_alignment(replace(panel.rows, calendar=each), can)}
    if not (needy and len(batch)):
        return None
    firsts, origins, steps = batch.firsts.copy(), batch.origins.copy(), np.tile(np.arange(h), (len(batch), 1))
    series, groups, horizons, placed = batch.series.copy(), [], {}, 0
    for members, history in _at_the_same_times(batch, h * bool(panel.rows.xreg_names)):
        series[members] = placed + np.unique(series[members], return_inverse=True)[1]
        placed += history.values.shape[1]
        if (key := id(history.calendar)) in needy:
            if not h and key not in horizons:
                horizons[key] = _horizon(history, can)
            alignment = Alignment.of(history, origin, can, h)
            origins[members], steps[members] = alignment.after(origins[members], h)
            firsts[members] = alignment.places[firsts[members]].clip(0, origins[members])
            history = alignment.history
        groups.append(history)
    regular = _laid_end_to_end(groups, max(filter(None, horizons.values()), default=panel.rows.horizon))
    if h and panel.rows.xreg_names:  # all are asked for as many steps as any needs
        regular = regular.followed_by(
            regular.rows.xreg[regular.edges[1:] - 1, None].repeat(steps.max() + 1 - h, axis=1)
        )
    return Batch(regular, series, firsts, origins, groups[0].offset), steps


def _at_the_same_times(batch: Batch, ahead: int) -> Iterator[tuple[Indices, History]]:
    """Series that are aligned as one: their places in the batch, and their rows as (time, series, columns)."""
    panel: Any = batch.panel
    codes: dict[tuple[float, ...], int] = {}
    stops = np.zeros(len(panel.starts), np.intp)
    np.maximum.at(stops, batch.series, batch.origins + ahead)
    own = (np.minimum(stops, panel.lengths), panel.first_steps, panel.starts, panel.frequencies)
    keys = zip(map(id, panel.calendars), *(each.tolist() for each in own), strict=True)
    groups = np.array([codes.setdefault(key, len(codes)) for key in keys])[batch.series]
    for members in groups_of(groups):
        numbers = np.unique(batch.series[members])
        history = panel.history(numbers[0], 0, stops[numbers[0]])
        rows = panel.edges[numbers, None] + np.arange(len(history))
        history.values = panel.rows.values.take(rows, axis=0).swapaxes(0, 1)
        history.xreg = panel.rows.xreg.take(rows, axis=0).swapaxes(0, 1)
        history.offset = batch.offset
        yield members, history


def _laid_end_to_end(groups: list[History], horizon: int | None) -> Panel:
    lengths, counts = np.array([each.values.shape[:2] for each in groups]).T
    for each, size in zip(groups, lengths * counts, strict=True):
        each.values, each.xreg = (part.swapaxes(0, 1).reshape(size, part.shape[2]) for part in (each.values, each.xreg))
    joined: Any = Panel.joined(groups, horizon)
    own = (joined.frequencies, joined.starts, joined.calendars, joined.first_steps)
    return Panel(joined.rows, edges_of(lengths.repeat(counts)), *(each.repeat(counts) for each in own))


def at_steps(prediction: Prediction, steps: Indices) -> Prediction:
    """The forecasts at `steps`, which for a batch has a row for each history."""
    which = (steps,) if steps.ndim == 1 else (np.arange(len(steps))[:, None], steps)
    return prediction.map(lambda part: part[(..., *which, slice(None))])


def spread_over(innovations: Array, steps: Indices) -> Array:
    """(paths, h, targets) at their `steps`. A step between them borrows from another path, and so is independent."""
    sources, absent = _sources(steps)
    paths = np.arange(len(innovations))[:, None] + absent * np.cumsum(absent)
    return innovations[paths % len(innovations), sources]


def _sources(places: Indices) -> tuple[Indices, Any]:
    """For each regular row, the first row that lies on it or after it; and whether none lies on it."""
    rows = np.arange(places.max(initial=-1) + 1)
    sources = np.maximum.accumulate(places).searchsorted(rows)
    return sources, places[sources] != rows


def _to_fill(history: History, absent: Any, can: Abilities) -> Any:
    """Every gap for a model that needs it; else the seasons that never have a value, as a short Saturday leaves."""
    if can.needs_recent_values or not can.missing:
        return absent
    seasons = np.arange(len(absent)) % (can.period or history.period)
    return (np.bincount(seasons, ~absent) == 0)[seasons]


def _horizon(history: History, can: Abilities) -> int | None:
    """The most regular steps that the horizon spans from any origin, up to a year past the rows."""
    h = history.horizon
    if h is None or not (can.needs_horizon or can.needs_recent_values):
        return h
    calendar: Any = history.calendar
    places = calendar.regular_steps(history.first_step + np.arange(len(history) + h + int(calendar.periods[-1])))
    return max(h, int((places[h:] - places[:-h]).max()))


def _fill(values: Array, absent: Any, period: int) -> None:
    """Go on from the last value as the series did in the cycles before. No later row is read, so none leaks."""
    rows = np.flatnonzero(absent)
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else ():
        for first in range(run[0], run[-1] + 1, period):
            holes, last = np.arange(first, min(first + period, run[-1] + 1)), first - 1
            lags = period * np.arange(1, 1 + min(CYCLES_TO_FILL_FROM, last // period))[:, None]
            changes = values[holes - lags] - values[last - lags]
            change = np.nansum(changes, axis=0) / np.count_nonzero(changes == changes, axis=0).clip(1)
            recent = values[max(0, first - CYCLES_TO_FILL_FROM * period) : first]
            values[holes] = (values[last] + change).clip(np.fmin.reduce(recent), np.fmax.reduce(recent))
