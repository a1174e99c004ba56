"""The time that `tsplug port` adds to a script.

With the argument `pages` it ports the help pages of forecast's models instead, and with `scripts` ten scripts of the
fpp2 data, which need `tsplug r install fpp2`.
"""

import harness  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import tsplug
import tsplug_r
from tsplug_r.porting import port

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from help_examples import forecasts_without_r, mentions, unreproduced, write_examples

PAGES = """
Arima arfima auto.arima croston_model dm.test ets forecast.Arima forecast.HoltWinters forecast.StructTS
forecast.croston_model forecast.ets forecast.lm forecast.mean_model forecast.nnetar forecast.rw_model forecast.stl
forecast.theta_model forecast.ts fourier mean_model nnetar rw_model seasonaldummy ses stlm theta_model tslm
baggedModel forecast.bats bats tbats
""".split()  # noqa: SIM905
# What a script leaves behind in plain R, read without the recorder.
LEFT_BEHIND = """
numbers <- function(x) {
  if (inherits(x, "forecast")) return(cat("FORECAST", sprintf("%.17g", c(x$mean)), "\\n"))
  if (is.list(x) && !is.null(x[["pred"]])) return(cat("FORECAST", sprintf("%.17g", c(x$pred)), "\\n"))
  if (is.list(x)) for (each in x) numbers(each) else cat("FORECAST", sprintf("%.17g", x[, "fit"]), "\\n")
}
for (name in ls(pattern = "^fc_|^p[0-9]")) numbers(get(name))
"""
LONG_SCRIPTS = {
    "24 searches by ets": "for (i in 1:24) f <- forecast(ets(ts(co2[i + 0:119], frequency = 12)), h = 6)",
    "1,000 fits by Arima": (
        "for (i in 1:1000) f <- forecast(Arima(ts(sunspots[i + 0:99], frequency = 4), c(2, 0, 1), c(1, 0, 0), "
        "method = 'ML'), h = 6)"
    ),
}


def row(name: str, result, missed: int, lost: int) -> None:
    print(f"| {name} | {result.summary} {result.stopped or ''} | {missed} | {lost} |", flush=True)
    for remark in result.remarks:
        print(f"{name}: {remark}", file=sys.stderr)


def not_found(result) -> int:
    written = mentions(result.script, [*tsplug.spelling.r_functions(), "forecast", "predict"])
    return len(written - {(step.place.line, step.function) for step in result.steps})


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| Script | Verdicts | Calls not found | Forecasts not reproduced |\n|---|---|---|---|")


def pages(folder: Path) -> None:
    heading("Help pages, with the parts that R's checks leave out")
    totals: Counter[str] = Counter()
    for script in write_examples(PAGES, folder, slow=True):
        result = port(script, output=subprocess.DEVNULL)
        totals += result.counts
        row(script.stem, result, not_found(result), len(unreproduced(result, forecasts_without_r(result, folder))))
    print(f"\n{dict(totals)}")


def scripts(folder: Path) -> None:
    """Each forecast that a plain run of R leaves in a variable must be among those of the written script."""
    heading("Scripts of the fpp2 data")
    totals: Counter[str] = Counter()
    for script in sorted(Path(__file__).with_name("r_scripts").glob("*.R")):
        result = port(script, output=subprocess.DEVNULL)
        totals += result.counts
        found = forecasts_without_r(result, folder)
        means = [np.array(each["mean"]) for forecasts in found.values() for each in forecasts]
        (folder / "plain.R").write_text(script.read_text() + LEFT_BEHIND)
        printed = tsplug_r.run_script(folder / "plain.R", output=subprocess.PIPE).stdout.splitlines()
        in_r = [np.array(line.split()[1:], float) for line in printed if line.startswith("FORECAST")]
        assert in_r, printed
        lost = sum(not any(len(ours) == len(r) and np.allclose(ours, r, 1e-3, 0) for ours in means) for r in in_r)
        row(script.stem, result, not_found(result), lost + len(unreproduced(result, found)))
    print(f"\n{dict(totals)}")


def overhead(folder: Path) -> None:
    print("\n### Time added\n\n| Script | Rscript | tsplug port | Added | Added CPU time |\n|---|---|---|---|---|")
    command = [sys.executable, "-m", "tsplug", "port", "long.R", "-o", "long.py", "--report", "long.html"]
    for name, loop in LONG_SCRIPTS.items():
        (folder / "long.R").write_text(f"library(forecast)\n{loop}\n")
        plain = timed(lambda: tsplug_r.run_script("long.R", output=subprocess.PIPE))
        ported = timed(lambda: subprocess.run(command, capture_output=True, check=True))
        wall, cpu = ported / plain - 1
        print(
            f"| {name} | {harness.spell(plain[0])} | {harness.spell(ported[0])} | {wall:.0%} | {cpu:.0%} |", flush=True
        )


def timed(job) -> np.ndarray:
    """The wall time, and the CPU time of the processes that it starts."""
    before = np.array([time.perf_counter(), sum(os.times()[2:4])])
    job()
    return np.array([time.perf_counter(), sum(os.times()[2:4])]) - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)  # the scripts draw into Rplots.pdf
        for part in (pages, scripts, overhead):
            if part.__name__ in (sys.argv[1:] or ["overhead"]):
                part(Path(name))
