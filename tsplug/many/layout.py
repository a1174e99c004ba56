"""Finds the ids, times, values and regressors of a long or wide table."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from tsplug.errors import InputError, unknown_name
from tsplug.many.polars import from_polars, is_polars

USUAL_IDS = ("unique_id", "id")
USUAL_TIMES = ("ds", "time", "date", "timestamp")
USUAL_VALUES = ("y", "value")


class Layout(NamedTuple):
    """Names of columns. A wide table has no `ids`, and each of its `values` is a series."""

    ids: list[Hashable]
    time: Hashable | None  # None for the index
    values: list[Hashable]
    regressors: list[Hashable]

    @classmethod
    def of(cls, frame: pd.DataFrame, id: Any, time: Any, value: Any, xreg: Any, future: pd.DataFrame | None) -> Layout:
        ids = _named(frame, "id", id) or _usual(frame, USUAL_IDS)
        times = _named(frame, "time", time) or _time_column(frame, ids)
        values = _named(frame, "value", value) or (_usual(frame, USUAL_VALUES) if ids else [])
        if xreg is None and future is not None:
            xreg = [name for name in future.columns if name not in (*ids, *times, *values)]
        regressors = _named(frame, "xreg", xreg)
        if not values:
            taken = {*ids, *times, *regressors}
            values = [name for name in frame.columns if name not in taken]
            if not values or (ids and len(values) > 1):
                raise InputError(f"Say which column to forecast with value=. The table has {_listed(frame)}.")
        if len(times) > 1 or (ids and not times and _holds_row_numbers(frame.index)):
            raise InputError(f"Say which one column holds the times with time=. The table has {_listed(frame)}.")
        ((name, roles),) = Counter([*ids, *times, *values, *regressors]).most_common(1)
        if roles > 1:
            raise InputError(f"The column {name!r} is named twice. Give each column one role.")
        return cls(ids, times[0] if times else None, values, regressors)

    def in_frame(self, frame: pd.DataFrame) -> Layout:
        """The same roles in another table. A wide one may have other series."""
        time = self.time if self.time in frame.columns or _holds_row_numbers(frame.index) else None
        return Layout.of(frame, self.ids or None, time, self.values if self.ids else None, self.regressors, None)

    def times(self, frame: pd.DataFrame) -> pd.Index:
        return frame.index if self.time not in frame.columns else pd.Index(frame[self.time])


def is_dask(table: Any) -> bool:
    return hasattr(type(table), "__dask_graph__") and hasattr(type(table), "npartitions")


def as_frame(table: Any, role: str) -> pd.DataFrame:
    """`table` with every named level of its index as a column, except a lone level of times."""
    if is_dask(table):
        raise InputError(
            f"{role} is a Dask DataFrame, which only forecast_many takes as its table. Pass its .compute()."
        )
    if is_polars(table):
        table = from_polars(table)
    elif hasattr(type(table), "to_pandas"):  # such as Arrow
        table = table.to_pandas()
    if isinstance(table, Mapping):
        try:
            table = pd.DataFrame({name: pd.Series(column) for name, column in table.items()})
        except (TypeError, ValueError) as error:
            raise InputError(f"{role} is a dict that makes no table ({error}). Pass a long DataFrame.") from None
    if isinstance(table, pd.Series):
        table = table.to_frame("y" if table.name is None else table.name)
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{role} must be a pandas DataFrame, long or wide, not a {type(table).__name__}.")
    if table.empty:
        raise InputError(f"{role} is empty. Pass at least one row and one column.")
    index = table.index
    labels_ids = index.nlevels > 1 or (index.name is not None and getattr(index, "freq", None) is None)
    if labels_ids and not set(index.names) & set(table.columns):
        table = table.copy(deep=False)
        for level, name in enumerate(index.names):
            table[f"level_{level}" if name is None else name] = index.get_level_values(level)
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{role} has several columns named {repeated!r}. Give each its own name.")
    return table


def _named(frame: pd.DataFrame, role: str, given: Any) -> list[Hashable]:
    if given is None or (role == "time" and isinstance(given, Hashable) and _is_only_the_index(frame, given)):
        return []
    one = not isinstance(given, list | tuple | pd.Index) or (isinstance(given, tuple) and given in frame.columns)
    for name in (names := [given] if one else list(given)):
        if not isinstance(name, Hashable):
            raise InputError(f"{role} takes the names of the table's columns, not a {type(name).__name__}.")
        if name not in frame.columns:
            raise unknown_name(f"{role} column", name, frame.columns)
    return names


def _is_only_the_index(frame: pd.DataFrame, name: Hashable) -> bool:
    return name == frame.index.name and name not in frame.columns


def _usual(frame: pd.DataFrame, names: tuple[Hashable, ...]) -> list[Hashable]:
    return [name for name in names if name in frame.columns][:1]


def _time_column(frame: pd.DataFrame, ids: list[Hashable]) -> list[Hashable]:
    """A usual name, else the index's, else the columns of dates if the index has none."""
    if usual := _usual(frame, USUAL_TIMES):
        return usual
    if levels := [name for name in frame.index.names if name in frame.columns and name not in ids]:
        return levels[-1:]
    if frame.index.dtype.kind != "i":
        return []
    return [name for name, kind in frame.dtypes.items() if kind.kind == "M" or isinstance(kind, pd.PeriodDtype)]


def _holds_row_numbers(index: pd.Index) -> bool:
    return index.dtype.kind == "i" and index.is_unique


def _listed(frame: pd.DataFrame) -> str:
    return ", ".join(map(repr, frame.columns[:20])) + ", ..." * (len(frame.columns) > 20)
