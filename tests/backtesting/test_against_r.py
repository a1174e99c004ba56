import numpy as np
import pytest

import tsplug
from recordings import assert_r_repeats, recorded

PASSENGERS = tsplug.dataset("AirPassengers")
AIR = np.log(PASSENGERS)
GAPPY = AIR.mask(np.isin(np.arange(144), [29, 30, 124, 132]))
NILE, HURON = tsplug.dataset("Nile"), tsplug.dataset("LakeHuron")


def airline(**more):
    return tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1), dialect="forecast", **more)


BACKTESTS = {
    "expanding": (airline(), AIR, {"h": 3, "initial": 120}),
    "window": (airline(), AIR, {"h": 3, "window": 100}),
    "gaps": (airline(), GAPPY, {"h": 3, "initial": 120}),
    "no_refit": (airline(), AIR, {"h": 3, "initial": 120, "refit": False}),
    "box_cox": (airline(box_cox="auto"), PASSENGERS, {"h": 3, "initial": 130}),
    "regressors": (
        tsplug.model("arima", order=(2, 0, 0)),
        HURON,
        {"h": 2, "initial": 80, "xreg": {"year": HURON.index.to_numpy() - 1920}},
    ),
    "drift": ("drift", NILE, {"h": 4, "initial": 10}),
    "ets": ("ets", NILE, {"h": 2, "initial": 90}),
}


def test_the_airline_model_has_the_known_errors():
    by_horizon = tsplug.backtest(airline(), AIR, h=3, initial=120).scores_by_horizon
    assert by_horizon["RMSE"].tolist() == pytest.approx([0.03396805, 0.03540924, 0.03615239], abs=1e-7)
    assert by_horizon["n"].tolist() == [24, 23, 22]


@pytest.mark.parametrize("case", BACKTESTS)
def test_errors_are_those_of_tscv(case):
    model, y, options = BACKTESTS[case]
    expected = np.array(recorded("backtests")["errors"][case], float)
    errors = tsplug.backtest(model, y, **options).errors
    np.testing.assert_allclose(errors, expected, atol=1e-5 * np.nanstd(expected), rtol=0)


@pytest.mark.parametrize(
    ("case", "model", "y", "rows"),
    [
        ("seasonal", airline(), AIR, 120),
        ("yearly", tsplug.model("drift"), NILE, 80),
        ("gaps", tsplug.model("snaive"), GAPPY, 120),
    ],
)
def test_accuracy_is_that_of_r(case, model, y, rows):
    table = model.fit(y.iloc[:rows]).forecast(len(y) - rows).accuracy(y)
    for row, measures in recorded("backtests")["accuracy"][case].items():
        expected = {name: np.nan if value is None else value for name, value in measures.items()}
        assert table.loc[row, list(expected)].to_dict() == pytest.approx(expected, rel=1e-5, abs=1e-6, nan_ok=True)


def test_diebold_mariano_is_dm_test():
    errors = tsplug.backtest(["naive", "mean"], NILE, h=3, initial=20).errors.iloc[:78]
    for case in recorded("backtests")["diebold_mariano"]:
        h = case["options"]["h"]
        found = tsplug.diebold_mariano(errors["naive", h], errors["mean", h], **case["options"])
        assert found == pytest.approx((case["statistic"], case["p_value"], 78), rel=1e-9)


@pytest.mark.live_r
def test_r_still_gives_the_recorded_answers(tmp_path):
    assert_r_repeats("backtests", tmp_path)
