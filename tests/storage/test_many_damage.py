"""The saved fits of many series, damaged or cut short."""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import reduce
from operator import getitem

import numpy as np
import pytest

import tsplug
from storage.make_fixtures import FOLDER
from storage.test_damage import ARRAYS, VALUES, as_npy, places
from tsplug import InputError, TsplugError

pytestmark = pytest.mark.filterwarnings("ignore")


def forecasts(path):
    return tsplug.load(path).forecast(3, level=80, n_jobs=1).forecasts


def test_a_truncated_file_or_a_flipped_bit_is_refused_or_changes_nothing(tmp_path):
    whole, path, refused = (FOLDER / "ets-many.tsplug").read_bytes(), tmp_path / "fits", 0
    expected = forecasts(FOLDER / "ets-many.tsplug")
    for place in range(0, len(whole), 37):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match="truncated, damaged or not a saved"):
            tsplug.load(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            assert forecasts(path).equals(expected)
        except InputError:
            refused += 1
    assert refused > len(whole) / 74


@pytest.mark.parametrize("name", ["ets-many", "tslm-many", "ses-hierarchy"])
def test_any_wrong_index_gives_a_clear_error_or_usable_fits(name, tmp_path):
    with zipfile.ZipFile(FOLDER / f"{name}.tsplug") as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    path, random, used = tmp_path / "fits", np.random.default_rng(0), []

    def use(member, data, what):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for each in members:
                archive.writestr(each, data if each == member else members[each])
        path.write_bytes(buffer.getvalue())
        with suppress(TsplugError):
            assert np.isfinite(forecasts(path)["mean"]).all(), what
            used.append(what)

    for place in places(json.loads(members["fit.json"])):
        document = json.loads(members["fit.json"])
        reduce(getitem, place[:-1], document)[place[-1]] = value = VALUES[random.integers(len(VALUES))]
        use("fit.json", json.dumps(document), (place, value))
    for member in members:
        for array in [*ARRAYS, *(np.full(3, each) for each in (-1, 0, 7, 2**62))]:
            use(member, as_npy(array), (member, array))
    assert used


def test_a_save_that_is_killed_half_way_leaves_the_old_file(tmp_path):
    (path := tmp_path / "fits").write_bytes(old := (FOLDER / "ets-many.tsplug").read_bytes())
    code = """
import sys, zipfile, tsplug
write = zipfile.ZipFile.writestr
def write_and_wait(archive, *arguments):
    write(archive, *arguments)
    if len(archive.namelist()) == 5:
        archive.fp.flush()
        print("half-way", flush=True)
        sys.stdin.read()
zipfile.ZipFile.writestr = write_and_wait
tsplug.load(sys.argv[1]).save(sys.argv[1])
"""
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saving:
        assert saving.stdout.readline().strip() == b"half-way"
        saving.kill()
    assert path.read_bytes() == old
    tsplug.load(path).save(path)
    assert forecasts(path).equals(forecasts(FOLDER / "ets-many.tsplug"))
