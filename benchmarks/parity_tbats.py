"""Counts how often `tbats` and `bats` agree with live R, on samples of M3 and of M4's hourly series.

R needs about 15 minutes of CPU. Its answers are kept in output/parity, so a second run asks it only about the misses.
"""

import harness  # isort: skip

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from parity import KEPT, Case, verdict_on

import tsplug
import tsplug_r
from tsplug.crosschecking import Answer, compare

# R's forecast() looks for the trend's beta under the name beta.v, so it is asked both without that and with it.
IN_R = """function(name, y, h) {
  fit <- suppressWarnings(get(name)(y, use.parallel = FALSE))
  ahead <- function(fit) forecast_parts(forecast(fit, h, level = 95))
  mended <- modifyList(fit, list(beta.v = fit[["beta"]]))
  c(report_tbats(fit), list(residuals = c(fit$errors), plain = ahead(fit), mended = ahead(mended)))
}"""
MENDED = "agree once R is given beta.v"
COLUMNS = ("agree", MENDED, "r-unstable")


def cases(study: str, seed: int, m4_hourly: Path) -> Iterator[Case]:
    if study == "tbats_hourly":
        table = pd.read_csv(m4_hourly, index_col=0)
        for name, row in table.iloc[np.random.default_rng(seed).permutation(len(table))[:30]].iterrows():
            yield Case(name, tsplug.model("tbats"), row.dropna().to_numpy(float), (24, 168), 48)
    else:
        for series in harness.m3_sample(500, seed):
            yield Case(series.name, tsplug.model(study), series.y, series.frequency, len(series.test))


def kept_at(case: Case) -> Path:
    return KEPT / f"{case.model.name}-{case.name}"


def ask_r(case: Case) -> list[dict[str, Any]]:
    """The fields of R's answer, without beta.v and with it."""
    periods = case.frequency if isinstance(case.frequency, tuple) else (case.frequency,)
    found = tsplug_r.call(IN_R, name=case.model.name, y=tsplug_r.Ts(case.y, periods[-1], 1, periods), h=case.h)
    fit = {"label": found["label"][0], "coef": found["coef"], "sigma2": found["sigma2"][0]}
    return [
        fit | {"residuals": found["residuals"], "mean": fc["mean"], "lower95": fc["lower"], "upper95": fc["upper"]}
        for fc in (found["plain"], found["mended"])
    ]


def verdict(case: Case) -> tuple[str, str]:
    if not kept_at(case).exists():
        joblib.dump(ask_r(case), kept_at(case))
    plain, mended = (Answer(**each) for each in joblib.load(kept_at(case)))
    ours = Answer.of(case.model.fit(case.y, None, case.frequency, case.h))
    comparison = compare(ours, mended)
    if comparison.agrees and ours.label == mended.label:
        return "agree" if compare(ours, plain).agrees else MENDED, ""
    found, reason = verdict_on(case)
    # Any other verdict is a miss: R's fault with the intervals is no excuse once it is mended.
    return found if found == "r-unstable" else "differ", f"{reason} {'; '.join(comparison.misses[:2])}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help="of tbats, bats and tbats_hourly")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--m4-hourly", type=Path, help="the M4 competition's Hourly-train.csv, for tbats_hourly")
    options = parser.parse_args()
    KEPT.mkdir(parents=True, exist_ok=True)
    print(f"| Study | Fits | {' | '.join(COLUMNS)} | differ | Stable cases that agree |\n{'|---' * 7}|")
    misses = []
    for study in options.studies or ["tbats", "bats", *["tbats_hourly"] * bool(options.m4_hourly)]:
        results = {case.name: verdict(case) for case in cases(study, options.seed, options.m4_hourly)}
        counts = Counter(found for found, _ in results.values())
        share = (counts["agree"] + counts[MENDED]) / (len(results) - counts["r-unstable"])
        shown = " | ".join(str(counts[each]) for each in (*COLUMNS, "differ"))
        print(f"| {study} | {len(results)} | {shown} | {share:.2%} |", flush=True)
        misses += [f"{found}: {study} {name}. {reason}" for name, (found, reason) in results.items() if reason]
    print("", *misses, sep="\n")


if __name__ == "__main__":
    main()
