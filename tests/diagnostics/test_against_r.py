import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import assert_r_repeats, recorded
from tsplug import diagnostics
from tsplug.diagnostics import LagPolynomial

R = recorded("diagnostics")
NAMES = list(R["series"])
SEASONAL = [name for name in NAMES if "stl" in R["series"][name]]
STL_OPTIONS = {
    "periodic": {},
    "window": {"s_window": 7},
    "robust": {"s_window": 13, "robust": True},
    "detailed": {
        "s_window": 8,
        "s_degree": 1,
        "t_window": 20,
        "t_degree": 0,
        "l_window": 15,
        "t_jump": 3,
        "inner": 3,
        "outer": 1,
    },
}


def series(name):
    y = tsplug.dataset(name.removesuffix(" with gaps")).astype(float)
    if name.endswith("gaps"):
        y.iloc[[0, 6, 7, 8, 29, -6]] = np.nan
    return y


def thinned(values):
    n = len(values)
    return np.asarray(values)[list(dict.fromkeys([0, 1, *range(0, n, 23), n - 2, n - 1]))]


def assert_same(ours, theirs, scale=1.0):
    assert_allclose(ours, np.array(theirs, dtype=float), rtol=1e-8, atol=1e-9 * scale)


def assert_same_test(result, theirs, parameter):
    assert_same([result.statistic, result.p_value, parameter], list(theirs.values()))


@pytest.mark.parametrize("name", NAMES)
def test_correlations(name):
    y, r = series(name), R["series"][name]
    frequency = tsplug.model("naive").fit(y).frequency
    later = tsplug.ts(np.sqrt(y.to_numpy()), y.index[0] + 3 / frequency, frequency)
    assert_same(diagnostics.acf(y), r["acf"])
    assert_same(diagnostics.pacf(y), r["pacf"])
    assert_same(diagnostics.ccf(y, later), r["ccf"])
    assert_same(diagnostics.lagged_correlations(y, [1, 2, 12]), r["lagged"])
    # R bridges gaps by itself, which the next test shows to be wrong.
    result = diagnostics.ljung_box(y.diff().iloc[1:].interpolate(limit_area="inside"))
    assert_same_test(result, r["ljung_box"], result.df)


def test_ljung_box_finds_no_correlation_in_white_noise_with_gaps():
    random = np.random.default_rng(0)
    draws = np.where(random.random((400, 200)) < 0.2, np.nan, random.normal(size=(400, 200)))

    def rejected(table):
        return np.mean([diagnostics.ljung_box(y).p_value < 0.05 for y in table])

    assert 0.03 < rejected(draws) < 0.08
    assert rejected(pd.DataFrame(draws).interpolate(axis=1, limit_area="inside").to_numpy()) > 0.3
    assert rejected(draws[:, 1:] + draws[:, :-1]) > 0.9


def test_acf_at_long_lags():
    assert_same(thinned(diagnostics.acf(series("cmort with gaps"), 400)), R["long_acf"])


@pytest.mark.parametrize("name", NAMES)
def test_unit_root_tests(name):
    y, r = series(name), R["series"][name]
    for kind in ("level", "trend"):
        result = diagnostics.kpss(y, kind)
        assert_same_test(result, r["kpss"][kind], result.lags)
        assert_same(diagnostics.pp(y, kind).statistic, r["pp"][kind])
    for key, result in {"default": diagnostics.adf(y), "one_lag": diagnostics.adf(y, lags=1)}.items():
        assert_same_test(result, r["adf"][key], result.lags)
    assert_same(diagnostics.adf(y, "level", 2).statistic, r["adf_level"])


@pytest.mark.parametrize("name", NAMES)
def test_ndiffs(name):
    y, wanted = series(name), R["series"][name]["ndiffs"]
    found = {key: diagnostics.ndiffs(y, float(key.split()[2]), *key.split()[:2]) for key in wanted}
    assert found == wanted


@pytest.mark.parametrize("name", NAMES)
def test_interpolation(name):
    y = series(name)
    filled = diagnostics.interpolate(y)
    assert_same(filled[y.isna()], R["series"][name]["interpolated"])
    assert filled[y.notna()].equals(y.dropna())


@pytest.mark.filterwarnings("ignore:The OCSB test takes no gaps")
@pytest.mark.parametrize("name", SEASONAL)
def test_seasonal_differences(name):
    y, r = series(name), R["series"][name]
    assert_same(diagnostics.seasonal_strength(y), r["strength"])
    found = [diagnostics.nsdiffs(y), diagnostics.nsdiffs(y, max_D=2), diagnostics.nsdiffs(y, test="ocsb")]
    assert found == list(r["nsdiffs"].values())


@pytest.mark.parametrize("name", SEASONAL)
def test_decompositions(name):
    y, r = series(name), R["series"][name]
    results = [(diagnostics.stl(y, **options), r["stl"][key]) for key, options in STL_OPTIONS.items()]
    results += [(diagnostics.decompose(y, type=kind), parts) for kind, parts in r["decompose"].items()]
    for result, parts in results:
        for part, values in parts.items():
            assert_same(thinned(getattr(result, part)), values, y.std())


def test_ljung_box_counts_a_fits_terms_as_checkresiduals_does():
    lake = tsplug.dataset("LakeHuron")
    fits = {
        "airline": tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1)).fit(np.log(series("AirPassengers"))),
        "lake": tsplug.model("arima", order=(2, 0, 0)).fit(lake, xreg={"year": lake.index.to_numpy()}),
        "ets": tsplug.model("ets", components="ANA").fit(series("USAccDeaths")),
        "naive": tsplug.model("naive").fit(series("Nile")),
    }
    for name, fit in fits.items():
        result = diagnostics.ljung_box(fit)
        assert_allclose([result.statistic, result.p_value, result.df], list(R["residuals"][name].values()), rtol=1e-3)


def test_lag_polynomials():
    assert_same(LagPolynomial.ma([1, 0.3]).divide(LagPolynomial.ar([1, -0.25]), 12).coef[1:], R["psi"])
    assert_same(np.sort(np.abs(LagPolynomial([1, -0.5, 0.3, -0.1]).roots)), R["roots"])
    both = LagPolynomial.difference() * LagPolynomial.difference(lag=12)
    assert_same(thinned(both.apply(series("AirPassengers with gaps")).iloc[13:]), R["differences"])


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("diagnostics", tmp_path)
