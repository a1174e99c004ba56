import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import tsplug
from toys import Ar1, Average, Spy, registered
from tsplug import InputError, PluginError

AIR = tsplug.dataset("AirPassengers")
AIRLINE = tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1), box_cox=0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.tsplug"


def reloaded(fit, path):
    fit.save(path)
    return tsplug.load(path)


def test_a_new_process_forecasts_the_same_numbers_and_a_seasonal_arima_is_small(path):
    fit = AIRLINE.fit(AIR)
    fit.save(path)
    script = "import sys, tsplug; print(tsplug.load(sys.argv[1]).forecast(24).to_frame().values.tolist())"
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert json.loads(printed) == fit.forecast(24).to_frame().to_numpy().tolist()
    assert path.stat().st_size < 50_000


def test_regular_times_take_almost_no_room(path):
    tsplug.model("naive").fit(pd.Series(1.0, pd.date_range("2020", periods=100_000, freq="h"))).save(path)
    assert path.stat().st_size < 20_000


@pytest.mark.parametrize(
    "index",
    [
        None,
        pd.RangeIndex(5, 65, 2, name="row"),
        pd.Index(np.arange(1990, 2020)),
        pd.Index(np.arange(100, 130, dtype=np.uint8)),
        pd.Index(np.arange(-9, 21, dtype=np.float32)),
        AIR.index[3:33],
        pd.period_range("2020Q3", periods=30, freq="Q-MAR"),
        pd.date_range("2020-01-31", periods=30, freq="ME", name="month"),
        pd.date_range("2020-01-15", periods=30, freq=pd.DateOffset(months=1)),
        pd.date_range("2020-01-01", periods=30, freq="SMS"),
        pd.bdate_range("2020-12-01", periods=30, freq="C", holidays=["2020-12-25", "2021-01-14"]),
        pd.date_range("2020-03-15", periods=33, tz="Europe/Paris").delete([3, 4, 9])[::-1],
        pd.date_range("2020-10-24", periods=30, freq="h", tz="Europe/Paris"),
        pd.date_range("2020-10-24", periods=30, freq="15min", tz="UTC"),
        pd.date_range("2020-01-01T00:00+05:30", periods=30),
        pd.timedelta_range("0s", periods=30, freq="10s"),
    ],
    ids=lambda index: "array" if index is None else str(index[0]),
)
def test_every_kind_of_time_survives(index, path):
    values, x = AIR.to_numpy()[:30], {"x": np.arange(30.0)}
    fit = registered(Average()).fit(values if index is None else pd.Series(values, index, name="sales"), x)
    loaded, later = reloaded(fit, path), {"x": np.ones(5)}
    assert_frame_equal(loaded.forecast(5, later).to_frame(), fit.forecast(5, later).to_frame(), check_exact=True)
    assert_series_equal(loaded.residuals, fit.residuals, check_exact=True, check_freq=False)
    assert str(loaded) == str(fit) and loaded.model == fit.model


@pytest.mark.parametrize("names", [["a", "b"], [1, 2.5], [("a", 1), ("a", 2)], pd.date_range("2020", periods=2)])
def test_the_names_of_targets_survive(names, path):
    fit = registered(Average()).fit(pd.DataFrame(np.eye(2), columns=pd.Index(names, tupleize_cols=False)))
    assert_frame_equal(reloaded(fit, path).forecast(1).mean, fit.forecast(1).mean)


def test_an_applied_fit_keeps_its_estimates_its_history_and_its_calibration(path, monkeypatch):
    fit = registered(Ar1(box_cox=0)).fit(AIR.iloc[:100]).apply(AIR.iloc[120:])
    fit.save(path)
    expected = [each.forecast(7).to_frame() for each in (fit, fit.apply(AIR))]
    monkeypatch.setattr(Ar1, "train", None)  # loading never trains
    loaded = tsplug.load(path)
    assert loaded.rows == 100
    for each, table in zip((loaded, loaded.apply(AIR)), expected, strict=True):
        assert_frame_equal(each.forecast(7).to_frame(), table, check_exact=True)


class Knot(NamedTuple):
    place: int
    height: float


@dataclass
class Everything:
    knots: list[Knot]
    best: Knot | None
    plain: dict


@dataclass(frozen=True)
class Hoarder(tsplug.Forecaster):
    plain: object = None

    def learn(self, history) -> Everything:
        return Everything([Knot(1, np.inf)], Knot(2, -0.0), {"it": self.plain})

    def predict(self, state, history, future):
        return np.zeros(future.h)


@pytest.mark.parametrize(
    "plain",
    [
        [None, True, 2**70, 0.1, np.nan, "é\n", b"\0"],
        {(1, 2): {"float": "inf"}, 3: ()},
        [np.float32(0.1), np.bool_(True), np.uint8(7), np.datetime64("2020-01-01")],
        [np.eye(2, dtype=np.float32).T, np.array(["a"]), np.array(3), np.empty((0, 2), int)],
    ],
)
def test_plain_data_and_annotated_classes_come_back_as_they_were(plain, path):
    fit = registered(Hoarder(plain)).fit([1, 2])
    assert repr(reloaded(fit, path).state) == repr(fit.state)


def test_a_departure_from_r_keeps_its_figures(path):
    note = reloaded(registered(Hoarder(tsplug.Departure("Unlike R.", "se"))).fit([1, 2]), path).state.plain["it"]
    assert (note, note.figures) == ("Unlike R.", ("se",))


def test_the_seasons_and_the_dates_survive(path):
    y = pd.Series(np.arange(400.0), pd.date_range("2020", periods=400, freq="h"))
    for frequency, periods in [(None, (24, 168, 8766)), ((12, 48), (12, 48)), (1, ())]:
        loaded = reloaded(tsplug.model("naive").fit(y, frequency=frequency), path)
        assert loaded.periods == periods and loaded.history.times.equals(y.index)


def test_equal_arrays_in_a_state_stay_apart(path):
    first, second = reloaded(registered(Hoarder([np.zeros(2), np.zeros(2)])).fit([1, 2]), path).state.plain["it"]
    first += 1
    assert second.tolist() == [0, 0]


@pytest.mark.parametrize("foreign", [print, {1}, np.array([None]), 1j, np.complex128(1j)])
def test_a_state_that_would_need_pickle_is_refused(foreign, path):
    with pytest.raises(PluginError, match="cannot be saved"):
        registered(Hoarder(foreign)).fit([1, 2]).save(path)
    assert not path.exists()


def test_a_model_that_no_plugin_registers_is_refused(path):
    with pytest.raises(PluginError, match=r"no plugin registers it.*tsplug\.register"):
        Spy([]).fit([1, 2]).save(path)


def test_the_file_is_json_and_arrays_and_equal_fits_give_equal_files(path, tmp_path):
    for each in (path, tmp_path / "again"):
        AIRLINE.fit(AIR).save(each)
    assert path.read_bytes() == (tmp_path / "again").read_bytes()
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("fit.json"))["format_version"] == 2
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {"json", "npy"}


def test_a_full_disk_leaves_the_old_file_and_no_other(path):
    resource = pytest.importorskip("resource")
    AIRLINE.fit(AIR).save(path)
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    large = tsplug.model("naive").fit(np.random.default_rng(0).random(500_000))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))  # writes past it fail, as on a full disk
    try:
        with pytest.raises(OSError, match=r"Cannot write.*Nothing was changed"):
            large.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == old and list(path.parent.iterdir()) == [path]


def test_ctrl_c_leaves_the_old_file_and_no_other(path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        AIRLINE.fit(AIR).save(path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_over_a_file_keeps_its_mode_and_the_links_to_it(path, tmp_path):
    path.touch(0o600)
    (link := tmp_path / "latest").symlink_to(path)
    AIRLINE.fit(AIR).save(link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600 and tsplug.load(path).model == AIRLINE


def test_a_bad_path_is_named(tmp_path):
    fit = tsplug.model("naive").fit(AIR)
    for call, where in product([fit.save, tsplug.load], [tmp_path, tmp_path / "no" / "fit", tmp_path / ("a" * 300)]):
        with pytest.raises(InputError, match=f"Cannot (read|write) .*{where.name}"):
            call(where)
