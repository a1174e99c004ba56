"""Whether the reference repeats its own answer when the data change in their last digit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tsplug.arrays import Array, Future, History
from tsplug.crosschecking.answer import Answer
from tsplug.crosschecking.comparison import compare
from tsplug.errors import FitError
from tsplug.forecaster import Forecaster

REPEATS = 8
NOISE = 1e-15
STABLE = 1e-5


def repeats(reference: Forecaster, history: History, future: Future) -> Iterator[Answer | None]:
    """The answers on the series times `1 + 1e-15 * noise`; None where the reference refuses it."""
    random = np.random.default_rng(0)
    for _ in range(REPEATS):
        shaken = history.with_values(history.values * (1 + NOISE * random.standard_normal(history.values.shape)))
        try:
            yield Answer.of_trained(reference.train(shaken), shaken, future)
        except FitError:
            yield None


def is_repeated(answer: Answer, again: Answer | None) -> bool:
    if again is None or again.label != answer.label:
        return False
    parts = compare(again, answer).parts
    return not any(
        part._replace(tolerance=STABLE * (1 + np.abs(part.reference))).missed().any()
        for part in (parts["coef"], parts["mean"])
    )


def spread(answer: Answer, others: Sequence[Answer | None]) -> dict[str, float]:
    """For each figure by name, the farthest that the repeats lie from `answer`."""
    farthest: dict[str, float] = {}
    for again in filter(None, others):
        for kind, part in compare(again, answer).parts.items():
            distances: Array = np.abs(part.difference).ravel()
            for place, distance in enumerate(distances.tolist()):
                name = part.name(kind, place)
                farthest[name] = np.fmax(farthest.get(name, np.nan), distance)
    return farthest
