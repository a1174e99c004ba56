"""What holds for any series, and what is refused."""

import inspect
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import tsplug
from recordings import ROOT
from tsplug import InputError, diagnostics
from tsplug.diagnostics import LagPolynomial

AIR = tsplug.dataset("AirPassengers")
GAPPED = AIR.mask(np.isin(np.arange(144), [3, 50, 51, 140]))
UNITLESS = {
    "acf": diagnostics.acf,
    "pacf": diagnostics.pacf,
    "ccf": lambda y: diagnostics.ccf(y, y),
    "lagged_correlations": diagnostics.lagged_correlations,
    "ljung_box": lambda y: diagnostics.ljung_box(y).statistic,
    "kpss": lambda y: diagnostics.kpss(y, "trend").statistic,
    "adf": lambda y: diagnostics.adf(y).statistic,
    "pp": lambda y: diagnostics.pp(y).statistic,
    "ndiffs": lambda y: [diagnostics.ndiffs(y, test=test) for test in ("kpss", "adf", "pp")],
    "nsdiffs": lambda y: [diagnostics.nsdiffs(y, test=test) for test in ("seas", "ocsb")],
    "seasonal_strength": diagnostics.seasonal_strength,
}
IN_UNITS = {
    "stl": lambda y: diagnostics.stl(y, robust=True).to_frame(),
    "decompose": lambda y: diagnostics.decompose(y).to_frame(),
    "interpolate": diagnostics.interpolate,
    "mstl": lambda y: diagnostics.mstl(y).to_frame(),
    "clean": diagnostics.clean,
    "outliers": diagnostics.outliers,
    "ma": lambda y: diagnostics.ma(y, 4),
}
OTHERS = {
    "findfrequency": diagnostics.findfrequency,
    "box_cox_lambda": lambda y: [diagnostics.box_cox_lambda(y), diagnostics.box_cox_lambda(y.abs() + 1, "loglik")],
    "cv": lambda y: diagnostics.cv(tsplug.model("tslm").fit(y)).drop("AICc"),
    "breusch_godfrey": lambda y: diagnostics.breusch_godfrey(tsplug.model("tslm").fit(y), 1).statistic,
}
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
polynomials = st.lists(st.integers(-3, 3), min_size=1, max_size=5).map(LagPolynomial)

pytestmark = [pytest.mark.filterwarnings("error::RuntimeWarning"), pytest.mark.filterwarnings("ignore:The OCSB test")]


@pytest.mark.parametrize("y", [AIR, GAPPED], ids=["whole", "gaps"])
@pytest.mark.parametrize("unit", [2.0**-600, 2.0**600], ids=["tiny", "huge"])
def test_units_do_not_matter(y, unit):
    for name, job in UNITLESS.items():
        assert_allclose(job(y * unit), job(y), rtol=1e-9, err_msg=name)
    for name, job in IN_UNITS.items():
        assert_allclose(job(y * unit) / unit, job(y), rtol=1e-9, err_msg=name)


def test_a_high_level_does_not_matter():
    for name, job in UNITLESS.items():
        assert_allclose(job(AIR + 1e9), job(AIR), rtol=1e-5, atol=1e-7, err_msg=name)


def test_any_short_series_gives_a_value_or_a_clear_error():
    jobs, answered, random = UNITLESS | IN_UNITS | OTHERS, Counter(), np.random.default_rng(1)
    for _ in range(60):
        values = random.choice([0, 1, 0, -1, 2.5, 1e9, np.nan][: random.integers(2, 8)], random.integers(1, 31))
        y = tsplug.ts(values, frequency=random.choice([1, 2, 4, 7]))
        for name, job in jobs.items():
            try:
                result = np.asarray(job(y), dtype=float)
            except InputError:
                continue
            assert not np.isinf(result).any(), name
            assert result.ndim or np.isfinite(result), name
            answered[name] += 1
    assert {name: answered[name] for name in jobs if answered[name] < 20} == {}


def test_arguments_come_in_the_order_that_the_manual_shows():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    shown = re.findall(r"^\| `(\w+)\((.*?)\)` \|", page, re.MULTILINE)
    assert len(shown) > 20
    for name, arguments in shown:
        listed = [each.partition("=")[0] for each in arguments.partition(", *")[0].split(", ")][1:]
        parameters = list(inspect.signature(getattr(diagnostics, name)).parameters.values())[1:]
        assert listed == [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD][: len(listed)]
    assert diagnostics.stl(AIR, 13).trend.equals(diagnostics.stl(AIR, s_window=13).trend)


def test_the_parts_make_up_the_series_and_keep_its_dates():
    y = pd.Series(GAPPED.to_numpy(), pd.date_range("1949-01-01", periods=144, freq="MS"))
    before, parts = y.copy(), diagnostics.stl(y, s_window=11)
    assert_allclose(parts.trend + parts.seasonal + parts.remainder, y)
    assert parts.adjusted.index.equals(y.index)
    parts = diagnostics.decompose(y, type="multiplicative")
    assert_allclose((parts.trend * parts.remainder).iloc[6:-6], parts.adjusted.iloc[6:-6])
    assert y.equals(before)


@pytest.mark.parametrize("kind", ["additive", "multiplicative"])
def test_the_seasonal_figure_is_the_first_cycle(kind):
    figure = diagnostics.seasonal_figure(AIR.to_numpy(), 12, kind == "multiplicative")
    assert np.array_equal(figure, diagnostics.decompose(AIR, type=kind).seasonal.iloc[:12])


def test_a_date_without_a_row_is_a_gap():
    y = pd.Series(GAPPED.to_numpy(), pd.date_range("2020-01-01", periods=144))
    assert diagnostics.acf(y.dropna()).equals(diagnostics.acf(y.to_numpy()))


def test_a_leading_series_peaks_at_a_negative_lag():
    x = tsplug.synthetic.noise(200)
    assert diagnostics.ccf(x, x.shift(3)).idxmax() == -3


def test_a_p_value_at_the_end_of_its_table_prints_as_a_bound():
    assert "p-value <= 0.01" in str(diagnostics.kpss(AIR))
    assert "p-value >= 0.1" in str(diagnostics.kpss(AIR.diff()))


@quick
@given(polynomials, polynomials, polynomials)
def test_polynomials_form_a_ring(a, b, c):
    assert a * (b + c) == b * a + c * a
    assert (a - b) + b == a
    assert a**2 == a * a
    assert_allclose((a * b).apply(AIR).iloc[8:], a.apply(b.apply(AIR)).iloc[8:])


@quick
@given(polynomials.filter(lambda each: each.coef[0]))
def test_a_polynomial_times_its_inverse_is_one(a):
    product = (a * a.inverse(8)).coef[:9]
    assert_allclose(product, np.eye(len(product))[0], atol=1e-9)
    assert a.is_stable == (np.abs(a.roots) > 1.001).all()


def test_polynomials_print_as_on_paper():
    assert repr(LagPolynomial.ar([0.5]) * LagPolynomial.ma([-1], 12)) == "1 - 0.5 B - B^12 + 0.5 B^13"
    assert repr(1 - LagPolynomial([1])) == "0"


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: diagnostics.acf([]), "empty"),
        (lambda: diagnostics.acf(np.array([1, np.inf, 2])), "infinite"),
        (lambda: diagnostics.acf([3, 3, 3]), "constant"),
        (lambda: diagnostics.acf(tsplug.dataset("Seatbelts")), "one series"),
        (lambda: diagnostics.pacf(AIR, -1), "max_lag must be"),
        (lambda: diagnostics.ccf(AIR, tsplug.dataset("UKgas")), "different steps"),
        (lambda: diagnostics.ccf(AIR.iloc[:50], AIR.iloc[60:]), "share fewer than two"),
        (lambda: diagnostics.lagged_correlations(AIR, [143]), "needs 145 values"),
        (lambda: diagnostics.ljung_box(AIR, lag=144), "smaller lag"),
        (lambda: diagnostics.kpss(AIR, "Level"), "Did you mean 'level'"),
        (lambda: diagnostics.adf(AIR, lags=80), "fewer lags"),
        (lambda: diagnostics.adf(np.arange(50.0)), "fits y exactly"),
        (lambda: diagnostics.ndiffs(AIR, test=["kpss"]), "Unknown test"),
        (lambda: diagnostics.nsdiffs(AIR.to_numpy()), "needs a season"),
        (lambda: diagnostics.stl(AIR.iloc[:24]), "at least 25 values"),
        (lambda: diagnostics.decompose(AIR - 200, type="multiplicative"), "above 0"),
        (lambda: LagPolynomial(["a"]), "finite numbers"),
        (lambda: LagPolynomial([0, 1]).inverse(3), "no constant term"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
