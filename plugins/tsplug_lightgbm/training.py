"""Hands LightGBM the windows a block at a time, so that only its bins, a byte a value, are ever held whole."""

from typing import Any

import lightgbm
import numpy as np

from tsplug import Array, FitError, Samples

WINDOWS_FOR_BINS = 200_000  # as LightGBM samples by default
MOST_VALUES_FOR_BINS = 20_000_000
VALUES_IN_A_BLOCK = 500_000
# Left to itself, LightGBM times two ways of summing and takes the quicker, so that results may vary.
FIXED: dict[str, Any] = {"deterministic": True, "force_row_wise": True, "metric": "none", "verbosity": -1}


class Windows(lightgbm.Sequence):
    def __init__(self, samples: Samples) -> None:
        self._samples, self.batch_size = samples, 1 + VALUES_IN_A_BLOCK // samples.input_cells.size

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(self, picks: Any) -> Any:
        return self._samples.inputs_of(picks, np.float32)


def boosted(
    samples: Samples, labels: list[Any], weights: Array | None, options: dict[str, Any], trees: int
) -> list[lightgbm.Booster]:
    """A booster for each of the `labels`."""
    options, windows, boosters = options | FIXED, Windows(samples), []
    most = min(WINDOWS_FOR_BINS, MOST_VALUES_FOR_BINS // samples.input_cells.size)
    if len(samples) <= most:
        data = lightgbm.Dataset(windows[:], labels[0], weight=weights, params=options)
    else:
        picks = np.sort(np.random.default_rng(options["seed"]).integers(len(samples), size=most))
        options["feature_pre_filter"] = False  # which would judge a rare feature by the sample alone
        bins = lightgbm.Dataset(windows[picks], params=options)
        data = lightgbm.Dataset(windows, labels[0], weight=weights, params=options, reference=bins)
    for label in labels:
        objective = options["objective"] if label.any() else "regression"  # the others refuse nothing but zeros
        try:
            boosters.append(lightgbm.train(options | {"objective": objective}, data.set_label(label), trees))
        except lightgbm.basic.LightGBMError as error:
            raise FitError(f"LightGBM could not be trained: {error}") from error
    return boosters
