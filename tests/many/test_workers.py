"""Threads, processes and a Dask cluster give the same results, and survive the death of a worker."""

import logging
import os
import threading
from dataclasses import dataclass

import dask
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import tsplug
from toys import Ar1, Process, Spy, long_table
from tsplug import Abilities, InputError, PluginError

SALES = long_table(40)
PRIVATE = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}


@pytest.fixture(scope="module")
def cluster():
    # With no retries of Dask's own, ours are tested. On a busy machine, a worker can be slow to come back.
    settings = {"distributed.scheduler.allowed-failures": 0, "distributed.deploy.lost-worker-timeout": "10m"}
    with dask.config.set(settings), LocalCluster(n_workers=2, threads_per_worker=1, **PRIVATE) as made:
        yield made


@pytest.fixture(params=["processes", "cluster"])
def elsewhere(request):
    return {"n_jobs": 2} if request.param == "processes" else {"cluster": request.getfixturevalue("cluster")}


def ending_in(*last_values):
    return pd.DataFrame([np.zeros(len(last_values)), last_values])


@dataclass(frozen=True)
class Thread(Process):
    abilities = Abilities(intervals=True, thread_safe=True)

    def predict(self, state, history, future):
        return tsplug.Prediction(np.array([os.getpid(), hash(threading.current_thread().name) % 2**50]), np.ones(2))


def test_a_thread_safe_model_runs_on_threads():
    mean = tsplug.forecast_many(Thread(pause=0.005), SALES, h=2, n_jobs=2).forecasts["mean"]
    assert set(mean[::2]) == {os.getpid()} and mean[1::2].nunique() == 3  # the caller's own, which times the first few


def test_threads_change_no_digit():
    results = [tsplug.forecast_many("auto_arima", SALES, h=3, n_jobs=n_jobs).forecasts for n_jobs in (1, 3)]
    assert_frame_equal(*results, check_exact=True)


def test_a_short_job_starts_no_process_unasked():
    assert set(tsplug.forecast_many(Process(), SALES, h=2).forecasts["mean"][1::2]) == {os.getpid()}


def test_a_long_job_moves_to_processes_unasked_unless_its_model_cannot_travel(monkeypatch):
    monkeypatch.setattr("tsplug.running.parallel.PROCESSES_REPAY_SECONDS", -np.inf)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    processes = tsplug.forecast_many(Process(), SALES, h=2).forecasts["mean"][1::2].tolist()
    assert processes[0] == os.getpid() != processes[-1]
    assert len(tsplug.forecast_many(Spy([threading.Lock()]), SALES, h=1, level=None)) == 40


def test_other_processes_do_the_work_and_change_no_digit(elsewhere):
    assert os.getpid() not in set(tsplug.forecast_many(Process(), SALES, h=2, **elsewhere).forecasts["mean"])
    frame = pd.concat([SALES, SALES.iloc[:2].assign(unique_id="s1 short")])
    for model in (Ar1(), "drift"):
        with pytest.warns(UserWarning, match="have no fold"):
            here, there = (tsplug.backtest_many(model, frame, 2, folds=2, **at) for at in ({"n_jobs": 1}, elsewhere))
        assert_frame_equal(here.forecasts, there.forecasts, check_exact=True)
    with pytest.warns(UserWarning, match="too short"):
        here, there = (tsplug.forecast_many(Ar1(), frame, 2, **at) for at in ({"n_jobs": 1}, elsewhere))
    assert_frame_equal(here.forecasts, there.forecasts, check_exact=True)
    assert_frame_equal(here.failures, there.failures)


def test_a_class_that_no_module_holds_travels_by_value(elsewhere):
    @dataclass(frozen=True)
    class InANotebook(Spy):
        def predict(self, state, history, future):
            return np.full(future.h, 7)

    assert set(tsplug.forecast_many(InANotebook([]), SALES, h=1, level=None, **elsewhere).forecasts["mean"]) == {7}


def test_a_model_that_cannot_travel_gets_a_clear_error(elsewhere):
    with pytest.raises(PluginError, match=r"cannot pass between processes.*n_jobs=1"):
        tsplug.forecast_many(Spy([threading.Lock()]), SALES, h=1, **elsewhere)


def test_a_worker_that_dies_in_mid_run_loses_no_series(elsewhere, tmp_path):
    last = [*range(20), 666, *range(20)]
    result = tsplug.forecast_many(Process(once=str(tmp_path / "died")), ending_in(*last), h=2, **elsewhere)
    assert (tmp_path / "died").exists() and result.forecasts["mean"][::2].tolist() == last


def test_a_series_that_kills_every_worker_costs_no_other(elsewhere):
    with pytest.warns(UserWarning, match="crashed each worker"):
        result = tsplug.forecast_many(Process(), ending_in(1, 2, 666), h=2, **elsewhere)
    assert result.failures["id"].tolist() == [2] and result.forecasts["mean"][::2].tolist() == [1, 2]


def test_a_cluster_is_named_by_its_address_its_client_or_joblib(cluster):
    def processes(**options):
        return set(tsplug.forecast_many(Process(), SALES, h=2, **options).forecasts["mean"][1::2])

    with Client(cluster) as client:
        client.wait_for_workers(2)
        workers = set(client.run(os.getpid).values())
        assert processes(cluster=cluster.scheduler_address) <= workers
        assert processes(cluster=client) <= workers and client.status == "running"
        with joblib.parallel_config(backend="dask"):
            assert processes() <= workers
        assert processes() == {os.getpid()}


def test_a_model_that_runs_a_backtest_of_its_own_does_not_wait_for_the_cluster(cluster):
    @dataclass(frozen=True)
    class Tuned(Process):
        def learn(self, history):
            assert tsplug.backtest(Process(), history.y, h=2, folds=1).forecasts["mean"][1] == os.getpid()

    assert len(tsplug.forecast_many(Tuned(), long_table(4), h=2, cluster=cluster)) == 4


def test_a_cluster_that_cannot_work_is_refused(monkeypatch):
    monkeypatch.setattr("tsplug.running.cluster.WAIT_FOR_WORKERS_SECONDS", 0.1)
    with pytest.raises(InputError, match="Cannot use the Dask cluster"):
        tsplug.forecast_many("naive", SALES, h=1, cluster=4)
    with LocalCluster(n_workers=0, **PRIVATE) as empty:
        with Client(empty) as client, pytest.raises(PluginError, match="no worker"):
            tsplug.forecast_many("naive", SALES, h=1, cluster=client)
        with pytest.raises(InputError, match="client is closed"):
            tsplug.forecast_many("naive", SALES, h=1, cluster=client)
