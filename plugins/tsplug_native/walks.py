"""The random walk and its variants (Hyndman and Athanasopoulos 2021, chapter 5), with R's intervals."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Departure,
    Forecaster,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
    checks,
)
from tsplug_native.sampling import (
    TOO_SHORT_FOR_INTERVALS,
    Statistic,
    fraction_notes,
    mean_and_variance,
    mean_square,
    of_each,
    spans,
    with_estimation_error,
)

ENDS_IN_A_GAP = "Unlike R, which takes the last known value for the latest, this counts the steps since that value."


class Steps(NamedTuple):
    """The distribution of a walk's steps."""

    sigma2: Statistic
    drift: Statistic = 0.0
    drift_variance: Statistic = 0.0


@dataclass(frozen=True)
class Walk(BoxCoxOption, Forecaster):
    """Each value is the one a lag before it, plus a step. A gap repeats the last known value, as in R."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True, vectorized=True, seasonal=False)
    label: ClassVar[str]
    steps_needed: ClassVar[int] = 0

    def lag(self, history: History) -> int:
        return 1

    def distribution(self, steps: Array) -> Steps:
        return Steps(mean_square(steps))

    def ahead(self, state: Steps, last: Array, cycles: Array) -> tuple[Array, Array]:
        """The mean and standard deviation of the walk, `cycles` steps after `last`."""
        return last, np.sqrt(state.sigma2 * cycles)

    def learn(self, history: History) -> Steps:
        y, lag = history.y, self.lag(history)
        if len(y) > lag + 1 and not math.isnan((state := self.distribution(y[lag:] - y[:-lag])).sigma2):
            return state
        self.require_rows(history, lag + self.steps_needed)
        steps = y - _lagged(y, lag)[: len(y)]
        return self.distribution(steps[~np.isnan(steps)])

    def predict(self, state: Steps, history: History, future: Future) -> Prediction:
        last, cycles = self._last_known(history, future.h)
        return Prediction(*self.ahead(state, last, cycles))

    def simulate(self, state: Steps, history: History, future: Future, innovations: Array) -> Array:
        """A season's first innovation stands for all the steps since its last known value."""
        lag, (last, cycles) = self.lag(history), self._last_known(history, future.h)
        sizes = np.sqrt(np.where(np.arange(future.h) < lag, cycles, 1))
        if state.sigma2 and state.drift_variance:
            of_drift = sizes[:, None] * math.sqrt(state.drift_variance / state.sigma2)
            innovations = with_estimation_error(innovations, of_drift)
        moves = innovations * sizes
        for season in range(min(lag, future.h - lag)):
            moves[:, season::lag] = moves[:, season::lag].cumsum(axis=1)
        return self.ahead(state, last, cycles)[0] + moves

    def learn_many(self, histories: Batch) -> Steps:
        lag = self.lag(histories[0])

        def steps_of(stack: Array) -> Array:
            carried = _carried_forward(stack, lag)
            steps = stack[:, lag:] - carried[:, :-lag]
            if carried is not stack:
                steps[np.isnan(carried[:, -lag:]).any(axis=1)] = np.nan  # `predict` refuses a season with no value
            return steps

        return Steps(*of_each(histories, steps_of, self.distribution, len(Steps._fields)))

    def predict_batch(self, state: Steps, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        lag = self.lag(histories[0])
        cycles, seasons = _cycles_and_seasons(h, lag)
        last = histories.values_at(seasons - lag)[..., 0]
        if np.isnan(last).any():
            y, (starts, stops) = histories.panel.rows.y, spans(histories)
            wanted = stops[:, None] + seasons - lag
            rows = np.minimum(_known_rows(y, lag).take(wanted, mode="clip"), wanted)
            last = np.where(rows >= starts[:, None], y.take(rows, mode="clip"), np.nan)
            cycles = cycles + (wanted - rows) // lag
        if np.ndim(state.sigma2):
            last[np.isnan(state.sigma2[:, 0])] = np.nan  # which leaves the series to `learn`
        mean, sd = self.ahead(state, last, cycles)
        return Prediction(mean, np.broadcast_to(sd, mean.shape))

    def one_step(self, state: Steps, history: History) -> OneStep:
        return OneStep(_lagged(history.y, self.lag(history))[: len(history)] + state.drift)

    def notes(self, state: Steps, history: History) -> tuple[str, ...]:
        """Without the departure at a last gap, since the series of a batch share their notes."""
        return (TOO_SHORT_FOR_INTERVALS,) if math.isnan(state.sigma2) else ()

    def describe(self, state: Steps, history: History) -> Summary:
        notes = self.notes(state, history)
        if np.isnan(history.y[-self.lag(history) :]).any():
            notes += (Departure(ENDS_IN_A_GAP, Departure.FORECASTS if state.drift or self.biasadj else "intervals"),)
        return Summary(self.label, sigma2=float(state.sigma2), notes=notes)

    def _last_known(self, history: History, h: int) -> tuple[Array, np.ndarray]:
        """For each step ahead: the last known value of its season, and how many lags before the step that lies."""
        y, lag = history.y, self.lag(history)
        cycles, seasons = _cycles_and_seasons(h, lag)
        if len(y) >= lag and not np.count_nonzero(np.isnan(y[-lag:])):
            return y[-lag:][seasons], cycles
        self.require_rows(history, lag)
        rows = _known_rows(y, lag)[-lag:]
        if (rows < 0).any():
            raise InputError(f"{self.name} needs a value in every season. Fill the gaps, or use naive.")
        return y[rows][seasons], cycles + ((len(y) - 1 - rows) // lag)[seasons]


@dataclass(frozen=True)
class Naive(Walk):
    """The last value, as R's naive."""

    r_twin = "r.naive"
    label = "Naive method"


@dataclass(frozen=True)
class SeasonalNaive(Walk):
    """The last value of the same season, as R's snaive."""

    r_twin = "r.snaive"
    label = "Seasonal naive method"
    abilities = replace(Walk.abilities, seasonal=True)

    period: int | None = None  # by default the frequency

    def __post_init__(self) -> None:
        if self.period is not None:
            self.set_checked(period=checks.whole_number("period", self.period, 1, checks.MAX_FREQUENCY))

    def can(self) -> Abilities:
        return replace(self.abilities, period=self.period) if self.period else self.abilities

    def lag(self, history: History) -> int:
        return self.period or history.period

    def notes(self, state: Steps, history: History) -> tuple[str, ...]:
        return super().notes(state, history) + fraction_notes(self.period or history.frequency, self.lag(history))


@dataclass(frozen=True)
class Drift(Walk):
    """The last value plus the average step, as R's rwf with drift."""

    r_twin = "r.drift"
    label = "Random walk with drift"
    steps_needed = 1

    def distribution(self, steps: Array) -> Steps:
        drift, sigma2 = mean_and_variance(steps, work=steps)
        return Steps(sigma2, drift, sigma2 / steps.shape[-1])

    def ahead(self, state: Steps, last: Array, cycles: Array) -> tuple[Array, Array]:
        return last + state.drift * cycles, np.sqrt((state.sigma2 + state.drift_variance * cycles) * cycles)

    def describe(self, state: Steps, history: History) -> Summary:
        summary = super().describe(state, history)
        return replace(summary, coef={"drift": float(state.drift)}, se={"drift": math.sqrt(state.drift_variance)})


def _cycles_and_seasons(h: int, lag: int) -> tuple[np.ndarray, np.ndarray]:
    """For each step ahead: how many lags it lies past the last cycle, and where in that cycle it starts."""
    return np.divmod(np.arange(lag, lag + h), lag)


def _lagged(y: Array, lag: int) -> Array:
    """The last known value of each row's season, for the rows of `y` and one more lag."""
    return np.concatenate([np.full(lag, np.nan), _carried_forward(y, lag)])


def _carried_forward(y: Array, lag: int) -> Array:
    """`y`, or each row of a stack, with the last known value of its season in each gap."""
    if not np.count_nonzero(np.isnan(y)):
        return y
    filled, length, (gaps, sources) = y.copy(), y.shape[-1], _gaps_and_sources(y, lag)
    filled.put(gaps, np.where(sources >= gaps - gaps % length, y.take(sources, mode="clip"), np.nan))
    return filled


def _known_rows(y: Array, lag: int) -> np.ndarray:
    """For each row, the last one of its season that is no gap; below zero where there is none."""
    rows, (gaps, sources) = np.arange(len(y)), _gaps_and_sources(y, lag)
    rows[gaps] = sources
    return rows


def _gaps_and_sources(y: Array, lag: int) -> tuple[np.ndarray, np.ndarray]:
    """The flat places of the gaps, and for each the nearest that is whole lags before it and no gap."""
    gaps = np.isnan(y).ravel().nonzero()[0]
    gaps = gaps[(gaps % lag).argsort(kind="stable")]
    begins = np.ones(len(gaps), bool)
    begins[1:] = gaps[1:] - gaps[:-1] != lag
    return gaps, gaps[begins][begins.cumsum() - 1] - lag
