"""Counts how often `statsmodels.arima` reaches the same fit as `arima`, which has R's digits, on series from M3."""

import argparse
import warnings
from collections import Counter
from dataclasses import fields
from itertools import islice

from parity import Case, drawn_at_random, on_all_of_m3

import tsplug
from tsplug.crosschecking import Answer, compare


def outcome(case: Case) -> str:
    try:
        ours = case.model.fit(case.y, case.xreg, case.frequency)
    except tsplug.TsplugError:
        return "arima refuses"
    try:
        parameters = {field.name: getattr(case.model, field.name) for field in fields(case.model)}
        theirs = tsplug.model("statsmodels.arima", **parameters).fit(case.y, case.xreg, case.frequency)
    except tsplug.InputError:
        return "not offered"
    except tsplug.FitError:
        return "statsmodels fails"
    comparison = compare(*(Answer.of(fit, case.h, case.newxreg) for fit in (theirs, ours)))
    if comparison.equivalent:
        return "agree" if comparison.agrees else "equivalent"
    lead = theirs.loglik - ours.loglik
    return f"differ, with {'the same' if abs(lead) < 0.01 else 'a higher' if lead > 0 else 'a lower'} likelihood"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    airline = islice(on_all_of_m3("airline"), options.seed, None, 3003 // options.count)
    for study, cases in (("airline", airline), ("random", drawn_at_random(options.count, options.seed))):
        print(study, dict(Counter(map(outcome, islice(cases, options.count))).most_common()), flush=True)
