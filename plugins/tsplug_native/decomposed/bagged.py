"""The mean of exponential smoothing forecasts of bootstrapped series (Bergmeir, Hyndman and Benitez 2016)."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from statistics import NormalDist
from typing import Any

import numpy as np

from tsplug import (
    Abilities,
    Array,
    Batch,
    Departure,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
    Trained,
    normal_quantiles,
)
from tsplug.specs.decomposed import BaggedEtsSpec
from tsplug_native.decomposed.bootstrap import bootstrapped
from tsplug_native.ets import Ets
from tsplug_native.sampling import fraction_notes

MAX_VALUES = 50_000_000
ONE_SD = 100 * (2 * NormalDist().cdf(1) - 1)
GAPS = Departure("Unlike R, which refuses gaps, the series were bootstrapped across them, and each keeps them.")


@dataclass
class Ensemble:
    series: Array  # (members, time); the first is the training data
    members: list[Trained]

    def histories(self, history: History) -> Iterator[tuple[Trained, History]]:
        """Each member with its history: its own values where `history` repeats the training data, else those given."""
        rows = history.offset + np.arange(len(history))
        inside = rows.clip(0, self.series.shape[1] - 1)
        repeats = (rows == inside) & (history.y == self.series[0, inside])
        for member, series in zip(self.members, self.series, strict=True):
            yield member, history.with_values(np.where(repeats, series[inside], history.y))


@dataclass(frozen=True)
class BaggedEts(BaggedEtsSpec):
    """The mean of ets forecasts of bootstrapped series, as R's baggedETS."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True, fitted_in_hindsight=True)
    r_twin = "r.bagged_ets"

    def learn(self, history: History) -> Ensemble:
        self.require_rows(history, 2)
        if self.num * len(history) > MAX_VALUES:
            raise InputError(
                f"{self.num:,} series of {len(history):,} values pass the limit of {MAX_VALUES:,}. Lower num."
            )
        ets = Ets(**{each.name: getattr(self, each.name) for each in fields(Ets)})
        series = bootstrapped(history, self.num, self.block_size, self.seed)
        return Ensemble(series, [ets.train(history.with_values(each)) for each in series])

    def predict(self, state: Ensemble, history: History, future: Future) -> Prediction:
        asked = future._replace(levels=()) if self.member_range else future
        return self._pooled([member.predict(own, asked) for member, own in state.histories(history)], future.levels)

    def predict_batch(self, state: Ensemble, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        def from_origins(history: History, origins: list[int]) -> Prediction:
            asked = () if self.member_range else levels
            each = [member.predict_origins(own, origins, h, asked) for member, own in state.histories(history)]
            return self._pooled(each, levels)

        return histories.by_series(h, from_origins)

    def simulate(self, state: Ensemble, history: History, future: Future, innovations: Array) -> Array:
        """The members take turns to give a path's errors, which are then widened for the spread between them."""
        size = np.sqrt(np.nanmean((history.values - self.one_step(state, history).fitted) ** 2))
        errors, means, within = np.atleast_3d(innovations / (size or 1)), [], []
        for turn, (member, own) in enumerate(state.histories(history)):
            forecast: Any = member.predict(own, future._replace(levels=(ONE_SD,)))
            means.append(forecast.mean)
            within.append((forecast.upper[0] - forecast.lower[0]) / 2)
            if len(share := errors[turn :: self.num]):
                share[:] = member.simulate(own, future, share * member.one_step_with_sd(own)[2]) - forecast.mean
        variance = np.mean(np.square(within), axis=0)
        widening = np.sqrt(1 + np.divide(np.var(means, axis=0), variance, np.zeros_like(variance), where=variance > 0))
        return (np.mean(means, axis=0) + errors * widening)[..., 0]

    def one_step(self, state: Ensemble, history: History) -> OneStep:
        return OneStep(np.mean([member.one_step(own)[0] for member, own in state.histories(history)], axis=0))

    def notes(self, state: Ensemble, history: History) -> tuple[str, ...]:
        gaps = [GAPS] * bool(np.isnan(history.y).any())
        return (*state.members[0].notes, *fraction_notes(history.frequency, history.period), *gaps)

    def describe(self, state: Ensemble, history: History) -> Summary:
        labels = [member.summary.label for member in state.members]
        return Summary(
            "baggedModel",
            notes=self.notes(state, history),
            text="\n".join(f"{count:5}  {label}" for label, count in Counter(labels).most_common()),
            details={"members": labels},
        )

    def _pooled(self, predictions: list[Prediction], levels: tuple[float, ...]) -> Prediction:
        means = np.array([each.mean for each in predictions])
        mean = means.mean(axis=0)
        if not levels:
            return Prediction(mean)
        if self.member_range:
            return Prediction(mean, None, *(np.array([end] * len(levels)) for end in (means.min(0), means.max(0))))
        # The law of total variance, on each side: the members' own spread, and the spread between them.
        between = np.multiply.outer(normal_quantiles(levels), means - mean)
        below, above = (
            np.hypot.reduce(np.hypot(np.swapaxes(np.array(bounds), 0, 1) - means, between), axis=1)
            / np.sqrt(len(means))
            for bounds in ([each.lower for each in predictions], [each.upper for each in predictions])
        )
        return Prediction(mean, None, mean - below, mean + above)
