"""Forecasts a Dask DataFrame or a folder of Parquet files where it lies. Only its distinct times are gathered."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tsplug.backtesting.result import FailureWarning
from tsplug.errors import InputError, warn
from tsplug.many.layout import Layout, as_frame, is_dask
from tsplug.many.results import ManyForecasts
from tsplug.many.rows import Rows, coded_times
from tsplug.running.parallel import as_a_worker

IS_FUTURE = "(future)"  # a column that marks the rows of `future` while they travel with the table's

Forecasting = Callable[[Rows, Layout, pd.DataFrame | None], ManyForecasts]


@dataclass(frozen=True)
class PartitionedForecasts:
    """The tables of `ManyForecasts` as Dask DataFrames, which are computed and stay on the workers."""

    title: str
    forecasts: Any
    failures: Any
    notes: Any

    def __repr__(self) -> str:
        return f"{self.title}, in {self.forecasts.npartitions:,} partitions"


def is_partitioned(table: Any) -> bool:
    return is_dask(table) or isinstance(table, str | os.PathLike)


def forecast_partitions(
    forecast: Forecasting, table: Any, future: Any, roles: tuple[Any, ...], cluster: Any, thread_safe: bool
) -> PartitionedForecasts:
    """`roles` are the id, time, value and xreg columns. A client that is made here lives as long as the result."""
    from tsplug.running.cluster import connected, require_dask  # which imports joblib

    require_dask()
    import dask
    import dask.dataframe as dd

    with nullcontext() if cluster is None else (client := connected(cluster, as_default=True)).as_current():
        table, future = _opened(table), None if future is None else _opened(future, "future")
        layout = _layout(table, future, roles)
        table = table[[*layout.ids, layout.time, *layout.values, *layout.regressors]]
        valued = table[table[layout.values].notnull().any(axis=1)]
        times, ends = dask.compute(*(each[layout.time].dropna().drop_duplicates() for each in (table, valued)))
        times, end = coded_times(pd.Index(times))[1], coded_times(pd.Index(ends))[1][-1]
        shared = None
        if future is not None and set(layout.ids) <= set(future.columns):
            later = future[[name for name in table.columns if name in future.columns]]
            # Dask joins categories, such as the ids of a partitioned folder, only with others of the same type.
            coded = table.select_dtypes("category").dtypes.to_dict()
            table = table.astype({name: coded.pop(name).categories.dtype for name in layout.ids if name in coded})
            later = later.astype({name: "category" for name in coded if name in later.columns})
            later = later if is_dask(later) else dd.from_pandas(later)
            table = dd.concat([table.assign(**{IS_FUTURE: False}), later.assign(**{IS_FUTURE: True})])
        elif future is not None:
            shared = future.compute() if is_dask(future) else future
        # Dask's default for one machine goes through its disk, which the workers of a cluster do not share.
        parts = table.shuffle(layout.ids, shuffle_method=None if cluster is None else "tasks").to_delayed()
        common = dask.delayed((forecast, layout, shared, times, end, thread_safe), traverse=False)
        made = dask.persist(*(dask.delayed(_forecast_part)(part, common) for part in parts))
        heads = dask.compute(*map(dask.delayed(_head), made), scheduler=None if cluster is None else client)
        made, heads = zip(*(pair for pair in zip(made, heads, strict=True) if pair[1]), strict=True)
        titles, metas, counts, failures = zip(*heads, strict=True)
        tables = [
            dd.from_delayed([part[place + 1] for part in made], meta, verify_meta=False)
            for place, meta in enumerate(metas[0])
        ]
    forecast_count, failed = map(sum, zip(*counts, strict=True))
    if failed:
        *key, reason = next(each for each in failures if each)
        counted = f"{failed:,} of {forecast_count + failed:,} series failed"
        warn(f"{counted}; see .failures. One, {', '.join(map(str, key))}: {reason}", FailureWarning)
    return PartitionedForecasts(f"Forecasts of {forecast_count:,} series from {titles[0]}", *tables)


def _opened(table: Any, role: str = "The table") -> Any:
    import dask.dataframe as dd

    if not is_partitioned(table):
        return as_frame(table, role)
    if not is_dask(table):
        if not os.path.exists(path := os.path.expanduser(table)):
            raise InputError(
                f"{role} must be a DataFrame or a folder of Parquet files, and there is no {str(table)!r}."
            )
        try:
            table = dd.read_parquet(os.path.abspath(path))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {table} as Parquet ({error}). Read other files with tsplug.read.") from None
    return table if table.index.name in (None, *table.columns) else table.reset_index()


def _layout(table: Any, future: Any, roles: tuple[Any, ...]) -> Layout:
    empty = pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in table.dtypes.items()})
    layout = Layout.of(empty, *roles, future)  # type: ignore[call-arg]
    if not layout.ids:
        raise InputError("A Dask table must be long, with a row for each series and time. Name its id column with id=.")
    return layout


def _forecast_part(part: pd.DataFrame, common: tuple[Any, ...]) -> tuple[Any, ...] | None:
    forecast, layout, future, times, end, thread_safe = common
    if IS_FUTURE in part.columns:
        later = part[IS_FUTURE].to_numpy(bool)
        part, future = part[~later], part[later] if later.any() else None
    if part.empty:
        return None
    with as_a_worker(thread_safe):
        result = forecast(Rows.of(part, layout).as_part_of(times, end), layout, future)
    return (result.model.text, len(result)), result.forecasts, result.failures, result.notes


def _head(made: tuple[Any, ...] | None) -> tuple[Any, ...] | None:
    """The model, empty tables, the counts of series forecast and failed, and the first failure."""
    if made is None:
        return None
    (text, count), *tables = made
    failures = tables[1]
    return text, [each.iloc[:0] for each in tables], (count, len(failures)), len(failures) and list(failures.iloc[0])
