"""The diagnostics, the transforms and the statsmodels plugin, beside statsmodels, R and the other peers.

With --parity, it counts the M3 series on which ndiffs, nsdiffs and the order of an autoregression are R's.
"""

import harness  # isort: skip

import sys
from functools import partial

import numpy as np
import pandas as pd
from coreforecast.differences import num_diffs, num_seas_diffs
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa import api as sm
from statsmodels.tsa.ar_model import ar_select_order

import tsplug
import tsplug_r
from tsplug import diagnostics as ours
from tsplug_r import Ts

H = 12


def seasonal_series(n: int, period: int, seed: int = 0) -> np.ndarray:
    parts = tsplug.synthetic
    waves = parts.seasonality(n, period, 8, shape="triangle")
    return (parts.trend(n, 20 / n, 100) + waves + parts.autoregressive(n, [0.6, 0.2], seed=seed)).to_numpy()


def compare(job, repeats, own, peers, in_r, **data):
    def each(call):
        return harness.seconds(lambda: [call() for _ in range(repeats)], warm=call if repeats > 1 else None) / repeats

    own()
    taken = {name: each(call) for name, call in peers.items()}
    if in_r:
        timed = partial(tsplug_r.seconds, f"function(y) for (i in 1:{repeats}) {in_r}", **data)
        taken["R"] = (min(timed(), timed()) if repeats > 1 else timed()) / repeats
    harness.report(job, each(own), taken)


def diagnostics(n: int, period: int, repeats: int) -> None:
    harness.heading(f"Diagnostics: {n:,} values, period {period}")
    y = seasonal_series(n, period)
    gapped = np.where(np.random.default_rng(1).random(n) < 0.03, np.nan, y)
    other, lags, adf_lags = np.roll(y, 3), min(2 * period, n // 3), min(int((n - 1) ** (1 / 3)), 24)
    short = int(4 * (n / 100) ** 0.25)
    frame = pd.Series(y)
    jobs = {
        "acf": (
            lambda: ours.acf(y, lags),
            {"statsmodels": lambda: sm.acf(y, nlags=lags)},
            f"acf(y, {lags}, plot=FALSE)",
        ),
        "pacf": (
            lambda: ours.pacf(y, lags),
            {"statsmodels": lambda: sm.pacf(y, lags, "ldb")} if n < 50_000 else {},  # which takes n^2 steps
            f"pacf(y, {lags}, plot=FALSE)",
        ),
        "ccf": (
            lambda: ours.ccf(y, other, lags),
            {"statsmodels": lambda: [sm.ccf(*pair, False, nlags=lags + 1) for pair in ((y, other), (other, y))]},
            f"ccf(y, y, {lags}, plot=FALSE)",
        ),
        "lagged_correlations": (
            lambda: ours.lagged_correlations(y, 8),
            {"pandas": lambda: frame.shift(list(range(9))).corr()},
            "cor(embed(c(rep(NA, 8), y), 9), use='pairwise')",
        ),
        "ljung_box": (
            lambda: ours.ljung_box(y, lags),
            {"statsmodels": lambda: acorr_ljungbox(y, [lags])} if n < 50_000 else {},
            f"Box.test(y, {lags}, 'Ljung')",
        ),
        "kpss": (lambda: ours.kpss(y), {"statsmodels": lambda: sm.kpss(y, nlags=short)}, "tseries::kpss.test(y)"),
        "adf": (
            lambda: ours.adf(y, lags=adf_lags),
            {"statsmodels": lambda: sm.adfuller(y, adf_lags, "ct", None)},
            f"tseries::adf.test(y, k={adf_lags})",
        ),
        "ndiffs": (lambda: ours.ndiffs(y), {"coreforecast": lambda: num_diffs(y, 2)}, "forecast::ndiffs(y)"),
        "nsdiffs": (
            lambda: ours.nsdiffs(y, frequency=period),
            {"coreforecast": lambda: num_seas_diffs(y, period)},
            "forecast::nsdiffs(y)",
        ),
        "stl": (
            lambda: ours.stl(y, 11, frequency=period),
            {"statsmodels": partial(stl_with_jumps, y, period)},
            "stl(y, 11)",
        ),
        "stl, robust": (
            lambda: ours.stl(y, 11, frequency=period, robust=True),
            {"statsmodels": partial(stl_with_jumps, y, period, 1, 15)},
            "stl(y, 11, robust=TRUE)",
        ),
        "decompose": (
            lambda: ours.decompose(y, frequency=period),
            {"statsmodels": lambda: sm.seasonal_decompose(y, period=period)},
            "decompose(y)",
        ),
    }
    for job, (own, peers, in_r) in jobs.items():
        compare(job, repeats, own, peers, in_r, y=Ts(y, period))
    compare(
        "interpolate",
        repeats,
        lambda: ours.interpolate(gapped, period),
        {},
        "forecast::na.interp(y)",
        y=Ts(gapped, period),
    )
    compare(
        "standardize and undo",
        repeats,
        lambda: (scaler := tsplug.transforms.Standardize().fit(y)).undo(scaler.apply(y)),
        {"scikit-learn": lambda: (scaler := StandardScaler()).inverse_transform(scaler.fit_transform(y[:, None]))},
        None,
    )


def stl_with_jumps(y, period, inner=2, outer=0):
    """statsmodels' STL with R's defaults, which are faster than its own."""
    trend, low_pass = int(np.ceil(1.5 * period / (1 - 1.5 / 11))) | 1, (period + 1) | 1
    jumps = {"seasonal_jump": 2, "trend_jump": -(-trend // 10), "low_pass_jump": -(-low_pass // 10)}
    return sm.STL(y, period, 11, trend, low_pass, seasonal_deg=0, **jumps).fit(inner, outer)


def models(n: int, repeats: int) -> None:
    harness.heading(f"The statsmodels plugin, fit and forecast: {n:,} values")
    y = seasonal_series(n, 12)
    table = np.column_stack([y, seasonal_series(n, 5, 1), seasonal_series(n, 7, 2)])
    gapped = np.where(np.arange(n) % 50 == 20, np.nan, y)

    def fitted(name, data, **parameters):
        return lambda: tsplug.model(f"statsmodels.{name}", **parameters).fit(data, frequency=12).forecast(H).mean

    def autoreg(model):
        return model.fit().get_prediction(n, n + H - 1).conf_int()

    def var(**order):
        fit = sm.VAR(table).fit(**order)
        return fit.forecast_interval(table[-fit.k_ar :], H)

    def arima(data, *orders):
        return lambda: sm.ARIMA(data, None, *orders).fit().get_forecast(H).conf_int()

    for job, own, peer, in_r in [
        ("autoreg, order 12", fitted("autoreg", y, order=12), lambda: autoreg(sm.AutoReg(y, 12)), "FALSE, 12"),
        (
            "autoreg, up to 20",
            fitted("autoreg", y, max_order=20),
            lambda: autoreg(ar_select_order(y, 20).model),
            "TRUE, 20",
        ),
    ]:
        compare(job, repeats, own, {"statsmodels": peer}, f"predict(ar.ols(y, {in_r}), n.ahead={H})", y=Ts(y, 12))
    compare("var, order 4", repeats, fitted("var", table, order=4), {"statsmodels": lambda: var(maxlags=4)}, None)
    compare(
        "var, up to 8",
        repeats,
        fitted("var", table, max_order=8),
        {"statsmodels": lambda: var(maxlags=8, ic="aic")},
        None,
    )
    airline = (0, 1, 1), (0, 1, 1, 12)
    for job, data, orders in [("(2,0,1)", y, [(2, 0, 1)]), ("airline", y, airline), ("airline, gaps", gapped, airline)]:
        data, seasonal = data[:3000], orders[1][:3] if orders[1:] else (0, 0, 0)
        own = fitted("arima", data, order=orders[0], seasonal=seasonal)
        compare(f"arima {job}, {len(data):,} values", 1, own, {"statsmodels": arima(data, *orders)}, None)


def parity() -> None:
    in_r = """function(y) suppressWarnings({
        seasonal <- function(test) if (frequency(y) > 1) forecast::nsdiffs(y, test = test) else 0
        c(sapply(c("kpss", "adf", "pp"), function(test) forecast::ndiffs(y, test = test), USE.NAMES = FALSE),
          seasonal("seas"), seasonal("ocsb"), ar.ols(y)$order)
    })"""
    names = ["ndiffs kpss", "ndiffs adf", "ndiffs pp", "nsdiffs seas", "nsdiffs ocsb", "autoreg order"]
    same, shortened = [], []
    for _, y, frequency, _ in harness.m3():
        fit = tsplug.model("statsmodels.autoreg").fit(y)
        found = [ours.ndiffs(y, test=test) for test in ("kpss", "adf", "pp")]
        found += [ours.nsdiffs(y, test, frequency=frequency) if frequency > 1 else 0 for test in ("seas", "ocsb")]
        same.append(np.equal([*found, fit.order], tsplug_r.call(in_r, y=Ts(y, frequency))))
        shortened.append(bool(fit.notes))
    agreement = pd.DataFrame(same, columns=names)
    print(f"Equal to R, of {len(same):,}:\n{agreement.sum().to_string()}")
    print(
        f"Of the other orders, with a note that R overfits: {(~agreement['autoreg order'] & np.array(shortened)).sum()}"
    )


if __name__ == "__main__":
    if "--parity" in sys.argv:
        parity()
    else:
        for size in ((30, 4, 50), (144, 12, 50), (17_520, 168, 2), (500_000, 24, 1)):
            diagnostics(*size)
        for size in ((144, 20), (100_000, 1)):
            models(*size)
