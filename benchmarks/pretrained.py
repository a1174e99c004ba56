"""`chronos` beside its library's own batched call, or with `pretrained.py accuracy` its errors on M3.

The file is not named chronos.py, which would hide the library.
"""

import harness  # isort: skip

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from accuracy import scores

import tsplug

SMALL, DEFAULT = "amazon/chronos-bolt-small", "amazon/chronos-2"


def table_of(everything: list[harness.Series]) -> pd.DataFrame:
    return pd.concat(pd.DataFrame({"id": s.name, "t": np.arange(len(s.y)), "y": s.y}) for s in everything)


def forecast(model: tsplug.Forecaster, table: pd.DataFrame, h: int, frequency: int) -> tsplug.ManyForecasts:
    return tsplug.forecast_many(model, table, id="id", time="t", value="y", h=h, frequency=frequency, n_jobs=1)


def by_kind(everything: list[harness.Series]) -> list[list[harness.Series]]:
    """The series of each horizon and frequency."""
    kinds = sorted({(len(s.test), s.frequency) for s in everything})
    return [[s for s in everything if (len(s.test), s.frequency) == kind] for kind in kinds]


def overhead(name: str, count: int) -> None:
    """The library gets the series sorted by length, in the same batches, which is when it pads least."""
    import chronos
    import torch

    monthly = sorted([s for s in harness.m3() if s.frequency == 12][:count], key=lambda s: -len(s.y))
    pipeline, table = chronos.BaseChronosPipeline.from_pretrained(name), table_of(monthly)
    tensors, model = [torch.tensor(s.y, dtype=torch.float32) for s in monthly], tsplug.model("chronos", model=name)

    def library() -> None:
        for first in range(0, len(tensors), 128):
            pipeline.predict(tensors[first : first + 128], 18)

    ours = harness.seconds(partial(forecast, model, table, 18, 12), warm=partial(forecast, model, table[:50], 18, 12))
    theirs = harness.seconds(library, warm=partial(pipeline.predict, tensors[:1], 18))
    harness.report(f"{name}, {len(monthly):,} series ({ours / theirs - 1:+.0%})", ours, {"its own call": theirs})


def accuracy(title: str, model: tsplug.Forecaster) -> None:
    everything, found, started = [], [], time.process_time()
    for kind in by_kind(harness.m3()):
        made = forecast(model, table_of(kind), len(kind[0].test), kind[0].frequency)
        everything += kind
        found += [made[s.name][["mean", "lower_95", "upper_95"]].to_numpy() for s in kind]
    taken, (smape, mase, covered) = harness.spell(time.process_time() - started), scores(everything, found)
    print(f"| {title} | {smape:.2f} | {mase:.3f} | {covered:.1%} | {taken} |", flush=True)


def main() -> None:
    if reason := tsplug.model("chronos").unavailable():
        print(f"Skipped. {reason}")
    elif sys.argv[1:] == ["accuracy"]:
        print("| Model | sMAPE | MASE | Inside the 95% intervals | Time on one core |\n|---|---|---|---|---|")
        for name in (SMALL, DEFAULT):
            accuracy(name, tsplug.model("chronos", model=name))
        accuracy(f"The mean of `auto` and {DEFAULT}", tsplug.model("combination", models=["auto", "chronos"]))
    else:
        harness.heading("18 months ahead, from a table to a table, against chronos-forecasting on tensors")
        overhead(SMALL, 1428)
        overhead(DEFAULT, 256)


if __name__ == "__main__":
    main()
