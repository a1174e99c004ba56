"""Regressors that the dates give."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.history import Array, History
from tsplug.contract.panel import Indices
from tsplug.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MOST_INDICATORS = 24
CYCLES_TO_LEARN_FROM = 1.5


class Cycle(NamedTuple):
    length: int
    position: Callable[[Any], Any]  # of each date, from 0


CYCLES = {
    "minute": Cycle(60, lambda dates: dates.minute),
    "hour": Cycle(24, lambda dates: dates.hour),
    "weekday": Cycle(7, lambda dates: dates.day_of_week),
    "day": Cycle(31, lambda dates: dates.day - 1),
    "week": Cycle(53, lambda dates: dates.isocalendar()["week"] - 1),
    "month": Cycle(12, lambda dates: dates.month - 1),
    "quarter": Cycle(4, lambda dates: dates.quarter - 1),
    "day_of_year": Cycle(366, lambda dates: dates.day_of_year - 1),
}


def usual_cycles(history: History) -> tuple[str, ...]:
    """Those that are longer than a step, and that the history goes through often enough."""
    if (times := history.times) is None or len(times) < 2:
        return ()
    days = (times[-1] - times[0]).total_seconds() / 86_400
    step = days / (len(times) - 1)
    lengths = {"minute": 1 / 24, "hour": 1, "weekday": 7, "day_of_year" if step < 27 else "month": 365}
    return tuple(name for name, length in lengths.items() if 1.5 * step < length <= days / CYCLES_TO_LEARN_FROM)


def column_names(cycles: tuple[str, ...], ordinal: bool) -> list[str]:
    import pandas as pd

    return [name for name, _ in _columns(pd.DatetimeIndex([]), cycles, ordinal)] if cycles else []


def calendar_of(
    histories: Batch, before: Indices | int, after: int, cycles: tuple[str, ...], ordinal: bool
) -> tuple[Array, Indices]:
    """The columns at the times from `before` rows before each origin to `after` after, and each origin's row there."""
    panel, parts, count = histories.panel, [], 0
    calendars = [None] * len(histories) if panel.calendars is None else panel.calendars[histories.series].tolist()
    steps = histories.origins + (0 if panel.first_steps is None else panel.first_steps[histories.series])
    _, examples, groups = np.unique(list(map(id, calendars)), return_index=True, return_inverse=True)
    firsts, stops = np.full(len(examples), steps.max()), np.full(len(examples), steps.min())
    np.minimum.at(firsts, groups, steps - before)
    np.maximum.at(stops, groups, steps + after)
    shifts = np.empty_like(firsts)
    for group, (example, first, stop) in enumerate(
        zip(examples.tolist(), firsts.tolist(), stops.tolist(), strict=True)
    ):
        if (calendar := calendars[example]) is None or (dates := calendar.dates(first, stop)) is None:
            raise InputError(
                f"The model reads the {cycles[0]} from the dates, and the series has none. Give it dates, or fit "
                "with calendar=None."
            )
        parts.append(np.column_stack([column for _, column in _columns(dates, cycles, ordinal)]))
        shifts[group], count = count - first, count + len(dates)
    return np.vstack(parts, dtype=float), steps + shifts[groups]


def _columns(dates: pd.DatetimeIndex, cycles: tuple[str, ...], ordinal: bool) -> Iterator[tuple[str, Array]]:
    """A tree can split a position. Other learners get an indicator of each, or for a long cycle its sine and cosine."""
    for name in cycles:
        length, positions = CYCLES[name].length, np.asarray(CYCLES[name].position(dates), float)
        if ordinal:
            yield name, positions
        elif length <= MOST_INDICATORS:
            label = name in ("month", "quarter")  # which people count from 1
            yield from ((f"{name}{each + label}", positions == each) for each in range(1, length))
        else:
            yield from ((f"{name}.{wave.__name__}", wave(2 * np.pi * positions / length)) for wave in (np.sin, np.cos))
