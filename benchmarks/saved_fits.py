"""Has R fit and save models on M3 series, loads each file, and compares the forecasts and intervals with R's.

R needs about a minute of CPU. Its files are kept in output/saved_fits.
"""

import argparse
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import harness  # isort: skip
import numpy as np
import pandas as pd

import tsplug
from tsplug_r import run_script

TOLERANCE = 1e-6  # of each value
CALLS = (
    "arima(y, c(1, 1, 1), season)",
    "arima(y, c(2, 0, 1))",
    "arima(y, c(0, 2, 2), season)",
    "arima(y, c(1, 0, 1), xreg = x)",
    "arima(gappy, c(1, 1, 0), season)",
    "arima(y, c(2, 1, 1), season, method = 'CSS')",
    "arima(y, c(3, 1, 0), fixed = c(NA, 0, NA), transform.pars = FALSE)",
    "Arima(y, c(1, 1, 1), include.drift = TRUE, xreg = x)",
    "Arima(y, c(0, 1, 1), season, lambda = 0, biasadj = TRUE)",
    "Arima(gappy, c(1, 1, 1), lambda = 0.5)",
    "Arima(y, c(1, 1, 1), season, method = 'CSS')",
    "Arima(y, model = Arima(head(y, -3), c(0, 1, 1), include.drift = TRUE))",
    "auto.arima(y, max.P = 1, max.Q = 1)",
    "auto.arima(gappy, xreg = x, seasonal = FALSE, lambda = 0.3, biasadj = TRUE)",
    "ets(y)",
    "ets(y, lambda = 'auto', biasadj = TRUE)",
    "ets(y, 'MMZ', alpha = 0.4)",
    "ets(gappy, 'AAN')",
    "holt(y, initial = 'simple')$model",
    "HoltWinters(y, gamma = if (frequency(y) == 1) FALSE)",
    "HoltWinters(y, beta = FALSE, gamma = FALSE)",
    "HoltWinters(y, seasonal = 'multiplicative', gamma = if (frequency(y) == 1) FALSE)",
    "tbats(y, use.parallel = FALSE)",
    "tbats(y, use.box.cox = TRUE, use.trend = FALSE, biasadj = TRUE, use.parallel = FALSE)",
    "tbats(y, use.trend = TRUE, use.arma.errors = FALSE, use.parallel = FALSE)",
    "bats(y, use.trend = TRUE, use.parallel = FALSE)",
)


def saved_by_r(size: int, seed: int) -> tuple[Path, list[tuple[str, harness.Series]]]:
    sample = harness.m3_sample(size, seed)
    cases = list(zip(cycle(CALLS), (sample[place] for place in np.random.default_rng(seed).permutation(len(sample)))))
    folder = Path(f"output/saved_fits/{size}-{seed}")
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        rows = [(call, series.frequency, " ".join(map(str, series.y))) for call, series in cases]
        pd.DataFrame(rows, columns=["call", "frequency", "values"]).to_csv(folder / "cases.tsv", sep="\t", index=False)
        run_script(Path(__file__).resolve().with_suffix(".R"), cwd=folder).check_returncode()
        (folder / "done").touch()
    return folder, cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=260)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    folder, cases = saved_by_r(options.size, options.seed)
    counts, worst, taken = Counter(), 0.0, []
    for row, (call, series) in enumerate(cases, 1):
        if not (folder / f"{row}.bin").exists():
            counts["R could not fit"] += 1
            continue
        started = time.process_time()
        try:
            fit = tsplug.load(folder / f"{row}.rds")
        except tsplug.InputError as error:
            counts["refused"] += 1
            print(f"{series.name}, {call}: {error}")
            continue
        taken.append(time.process_time() - started)
        steps = len(series.y) + np.arange(1, 13)
        ahead = {"wave": np.sin(steps), "root": np.sqrt(steps)} if "xreg" in call else None
        ours = fit.forecast(12, ahead).to_frame()[["mean", "lower_80", "lower_95", "upper_80", "upper_95"]].to_numpy().T
        theirs = np.fromfile(folder / f"{row}.bin").reshape(ours.shape)
        with np.errstate(invalid="ignore"):  # R's bound is NA where ours is infinite
            errors = np.where((ours == theirs) | (np.isnan(theirs) & np.isinf(ours)), 0, np.abs(ours / theirs - 1))
        by_figure = {"mean": errors[0].max(), "intervals": errors[1:].max()}
        missed = {figure for figure, error in by_figure.items() if not error <= TOLERANCE}
        excused = {figure for note in fit.notes for figure in getattr(note, "figures", ())}
        worst = max([worst, *(error for figure, error in by_figure.items() if figure not in missed)])
        if missed - excused:
            counts["differ"] += 1
            print(f"{series.name}, {call}, {fit.label}: {by_figure}")
        elif missed:
            counts[f"depart on purpose in {' and '.join(sorted(missed))}: {call.partition('(')[0]}"] += 1
        else:
            counts[f"within {TOLERANCE:g}"] += 1
    print(*(f"{count:4} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    print(f"Largest difference of the others: {worst:.1g}. Median load: {harness.spell(float(np.median(taken)))}.")


if __name__ == "__main__":
    main()
