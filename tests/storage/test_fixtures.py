"""Files that an earlier version saved still open, and give the forecasts that they gave then."""

import json

import pytest

import tsplug
from storage.make_fixtures import FOLDER, answers

NAMES = sorted(path.stem for path in FOLDER.glob("*.tsplug"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.live_r] * name.startswith("r.")) for name in NAMES]
)
def test_a_fixture_gives_its_forecast(name):
    expected = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    tolerance = 1e-5 if name.startswith("keras.") else 1e-9  # networks work in single precision
    expected["numbers"] = pytest.approx(expected["numbers"], rel=tolerance)
    assert answers(tsplug.load(FOLDER / f"{name}.tsplug")) == expected


def test_every_built_in_plugin_has_a_fixture():
    assert set(tsplug.models().loc[NAMES, "plugin"]) == {"core", "native", "statsmodels", "r", "keras", "sklearn"}
