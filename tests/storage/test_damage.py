"""A file that is damaged, newer or hostile gets a clear error, and nothing that it holds is run."""

import io
import json
import sys
import zipfile
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest

import tsplug
from toys import Ar1, registered
from tsplug import InputError, PluginError, TsplugError

AIR = tsplug.dataset("AirPassengers").iloc[:48].set_axis(np.arange("2020-01", "2024-01", dtype="M8[M]").astype("M8[s]"))


class Saved:
    """A saved fit, taken apart so that it can be put together wrongly, with right checksums."""

    def __init__(self, model, folder):
        self.path = folder / "fit.tsplug"
        model.fit(AIR).save(self.path)
        with zipfile.ZipFile(self.path) as archive:
            self.members = {name: archive.read(name) for name in archive.namelist()}

    @property
    def document(self):
        return json.loads(self.members["fit.json"])

    def with_members(self, members):
        with zipfile.ZipFile(self.path, "w") as archive:
            for name, data in (self.members | members).items():
                archive.writestr(name, data)
        return self.path

    def with_value(self, place, value):
        document = self.document
        reduce(getitem, place[:-1], document)[place[-1]] = value
        return self.with_members({"fit.json": json.dumps(document)})


@pytest.fixture
def saved(tmp_path):
    return Saved(registered(Ar1()), tmp_path)


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def places(node, above=()):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield (*above, key)
        yield from places(child, (*above, key))


def test_a_truncated_file_is_refused_wherever_it_ends(saved):
    whole = saved.path.read_bytes()
    for length in range(0, len(whole), 13):
        saved.path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="truncated, damaged or not a saved"):
            tsplug.load(saved.path)


def test_a_flipped_bit_is_refused_or_changes_nothing(saved):
    whole, expected, refused = saved.path.read_bytes(), tsplug.load(saved.path).forecast(2, level=80).to_frame(), 0
    for place in range(0, len(whole), 7):
        saved.path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            assert tsplug.load(saved.path).forecast(2, level=80).to_frame().equals(expected)
        except InputError:
            refused += 1
    assert refused > len(whole) / 14


def test_a_newer_format_says_to_upgrade(saved):
    with pytest.raises(InputError, match=r"format version 3.*Upgrade tsplug"):
        tsplug.load(saved.with_members({"fit.json": '{"format_version": 3}'}))


MODEL = ("fit", "trained", "trained", "model")


def test_a_missing_plugin_is_named_and_not_imported(saved):
    model = {"forecaster": {"name": "this.s", "plugin": "this", "parameters": {"dict": []}}}
    with pytest.raises(PluginError, match=r"'this\.s' of the plugin 'this', which is missing\. Install"):
        tsplug.load(saved.with_value(MODEL, model))
    assert "this" not in sys.modules


def test_a_missing_engine_says_what_to_install(saved, monkeypatch):
    monkeypatch.setattr(Ar1, "requires", ("no_such_engine",))
    with pytest.raises(PluginError, match="pip install no_such_engine"):
        tsplug.load(saved.path)


def test_a_class_that_the_file_names_is_not_built(saved):
    with pytest.raises(InputError, match="damaged"):
        tsplug.load(saved.with_value(MODEL, {"record": {"class": "this.s", "fields": {}}}))
    assert "this" not in sys.modules


def test_a_pickled_array_is_not_unpickled(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    trap = as_npy(np.array([Trap()]))
    with pytest.raises(InputError, match="damaged"):
        tsplug.load(saved.with_members({"data/0.npy": trap}))
    assert not (tmp_path / "ran").exists()
    np.load(io.BytesIO(trap), allow_pickle=True)
    assert (tmp_path / "ran").exists()


def test_a_file_that_would_expand_without_bound_is_refused(saved):
    with zipfile.ZipFile(saved.path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("data/9.bin", bytes(20 * 2**20))
    with pytest.raises(InputError, match="expands more"):
        tsplug.load(saved.path)
    with pytest.raises(InputError, match="RecursionError"):
        tsplug.load(saved.with_members({"fit.json": "[" * 100_000}))


VALUES = [None, True, -1, 0, 7, 10**6, 2**70, 0.5, "", "x", [], [1], {}, {"tuple": []}, {"float": "nan"}]
ARRAYS = [np.empty(0), np.empty((0, 1)), np.ones(1), np.ones((3, 3)), np.ones(500), np.ones(2, int), np.array("x")]


@pytest.mark.parametrize(
    "model",
    [
        Ar1(box_cox=0),
        tsplug.model("arima", order=(1, 0, 1), seasonal=(1, 1, 0), include_drift=True),
        tsplug.model("holt_winters"),
        tsplug.Transformed(tsplug.model("drift"), ["log", "detrend"]),
    ],
    ids=lambda model: model.name,
)
@pytest.mark.filterwarnings("ignore")
def test_any_wrong_content_gives_a_clear_error_or_a_usable_fit(model, tmp_path):
    """A wrong state, which is its plugin's to judge, may raise anything later, but must not crash a kernel."""
    saved, random = Saved(registered(model) if isinstance(model, Ar1) else model, tmp_path), np.random.default_rng(0)

    def use(path, in_state):
        with suppress(TsplugError):
            fit = tsplug.load(path)
            with suppress(Exception if in_state else ()):
                assert np.isfinite(fit.forecast(3, level=80).mean).all() and len(fit.residuals) == len(AIR)
            assert fit.label in str(fit)

    for place in places(document := saved.document):
        use(saved.with_value(place, VALUES[random.integers(len(VALUES))]), "state" in place)
    for name in saved.members:
        for array in ARRAYS:
            use(saved.with_members({name: as_npy(array)}), name in str(document["fit"]["trained"]))
