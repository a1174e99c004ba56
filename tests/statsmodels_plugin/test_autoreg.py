import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.api import VAR

import tsplug
from recordings import assert_r_repeats, recorded
from tsplug import InputError

R = recorded("autoregressions")
SETTINGS = {
    "chosen": {},
    "order=3": {"order": 3},
    "max_order=4": {"max_order": 4},
    "order=2, include_mean=False": {"order": 2, "include_mean": False},
}
LYNX = tsplug.dataset("lynx")


def series(name):
    if name == "deaths":
        return pd.DataFrame({each: tsplug.dataset(each) for each in ("mdeaths", "fdeaths")})
    y = tsplug.dataset(name)
    return y[["front", "rear", "PetrolPrice"]] if name == "Seatbelts" else y


def autoreg(**parameters):
    return tsplug.model("statsmodels.autoreg", **parameters)


def var(**parameters):
    return tsplug.model("statsmodels.var", **parameters)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("name", R)
def test_it_is_rs_ar_ols(name, setting):
    y, r = series(name), R[name][setting]
    fit = (autoreg if y.ndim == 1 else var)(**SETTINGS[setting]).fit(y)
    forecast = fit.forecast(6)
    assert fit.order == r["order"]
    ours = {"ar": fit.ar, "se": fit.se, "covariance": fit.covariance, "residuals": fit.residuals.iloc[-3:]}
    for part, values in (ours | {"mean": forecast.mean}).items():
        assert_allclose(np.ravel(values), r[part], rtol=1e-6, err_msg=part)
    if y.ndim == 1:
        assert_allclose(forecast.se, r["sd"])
    if r["constant"] is not None:
        means = r["centre"] + np.linalg.solve(np.eye(len(r["centre"])) - fit.ar.sum(axis=0), r["constant"])
        assert_allclose(fit.coef.filter(like="intercept"), means)


def test_a_vars_intervals_are_statsmodels_with_rs_divisor():
    y = series("Seatbelts")
    theirs = VAR(y.to_numpy()).fit(3)
    variance = theirs.mse(6).diagonal(axis1=1, axis2=2) * theirs.df_resid / theirs.nobs
    assert_allclose(var(order=3).fit(y).forecast(6).se, np.sqrt(variance))


def test_a_long_series_is_fitted_in_blocks_to_the_same_result():
    y = np.column_stack([tsplug.synthetic.autoregressive(9000, [0.6, 0.2], seed=seed) for seed in (1, 2)])
    fit, theirs = var(order=3).fit(y), VAR(y).fit(3)
    assert_allclose(fit.ar, theirs.coefs)
    assert_allclose(fit.covariance, theirs.sigma_u_mle)


def test_order_zero_without_a_mean_is_white_noise():
    forecast = autoreg(order=0, include_mean=False).fit(LYNX).forecast(2)
    assert_allclose([forecast.mean, forecast.se], [[0, 0], [np.sqrt((LYNX**2).mean())] * 2])


def test_a_short_series_is_not_fitted_exactly():
    fit = autoreg().fit(LYNX.iloc[:14])
    assert fit.order <= 2
    assert fit.notes[0].startswith("Unlike R, ")
    assert fit.sigma2 > 0.01 * LYNX.iloc[:14].var()


def test_rows_with_gaps_are_left_out_and_gaps_at_the_end_are_forecast_across():
    y = LYNX.mask(np.isin(np.arange(114), [50, 112, 113]))
    fit = autoreg(order=2).fit(y)
    rows = y.shift([0, 1, 2]).dropna().to_numpy()
    assert_allclose(fit.coef.iloc[:2], np.linalg.lstsq(np.c_[rows[:, 1:], np.ones(len(rows))], rows[:, 0], None)[0][:2])
    assert "5 of 112 rows" in fit.notes[0]
    assert_allclose(fit.forecast(3).to_frame(), fit.apply(y.iloc[:112]).forecast(5).to_frame().iloc[2:])


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_units_do_not_matter(unit):
    assert_allclose(
        autoreg().fit(LYNX * unit).forecast(4).to_frame() / unit, autoreg().fit(LYNX).forecast(4).to_frame()
    )


@pytest.mark.parametrize("y", [np.full(40, 3.0), np.arange(40.0), np.resize([1.0, 5, 2], 40)], ids=str)
def test_a_series_without_noise_is_continued(y):
    assert_allclose(autoreg().fit(y[:35]).forecast(5).mean, y[35:])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: autoreg(order=2, max_order=4), "only one of them"),
        (lambda: autoreg(order=-1), "order must be"),
        (lambda: autoreg(order=9).fit(LYNX.iloc[:15]), "too short"),
        (lambda: autoreg(order=2).fit(LYNX.mask(np.arange(114) % 2 == 0)), "too few runs"),
        (lambda: autoreg(order=3).fit(LYNX).apply(LYNX.iloc[:2]).forecast(1), "too short"),
        (lambda: autoreg().fit(series("deaths")), "takes one series"),
        (lambda: var().fit(series("deaths").assign(flat=1)), "'flat' is constant"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("autoregressions", tmp_path)


@pytest.mark.live_r
def test_crosscheck_finds_the_twin():
    assert tsplug.crosscheck(autoreg(), LYNX).verdict == "agree"
    assert tsplug.crosscheck(var(order=2), series("deaths")).verdict == "agree"


@pytest.mark.parametrize("name", ["deaths", "Seatbelts"])
@pytest.mark.parametrize("most", [4, None])
def test_the_order_by_bic_is_that_of_schwarzs_formula_on_shared_rows(name, most):
    y = series(name)
    criteria = VAR(y.to_numpy()).select_order(most or 10).ics["bic"]
    assert var(ic="bic", max_order=most).fit(y).order == 1 + np.argmin(criteria[1:])
