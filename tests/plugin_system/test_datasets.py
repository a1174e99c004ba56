import numpy as np
import pytest

import tsplug
from recordings import ROOT, assert_r_repeats


def test_cmort_is_indexed_like_rs_time():
    cmort = tsplug.dataset("cmort")
    assert len(cmort) == 508
    assert cmort.index[:2].tolist() == pytest.approx([1970, 1970 + 1 / 52], abs=1e-12)
    assert np.polyfit(cmort.index, cmort, 1) == pytest.approx([-1.6249, 3297.6062], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "rows", "columns", "frequency"),
    [("AirPassengers", 144, 1, 12), ("UKgas", 108, 1, 4), ("Seatbelts", 192, 8, 12), ("EuStockMarkets", 1860, 4, 260)],
)
def test_the_catalogue_gives_size_and_frequency(name, rows, columns, frequency):
    listed = tsplug.datasets.catalogue().loc[name, ["rows", "columns", "frequency"]].tolist()
    assert listed == pytest.approx([rows, columns, frequency])


def test_every_dataset_is_credited():
    assert all(tsplug.datasets.catalogue()["source"])


def test_gaps_are_nan():
    assert tsplug.dataset("presidents").isna().sum() == 6


def test_each_call_gives_a_fresh_copy():
    first = tsplug.dataset("Nile")
    first.iloc[0] = 0
    assert tsplug.dataset("Nile").iloc[0] == 1120


def test_a_misspelt_name_gets_the_right_one():
    with pytest.raises(tsplug.InputError, match="Did you mean 'AirPassengers'"):
        tsplug.dataset("airpassengers")


@pytest.mark.live_r
def test_the_values_are_rs(tmp_path):
    assert_r_repeats("datasets", tmp_path, record=ROOT / "tsplug" / "datasets" / "series.json", rel=1e-15)
