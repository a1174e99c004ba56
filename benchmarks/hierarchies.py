"""From a long table to reconciled forecasts, beside hierarchicalforecast and R's hts: tsplug r install hts

The base model is the cheapest, `naive`, so that the time is that of the hierarchy. hts is handed a matrix.
An argument names another Rscript that has hts.
"""

import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import harness
import numpy as np
import pandas as pd

import tsplug

RSCRIPT = sys.argv[1:] or [sys.executable, "-m", "tsplug", "r", "run"]
H, ROWS, FORMULA = 12, 100, "state/shop/item"
IN_HTS = {"bottom_up": 'method = "bu"', "ols": 'weights = "ols"', "wls_var": "", "mint_shrink": 'weights = "mint"'}


def sales(*sizes: int, rows: int = ROWS, seed: int = 1) -> pd.DataFrame:
    """Random walks in noise, with a swing that each state's share."""
    random, times = np.random.default_rng(seed), pd.date_range("2015-01-01", periods=rows, freq="MS")
    steps = random.normal(size=(*sizes, rows)) + random.normal(0, 0.3, (sizes[0], 1, 1, rows))
    labels = [[f"{letter}{number:03}" for number in range(size)] for letter, size in zip("STI", sizes, strict=True)]
    index = pd.MultiIndex.from_product([*labels, times], names=["state", "shop", "item", "ds"])
    return pd.DataFrame(
        {"y": (100 + steps.cumsum(axis=-1) + random.normal(size=steps.shape)).ravel()}, index
    ).reset_index()


def ours(table: pd.DataFrame, method: str, level: tuple[int, ...] | None, formula: str = FORMULA) -> object:
    return tsplug.forecast_many("naive", table, H, hierarchy=formula, reconcile=method, level=level, n_jobs=1).forecasts


def hierarchicalforecast(table: pd.DataFrame, method: str, level: tuple[int, ...] | None) -> object:
    from hierarchicalforecast import core, methods, utils
    from statsforecast import StatsForecast, models

    sparse = method != "mint_shrink" and not level
    summed, summing, tags = utils.aggregate(
        table.assign(all="all"), [["all", "state", "shop", "item"][:depth] for depth in range(1, 5)], sparse_s=sparse
    )
    fits, fitted = StatsForecast([models.Naive()], "MS"), method in ("wls_var", "mint_shrink") or bool(level)
    levels = level and list(level)
    base = fits.forecast(H, summed, fitted=fitted, level=levels)
    if method == "bottom_up":
        reconciler = methods.BottomUpSparse() if sparse else methods.BottomUp()
    else:
        reconciler = (methods.MinTraceSparse if sparse else methods.MinTrace)(method)
    past = fits.forecast_fitted_values() if fitted else None
    return core.HierarchicalReconciliation([reconciler]).reconcile(base, tags, summing, past, levels, is_balanced=True)


def hts(table: pd.DataFrame, method: str) -> float:
    values = "\n".join(map(str, table["y"])).encode()
    code = f"""suppressMessages(library(hts))
    y <- ts(matrix(scan(file("stdin"), quiet = TRUE), {ROWS}), frequency = 12)
    nodes <- list(10, rep(10, 10), rep(10, 100))
    cat(system.time(forecast(hts(y, nodes), {H}, fmethod = "rw", {IN_HTS[method]}))[["elapsed"]])"""
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "hts.R")).write_text(code)
        return float(subprocess.run([*RSCRIPT, script], input=values, capture_output=True, check=True).stdout)


def coverage(method: str, trials: int = 20) -> str:
    """Of the 95% intervals of `ses`, which is the right model, at the bottom and for the totals."""
    tables = [
        tsplug.backtest_many(
            "ses", sales(3, 3, 5, seed=seed), 3, folds=5, step=3, hierarchy=FORMULA, reconcile=method, level=95
        ).forecasts
        for seed in range(trials)
    ]
    table = pd.concat(tables)
    held = table["actual"].between(table["lower_95"], table["upper_95"]).groupby(table["item"] == "(all)").mean()
    return " | ".join(f"{100 * share:.1f}%" for share in held)


if __name__ == "__main__":
    harness.heading("30,000 bottom series of 100 rows, by mint_shrink with intervals")
    large = sales(10, 30, 100)
    for formula in (FORMULA, "state/shop * item"):
        harness.report(formula, harness.seconds(partial(ours, large, "mint_shrink", (80, 95), formula), 1), {})
    print(f"\nPeak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")

    harness.heading("1,000 bottom series of 100 rows")
    table = sales(10, 10, 10)
    for method, level in [*((method, None) for method in IN_HTS), ("mint_shrink", (80, 95))]:
        peer = partial(hierarchicalforecast, table, method, level)
        peers = {"hierarchicalforecast": harness.seconds(peer, warm=peer)}
        peers |= {} if level else {"hts": hts(table, method)}
        harness.report(
            method + ", intervals" * bool(level), harness.seconds(partial(ours, table, method, level)), peers
        )

    print("\n| Coverage of 95% intervals | Bottom | Totals |\n|---|---|---|")
    for method in ("top_down", *IN_HTS):
        print(f"| {method} | {coverage(method)} |", flush=True)
