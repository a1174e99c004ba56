"""`read`: gives each column of a table its role, and assembles the series."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.data.time.grids import instants
from tsplug.data.time.timeline import Timeline, spell
from tsplug.errors import InputError
from tsplug.files.numbers import columns_of_numbers, holds_flags, holds_numbers, numbers, plain_columns
from tsplug.files.sources import Source, open_table
from tsplug.files.table import Table, filled, folded, is_text, matches, note, only
from tsplug.files.time_columns import Roles, holds_dates, is_row_counter, time_columns
from tsplug.files.times import IN_ORDER, in_zone, read_times, refuse_fiscal_years, without_untimed_ends

Names = str | Sequence[str] | None
Time = Names | Literal[False]


def read(
    source: Source,
    *,
    time: Time = None,
    value: Names = None,
    id: Names = None,
    xreg: Names = None,
    sheet: str | None = None,
    dayfirst: bool | None = None,
    timezone: str | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Read a file into a Series, or a DataFrame for several columns, in order of time and with NaN for the gaps.

    `time`, `value`, `xreg` and `id` each name one column or several. By default the time is found, and every other
    column of numbers is a value. With `id`, the result is a long table: the id, the time, the values, the regressors.
    `time=False` takes the rows in order. What was done about the file is reported as `ReadNote` warnings.
    """
    return assemble(open_table(source, sheet, separator, encoding), time, value, id, xreg, dayfirst, timezone, decimal)


def assemble(
    table: Table, time: Time, value: Names, id: Names, xreg: Names, dayfirst: Any, timezone: Any, decimal: Any
) -> Any:
    """`read`, for a table that is already open."""
    if decimal is not None:
        checks.choice("decimal mark", decimal, (".", ","))
    if dayfirst is not None:
        checks.flag("dayfirst", dayfirst)
    ids, values, regressors = (_columns_named(table, names) for names in (id, value, xreg))
    taken = {*ids.values(), *values.values(), *regressors.values()}
    roles = _time_roles(table, time, taken)
    if roles and time is not False:
        table = without_untimed_ends(table, roles)
    times = None if time is False else read_times(table, roles, dayfirst) if roles else table.index
    if not values and not (regressors and isinstance(value, tuple)):  # value=() reads the regressors alone
        values = _value_columns(table, taken | set(roles.values()), may_be_none=bool(regressors))
    columns = columns_of_numbers(table, values, decimal)
    columns |= {name: regressor(table, at, decimal) for name, at in regressors.items()}
    labels = {name: _labels(table, at) for name, at in ids.items()}
    series = np.zeros(len(table), np.int64)
    for each in labels.values():
        series = pd.factorize(series * len(each.categories) + each.codes, sort=True)[0]
    if times is None:
        if time is not False:
            _refuse_unknown_times(table, set(values.values()) | taken)
            note("The file has no times, so its rows were taken in order. Give a season with frequency= (--frequency).")
        times = pd.Index(pd.Series(series).groupby(series).cumcount().to_numpy() + 1, name="time")
    elif isinstance(time, str):
        times = times.rename(time)
    if timezone is not None:
        times = in_zone(times, timezone, series)
    if isinstance(times, pd.DatetimeIndex) and not times.is_monotonic_increasing and (labels or times.is_unique):
        refuse_fiscal_years(table, times, series)
    if labels:
        return _long_table(labels, series, times, columns)
    if not times.is_unique:
        raise _repeated_time(table, times, taken | set(roles.values()))
    frame = _on_grid(times, columns)
    frame.attrs = {"periods": table.periods} if table.periods else {}
    wants_one = len(columns) == 1 and not regressors and (value is None or isinstance(value, str))
    return frame.iloc[:, 0] if wants_one else frame


def regressor(table: Table, at: int, decimal: str | None) -> Any:
    """A column as floats or, if it holds text, as a factor. As in R, an empty cell is a level of its own."""
    cells = table.columns[at]
    if at not in table.factors and (not is_text(cells) or holds_numbers(cells) or holds_flags(cells)):
        return numbers(table, at, decimal)
    cells = cells.cast(pa.string())
    return pd.Categorical(only(cells, ~matches(cells, "#?n/a|(?-i:NA)|nan|null")).to_pandas())


def _columns_named(table: Table, names: Names) -> dict[str, int]:
    """Columns keep the caller's spelling, so that a change of letter case in the file changes nothing."""
    return {} if names is None else {str(name): table.find(str(name)) for name in checks.listed(names)}


def _time_roles(table: Table, time: Time, taken: set[int]) -> Roles:
    if time is False:  # the columns are still not values
        with suppress(InputError):
            return time_columns(table, [], taken)
        return {}
    named = list(_columns_named(table, time).values())
    if both := [at for at in named if at in taken]:
        raise InputError(f"{table.listed(both)} is named as the time and as something else. Give it one role.")
    return time_columns(table, named, taken) if named or table.index is None else {}


def _value_columns(table: Table, taken: set[int], may_be_none: bool) -> dict[str, int]:
    free = [at for at in range(len(table.columns)) if at not in taken]
    plain, cells = plain_columns(table), table.columns
    found = [at for at in free if plain[at] or (holds_numbers(cells[at]) and not holds_dates(cells[at]))]
    others = sorted(set(free) - set(found))
    if found and len(table.columns) > 1 and is_row_counter(table, found[0]):
        del found[0]
    if not found and not may_be_none:
        cause = f"{table.listed(free)} {'holds' if len(free) == 1 else 'hold'} none" if free else "it has only times"
        raise InputError(f"The file has no column of numbers to read: {cause}. Check it, or pass value= (--value).")
    if others:
        note(f"Left out for holding no numbers: {table.listed(others)}. Text can be a factor, with xreg= (--xreg).")
    labels = [table.label(at) for at in found]
    if len(set(labels)) < len(labels):
        table.find(max(labels, key=labels.count))  # which names the repeated name
    return {"y": found[0]} if len(found) == 1 and not table.names[found[0]] else dict(zip(labels, found, strict=True))


def _labels(table: Table, at: int) -> Any:
    """The names of the series, which stay text, in their natural order."""
    cells = table.columns[at].cast(pa.string())
    if not (present := filled(cells)).all():
        raise table.fault(at, present.argmin(), "which names the series. Give every row its name.")
    encoded = cells.dictionary_encode()
    spellings = [unicodedata.normalize("NFC", name) for name in encoded.dictionary.to_pylist()]
    names = sorted(set(spellings), key=lambda name: (re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name))
    return pd.Categorical(spellings, names).take(encoded.indices.to_numpy())


def _refuse_unknown_times(table: Table, used: set[int]) -> None:
    for at, cells in enumerate(column[:50] for column in table.columns[:2]):
        is_spare_text = at not in used and is_text(cells) and not holds_numbers(cells)
        if is_spare_text and matches(cells, r".*\d.*").all() and len(cells.unique()) > 1:
            raise table.fault(at, 0, f"which is no time that tsplug knows. Write times as 2024-01-31. {IN_ORDER}")


def _repeated_time(table: Table, times: pd.Index, taken: set[int]) -> InputError:
    second = int(times.duplicated().argmax())
    first = int(np.argmax(times == times[second]))
    remedy = "Keep one row for each time"
    if isinstance(times, pd.DatetimeIndex) and times.tz is None and not times.is_normalized:
        remedy = "If the clocks went back, name the zone with timezone= (--timezone); else keep one row for each time"
    differing = (at for at, cells in enumerate(table.columns) if at not in taken and cells[first] != cells[second])
    names = [at for at in differing if is_text(table.columns[at]) and not holds_numbers(table.columns[at])]
    if not isinstance(times, pd.DatetimeIndex) and not names:
        remedy += ", or name all the columns that hold the time with time= (--time)"
    return InputError(
        f"The time {spell(times[second])} repeats: rows {table.rows[first]} and {table.rows[second]} are duplicates. "
        f"{remedy}. If the file holds several series, name the column that tells them apart with id= (--id)"
        + (f", such as {table.label(names[0])!r}." if names else ".")
    )


def _on_grid(times: pd.Index, columns: dict[str, Any]) -> pd.DataFrame:
    factors = {name: each for name, each in columns.items() if isinstance(each, pd.Categorical)}
    block = np.array([each.codes if name in factors else each for name, each in columns.items()], float).T
    frame = pd.DataFrame(block, times, list(columns), copy=False).assign(**factors).sort_index()
    try:
        timeline = Timeline.of(frame.index, surely_times=True)
    except InputError as error:
        zoned = " If these are local times saved in UTC, name their zone with timezone= (--timezone)."
        raise InputError(f"{error}{zoned * (str(getattr(times, 'tz', None)) == 'UTC')} {IN_ORDER}") from None
    if (timeline.length - len(times)) * len(columns) > checks.MAX_ROWS:
        raise InputError(
            f"Too many gaps to fill: {len(times):,} rows of {len(columns):,} columns span {timeline.length:,} steps. "
            "Correct the times, or read fewer columns with value= (--value)."
        )
    for each in timeline.notes:
        note(each)
    return frame.set_axis(timeline.index) if timeline.steps is None else frame.reindex(timeline.index)


def _long_table(
    labels: dict[str, pd.Categorical], series: NDArray[np.int64], times: pd.Index, columns: dict[str, Array]
) -> pd.DataFrame:
    if clashes := {*labels, times.name} & set(columns) or {times.name} & set(labels):
        raise InputError(f"Two columns of the table would be called {clashes.pop()!r}. Give each one role and name.")
    for name, each in labels.items():
        _refuse_respelt(name, each, times)
    order = np.lexsort((instants(times), series))
    named = {name: each.categories.take(each.codes[order]) for name, each in labels.items()}
    return pd.DataFrame(named | {times.name: times[order]} | {name: each[order] for name, each in columns.items()})


def _refuse_respelt(column: str, labels: pd.Categorical, times: pd.Index) -> None:
    """Names such as "North" and "north." that share no time are one series, which would otherwise be cut in two."""
    names = labels.categories
    kinds = pd.factorize(np.array([folded(name).rstrip(".,;") for name in names], object))[0]
    if kinds.max() + 1 == len(names):
        return
    rows = pd.DataFrame({"kind": kinds[labels.codes], "name": labels.codes, "time": instants(times)}).drop_duplicates()
    overlapping = rows["kind"][rows.duplicated(["kind", "time"])]
    for kind in np.setdiff1d(np.flatnonzero(np.bincount(kinds) > 1), overlapping)[:1]:
        one, other = names[kinds == kind][:2]
        raise InputError(f"{column!r} has both {one!r} and {other!r}, which look like one series. Spell them alike.")
