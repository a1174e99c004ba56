"""How the forecasts of several trained models become one."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tsplug import Array, FitError, Forecaster, Future, History, InputError, Prediction, Trained
from tsplug_native.auto.cycles import mean_known
from tsplug_native.walks import Naive

FEWEST_TO_TRIM = 3
ORIGINS, SHORTEST_HORIZON = 12, 4
SHARPNESS = 3  # a model with twice the error of another gets an eighth of its weight
MISFIT = 3
LEAST_WEIGHT = 0.02
Z_95 = 1.959963984540054
# The members take their parameters for known. Estimates from n values add (FIRST + LATER * step) / n of the variance.
FIRST, LATER = 8, 2
BETWEEN = 2  # times the members' mean distance from their centre, as a standard deviation
MARGIN = 1.1  # the backtest's origins lie within the training data

NAIVE = Naive()


@dataclass
class Ensemble:
    members: list[Trained]
    weights: Array
    trained_on: int  # values
    origins: int = 0  # of the backtest that gave the weights; none where they are equal
    widening: float = 1.0  # of the spread, as that backtest called for

    @classmethod
    def of(cls, history: History, models: Sequence[Forecaster]) -> Self:
        """With equal weights, of the models that can be trained."""
        members = [*_of_those_that_can(lambda model: model.train(history), models).values()] or [NAIVE.train(history)]
        return cls(members, np.full(len(members), 1 / len(members)), int(np.count_nonzero(history.y == history.y)))

    @property
    def trims(self) -> bool:
        """Whether each step leaves out the highest and the lowest forecast (Jose and Winkler 2008)."""
        return not self.origins and len(self.members) >= FEWEST_TO_TRIM

    def without_misfits(self, history: History) -> Self:
        """Without the members whose one-step errors, over the later half of the rows, are many times the least."""
        errors = [np.abs(history.y - each.one_step(history)[0][:, 0])[len(history) // 2 :] for each in self.members]
        sizes = mean_known(np.array(errors), 1)
        members = [each for each, size in zip(self.members, sizes, strict=True) if not size > MISFIT * sizes.min()]
        return replace(self, members=members, weights=np.full(len(members), 1 / len(members)))

    def backtested(self, history: History, actual: Array, h: int) -> Self:
        """Weighted by the mean absolute errors on `actual`, up to `h` steps after the latest origins."""
        rows, two_cycles = len(history), 2 * round(max(history.periods, default=1))
        if (h := min(h, (rows - two_cycles) // 2)) < SHORTEST_HORIZON:
            return self
        origins = list(range(rows - h, max(rows // 2, two_cycles), -(h // 2))[:ORIGINS])[::-1]
        if len(origins) < 2:
            return self
        actual = actual[np.add.outer(origins, np.arange(h))]
        tried = _of_those_that_can(lambda member: member.predict_origins(history, origins, h), self.members)
        errors = np.full(len(self.members), math.inf)
        for place, each in tried.items():
            errors[place] = np.nan_to_num(mean_known(np.abs(each.mean[..., 0] - actual).ravel(), 0), nan=math.inf)
        if (least := errors.min()) == math.inf:
            return self
        weights = (least / errors) ** SHARPNESS if least else (errors == 0).astype(float)
        kept = np.flatnonzero(weights >= LEAST_WEIGHT * weights.sum()).tolist()
        members, weights = [self.members[place] for place in kept], weights[kept] / weights[kept].sum()
        weighted = replace(self, members=members, weights=weights, origins=len(origins))
        mean, sd = weighted.combined([tried[place] for place in kept], weights)
        scores = np.abs(actual - mean) / np.where(sd > 0, sd, np.nan)
        if np.isfinite(scores).any():
            # A few origins say little, so the spread moves only half way, in logs, to what would have covered 95%.
            weighted.widening = MARGIN * math.sqrt(max(np.nanquantile(scores, 0.95) / Z_95, 0.5))
        return weighted

    def forecast(self, history: History, h: int) -> tuple[Array, Array]:
        """The mean and standard deviation. A member that cannot forecast from this history is left out."""
        future = Future(h, np.empty((h, 0)))
        found = _of_those_that_can(lambda member: member.predict(history, future), self.members)
        if not found:
            found = {0: NAIVE.train(history).predict(history, future)}
        mean, sd = self.combined(list(found.values()), self.weights[list(found)])
        # No member may have a spread: for two values with a gap between them, or values whose squares overflow.
        if not np.isfinite(sd).all() and len(known := history.y[history.y == history.y]) > 1:
            sd = np.where(np.isfinite(sd), sd, np.ptp(known) * np.sqrt(np.arange(1, h + 1)))
        return mean, sd

    def combined(self, predictions: Sequence[Prediction], weights: Array) -> tuple[Array, Array]:
        """The members' own variances add to the variance between them."""
        means = np.array([each.mean[..., 0] for each in predictions])
        sds = np.array([np.nan * each.mean[..., 0] if each.sd is None else each.sd[..., 0] for each in predictions])
        mean = self.average(means, weights)
        # Far ahead, one member's spread may be many times the others'.
        own = _weighted_median(sds, weights) if self.origins else self.average(sds, weights)
        sd = np.hypot(own, BETWEEN * self.average(np.abs(means - mean), weights))
        steps = np.arange(1, mean.shape[-1] + 1)
        return mean, self.widening * sd * np.sqrt(1 + (FIRST + LATER * steps) / self.trained_on)

    def average(self, parts: Array, weights: Array) -> Array:
        """Along the first axis, of the values that are known."""
        shares = np.where(np.isfinite(parts), weights.reshape(-1, *[1] * (parts.ndim - 1)), 0)
        if self.trims:
            parts, ranks = np.sort(np.where(shares, parts, np.nan), axis=0), np.arange(len(parts))[:, None]
            counts = np.count_nonzero(shares, axis=0)
            trimmed = counts >= FEWEST_TO_TRIM
            shares = ((ranks >= trimmed) & (ranks < counts - trimmed)).astype(float)
        totals = shares.sum(axis=0)
        return (np.where(shares, parts, 0) * (shares / np.where(totals, totals, np.nan))).sum(axis=0)

    def fitted(self, history: History) -> Array:
        found = _of_those_that_can(lambda member: member.one_step(history)[0][:, 0], self.members)
        return self.average(np.reshape(list(found.values()), (-1, len(history))), self.weights[list(found)])

    def response(self, history: History, h: int) -> Array:
        """The members' mean response to an innovation that moves the first step by one."""
        future = Future(h, np.empty((h, 0)))

        def response(member: Trained) -> Array:
            impulses = np.zeros((2, h, 1))
            impulses[1, 0] = member.one_step_with_sd(history)[2] / 100
            calm, moved = np.asarray(member.simulate(history, future, impulses))[..., 0]
            return (moved - calm) / (moved[0] - calm[0] or np.nan)

        found = _of_those_that_can(response, self.members)
        mean = self.average(np.reshape(list(found.values()), (-1, h)), self.weights[list(found)])
        return mean if np.isfinite(mean).all() else np.ones(h)


def _weighted_median(parts: Array, weights: Array) -> Array:
    order = np.argsort(parts, axis=0)
    totals = np.cumsum(weights[order] * np.isfinite(ordered := np.take_along_axis(parts, order, 0)), axis=0)
    return np.take_along_axis(ordered, np.argmax(totals >= totals[-1] / 2, axis=0)[None], 0)[0]


def _of_those_that_can[Member, Result](job: Callable[[Member], Result], members: Sequence[Member]) -> dict[int, Result]:
    """The results, by the members' places."""
    found = {}
    for place, member in enumerate(members):
        with suppress(InputError, FitError), np.errstate(all="ignore"):
            found[place] = job(member)
    return found
