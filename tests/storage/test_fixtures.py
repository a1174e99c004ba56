"""Files that an earlier version saved still open, and give the forecasts that they gave then."""

import json

import numpy as np
import pytest

import tsplug
from storage.make_fixtures import FITS, FOLDER, answers


@pytest.mark.filterwarnings("ignore:There is no 95% interval", "ignore::tsplug.backtesting.FailureWarning")
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.live_r] * name.startswith("r.")) for name in sorted(FITS)]
)
def test_a_fixture_gives_its_forecast(name):
    recorded = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    tolerance = 1e-5 if name.startswith("keras.") else 1e-9  # networks work in single precision
    given = answers(fit := tsplug.load(FOLDER / f"{name}.tsplug"))
    if fit.model.can().non_negative:  # its conformal bounds stop at zero, and the recorded ones do not
        recorded["numbers"] = np.maximum(recorded["numbers"], 0).tolist()
    for kind, expected in recorded.items():
        inexact = kind in ("numbers", "coef", "fitted")
        assert given[kind] == (pytest.approx(expected, rel=tolerance, nan_ok=True) if inexact else expected), kind


def test_every_file_is_tested_and_every_built_in_plugin_has_one():
    assert {path.stem for path in FOLDER.glob("*.tsplug")} == set(FITS)
    plugins = tsplug.models().loc[[name.partition("-")[0] for name in FITS], "plugin"]
    assert set(plugins) >= {"core", "native", "statsmodels", "r", "keras", "sklearn"}
