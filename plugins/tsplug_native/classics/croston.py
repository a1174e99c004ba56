"""Croston's (1972) method, with the corrections of Syntetos and Boylan (2005) and Shale, Boylan and Johnston (2006)."""

import math
from dataclasses import dataclass

import numpy as np

from tsplug import Abilities, Array, Batch, Departure, Future, History, InputError, OneStep, Prediction, Summary
from tsplug.specs.classics import CrostonSpec
from tsplug_native.sampling import Statistic, spans

LAST_DEMAND = Departure("Unlike R, whose forecast leaves out a demand in the last row, this one uses it.", "mean")
FEW_DEMANDS = Departure("Unlike R, which needs two demands, this forecasts from one, and zero where there is none.")
GAPS = Departure("Unlike R, which refuses gaps, the intervals between demands count the observed rows.")


@dataclass(frozen=True, kw_only=True)
class Croston(CrostonSpec):
    """Intermittent demand: the smoothed size of the demands over the smoothed interval, as R's croston."""

    abilities = Abilities(
        missing=True, thread_safe=True, vectorized=True, seasonal=False, parametric=True, non_negative=True
    )
    r_twin = "r.croston"

    def learn(self, history: History) -> None:
        if not history.y.min() >= 0:  # a gap, or a fault to name
            self._at_end(history)

    def learn_many(self, histories: Batch) -> None:
        """There is nothing to estimate."""

    def predict(self, state: None, history: History, future: Future) -> Array:
        return np.full(future.h, self._rate(*self._at_end(history)))

    def predict_batch(self, state: None, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        smoothed = self._smoothed(histories.panel.rows.y, *spans(histories))
        return Prediction(self._rate(*smoothed)[:, None].repeat(h, axis=1))

    def simulate(self, state: None, history: History, future: Future, innovations: Array) -> Array:
        """The rate moves only with a demand, so on average it takes up alpha / interval of each error."""
        size, interval = self._at_end(history)
        return self._rate(size, interval) + innovations + self.alpha / interval * (innovations.cumsum(1) - innovations)

    def one_step(self, state: None, history: History) -> OneStep:
        stops = np.arange(len(history))
        return OneStep(self._rate(*self._smoothed(history.y, 0 * stops, stops)))

    def notes(self, state: None, history: History) -> tuple[str, ...]:
        """None in bulk, where the series of a batch share theirs. They say only how R would differ."""
        return ()

    def _departures(self, history: History) -> tuple[str, ...]:
        y = history.y
        if np.isnan(y).any():
            return (GAPS,)
        return (FEW_DEMANDS,) if np.count_nonzero(y) < 2 else (LAST_DEMAND,) if y[-1] and self.alpha else ()

    def describe(self, state: None, history: History) -> Summary:
        size, interval = self._at_end(history)
        details = {"demand": size, "interval": interval}
        return Summary("Croston's method", {"alpha": self.alpha}, notes=self._departures(history), details=details)

    def _rate(self, size: Statistic, interval: Statistic) -> Statistic:
        bias = 0 if self.type == "croston" else self.alpha / (2 if self.type == "sba" else 2 - self.alpha)
        return (1 - bias) * size / interval

    def _smoothed(self, y: Array, firsts: np.ndarray, stops: np.ndarray) -> Array:
        import tsplug_native.classics.kernels.demand as demand

        return demand.smoothed_demand(np.ascontiguousarray(y), firsts, stops, self.alpha)

    def _at_end(self, history: History) -> list[float]:
        span = np.array([0, len(history)], np.intp)
        found = self._smoothed(history.y, span[:1], span[1:])[:, 0].tolist()
        if math.isnan(found[0]):
            self.require_rows(history, 1)
            raise InputError(
                f"Croston's method is for demands, and the series holds {np.nanmin(history.y):g}. "
                "Set the values below 0 to 0, or use another model."
            )
        return found
