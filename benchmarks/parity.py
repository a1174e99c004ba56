"""Counts the verdicts of `crosscheck` against live R, on all of M3 and on ARIMA fits drawn at random.

R needs about two hours of CPU for all four studies. Its answers are kept in output/parity, so that a run can be
resumed, and a second one asks R only about the cases that differ. Delete the folder to start afresh.
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import harness
import joblib
import numpy as np

import tsplug
from tsplug.crosschecking import VERDICTS, Answer, compare, crosscheck_fit

KEPT = Path(__file__).parent.parent / "output" / "parity"
SHAKY = "equivalent, and R is unstable"


class Case(NamedTuple):
    name: str
    model: tsplug.Forecaster
    y: np.ndarray
    frequency: int
    h: int
    xreg: Any = None
    newxreg: Any = None


def on_all_of_m3(study: str) -> Iterator[Case]:
    for series in harness.m3():
        if study == "airline":
            model = tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1) if series.frequency > 1 else (0, 0, 0))
        else:
            model = tsplug.model(study)
        yield Case(series.name, model, series.y, series.frequency, len(series.test))


def drawn_at_random(count: int, seed: int) -> Iterator[Case]:
    """Orders up to (2,1,2)(1,1,1), all methods and both dialects; a fifth each with drift, regressors and gaps."""
    random, everything = np.random.default_rng(seed), harness.m3()
    for _ in range(count):
        series = everything[random.integers(len(everything))]
        y, h = series.y.copy(), len(series.test)
        order, seasonal = random.integers((3, 2, 3)), random.integers((2, 2, 2)) * (series.frequency > 1)
        dialect = str(random.choice(["stats", "forecast"]))
        drift = bool(dialect == "forecast" and order[1] + seasonal[1] < 2 and random.random() < 0.45)
        method = str(random.choice(["CSS-ML", "CSS-ML", "ML", "CSS"]))
        model = tsplug.model(
            "arima", order=order, seasonal=seasonal, method=method, dialect=dialect, include_drift=drift
        )
        xreg = newxreg = None
        if random.random() < 0.2:
            columns = random.integers(1, 4)
            regressors = random.normal(size=(len(y) + h, columns)) * 10.0 ** random.integers(-1, 3, columns)
            regressors[:, 0] = regressors[:, 0].cumsum()
            xreg, newxreg = regressors[: len(y)], regressors[len(y) :]
        if random.random() < 0.2:
            y[random.choice(len(y), max(1, len(y) // 20), replace=False)] = np.nan
        yield Case(series.name, model, y, series.frequency, h, xreg, newxreg)


def verdict_on(case: Case) -> tuple[str, str]:
    """The verdict and its reason."""
    kept = KEPT / joblib.hash((case.model.text, *case[2:]))
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = case.model.fit(case.y, case.xreg, case.frequency, case.h)
            ours = Answer.of(fit, newxreg=case.newxreg)
        except tsplug.TsplugError as error:
            return "failed", str(error)
        if kept.exists():
            theirs, verdict, reason = joblib.load(kept)
            if theirs["label"] and compare(ours, Answer(**theirs)).agrees:
                return "agree", ""
            if verdict in ("r-unstable", SHAKY):  # a fact about R, whatever we now answer
                return SHAKY if compare(ours, Answer(**theirs)).equivalent else "r-unstable", reason
        check = crosscheck_fit(fit, newxreg=case.newxreg)
        verdict = SHAKY if check.verdict == "equivalent" and not check.stable else check.verdict
    joblib.dump((vars(check.theirs), verdict, check.reason), kept.with_suffix(".part"))
    kept.with_suffix(".part").replace(kept)
    return verdict, check.reason


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["random", "airline", "auto_arima", "ets"])
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--seed", type=int, default=2027, help="of the random study")
    options = parser.parse_args()
    KEPT.mkdir(parents=True, exist_ok=True)
    columns, misses = [*VERDICTS, SHAKY, "failed"], []
    print(f"| Study | Fits | {' | '.join(columns)} | Stable cases that agree |\n{'|---' * (len(columns) + 3)}|")
    for study in options.studies:
        cases = list(drawn_at_random(2000, options.seed) if study == "random" else on_all_of_m3(study))
        results = joblib.Parallel(options.jobs, batch_size=4)(map(joblib.delayed(verdict_on), cases))
        counts = Counter(verdict for verdict, _ in results)
        share = counts["agree"] / (len(cases) - counts["r-unstable"] - counts[SHAKY] - counts["r-fails"])
        print(
            f"| {study} | {len(cases)} | {' | '.join(str(counts[each]) for each in columns)} | {share:.2%} |",
            flush=True,
        )
        misses += [
            f"{verdict}: {case.name} {case.model.text}. {reason}"
            for case, (verdict, reason) in zip(cases, results, strict=True)
            if verdict in ("equivalent", "differ", "failed")
        ]
    print("", *misses, sep="\n")


if __name__ == "__main__":
    main()
