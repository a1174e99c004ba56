"""Agreement with R's hts on Australian tourism."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import recorded

R = recorded("hierarchies")
FORMULAS = {"nested": "state/zone", "crossed": "state * zone"}
# R's ets does not repeat itself on two of these series when their last digits change, so only R can give its base.
CASES = [
    pytest.param(kind, model, method, marks=[pytest.mark.live_r] * (model == "r.ets"))
    for kind in FORMULAS
    for model, own in R[kind].items()
    for method in own
]


@pytest.mark.parametrize(("kind", "model", "method"), CASES)
def test_the_forecasts_are_those_of_hts(kind, model, method):
    theirs, times = R[kind][model][method], pd.period_range("1998Q1", "2016Q4", freq="Q")
    table = pd.concat(
        pd.DataFrame({"state": name[:3], "zone": name[3:], "time": times, "y": R["visnights"][name]}) for name in theirs
    )
    ours = tsplug.forecast_many(model, table, 8, hierarchy=FORMULAS[kind], reconcile=method, level=None)
    for name, mean in theirs.items():
        assert_allclose(ours[name[:3], name[3:]]["mean"], mean, 1e-6)
    assert_allclose(ours["(all)", "(all)"]["mean"], pd.DataFrame(theirs).sum(axis=1), 1e-6)
