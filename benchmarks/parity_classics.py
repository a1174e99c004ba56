"""Counts the verdicts of `crosscheck` against live R for croston, holt_winters(dialect="stats") and nnetar.

R needs about three minutes of CPU. Its answers are kept in output/parity.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

import harness  # isort: skip
import numpy as np
import parity
from parity import Case
from parity_decomposed import answer_of, answer_of_r, verdict_on

import tsplug
from tsplug.crosschecking import compare

STUDIES = ("croston", "intermittent", "additive", "multiplicative", "holt_winters_options", "nnetar", "nnetar_options")


def intermittent(random: np.random.Generator, length: int) -> np.ndarray:
    return (random.random(length) < random.uniform(0.05, 0.6)) * (1.0 + random.poisson(random.uniform(0, 9), length))


def cases(study: str, seed: int, size: int) -> Iterator[Case]:
    random = np.random.default_rng(seed)

    def any_of(*choices: object) -> object:
        return choices[random.integers(len(choices))]

    seasonal_only = study in ("additive", "multiplicative")
    for series in harness.m3_sample(size * 5 // 4 if seasonal_only else size, seed):
        case = Case(series.name, None, series.y, series.frequency, len(series.test))
        if study in ("croston", "intermittent"):
            model = tsplug.model("croston", alpha=any_of(0.1, 0.1, 0.05, 0.3), type=any_of("croston", "sba", "sbj"))
            if study == "intermittent":
                case = case._replace(name=f"as long as {series.name}", y=intermittent(random, len(series.y)))
        elif seasonal_only:
            if series.frequency == 1:
                continue
            model = tsplug.model("holt_winters", dialect="stats", seasonal=study)
        elif study == "holt_winters_options":
            model = tsplug.model(
                "holt_winters",
                dialect="stats",
                alpha=any_of(None, None, None, 0.4),
                beta=any_of(None, None, False, 0.05),
                gamma=series.frequency > 1 and any_of(None, None, False, 0.2),
                start_periods=any_of(2, 3),
                box_cox=any_of(None, None, 0, 0.5),
                biasadj=any_of(False, True),
            )
        elif study == "nnetar":
            model = tsplug.model("nnetar")
        else:
            options = {"p": any_of(None, 3), "P": any_of(0, 1, 2), "size": any_of(None, 3), "decay": any_of(0, 0.1)}
            model = tsplug.model("nnetar", **options, box_cox=any_of(None, 0, "auto"), seed=int(random.integers(999)))
            y, xreg = series.y.copy(), random.normal(size=(len(series.y) + case.h, 2)).cumsum(axis=0)
            if random.random() < 0.2:
                y[random.integers(len(y) // 4)] = np.nan
            case = case._replace(y=y)
            if random.random() < 0.4:
                case = case._replace(xreg=xreg[: len(y)], newxreg=xreg[len(y) :])
        yield case._replace(model=model)


def judged(case: Case) -> tuple[str, str]:
    """Where R's fault touches one figure on every series, the others are judged without a whole cross-check."""
    if case.model.name == "croston" and case.y[-1] and np.count_nonzero(case.y) > 1:
        # R leaves the last row out of its forecast, so it gives the right one when a zero follows.
        ours, theirs = answer_of(case.model, case), answer_of_r(case)
        theirs.mean = answer_of_r(case._replace(y=np.append(case.y, 0))).mean
        return "agree, given one more row" if compare(ours, theirs).agrees else "differ", ""
    verdict, reason = verdict_on(case)
    if verdict == "r-fails" and reason.startswith("Unlike R, whose intervals"):
        return "agree but for the intervals", ""
    return verdict, reason


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=STUDIES, help=f"of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--seed", type=int, default=2027, help="of the samples")
    parser.add_argument("--size", type=int, default=500)
    options = parser.parse_args()
    parity.KEPT.mkdir(parents=True, exist_ok=True)
    for study in options.studies:
        counts: Counter[str] = Counter()
        for case in cases(study, options.seed, options.size):
            verdict, reason = judged(case)
            counts[verdict] += 1
            if not verdict.startswith("agree"):
                print(f"  {verdict}: {case.name} {case.model.text}. {reason}", flush=True)
        print(f"{study}, {counts.total()} fits: {', '.join(f'{n} {verdict}' for verdict, n in counts.most_common())}")


if __name__ == "__main__":
    main()
