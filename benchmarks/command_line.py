"""The command line from start to exit, beside a script that does the same job in R and in statsforecast."""

import harness  # isort: skip
import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import tsplug
from tsplug_r import environment

TSPLUG = [sys.executable, "-m", "tsplug"]
IN_R = """
suppressMessages(library(forecast))
table <- read.csv("{data}")
one <- function(y) as.data.frame(forecast({model}(ts(y, frequency = 12)), 12))
ahead <- lapply(split(table$y, table$unique_id), one)
write.csv(do.call(rbind, ahead), "r.csv")
"""
IN_STATSFORECAST = """
import pandas as pd
from statsforecast import StatsForecast, models
engine = StatsForecast([models.{model}(season_length=12)], freq="MS")
engine.forecast(df=pd.read_csv("{data}", parse_dates=["ds"]), h=12, level=[80, 95]).to_csv("statsforecast.csv")
"""
PEERS = {"auto_arima": ("auto.arima", "AutoARIMA"), "ets": ("ets", "AutoETS"), "snaive": ("snaive", "SeasonalNaive")}


def timed(command: list[str], variables: dict[str, str] | None = None, warm: bool = False) -> float:
    def job() -> None:
        subprocess.run(command, env=variables, check=True, capture_output=True)

    return harness.seconds(job, warm=job if warm else None)


def compare(job: str, model: str, series: list, with_r: bool = True) -> None:
    months, data = pd.date_range("1949-01-01", periods=200, freq="MS"), "data.csv"
    parts = (pd.DataFrame({"unique_id": k, "ds": months[: len(y)], "y": y}) for k, y in enumerate(series))
    pd.concat(parts).to_csv(data, index=False)
    roles = ["--id", "unique_id"] if len(series) > 1 else ["--value", "y"]
    ours = timed([*TSPLUG, "forecast", data, *roles, "-m", model, "-h", "12", "-j", "1", "-o", "ours.csv"], warm=True)
    peers = {"statsforecast": timed([sys.executable, "-c", IN_STATSFORECAST.format(data=data, model=PEERS[model][1])])}
    if with_r:
        r = environment.launch()
        Path("job.R").write_text(IN_R.format(data=data, model=PEERS[model][0]))
        peers["R"] = timed([r.rscript, "job.R"], r.variables)
    harness.report(job, ours, peers)


def first_minute(y) -> None:
    """The default model on a machine with no compiled kernel, and again, beside one model of statsforecast."""
    pd.DataFrame({"unique_id": 0, "ds": pd.date_range("1949", periods=len(y), freq="MS"), "y": y}).to_csv(
        "one.csv", index=False
    )
    script = [sys.executable, "-c", IN_STATSFORECAST.format(data="one.csv", model="AutoARIMA")]
    peers = {"statsforecast": timed(script, warm=True)}
    command = [*TSPLUG, "forecast", "one.csv", "--time", "ds", "--value", "y", "-h", "12"]
    variables = os.environ | {"NUMBA_CACHE_DIR": str(Path("kernels").absolute())}
    harness.report("`auto`, a machine's first forecast", timed(command, variables), peers)
    harness.report("`auto`, later ones", timed(command, variables), peers)


def main() -> None:
    harness.heading("The command line, from start to exit")
    for arguments in (["--help"], ["models"]):
        harness.report(f"`tsplug {arguments[0]}`", timed([*TSPLUG, *arguments], warm=True), {})
    air = [tsplug.dataset("AirPassengers").to_numpy()]
    monthly = [each.y for each in harness.m3() if each.frequency == 12]
    first_minute(air[0])
    compare("`auto_arima` on the airline passengers", "auto_arima", air)
    compare("`ets` on the airline passengers", "ets", air)
    compare("`auto_arima` on 10 monthly series", "auto_arima", monthly[::150])
    compare("`ets` on 36 monthly series", "ets", monthly[::40])
    compare("`snaive` on 14,280 monthly series", "snaive", monthly * 10, with_r=False)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else each run would compile the libraries again
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main()
