"""Runs the whole of sktime's `check_estimator` on the adapter: on its test instances, or on the models named."""

import sys
from collections import Counter

import harness  # isort: skip # noqa: F401
from sktime.utils.estimator_checks import check_estimator

from tsplug_sktime.adapter import TsplugForecaster

if __name__ == "__main__":
    for subject in [TsplugForecaster(name) for name in sys.argv[1:]] or [TsplugForecaster]:
        results = check_estimator(subject, verbose=False)
        failures = Counter(
            f"{check.partition('[')[0]}: {result!r:.300}" for check, result in results.items() if result != "PASSED"
        )
        print(f"{subject}: {len(results) - failures.total()} of {len(results)} checks passed", flush=True)
        for failure, count in failures.items():
            print(f"{count:5} {failure}")
