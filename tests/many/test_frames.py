"""Polars tables, Dask DataFrames and folders of Parquet files give the forecasts of the same table in pandas."""

import logging
import os
import pickle
from datetime import date

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import tsplug
from toys import Ar1, Average, Process, long_table
from tsplug import InputError, reports

SALES = long_table(12)
POLARS = pl.from_pandas(SALES).cast({"ds": pl.Date, "unique_id": pl.Enum(SALES["unique_id"].unique().tolist())})


@pytest.mark.parametrize("table", [POLARS, POLARS.lazy()], ids=["eager", "lazy"])
def test_a_polars_table_gives_polars_results_with_its_own_types(table):
    result, expected = (tsplug.forecast_many("drift", each, 2) for each in (table, SALES))
    assert result.forecasts.schema.dtypes()[:2] == POLARS.schema.dtypes()[:2] and len(result) == 12
    assert result["s3"].to_dict(as_series=False)["ds"] == [date(2020, 7, 1), date(2020, 8, 1)]
    assert result["s3"]["upper_95"].to_list() == expected["s3"]["upper_95"].tolist()
    assert result.quantiles([0.5]).columns == ["unique_id", "ds", "0.5"] and result.failures.is_empty()
    assert pickle.loads(pickle.dumps(result)).total().height == 12


def test_polars_results_of_fits_backtests_and_reports():
    fits = tsplug.fit_many("drift", POLARS.head(-1)).update(POLARS.tail(1))
    assert fits.forecast(1).forecasts["ds"].max() == date(2021, 11, 1) and fits["s1"].frequency == 12
    result = tsplug.backtest_many(["drift", "naive"], POLARS, folds=2)
    assert sorted(result.leaderboard()["model"]) == ["drift", "naive"] and result.forecasts["origin"].dtype == pl.Date
    assert result.errors.columns == ["unique_id", "origin", "drift_1", "naive_1"] and "drift" in reports.page(result)


def gathered(table):
    table = table.compute() if hasattr(table, "compute") else table
    table = table.astype({table.columns[0]: object})
    return table.sort_values(list(table.columns[:2])).reset_index(drop=True)


@pytest.mark.parametrize("source", ["dask", "folder", "folder for each id"])
def test_a_partitioned_table_is_forecast_as_the_whole_is(source, tmp_path):
    frame = pd.concat([SALES, SALES.iloc[:2].assign(unique_id="short")]).sample(frac=1, random_state=0)
    table = dd.from_pandas(frame.reset_index(drop=True), npartitions=5)
    if source != "dask":
        table.to_parquet(tmp_path, write_index=False, partition_on=None if source == "folder" else ["unique_id"])
    with pytest.warns(UserWarning, match="1 of 13 series failed.*short: The series is too short"):
        result = tsplug.forecast_many(Ar1(), table if source == "dask" else tmp_path, 2, floor=100)
        expected = tsplug.forecast_many(Ar1(), frame, 2, floor=100)
    assert isinstance(result.forecasts, dd.DataFrame) and "12 series" in repr(result)
    for name in ("forecasts", "failures"):
        assert_frame_equal(gathered(getattr(result, name)), gathered(getattr(expected, name)), check_dtype=False)


def test_every_partition_has_the_step_and_the_last_time_of_the_whole_table():
    days = pd.date_range("2024-01-01", periods=60)
    slow = [pd.DataFrame({"id": k, "date": days[[k, k + 14, k + 28]], "y": 1}) for k in range(1, 9)]
    frame = pd.concat([pd.DataFrame({"id": 0, "date": days, "y": 4}), *slow], ignore_index=True)
    found, expected = (
        tsplug.forecast_many("mean", each, 2, absent="zero").forecasts for each in (dd.from_pandas(frame, 6), frame)
    )
    assert_frame_equal(gathered(found), gathered(expected))


@pytest.mark.parametrize("kind", ["pandas", "dask", "shared", "folder"])
def test_the_regressors_ahead_reach_their_partitions(kind, tmp_path):
    frame = SALES.assign(price=SALES["ds"].dt.month + (SALES.index % 5) * (kind != "shared"))
    later = frame.groupby("unique_id").cumcount(ascending=False) < 2
    future = frame[later].drop(columns="y")
    future = future.drop(columns="unique_id") if kind == "shared" else future
    given = dd.from_pandas(future, 2) if kind == "dask" else future
    frame[~later].to_parquet(tmp_path, index=False, partition_cols=["unique_id"])  # whose ids come as categories
    table = tmp_path if kind == "folder" else dd.from_pandas(frame[~later], 3)
    found = tsplug.forecast_many(Average(), table, 2, future=given)
    expected = tsplug.forecast_many(Average(), frame[~later], 2, future=future)
    assert_frame_equal(gathered(found.forecasts), gathered(expected.forecasts))


def test_the_workers_read_and_forecast_a_folder_and_keep_the_results(tmp_path):
    dd.from_pandas(SALES, 4).to_parquet(tmp_path)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        result = tsplug.forecast_many(Process(), tmp_path, 2, cluster=cluster.scheduler_address)
        with Client.current() as client:
            assert any(client.has_what().values())
            last, process = result.forecasts.compute()["mean"].to_numpy().reshape(-1, 2).T
            assert set(process) == set(client.run(os.getpid).values())
    assert sorted(last) == sorted(SALES.groupby("unique_id")["y"].last())


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda table: tsplug.forecast_many("naive", table), "needs h"),
        (lambda table: tsplug.forecast_many("naive", table.drop(columns="unique_id"), 1), "must be long"),
        (lambda table: tsplug.forecast_many("naive", table, 1, id="shop"), "Unknown id column"),
        (lambda table: tsplug.backtest_many("naive", table), "only forecast_many"),
        (lambda _: tsplug.forecast_many("naive", "no/such/folder", 1), "there is no 'no/such/folder'"),
        (lambda _: tsplug.forecast_many("naive", __file__, 1), "as Parquet"),
    ],
)
def test_what_a_partitioned_table_cannot_do_is_refused(run, message):
    with pytest.raises(InputError, match=message):
        run(dd.from_pandas(SALES, 2))


def test_a_polars_column_of_the_widest_integers():
    table = pl.DataFrame({"shop": ["a"] * 3, "year": [2001, 2002, 2003], "sold": pl.Series([1, 2, 3], dtype=pl.Int128)})
    result = tsplug.forecast_many("naive", table, h=1, id="shop", time="year", value="sold", level=None)
    assert result.forecasts["mean"].to_list() == [3]
