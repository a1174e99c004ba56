"""Fits of many series that are kept: each is the fit that the series would have alone."""

import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tsplug
from toys import Ar1, Average, Spy, long_table, registered
from tsplug import InputError

SALES = long_table(4)
IS_NEW = SALES.groupby("unique_id").cumcount(ascending=False) < 3
OLD, NEW = SALES[~IS_NEW], SALES[IS_NEW]
MODELS = [tsplug.model("ets"), tsplug.model("arima", order=(1, 1, 0), box_cox="auto"), tsplug.model("tslm"), Ar1()]
OFFERS = SALES.assign(offer=np.random.default_rng(0).choice(["none", "flyer", "coupon"], len(SALES)))


def series(frame, name):
    return frame[frame["unique_id"] == name].set_index("ds")["y"]


def assert_same(found, forecast):
    assert_frame_equal(found, forecast.to_frame(), rtol=1e-10, check_names=False, check_freq=False)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_kept_fits_forecast_and_update_as_each_would_alone(model):
    fits = tsplug.fit_many(model, OLD)
    assert_frame_equal(fits.forecast(3).forecasts, tsplug.forecast_many(model, OLD, h=3).forecasts)
    # Rows after the end, a revision, a missing value that erases nothing, and rows before the start.
    earlier = pd.DataFrame({"unique_id": "s3", "ds": pd.to_datetime(["2015-02-01", "2015-03-01"]), "y": [99.0, 101]})
    rows = pd.concat([NEW, OLD.iloc[[50]].assign(y=90.0), OLD.iloc[[51]].assign(y=np.nan), earlier])
    for refit in (False, True):
        later = fits.update(rows, refit)
        result = later.forecast(3)
        for name in fits:
            alone = model.fit(series(OLD, name)).update(series(rows, name), refit=refit)
            assert_same(result[name], alone.forecast(3))
            assert_same(later[name].forecast(3).to_frame(), alone.forecast(3))
    assert len(fits["s0"].y) == 57


def test_an_update_trains_only_new_series_and_those_that_had_failed():
    spy = Spy([], fails_at=(58,))
    with pytest.warns(UserWarning, match="1 of 3 series failed.*s1: ZeroDivisionError"):
        fits = tsplug.fit_many(spy, OLD.query("unique_id != 's0'"))
    assert list(fits) == ["s2", "s3"] and "s1" not in fits and "s2" in fits and "2 series" in repr(fits)
    with pytest.raises(InputError, match=r"has no fit.*bad luck"):
        fits["s1"]
    spy.trainings.clear()
    later = fits.update(pd.concat([NEW, OLD.query("unique_id == 's0'")]))
    assert list(later) == ["s0", "s1", "s2", "s3"] and later.failures.empty
    assert spy.trainings[-2:] == [tuple(series(SALES, name).iloc[[0, -1]]) for name in ("s0", "s1")]


@pytest.mark.filterwarnings("ignore:1 of 4 series failed")
def test_a_refused_series_is_not_fitted_to_its_new_rows_alone(tmp_path):
    tsplug.fit_many("naive", pd.concat([OLD, OLD.query("unique_id == 's1'").tail(1)])).save(tmp_path / "fits.tsplug")
    later = tsplug.load(tmp_path / "fits.tsplug").update(NEW).update(NEW)
    assert list(later) == ["s0", "s2", "s3"]
    assert later.failures["reason"].item().count("Its rows were not kept") == 1
    assert later.update(SALES)["s1"].y.equals(tsplug.fit_many("naive", SALES)["s1"].y)


def test_a_wide_table_is_updated_with_new_columns():
    wide = SALES.pivot(index="ds", columns="unique_id", values="y")
    fits = tsplug.fit_many("naive", wide.iloc[:50, [2, 0]]).update(wide.iloc[48:])
    assert list(fits) == ["s2", "s0", "s1", "s3"] and fits["s0"].y.equals(wide["s0"].dropna().rename("y"))


def test_with_absent_zeros_an_update_runs_every_series_to_its_last_time():
    days = pd.date_range("2024-01-01", periods=40)
    sales = pd.DataFrame({"id": ["fast"] * 30 + ["slow"] * 2, "date": [*days[:30], *days[[3, 20]]], "y": 2})
    rows = pd.DataFrame({"id": ["fast", "new"], "date": ["2024-02-09", "2024-02-05"], "y": 5})
    fits = tsplug.fit_many("mean", sales, absent="zero").update(rows)
    assert fits["slow"].y.sum() == 4 and fits["new"].y.tolist() == [5, 0, 0, 0, 0]
    assert set(fits.forecast(1, level=None).forecasts["date"]) == {pd.Timestamp("2024-02-10")}


def test_regressors_ahead_come_from_future_or_from_rows_with_no_value(tmp_path):
    model, future = tsplug.model("tslm", season=False), OFFERS[IS_NEW].drop(columns="y")
    expected = tsplug.forecast_many(model, OFFERS[~IS_NEW], future=future).forecasts
    assert_frame_equal(
        tsplug.fit_many(model, OFFERS[~IS_NEW], xreg="offer").forecast(future=future).forecasts, expected
    )
    tsplug.fit_many(model, OFFERS.assign(y=OFFERS["y"].mask(IS_NEW)), xreg="offer").save(tmp_path / "fits")
    fits = tsplug.load(tmp_path / "fits")
    assert_frame_equal(fits.forecast().forecasts, expected)
    assert fits.update(NEW.assign(offer=None))["s1"].history.xreg[-3:].tolist() == [
        [offer == "flyer", offer == "none"] for offer in future.query("unique_id == 's1'")["offer"]
    ]
    with pytest.warns(UserWarning, match="1 of 4 series failed.*new level 'gift'"):
        fits.forecast(future=future.assign(offer=["gift"] + ["none"] * 11))
    with pytest.raises(InputError, match="no regressors"):
        tsplug.fit_many(model, OLD).forecast(future=future)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (NEW.iloc[[0, 0]], "s0 cannot be used.*duplicate"),
        (NEW.assign(y="n/a"), "s0 and 3 more series cannot be used.*text"),
        (NEW.assign(ds=NEW["ds"].dt.tz_localize("UTC")), "a zone to both or to neither"),
        (NEW.assign(ds=range(12)), "the same kind of time"),
        (NEW.assign(unique_id=7), "the same type"),
        (NEW.drop(columns="y"), "Unknown value column 'y'"),
        (pd.DataFrame({"unique_id": "s0", "ds": pd.date_range("2019-10-01", periods=60), "y": 1.5}), "of s0"),
    ],
)
def test_new_rows_that_would_spoil_a_series_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        tsplug.fit_many("naive", OLD).update(rows)


@pytest.mark.parametrize("model", [MODELS[0], Ar1()], ids=lambda model: model.name)
def test_saved_fits_open_whole_and_can_be_updated_and_saved_over(model, tmp_path):
    registered(Ar1())
    bad = pd.DataFrame({"unique_id": ["short", "text"], "ds": SALES["ds"].iloc[0], "y": [1, "n/a"]})
    with pytest.warns(UserWarning, match="series failed"):
        fits = tsplug.fit_many(model, pd.concat([OLD, bad]).astype({"unique_id": "category"}), frequency=4)
        fits.save(path := tmp_path / "fits.tsplug")
        loaded = tsplug.load(path)
        tsplug.load(path).update(NEW).save(path)
        for ours, theirs in ((fits, pickle.loads(pickle.dumps(loaded))), (fits.update(NEW), tsplug.load(path))):
            assert_frame_equal(ours.forecast(3).forecasts, theirs.forecast(3).forecasts, check_exact=True)
            for name in ("failures", "fits", "notes"):
                assert_frame_equal(getattr(ours, name), getattr(theirs, name))


def test_saved_fits_forecast_in_a_new_process(tmp_path):
    frame = SALES.assign(shop=SALES["unique_id"].str[1].astype(int), ds=SALES["ds"].dt.tz_localize("Asia/Tokyo"))
    fits = tsplug.fit_many("ets", frame, id=["shop", "unique_id"])
    fits.save(tmp_path / "fits.tsplug")
    code = "import tsplug; print(tsplug.load('fits.tsplug')[2, 's2'].forecast(2).to_frame().to_csv())"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == fits[2, "s2"].forecast(2).to_frame().to_csv().strip()


def test_one_series_opens_without_reading_the_rest_and_damage_shows_when_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("tsplug.storage.many.BLOCK_BYTES", 1)
    fits = tsplug.fit_many("drift", SALES)
    fits.save(path := tmp_path / "fits.tsplug")
    with zipfile.ZipFile(path) as archive:
        place = archive.getinfo("blocks/2.bin").header_offset + 100
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)
    loaded = tsplug.load(path)
    assert list(loaded) == list(fits) and loaded["s1"].y.equals(fits["s1"].y)
    for use in (lambda: loaded["s2"], loaded.forecast):
        with pytest.raises(InputError, match="damaged"):
            use()


@pytest.mark.parametrize("options", [{}, {"floor": 100}, {"bootstrap": True, "seed": 5, "paths": 200, "floor": 98}])
@pytest.mark.parametrize("model", [tsplug.model("ses"), tsplug.model("drift"), Ar1()], ids=lambda model: model.name)
def test_each_series_has_the_distribution_that_it_has_alone(model, options):
    for result in (
        tsplug.forecast_many(model, SALES, 3, **options),
        tsplug.fit_many(model, SALES).forecast(3, **options),
    ):
        tables = result.quantiles([0.5, 0.95]), result.total(), result.simulate(20, seed=7)
        quantiles, totals, paths = (each.set_index("unique_id").drop(columns="ds", errors="ignore") for each in tables)
        for place, name in enumerate(result):
            fit = model.fit(series(SALES, name))
            alone = fit.forecast(3, **options)
            assert_same(result[name], alone)
            np.testing.assert_allclose(quantiles.loc[name], alone.quantiles([0.5, 0.95]))
            np.testing.assert_allclose(totals.loc[name], alone.total())
            own = fit.simulate(3, 20, 7 + place, options.get("bootstrap", False), floor=options.get("floor"))
            np.testing.assert_allclose(paths.loc[name], own)


def test_several_targets_have_a_row_each_in_quantiles_totals_and_paths():
    frame = SALES.assign(z=SALES["y"] - 100 + SALES.index % 3)
    result = tsplug.forecast_many(Average(), frame, 2, value=["y", "z"])
    alone = Average().fit(frame.query("unique_id == 's1'").set_index("ds")[["y", "z"]]).forecast(2)
    np.testing.assert_allclose(result.quantiles(0.9)[0.9][4:8], alone.quantiles(0.9)[0.9])
    np.testing.assert_allclose(result.total().iloc[2:4, 2:], alone.total().T)
    np.testing.assert_allclose(result.simulate(5, seed=0).iloc[4:8, 3:], alone.fit.simulate(2, 5, seed=1))


def test_a_series_with_no_total_says_why():
    frame = pd.concat([SALES, OLD.iloc[:4].assign(unique_id="short")])
    with pytest.warns(UserWarning, match="Missing total for short. There are no paths"):
        totals = tsplug.forecast_many(Ar1(), frame, 2).total()
    assert totals["upper_95"].isna().tolist() == [False] * 4 + [True]


def test_the_notes_of_a_model_are_grouped():
    y = pd.Series(np.random.default_rng(0).normal(size=400), pd.date_range("2024", periods=400, freq="h"))
    (note,), wide = tsplug.model("ets").fit(y, frequency=168).notes, {"a": y, "b": y + 1, "c": y[5:]}
    for result in (tsplug.forecast_many("ets", wide, 2, frequency=168), tsplug.fit_many("ets", wide, frequency=168)):
        assert result.notes["note"].tolist() == [note] * 3 and result.grouped_notes == [f"a and 2 more series: {note}"]
    assert tsplug.backtest("ets", y, folds=2, frequency=168).notes == [f"ets, in 2 of 2 trainings: {note}"]
    assert tsplug.backtest_many("ets", wide, folds=2, frequency=168).notes == [f"ets, in 3 of 3 series: {note}"]


def test_several_seasons_reach_each_series_and_are_saved(tmp_path):
    tsplug.fit_many("naive", SALES, frequency=(3, 12)).save(tmp_path / "fits")
    assert tsplug.load(tmp_path / "fits").update(NEW)["s1"].periods == (3, 12)


@pytest.mark.parametrize(
    "index",
    [
        pd.bdate_range("2020-01-01", periods=60),
        pd.date_range("2020-10-23", periods=60, freq="h", tz="Europe/Paris"),
        pd.date_range("2020-01-31", periods=60, freq="ME"),
        pd.period_range("2020Q1", periods=60, freq="Q"),
        pd.timedelta_range(0, periods=60, freq="min"),
        pd.RangeIndex(60),
        tsplug.ts(np.ones(60), 1970, 12).index,
    ],
    ids=lambda index: str(index[1]),
)
@pytest.mark.parametrize("layout", ["wide", "long"])
def test_every_kind_of_time_is_saved_and_updated(index, layout, tmp_path):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), index, ["a", "b"])

    def table(rows):
        return rows if layout == "wide" else rows.rename_axis("time").reset_index().melt("time", var_name="id")

    tsplug.fit_many("drift", table(wide.iloc[:57])).save(tmp_path / "fits")
    found = tsplug.load(tmp_path / "fits").update(table(wide.iloc[57:58])).update(table(wide.iloc[57:]), refit=True)
    assert_frame_equal(found.forecast(2).forecasts, tsplug.forecast_many("drift", table(wide), 2).forecasts)
