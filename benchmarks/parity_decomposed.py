"""Counts the verdicts of `crosscheck` against live R for thetaf, stlf and bagged_ets.

R needs about 20 minutes of CPU, nearly all for baggedETS. Its answers are kept in output/parity.
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import harness  # isort: skip
import joblib
import numpy as np
import pandas as pd
import parity
from parity import Case

import tsplug
from tsplug.crosschecking import Answer, compare

STUDIES = ("thetaf", "stlf", "stlf_options", "stlf_hourly", "bagged_ets")


def cases(study: str, seed: int, m4_hourly: Path) -> Iterator[Case]:
    if study == "stlf_hourly":
        for name, row in pd.read_csv(m4_hourly, index_col=0).sample(30, random_state=seed).iterrows():
            yield Case(name, tsplug.model("stlf"), row.dropna().to_numpy(), (24, 168), 48)
        return
    random = np.random.default_rng(seed)
    for series in harness.m3_sample(50 if study == "bagged_ets" else 750, seed):
        case = Case(series.name, None, series.y, series.frequency, len(series.test))
        if study == "bagged_ets":  # with the range, the extreme members are judged too
            yield case._replace(model=tsplug.model(study, member_range=True))
        elif study == "thetaf" or (study == "stlf" and series.frequency > 1):
            yield case._replace(model=tsplug.model(study))
        elif series.frequency > 1 and random.random() < 0.5:
            yield with_options(case, random)


def with_options(case: Case, random: np.random.Generator) -> Case:
    """Any method, window and power; a third robust, a fifth with gaps, and half of the ARIMAs with a regressor."""

    def any_of(*choices: object) -> object:
        return choices[random.integers(len(choices))]

    model = tsplug.model(
        "stlf",
        method=any_of("ets", "ets", "arima", "arima", "naive", "rwdrift"),
        s_window=any_of(None, 7, "periodic"),
        robust=any_of(False, False, True),
        box_cox=any_of(None, None, 0, "auto"),
        biasadj=any_of(False, True),
    )
    y = case.y.copy()
    if random.random() < 0.2:
        y[random.choice(len(y), max(1, len(y) // 20), replace=False)] = np.nan
    if model.method == "arima" and random.random() < 0.5:
        xreg = random.normal(size=(len(y) + case.h, 1)).cumsum(axis=0)
        case = case._replace(xreg=xreg[: len(y)], newxreg=xreg[len(y) :])
    return case._replace(model=model, y=y)


def answer_of(model: tsplug.Forecaster, case: Case) -> Answer:
    return Answer.of(model.fit(case.y, case.xreg, case.frequency, case.h), newxreg=case.newxreg)


def answer_of_r(case: Case) -> Answer:
    twin = case.model.twin()
    kept = parity.KEPT / f"r-{joblib.hash((twin.text, case.y, case.frequency, case.h, case.xreg, case.newxreg))}"
    if not kept.exists():
        joblib.dump(vars(answer_of(twin, case)), kept.with_suffix(".part"))
        kept.with_suffix(".part").replace(kept)
    return Answer(**joblib.load(kept))


def verdict_on(case: Case) -> tuple[str, str]:
    """R's first answer settles nearly all cases. Only the others need a whole cross-check."""
    with warnings.catch_warnings(action="ignore"), suppress(tsplug.TsplugError):
        if compare(answer_of(case.model, case), answer_of_r(case)).agrees:
            return "agree", ""
    return parity.verdict_on(case)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"of {', '.join(STUDIES)}; by default all that have their data")
    parser.add_argument("--m4-hourly", type=Path, help="the M4 competition's Hourly-train.csv, for stlf_hourly")
    parser.add_argument("--seed", type=int, default=2027, help="of the samples")
    options = parser.parse_args()
    parity.KEPT.mkdir(parents=True, exist_ok=True)
    for study in options.studies or [each for each in STUDIES if options.m4_hourly or each != "stlf_hourly"]:
        counts: Counter[str] = Counter()
        for case in cases(study, options.seed, options.m4_hourly):
            verdict, reason = verdict_on(case)
            counts[verdict] += 1
            if verdict != "agree":
                print(f"  {verdict}: {case.name} {case.model.text}. {reason}", flush=True)
        print(f"{study}, {counts.total()} fits: {', '.join(f'{n} {verdict}' for verdict, n in counts.most_common())}")


if __name__ == "__main__":
    main()
